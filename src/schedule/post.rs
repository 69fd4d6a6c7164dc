//! What jobs leave for each other and for the host.
//!
//! A job's runs can be taken from the stage before which it must be over, however early it ends,
//! and all is taken in the serial order of the senders. So nothing depends on which thread was quick.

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
    Cancel,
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
    /// This frame's runs, by their job and then their sender, with the sender's end stage.
    sent: BTreeMap<JobKey, BTreeMap<JobKey, (usize, Vec<Payload>)>>,
    /// The rest of this frame's letters, by sender.
    pub(super) letters: BTreeMap<JobKey, Box<Letter>>,
    /// How many runs each job has had no room for.
    pub(super) overflow: BTreeMap<JobKey, usize>,
}

impl Post {
    pub(super) fn queued(&self, job: JobKey) -> usize {
        self.queues.get(&job).map_or(0, Queue::len)
    }

    pub(super) fn queue(&mut self, job: JobKey, args: Payload) {
        match self.queues.entry(job).or_default() {
            queue if queue.len() < MAX_QUEUED => queue.push_back(args),
            _ => *self.overflow.entry(job).or_default() += 1,
        }
    }

    pub(super) fn accept(&mut self, sender: JobKey, end: usize, mut letter: Box<Letter>) {
        for (job, args) in letter.requests.runs.drain(..) {
            self.sent
                .entry(job)
                .or_default()
                .entry(sender)
                .or_insert((end, Vec::new()))
                .1
                .push(args);
        }
        self.letters.insert(sender, letter);
    }

    /// All that a job is to run, as its stage opens.
    pub(super) fn take(&mut self, job: JobKey) -> Option<Queue> {
        self.deliver(job, job.stage);
        self.queues.remove(&job)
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
        let due = Vec::from_iter(senders.extract_if(.., |_, &mut (end, _)| end <= stage));
        due.into_iter().flat_map(|(_, (_, runs))| runs).for_each(|args| self.queue(job, args));
    }
}
