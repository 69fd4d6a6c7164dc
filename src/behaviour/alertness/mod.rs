//! A level of alarm that stimuli raise and time lowers.

mod bands;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use bands::Bands;
pub use bands::{AlertnessError, Band};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::save::Purpose;
use crate::trace::Drift;
use crate::{BoxedState, Game, StateContext};

/// A level that stimuli raise and time lowers, through named bands. Keep it in the agent's memory.
///
/// It needs no update: each method takes the mind's clock, `cx.now()`, and works out the fall
/// since the last stimulus. So it counts while states and tasks are suspended, and does not depend
/// on the frame rate.
///
/// ```
/// use npc_mind::behaviour::{Alertness, Band};
/// # use std::time::Duration;
/// # struct Castle;
/// # impl npc_mind::Game for Castle { type Owner<'a> = (); type Memory = (); type Event = (); }
///
/// let secs = Duration::from_secs;
/// let bands = [("calm", Band::new(0.0, secs(5))), ("wary", Band::new(20.0, secs(8)))];
/// let mut alert = Alertness::<Castle>::new(100.0, bands)?.with_hysteresis(4.0)?;
/// alert.raise(30.0, secs(0));
/// assert_eq!((alert.level(secs(1)), alert.band(secs(1))), (20.0, "wary"));
/// assert_eq!((alert.level(secs(3)), alert.band(secs(3))), (12.0, "calm"));
/// # Ok::<(), npc_mind::behaviour::AlertnessError>(())
/// ```
///
/// It has no who or where. A [`Perception`](super::Perception) keeps those, and can feed this.
pub struct Alertness<G: Game> {
    /// Lowest first, and never empty.
    bands: Arc<Bands<G>>,
    max: f32,
    hysteresis: f32,
    grace: Duration,
    progress: Progress,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Progress {
    /// The last change, and the level and band that it left.
    at: Duration,
    level: f32,
    band: usize,
    /// When the grace period ends, and the largest stimulus in it.
    grace_ends: Duration,
    largest: f32,
    /// The band whose state was last entered.
    entered: usize,
}

impl<G: Game> Alertness<G> {
    /// An alertness at 0, with no hysteresis and no grace period. One band's threshold must be 0,
    /// and the others different and below `max`.
    pub fn new<N: Into<String>>(
        max: f32,
        bands: impl IntoIterator<Item = (N, Band<G>)>,
    ) -> Result<Self, AlertnessError> {
        let bands = bands.into_iter().map(|(name, band)| (name.into(), band)).collect();
        let bands = Bands::new(bands::arrange(bands, max)?);
        Ok(Self {
            bands,
            max,
            hysteresis: 0.0,
            grace: Duration::ZERO,
            progress: Progress::default(),
        })
    }

    /// Keeps the agent in a band until the level is this far below its threshold, or is 0.
    pub fn with_hysteresis(self, hysteresis: f32) -> Result<Self, AlertnessError> {
        if hysteresis >= 0.0 {
            return Ok(Self { hysteresis, ..self });
        }
        Err(AlertnessError(format!("`hysteresis` must be 0 or more, not {hysteresis}")))
    }

    /// For this long after a stimulus, others add only what they exceed the largest so far by. So
    /// a noise that is heard in every frame counts once in each period.
    #[must_use]
    pub fn with_grace(self, grace: Duration) -> Self {
        Self { grace, ..self }
    }

    /// Adds a stimulus. An amount that is not above 0 does nothing.
    pub fn raise(&mut self, amount: f32, now: Duration) {
        let progress = &mut self.progress;
        let counted = if now < progress.grace_ends { progress.largest } else { 0.0 };
        if amount > counted {
            if now >= progress.grace_ends {
                progress.grace_ends = now.saturating_add(self.grace);
            }
            progress.largest = amount.min(f32::MAX);
            self.raise_to(self.level(now) + (amount - counted), now);
        }
    }

    /// Raises the level to `level` if it is lower, whatever the grace period.
    pub fn raise_to(&mut self, level: f32, now: Duration) {
        if level > self.level(now) {
            let level = level.min(self.max);
            let band = self.position(now).max(self.holding(level.into()));
            self.progress = Progress { at: now, level, band, ..self.progress };
        }
    }

    /// Raises the level to this share of the maximum, and says whether that has changed the band.
    pub(super) fn raise_to_share(&mut self, share: f32, now: Duration) -> bool {
        let before = self.position(now);
        self.raise_to(share * self.max, now);
        self.position(now) != before
    }

    /// Takes the bands and settings of `other`, as after a reload, and keeps its own level. An agent
    /// in a band's state stays in it if a band of that name still holds the level.
    pub fn retune(&mut self, other: &Self, now: Duration) {
        let same = |old: usize| {
            let (name, _) = self.bands.list.get(old)?;
            other.bands.list.iter().position(|(known, _)| known == name)
        };
        let level = self.level(now).min(other.max);
        let band = same(self.position(now)).unwrap_or(0).max(other.holding(level.into()));
        let entered = same(self.progress.entered).unwrap_or(other.bands.list.len());
        *self = Self {
            progress: Progress { at: now, level, band, entered, ..self.progress },
            ..other.clone()
        };
    }

    /// Drops to 0 and the lowest band.
    pub fn calm(&mut self) {
        self.progress = Progress { entered: self.progress.entered, ..Progress::default() };
    }

    /// The level, from 0 to the maximum.
    pub fn level(&self, now: Duration) -> f32 {
        let mut level = f64::from(self.progress.level);
        let mut left = now.saturating_sub(self.progress.at).as_secs_f64();
        for (floor, pace) in self.slopes() {
            let needed = (level - floor) * pace;
            if level > floor && left < needed {
                return (level - left / pace) as f32;
            }
            if level > floor {
                (level, left) = (floor, left - needed);
            }
        }
        0.0
    }

    /// The name of the band that the agent is in.
    pub fn band(&self, now: Duration) -> &str {
        &self.bands.list[self.position(now)].0
    }

    /// Whether the agent is in the band `name` or a higher one. It is `None` if there is no such band.
    pub fn is_at_least(&self, name: &str, now: Duration) -> Option<bool> {
        Some(self.bands.list.iter().position(|(known, _)| known == name)? <= self.position(now))
    }

    /// Whether the agent has fallen to its band since the last stimulus, and not risen to it.
    pub fn has_fallen(&self, now: Duration) -> bool {
        self.position(now) < self.progress.band
    }

    /// How long until it falls to a lower band, with no stimulus: for a state to sleep. It is
    /// [`Duration::MAX`] if it never will.
    pub fn time_left_in_band(&self, now: Duration) -> Duration {
        match self.position(now) {
            0 => Duration::MAX,
            position => self.leaves(position).map_or(Duration::MAX, |at| at.saturating_sub(now)),
        }
    }

    /// Pushes the state of the agent's band, if that has one. `alertness` finds this in memory.
    ///
    /// Call it from the `think` of the state that the agent rests in, and [`steer`](Self::steer)
    /// from that of each band's state. A band's state that ends itself is pushed again, unless it
    /// calls [`calm`](Self::calm).
    pub fn escalate(cx: &mut StateContext<G>, alertness: impl FnOnce(&mut G::Memory) -> &mut Self) {
        let now = cx.now();
        if let Some(state) = alertness(cx.memory).enter(now) {
            cx.push_state(state);
        }
    }

    /// If the band has changed, switches to the new one's state, or ends this state if it has none.
    pub fn steer(cx: &mut StateContext<G>, alertness: impl FnOnce(&mut G::Memory) -> &mut Self) {
        let now = cx.now();
        let this = alertness(cx.memory);
        if this.position(now) != this.progress.entered {
            match this.enter(now) {
                Some(state) => cx.switch_state(state),
                None => cx.end_state(),
            }
        }
    }

    fn enter(&mut self, now: Duration) -> Option<BoxedState<G>> {
        self.progress.entered = self.position(now);
        self.bands.list[self.progress.entered].1.state.clone().filter(|state| !state.is_dropped())
    }

    /// Unties the states that no longer exist, which would be pushed again each time they end.
    #[cfg(feature = "data")]
    pub(crate) fn forget_states(&mut self, is_gone: impl Fn(&BoxedState<G>) -> bool) {
        let mut bands = self.bands.list.clone();
        for (_, band) in &mut bands {
            band.state.take_if(|state| is_gone(state));
        }
        self.bands = Bands::new(bands);
    }

    fn position(&self, now: Duration) -> usize {
        let stays = |&position: &usize| self.leaves(position).is_none_or(|at| now < at);
        (1..=self.progress.band).rev().find(stays).unwrap_or(0)
    }

    /// The band whose range holds `level`.
    fn holding(&self, level: f64) -> usize {
        self.bands.list.iter().rposition(|(_, band)| band.threshold() <= level).unwrap_or(0)
    }

    /// The first moment at which the agent is below the band at `position`.
    fn leaves(&self, position: usize) -> Option<Duration> {
        let exit = (self.bands.list[position].1.threshold() - f64::from(self.hysteresis)).max(0.0);
        let (mut level, mut seconds) = (f64::from(self.progress.level), 0.0);
        for (floor, pace) in self.slopes() {
            if level > floor.max(exit) {
                seconds += (level - floor.max(exit)) * pace;
                level = floor;
            }
        }
        let fall = Duration::try_from_secs_f64(seconds).ok()?;
        self.progress.at.checked_add(fall)?.checked_add(Duration::from_nanos(1))
    }

    /// How the level falls with no stimulus.
    fn course(&self) -> Drift {
        let (mut at, mut level) = (self.progress.at, f64::from(self.progress.level));
        let mut points = vec![(at, self.progress.level)];
        for (floor, pace) in self.slopes() {
            if level > floor {
                let Ok(fall) = Duration::try_from_secs_f64((level - floor) * pace) else { break };
                (at, level) = (at.saturating_add(fall), floor);
                points.push((at, floor as f32));
            }
        }
        Drift::through(points)
    }

    /// Each band's threshold, and the seconds that it takes to fall by 1 in it, from the top down.
    fn slopes(&self) -> impl Iterator<Item = (f64, f64)> {
        self.bands.list.iter().rev().scan(f64::from(self.max), |top, (_, band)| {
            let height = std::mem::replace(top, band.threshold()) - band.threshold();
            Some((band.threshold(), band.decay() / height))
        })
    }
}

/// One band, `calm`, in which the level falls from 100 in ten seconds. Data files add to it.
impl<G: Game> Default for Alertness<G> {
    fn default() -> Self {
        Self::new(100.0, [("calm", Band::new(0.0, Duration::from_secs(10)))]).expect("it is valid")
    }
}

impl<G: Game> Clone for Alertness<G> {
    fn clone(&self) -> Self {
        Self { bands: self.bands.clone(), ..*self }
    }
}

impl<G: Game> fmt::Debug for Alertness<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Alertness")
            .field("level", &self.progress.level)
            .field("at", &self.progress.at)
            .field("bands", &self.bands.list)
            .finish_non_exhaustive()
    }
}

/// An alertness as saves and data files hold it. Bands go by name, so a file can override one.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Alertness")]
struct Saved<Bands> {
    bands: Bands,
    max: f32,
    #[serde(default)]
    hysteresis: f32,
    #[serde(default)]
    grace: Duration,
    #[serde(default, rename = "_progress")]
    progress: Progress,
}

/// An alertness as a recording shows it.
#[derive(Serialize)]
struct Viewed<'a> {
    level: Drift,
    thresholds: BTreeMap<&'a str, f64>,
    decays: BTreeMap<&'a str, Duration>,
    max: f32,
}

impl<G: Game> Serialize for Alertness<G> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { ref bands, max, hysteresis, grace, progress } = self;
        if Purpose::current() == Purpose::View {
            let named = || bands.list.iter().map(|(name, band)| (name.as_str(), band));
            let thresholds = named().map(|(name, band)| (name, band.threshold())).collect();
            let decays = named().map(|(name, band)| (name, band.decay_time())).collect();
            return Viewed { level: self.course(), thresholds, decays, max }.serialize(serializer);
        }
        if Purpose::current() == Purpose::Comparison {
            return Saved { bands: bands.id, max, hysteresis, grace, progress }
                .serialize(serializer);
        }
        let bands: BTreeMap<_, _> = bands.list.iter().map(|(name, band)| (name, band)).collect();
        Saved { bands, max, hysteresis, grace, progress }.serialize(serializer)
    }
}

impl<'de, G: Game> Deserialize<'de> for Alertness<G> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Saved { bands, max, hysteresis, grace, progress } =
            Saved::<BTreeMap<String, Band<G>>>::deserialize(deserializer)?;
        if progress.band >= bands.len().max(1) || progress.level < 0.0 || progress.level.is_nan() {
            return Err(D::Error::custom("its level is in none of its bands"));
        }
        let alertness = Self::new(max, bands).and_then(|it| it.with_hysteresis(hysteresis));
        Ok(Self { grace, progress, ..alertness.map_err(D::Error::custom)? })
    }
}
