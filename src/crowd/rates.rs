//! Choosing a think interval from a distance.

use std::time::Duration;

/// Think intervals by distance, from the player or the camera.
///
/// ```
/// use npc_mind::crowd::ThinkRates;
/// use std::time::Duration;
///
/// let rates = ThinkRates::new(Duration::from_secs(1))
///     .within(20.0, Duration::ZERO)
///     .within(80.0, Duration::from_millis(200));
/// assert_eq!(rates.interval_at(50.0), Duration::from_millis(200));
/// assert_eq!(rates.interval_at(500.0), Duration::from_secs(1));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ThinkRates {
    /// Nearest first.
    rings: Vec<(f32, Duration)>,
    beyond: Duration,
}

impl ThinkRates {
    /// Rates under which an agent beyond every ring thinks once in each `interval`.
    pub fn new(interval: Duration) -> Self {
        Self { rings: Vec::new(), beyond: interval }
    }

    /// Adds a ring, in any order: an agent at most `distance` away has this `interval`, unless a
    /// nearer ring holds it.
    #[must_use]
    pub fn within(mut self, distance: f32, interval: Duration) -> Self {
        self.rings.push((distance, interval));
        self.rings.sort_by(|a, b| a.0.total_cmp(&b.0));
        self
    }

    /// The interval for an agent at `distance`. One that is not a number is beyond every ring.
    pub fn interval_at(&self, distance: f32) -> Duration {
        let ring = self.rings.iter().find(|&&(radius, _)| distance <= radius);
        ring.map_or(self.beyond, |&(_, interval)| interval)
    }
}
