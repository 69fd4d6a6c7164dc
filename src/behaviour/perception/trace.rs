//! One subject's awareness as a function of time.
//!
//! It is a straight line from the last change of strength. A report that changes nothing moves nothing, and neither
//! does crossing a threshold. So how often an agent thinks never shows in the result.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Contact, Perception};
use crate::Address;
use crate::kept_name::KeptName;
use crate::time::Nanos;
use crate::trace::Drift;

/// Awareness is kept in whole billionths, which every format saves exactly.
const FULL: u32 = 1_000_000_000;

/// These names are part of the save format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Trace<P> {
    pub(super) subject: Address,
    pub(super) place: P,
    /// Those that detect it now, each with its strength.
    pub(super) senses: SmallVec<[(KeptName, f32); 2]>,
    pub(super) strength: f32,
    /// The awareness that it had at `anchored`.
    level: u32,
    anchored: Nanos,
    pub(super) is_aware: bool,
    pub(super) was_gained: bool,
    pub(super) news: News,
    /// The latest time that it has heard of from each witness, oldest first.
    pub(super) witnesses: Vec<(Address, Nanos)>,
}

#[derive(Serialize)]
pub(super) struct Viewed<'a, P> {
    subject: Address,
    place: &'a P,
    awareness: Drift,
    is_aware: bool,
    senses: Vec<&'a str>,
}

/// Where the knowledge of a place comes from.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct News {
    pub(super) source: Address,
    /// On the source's clock.
    pub(super) time: Nanos,
    pub(super) retold: u8,
    /// When this agent had it, and how old it was then.
    pub(super) learnt: Nanos,
    pub(super) age: Nanos,
}

impl News {
    pub(super) fn first_hand(source: Address, now: Nanos) -> Self {
        Self { source, time: now, retold: 0, learnt: now, age: Nanos::ZERO }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Crossing {
    Gained,
    Lost,
    Forgotten,
}

fn level_of(share: f32) -> u32 {
    (f64::from(share.clamp(0.0, 1.0)) * f64::from(FULL)).round() as u32
}

impl<P> Trace<P> {
    pub(super) fn new(subject: Address, place: P, strength: f32, news: News) -> Self {
        Self {
            subject,
            place,
            senses: SmallVec::new(),
            strength,
            level: 0,
            anchored: news.learnt,
            is_aware: false,
            was_gained: false,
            news,
            witnesses: Vec::new(),
        }
    }

    pub(super) fn is_sensed(&self) -> bool {
        !self.senses.is_empty()
    }

    /// The nanoseconds that awareness takes to move by one billionth, as it is going now.
    fn pace(&self, settings: &Perception<P>) -> f64 {
        let (span, strength) =
            if self.is_sensed() { (settings.build, self.strength) } else { (settings.decay, 1.0) };
        match Nanos::from(span) {
            Nanos::NEVER => f64::INFINITY,
            span => span.count() as f64 / f64::from(FULL) / f64::from(strength),
        }
    }

    fn level(&self, settings: &Perception<P>, now: Nanos) -> u32 {
        let (passed, pace) = ((now - self.anchored).count() as f64, self.pace(settings));
        let moved = if pace == 0.0 { FULL } else { (passed / pace) as u32 };
        match self.is_sensed() {
            true => self.level.saturating_add(moved).min(FULL),
            false => self.level.min(FULL).saturating_sub(moved),
        }
    }

    pub(super) fn awareness(&self, settings: &Perception<P>, now: Nanos) -> f32 {
        (f64::from(self.level(settings, now)) / f64::from(FULL)) as f32
    }

    /// It as a recording shows it.
    pub(super) fn viewed<'a>(&'a self, settings: &Perception<P>) -> Viewed<'a, P> {
        let (left, end) = if self.is_sensed() {
            (FULL.saturating_sub(self.level), 1.0)
        } else {
            (self.level, 0.0)
        };
        let start = Duration::from(self.anchored);
        let time = Duration::try_from_secs_f64(f64::from(left) * self.pace(settings) / 1e9).ok();
        let points = [(start, self.awareness(settings, self.anchored))].into_iter();
        Viewed {
            subject: self.subject,
            place: &self.place,
            awareness: Drift::through(
                points.chain(time.map(|time| (start.saturating_add(time), end))),
            ),
            is_aware: self.is_aware,
            senses: self.senses.iter().map(|(name, _)| name.as_str()).collect(),
        }
    }

    /// Starts the line anew from `now`. Call it before its slope changes.
    pub(super) fn anchor(&mut self, settings: &Perception<P>, now: Nanos) {
        (self.level, self.anchored) = (self.level(settings, now), now);
    }

    /// Sets the awareness to `awareness`, if it is lower.
    pub(super) fn raise_to(&mut self, awareness: f32, settings: &Perception<P>, now: Nanos) {
        if level_of(awareness) > self.level(settings, now) {
            (self.level, self.anchored) = (level_of(awareness), now);
        }
    }

    pub(super) fn age(&self, now: Nanos) -> Nanos {
        if self.is_sensed() { Nanos::ZERO } else { self.news.age + (now - self.news.learnt) }
    }

    fn forgotten_at(&self, settings: &Perception<P>) -> Nanos {
        match Nanos::from(settings.forget_after) {
            time if time == Nanos::NEVER || self.is_sensed() => Nanos::NEVER,
            time => self.news.learnt + (time - self.news.age),
        }
    }

    pub(super) fn is_forgotten(&self, settings: &Perception<P>, now: Nanos) -> bool {
        self.forgotten_at(settings) <= now && now < Nanos::NEVER
    }

    /// What happens next if nothing is reported, and when.
    pub(super) fn next_crossing(&self, settings: &Perception<P>) -> Option<(Nanos, Crossing)> {
        let after = |distance: u32| match distance {
            0 => self.anchored,
            _ => {
                self.anchored
                    + Nanos::saturating((f64::from(distance) * self.pace(settings)).ceil() as u128)
            }
        };
        let (to_gain, forgotten) =
            (level_of(settings.gain).saturating_sub(self.level), self.forgotten_at(settings));
        // Thresholds that round alike must still not be crossed back and forth for ever.
        let lose = level_of(settings.lose).min(level_of(settings.gain).saturating_sub(1));
        let next = match (self.is_aware, self.is_sensed()) {
            (true, true) => return None,
            (true, false) => {
                (after(self.level.saturating_sub(lose)).min(forgotten), Crossing::Lost)
            }
            (false, true) => (after(to_gain), Crossing::Gained),
            (false, false) if self.level > lose && to_gain == 0 && self.anchored < forgotten => {
                (self.anchored, Crossing::Gained)
            }
            (false, false) => (forgotten, Crossing::Forgotten),
        };
        (next.0 < Nanos::NEVER).then_some(next)
    }

    /// Notes that it was lost at `at`. The line starts anew there, so that its old start does not count as a gain.
    pub(super) fn lose(&mut self, settings: &Perception<P>, at: Nanos) {
        self.anchor(settings, at);
        self.is_aware = false;
        self.level = self.level.min(level_of(settings.gain).saturating_sub(1));
    }

    pub(super) fn contact(&self, settings: &Perception<P>, now: Nanos) -> Contact<P>
    where
        P: Clone,
    {
        Contact {
            subject: self.subject,
            place: self.place.clone(),
            awareness: self.awareness(settings, now),
            is_aware: self.is_aware,
            is_sensed: self.is_sensed(),
            strength: self.strength,
            age: self.age(now).into(),
            source: self.news.source,
            time: if self.is_sensed() { now } else { self.news.time }.into(),
            retold: self.news.retold,
        }
    }
}
