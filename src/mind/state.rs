//! States: their trait, what they hear of their tasks, and a state of any type as a value.

use std::any::TypeId;
use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserializer, Serialize};

use super::erased::{ErasedState, StoredState};
use super::{
    BoxedTask, Game, Meanwhile, MindEvent, Nesting, Outcome, RegisteredState, StateContext,
    StoredTask, Subsystem, SubsystemIndex,
};
use crate::save::Record;

/// What an agent is about, such as patrolling or fleeing. It chooses the tasks.
///
/// Every hook is optional, and only the state on top of the stack and its [parents](Self::nesting) get any
/// but [`on_finish`](Self::on_finish). Register it with [`register_state!`](crate::register_state).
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

    /// Runs for each waiting event, oldest first. Its parent gets the event next, unless it changes state or
    /// [consumes](StateContext::consume) the event.
    fn on_event(&mut self, cx: &mut StateContext<G>, event: &G::Event) {}

    /// Runs when a task is done or has failed, after its `on_finish`. It hears nothing of
    /// interruptions. The state that queued the task hears first, and then its parents, as for an event.
    fn on_task_finished(&mut self, cx: &mut StateContext<G>, task: &FinishedTask<G>) {}

    /// Its parent and its first child, if it has them. It is asked before `init`, and again later to see
    /// whether a patch has moved it, so its parent must always be the same.
    fn nesting(&self, cx: &StateContext<G>) -> Nesting<G> {
        Nesting::new()
    }

    /// Runs when its child has called `end_state`, and has had `on_finish`. It has no child until it
    /// switches to one.
    fn on_child_ended(&mut self, cx: &mut StateContext<G>, child: &BoxedState<G>) {}

    /// Runs in place of `think`, `on_event` and `on_task_finished` while a change of state
    /// [waits for a task](crate::Task::when_to_stop). It is for what cannot wait, such as
    /// `cx.force().reset_state(Dead)`.
    ///
    /// A change that it asks for replaces the one that waits, and uses up the event or the finished task.
    /// Otherwise its parents are told next, and the news is kept for after the change.
    fn while_change_waits(&mut self, cx: &mut StateContext<G>, news: Meanwhile<'_, G>) {}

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

/// A state of any registered type. It can be cloned, saved, and handed to a mind.
pub struct BoxedState<G: Game>(pub(super) StoredState<G>);

impl<G: Game> BoxedState<G> {
    /// Boxes `state`.
    #[inline]
    pub fn new(state: impl RegisteredState<G>) -> Self {
        state.into_boxed_state()
    }

    /// Builds the state registered as `name` from its fields, in any serde format.
    pub fn from_name<'de, D: Deserializer<'de>>(name: &str, fields: D) -> Result<Self, D::Error> {
        Self::build(name, fields)
    }

    /// Its registered name.
    pub fn name(&self) -> &'static str {
        self.0.name()
    }

    /// The state, if it is an `S`.
    pub fn get<S: State<G>>(&self) -> Option<&S> {
        self.0.as_any().downcast_ref()
    }

    /// The state to change, if it is an `S`.
    pub fn get_mut<S: State<G>>(&mut self) -> Option<&mut S> {
        self.0.as_any_mut().downcast_mut()
    }

    /// Tells the observers that `hook` is about to run, and lends the state to call it on.
    #[inline(always)]
    pub(super) fn for_hook(
        &mut self,
        cx: &mut StateContext<G>,
        hook: &'static str,
    ) -> &mut (dyn ErasedState<G> + 'static) {
        if cx.backlog.is_observed() {
            cx.backlog.notify(MindEvent::StateHook { state: self.name(), hook });
        }
        &mut *self.0
    }

    /// Calls `think`, and says whether the state has one of its own.
    #[inline]
    pub(super) fn try_think(&mut self, cx: &mut StateContext<G>) -> bool {
        let is_own = self.for_hook(cx, "think").think(cx);
        if !is_own {
            cx.backlog.notify(MindEvent::ThinkWasDefault);
        }
        is_own
    }
}

/// For a state that holds another, and passes its own hooks on.
impl<G: Game> State<G> for BoxedState<G> {
    fn init(&mut self, cx: &mut StateContext<G>) {
        if !self.leave_stand_in(cx) {
            self.for_hook(cx, "init").init(cx);
        }
    }

    fn think(&mut self, cx: &mut StateContext<G>) {
        self.leave_stand_in(cx);
        self.try_think(cx);
    }

    fn on_event(&mut self, cx: &mut StateContext<G>, event: &G::Event) {
        self.leave_stand_in(cx);
        self.for_hook(cx, "on_event").on_event(cx, event);
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<G>, task: &FinishedTask<G>) {
        self.leave_stand_in(cx);
        self.for_hook(cx, "on_task_finished").on_task_finished(cx, task);
    }

    fn while_change_waits(&mut self, cx: &mut StateContext<G>, news: Meanwhile<'_, G>) {
        self.for_hook(cx, "while_change_waits").while_change_waits(cx, news);
    }

    fn on_suspend(&mut self, cx: &mut StateContext<G>) {
        self.for_hook(cx, "on_suspend").on_suspend(cx);
    }

    fn on_resume(&mut self, cx: &mut StateContext<G>) {
        if !self.leave_stand_in(cx) {
            self.for_hook(cx, "on_resume").on_resume(cx);
        }
    }

    fn on_finish(&mut self, cx: &mut StateContext<G>) {
        self.for_hook(cx, "on_finish").on_finish(cx);
    }
}

/// A mind takes the state out of its box, so this name is never saved.
impl<G: Game> RegisteredState<G> for BoxedState<G> {
    const NAME: &'static str = "npc_mind::BoxedState";

    fn into_boxed_state(self) -> Self {
        self
    }
}

impl<G: Game> Clone for BoxedState<G> {
    fn clone(&self) -> Self {
        self.0.duplicate()
    }
}

impl<G: Game> fmt::Debug for BoxedState<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BoxedState").field(&self.name()).finish()
    }
}
