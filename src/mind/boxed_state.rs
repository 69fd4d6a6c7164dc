//! A state of any registered type, as a value.

use std::fmt;

use serde::Deserializer;

use super::erased::ErasedState;
use super::observer::MindEvent;
use super::store::inline::{StoredState, store_state};
use super::{FinishedTask, Game, RegisteredState, State, StateContext};
use crate::save::Record;

/// A state of any registered type. It can be cloned, saved, and handed to a mind.
pub struct BoxedState<G: Game>(pub(super) StoredState<G>);

impl<G: Game> BoxedState<G> {
    /// Boxes `state`.
    #[inline]
    pub fn new(state: impl RegisteredState<G>) -> Self {
        Self(store_state(state))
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
