//! The bands of an alertness, and what makes a set of them valid.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::behaviour::parts::wired_struct;
use crate::mind::{AnyGame, catalog};
use crate::save::{Wired, serde_as_wire};
use crate::{BoxedState, Game, RegisteredState};

/// An alertness's bands, with their names. They never change once made.
pub(super) struct Bands<G: Game> {
    pub(super) list: Vec<(String, Band<G>)>,
    /// No others have it, so a recording can compare this in their place. It is never saved.
    pub(super) id: u64,
}

impl<G: Game> Bands<G> {
    pub(super) fn new(list: Vec<(String, Band<G>)>) -> Arc<Self> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self { list, id: MADE.fetch_add(1, Ordering::Relaxed) })
    }
}

wired_struct! {
    /// One range of an [`Alertness`](super::Alertness), from its threshold up to the next band's.
    pub struct Band {
        threshold: f32,
        decay: Duration,
        #[serde(default)]
        state: Option<BoxedState<G>>,
    }
}

serde_as_wire!(Band<G: Game>, <Band<AnyGame> as Wired>::Wire<'_>, catalog::<G>);

impl<G: Game> Band<G> {
    /// A band that starts at `threshold`. With no stimulus, the level falls from its top to its
    /// threshold in `decay`: at once for zero, and never for [`Duration::MAX`].
    pub fn new(threshold: f32, decay: Duration) -> Self {
        Self { threshold, decay, state: None }
    }

    /// Ties a state to it: see [`Alertness::escalate`](super::Alertness::escalate).
    #[must_use]
    pub fn with_state(self, state: impl RegisteredState<G>) -> Self {
        Self { state: Some(BoxedState::new(state)), ..self }
    }

    pub(super) fn threshold(&self) -> f64 {
        self.threshold.into()
    }

    /// In seconds.
    pub(super) fn decay(&self) -> f64 {
        if self.decay == Duration::MAX { f64::INFINITY } else { self.decay.as_secs_f64() }
    }

    pub(super) fn decay_time(&self) -> Duration {
        self.decay
    }
}

/// Why a set of bands, or a setting, makes no [`Alertness`](super::Alertness).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct AlertnessError(pub(super) String);

/// The bands, lowest first, if each has a range of its own and together they reach from 0 to `max`.
pub(super) fn arrange<G: Game>(
    bands: Vec<(String, Band<G>)>,
    max: f32,
) -> Result<Vec<(String, Band<G>)>, AlertnessError> {
    let fail = |cause: String| Err(AlertnessError(cause));
    let mut named = BTreeMap::new();
    for (name, band) in bands {
        if named.insert(name.clone(), band).is_some() {
            return fail(format!("two bands are called `{name}`"));
        }
    }
    let mut bands = Vec::from_iter(named);
    bands.sort_by(|a, b| a.1.threshold.total_cmp(&b.1.threshold));
    if !(max > 0.0 && max.is_finite()) {
        return fail(format!("`max` must be a number above 0, not {max}"));
    }
    if let Some((name, band)) = bands.iter().find(|(_, it)| !(0.0..max).contains(&it.threshold)) {
        return fail(format!(
            "the threshold of `{name}` must be at least 0 and below `max` ({max}), not {}",
            band.threshold
        ));
    }
    if let Some([a, b]) = bands.windows(2).find(|pair| pair[0].1.threshold == pair[1].1.threshold) {
        return fail(format!("the bands `{}` and `{}` have the same threshold", a.0, b.0));
    }
    if bands.first().is_none_or(|(_, lowest)| lowest.threshold != 0.0) {
        return fail("one band must have the threshold 0".to_owned());
    }
    Ok(bands)
}
