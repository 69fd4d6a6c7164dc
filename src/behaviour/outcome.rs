//! Tasks that decide an outcome: from a condition, or by changing another task's.

use serde::{Deserialize, Serialize};

use super::parts::{plain_wired, ready_made, run_only};
use super::{BoxedCondition, Condition, RegisteredCondition};
use crate::{BoxedTask, Game, RegisteredTask, Status, Task, TaskContext};

ready_made! {
    /// Is done at once if its condition holds, and fails at once if not.
    RegisteredTask Check {
        condition: BoxedCondition<G>,
    }
}

impl<G: Game> Check<G> {
    /// Asks `condition`.
    pub fn new(condition: impl RegisteredCondition<G>) -> Self {
        Self { condition: BoxedCondition::new(condition) }
    }
}

impl<G: Game> Task<G> for Check<G> {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        if self.condition.holds(&cx.facts()) { Status::Done } else { Status::Failed }
    }
}

ready_made! {
    /// Fails when its task is done, and is done when that fails.
    RegisteredTask Invert {
        task: BoxedTask<G>,
    }
}

impl<G: Game> Invert<G> {
    /// The opposite of `task`.
    pub fn new(task: impl RegisteredTask<G>) -> Self {
        Self { task: BoxedTask::new(task) }
    }
}

impl<G: Game> Task<G> for Invert<G> {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        match run_only(&mut self.task, cx) {
            Status::Running => Status::Running,
            Status::Done => Status::Failed,
            Status::Failed => Status::Done,
        }
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        std::slice::from_mut(&mut self.task)
    }
}

/// How a task can end by itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ending {
    Done,
    Failed,
}

plain_wired!(Ending);

ready_made! {
    /// Runs its task to the end, and then ends in one way whatever that did.
    RegisteredTask Force {
        outcome: Ending,
        task: BoxedTask<G>,
    }
}

impl<G: Game> Force<G> {
    /// It is done when `task` ends.
    pub fn done(task: impl RegisteredTask<G>) -> Self {
        Self { outcome: Ending::Done, task: BoxedTask::new(task) }
    }

    /// It fails when `task` ends.
    pub fn failed(task: impl RegisteredTask<G>) -> Self {
        Self { outcome: Ending::Failed, task: BoxedTask::new(task) }
    }
}

impl<G: Game> Task<G> for Force<G> {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        match (run_only(&mut self.task, cx), self.outcome) {
            (Status::Running, _) => Status::Running,
            (_, Ending::Done) => Status::Done,
            (_, Ending::Failed) => Status::Failed,
        }
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        std::slice::from_mut(&mut self.task)
    }
}
