//! What agents ask of their crowd while it updates.

use std::fmt;

use super::Agent;
use super::limit::{Burst, MailRoom};
use crate::{Address, Game, Mail, Mind};

/// Spawns and despawns from inside a think. Put it in the owner to let tasks and states use it.
///
/// They apply when every agent has thought, so nobody misses a think: first the despawns, then
/// the spawns. The update's [`Report`](super::Report) has the new ids.
pub struct Commands<G: Game, B> {
    /// The agent that has it now.
    pub(super) asker: Address,
    /// Each with its parent.
    pub(super) spawns: Vec<(Address, Agent<G, B>)>,
    pub(super) despawns: Vec<Address>,
    pub(super) mail: Vec<Mail<G>>,
    pub(super) bursts: Vec<Burst>,
}

impl<G: Game, B> Commands<G, B> {
    /// Commands that no crowd will carry out, for making an owner outside an update, as in a test.
    pub fn new() -> Self {
        Self {
            asker: Address::default(),
            spawns: Vec::new(),
            despawns: Vec::new(),
            mail: Vec::new(),
            bursts: Vec::new(),
        }
    }

    /// Asks for [`Crowd::spawn`](super::Crowd::spawn).
    pub fn spawn(&mut self, mind: Mind<G>, body: B) {
        self.insert(Agent::new(mind, body));
    }

    /// Asks for [`Crowd::insert`](super::Crowd::insert).
    pub fn insert(&mut self, agent: Agent<G, B>) {
        self.spawns.push((self.asker, agent));
    }

    /// Shuts an agent down and removes it, unless it has left already.
    ///
    /// An agent that ends itself calls `cx.despawn()` instead, which also stops its think.
    pub fn despawn(&mut self, id: Address) {
        self.despawns.push(id);
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.spawns.is_empty()
            && self.despawns.is_empty()
            && self.mail.is_empty()
            && self.bursts.is_empty()
    }

    /// Takes over what a mind has asked for through its contexts.
    #[inline(always)]
    pub(super) fn collect(&mut self, mind: &mut Mind<G>, room: &mut MailRoom) {
        if mind.may_have_output() {
            self.collect_output(mind, room);
        }
    }

    #[inline(never)]
    fn collect_output(&mut self, mind: &mut Mind<G>, room: &mut MailRoom) {
        if let Some(burst) = room.admit(mind, &mut self.mail) {
            self.bursts.push(burst);
        }
        if mind.has_despawned() {
            self.despawn(mind.address());
        }
    }
}

impl<G: Game, B> Default for Commands<G, B> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game, B> fmt::Debug for Commands<G, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands")
            .field("spawns", &self.spawns.len())
            .field("despawns", &self.despawns)
            .finish_non_exhaustive()
    }
}
