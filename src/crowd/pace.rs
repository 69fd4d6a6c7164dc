//! One agent's time: how much it is owed, and when it next thinks.
//!
//! Moments here are on the crowd's clock. When an agent is due follows from this and its mind
//! alone, so a restore needs no saved timer.

use crate::time::{Nanos, Scale};
use crate::{Game, Mind};

#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// The agent's time up to here has gone to its mind, or into `owed`.
    pub(super) counted: Nanos,
    pub(super) owed: Nanos,
    /// It thinks at its first beat after this: its last think, or when it came to have work.
    pub(super) waits_from: Nanos,
    pub(super) interval: Nanos,
    /// Its own time scale times those of its groups.
    pub(super) scale: Scale,
    /// It, or one of its groups, is paused.
    pub(super) paused: bool,
    pub(super) urgent: bool,
}

impl Pace {
    pub(super) fn starting(now: Nanos, interval: Nanos, owed: Nanos, urgent: bool) -> Self {
        let (scale, paused) = (Scale::NORMAL, false);
        Self { counted: now, owed, waits_from: now, interval, scale, paused, urgent }
    }

    /// The `dt` of a think in the update from `before` to `now`.
    #[inline(always)]
    pub(super) fn take_dt<G: Game>(
        &mut self,
        mind: &mut Mind<G>,
        before: Nanos,
        now: Nanos,
    ) -> Nanos {
        let is_plain =
            self.counted == before && self.owed == Nanos::ZERO && self.scale == Scale::NORMAL;
        let dt = if is_plain { now - before } else { self.take_missed(mind, before, now) };
        (self.counted, self.waits_from, self.urgent) = (now, now, false);
        dt
    }

    #[inline(never)]
    fn take_missed<G: Game>(&mut self, mind: &mut Mind<G>, before: Nanos, now: Nanos) -> Nanos {
        self.catch_up(mind, before);
        std::mem::take(&mut self.owed) + self.scale.between(before, now)
    }

    /// Counts the time up to `now`. What the mind had nothing to do in passes at once, so that it
    /// never shows in the `dt` of a task that starts later.
    pub(super) fn catch_up<G: Game>(&mut self, mind: &mut Mind<G>, now: Nanos) {
        if self.counted == now && self.owed == Nanos::ZERO {
            return;
        }
        let last_idle = self.ready(mind).map_or(now, |ready| (ready - Nanos::ONE).min(now));
        self.waits_from = self.waits_from.max(last_idle);
        if !self.paused {
            self.owed = self.owed + self.scale.between(self.counted, now);
        }
        self.counted = now;
        self.owed = self.owed - mind.idle_for(self.owed);
    }

    /// Changes how time flows from now on. Call [`catch_up`](Self::catch_up) first.
    pub(super) fn set_speed(&mut self, scale: Scale, paused: bool) {
        if self.paused && !paused {
            // Or a whole group would think in the update after it resumes.
            self.waits_from = self.counted;
        }
        (self.scale, self.paused) = (scale, paused);
    }

    /// When the agent in `slot` next thinks, if ever.
    pub(super) fn due<G: Game>(&self, mind: &Mind<G>, slot: usize) -> Option<Nanos> {
        if self.paused {
            return None;
        }
        if self.urgent {
            return Some(Nanos::ZERO);
        }
        let ready = self.ready(mind)?;
        if self.interval == Nanos::ZERO {
            return Some(ready);
        }
        Some(self.first_beat(ready.max(self.waits_from + Nanos::ONE), slot))
    }

    /// When the mind comes to have work, if ever. It is zero if it has some already.
    #[inline(always)]
    fn ready<G: Game>(&self, mind: &Mind<G>) -> Option<Nanos> {
        match mind.idle_time()? - self.owed {
            Nanos::ZERO => Some(Nanos::ZERO),
            left => self.scale.moment_after(self.counted, left),
        }
    }

    /// Beats are one interval apart. The golden ratio spreads those of any run of slots evenly.
    fn first_beat(&self, from: Nanos, slot: usize) -> Nanos {
        const GOLDEN: u32 = 0x9E37_79B9;
        let interval = self.interval.count();
        let fraction = (slot as u32).wrapping_mul(GOLDEN);
        let beat = ((u128::from(fraction) * u128::from(interval)) >> 32) as u64;
        let place = from.count() % interval;
        let wait = beat.checked_sub(place).unwrap_or_else(|| interval - place + beat);
        from + Nanos::saturating(wait.into())
    }
}
