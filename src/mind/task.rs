//! The trait of tasks, and how their turns end.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{BoxedTask, Game, TaskContext};

/// One thing that an agent does, over as many turns as it needs, in one subsystem.
///
/// Its fields are its parameters and its progress, and all are saved. Register it with
/// [`register_task!`](crate::register_task).
#[expect(unused_variables, reason = "the names show in the docs")]
pub trait Task<G: Game>: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Runs in each turn of its subsystem while the task is in front and awake.
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status;

    /// Runs once, at the start of its first turn. Exactly one
    /// [`on_finish`](Self::on_finish) will follow, across saves too.
    fn init(&mut self, cx: &mut TaskContext<G>) {}

    /// Runs when it has started and is put aside, by a task pushed in front of it or by a state
    /// pushed over its own.
    fn on_suspend(&mut self, cx: &mut TaskContext<G>) {}

    /// Runs at the start of its first turn after a suspension.
    fn on_resume(&mut self, cx: &mut TaskContext<G>) {}

    /// Runs when it is done, has failed, or is interrupted, suspended or not. A task that never
    /// got [`init`](Self::init) never gets this.
    fn on_finish(&mut self, cx: &mut TaskContext<G>, outcome: Outcome) {}

    /// Sees each event before any state does, while it is running: started, and not suspended.
    /// Returning `true` ends its sleep, and that of its parents.
    fn hear(&mut self, event: &G::Event) -> bool {
        false
    }

    /// The tasks that a composite holds.
    ///
    /// Those that have started are suspended and interrupted just before their parent, and
    /// resumed just after it, and they hear events. So a composite only has to `perform` them: see [`BoxedTask`].
    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        &mut []
    }
}

/// What [`Task::perform`] says of its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Status {
    /// It wants another turn.
    Running,
    /// It did what it set out to do.
    Done,
    /// It gives up. The next task in the queue still starts.
    Failed,
}

impl Status {
    #[inline]
    pub(super) fn outcome(self) -> Option<Outcome> {
        match self {
            Self::Running => None,
            Self::Done => Some(Outcome::Done),
            Self::Failed => Some(Outcome::Failed),
        }
    }
}

/// How a task ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Outcome {
    /// It returned [`Status::Done`].
    Done,
    /// It returned [`Status::Failed`].
    Failed,
    /// It was switched out or cleared, or its state was left.
    Interrupted,
}
