//! Showing a value that changes with no think, such as an alertness.

use std::time::Duration;

use serde::Serialize;

/// What such a value writes for [`Purpose::View`](crate::save::Purpose::View). `viewer/memory.js` knows its text, and
/// shows the value that it has at the cursor.
#[derive(Serialize)]
pub(crate) enum Drift {
    /// Times on the mind's clock, each with the value then. It is straight between them, and flat after the last.
    Drifts(Vec<(Duration, f64)>),
}

impl Drift {
    pub(crate) fn through(points: impl IntoIterator<Item = (Duration, f32)>) -> Self {
        let short = |(at, value): (Duration, f32)| {
            (
                Duration::new(at.as_secs(), at.subsec_millis() * 1_000_000),
                (f64::from(value) * 1000.0).round() / 1000.0,
            )
        };
        Self::Drifts(points.into_iter().map(short).collect())
    }
}
