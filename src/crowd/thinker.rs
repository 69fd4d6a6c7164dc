//! The game's part in an update: lending each agent its owner.

use std::fmt;

use super::Commands;
use crate::time::Nanos;
use crate::{Address, Game, Mind};

/// The closure that [`Crowd::update`](super::Crowd::update) takes.
pub(super) trait Lend<G: Game, B>:
    FnMut(Thinker<'_, G>, &mut B, &mut Commands<G, B>) -> Thought
{
}

impl<G: Game, B, F> Lend<G, B> for F where
    F: FnMut(Thinker<'_, G>, &mut B, &mut Commands<G, B>) -> Thought
{
}

/// An agent whose turn has come, waiting for the game to lend it its owner.
pub struct Thinker<'a, G: Game> {
    mind: &'a mut Mind<G>,
    visit: &'a mut Visit,
}

/// What a [`Thinker`] is to do, and then what came of it.
#[derive(Clone, Copy)]
pub(super) enum Visit {
    ShutDown,
    Think {
        dt: Nanos,
    },
    /// Its think has started, at least. `wants_turn` is what `Mind::think_for` returned.
    Thought {
        wants_turn: bool,
    },
}

/// What [`Thinker::think`] returns, so that a closure which forgets to call it does not compile.
#[derive(Debug)]
pub struct Thought(());

impl<'a, G: Game> Thinker<'a, G> {
    #[inline(always)]
    pub(super) fn new(mind: &'a mut Mind<G>, visit: &'a mut Visit) -> Self {
        Self { mind, visit }
    }

    /// The agent's address.
    #[inline]
    pub fn address(&self) -> Address {
        self.mind.address()
    }

    /// The agent's mind, before this think.
    #[inline]
    pub fn mind(&self) -> &Mind<G> {
        self.mind
    }

    /// Whether it has been despawned, so that [`think`](Self::think) will shut it down instead.
    #[inline]
    pub fn is_despawning(&self) -> bool {
        matches!(self.visit, Visit::ShutDown)
    }

    /// Leaves an event for this very think. To reach a sleeper, use the crowd's own `send`.
    #[inline]
    pub fn send(&mut self, event: G::Event) {
        self.mind.send(event);
    }

    /// Lets the agent think, or shuts its mind down if it has been despawned.
    #[inline(always)]
    pub fn think(self, owner: &mut G::Owner<'_>) -> Thought {
        if let Visit::Think { dt } = *self.visit {
            // Set first, so that a panic in the think leaves the time spent.
            *self.visit = Visit::Thought { wants_turn: false };
            *self.visit = Visit::Thought { wants_turn: self.mind.think_for(owner, dt) };
        } else {
            self.mind.shut_down(owner);
        }
        Thought(())
    }
}

impl<G: Game> fmt::Debug for Thinker<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Thinker").field(&self.address()).finish()
    }
}
