//! Running a task again and again. A loop starts its task at most once in a turn, so a think
//! always returns.

use super::dropped::{Fate, Template};
use super::parts::{Running, ready_made, run_copy, sleep_with};
use super::{BoxedCondition, Condition, RegisteredCondition};
use crate::{BoxedTask, Game, RegisteredTask, Status, Task, TaskContext};

macro_rules! counted_loop {
    ($(#[$doc:meta])* $name:ident, $goes_on:expr) => {
        ready_made! {
            $(#[$doc])*
            ///
            /// It starts its task at most once in a turn.
            RegisteredTask $name {
                task: Template<G>,
                #[serde(default)]
                times: Option<u32>,
                #[serde(default, rename = "_ended")]
                ended: u32,
                #[serde(default, rename = "_running")]
                running: Running<G>,
            }
        }

        impl<G: Game> $name<G> {
            /// Runs `task` at most `times` times in all.
            pub fn times(times: u32, task: impl RegisteredTask<G>) -> Self {
                Self { times: Some(times), ..Self::forever(task) }
            }

            /// Runs `task` with no limit.
            pub fn forever(task: impl RegisteredTask<G>) -> Self {
                Self { task: Template::new(task), times: None, ended: 0, running: None }
            }
        }

        impl<G: Game> Task<G> for $name<G> {
            fn init(&mut self, _: &mut TaskContext<G>) {
                (self.ended, self.running) = (0, None);
            }

            fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
                let mut has_started = false;
                while self.times.is_none_or(|times| self.ended < times) {
                    if self.running.is_none() && std::mem::replace(&mut has_started, true) {
                        return Status::Running;
                    }
                    match run_copy(&mut self.running, &self.task, cx) {
                        Status::Running => return sleep_with(self.running.as_slice(), cx),
                        Status::Failed if self.task.fate == Fate::Fails => return Status::Failed,
                        status if status == $goes_on => self.ended = self.ended.saturating_add(1),
                        status => return status,
                    }
                }
                $goes_on
            }

            fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
                self.running.as_mut_slice()
            }
        }
    };
}

counted_loop! {
    /// Runs a task again each time that it is done. It fails when the task does, and is done when
    /// the count is reached, so at once for zero.
    Repeat, Status::Done
}

counted_loop! {
    /// Runs a task again each time that it fails. It is done when the task is, and fails when the
    /// count is reached, so at once for zero.
    Retry, Status::Failed
}

ready_made! {
    /// Runs a task again and again while a condition holds. It fails if the task does.
    ///
    /// It asks in each turn, even while the task sleeps, and before each start. When the answer is
    /// no, it interrupts the task and is done. It starts its task at most once in a turn.
    RegisteredTask While {
        condition: BoxedCondition<G>,
        task: Template<G>,
        #[serde(default, rename = "_running")]
        running: Running<G>,
    }
}

impl<G: Game> While<G> {
    /// Runs `task` while `condition` holds.
    pub fn new(condition: impl RegisteredCondition<G>, task: impl RegisteredTask<G>) -> Self {
        Self { condition: BoxedCondition::new(condition), task: Template::new(task), running: None }
    }
}

impl<G: Game> Task<G> for While<G> {
    fn init(&mut self, _: &mut TaskContext<G>) {
        self.running = None;
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        while self.condition.holds(&cx.facts()) {
            let is_start = self.running.is_none();
            match run_copy(&mut self.running, &self.task, cx) {
                Status::Done if !is_start => {}
                Status::Done | Status::Running => return Status::Running,
                Status::Failed => return Status::Failed,
            }
        }
        Status::Done
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        self.running.as_mut_slice()
    }
}
