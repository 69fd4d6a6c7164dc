//! Why a task of a recorded mind stops: the reason for its failure, or what has cut it short.

use smallvec::SmallVec;

use super::causes::Causes;
use crate::mind::Outcome;
use crate::mind::observer::{MindEvent, TaskHook};
use crate::save::show::plain_name;
use crate::trace::Text;

#[derive(Default)]
pub(super) struct Endings {
    /// One for the task whose hook is running, after one for each composite that it is within.
    levels: SmallVec<[Level; 4]>,
    depth: usize,
    /// What stops a task when no other task does.
    from_outside: Outside,
}

#[derive(Default)]
struct Level {
    /// The task, if it is taking its turn.
    in_turn: Option<&'static str>,
    /// What in that task is stopping its children.
    stopper: Option<Text>,
    reason: Option<Text>,
    /// The reason names the child whose failure it is.
    is_inherited: bool,
}

#[derive(Default)]
enum Outside {
    #[default]
    Host,
    Hook,
    Change(Text),
}

impl Endings {
    pub(super) fn observe(&mut self, event: MindEvent<'_>) {
        match event {
            MindEvent::ThinkStarted { .. } => self.leave_tasks(Outside::Host),
            MindEvent::ShuttingDown => self.leave_tasks(Outside::Change("shut_down()".into())),
            MindEvent::Changing { change, .. } => {
                self.leave_tasks(Outside::Change(change.to_string().into()))
            }
            // These two come in the midst of a change, which is what stops the tasks.
            MindEvent::StateHook { hook: "on_finish" | "on_suspend", .. } => {}
            MindEvent::StateHook { .. } | MindEvent::GameHook(_) | MindEvent::EventDelivered(_) => {
                self.leave_tasks(Outside::Hook);
            }
            MindEvent::ChildEntered { .. } => self.depth += 1,
            MindEvent::ChildLeft => {
                self.levels.truncate(self.depth);
                self.depth = self.depth.saturating_sub(1);
            }
            MindEvent::TaskHook { task, hook: TaskHook::Perform, .. } => {
                *self.level() = Level { in_turn: Some(task), ..Level::default() };
            }
            MindEvent::Failing(reason) => {
                let level = self.level();
                (level.reason, level.is_inherited) = (Some(reason.to_string().into()), false);
            }
            MindEvent::Stopping(what) => self.level().stopper = Some(what.to_string().into()),
            _ => {}
        }
    }

    /// For a hook that stops `task`.
    pub(super) fn why(&mut self, task: &'static str, hook: TaskHook, causes: &Causes) -> Text {
        match hook {
            TaskHook::Finish(Outcome::Failed) => self.pass_failure_up(task),
            TaskHook::Finish(Outcome::Interrupted) | TaskHook::Suspend => self.stopper(causes),
            _ => Text::default(),
        }
    }

    /// The reason for the latest failure within the task whose hook is running.
    pub(super) fn reason(&mut self) -> Text {
        self.level().reason.clone().unwrap_or_default()
    }

    fn leave_tasks(&mut self, outside: Outside) {
        self.levels.clear();
        self.from_outside = outside;
    }

    fn level(&mut self) -> &mut Level {
        while self.levels.len() <= self.depth {
            self.levels.push(Level::default());
        }
        &mut self.levels[self.depth]
    }

    fn pass_failure_up(&mut self, task: &'static str) -> Text {
        let (reason, is_inherited) = (self.level().reason.take(), self.level().is_inherited);
        if let Some(parent) = self.depth.checked_sub(1) {
            let named = |rest: &'static str| ["`".into(), plain_name(task).into(), rest.into()];
            self.levels[parent].is_inherited = true;
            self.levels[parent].reason = Some(match &reason {
                Some(reason) if is_inherited => reason.clone(),
                Some(reason) => {
                    Text::join([&named("` failed: ")[..], std::slice::from_ref(reason)].concat())
                }
                None => Text::join(named("` failed")),
            });
        }
        reason.unwrap_or_default()
    }

    fn stopper(&self, causes: &Causes) -> Text {
        let above = self
            .levels
            .iter()
            .take(self.depth)
            .rev()
            .find_map(|level| Some((level.in_turn?, &level.stopper)));
        match (above, &self.from_outside) {
            (Some((_, Some(stopper))), _) => stopper.clone(),
            (Some((task, None)), _) => Text::join(["`", plain_name(task), "`"].map(Text::from)),
            _ if self.levels.first().is_some_and(|level| level.in_turn.is_some()) => {
                "a change to its queue".into()
            }
            (_, Outside::Host) => "the host".into(),
            (_, Outside::Hook) => causes.cause().text,
            (_, Outside::Change(change)) => change.clone(),
        }
    }
}
