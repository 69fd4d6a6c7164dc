//! Lending out one agent's mind.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::Crowd;
use crate::ids;
use crate::{Address, Game, Mind};

/// An agent's mind, from [`Crowd::mind_mut`].
///
/// When this is dropped, the crowd delivers the mind's mail, and wakes the agent if it now has work.
/// The mind keeps its address, even if it is replaced whole.
pub struct MindMut<'a, G: Game, B> {
    crowd: &'a mut Crowd<G, B>,
    id: Address,
}

const SEATED: &str = "an agent cannot leave while its crowd is borrowed";

impl<'a, G: Game, B> MindMut<'a, G, B> {
    pub(super) fn new(crowd: &'a mut Crowd<G, B>, id: Address) -> Option<Self> {
        let member = crowd.blocks.get_mut(id)?;
        member.pace.catch_up(&mut member.mind, crowd.now);
        Some(Self { crowd, id })
    }
}

impl<G: Game, B> Deref for MindMut<'_, G, B> {
    type Target = Mind<G>;

    fn deref(&self) -> &Mind<G> {
        &self.crowd.blocks.at(ids::slot(self.id.id())).expect(SEATED).mind
    }
}

impl<G: Game, B> DerefMut for MindMut<'_, G, B> {
    fn deref_mut(&mut self) -> &mut Mind<G> {
        &mut self.crowd.blocks.at_mut(ids::slot(self.id.id())).expect(SEATED).mind
    }
}

impl<G: Game, B> Drop for MindMut<'_, G, B> {
    fn drop(&mut self) {
        let id = self.id;
        self.set_address(id);
        self.crowd.for_host(|crowd, delivery| crowd.flush_outbox_and_reschedule(id, delivery));
    }
}

impl<G: Game, B> fmt::Debug for MindMut<'_, G, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
