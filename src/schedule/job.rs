//! One job as the game writes it, and when it is due.

use std::fmt;
use std::num::{NonZeroU16, NonZeroU64};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::function::{ArgsType, Call, JobArgs, JobFn, Need, Payload};
use crate::time::Nanos;

/// A named function, with when it runs, to [`add_job`](super::Schedule::add_job).
#[must_use]
pub struct Job {
    pub(super) name: String,
    pub(super) former_names: Vec<String>,
    pub(super) stage: String,
    pub(super) until: Until,
    is_recurring: bool,
    periods: Vec<Period>,
    most_runs: Option<u16>,
    pub(super) args: Option<(Payload, ArgsType)>,
    pub(super) is_paused: bool,
    pub(super) needs: Vec<Need>,
    pub(super) call: Call,
}

pub(super) enum Until {
    NextStage,
    Stage(String),
    FrameEnds,
}

#[derive(Clone, Copy)]
enum Period {
    Frames(u16),
    Time(Nanos),
}

impl Job {
    /// A job that runs in `stage` of every frame, unless it is given a period.
    pub fn recurring<M>(
        name: impl Into<String>,
        stage: impl Into<String>,
        function: impl JobFn<M>,
    ) -> Self {
        Self { is_recurring: true, ..Self::one_time(name, stage, function) }
    }

    /// A job that runs in `stage` once for each time that it is
    /// [dispatched](super::Schedule::dispatch), or that its [event](super::Schedule::add_event) is raised.
    pub fn one_time<M>(
        name: impl Into<String>,
        stage: impl Into<String>,
        function: impl JobFn<M>,
    ) -> Self {
        Self {
            name: name.into(),
            former_names: Vec::new(),
            stage: stage.into(),
            until: Until::NextStage,
            is_recurring: false,
            periods: Vec::new(),
            most_runs: None,
            args: None,
            is_paused: false,
            needs: function.needs(),
            call: Box::new(move |loans| function.call(loans)),
        }
    }

    /// Lets it go on while later stages run: it need only be over before `stage` starts. By
    /// default that is the stage after its own.
    pub fn until(self, stage: impl Into<String>) -> Self {
        Self { until: Until::Stage(stage.into()), ..self }
    }

    /// Lets it go on through the last stage: it need only be over when the frame is.
    pub fn until_frame_ends(self) -> Self {
        Self { until: Until::FrameEnds, ..self }
    }

    /// For a recurring one: it runs in every `frames`th frame, counted from when it is added.
    pub fn every_frames(mut self, frames: u16) -> Self {
        self.periods.push(Period::Frames(frames));
        self
    }

    /// For a recurring one: it runs each time that `period` of game time has passed, and carries
    /// the rest. In a frame of several periods it runs once, with them all as its `dt`.
    pub fn every(mut self, period: Duration) -> Self {
        self.periods.push(Period::Time(period.into()));
        self
    }

    /// With [`every`](Self::every): it runs once for each period, with that as its `dt`, but at
    /// most `most_runs` times in a frame. Further periods are dropped.
    pub fn catching_up(self, most_runs: u16) -> Self {
        Self { most_runs: Some(most_runs), ..self }
    }

    /// For a recurring one: the [`Args`](super::Args) of every run. Saves hold them, so let a
    /// closure capture any constant that a patch may change.
    pub fn with_args<A: JobArgs>(self, args: A) -> Self {
        Self { args: Some((Arc::new(args), ArgsType::of::<A>())), ..self }
    }

    /// It starts out [paused](super::Schedule::pause).
    pub fn paused(self) -> Self {
        Self { is_paused: true, ..self }
    }

    /// Adds a name that older saves may know it by.
    pub fn formerly(mut self, name: impl Into<String>) -> Self {
        self.former_names.push(name.into());
        self
    }

    /// Checks its period, and its arguments against the type that its function `takes`. A one-time
    /// job has no pace.
    pub(super) fn pace(&self, takes: ArgsType) -> Result<Option<Pace>, String> {
        if !self.is_recurring {
            if self.args.is_some() || !self.periods.is_empty() || self.most_runs.is_some() {
                return Err("only a recurring job has a period or `with_args`".into());
            }
            return Ok(None);
        }
        if let Some((_, given)) = self.args {
            takes.check(given.id, given.rust_name)?;
        } else if !takes.is_unit() {
            return Err(format!("it takes `Args<{}>`, so it needs `with_args`", takes.name()));
        }
        Ok(Some(Pace::new(&self.periods, self.most_runs)?))
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job")
            .field("name", &self.name)
            .field("stage", &self.stage)
            .finish_non_exhaustive()
    }
}

/// When a recurring job is due. These names, and those of [`Gathered`], are part of the save format.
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
    fn new(periods: &[Period], most_runs: Option<u16>) -> Result<Self, &'static str> {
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
