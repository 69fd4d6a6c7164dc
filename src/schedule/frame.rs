//! One frame, in the serial order.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use super::directory::Directory;
use super::function::{Loan, Loans, Queue};
use super::jobs::Entry;
use super::recording::Recording;
use super::requests::{MAX_QUEUED, Output, Queues, Requests};
use super::{Failure, FrameError, JobContext, Schedule};
use crate::time::Nanos;

/// What happened in one [`Schedule::update`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How many times a job was called.
    pub runs: usize,
    /// How many entities were freed.
    pub freed: usize,
}

/// What every job of a frame is told.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub(super) directory: &'a Arc<Directory>,
    pub(super) recording: &'a Option<Recording>,
    pub(super) dt: Nanos,
    pub(super) now: Nanos,
    pub(super) number: u64,
}

/// The runs that a job has in one frame.
pub(super) struct Work {
    pub(super) runs: usize,
    dt: Nanos,
    /// Empty for a recurring job.
    queue: Queue,
}

impl Schedule {
    /// Lets `dt` pass, and runs a frame on this thread.
    ///
    /// 1. The jobs that are due run, in the serial order.
    /// 2. Jobs are paused, resumed and cancelled, as other jobs have asked.
    /// 3. Entities with no handle are freed.
    ///
    /// A job that panics or returns an error does not stop the frame, and is named in the error.
    pub fn update(&mut self, dt: Duration) -> Result<Report, FrameError> {
        self.start_frame(dt);
        let Self { directory, now, frames, jobs, queues, systems, recording, .. } = self;
        let frame = Frame { directory, recording, dt: dt.into(), now: *now, number: *frames };
        let mut runs = 0;
        for job in jobs.values_mut() {
            let Some(work) = job.take_work(frame, queues) else { continue };
            runs += work.runs;
            let mut loans = Loans::default();
            let (mut rest, mut next) = (systems.iter_mut(), 0);
            for borrow in &job.wiring.borrows {
                let system = rest.nth(borrow.system - next).expect("no system is ever removed");
                loans[usize::from(borrow.parameter)] = Loan::Unique(&mut *system.value);
                next = borrow.system + 1;
            }
            if let Some(output) = job.run(work, frame, &mut loans) {
                queues.accept(job, output);
            }
        }
        self.end_frame(runs)
    }

    /// Like [`update`](Self::update), and with the same result, but jobs that do not conflict run
    /// together on the current rayon pool. Without the `parallel` feature it is `update`.
    pub fn update_parallel(&mut self, dt: Duration) -> Result<Report, FrameError> {
        #[cfg(feature = "parallel")]
        if rayon::current_num_threads() > 1 {
            self.start_frame(dt);
            let runs = self.run_in_parallel(dt.into());
            return self.end_frame(runs);
        }
        self.update(dt)
    }

    fn start_frame(&mut self, dt: Duration) {
        self.now = self.now + dt.into();
        self.frames = self.frames.saturating_add(1);
        self.history.recent_jobs.clear();
        if !self.directory.recent.is_empty() {
            Arc::make_mut(&mut self.directory).recent.clear();
        }
        self.recording.iter_mut().for_each(|recording| recording.track.set_own_clock(self.now));
    }

    fn end_frame(&mut self, runs: usize) -> Result<Report, FrameError> {
        self.queues.deliver_all();
        let (mut changes, mut failures) = (Vec::new(), Vec::new());
        while let Some((_, output)) = self.queues.outputs.pop_first() {
            changes.extend(output.requests.changes);
            failures.extend(output.failures);
        }
        while let Some((key, count)) = self.queues.overflow.pop_first() {
            let job = self.jobs.get(&key).map(|job| job.name.clone()).unwrap_or_default();
            let cause = format!("its queue is full at {MAX_QUEUED}, and {count} runs were dropped");
            failures.push(Failure { job, cause, is_panic: false });
        }
        self.record_frame(&failures);
        for (job, change) in changes {
            let name = self.jobs.get(&job).map(|job| job.name.clone()).unwrap_or_default();
            failures.extend(Failure::of_panic(&name, || self.change(job, change)));
        }
        let report = Report { runs, freed: self.free_entities(&mut failures) };
        self.recording.iter().for_each(|recording| recording.failures(&failures));
        if failures.is_empty() { Ok(report) } else { Err(FrameError { failures, report }) }
    }
}

impl Entry {
    /// Lets the frame pass for this job. It is `None` if the job is not due.
    #[inline]
    pub(super) fn take_work(&mut self, frame: Frame<'_>, queues: &mut Queues) -> Option<Work> {
        if self.is_paused {
            return None;
        }
        let work = if let Some(pace) = self.pace {
            let (runs, dt) = pace.advance(&mut self.gathered, frame.dt);
            (runs > 0).then(|| Work { runs, dt, queue: Queue::new() })?
        } else {
            let queue = queues.take(self.key)?;
            frame.recording.iter().for_each(|recording| recording.runs(self, &queue));
            Work { runs: queue.len(), dt: frame.dt, queue }
        };
        self.last_frame = frame.number;
        Some(work)
    }

    /// Calls the function for each run, with the systems in `systems`.
    #[inline]
    pub(super) fn run(
        &self,
        mut work: Work,
        frame: Frame<'_>,
        systems: &mut Loans<'_>,
    ) -> Option<Box<Output>> {
        let mut context = self.wiring.context.map(|_| JobContext {
            directory: Arc::clone(frame.directory),
            dt: work.dt,
            now: frame.now,
            frame: frame.number,
            requests: Requests::default(),
        });
        let mut output: Option<Box<Output>> = None;
        for _ in 0..work.runs {
            // The arguments are dropped within, as the game's `Drop` may panic too.
            let call = || {
                let queued = work.queue.pop_front();
                let args = queued.as_ref().unwrap_or(&self.own_args);
                self.call_with(systems, context.as_mut(), &**args)
            };
            if let Some(failure) = Failure::of(&self.name, call) {
                output.get_or_insert_default().failures.push(failure);
            }
        }
        if let Some(JobContext { requests, .. }) = context
            && !(requests.runs.is_empty() && requests.changes.is_empty())
        {
            output.get_or_insert_default().requests = requests;
        }
        output
    }

    #[inline]
    fn call_with(
        &self,
        systems: &mut Loans<'_>,
        context: Option<&mut JobContext>,
        args: &dyn Any,
    ) -> Result<(), String> {
        if context.is_none() && self.wiring.args.is_none() {
            return (self.call)(systems);
        }
        let mut loans = systems.each_mut().map(Loan::reborrow);
        if let Some((position, context)) = self.wiring.context.zip(context) {
            loans[position] = Loan::Unique(context);
        }
        self.wiring.args.into_iter().for_each(|position| loans[position] = Loan::Shared(args));
        (self.call)(&mut loans)
    }
}
