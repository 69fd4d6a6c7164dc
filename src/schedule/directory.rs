//! The names of jobs and events, which running jobs share.

use std::any::{TypeId, type_name};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::ScheduleError;
use super::args::{ArgsType, JobArgs, Payload};
use crate::registry::nearest;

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

/// Each event's jobs, by name. A name may outlast its job.
pub(super) type Events = BTreeMap<String, BTreeSet<String>>;

#[derive(Clone, Copy)]
pub(super) struct Listing {
    pub(super) key: JobKey,
    /// `None` for a recurring job.
    pub(super) args: Option<ArgsType>,
}

#[derive(Clone, Default)]
pub(super) struct Directory {
    pub(super) jobs: BTreeMap<String, Listing>,
    events: Events,
    pub(super) late_events: Events,
}

impl Directory {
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
        if !self.events.contains_key(event) && !self.late_events.contains_key(event) {
            return Err(unknown("event", event, self.events.keys().chain(self.late_events.keys())));
        }
        let payload: Payload = Arc::new(payload);
        let run = |job: &String| match self.one_time_job(job)? {
            (key, wanted) if wanted.is_unit() => Ok((key, Arc::new(()) as Payload)),
            (key, wanted) => check::<A>(job, wanted).map(|()| (key, Arc::clone(&payload))),
        };
        self.jobs_of(event).into_iter().map(run).collect()
    }

    fn jobs_of(&self, event: &str) -> BTreeSet<&String> {
        let names = [&self.events, &self.late_events].into_iter().filter_map(|all| all.get(event));
        names.flatten().filter(|&job| self.jobs.contains_key(job)).collect()
    }

    pub(super) fn add_event(
        &mut self,
        is_late: bool,
        event: String,
        jobs: impl IntoIterator<Item = String>,
    ) {
        let events = if is_late { &mut self.late_events } else { &mut self.events };
        events.entry(event).or_default().extend(jobs);
    }

    /// Checks that one payload can serve all the jobs of an event.
    pub(super) fn check_event(&self, event: &str, jobs: &[String]) -> Result<(), ScheduleError> {
        let mut first: Option<(&String, ArgsType)> = None;
        for job in self.jobs_of(event).into_iter().chain(jobs) {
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
