//! Limits on the thinking done in one update, and the round that shares it out fairly.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Crowd;
use super::block::{Block, SEATS, seats_in};
use crate::Game;

/// How much thinking one update may do.
///
/// Agents that are due take turns in a round that goes on from one update to the next, so nobody
/// starves, and each gets the time that it missed. Urgent agents go first, with up to half of the
/// budget, rounded down. At least one agent thinks in each update, however small the budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Budget {
    /// Every agent that is due thinks.
    #[default]
    Unlimited,
    /// At most this many thinks. It is deterministic.
    Thinks(usize),
    /// About this much real time. It is **not deterministic**: no two runs agree, and neither
    /// does a restored one.
    ///
    /// The clock is read between batches of at most 1,024 thinks, so an update can overrun. On
    /// `wasm32-unknown-unknown`, which has no clock, there is no limit.
    WallTime(Duration),
}

/// What is left of a budget.
enum Meter {
    Thinks(usize),
    WallTime(Instant, Duration),
}

impl Meter {
    fn start(budget: Budget) -> Self {
        const HAS_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        match budget {
            Budget::Thinks(most) => Self::Thinks(most),
            Budget::WallTime(most) if HAS_CLOCK => Self::WallTime(Instant::now(), most),
            Budget::WallTime(_) | Budget::Unlimited => Self::Thinks(usize::MAX),
        }
    }

    fn half(&self) -> Self {
        match *self {
            Self::Thinks(most) => Self::Thinks(most / 2),
            Self::WallTime(start, most) => Self::WallTime(start, most / 2),
        }
    }

    /// How many more may think before asking again, after `done` have.
    fn next_batch(&self, done: usize) -> usize {
        const LARGEST_BATCH: usize = 1024;
        match *self {
            Self::Thinks(most) => most.saturating_sub(done),
            Self::WallTime(start, most) => {
                let spent = start.elapsed();
                let Some(left) = most.checked_sub(spent) else { return 0 };
                // Half of what would fit at the pace so far, which a few thinks say little about.
                let fitting = (left.div_duration_f64(spent) * done as f64 / 2.0) as usize;
                fitting.min(done * 3).clamp(1, LARGEST_BATCH)
            }
        }
    }
}

impl<G: Game, B> Crowd<G, B> {
    /// The limit on each update.
    pub fn budget(&self) -> Budget {
        self.budget
    }

    /// Limits each update from now on. The setting is saved.
    pub fn set_budget(&mut self, budget: Budget) {
        self.budget = budget;
    }

    /// Chooses agents for `run` to let think. Returns how many more were due than have thought.
    #[inline]
    pub(super) fn think_within_budget(&mut self, mut run: impl FnMut(&mut [Block<G, B>])) -> usize {
        let meter = Meter::start(self.budget);
        let (mut due, mut urgent) = (0, 0);
        for block in &mut self.blocks.all {
            (block.unserved, block.chosen) = (block.alarms.mark_due(self.now), 0);
            due += block.unserved.count_ones() as usize;
            urgent += block.alarms.urgent.count_ones() as usize;
        }

        let slots = self.blocks.slot_count() as u32;
        let (blocks, mut done) = (&mut self.blocks.all, 0);
        // Counted thinks all run together, in the order of their slots, and so of their mail.
        let mut run_if_timed = |blocks: &mut [Block<G, B>]| {
            if matches!(meter, Meter::WallTime(..)) {
                run(blocks);
            }
        };

        let (half, mut round) = (meter.half(), Round { end: slots, ..self.round });
        while done < urgent
            && let size @ 1.. = half.next_batch(done)
        {
            let (count, batch) = round.choose(blocks, slots, size, |block| block.alarms.urgent);
            run_if_timed(&mut blocks[batch]);
            done += count;
        }

        let urgent_done = done;
        while done < due
            && let size @ 1.. = meter.next_batch(done).max(usize::from(done == urgent_done))
        {
            let (count, batch) = self.round.choose(blocks, slots, size, |_| u64::MAX);
            run_if_timed(&mut blocks[batch]);
            done += count;
        }
        run(blocks);
        due - done
    }
}

/// The slots that a budget's round has yet to visit. Its end is fixed when it starts, or a crowd
/// that kept growing would never get back to its first agents.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Round {
    next: u32,
    end: u32,
}

impl Round {
    /// Chooses up to `most` unserved agents, and says how many and in which blocks. If they run
    /// out, the next round is set to go over all `slots`.
    fn choose<G: Game, B>(
        &mut self,
        blocks: &mut [Block<G, B>],
        slots: u32,
        most: usize,
        among: impl Fn(&Block<G, B>) -> u64,
    ) -> (usize, Range<usize>) {
        let (next, end) = (self.next.min(slots) as usize, self.end.min(slots) as usize);
        let (first, mut count) = (next.min(end) / SEATS, 0);
        for (at, block) in blocks.iter_mut().enumerate().take(end.div_ceil(SEATS)).skip(first) {
            let before = |slot: usize| seats_before(slot.saturating_sub(at * SEATS));
            let mut seats = block.unserved & among(block) & before(end) & !before(next);
            let fills_up = count + seats.count_ones() as usize >= most;
            let last = fills_up.then(|| seats_in(seats).nth(most - count - 1)).flatten();
            seats &= last.map_or(u64::MAX, |last| seats_before(last + 1));
            block.chosen |= seats;
            block.unserved &= !seats;
            count += seats.count_ones() as usize;
            if let Some(last) = last {
                self.next = (at * SEATS + last + 1) as u32;
                return (count, first..at + 1);
            }
        }
        *self = Self { next: 0, end: slots };
        (count, first..end.div_ceil(SEATS))
    }
}

fn seats_before(seat: usize) -> u64 {
    if seat < SEATS { (1 << seat) - 1 } else { u64::MAX }
}
