//! The limit on a mind's events and mail, and the count of what it has dropped.

use super::backlog::Backlog;
use crate::mind::{Address, Game, Mind};

/// How many events can wait in a mind, and how many letters in its outbox. Events that multiply
/// in each think would otherwise fill all memory.
pub(in crate::mind) const MAX_WAITING: usize = 1 << 20;

impl<G: Game> Backlog<G> {
    /// Counts an event or a letter that there is no room for. Only the first gets a warning.
    #[cold]
    pub(in crate::mind) fn overflow(&mut self, agent: Address, place: &str, event: &G::Event) {
        let pending = self.open();
        if pending.dropped == 0 {
            let name = crate::mind::observe::event::event_word(G::event_name(event));
            log::warn!(
                "agent {agent}: dropped `{name}`, because its {place} is full, with {MAX_WAITING}; \
                 look for an event that causes several more. `Mind::dropped_events` counts any others"
            );
        }
        pending.dropped = pending.dropped.saturating_add(1);
        pending.newly_dropped = pending.newly_dropped.saturating_add(1);
    }
}

impl<G: Game> Mind<G> {
    /// How many events and letters it has dropped, in all, for lack of room. Up to 1,048,576
    /// events can wait in a mind, and as many letters in its outbox.
    pub fn dropped_events(&self) -> u64 {
        self.backlog.get().map_or(0, |pending| pending.dropped)
    }

    /// How many it has dropped since the last call.
    #[inline]
    pub(crate) fn take_newly_dropped(&mut self) -> u64 {
        self.backlog.get_mut().map_or(0, |pending| std::mem::take(&mut pending.newly_dropped))
    }

    /// Drops the newest event if it is one too many. Hooks send to the backlog, and cannot see
    /// whether another event waits in `first_event`.
    pub(in crate::mind) fn drop_event_over_limit(&mut self) {
        if self.waiting_events() > MAX_WAITING
            && let Some(event) = self.backlog.open().events.pop_back()
        {
            self.backlog.overflow(self.address, "queue of events", &event.0);
        }
    }

    /// Drops the `count` newest events, and frees the memory that a burst of events and mail has
    /// left unused.
    pub(crate) fn shed_events(&mut self, count: usize) {
        let Some(pending) = self.backlog.get_mut() else { return };
        pending.events.truncate(pending.events.len().saturating_sub(count));
        pending.events.shrink_to_fit();
        pending.outbox.shrink_to_fit();
    }
}
