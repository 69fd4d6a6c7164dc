//! A moment at which a mind calls a function, for what changes with time in its memory.
//!
//! A mind has one alarm, and a game has one function for it. So a save holds only the moment.

use std::fmt;

use crate::mind::store::backlog::Backlog;
use crate::mind::store::extras::Ring;
use crate::mind::{Address, Game, Mind, MindEvent, StateContext, TaskContext};
use crate::registry::Registry;
use crate::time::{Moment, Nanos};

/// No tree can have this name, so the catalogue keeps the game's [`Ring`] under it.
const RING: &str = "@alarm";

/// What a hook and the host can both reach of a mind.
pub(crate) struct Inner<'a, G: Game> {
    pub(crate) memory: &'a mut G::Memory,
    pub(crate) now: Moment,
    backlog: &'a mut Backlog<G>,
}

impl<G: Game> Inner<'_, G> {
    pub(crate) fn address(&self) -> Address {
        self.backlog.address
    }

    pub(crate) fn send(&mut self, event: G::Event) {
        self.backlog.send(event);
    }

    pub(crate) fn note(&mut self, who: &'static str, text: &dyn fmt::Display) {
        self.backlog.notify(MindEvent::Note { who, text });
    }

    pub(crate) fn alarm(&self) -> Option<Nanos> {
        self.backlog.ledger().ties.as_ref()?.alarm
    }

    /// Has the first think from `at` on call `ring`, before it takes its events. It replaces any earlier alarm.
    pub(crate) fn set_alarm(&mut self, at: Option<Nanos>, ring: Ring<G>) {
        if at != self.alarm() {
            self.backlog.ledger_mut().ties_mut().alarm = at;
            self.backlog.extras_mut().ring = Some(ring);
            self.backlog.set_deadlines(true);
        }
    }
}

impl<G: Game> TaskContext<'_, '_, G> {
    pub(crate) fn inner(&mut self) -> Inner<'_, G> {
        Inner { memory: self.memory, now: self.now, backlog: self.backlog }
    }
}

impl<G: Game> StateContext<'_, '_, G> {
    pub(crate) fn inner(&mut self) -> Inner<'_, G> {
        Inner { memory: self.memory, now: self.now, backlog: self.backlog }
    }
}

impl<G: Game> Registry<G> {
    pub(crate) fn add_ring(&mut self, ring: Ring<G>) {
        self.catalog.extras.insert(RING, Box::new(ring));
    }
}

impl<G: Game> Mind<G> {
    pub(crate) fn inner(&mut self) -> Inner<'_, G> {
        Inner { memory: &mut self.memory.0, now: self.clock, backlog: &mut self.backlog }
    }

    /// Lets each active state think, whatever sleep it has asked for.
    pub(crate) fn wake_states(&mut self) {
        (self.base()..self.frames().len()).for_each(|level| self.wake_state(level));
    }

    #[cold]
    pub(super) fn ring_alarm(&mut self) {
        let now = self.clock;
        if self.backlog.ledger_mut().take_alarm(now)
            && let Some(ring) = self.backlog.extras_mut().ring
        {
            ring(self);
        }
    }

    /// For a restored mind that has an alarm. If a patch has removed the function, it rings to no effect.
    pub(in crate::mind) fn find_ring(&mut self) {
        if let Ok(registry) = Registry::<G>::get()
            && let Some(ring) = registry.catalog.extras.get(RING)
            && let Some(&ring) = ring.downcast_ref()
        {
            self.backlog.extras_mut().ring = Some(ring);
        }
    }
}
