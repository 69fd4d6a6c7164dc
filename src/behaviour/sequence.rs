//! Running tasks one after another, while they succeed or while they fail.

use super::dropped::Template;
use super::parts::{Running, Shared, ready_made, run_copy, sleep_with, stop};
use crate::{BoxedTask, Game, RegisteredTask, Status, Task, TaskContext};

macro_rules! in_order {
    ($(#[$doc:meta])* $name:ident, $add:ident, $goes_on:expr) => {
        ready_made! {
            $(#[$doc])*
            RegisteredTask $name {
                tasks: Shared<Vec<Template<G>>>,
                #[serde(default)]
                reactive: bool,
                #[serde(default, rename = "_position")]
                position: usize,
                #[serde(default, rename = "_running")]
                running: Running<G>,
            }
        }

        impl<G: Game> $name<G> {
            /// One with no tasks yet, which goes on from the running task in each turn.
            pub fn new() -> Self {
                Self { tasks: Shared::default(), reactive: false, position: 0, running: None }
            }

            /// One that starts again from its first task in each turn, so that earlier tasks
            /// guard later ones.
            ///
            /// If an earlier task now ends the whole, or does not end at once, the one that was
            /// running is interrupted, after that task's turn. So the earlier ones should be instant,
            /// as [`Check`](super::Check) is. They get the same `dt` as the running one. It sleeps only with its first task.
            pub fn reactive() -> Self {
                Self { reactive: true, ..Self::new() }
            }

            /// Adds a task at the end.
            #[must_use]
            pub fn $add(mut self, task: impl RegisteredTask<G>) -> Self {
                self.tasks.push(Template::new(task));
                self
            }
        }

        impl<G: Game> Default for $name<G> {
            fn default() -> Self {
                Self::new()
            }
        }

        impl<G: Game> Task<G> for $name<G> {
            fn init(&mut self, _: &mut TaskContext<G>) {
                (self.position, self.running) = (0, None);
            }

            fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
                let Self { tasks, reactive, position, running } = self;
                match run_in_order(tasks, *reactive, position, running, $goes_on, cx) {
                    Status::Running if !*reactive || *position == 0 => {
                        sleep_with(running.as_slice(), cx)
                    }
                    status => status,
                }
            }

            fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
                self.running.as_mut_slice()
            }
        }
    };
}

in_order! {
    /// Runs its tasks in order. It fails when one does, and is done after the last, so an empty
    /// one is done at once.
    Sequence, then, Status::Done
}

in_order! {
    /// Tries its tasks in order. It is done when one is, and fails after the last, so an empty
    /// one fails at once.
    Fallback, or, Status::Failed
}

/// `goes_on` is the status on which the next task starts.
fn run_in_order<G: Game>(
    tasks: &[Template<G>],
    reactive: bool,
    position: &mut usize,
    running: &mut Running<G>,
    goes_on: Status,
    cx: &mut TaskContext<G>,
) -> Status {
    // The tasks before the running one run again, and the first that does not go on overrules it.
    let guards = if reactive { *position } else { 0 };
    for (earlier, template) in tasks.iter().enumerate().take(guards) {
        let mut copy = template.task.clone();
        let status = copy.perform_unlisted(cx);
        if status != goes_on {
            // The copy is listed first, in case the other task's `on_finish` panics.
            let copy = (status == Status::Running).then_some(copy);
            *position = earlier;
            stop(&mut std::mem::replace(running, copy), cx);
            return status;
        }
    }
    while let Some(template) = tasks.get(*position) {
        let status = run_copy(running, template, cx);
        if status != goes_on {
            return status;
        }
        *position += 1;
    }
    goes_on
}
