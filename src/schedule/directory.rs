//! The names of jobs and events, which running jobs share.

use std::any::{TypeId, type_name};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::ScheduleError;
use super::args::{ArgsType, JobArgs, Payload};
use super::events::{Events, Takes};
use super::jobs::Entry;
use crate::names::nearest;

/// A job's place in the serial order. Only a restore changes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct JobKey {
    pub(super) stage: usize,
    pub(super) order: Order,
}

/// See `history.rs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Order {
    SetUp(u64),
    Late(u64),
}

#[derive(Clone, Copy)]
pub(super) struct Listing {
    pub(super) key: JobKey,
    /// `None` for a recurring job.
    pub(super) args: Option<ArgsType>,
}

impl Listing {
    pub(super) fn takes(self) -> Takes {
        self.args.map(|args| args.id)
    }
}

#[derive(Clone, Default)]
pub(super) struct Directory {
    pub(super) jobs: BTreeMap<String, Listing>,
    /// What those jobs were called in older saves, once for each job that was.
    pub(super) former_names: BTreeSet<(String, JobKey)>,
    pub(super) events: Events,
}

impl Directory {
    /// Whether a job has this name, now or formerly.
    pub(super) fn is_taken(&self, name: &str) -> bool {
        let from = (name.to_owned(), JobKey { stage: 0, order: Order::SetUp(0) });
        self.jobs.contains_key(name)
            || self.former_names.range(from..).next().is_some_and(|(former, _)| former == name)
    }

    pub(super) fn list(&mut self, job: &Entry) {
        self.jobs.insert(job.name.clone(), job.listing());
        self.former_names.extend(job.former_names.iter().map(|name| (name.clone(), job.key)));
    }

    pub(super) fn unlist(&mut self, job: &Entry) {
        self.jobs.remove(&job.name);
        job.former_names
            .iter()
            .for_each(|name| _ = self.former_names.remove(&(name.clone(), job.key)));
    }

    pub(super) fn require_event(&self, event: &str) -> Result<(), ScheduleError> {
        if self.events.has(event) {
            Ok(())
        } else {
            Err(unknown("event", event, self.events.names()))
        }
    }

    pub(super) fn job(&self, name: &str) -> Result<Listing, ScheduleError> {
        self.jobs.get(name).copied().ok_or_else(|| unknown("job", name, self.jobs.keys()))
    }

    pub(super) fn one_time_job(&self, name: &str) -> Result<(JobKey, ArgsType), ScheduleError> {
        let Listing { key, args } = self.job(name)?;
        let cause = "it is recurring, and only a one-time job can be dispatched or join an event";
        Ok((key, args.ok_or_else(|| ScheduleError::bad_job(name, cause))?))
    }

    /// The run that a dispatch queues.
    pub(super) fn dispatch<A: JobArgs>(
        &self,
        job: &str,
        args: A,
    ) -> Result<(JobKey, Payload), ScheduleError> {
        let (key, wanted) = self.one_time_job(job)?;
        check::<A>(job, wanted).map(|()| (key, Arc::new(args) as Payload))
    }

    /// The runs that an event queues.
    pub(super) fn raise<A: JobArgs>(
        &self,
        event: &str,
        payload: A,
    ) -> Result<Vec<(JobKey, Payload)>, ScheduleError> {
        self.require_event(event)?;
        let payload: Payload = Arc::new(payload);
        let run = |job: &String| match self.one_time_job(job)? {
            (key, wanted) if wanted.is_unit() => Ok((key, Arc::new(()) as Payload)),
            (key, wanted) => check::<A>(job, wanted).map(|()| (key, Arc::clone(&payload))),
        };
        // By name, so that an error names the same job in every build.
        let jobs = BTreeSet::from_iter(self.events.jobs_by_type(event).flatten());
        jobs.into_iter().map(run).collect()
    }

    /// Checks that one payload can serve all the jobs of an event.
    pub(super) fn check_event(&self, event: &str, jobs: &[String]) -> Result<(), ScheduleError> {
        let mut first: Option<(&String, ArgsType)> = None;
        // One job of each type stands for all those that the event has already.
        let samples = self.events.jobs_by_type(event).filter_map(BTreeSet::first);
        for job in BTreeSet::from_iter(samples).into_iter().chain(jobs) {
            let (_, args) = self.one_time_job(job)?;
            if args.is_unit() {
                continue;
            }
            let (other, payload) = *first.get_or_insert((job, args));
            if payload.id != args.id {
                let (args, payload) = (args.name(), payload.name());
                let cause = format_args!(
                    "it takes `Args<{args}>`, but `{other}` takes `Args<{payload}>` from the event \
                     `{event}`"
                );
                return Err(ScheduleError::bad_job(job, cause));
            }
        }
        Ok(())
    }
}

fn check<A: 'static>(job: &str, wanted: ArgsType) -> Result<(), ScheduleError> {
    let checked = wanted.check(TypeId::of::<A>(), type_name::<A>());
    checked.map_err(|cause| ScheduleError::bad_job(job, cause))
}

fn unknown<'a>(
    kind: &'static str,
    name: &str,
    known: impl Iterator<Item = &'a String>,
) -> ScheduleError {
    let advice = nearest(name, known.map(String::as_str));
    ScheduleError::UnknownName { kind, name: name.to_owned(), advice }
}
