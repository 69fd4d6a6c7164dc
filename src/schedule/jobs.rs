//! The jobs of a schedule: checking and adding them, and the host's requests to them.

use std::any::TypeId;
use std::sync::Arc;

use smallvec::SmallVec;

use super::args::{ArgsType, JobArgs, Payload};
use super::directory::{JobKey, Listing, Order};
use super::function::{Call, Need};
use super::history::Origin;
use super::job::Until;
use super::pace::{Gathered, Pace};
use super::post::{Change, MAX_QUEUED};
use super::{Job, JobContext, Schedule, ScheduleError};
use crate::names::short_type_name;

/// A job that has been checked against its schedule.
pub(super) struct Entry {
    pub(super) key: JobKey,
    /// The stage before which it must be over. It may be beyond the last.
    pub(super) end: usize,
    pub(super) origin: Origin,
    pub(super) timing: Timing,
    pub(super) args: ArgsType,
    pub(super) gathered: Gathered,
    pub(super) is_paused: bool,
    /// The last frame in which it was due, for the recorder.
    pub(super) last_frame: u64,
    pub(super) wiring: Wiring,
    pub(super) call: Call,
    pub(super) name: String,
    pub(super) former_names: Vec<String>,
}

pub(super) enum Timing {
    Recurring(Pace, Payload),
    OneTime,
}

/// What goes into each of a function's parameters, by their positions.
#[derive(Default)]
pub(super) struct Wiring {
    /// Sorted by system.
    pub(super) borrows: SmallVec<[Borrow; 2]>,
    pub(super) context: Option<usize>,
    pub(super) args: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Borrow {
    pub(super) system: usize,
    pub(super) parameter: u8,
    pub(super) is_write: bool,
}

/// Jobs and events.
impl Schedule {
    /// Adds a job. Its stages and systems must have been added, and its name must be free.
    pub fn add_job(&mut self, job: Job) -> Result<(), ScheduleError> {
        let names = || std::iter::once(&job.name).chain(&job.former_names);
        if let Some(name) = names().find(|name| self.directory.is_taken(name)) {
            return Err(ScheduleError::duplicate("job", name));
        }
        let name = job.name.clone();
        let mut entry = self.check(job).map_err(|cause| ScheduleError::bad_job(&name, cause))?;
        self.history.jobs_ever_added += 1;
        if entry.origin.is_set_up {
            self.history.cancelled.remove(&name);
            self.history.dormant.remove(&name);
        } else {
            entry.key.order = self.next_late();
            self.history.recent_jobs.insert(entry.origin.number);
        }
        let directory = Arc::make_mut(&mut self.directory);
        directory.list(&entry);
        directory.events.job_added(&name, entry.listing().takes());
        self.jobs.insert(entry.key, entry);
        Ok(())
    }

    /// Adds an event with these one-time jobs, or adds them to an event that exists. Those that
    /// have [`Args`](super::Args) must agree on its type, which is the payload's.
    pub fn add_event(
        &mut self,
        name: impl Into<String>,
        jobs: impl IntoIterator<Item: Into<String>>,
    ) -> Result<(), ScheduleError> {
        let (name, jobs) = (name.into(), Vec::from_iter(jobs.into_iter().map(Into::into)));
        self.directory.check_event(&name, &jobs)?;
        let directory = Arc::make_mut(&mut self.directory);
        let with_type = |job: String| {
            let takes = directory.jobs[&job].takes();
            (job, takes)
        };
        let jobs = jobs.into_iter().map(with_type).collect();
        directory.events.add(&name, jobs, self.frames > 0);
        Ok(())
    }

    /// Takes away an event, so that raising it is an error. Its jobs stay, and so do the runs
    /// that it has queued.
    pub fn remove_event(&mut self, event: &str) -> Result<(), ScheduleError> {
        self.directory.require_event(event)?;
        Arc::make_mut(&mut self.directory).events.remove(event);
        Ok(())
    }

    /// Takes one job off an event. Both stay, and so do the job's queued runs.
    pub fn remove_from_event(&mut self, event: &str, job: &str) -> Result<(), ScheduleError> {
        self.directory.require_event(event)?;
        if !self.directory.events.lists(event, job) {
            self.directory.job(job)?;
            let cause = format_args!("it is not one of the jobs of the event `{event}`");
            return Err(ScheduleError::bad_job(job, cause));
        }
        Arc::make_mut(&mut self.directory).events.take_off(event, job);
        Ok(())
    }

    /// Queues a run of a one-time job, for the next frame. A job with no `Args` takes `()`.
    pub fn dispatch(&mut self, job: &str, args: impl JobArgs) -> Result<(), ScheduleError> {
        self.queue_all(&[self.directory.dispatch(job, args)?])
    }

    /// [Dispatches](Self::dispatch) every job of an event.
    pub fn raise(&mut self, event: &str, payload: impl JobArgs) -> Result<(), ScheduleError> {
        self.queue_all(&self.directory.raise(event, payload)?)
    }

    /// Stops a job from running. Its counter and timer stand still, and its queue waits.
    pub fn pause(&mut self, job: &str) -> Result<(), ScheduleError> {
        self.directory.job(job).map(|it| self.change(it.key, Change::Pause))
    }

    /// Undoes [`pause`](Self::pause).
    pub fn resume(&mut self, job: &str) -> Result<(), ScheduleError> {
        self.directory.job(job).map(|it| self.change(it.key, Change::Resume))
    }

    /// Takes away a job with its queue. Events pass over it.
    pub fn cancel(&mut self, job: &str) -> Result<(), ScheduleError> {
        self.directory.job(job).map(|it| self.change(it.key, Change::Cancel))
    }

    /// The names of the jobs, in the serial order.
    pub fn jobs(&self) -> impl ExactSizeIterator<Item = &str> {
        self.jobs.values().map(|job| job.name.as_str())
    }

    /// Whether a job is paused, or `None` if there is no such job.
    pub fn is_paused(&self, job: &str) -> Option<bool> {
        Some(self.entry(self.directory.jobs.get(job)?.key)?.is_paused)
    }

    /// How many runs of a job are queued, or `None` if there is no such job.
    pub fn queued(&self, job: &str) -> Option<usize> {
        Some(self.post.queued(self.directory.jobs.get(job)?.key))
    }

    pub(super) fn entry(&self, key: JobKey) -> Option<&Entry> {
        self.jobs.get(&key)
    }

    pub(super) fn next_late(&mut self) -> Order {
        self.history.late_jobs += 1;
        Order::Late(self.history.late_jobs - 1)
    }

    pub(super) fn change(&mut self, key: JobKey, change: Change) {
        let Some(job) = self.jobs.get_mut(&key) else { return };
        match change {
            Change::Pause => job.is_paused = true,
            Change::Resume => job.is_paused = false,
            Change::Cancel => self.cancel_at(key),
        }
    }

    fn cancel_at(&mut self, key: JobKey) {
        // Both are dropped last, as the game's `Drop` may panic.
        let Some(job) = self.jobs.remove(&key) else { return };
        let _queue = self.post.queues.remove(&key);
        let is_late = matches!(key.order, Order::Late(_));
        let directory = Arc::make_mut(&mut self.directory);
        directory.unlist(&job);
        directory.events.job_cancelled(&job.name, is_late);
        if !is_late {
            self.history.cancelled.insert(job.name.clone());
        }
        if job.origin.is_set_up {
            self.history.dormant.insert(job.name.clone(), job);
        }
    }

    fn queue_all(&mut self, runs: &[(JobKey, Payload)]) -> Result<(), ScheduleError> {
        let is_full = |&&(job, _): &&(JobKey, Payload)| self.post.queued(job) >= MAX_QUEUED;
        if let Some(job) = runs.iter().find(is_full).and_then(|&(job, _)| self.entry(job)) {
            let cause = format_args!("its queue is full, with {MAX_QUEUED} runs");
            return Err(ScheduleError::bad_job(&job.name, cause));
        }
        runs.iter().for_each(|(job, args)| self.post.queue(*job, Arc::clone(args)));
        Ok(())
    }

    fn check(&self, job: Job) -> Result<Entry, String> {
        let stage = self.find_stage(&job.stage)?;
        let end = match &job.until {
            Until::NextStage => stage + 1,
            Until::Stage(name) => self.find_stage(name)?,
            Until::FrameEnds => usize::MAX,
        };
        if end <= stage {
            let (start, end) = (&job.stage, &self.stages[end]);
            return Err(format!("it cannot start in `{start}` and be over before `{end}`"));
        }
        let (wiring, wanted) = self.wire(&job.needs)?;
        let timing = match (job.is_recurring, job.args) {
            (true, None) if !wanted.is_unit() => {
                return Err(format!("it takes `Args<{}>`, so it needs `with_args`", wanted.name()));
            }
            (true, args) => {
                let (args, id, rust_name) = args.unwrap_or((Arc::new(()), wanted.id, ""));
                wanted.check(id, rust_name)?;
                Timing::Recurring(Pace::new(&job.periods, job.most_runs)?, args)
            }
            (false, None) if job.periods.is_empty() && job.most_runs.is_none() => Timing::OneTime,
            (false, _) => return Err("only a recurring job has a period or `with_args`".into()),
        };
        let Job { name, former_names, is_paused, call, .. } = job;
        let number = self.history.jobs_ever_added;
        let pace = if let Timing::Recurring(pace, _) = timing { Some(pace) } else { None };
        Ok(Entry {
            key: JobKey { stage, order: Order::SetUp(number) },
            origin: Origin { number, is_set_up: self.frames == 0, is_paused, pace },
            args: wanted,
            gathered: Gathered::default(),
            last_frame: 0,
            end,
            timing,
            is_paused,
            wiring,
            call,
            name,
            former_names,
        })
    }

    fn wire(&self, needs: &[Need]) -> Result<(Wiring, ArgsType), String> {
        let (mut wiring, mut wanted) = (Wiring::default(), ArgsType::of::<()>());
        for (position, &need) in needs.iter().enumerate() {
            let (is_repeat, rust_name) = match need {
                Need::Args(args) => {
                    wanted = args;
                    (wiring.args.replace(position).is_some(), "Args")
                }
                Need::Borrow { id, rust_name, .. } if id == TypeId::of::<JobContext>() => {
                    (wiring.context.replace(position).is_some(), rust_name)
                }
                Need::Borrow { id, rust_name, is_write } => {
                    let system = self.systems.find(id, rust_name).map_err(|it| it.to_string())?;
                    let is_repeat = wiring.borrows.iter().any(|other| other.system == system);
                    wiring.borrows.push(Borrow { system, parameter: position as u8, is_write });
                    (is_repeat, rust_name)
                }
            };
            if is_repeat {
                return Err(format!("it borrows `{}` twice", short_type_name(rust_name)));
            }
        }
        wiring.borrows.sort_by_key(|borrow| borrow.system);
        Ok((wiring, wanted))
    }
}

impl Entry {
    pub(super) fn is_one_time(&self) -> bool {
        matches!(self.timing, Timing::OneTime)
    }

    /// Its name, and then those that it had.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.former_names).map(String::as_str)
    }

    pub(super) fn listing(&self) -> Listing {
        Listing { key: self.key, args: self.is_one_time().then_some(self.args) }
    }
}
