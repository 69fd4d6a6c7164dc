//! The trait of states, and what they hear of their tasks.

use std::any::TypeId;
use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{BoxedTask, Game, Outcome, StateContext, StoredTask, Subsystem, SubsystemIndex};

/// What an agent is about, such as patrolling or fleeing. It chooses the tasks.
///
/// Every hook is optional, and only the state on top of the stack gets any but
/// [`on_finish`](Self::on_finish). Register it with [`register_state!`](crate::register_state).
#[expect(unused_variables, reason = "the names show in the docs")]
pub trait State<G: Game>: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Runs once, when it enters the stack. Exactly one [`on_finish`](Self::on_finish) will
    /// follow, across saves too.
    fn init(&mut self, cx: &mut StateContext<G>) {}

    /// Runs in each think unless it sleeps, after the events and before any task's turn.
    ///
    /// A state that leaves this out costs nothing in a think, and does not keep
    /// [`Mind::next_think`](crate::Mind::next_think) at zero.
    fn think(&mut self, cx: &mut StateContext<G>) {
        cx.default_think = Some(TypeId::of::<Self>());
    }

    /// Runs for each waiting event, oldest first.
    fn on_event(&mut self, cx: &mut StateContext<G>, event: &G::Event) {}

    /// Runs when a task is done or has failed, after its `on_finish`. It hears nothing of
    /// interruptions.
    fn on_task_finished(&mut self, cx: &mut StateContext<G>, task: &FinishedTask<G>) {}

    /// Runs when a state is pushed over it, after its tasks are suspended. It cannot change state.
    fn on_suspend(&mut self, cx: &mut StateContext<G>) {}

    /// Runs when the state over it has ended and its queues are back.
    fn on_resume(&mut self, cx: &mut StateContext<G>) {}

    /// Runs when it leaves the stack, after its tasks are interrupted. It cannot change state.
    fn on_finish(&mut self, cx: &mut StateContext<G>) {}
}

/// A task that has just left its queue, for [`State::on_task_finished`].
pub struct FinishedTask<G: Game> {
    pub(super) task: StoredTask<G>,
    pub(super) subsystem: SubsystemIndex<G>,
    pub(super) outcome: Outcome,
}

impl<G: Game> FinishedTask<G> {
    /// The subsystem that it ran in.
    #[inline]
    pub fn subsystem(&self) -> Subsystem {
        self.subsystem.subsystem()
    }

    /// [`Outcome::Done`] or [`Outcome::Failed`].
    #[inline]
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Its registered name.
    pub fn name(&self) -> &'static str {
        self.task.name()
    }

    pub(crate) fn to_boxed(&self) -> BoxedTask<G> {
        BoxedTask::unstarted(self.task.clone())
    }

    /// The task as it ended, with any results in its fields, if it is a `T`.
    #[inline]
    pub fn get<T: 'static>(&self) -> Option<&T> {
        self.task.as_any().downcast_ref()
    }
}

impl<G: Game> fmt::Debug for FinishedTask<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FinishedTask")
            .field("name", &self.name())
            .field("subsystem", &self.subsystem())
            .field("outcome", &self.outcome)
            .finish()
    }
}
