//! An update whose thinks an engine runs itself, on its own threads.

use std::cell::RefCell;
use std::fmt;
use std::time::Duration;

use super::block::{Block, SEATS, seats_in};
use super::think::{Step, Tally};
use super::{Commands, Crowd, Report, Thinker, Thought};
use crate::{Address, Game, ids};

/// Up to 64 agents whose turn has come: see [`Crowd::update_in_batches`]. It can be sent to another thread.
pub struct Batch<'a, G: Game, B = ()> {
    /// The slot of its first seat, and a bit for each seat whose turn it is.
    first: usize,
    seats: u64,
    /// `None` once it has run.
    work: Option<Work<'a, G, B>>,
}

enum Work<'a, G: Game, B> {
    Think { block: &'a mut Block<G, B>, step: Step, tally: &'a mut Tally },
    ShutDown(Thinker<'a, G>, &'a mut B, &'a mut Commands<G, B>),
}

impl<G: Game, B> Batch<'_, G, B> {
    /// The [slot](Crowd::slot_of) of each of its agents, in the order in which they will think. No agent is touched to list them.
    #[inline]
    pub fn slots(&self) -> impl ExactSizeIterator<Item = usize> + use<G, B> {
        let (first, mut seats) = (self.first, seats_in(self.seats));
        (0..self.seats.count_ones()).map(move |_| first + seats.next().unwrap_or_default())
    }

    /// Calls `lend` once for each of its agents, as [`Crowd::update`] does. A second call does nothing.
    #[inline]
    pub fn run(
        &mut self,
        mut lend: impl FnMut(Thinker<'_, G>, &mut B, &mut Commands<G, B>) -> Thought,
    ) {
        match self.work.take() {
            Some(Work::Think { block, step, tally }) => block.run(step, &mut lend, tally),
            Some(Work::ShutDown(thinker, body, commands)) => _ = lend(thinker, body, commands),
            None => {}
        }
    }
}

impl<G: Game, B> fmt::Debug for Batch<'_, G, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.slots()).finish()
    }
}

/// For an engine that keeps the bodies and has threads of its own.
impl<G: Game, B> Crowd<G, B> {
    /// Like [`update`](Self::update), but `run` gets the agents that are due in batches. It can fetch all their bodies at once,
    /// and [run](Batch::run) the batches in any order and on any threads, with the same result.
    ///
    /// It is also called for each shut-down, and several times under [`Budget::WallTime`](super::Budget::WallTime). The agents of a
    /// batch that it does not run are [skipped](Thinker::skip).
    ///
    /// ```
    /// # use npc_mind::{Crowd, prelude::*};
    /// # use std::time::Duration;
    /// fn update<G: for<'a> Game<Owner<'a> = i32>>(crowd: &mut Crowd<G>, bodies: &mut [i32]) {
    ///     crowd.update_in_batches(Duration::from_millis(16), |batches| {
    ///         for batch in batches {
    ///             let mut slots = batch.slots();
    ///             batch.run(|thinker, (), _| match slots.next() {
    ///                 Some(slot) => thinker.think(&mut bodies[slot]),
    ///                 None => thinker.skip(),
    ///             });
    ///         }
    ///     });
    /// }
    /// ```
    ///
    /// # Panics
    ///
    /// As [`update`](Self::update) does, for a panic in a hook or in a batch's `lend`. Any other panic in `run` goes straight on, and
    /// leaves the update unfinished.
    #[inline]
    pub fn update_in_batches(
        &mut self,
        dt: Duration,
        run: impl FnMut(&mut [Batch<'_, G, B>]),
    ) -> Report<B> {
        let run = RefCell::new(run);
        let run_all = |batches: &mut [Batch<'_, G, B>]| {
            run.borrow_mut()(batches);
            batches.iter_mut().for_each(|batch| batch.run(|thinker, _, _| thinker.skip()));
        };
        let mut shut_down = |thinker: Thinker<'_, G>, body: &mut B, to: &mut Commands<G, B>| {
            let first = ids::slot(thinker.address().id());
            run_all(&mut [Batch {
                first,
                seats: 1,
                work: Some(Work::ShutDown(thinker, body, to)),
            }]);
            Thought(())
        };
        self.update_with(dt, &mut shut_down, |blocks, step, _, tally| {
            let due = blocks.iter_mut().map(|block| (block.due_seats(step), block));
            let mut due = Vec::from_iter(
                due.filter(|&(seats, _)| seats != 0).map(|it| (it, Tally::new(step))),
            );
            let mut batches = Vec::from_iter(due.iter_mut().map(|((seats, block), tally)| Batch {
                first: block.number * SEATS,
                seats: *seats,
                work: Some(Work::Think { block, step, tally }),
            }));
            if !batches.is_empty() {
                run_all(&mut batches);
            }
            due.into_iter().for_each(|(_, own)| tally.add(own));
        })
    }

    /// An agent's slot: a number from 0 that it keeps while it is in the crowd, to index arrays of your own by. A new agent
    /// takes a vacant slot if there is one.
    ///
    /// It is `None` if there is no such agent.
    pub fn slot_of(&self, id: Address) -> Option<usize> {
        self.contains(id).then(|| ids::slot(id.id()))
    }
}
