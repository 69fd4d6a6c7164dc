//! When a recurring job is due.

use std::num::{NonZeroU16, NonZeroU64};

use serde::{Deserialize, Serialize};

use crate::time::Nanos;

/// A period as the game gives it.
#[derive(Clone, Copy)]
pub(super) enum Period {
    Frames(u16),
    Time(Nanos),
}

/// These names, and those of [`Gathered`], are part of the save format.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Pace {
    Frames(NonZeroU16),
    Time { period: NonZeroU64, most_runs: Option<NonZeroU16> },
}

/// What a job has gathered towards its next run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Gathered {
    frames: u16,
    time: Nanos,
}

impl Pace {
    pub(super) fn new(periods: &[Period], most_runs: Option<u16>) -> Result<Self, &'static str> {
        const ZERO: &str = "its period is zero";
        let most_runs = most_runs
            .map(|most| NonZeroU16::new(most).ok_or("it would never run, with `catching_up(0)`"));
        match (periods, most_runs.transpose()?) {
            ([_, _, ..], _) => Err("it is given two periods"),
            (&[Period::Time(time)], most_runs) => {
                Ok(Self::Time { period: NonZeroU64::new(time.count()).ok_or(ZERO)?, most_runs })
            }
            (_, Some(_)) => Err("`catching_up` needs a span of time, from `every`"),
            (&[Period::Frames(frames)], None) => {
                NonZeroU16::new(frames).map(Self::Frames).ok_or(ZERO)
            }
            ([], None) => Ok(Self::Frames(NonZeroU16::MIN)),
        }
    }

    /// Lets a frame pass, and returns how often the job runs in it, with the `dt` of each run.
    #[inline]
    pub(super) fn advance(self, gathered: &mut Gathered, dt: Nanos) -> (usize, Nanos) {
        gathered.time = gathered.time + dt;
        match self {
            Self::Frames(frames) if gathered.frames < frames.get() - 1 => {
                gathered.frames += 1;
                (0, Nanos::ZERO)
            }
            Self::Frames(_) => (1, std::mem::take(gathered).time),
            Self::Time { period, most_runs } => {
                let period = Nanos::saturating(period.get().into());
                let (count, whole) = gathered.time.whole_periods(period);
                gathered.time = gathered.time - whole;
                match most_runs {
                    Some(most) => (count.min(most.get().into()) as usize, period),
                    None => (count.min(1) as usize, whole),
                }
            }
        }
    }
}
