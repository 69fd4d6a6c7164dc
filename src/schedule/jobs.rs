//! The jobs of a schedule: checking and adding them, and the host's requests to them.

use std::any::TypeId;
use std::sync::Arc;

use smallvec::SmallVec;

use super::args::{ArgsType, JobArgs, Payload};
use super::directory::{JobKey, Listing};
use super::function::{Call, Need};
use super::pace::{Gathered, Pace};
use super::post::{Change, MAX_QUEUED};
use super::{Job, JobContext, Schedule, ScheduleError};
use crate::registry::short_type_name;

/// A job that has been checked against its schedule.
pub(super) struct Entry {
    pub(super) key: JobKey,
    /// The stage before which it must be over.
    pub(super) end: usize,
    pub(super) timing: Timing,
    pub(super) gathered: Gathered,
    pub(super) is_paused: bool,
    pub(super) wiring: Wiring,
    pub(super) call: Call,
    pub(super) name: String,
    pub(super) former_names: Vec<String>,
}

pub(super) enum Timing {
    Recurring(Pace, Payload),
    OneTime(ArgsType),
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
        if let Some(name) = names().find(|name| self.known_as(name).is_some()) {
            return Err(ScheduleError::Duplicate(format!("a job `{name}`")));
        }
        let name = job.name.clone();
        let entry = self.check(job).map_err(|cause| ScheduleError::bad_job(&name, cause))?;
        let args = entry.args_type();
        self.removed.remove(&name);
        Arc::make_mut(&mut self.directory).jobs.insert(name, Listing { key: entry.key, args });
        self.jobs.insert(self.jobs.partition_point(|other| other.key < entry.key), entry);
        self.jobs_ever_added += 1;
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
        Arc::make_mut(&mut self.directory).events.entry(name).or_default().extend(jobs);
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

    /// Removes a job with its queue, from its events too.
    pub fn remove(&mut self, job: &str) -> Result<(), ScheduleError> {
        self.directory.job(job).map(|it| self.change(it.key, Change::Remove))
    }

    /// The names of the jobs, in the serial order.
    pub fn jobs(&self) -> impl ExactSizeIterator<Item = &str> {
        self.jobs.iter().map(|job| job.name.as_str())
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
        Some(&self.jobs[self.position(key)?])
    }

    pub(super) fn position(&self, key: JobKey) -> Option<usize> {
        self.jobs.binary_search_by_key(&key, |job| job.key).ok()
    }

    /// The job that has `name` now or had it once.
    pub(super) fn known_as(&self, name: &str) -> Option<&Entry> {
        let former = || self.jobs.iter().find(|job| job.former_names.iter().any(|it| it == name));
        self.directory.jobs.get(name).map_or_else(former, |it| self.entry(it.key))
    }

    pub(super) fn change(&mut self, key: JobKey, change: Change) {
        let Some(position) = self.position(key) else { return };
        match change {
            Change::Pause => self.jobs[position].is_paused = true,
            Change::Resume => self.jobs[position].is_paused = false,
            Change::Remove => {
                let name = self.jobs.remove(position).name;
                let directory = Arc::make_mut(&mut self.directory);
                directory.jobs.remove(&name);
                directory.events.values_mut().for_each(|jobs| _ = jobs.remove(&name));
                self.post.queues.remove(&key);
                self.removed.insert(name);
            }
        }
    }

    fn queue_all(&mut self, runs: &[(JobKey, Payload)]) -> Result<(), ScheduleError> {
        let is_full = |&&(job, _): &&(JobKey, Payload)| self.post.queued(job) >= MAX_QUEUED;
        if let Some(job) = runs.iter().find(is_full).and_then(|&(job, _)| self.entry(job)) {
            let cause = format_args!("its queue is full, with {MAX_QUEUED} runs");
            return Err(ScheduleError::bad_job(&job.name, cause));
        }
        runs.iter().for_each(|run| self.post.queue(run.clone()));
        Ok(())
    }

    fn check(&self, job: Job) -> Result<Entry, String> {
        let stage = self.find_stage(&job.stage)?;
        let end = job.until.as_ref().map_or(Ok(stage + 1), |until| self.find_stage(until))?;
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
                Timing::Recurring(Pace::new(job.period, job.most_runs)?, args)
            }
            (false, None) if job.period.is_none() && job.most_runs.is_none() => {
                Timing::OneTime(wanted)
            }
            (false, _) => return Err("only a recurring job has a period or `with_args`".into()),
        };
        let Job { name, former_names, is_paused, call, .. } = job;
        let (key, gathered) = (JobKey { stage, number: self.jobs_ever_added }, Gathered::default());
        Ok(Entry { key, end, timing, gathered, is_paused, wiring, call, name, former_names })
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
    /// `None` for a recurring job.
    pub(super) fn args_type(&self) -> Option<ArgsType> {
        if let Timing::OneTime(args) = self.timing { Some(args) } else { None }
    }
}
