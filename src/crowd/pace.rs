//! One agent's time: how much it is owed, and when it next thinks.
//!
//! Moments here are on the crowd's clock. When an agent is due follows from this and its mind
//! alone, so a restore needs no saved timer.

use serde::{Deserialize, Serialize};

use crate::time::{Nanos, Scale};
use crate::{Address, Game, Mind, ids};

/// The names and the order of the saved fields are part of the save format.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Pace {
    pub(super) interval: Nanos,
    /// The agent's time up to here has gone to its mind, or into `owed`.
    pub(super) counted: Nanos,
    pub(super) owed: Nanos,
    /// With an interval, the moment of its next think if it has work by then. Otherwise zero.
    pub(super) beat: Nanos,
    pub(super) urgent: bool,
    /// Its own time scale times those of its groups.
    #[serde(skip)]
    pub(super) scale: Scale,
    /// It or one of its groups is paused, or it is set aside.
    #[serde(skip)]
    pub(super) paused: bool,
    #[serde(skip)]
    pub(super) is_set_aside: bool,
}

impl Pace {
    /// That of an agent which thinks in every update, and has had all of its time.
    pub(super) fn plain(now: Nanos) -> Self {
        Self { counted: now, ..Self::default() }
    }

    /// What a save holds of it, which is nothing if it is plain.
    pub(super) fn to_saved(self, now: Nanos) -> Option<Self> {
        let saved = Self { scale: Scale::NORMAL, paused: false, is_set_aside: false, ..self };
        (saved != Self::plain(now)).then_some(saved)
    }

    /// A beat that was sooner stays, so no change of interval, however often, starves an agent.
    pub(super) fn set_interval(&mut self, interval: Nanos, id: Address, now: Nanos) {
        let old = std::mem::replace(&mut self.interval, interval);
        if interval != old {
            let beat = self.first_beat(now + Nanos::ONE, id);
            self.beat = if old == Nanos::ZERO { beat } else { beat.min(self.beat) };
        }
    }

    /// The `dt` of a think in the update from `before` to `now`.
    #[inline(always)]
    pub(super) fn take_dt<G: Game>(
        &mut self,
        mind: &mut Mind<G>,
        before: Nanos,
        now: Nanos,
    ) -> Nanos {
        let is_plain = self.counted == before
            && (self.owed.count() | self.interval.count()) == 0
            && self.scale == Scale::NORMAL;
        let dt = if is_plain { now - before } else { self.take_uneven_dt(mind, before, now) };
        (self.counted, self.urgent) = (now, false);
        dt
    }

    #[inline(never)]
    fn take_uneven_dt<G: Game>(&mut self, mind: &mut Mind<G>, before: Nanos, now: Nanos) -> Nanos {
        self.catch_up(mind, before);
        if self.interval > Nanos::ZERO {
            self.beat = self.first_beat(now + Nanos::ONE, mind.address());
        }
        std::mem::take(&mut self.owed) + self.scale.between(before, now)
    }

    /// Counts the time up to `now`. What the mind had nothing to do in passes at once, so that it
    /// never shows in the `dt` of a task that starts later.
    pub(super) fn catch_up<G: Game>(&mut self, mind: &mut Mind<G>, now: Nanos) {
        if self.counted == now && self.owed == Nanos::ZERO {
            return;
        }
        if !self.paused {
            let soon = now + Nanos::ONE;
            self.beat = self.beat_for(self.ready(mind).unwrap_or(soon).min(soon), mind.address());
            self.owed = self.owed + self.scale.between(self.counted, now);
        } else if self.interval > Nanos::ZERO {
            self.beat = self.beat + (now - self.counted);
        }
        self.counted = now;
        self.owed = self.owed - mind.idle_for(self.owed);
    }

    /// When the agent next thinks, if ever.
    pub(super) fn due<G: Game>(&self, mind: &Mind<G>) -> Option<Nanos> {
        match self {
            Self { paused: true, .. } => None,
            Self { urgent: true, .. } => Some(Nanos::ZERO),
            Self { interval: Nanos::ZERO, .. } => self.ready(mind),
            _ => Some(self.beat_for(self.ready(mind)?, mind.address())),
        }
    }

    /// When the mind comes to have work, if ever. It is zero if it has some already.
    #[inline(always)]
    fn ready<G: Game>(&self, mind: &Mind<G>) -> Option<Nanos> {
        match mind.idle_time()? - self.owed {
            Nanos::ZERO => Some(Nanos::ZERO),
            left => self.scale.moment_after(self.counted, left),
        }
    }

    /// The beat at which it would think, if it had work from `ready` on.
    fn beat_for(&self, ready: Nanos, id: Address) -> Nanos {
        if ready <= self.beat { self.beat } else { self.first_beat(ready, id) }
    }

    /// Beats are one interval apart. The golden ratio spreads those of any run of slots evenly.
    fn first_beat(&self, from: Nanos, id: Address) -> Nanos {
        const GOLDEN: u32 = 0x9E37_79B9;
        let interval @ 1.. = self.interval.count() else { return Nanos::ZERO };
        let fraction = (ids::slot(id.id()) as u32).wrapping_mul(GOLDEN);
        let beat = ((u128::from(fraction) * u128::from(interval)) >> 32) as u64;
        let place = from.count() % interval;
        let wait = beat.checked_sub(place).unwrap_or_else(|| interval - place + beat);
        from + Nanos::saturating(wait.into())
    }
}
