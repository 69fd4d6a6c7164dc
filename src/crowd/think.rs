//! Letting the agents in a crowd's blocks think, on one thread or several.

use std::fmt;

use super::Commands;
use super::agent::Member;
use super::block::{Block, SEATS};
use super::limit::MailRoom;
use super::panics::{During, Incident};
use crate::mind::{Caught, Culprit};
use crate::time::Nanos;
use crate::{Address, Game, Mind, prefetch};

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
enum Visit {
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
pub struct Thought(pub(super) ());

impl<'a, G: Game> Thinker<'a, G> {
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

    /// Passes this turn up, as when the agent's body is not there yet. It keeps its events, and its next think has the time
    /// that it has missed. One that has been despawned leaves with no clean-up.
    #[inline]
    pub fn skip(self) -> Thought {
        Thought(())
    }
}

impl<G: Game> fmt::Debug for Thinker<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Thinker").field(&self.address()).finish()
    }
}

/// What is the same for every block in one update.
#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    /// The crowd's clock before the update.
    pub(super) before: Nanos,
    pub(super) now: Nanos,
    /// Whether only the agents that a budget has chosen think, and not all that are due.
    pub(super) has_budget: bool,
    pub(super) mail_limit: u32,
}

/// What comes of blocks that run one after another.
pub(super) struct Tally {
    pub(super) thinks: usize,
    pub(super) room: MailRoom,
    /// In the order of the agents' slots.
    pub(super) panics: Vec<Incident>,
}

impl Tally {
    pub(super) fn new(step: Step) -> Self {
        Self { thinks: 0, room: MailRoom::new(step.mail_limit), panics: Vec::new() }
    }

    pub(super) fn add(&mut self, mut later: Self) {
        self.thinks += later.thinks;
        self.room.dropped += later.room.dropped;
        self.panics.append(&mut later.panics);
    }
}

#[inline]
pub(super) fn run_serial<G: Game, B>(
    blocks: &mut [Block<G, B>],
    step: Step,
    lend: &mut impl Lend<G, B>,
    tally: &mut Tally,
) {
    for block in blocks {
        block.run(step, lend, tally);
    }
}

/// `lend` is a reference to the game's closure. Each block gets a copy, which has the same type as
/// the one that shut-downs use, so the blocks' loop is compiled only once.
#[cfg(feature = "parallel")]
pub(super) fn run_parallel<G: Game, B: Send>(
    blocks: &mut [Block<G, B>],
    step: Step,
    lend: &mut (impl Lend<G, B> + Clone + Sync),
    tally: &mut Tally,
) {
    use rayon::prelude::*;

    let start = || Tally::new(step);
    let run = |mut tally: Tally, block: &mut Block<G, B>| {
        block.run(step, &mut lend.clone(), &mut tally);
        tally
    };
    // Both `fold` and `reduce` keep the order of the blocks.
    tally.add(blocks.par_iter_mut().fold(start, run).reduce(start, |mut earlier, later| {
        earlier.add(later);
        earlier
    }));
}

#[cfg(not(feature = "parallel"))]
pub(super) use run_serial as run_parallel;

impl<G: Game, B> Block<G, B> {
    /// The seats whose turn it is.
    #[inline]
    pub(super) fn due_seats(&mut self, step: Step) -> u64 {
        if step.has_budget { self.chosen } else { self.alarms.mark_due(step.now) }
    }

    /// Lets the agents whose turn it is think. If one panics, the rest still do.
    #[inline]
    pub(super) fn run(&mut self, step: Step, lend: &mut impl Lend<G, B>, tally: &mut Tally) {
        let seats = self.due_seats(step);
        if seats == 0 {
            return;
        }
        self.chosen = 0;
        self.alarms.urgent &= !seats;
        tally.thinks += seats.count_ones() as usize;
        Culprit::forget();
        let mut cursor = Cursor { seats, visit: Visit::Thought { wants_turn: false } };
        while let Err(caught) = Caught::catch(
            #[inline(always)]
            || self.visit(&mut cursor, step, lend, &mut tally.room),
        ) {
            self.recover(cursor, caught, step, tally);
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
        let cursor = &mut Cursor { seats: 1 << seat, visit: Visit::ShutDown };
        Culprit::forget();
        std::mem::swap(&mut self.commands, commands);
        let result = Caught::catch(
            #[inline(always)]
            || self.visit(cursor, Step::default(), lend, &mut MailRoom::new(0)),
        );
        std::mem::swap(&mut self.commands, commands);
        result
    }

    /// Lets the cursor's agents think for `step`, or shuts its one agent down if it says so.
    ///
    /// Both jobs share this loop so that the game's closure is called from one place only. The
    /// compiler then inlines it, with the think inside it, however large they are. That needs
    /// both in one codegen unit, so each function on the way here is `#[inline]`.
    #[inline]
    fn visit(
        &mut self,
        cursor: &mut Cursor,
        step: Step,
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
                    cursor.visit = Visit::Think { dt: pace.take_dt(mind, step.before, step.now) };
                }
                self.commands.asker = mind.address();
                lend(Thinker { mind, visit: &mut cursor.visit }, body, &mut self.commands);
                let wants_turn = match cursor.visit {
                    Visit::ShutDown => return,
                    Visit::Think { dt } => {
                        pace.owed = dt;
                        false
                    }
                    Visit::Thought { wants_turn } => wants_turn,
                };
                self.commands.collect(mind, room);
                // An agent that wants a turn in every update is marked as due already.
                if pace.interval > Nanos::ZERO || !(wants_turn || mind.has_turn_waiting()) {
                    self.alarms.set(cursor.seat(), pace.due(mind), false, step.now);
                }
            }
            cursor.advance();
        }
    }

    /// Does what follows a think, for the agent whose think has panicked.
    #[cold]
    fn recover(&mut self, cursor: Cursor, caught: Caught, step: Step, tally: &mut Tally) {
        let Some(Some(Member { pace, mind, .. })) = self.seats.get_mut(cursor.seat()) else {
            return;
        };
        // If the closure panicked before the think, the agent is still owed its time.
        if let Visit::Think { dt } = cursor.visit {
            pace.owed = dt;
        }
        self.commands.collect(mind, &mut tally.room);
        self.alarms.set(cursor.seat(), pace.due(mind), false, step.now);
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
