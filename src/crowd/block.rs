//! Where a crowd keeps its agents: in blocks of 64.
//!
//! A block is the unit of parallel work. Each collects its own commands, and they are merged in
//! the order of the blocks, so no result depends on which thread ran what.

use super::Commands;
use super::alarms::{Alarms, SEATS, seats_in};
use super::limit::{MailRoom, shared_events};
use super::member::Member;
use super::panics::{During, Incident};
use super::runner::Tally;
use super::thinker::{Lend, Thinker, Visit};
use crate::ids;
use crate::mind::{Caught, Culprit};
use crate::time::Nanos;
use crate::{Address, Game, prefetch};

/// The span of one update, on the crowd's clock.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) before: Nanos,
    pub(super) now: Nanos,
}

pub(super) struct Block<G: Game, B> {
    seats: Vec<Option<Member<G, B>>>,
    pub(super) alarms: Alarms,
    /// Under a budget: the seats that have yet to think in this update, and those that think next.
    pub(super) unserved: u64,
    pub(super) chosen: u64,
    /// The seats that may have more events waiting than their own room holds.
    pub(super) crowded: u64,
    pub(super) commands: Commands<G, B>,
}

impl<G: Game, B> Block<G, B> {
    fn new(seats: Vec<Option<Member<G, B>>>, alarms: Alarms) -> Self {
        Self { seats, alarms, unserved: 0, chosen: 0, crowded: 0, commands: Commands::new() }
    }

    /// Lets the agents in `seats` think. If one panics, the rest still do.
    #[inline]
    pub(super) fn run(
        &mut self,
        seats: u64,
        span: Span,
        lend: &mut impl Lend<G, B>,
        tally: &mut Tally,
    ) {
        if seats == 0 {
            return;
        }
        self.alarms.urgent &= !seats;
        tally.thinks += seats.count_ones() as usize;
        Culprit::forget();
        let mut cursor = Cursor { seats, visit: Visit::Thought { wants_turn: false } };
        while let Err(caught) = Caught::catch(
            #[inline(always)]
            || self.visit(&mut cursor, span, lend, &mut tally.room),
        ) {
            self.recover(cursor, caught, span, tally);
            cursor.advance();
        }
    }

    /// Shuts down the mind in `seat`. What the game's closure asks for goes to `commands`.
    #[inline]
    pub(super) fn shut_down(
        &mut self,
        seat: usize,
        lend: &mut impl Lend<G, B>,
        commands: &mut Commands<G, B>,
    ) -> Result<(), Caught> {
        let span = Span { before: Nanos::ZERO, now: Nanos::ZERO };
        let cursor = &mut Cursor { seats: 1 << seat, visit: Visit::ShutDown };
        Culprit::forget();
        std::mem::swap(&mut self.commands, commands);
        let result = Caught::catch(
            #[inline(always)]
            || self.visit(cursor, span, lend, &mut MailRoom::new(0)),
        );
        std::mem::swap(&mut self.commands, commands);
        result
    }

    /// Lets the cursor's agents think for `span`, or shuts its one agent down if it says so.
    ///
    /// Both jobs share this loop so that the game's closure is called from one place only. The
    /// compiler then inlines it, with the think inside it, however large they are. That needs
    /// both in one codegen unit, so each function on the way here is `#[inline]`.
    #[inline]
    fn visit(
        &mut self,
        cursor: &mut Cursor,
        span: Span,
        lend: &mut impl Lend<G, B>,
        room: &mut MailRoom,
    ) {
        let is_dense = cursor.seats.count_ones() as usize > SEATS / 2;
        let seats = &mut self.seats[..];
        while cursor.seats != 0 {
            if let Some(Some(member)) = seats.get_mut(cursor.seat()) {
                if is_dense {
                    prefetch::next_in_array(member);
                }
                let Member { pace, mind, body, .. } = member;
                if !matches!(cursor.visit, Visit::ShutDown) {
                    cursor.visit = Visit::Think { dt: pace.take_dt(mind, span.before, span.now) };
                }
                self.commands.asker = mind.address();
                lend(Thinker::new(mind, &mut cursor.visit), body, &mut self.commands);
                let wants_turn = match cursor.visit {
                    Visit::ShutDown => return,
                    Visit::Think { .. } => false,
                    Visit::Thought { wants_turn } => wants_turn,
                };
                self.commands.collect(mind, room);
                // An agent that wants a turn in every update is marked as due already.
                if pace.interval > Nanos::ZERO || !(wants_turn || mind.has_turn_waiting()) {
                    self.alarms.set(cursor.seat(), pace.due(mind), false, span.now);
                }
            }
            cursor.advance();
        }
    }

    /// Does what follows a think, for the agent whose think has panicked.
    #[cold]
    fn recover(&mut self, cursor: Cursor, caught: Caught, span: Span, tally: &mut Tally) {
        let Some(Some(Member { pace, mind, .. })) = self.seats.get_mut(cursor.seat()) else {
            return;
        };
        // If the closure panicked before the think, the agent is still owed its time.
        if let Visit::Think { dt } = cursor.visit {
            pace.owed = dt;
        }
        self.commands.collect(mind, &mut tally.room);
        self.alarms.set(cursor.seat(), pace.due(mind), false, span.now);
        let caught = caught.in_state(mind.state_name());
        tally.panics.push(Incident { agent: mind.address(), during: During::Think, caught });
    }
}

/// How far a block's thinks have got, so that they can go on after a panic.
#[derive(Clone, Copy)]
struct Cursor {
    /// The seat that thinks now, and those that have yet to.
    seats: u64,
    visit: Visit,
}

impl Cursor {
    #[inline(always)]
    fn seat(self) -> usize {
        self.seats.trailing_zeros() as usize
    }

    #[inline(always)]
    fn advance(&mut self) {
        self.seats &= self.seats - 1;
    }
}

pub(super) struct Blocks<G: Game, B> {
    pub(super) all: Vec<Block<G, B>>,
    agents: usize,
}

impl<G: Game, B> Blocks<G, B> {
    pub(super) fn agents(&self) -> usize {
        self.agents
    }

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

    /// How many waiting events are in the room that all agents share.
    pub(super) fn count_shared_events(&mut self) -> usize {
        let mut total = 0;
        for block in &mut self.all {
            for seat in seats_in(block.crowded) {
                match block.seats[seat].as_ref().map_or(0, |member| shared_events(&member.mind)) {
                    0 => block.crowded &= !(1 << seat),
                    count => total += count,
                }
            }
        }
        total
    }

    /// Adds a slot at the end.
    #[inline]
    pub(super) fn push(&mut self, slot: Option<Member<G, B>>) {
        if self.all.last().is_none_or(|last| last.seats.len() == SEATS) {
            self.all.push(Block::new(Vec::with_capacity(SEATS), Alarms::new()));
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
            ..Block::new(block.seats.clone(), block.alarms.clone())
        };
        Self { all: self.all.iter().map(copy).collect(), agents: self.agents }
    }
}
