//! The events that agents send to each other.

use std::fmt;
use std::time::Duration;

use super::{Address, Game, StoredEvent};
use crate::time::Nanos;

/// An event on its way from one agent to another: see [`Mind::take_mail`](crate::Mind::take_mail).
pub struct Mail<G: Game> {
    pub(crate) from: Address,
    pub(crate) to: Address,
    pub(crate) delay: Nanos,
    pub(super) event: StoredEvent<G>,
}

impl<G: Game> Mail<G> {
    pub(crate) fn new(from: Address, to: Address, delay: Nanos, event: G::Event) -> Self {
        Self { from, to, delay, event: StoredEvent(event) }
    }

    /// The agent that sent it.
    pub fn sender(&self) -> Address {
        self.from
    }

    /// The agent that it is for.
    pub fn receiver(&self) -> Address {
        self.to
    }

    /// How long the host is to hold it before delivering it.
    pub fn delay(&self) -> Duration {
        self.delay.into()
    }

    /// What it carries.
    pub fn event(&self) -> &G::Event {
        &self.event.0
    }

    /// What it carries, to [`send`](crate::Mind::send) to the receiver's mind.
    pub fn into_event(self) -> G::Event {
        self.event.0
    }
}

impl<G: Game> Clone for Mail<G> {
    fn clone(&self) -> Self {
        Self { event: self.event.clone(), ..*self }
    }
}

impl<G: Game> fmt::Debug for Mail<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mail")
            .field("from", &self.from)
            .field("to", &self.to)
            .finish_non_exhaustive()
    }
}
