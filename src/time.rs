//! The one notion of time: whole nanoseconds that saturate, after about 584 years.

use std::ops::{Add, Sub};
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A span of game time, or a moment as the span since its clock started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Nanos(u64);

impl Nanos {
    pub(crate) const ZERO: Self = Self(0);
    /// The moment that never comes.
    pub(crate) const NEVER: Self = Self(u64::MAX);
    pub(crate) const ONE: Self = Self(1);

    pub(crate) const fn count(self) -> u64 {
        self.0
    }

    pub(crate) fn saturating(count: u128) -> Self {
        Self(count.try_into().unwrap_or(u64::MAX))
    }

    /// How many times `period`, which is not zero, fits in this span, and how long they last.
    pub(crate) fn whole_periods(self, period: Self) -> (u64, Self) {
        (self.0 / period.0, Self(self.0 - self.0 % period.0))
    }
}

impl From<Duration> for Nanos {
    #[inline]
    fn from(span: Duration) -> Self {
        let whole = span.as_secs().saturating_mul(1_000_000_000);
        Self(whole.saturating_add(span.subsec_nanos().into()))
    }
}

impl From<Nanos> for Duration {
    #[inline]
    fn from(span: Nanos) -> Self {
        Self::from_nanos(span.0)
    }
}

impl Add for Nanos {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Nanos {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

/// A reading of a mind's clock. Its own type keeps it from being taken for a span.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment(pub(crate) Nanos);

impl Moment {
    pub(crate) const START: Self = Self(Nanos::ZERO);
    pub(crate) const NEVER: Self = Self(Nanos::NEVER);
}

impl Add<Nanos> for Moment {
    type Output = Self;

    #[inline]
    fn add(self, span: Nanos) -> Self {
        Self(self.0 + span)
    }
}

impl Sub<Nanos> for Moment {
    type Output = Self;

    #[inline]
    fn sub(self, span: Nanos) -> Self {
        Self(self.0 - span)
    }
}

/// The span from `earlier`, or zero if that is not earlier.
impl Sub for Moment {
    type Output = Nanos;

    #[inline]
    fn sub(self, earlier: Self) -> Nanos {
        self.0 - earlier.0
    }
}

/// How fast one clock runs against another, in millionths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Scale(u32);

impl Scale {
    const MILLION: u128 = 1_000_000;
    pub(crate) const NORMAL: Self = Self(Self::MILLION as u32);
    pub(crate) const MAX: f32 = 4000.0;

    /// `None` unless `factor` is from 0 to [`MAX`](Self::MAX).
    pub(crate) fn new(factor: f32) -> Option<Self> {
        let millionths = (f64::from(factor) * Self::MILLION as f64).round();
        (0.0..=Self::MAX).contains(&factor).then_some(Self(millionths as u32))
    }

    pub(crate) fn factor(self) -> f32 {
        (f64::from(self.0) / Self::MILLION as f64) as f32
    }

    /// It is rounded once, and stops at [`MAX`](Self::MAX).
    pub(crate) fn product(scales: impl Iterator<Item = Self>) -> Self {
        let million = Self::MILLION as f64;
        let product: f64 = scales.map(|scale| f64::from(scale.0) / million).product();
        Self((product.clamp(0.0, Self::MAX.into()) * million).round() as u32)
    }

    /// The scaled time between two moments. Each end is rounded, and not the span, so the total
    /// does not depend on how it is cut up.
    pub(crate) fn between(self, from: Nanos, to: Nanos) -> Nanos {
        if self == Self::NORMAL {
            return to - from;
        }
        Nanos::saturating(self.reading(to).saturating_sub(self.reading(from)))
    }

    /// The first moment by which the scaled time `span` has passed since `from`.
    pub(crate) fn moment_after(self, from: Nanos, span: Nanos) -> Option<Nanos> {
        if self == Self::NORMAL || span == Nanos::ZERO {
            return Some(from + span);
        }
        let reading = self.reading(from) + u128::from(span.0);
        (self.0 > 0).then(|| Nanos::saturating((reading * Self::MILLION).div_ceil(self.0.into())))
    }

    fn reading(self, moment: Nanos) -> u128 {
        u128::from(moment.0) * u128::from(self.0) / Self::MILLION
    }
}

/// What the game has set for something that can be paused and slowed.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Speed {
    pub(crate) paused: bool,
    pub(crate) scale: Scale,
}

impl Default for Scale {
    fn default() -> Self {
        Self::NORMAL
    }
}
