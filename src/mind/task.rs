//! Tasks: their trait, and how their turns end.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{BoxedTask, Game, Stop, StopWhen, Suspension, TaskContext};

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

    /// Runs before it would be interrupted or suspended, to say when it may be.
    ///
    /// It may be asked many times for one stop, and the stop may yet be called off. Its children are asked
    /// too, unless it says [`NotYet`](StopWhen::NotYet). It is not asked before a forced stop, or while it is
    /// suspended or its subsystem is disabled. See [`Game::LONGEST_STOP`] for the limit.
    ///
    /// ```
    /// # use npc_mind::prelude::*;
    /// # use std::time::Duration;
    /// # use npc_mind::{Stop, StopWhen};
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)]
    /// # struct Swing;
    /// impl<G: Game> Task<G> for Swing {
    ///     fn when_to_stop(&mut self, cx: &mut TaskContext<G>, _: Stop) -> StopWhen<G> {
    ///         StopWhen::now_if(cx.elapsed() > Duration::from_millis(500))
    ///     }
    /// #   fn perform(&mut self, _: &mut TaskContext<G>) -> Status { Status::Running }
    /// }
    /// ```
    #[doc(alias("abort", "cancel", "halt"))]
    fn when_to_stop(&mut self, cx: &mut TaskContext<G>, stop: Stop) -> StopWhen<G> {
        StopWhen::Now
    }

    /// What a suspension means for it. It is asked just after [`on_suspend`](Self::on_suspend).
    fn when_suspended(&self) -> Suspension {
        Suspension::Resume
    }

    /// Sees each event before any state does, while it is running: started, and not suspended.
    /// Returning `true` ends its sleep, and that of its parents.
    ///
    /// A task that waits for an event should write [`listening`](Self::listening) too, so that it misses none.
    fn hear(&mut self, event: &G::Event) -> bool {
        false
    }

    /// Whether it waits for an event, through [`hear`](Self::hear). A composite that lists only its running
    /// children should answer for the others too.
    fn listening(&self) -> Listening {
        Listening::No
    }

    /// The tasks that a composite holds.
    ///
    /// Those that have started are suspended and interrupted just before their parent, and
    /// resumed just after it, and they hear events. So a composite only has to `perform` them: see [`BoxedTask`].
    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        &mut []
    }
}

/// Whether a task waits for an event: see [`Task::listening`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Listening {
    /// It hears the events that come while it is running, and the mind takes no care that it is.
    No,
    /// Before each event, its subsystem takes any turn that it has missed. So what it hears does not
    /// depend on whose turn it is, or on two events sharing a frame.
    WhileRunning,
    /// The same, and it hears while it is suspended too.
    Always,
}

/// What [`Task::perform`] says of its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Status {
    /// It wants another turn.
    Running,
    /// It did what it set out to do.
    Done,
    /// It gives up. The next task in the queue still starts.
    ///
    /// Return [`cx.fail(reason)`](TaskContext::fail) instead, and the debugger shows why.
    Failed,
}

impl Status {
    #[inline]
    pub(crate) fn outcome(self) -> Option<Outcome> {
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
