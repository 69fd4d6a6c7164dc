//! Where a crowd keeps its agents: in blocks of 64.
//!
//! A block is the unit of parallel work. Each collects its own commands, and they are merged in
//! the order of the blocks, so no result depends on which thread ran what.

use super::Commands;
use super::agent::Member;
use super::limit::shared_events;
use crate::time::Nanos;
use crate::{Address, Game, ids};

pub(super) const SEATS: usize = u64::BITS as usize;

pub(super) struct Block<G: Game, B> {
    /// Its position among the blocks.
    pub(super) number: usize,
    pub(super) seats: Vec<Option<Member<G, B>>>,
    pub(super) alarms: Alarms,
    /// Under a budget: the seats that have yet to think in this update, and those that think next.
    pub(super) unserved: u64,
    pub(super) chosen: u64,
    /// The seats that may have more events waiting than their own room holds.
    pub(super) crowded: u64,
    pub(super) commands: Commands<G, B>,
}

impl<G: Game, B> Block<G, B> {
    fn new(number: usize, seats: Vec<Option<Member<G, B>>>, alarms: Alarms) -> Self {
        Self {
            number,
            seats,
            alarms,
            unserved: 0,
            chosen: 0,
            crowded: 0,
            commands: Commands::new(),
        }
    }
}

/// Which of a block's agents are due to think, kept apart from them so that a sleeper is never
/// touched. Each mask has a bit for each seat.
#[derive(Clone)]
pub(super) struct Alarms {
    pub(super) due: u64,
    /// Those of `due` that go first under a budget.
    pub(super) urgent: u64,
    /// Those that will be due at their place in `times`.
    waiting: u64,
    /// No later than any of those times.
    earliest: Nanos,
    times: Box<[Nanos; SEATS]>,
}

impl Alarms {
    fn new() -> Self {
        let times = Box::new([Nanos::NEVER; SEATS]);
        Self { due: 0, urgent: 0, waiting: 0, earliest: Nanos::NEVER, times }
    }

    pub(super) fn set(&mut self, seat: usize, time: Option<Nanos>, urgent: bool, now: Nanos) {
        let bit = 1 << seat;
        self.due &= !bit;
        self.urgent &= !bit;
        self.waiting &= !bit;
        match time {
            None => {}
            Some(time) if time <= now => {
                self.due |= bit;
                self.urgent |= u64::from(urgent) << seat;
            }
            Some(time) => {
                self.waiting |= bit;
                self.times[seat] = time;
                self.earliest = self.earliest.min(time);
            }
        }
    }

    /// Marks as due those whose time has come, and returns all that are.
    #[inline]
    pub(super) fn mark_due(&mut self, now: Nanos) -> u64 {
        if self.earliest <= now {
            self.earliest = Nanos::NEVER;
            for seat in seats_in(self.waiting) {
                match self.times[seat] {
                    time if time <= now => self.due |= 1 << seat,
                    time => self.earliest = self.earliest.min(time),
                }
            }
            self.waiting &= !self.due;
        }
        self.due
    }
}

#[inline]
pub(super) fn seats_in(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let seat = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(seat)
    })
}

pub(super) struct Blocks<G: Game, B> {
    pub(super) all: Vec<Block<G, B>>,
    pub(super) agents: usize,
}

impl<G: Game, B> Blocks<G, B> {
    pub(super) fn slot_count(&self) -> usize {
        self.all.last().map_or(0, |last| (self.all.len() - 1) * SEATS + last.seats.len())
    }

    pub(super) fn slots(&self) -> impl Iterator<Item = &Option<Member<G, B>>> {
        self.all.iter().flat_map(|block| &block.seats)
    }

    pub(super) fn members_mut(&mut self) -> impl Iterator<Item = &mut Member<G, B>> {
        self.all.iter_mut().flat_map(|block| &mut block.seats).flatten()
    }

    /// Whoever is in a slot now.
    #[inline]
    pub(super) fn at(&self, slot: usize) -> Option<&Member<G, B>> {
        self.all.get(slot / SEATS)?.seats.get(slot % SEATS)?.as_ref()
    }

    #[inline]
    pub(super) fn at_mut(&mut self, slot: usize) -> Option<&mut Member<G, B>> {
        self.all.get_mut(slot / SEATS)?.seats.get_mut(slot % SEATS)?.as_mut()
    }

    #[inline]
    pub(super) fn get(&self, id: Address) -> Option<&Member<G, B>> {
        self.at(ids::slot(id.id())).filter(|member| member.id() == id)
    }

    /// For changes that have no bearing on when the agent thinks.
    #[inline]
    pub(super) fn get_mut(&mut self, id: Address) -> Option<&mut Member<G, B>> {
        self.at_mut(ids::slot(id.id())).filter(|member| member.id() == id)
    }

    /// Changes an agent and sets its alarm afresh. It is `None` if there is no such agent.
    pub(super) fn change<T>(
        &mut self,
        id: Address,
        now: Nanos,
        edit: impl FnOnce(&mut Member<G, B>) -> T,
    ) -> Option<T> {
        let (slot, member) = (ids::slot(id.id()), self.get_mut(id)?);
        let result = edit(member);
        let (due, urgent) = (member.pace.due(&member.mind), member.pace.urgent);
        let is_crowded = shared_events(&member.mind) > 0;
        let block = &mut self.all[slot / SEATS];
        block.alarms.set(slot % SEATS, due, urgent, now);
        block.crowded |= u64::from(is_crowded) << (slot % SEATS);
        Some(result)
    }

    /// How many more events fit in the room that all agents share, whose size is `limit`.
    pub(super) fn room_for_events(&mut self, limit: u32) -> usize {
        let mut total = 0;
        for block in &mut self.all {
            for seat in seats_in(block.crowded) {
                match block.seats[seat].as_ref().map_or(0, |member| shared_events(&member.mind)) {
                    0 => block.crowded &= !(1 << seat),
                    count => total += count,
                }
            }
        }
        (limit as usize).saturating_sub(total)
    }

    /// Adds a slot at the end.
    #[inline]
    pub(super) fn push(&mut self, slot: Option<Member<G, B>>) {
        if self.all.last().is_none_or(|last| last.seats.len() == SEATS) {
            self.all.push(Block::new(self.all.len(), Vec::with_capacity(SEATS), Alarms::new()));
        }
        self.agents += usize::from(slot.is_some());
        let last = self.all.len() - 1;
        self.all[last].seats.push(slot);
    }

    /// Seats an agent where its id says: in a vacant slot, or a new one at the end.
    pub(super) fn put(&mut self, member: Member<G, B>) {
        let slot = ids::slot(member.id().id());
        if slot == self.slot_count() {
            return self.push(Some(member));
        }
        self.agents += 1;
        self.all[slot / SEATS].seats[slot % SEATS] = Some(member);
    }

    pub(super) fn take(&mut self, id: Address) -> Option<Member<G, B>> {
        self.get(id)?;
        let (block, seat) = (&mut self.all[ids::slot(id.id()) / SEATS], ids::slot(id.id()) % SEATS);
        block.alarms.set(seat, None, false, Nanos::ZERO);
        self.agents -= 1;
        block.seats[seat].take()
    }
}

impl<G: Game, B> Default for Blocks<G, B> {
    fn default() -> Self {
        Self { all: Vec::new(), agents: 0 }
    }
}

impl<G: Game, B: Clone> Clone for Blocks<G, B> {
    fn clone(&self) -> Self {
        let copy = |block: &Block<G, B>| Block {
            crowded: block.crowded,
            ..Block::new(block.number, block.seats.clone(), block.alarms.clone())
        };
        Self { all: self.all.iter().map(copy).collect(), agents: self.agents }
    }
}
