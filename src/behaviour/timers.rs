//! Limits on how long and how often a task runs.

use std::time::Duration;

use super::parts::{Shared, ready_made, run_only};
use crate::{BoxedTask, Game, Outcome, RegisteredTask, Status, Task, TaskContext};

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
