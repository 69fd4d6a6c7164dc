//! What takes the place of a saved task or state whose type no longer exists.
//!
//! A restore calls no hook, so it cannot take them out itself. These leave by the ordinary
//! routes in a later think, which keeps each `init` matched with its `on_finish`.

use serde::{Deserialize, Serialize};

use super::records::catalog;
use super::wire::AnyState;
use crate::mind::{
    BoxedState, BoxedTask, Game, RegisteredState, RegisteredTask, State, StateContext, Status,
    StoredTask, Task, TaskContext,
};
use crate::save::{Options, Versions, Wired, serde_as_wire, wire_versions};

use crate::mind::store::family::STAND_IN as NAME;

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::mind) struct MissingTask;

impl<G: Game> Task<G> for MissingTask {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        cx.fail("its type no longer exists")
    }
}

impl<G: Game> RegisteredTask<G> for MissingTask {
    const NAME: &'static str = NAME;
}

pub(in crate::mind) struct MissingState<G: Game> {
    pub(in crate::mind) successor: Option<BoxedState<G>>,
    /// The successor is the very state that was saved here, and is owed its `on_finish` first.
    pub(in crate::mind) is_restart: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "MissingState")]
pub(crate) struct SavedMissingState<'a> {
    successor: Option<AnyState<'a>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_restart: bool,
}

impl<G: Game> Wired for MissingState<G> {
    type Wire<'a> = SavedMissingState<'a>;

    fn to_wire(&self) -> SavedMissingState<'_> {
        SavedMissingState { successor: self.successor.to_wire(), is_restart: self.is_restart }
    }

    fn from_wire(wire: SavedMissingState<'static>) -> Self {
        Self { successor: Wired::from_wire(wire.successor), is_restart: wire.is_restart }
    }
}

serde_as_wire!(MissingState<G: Game>, SavedMissingState<'_>, catalog::<G>);

impl<G: Game> Clone for MissingState<G> {
    fn clone(&self) -> Self {
        Self { successor: self.successor.clone(), ..*self }
    }
}

impl<G: Game> State<G> for MissingState<G> {
    fn init(&mut self, cx: &mut StateContext<G>) {
        match self.successor.clone() {
            Some(successor) => cx.switch_state(successor),
            None => cx.end_state(),
        }
    }

    fn on_resume(&mut self, cx: &mut StateContext<G>) {
        self.init(cx);
    }

    fn on_finish(&mut self, cx: &mut StateContext<G>) {
        if self.is_restart
            && let Some(state) = &mut self.successor
        {
            state.on_finish(cx);
        }
    }
}

impl<G: Game> RegisteredState<G> for MissingState<G> {
    const NAME: &'static str = NAME;

    fn versions() -> Versions<Self> {
        wire_versions!(SavedMissingState<'static>, catalog::<G>)
    }
}

impl<G: Game> BoxedState<G> {
    /// A stand-in that ends this state, and enters it again.
    pub(super) fn restarting(self) -> Self {
        Self::new(MissingState { successor: Some(self), is_restart: true })
    }

    /// Whether it stands in for a state that a restore dropped, and has nothing to switch to.
    pub(crate) fn is_dropped(&self) -> bool {
        self.get::<MissingState<G>>().is_some_and(|missing| missing.successor.is_none())
    }

    /// For a state that is held inside another: if it is a stand-in, starts its replacement in its
    /// place, or with none ends the state that holds it. It says whether it was one.
    pub(in crate::mind) fn leave_stand_in(&mut self, cx: &mut StateContext<G>) -> bool {
        let Some(missing) = self.get_mut::<MissingState<G>>() else { return false };
        match missing.successor.take() {
            Some(successor) => {
                *self = successor;
                self.init(cx);
            }
            // The holder's own request, if it has made one, comes first.
            None if cx.change.is_none() => cx.end_state(),
            None => {}
        }
        true
    }
}

impl<G: Game> BoxedTask<G> {
    /// Whether it stands in for a task that a restore dropped.
    pub(crate) fn is_dropped(&self) -> bool {
        self.get::<MissingTask>().is_some()
    }
}

impl Options {
    /// Puts a copy of `task` wherever the save holds a task called `name` that is no longer
    /// registered, and reports each. The copy starts afresh, with `init`.
    pub fn replace_task<G: Game>(self, name: &str, task: impl RegisteredTask<G>) -> Self {
        self.replace(name, StoredTask::new(task))
    }

    /// Replaces each saved state called `name` that is no longer registered, and reports each.
    ///
    /// As soon as such a state is on top, the mind switches from it to a copy of `state`. One that
    /// is held inside another becomes that copy, with `init`, at the next hook that is passed to it.
    pub fn replace_state<G: Game>(self, name: &str, state: impl RegisteredState<G>) -> Self {
        self.replace(name, BoxedState::new(state))
    }

    /// Starts again each state on a mind's stack that was saved as `name`, as soon as it is on top. Its
    /// tasks are interrupted, it gets `on_finish`, and a copy of it as it was saved gets `init`.
    ///
    /// A save holds the whole of a tree that has no name, so no patch reaches that. Use this for saves
    /// from before a state ran a [`Tree`](crate::behaviour::Tree) in its place.
    pub fn restart_state(mut self, name: &str) -> Self {
        self.restarted_states.push(name.to_owned());
        self
    }
}
