//! When a recurring job is due.

use serde::{Deserialize, Serialize};

use crate::time::Nanos;

#[derive(Clone, Copy)]
pub(super) enum Period {
    Frames(u16),
    Time(Nanos),
}

#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub(super) period: Period,
    pub(super) most_runs: Option<u16>,
}

/// What a job has gathered towards its next run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Gathered {
    frames: u16,
    time: Nanos,
}

impl Pace {
    pub(super) fn new(
        period: Option<Period>,
        most_runs: Option<u16>,
    ) -> Result<Self, &'static str> {
        match (period.unwrap_or(Period::Frames(1)), most_runs) {
            (Period::Frames(0) | Period::Time(Nanos::ZERO), _) => Err("its period is zero"),
            (Period::Frames(_), Some(_)) => Err("`catching_up` needs a span of time, from `every`"),
            (_, Some(0)) => Err("it would never run, with `catching_up(0)`"),
            (period, most_runs) => Ok(Self { period, most_runs }),
        }
    }

    /// Lets a frame pass, and returns how often the job runs in it, with the `dt` of each run.
    #[inline]
    pub(super) fn advance(self, gathered: &mut Gathered, dt: Nanos) -> (usize, Nanos) {
        gathered.time = gathered.time + dt;
        match self.period {
            Period::Frames(frames) if gathered.frames < frames - 1 => {
                gathered.frames += 1;
                (0, Nanos::ZERO)
            }
            Period::Frames(_) => (1, std::mem::take(gathered).time),
            Period::Time(period) => {
                let (count, whole) = gathered.time.whole_periods(period);
                gathered.time = gathered.time - whole;
                match self.most_runs {
                    Some(most) => (count.min(most.into()) as usize, period),
                    None => (count.min(1) as usize, whole),
                }
            }
        }
    }
}
