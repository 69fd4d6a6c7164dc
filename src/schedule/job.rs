//! One job as the game writes it.

use std::any::{TypeId, type_name};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::args::{JobArgs, Payload};
use super::function::{Call, JobFn, Need};
use super::pace::Period;

/// A named function, with when it runs, to [`add_job`](super::Schedule::add_job).
#[must_use]
pub struct Job {
    pub(super) name: String,
    pub(super) former_names: Vec<String>,
    pub(super) stage: String,
    pub(super) until: Until,
    pub(super) is_recurring: bool,
    pub(super) periods: Vec<Period>,
    pub(super) most_runs: Option<u16>,
    pub(super) args: Option<(Payload, TypeId, &'static str)>,
    pub(super) is_paused: bool,
    pub(super) needs: Vec<Need>,
    pub(super) call: Call,
}

pub(super) enum Until {
    NextStage,
    Stage(String),
    FrameEnds,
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
        Self::new(name.into(), stage.into(), function)
    }

    fn new<M, F: JobFn<M>>(name: String, stage: String, function: F) -> Self {
        Self {
            name,
            former_names: Vec::new(),
            stage,
            until: Until::NextStage,
            is_recurring: false,
            periods: Vec::new(),
            most_runs: None,
            args: None,
            is_paused: false,
            needs: F::needs(),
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
        Self { args: Some((Arc::new(args), TypeId::of::<A>(), type_name::<A>())), ..self }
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
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job")
            .field("name", &self.name)
            .field("stage", &self.stage)
            .finish_non_exhaustive()
    }
}
