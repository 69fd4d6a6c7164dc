//! Which of 64 agents are due to think, kept apart from them so that a sleeper is never touched.

use crate::time::Nanos;

pub(super) const SEATS: usize = u64::BITS as usize;

/// Each mask has a bit for each seat.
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
    pub(super) fn new() -> Self {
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
