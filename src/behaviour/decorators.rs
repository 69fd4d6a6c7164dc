//! Tasks around one child, which change its outcome or limit how long and how often it runs.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::parts::{Shared, plain_wired, ready_made, run_only};
use crate::{BoxedTask, Game, Outcome, RegisteredTask, Status, Task, TaskContext};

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

ready_made! {
    /// Interrupts its task and fails, if that has not ended within a time.
    ///
    /// It counts on its mind's clock from its first turn, and stands still while suspended. The
    /// task has its turn before the time is looked at, so a time of zero gives it one.
    RegisteredTask Timeout {
        time: Duration,
        task: BoxedTask<G>,
    }
}

impl<G: Game> Timeout<G> {
    /// Gives `task` at most `time`.
    pub fn new(time: Duration, task: impl RegisteredTask<G>) -> Self {
        Self { time, task: BoxedTask::new(task) }
    }
}

impl<G: Game> Task<G> for Timeout<G> {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        let status = self.task.perform_and_spend(cx);
        let left = self.time.saturating_sub(cx.elapsed());
        cx.sleep(left.min(self.task.sleep_left(cx)));
        if status == Status::Running && left.is_zero() { Status::Failed } else { status }
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        std::slice::from_mut(&mut self.task)
    }
}

ready_made! {
    /// Runs its task, or fails at once if the agent's cooldown of that name has not run out.
    ///
    /// The cooldown starts when the task is done or is interrupted, and not when it fails. It
    /// belongs to the mind, so it is shared by every `Cooldown` of that name, in any state. It counts
    /// on the mind's clock, and goes on while tasks are suspended. A time of zero never blocks.
    RegisteredTask Cooldown {
        name: Shared<String>,
        time: Duration,
        task: BoxedTask<G>,
    }
}

impl<G: Game> Cooldown<G> {
    /// Lets `task` run again only `time` after it last did.
    pub fn new(name: impl Into<String>, time: Duration, task: impl RegisteredTask<G>) -> Self {
        Self { name: Shared::new(name.into()), time, task: BoxedTask::new(task) }
    }
}

impl<G: Game> Task<G> for Cooldown<G> {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        if !self.task.is_started()
            && cx.since_cooldown(&self.name).is_some_and(|since| since < self.time)
        {
            return Status::Failed;
        }
        run_only(&mut self.task, cx)
    }

    fn on_finish(&mut self, cx: &mut TaskContext<G>, outcome: Outcome) {
        if outcome != Outcome::Failed {
            cx.start_cooldown(&self.name);
        }
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        std::slice::from_mut(&mut self.task)
    }
}
