//! Limits on the thinking done in one update, and the round that shares it out fairly.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Crowd;
use super::alarms::{SEATS, seats_in};
use super::block::{Block, Span};
use super::update::{Choose, Runner};
use crate::Game;

/// How much thinking one update may do.
///
/// Agents that are due take turns in a round that goes on from one update to the next, so nobody
/// starves, and each gets the time that it missed. Urgent agents go first, with up to half of the
/// budget. At least one agent thinks in each update, however small the budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

    /// Returns how many agents thought, and how many more were due.
    pub(super) fn think_within_budget(
        &mut self,
        span: Span,
        runner: &mut impl Runner<G, B>,
    ) -> (usize, usize) {
        let meter = Meter::start(self.budget);
        let blocks = &mut self.blocks.all;
        let (mut due, mut urgent) = (0, 0);
        for block in &mut *blocks {
            (block.unserved, block.chosen) = (block.alarms.ring(span.now), 0);
            due += block.unserved.count_ones() as usize;
            urgent += block.alarms.urgent.count_ones() as usize;
        }

        let chosen: Choose<G, B> = |block, _| std::mem::take(&mut block.chosen);
        let mut done = 0;

        let (half, mut cursor) = (meter.half(), self.cursor);
        while done < urgent
            && let size @ 1.. = half.next_batch(done)
        {
            let batch = choose(blocks, &mut cursor, size, |block| block.alarms.urgent);
            done += runner.run(&mut blocks[batch], span, chosen);
        }

        let urgent_done = done;
        while done < due
            && let size @ 1.. = meter.next_batch(done).max(usize::from(done == urgent_done))
        {
            let batch = choose(blocks, &mut self.cursor, size, |_| u64::MAX);
            done += runner.run(&mut blocks[batch], span, chosen);
        }
        (done, due - done)
    }
}

/// Chooses up to `most` unserved agents from `cursor` on, and returns the blocks that they are
/// in. The cursor ends after the last one chosen, or back at the start if they ran out.
fn choose<G: Game, B>(
    blocks: &mut [Block<G, B>],
    cursor: &mut usize,
    mut most: usize,
    among: impl Fn(&Block<G, B>) -> u64,
) -> Range<usize> {
    let first = (*cursor / SEATS).min(blocks.len());
    let mut from_cursor = u64::MAX << (*cursor % SEATS);
    for (at, block) in blocks.iter_mut().enumerate().skip(first) {
        block.chosen = block.unserved & among(block) & from_cursor;
        from_cursor = u64::MAX;
        let count = block.chosen.count_ones() as usize;
        let last = (count >= most).then(|| seats_in(block.chosen).nth(most - 1)).flatten();
        block.chosen &= last.map_or(u64::MAX, |last| u64::MAX >> (SEATS - 1 - last));
        block.unserved &= !block.chosen;
        if let Some(last) = last {
            *cursor = at * SEATS + last + 1;
            return first..at + 1;
        }
        most -= count;
    }
    *cursor = 0;
    first..blocks.len()
}
