//! Going straight to the running task, with no walk from the root.
//!
//! In most turns the nodes above that task would do nothing but pass the turn on, perhaps after
//! asking a few conditions. Those conditions are listed for each task beforehand. While they give
//! the expected answers, the walk is needed only when the task ends.

use super::{Kind, Question, ROOT, Role, StepId, Steps};
use crate::Status;
use crate::behaviour::nodes::Ending;

/// Beyond this many, the walk costs little more than the asking.
const MOST_GUARDS: usize = 32;

#[derive(Clone, Copy)]
pub(crate) enum Guard {
    /// This condition gives this answer.
    Answers(StepId, Question, bool),
    /// This timeout has not run out.
    InTime(StepId),
}

impl Steps {
    /// The guards of the task `id`, from the root down, or `None` if it has no shortcut.
    ///
    /// A wrong answer leads to the walk, which asks again. So conditions count only if `may_ask`.
    pub(crate) fn find_guards(&self, id: StepId, may_ask: bool) -> Option<Box<[Guard]>> {
        let mut guards = Vec::new();
        self.add_guards(id, &mut guards)?;
        let asks = guards.iter().any(|guard| matches!(guard, Guard::Answers(..)));
        (may_ask || !asks).then(|| guards.into())
    }

    fn add_guards(&self, child: StepId, guards: &mut Vec<Guard>) -> Option<()> {
        if child == ROOT || self[child].role == Role::Held {
            return Some(());
        }
        let parent = self[child].parent;
        self.add_guards(parent, guards)?;
        let node = self.node(parent);
        let mut add = |guard| (guards.len() < MOST_GUARDS).then(|| guards.push(guard));
        let mut earlier = self.children(parent).take_while(|&it| it < child);
        match node.kind {
            Kind::Parallel | Kind::Utility => None,
            Kind::Switch if node.params.reactive => None,
            Kind::Sequence | Kind::Fallback if node.params.reactive => {
                let goes_on =
                    if node.kind == Kind::Sequence { Status::Done } else { Status::Failed };
                earlier.try_for_each(|step| add(self.ends_at_once(step, goes_on)?))
            }
            Kind::Priority => {
                for step in earlier {
                    add(self[step].is_guarded.then_some(Guard::Answers(
                        step,
                        Question::ToStart,
                        false,
                    ))?)?;
                }
                if self[child].is_guarded {
                    add(Guard::Answers(child, Question::ToGoOn, true))
                } else {
                    Some(())
                }
            }
            Kind::While => add(Guard::Answers(parent, Question::Own, true)),
            Kind::Timeout => add(Guard::InTime(parent)),
            _ => Some(()),
        }
    }

    /// The answer with which `step` would end with `status` as it starts, and do nothing else.
    fn ends_at_once(&self, step: StepId, status: Status) -> Option<Guard> {
        let node = self[step].node.as_ref()?;
        let (is_done, first) = (status == Status::Done, self.main_children(step).next());
        let is_in_order = !node.params.shuffled && node.params.name.is_none();
        match node.kind {
            Kind::Check => Some(Guard::Answers(step, Question::Own, is_done)),
            Kind::Sequence if is_in_order && !is_done => self.ends_at_once(first?, status),
            Kind::Fallback if is_in_order && is_done => self.ends_at_once(first?, status),
            Kind::Invert => self.ends_at_once(first?, Ending::of(status).opposite().into()),
            Kind::If if self.extra_child(step).is_some() => None,
            Kind::If | Kind::While if is_done => Some(Guard::Answers(step, Question::Own, false)),
            _ => None,
        }
    }
}
