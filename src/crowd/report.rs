//! What an update tells its caller.

use super::Panicked;
use crate::Address;

/// What happened in one [`Crowd::update`](super::Crowd::update).
///
/// After updates that ended in a panic, `spawned` and `despawned` start with theirs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report<B> {
    /// How many agents thought.
    pub thinks: usize,
    /// How many more were due, and wait for a later update because of the [`Budget`](super::Budget).
    pub postponed: usize,
    /// The agents that [`Commands`](super::Commands) added, in order.
    pub spawned: Vec<Spawned>,
    /// The agents that were shut down and removed.
    pub despawned: Vec<Despawned<B>>,
    /// The panics, under [`OnPanic::SetAside`](super::OnPanic::SetAside), in an order that does
    /// not depend on threads.
    pub panics: Vec<Panicked>,
}

/// An agent that is gone: see [`Report::despawned`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Despawned<B> {
    /// Where it was.
    pub address: Address,
    /// Its body, after the last hook.
    pub body: B,
}

/// An agent that another has spawned: see [`Report::spawned`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spawned {
    /// The new agent.
    pub address: Address,
    /// The agent that asked for it.
    pub parent: Address,
}

/// The news of updates that ended in a panic, and so returned no report.
#[derive(Clone)]
pub(super) struct Unreported<B> {
    pub(super) spawned: Vec<Spawned>,
    pub(super) despawned: Vec<Despawned<B>>,
}

impl<B> Unreported<B> {
    pub(super) fn new() -> Self {
        Self { spawned: Vec::new(), despawned: Vec::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.spawned.is_empty() && self.despawned.is_empty()
    }

    /// Hands the news over to the report of a new update.
    pub(super) fn start_report(&mut self) -> Report<B> {
        let Self { spawned, despawned } = std::mem::replace(self, Self::new());
        Report { thinks: 0, postponed: 0, spawned, despawned, panics: Vec::new() }
    }
}
