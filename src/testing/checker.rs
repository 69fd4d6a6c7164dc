//! Checking that a restore changes nothing.

use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::save::difference::{self, Difference, Order};
use crate::save::{self, Limits, Options, SaveError};
use crate::schedule::{SavedSchedule, Schedule};

/// Runs a scenario straight and with a restore before every frame, and compares the two.
///
/// `start` builds the scenario: any serde value that holds minds and whatever they act on. `step`
/// runs one frame, counted from 0. A third run goes straight too, to tell what a save loses from
/// what never repeats at all.
///
/// ```
/// use npc_mind::testing::{DriftKind, check_restore};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Default, Serialize, Deserialize)]
/// struct Drummer { beats: u32, #[serde(skip)] rest: u32 }
///
/// let drift = check_restore(10, Drummer::default, |drummer, _frame| {
///     drummer.rest += 1;
///     drummer.beats += u32::from(drummer.rest % 3 == 0);
/// });
/// let drift = drift.unwrap_err();
/// assert_eq!((drift.frame(), drift.field(), drift.kind()), (2, Some("beats"), DriftKind::Unsaved));
/// ```
pub fn check_restore<S: Serialize + DeserializeOwned>(
    frames: u64,
    mut start: impl FnMut() -> S,
    mut step: impl FnMut(&mut S, u64),
) -> Result<(), Drift> {
    let options = Options::new().always_verify();
    let (mut straight, mut twin) = (start(), start());
    let mut saved = options.save(&start()).map_err(|error| Drift::refused(0, &error))?;
    for frame in 0..frames {
        let refused = |error| Drift::refused(frame, &error);
        let mut restored: S = save::from_bytes(&saved).map_err(refused)?;
        for run in [&mut straight, &mut twin, &mut restored] {
            step(run, frame);
        }

        saved = options.save(&restored).map_err(refused)?;
        let twins = save::to_bytes(&twin).map_err(refused)?;
        for (other, kind) in [(&twins, DriftKind::Unrepeatable), (&saved, DriftKind::Unsaved)] {
            let found = difference::first(&straight, other, Order::Matters, Limits::default());
            if let Some(difference) = found.map_err(refused)? {
                return Err(Drift::found(frame, kind, difference));
            }
        }
    }
    Ok(())
}

/// Like [`check_restore`], for a game on a [`Schedule`]. `build` makes it as the game does at
/// start-up, and the restored run gets a new one before every frame.
pub fn check_schedule(
    frames: u64,
    mut build: impl FnMut() -> Schedule,
    mut step: impl FnMut(&mut Schedule, u64),
) -> Result<(), Drift> {
    let (mut straight, mut twin) = (build(), build());
    let mut saved = build().save().map_err(|error| Drift::refused(0, &error))?;
    for frame in 0..frames {
        let (refused, mut restored) = (|error| Drift::refused(frame, &error), build());
        restored.restore(&saved).map_err(refused)?;
        for run in [&mut straight, &mut twin, &mut restored] {
            step(run, frame);
        }

        saved = restored.save().map_err(refused)?;
        let (expected, twins) = (straight.save().map_err(refused)?, twin.save().map_err(refused)?);
        for (other, kind) in [(&twins, DriftKind::Unrepeatable), (&saved, DriftKind::Unsaved)] {
            if let Some(drift) =
                compare_schedules(&expected, other, frame, kind).map_err(refused)?
            {
                return Err(drift);
            }
        }
    }
    Ok(())
}

fn compare_schedules(
    expected: &SavedSchedule,
    other: &SavedSchedule,
    frame: u64,
    kind: DriftKind,
) -> Result<Option<Drift>, SaveError> {
    let (order, limits) = (Order::Matters, Limits::default());
    for ((name, left), (_, right)) in expected.systems().zip(other.systems()) {
        if let Some(difference) = difference::between_saves(left, right, order, limits, &[])? {
            let mut drift = Drift::found(frame, kind, difference);
            drift.details = format!("in the system `{name}`, {}", drift.details);
            if drift.type_name.is_empty() {
                drift.type_name = name.to_owned();
            }
            return Ok(Some(drift));
        }
    }
    let rest = difference::first(expected, &save::to_bytes(other)?, order, limits)?;
    Ok(rest.map(|difference| Drift::found(frame, kind, difference)))
}

/// Where a restored run first left the straight one: see [`check_restore`].
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("at frame {frame}, {details}")]
pub struct Drift {
    frame: u64,
    kind: DriftKind,
    type_name: String,
    field: String,
    details: String,
}

/// What kind of fault a [`Drift`] points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DriftKind {
    /// Only the restored run differs, so something is left out of the save.
    Unsaved,
    /// Two straight runs differ, so the scenario reads something outside itself.
    Unrepeatable,
    /// The scenario could not be saved or restored at all.
    Refused,
}

impl Drift {
    /// The first frame after which the runs differ.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// What kind of fault this points to.
    pub fn kind(&self) -> DriftKind {
        self.kind
    }

    /// The task or state that differs by its registered name, or any other type by its Rust name.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// The path within that type to the first value that differs. It is `None` if the whole value
    /// does, as when a task has finished in one run only.
    pub fn field(&self) -> Option<&str> {
        Some(self.field.as_str()).filter(|field| !field.is_empty())
    }

    fn found(frame: u64, kind: DriftKind, difference: Difference) -> Self {
        let Difference { place, left, right, odd_one_out } = difference;
        let (other, advice) = match kind {
            DriftKind::Unrepeatable => (
                "another straight run",
                "Look for a static, a thread's generator, a clock or the order of a `HashMap`",
            ),
            _ => ("the restored run", "Look for what a save leaves out, such as `#[serde(skip)]`"),
        };
        let details =
            format!("{place} is {left} in the straight run, but {right} in {other}. {advice}");
        let (type_name, field) = match odd_one_out {
            Some(name) => (name, String::new()),
            None => (place.type_name().unwrap_or_default().to_owned(), place.field()),
        };
        Self { frame, kind, type_name, field, details }
    }

    fn refused(frame: u64, error: &SaveError) -> Self {
        Self {
            frame,
            kind: DriftKind::Refused,
            type_name: error.type_name().unwrap_or_default().to_owned(),
            field: error.field().unwrap_or_default(),
            details: error.to_string(),
        }
    }
}

// `unwrap` prints this form, so it carries the whole message.
impl fmt::Debug for Drift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Drift({:?}: {self})", self.kind)
    }
}
