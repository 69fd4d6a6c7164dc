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
    /// `None` if it is to shut down.
    dt: Option<Nanos>,
}

/// What [`Thinker::think`] returns, so that a closure which forgets to call it does not compile.
#[derive(Debug)]
pub struct Thought(());

impl<'a, G: Game> Thinker<'a, G> {
    #[inline(always)]
    pub(super) fn to_think(mind: &'a mut Mind<G>, dt: Nanos) -> Self {
        Self { mind, dt: Some(dt) }
    }

    pub(super) fn to_shut_down(mind: &'a mut Mind<G>) -> Self {
        Self { mind, dt: None }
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
        self.dt.is_none()
    }

    /// Leaves an event for this very think. To reach a sleeper, use the crowd's own `send`.
    #[inline]
    pub fn send(&mut self, event: G::Event) {
        self.mind.send(event);
    }

    /// Lets the agent think, or shuts its mind down if it has been despawned.
    #[inline(always)]
    pub fn think(self, owner: &mut G::Owner<'_>) -> Thought {
        match self.dt {
            Some(dt) => self.mind.think_for(owner, dt),
            None => self.mind.shut_down(owner),
        }
        Thought(())
    }
}

impl<G: Game> fmt::Debug for Thinker<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Thinker").field(&self.address()).finish()
    }
}
