//! What jobs leave for each other and for the host.
//!
//! A job's requests wait until the stage before which it must be over, however early it ends. So
//! nothing depends on which thread was quick.

use std::collections::BTreeMap;

use super::Failure;
use super::args::{Payload, Queue};
use super::directory::JobKey;

/// Jobs that multiply in each frame would otherwise fill all memory.
pub(super) const MAX_QUEUED: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) enum Change {
    Pause,
    Resume,
    Remove,
}

#[derive(Default)]
pub(super) struct Requests {
    pub(super) runs: Vec<(JobKey, Payload)>,
    pub(super) changes: Vec<(JobKey, Change)>,
}

/// All that a job's runs in one frame have left.
#[derive(Default)]
pub(super) struct Letter {
    pub(super) requests: Requests,
    pub(super) failures: Vec<Failure>,
}

#[derive(Default)]
pub(super) struct Post {
    /// No queue is empty.
    pub(super) queues: BTreeMap<JobKey, Queue>,
    /// By the sender's end stage and its place in the serial order.
    letters: BTreeMap<(usize, JobKey), Box<Letter>>,
    pub(super) changes: Vec<(JobKey, Change)>,
    pub(super) failures: Vec<Failure>,
    /// How many runs each job has had no room for.
    pub(super) overflow: BTreeMap<JobKey, usize>,
}

impl Post {
    pub(super) fn queued(&self, job: JobKey) -> usize {
        self.queues.get(&job).map_or(0, Queue::len)
    }

    pub(super) fn queue(&mut self, (job, args): (JobKey, Payload)) {
        match self.queues.entry(job).or_default() {
            queue if queue.len() < MAX_QUEUED => queue.push_back(args),
            _ => *self.overflow.entry(job).or_default() += 1,
        }
    }

    pub(super) fn accept(&mut self, end: usize, sender: JobKey, letter: Box<Letter>) {
        self.letters.insert((end, sender), letter);
    }

    /// Opens the letters of the jobs that must be over before `stage`.
    #[inline]
    pub(super) fn deliver(&mut self, stage: usize) {
        while let Some(letter) = self.letters.first_entry().filter(|it| it.key().0 <= stage) {
            let Letter { requests, failures } = *letter.remove();
            requests.runs.into_iter().for_each(|run| self.queue(run));
            self.changes.extend(requests.changes);
            self.failures.extend(failures);
        }
    }
}
