//! The limit on a crowd's events and mail, which keeps those that multiply from filling memory.
//!
//! Events gather in three places: in minds, in the letters of one update, and among the delayed
//! letters. In each, every agent has room for a few of its own, so a runaway cannot silence the
//! rest. Beyond those, all share the crowd's limit, in the order of their slots.

use std::ops::Range;

use super::Crowd;
use super::block::Block;
use crate::{Game, Mail, Mind};

/// How many each agent can have in each place, however full the crowd is.
pub(super) const OWN_ROOM: usize = 64;
pub(super) const DEFAULT_LIMIT: u32 = 1 << 20;

/// How many of a mind's waiting events are in the shared room.
#[inline]
pub(super) fn shared_events<G: Game>(mind: &Mind<G>) -> usize {
    mind.waiting_events().saturating_sub(OWN_ROOM)
}

/// What is left of the limit for agents that think, or shut down, one after another.
///
/// A thread does not know what the blocks before its own have used, so it starts with the whole
/// limit. That bounds its memory, and it drops only what [`Crowd::enforce_limit`] would.
pub(super) struct MailRoom {
    events: usize,
    letters: usize,
    pub(super) dropped: u64,
}

/// An agent that has come out of its think with more events or letters than its own room holds.
pub(super) struct Burst {
    pub(super) seat: usize,
    /// Where the letters beyond its own room are, in its block's mail.
    pub(super) letters: Range<usize>,
}

impl MailRoom {
    pub(super) fn new(limit: u32) -> Self {
        Self { events: limit as usize, letters: limit as usize, dropped: 0 }
    }

    /// Drops the newest of a mind's events, and of its `letters`, until they fit. Returns how many
    /// letters that was.
    #[cold]
    pub(super) fn trim<G: Game>(
        &mut self,
        mind: &mut Mind<G>,
        letters: Range<usize>,
        mail: &mut Vec<Mail<G>>,
    ) -> usize {
        let extra_events = take(&mut self.events, shared_events(mind));
        let extra_letters = take(&mut self.letters, letters.len());
        if extra_events + extra_letters > 0 {
            self.dropped += (extra_events + extra_letters) as u64;
            mind.drop_newest_events(extra_events);
            mail.drain(letters.end - extra_letters..letters.end);
            mail.shrink_to(mail.len() * 2);
        }
        extra_letters
    }
}

/// Takes as much of `wanted` as there is `room` for, and returns the rest.
fn take(room: &mut usize, wanted: usize) -> usize {
    let taken = wanted.min(*room);
    *room -= taken;
    wanted - taken
}

/// The limit on events and mail.
impl<G: Game, B> Crowd<G, B> {
    /// See [`set_mail_limit`](Self::set_mail_limit).
    pub fn mail_limit(&self) -> u32 {
        self.mail_limit
    }

    /// Limits what agents send, to themselves or to others. The default is 1,048,576, and the
    /// setting is saved.
    ///
    /// Each agent can always have 64 events waiting, 64 delayed letters on their way to it, and
    /// 64 letters sent in one update. Beyond those, the whole crowd has room for `limit` of each,
    /// and drops the rest. What the host sends takes up that room, but is not refused by it.
    pub fn set_mail_limit(&mut self, limit: u32) {
        self.mail_limit = limit;
    }

    /// How many events and letters have been dropped, in all, by [the crowd's
    /// limit](Self::set_mail_limit) or by [that of a mind](Mind::dropped_events) in it. They are
    /// part of [`dropped_mail`](Self::dropped_mail).
    pub fn mail_over_limit(&self) -> u64 {
        self.mail_over_limit
    }

    pub(super) fn count_over_limit(&mut self, dropped: u64) {
        self.mail_over_limit = self.mail_over_limit.saturating_add(dropped);
        self.dropped_mail = self.dropped_mail.saturating_add(dropped);
    }

    /// Warns if the count has gained a digit since it was `before`, so a runaway that lasts does
    /// not flood the log.
    pub(super) fn warn_of_limit(&self, before: u64) {
        let (dropped, limit) = (self.mail_over_limit, self.mail_limit);
        if dropped != before && dropped.checked_ilog10() > before.checked_ilog10() {
            log::warn!(
                "a crowd has dropped {dropped} events and letters so far, for lack of room; look \
                 for an event that causes several more, or raise its limit of {limit} with \
                 `set_mail_limit`"
            );
        }
    }

    /// Shares out the room among the bursts in the `busy` blocks, once every agent has thought.
    pub(super) fn enforce_limit(&mut self, busy: &[usize]) {
        if busy.iter().all(|&at| self.blocks.all[at].commands.bursts.is_empty()) {
            return;
        }
        // Agents that have not thought keep what they have, so only they are counted here.
        for &at in busy {
            let Block { commands, crowded, .. } = &mut self.blocks.all[at];
            commands.bursts.iter().for_each(|burst| *crowded &= !(1 << burst.seat));
        }
        let events = self.blocks.room_for_events(self.mail_limit);
        let mut room = MailRoom { events, ..MailRoom::new(self.mail_limit) };
        for &at in busy {
            let Block { seats, commands, crowded, .. } = &mut self.blocks.all[at];
            let mut removed = 0;
            for Burst { seat, letters } in commands.bursts.drain(..) {
                let Some(Some(member)) = seats.get_mut(seat) else { continue };
                *crowded |= 1 << seat;
                let letters = letters.start - removed..letters.end - removed;
                removed += room.trim(&mut member.mind, letters, &mut commands.mail);
            }
        }
        self.count_over_limit(room.dropped);
    }
}
