//! What a host or a state asks of a mind, in the form in which it waits and is saved.

use serde::{Deserialize, Serialize};

use super::ties::Ties;
use super::variables::Scope;
use crate::mind::{BoxedState, Game, StateChange, Stop, StoredEvent, StoredTask, SubsystemIndex};
use crate::save::SharedText;
use crate::time::Nanos;

/// A change to the stack of states.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename = "StateChange")]
pub(in crate::mind) enum BoxedChange<S> {
    Push(S),
    Switch(S),
    Reset(S),
    End,
}

impl<G: Game> BoxedChange<BoxedState<G>> {
    pub(in crate::mind) fn by_name(&self) -> StateChange {
        match self {
            Self::Push(state) => StateChange::Push(state.name()),
            Self::Switch(state) => StateChange::Switch(state.name()),
            Self::Reset(state) => StateChange::Reset(state.name()),
            Self::End => StateChange::End,
        }
    }

    /// What it does to the tasks that are running.
    pub(in crate::mind) fn stop(&self) -> Stop {
        if matches!(self, Self::Push(_)) { Stop::Suspend } else { Stop::Interrupt }
    }
}

/// Where a task enters its queue.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::mind) enum Placement {
    Queue,
    Push,
    Switch,
}

/// Something to do at the start of the next think. The parameters let `Clone` be derived.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename = "RequestOf")]
pub(in crate::mind) enum OrderOf<L, T, S, E, X> {
    State(BoxedChange<S>),
    Task {
        placement: Placement,
        subsystem: L,
        task: T,
    },
    ClearTasks {
        subsystem: L,
    },
    SetEnabled {
        subsystem: L,
        enabled: bool,
    },
    SetStanding {
        subsystem: L,
        standing: bool,
    },
    Sleep(Nanos),
    /// An event that the game's own hook had passed on when the think was cut short.
    Deliver(E),
    /// Only in a save, as the last request: the count of dropped events. As a field, it would
    /// change the save of every mind.
    Dropped(u64),
    /// Only in a save, for the same reason: a place in the ledger.
    Place(String, SharedText),
    /// The next order asks no task before it stops it.
    Force,
    /// Only in a save, for the same reason: the mind's [`Extras`](super::extras::Extras).
    Extras(X),
    /// Only in a save, for the same reason: the variables in the ledger.
    Variables(Vec<Scope>),
    /// Only in a save, for the same reason: the ledger's ties.
    Ties(Box<Ties>),
}

pub(in crate::mind) type Order<G> =
    OrderOf<SubsystemIndex<G>, StoredTask<G>, BoxedState<G>, StoredEvent<G>, ()>;
