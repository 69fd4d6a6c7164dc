//! Keeping the debugger's own work to a small share of the game's time.

use std::time::Instant;

/// After some work, it rests for `REST` times as long.
#[derive(Default)]
pub(super) struct Allowance<const REST: u32> {
    rests_until: Option<Instant>,
}

impl<const REST: u32> Allowance<REST> {
    pub(super) fn is_free(&self) -> bool {
        self.rests_until.is_none_or(|until| until <= Instant::now())
    }

    pub(super) fn spend_since(&mut self, start: Instant) {
        self.rests_until = Some(start + start.elapsed() * REST);
    }
}
