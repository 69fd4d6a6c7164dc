//! One frame on many threads.
//!
//! When a stage opens, its jobs that are due line up, in the serial order, at each system that they
//! borrow. A job starts once it is at the head of every line. All lines keep the one order, so no
//! two jobs can wait for each other, and a job that is not due holds nobody up.

use std::any::Any;
use std::collections::{VecDeque, btree_map};
use std::iter::Peekable;
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use rayon::Scope;
use smallvec::SmallVec;

use super::Schedule;
use super::frame::{Frame, Work};
use super::function::{Loan, Loans};
use super::jobs::{Entry, JobKey};
use super::requests::{Output, Queues};
use crate::time::Nanos;

type System<'a> = &'a mut (dyn Any + Send + Sync);
type Ready<'a> = SmallVec<[(&'a Entry, Work); 4]>;

struct Shared<'a> {
    frame: Frame<'a>,
    /// The lines keep these from ever being contended. They are how safe Rust learns that.
    systems: Vec<RwLock<System<'a>>>,
    progress: Mutex<Progress<'a>>,
}

struct Progress<'a> {
    queues: &'a mut Queues,
    /// The jobs of the stages that have not opened.
    later: Peekable<btree_map::ValuesMut<'a, JobKey, Entry>>,
    next_stage: usize,
    /// For each stage, how many jobs it still waits for.
    awaited: Vec<usize>,
    lines: Vec<Line>,
    waiting: Vec<Option<Waiting<'a>>>,
    runs: usize,
}

struct Waiting<'a> {
    job: &'a Entry,
    work: Work,
    lines: usize,
}

/// Who has a system, and who waits for it.
#[derive(Clone, Default)]
struct Line {
    users: usize,
    is_written: bool,
    /// Places in `Progress::waiting`, each with whether it will write.
    waiting: VecDeque<(usize, bool)>,
}

impl Line {
    fn admit(&mut self, is_write: bool) -> bool {
        let is_free = self.users == 0 || !(is_write || self.is_written);
        if is_free {
            (self.users, self.is_written) = (self.users + 1, is_write);
        }
        is_free
    }
}

impl Schedule {
    /// Returns how many times a job was called.
    pub(super) fn run_in_parallel(&mut self, dt: Nanos) -> usize {
        let Self { directory, now, frames, stages, jobs, queues, systems, recording, .. } = self;
        let frame = Frame { directory, recording, dt, now: *now, number: *frames };
        let mut progress = Progress {
            queues,
            later: jobs.values_mut().peekable(),
            next_stage: 0,
            awaited: vec![0; stages.len()],
            lines: vec![Line::default(); systems.len()],
            waiting: Vec::new(),
            runs: 0,
        };
        let mut ready = Ready::new();
        progress.open_stages(frame, &mut ready);

        let systems = systems.iter_mut().map(|system| RwLock::new(&mut *system.value)).collect();
        let shared = Shared { frame, systems, progress: Mutex::new(progress) };
        rayon::in_place_scope(|scope| shared.run_all(scope, ready));
        shared.progress.into_inner().unwrap_or_else(PoisonError::into_inner).runs
    }
}

impl<'a> Shared<'a> {
    /// Runs `ready` and all that it lets start, keeping one job at a time for this thread.
    fn run_all<'s>(&'s self, scope: &Scope<'s>, mut ready: Ready<'a>) {
        while let Some((job, work)) = ready.pop() {
            for other in ready.drain(..) {
                scope.spawn(|scope| self.run_all(scope, Ready::from_iter([other])));
            }
            let output = self.run(job, work);
            let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
            progress.finish(job, output, &mut ready);
            progress.open_stages(self.frame, &mut ready);
        }
    }

    fn run(&self, job: &Entry, work: Work) -> Option<Box<Output>> {
        enum Guard<'g, 'a> {
            Read(RwLockReadGuard<'g, System<'a>>),
            Write(RwLockWriteGuard<'g, System<'a>>),
        }

        let guards = job.wiring.borrows.iter().map(|borrow| match &self.systems[borrow.system] {
            lock if borrow.is_write => {
                Guard::Write(lock.write().unwrap_or_else(PoisonError::into_inner))
            }
            lock => Guard::Read(lock.read().unwrap_or_else(PoisonError::into_inner)),
        });
        let mut guards = SmallVec::<[_; 4]>::from_iter(guards);
        let mut loans = Loans::default();
        for (borrow, guard) in job.wiring.borrows.iter().zip(&mut guards) {
            loans[usize::from(borrow.parameter)] = match guard {
                Guard::Read(system) => Loan::Shared(&***system),
                Guard::Write(system) => Loan::Unique(&mut ***system),
            };
        }
        job.run(work, self.frame, &mut loans)
    }
}

impl<'a> Progress<'a> {
    /// Opens each stage that waits for no more jobs.
    fn open_stages(&mut self, frame: Frame<'_>, ready: &mut Ready<'a>) {
        while self.later.peek().is_some() && self.awaited[self.next_stage] == 0 {
            let stage = self.next_stage;
            self.next_stage += 1;
            while let Some(job) = self.later.next_if(|job| job.key.stage == stage) {
                if let Some(work) = job.take_work(frame, self.queues) {
                    self.line_up(job, work, ready);
                }
            }
        }
    }

    fn line_up(&mut self, job: &'a Entry, work: Work, ready: &mut Ready<'a>) {
        self.runs += work.runs;
        self.awaited.get_mut(job.end).into_iter().for_each(|count| *count += 1);
        let mut lines = 0;
        for borrow in &job.wiring.borrows {
            let line = &mut self.lines[borrow.system];
            if !(line.waiting.is_empty() && line.admit(borrow.is_write)) {
                line.waiting.push_back((self.waiting.len(), borrow.is_write));
                lines += 1;
            }
        }
        match lines {
            0 => ready.push((job, work)),
            _ => self.waiting.push(Some(Waiting { job, work, lines })),
        }
    }

    fn finish(&mut self, job: &Entry, output: Option<Box<Output>>, ready: &mut Ready<'a>) {
        self.awaited.get_mut(job.end).into_iter().for_each(|count| *count -= 1);
        output.into_iter().for_each(|output| self.queues.accept(job, output));
        for borrow in &job.wiring.borrows {
            let line = &mut self.lines[borrow.system];
            line.users -= 1;
            while let Some(&(place, is_write)) = line.waiting.front()
                && line.admit(is_write)
            {
                line.waiting.pop_front();
                let next = self.waiting[place].take_if(|waiting| {
                    waiting.lines -= 1;
                    waiting.lines == 0
                });
                ready.extend(next.map(|waiting| (waiting.job, waiting.work)));
            }
        }
    }
}
