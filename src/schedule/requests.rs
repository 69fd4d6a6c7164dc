//! What jobs ask of each other through a [`JobContext`], and the queues of one-time jobs.
//!
//! A run that a job dispatches is queued from the stage before which that job must be over, however
//! early it ends, and all requests apply in the serial order of their senders. So nothing depends on
//! which thread was quick.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::directory::Directory;
use super::function::{JobArgs, Payload, Queue};
use super::jobs::{Entry, JobKey};
use super::{Failure, ScheduleError};
use crate::time::Nanos;

/// Jobs that multiply in each frame would otherwise fill all memory.
pub(super) const MAX_QUEUED: usize = 1 << 20;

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
        self.requests.changes.push((self.directory.job(job)?, change));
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

#[derive(Clone, Copy)]
pub(super) enum Change {
    Pause,
    Resume,
    Cancel,
}

#[derive(Default)]
pub(super) struct Requests {
    pub(super) runs: Vec<(JobKey, Payload)>,
    pub(super) changes: Vec<(JobKey, Change)>,
}

/// What a job's runs in one frame have produced.
#[derive(Default)]
pub(super) struct Output {
    pub(super) requests: Requests,
    pub(super) failures: Vec<Failure>,
}

#[derive(Default)]
pub(super) struct Queues {
    /// No queue is empty.
    pub(super) waiting: BTreeMap<JobKey, Queue>,
    /// This frame's runs, by their job and then their sender, with the sender's end stage.
    sent: BTreeMap<JobKey, BTreeMap<(JobKey, usize), Vec<Payload>>>,
    /// The rest of this frame's outputs, by sender.
    pub(super) outputs: BTreeMap<JobKey, Box<Output>>,
    /// How many runs each job has had no room for.
    pub(super) overflow: BTreeMap<JobKey, usize>,
}

impl Queues {
    pub(super) fn len_of(&self, job: JobKey) -> usize {
        self.waiting.get(&job).map_or(0, Queue::len)
    }

    pub(super) fn push(&mut self, job: JobKey, args: Payload) {
        match self.waiting.entry(job).or_default() {
            queue if queue.len() < MAX_QUEUED => queue.push_back(args),
            _ => *self.overflow.entry(job).or_default() += 1,
        }
    }

    pub(super) fn accept(&mut self, sender: &Entry, mut output: Box<Output>) {
        for (job, args) in output.requests.runs.drain(..) {
            let senders = self.sent.entry(job).or_default();
            senders.entry((sender.key, sender.end)).or_default().push(args);
        }
        self.outputs.insert(sender.key, output);
    }

    /// All that a job is to run, as its stage opens.
    pub(super) fn take(&mut self, job: JobKey) -> Option<Queue> {
        self.deliver(job, job.stage);
        self.waiting.remove(&job)
    }

    /// Queues what is left when the frame ends.
    pub(super) fn deliver_all(&mut self) {
        while let Some((&job, _)) = self.sent.first_key_value() {
            self.deliver(job, usize::MAX);
            self.sent.remove(&job);
        }
    }

    fn deliver(&mut self, job: JobKey, stage: usize) {
        let Some(senders) = self.sent.get_mut(&job) else { return };
        let due = Vec::from_iter(senders.extract_if(.., |&(_, end), _| end <= stage));
        due.into_iter().flat_map(|(_, runs)| runs).for_each(|args| self.push(job, args));
    }
}
