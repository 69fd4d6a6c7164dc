//! What a job can see and do, beside its systems.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::ScheduleError;
use super::args::JobArgs;
use super::directory::Directory;
use super::post::{Change, Requests};
use crate::time::Nanos;

/// The time, and requests to other jobs. A job takes it as `&JobContext` or `&mut JobContext`.
///
/// It is the job's own, so it makes no job wait for another. Each request is checked at once.
pub struct JobContext {
    pub(super) directory: Arc<Directory>,
    pub(super) dt: Nanos,
    pub(super) now: Nanos,
    pub(super) frame: u64,
    pub(super) requests: Requests,
}

impl JobContext {
    /// The time that this run stands for: the frame's, or for a job with a period the frames or
    /// whole periods that it has gathered. Time spent paused is left out.
    pub fn dt(&self) -> Duration {
        self.dt.into()
    }

    /// The schedule's clock, which is the same for every job of a frame.
    pub fn now(&self) -> Duration {
        self.now.into()
    }

    /// The number of this frame, from 1.
    pub fn frame(&self) -> u64 {
        self.frame
    }

    /// Queues a run of a one-time job. It runs in this frame if it starts in a stage before which
    /// this job must be over, or a later one, and otherwise in the next frame.
    pub fn dispatch(&mut self, job: &str, args: impl JobArgs) -> Result<(), ScheduleError> {
        self.requests.runs.push(self.directory.dispatch(job, args)?);
        Ok(())
    }

    /// [Dispatches](Self::dispatch) every job of an event.
    pub fn raise(&mut self, event: &str, payload: impl JobArgs) -> Result<(), ScheduleError> {
        self.requests.runs.extend(self.directory.raise(event, payload)?);
        Ok(())
    }

    /// Asks for [`Schedule::pause`](super::Schedule::pause) when the frame ends.
    pub fn pause(&mut self, job: &str) -> Result<(), ScheduleError> {
        self.ask(job, Change::Pause)
    }

    /// Asks for [`Schedule::resume`](super::Schedule::resume) when the frame ends.
    pub fn resume(&mut self, job: &str) -> Result<(), ScheduleError> {
        self.ask(job, Change::Resume)
    }

    /// Asks for [`Schedule::cancel`](super::Schedule::cancel) when the frame ends.
    pub fn cancel(&mut self, job: &str) -> Result<(), ScheduleError> {
        self.ask(job, Change::Cancel)
    }

    fn ask(&mut self, job: &str, change: Change) -> Result<(), ScheduleError> {
        self.requests.changes.push((self.directory.job(job)?.key, change));
        Ok(())
    }
}

impl fmt::Debug for JobContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JobContext")
            .field("frame", &self.frame)
            .field("dt", &self.dt())
            .finish_non_exhaustive()
    }
}
