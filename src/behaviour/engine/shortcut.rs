//! Going straight to the running task, with no walk from the root.
//!
//! In most turns the nodes above that task would do nothing but pass the turn on, perhaps after
//! asking a few conditions. Those conditions are listed for each task beforehand. While they give
//! the expected answers, the walk is needed only when the task ends. Even then it is spared if the
//! tree's shape alone says which task comes next.

use super::steps::Node;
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
    /// This node has declared its variables. What lies beneath it looks names up there.
    InScope(StepId),
}

/// The way from a task that is done to the one that starts after it.
#[derive(Clone)]
pub(crate) struct Route {
    pub(super) next: StepId,
    /// The endless loop that starts a new pass on the way, if one does.
    pub(super) new_pass: Option<StepId>,
    /// What the steps on the way must answer, so that each ends at once.
    pub(super) guards: Vec<Guard>,
}

impl Node {
    fn is_in_order(&self) -> bool {
        matches!(self.kind, Kind::Sequence | Kind::Fallback)
            && !self.params.shuffled
            && self.params.name.is_none()
    }

    /// For a sequence or a fallback: the status on which its next child starts.
    fn goes_on(&self) -> Status {
        if self.kind == Kind::Sequence { Status::Done } else { Status::Failed }
    }
}

impl Steps {
    /// Gives each task of a named tree its guards and its route.
    pub(crate) fn add_shortcuts(&mut self) {
        let tasks = Vec::from_iter((0..self.len()).filter(|&id| self[id].node.is_none()));
        tasks.iter().for_each(|&id| self[id].guards = self.find_guards(id, true));
        tasks.iter().for_each(|&id| self[id].route = self.find_route(id).map(Box::new));
    }

    fn find_route(&self, mut done: StepId) -> Option<Route> {
        while done != ROOT && self[done].role == Role::Main {
            let (parent, node) = (self[done].parent, self.node(self[done].parent));
            let route = Route { next: done, new_pass: None, guards: Vec::new() };
            if node.kind == Kind::Repeat && node.params.times.is_none() {
                return self.enter(Route { new_pass: Some(parent), ..route });
            }
            if !node.is_in_order() {
                return None;
            }
            match self.next_sibling(done).filter(|_| node.kind == Kind::Sequence) {
                Some(next) => return self.enter(Route { next, ..route }),
                None => done = parent,
            }
        }
        None
    }

    /// Follows `route` from its `next` down to the first task that would start.
    fn enter(&self, mut route: Route) -> Option<Route> {
        while let Some(node) = &self[route.next].node {
            let parent = self.node(self[route.next].parent);
            let passed = self.ends_at_once(route.next, parent.goes_on());
            route.next = match passed.filter(|_| parent.is_in_order()) {
                Some(guard) if route.guards.len() < MOST_GUARDS => {
                    route.guards.push(guard);
                    self.next_sibling(route.next)?
                }
                _ => self.main_children(route.next).next().filter(|_| node.is_in_order())?,
            };
        }
        let holds_nothing = self[route.next].end == route.next + 1;
        (holds_nothing && self[route.next].guards.is_some()).then_some(route)
    }

    /// The guards of the task `id`, from the root down, or `None` if it has no shortcut.
    ///
    /// A wrong answer leads to the walk, which asks again. So conditions count only if `may_ask`.
    pub(super) fn find_guards(&self, id: StepId, may_ask: bool) -> Option<Box<[Guard]>> {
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
                earlier.try_for_each(|step| add(self.ends_at_once(step, node.goes_on())?))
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
            Kind::Scope | Kind::ForEach => add(Guard::InScope(parent)),
            _ => Some(()),
        }
    }

    /// The answer with which `step` would end with `status` as it starts, and do nothing else.
    fn ends_at_once(&self, step: StepId, status: Status) -> Option<Guard> {
        let node = self[step].node.as_ref()?;
        let (is_done, first) = (status == Status::Done, self.main_children(step).next());
        let is_in_order = node.is_in_order();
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
