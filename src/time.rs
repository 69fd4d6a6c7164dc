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
