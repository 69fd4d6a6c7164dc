//! The names of jobs and events, which running jobs share.
//!
//! An event has the jobs of the [set-up](super::jobs::History), less those that are `removed`, and
//! those that are `late`. It lists them by name, and a name may outlast its job.

use std::any::{TypeId, type_name};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::function::{ArgsType, JobArgs, Payload};
use super::jobs::{Entry, JobKey, Order};
use super::{Schedule, ScheduleError};
use crate::names::nearest;

/// A set of names under each name, such as the jobs of each event.
pub(super) type Lists = BTreeMap<String, BTreeSet<String>>;

#[derive(Clone, Default)]
pub(super) struct Directory {
    /// Each job's key, and the type of its `Args` if it is a one-time job.
    jobs: BTreeMap<String, (JobKey, Option<ArgsType>)>,
    /// The jobs that older saves know by each name.
    former_names: Lists,
    set_up: Lists,
    pub(super) removed: Removed,
    pub(super) late: Lists,
    /// The part of `late` that has been added since the last update, which a restore keeps.
    pub(super) recent: Lists,
    // `index` derives these two from the rest. They spare each change a search.
    /// The events that list each name.
    events_of: Lists,
    /// Every event, with those of its jobs that exist, by the type that they take.
    events: BTreeMap<String, BTreeMap<Option<TypeId>, BTreeSet<String>>>,
}

/// What the game has taken away from the events of its set-up. These names are part of the save
/// format.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Removed {
    pub(super) events: BTreeSet<String>,
    /// The jobs that have been taken off each of the other events.
    pub(super) jobs: Lists,
}

impl Removed {
    fn has(&self, event: &str, job: &str) -> bool {
        self.events.contains(event) || contains(&self.jobs, event, job)
    }

    /// What is left of these events.
    fn subtract_from(&self, events: &Lists) -> Lists {
        let mut left = events.clone();
        left.retain(|event, jobs| {
            jobs.retain(|job| !self.has(event, job));
            !self.events.contains(event)
        });
        left
    }
}

/// Events.
impl Schedule {
    /// Adds an event with these one-time jobs, or adds them to an event that exists. Those that
    /// have [`Args`](super::Args) must agree on its type, which is the payload's.
    pub fn add_event(
        &mut self,
        name: impl Into<String>,
        jobs: impl IntoIterator<Item: Into<String>>,
    ) -> Result<(), ScheduleError> {
        let (name, jobs) = (name.into(), Vec::from_iter(jobs.into_iter().map(Into::into)));
        self.directory.check_event(&name, &jobs)?;
        Arc::make_mut(&mut self.directory).add_event(&name, &jobs, self.frames > 0);
        Ok(())
    }

    /// Takes away an event, so that raising it is an error. Its jobs stay, and so do the runs
    /// that it has queued.
    ///
    /// It fails if there is no such event.
    pub fn remove_event(&mut self, event: &str) -> Result<(), ScheduleError> {
        self.directory.require_event(event)?;
        let directory = Arc::make_mut(&mut self.directory);
        let late = directory.late.remove(event).unwrap_or_default();
        let set_up = directory.set_up.get(event);
        let set_up = set_up.filter(|_| directory.removed.events.insert(event.into()));
        for job in set_up.into_iter().flatten().chain(&late) {
            prune(&mut directory.events_of, job, event);
        }
        directory.removed.jobs.remove(event);
        directory.recent.remove(event);
        directory.events.remove(event);
        Ok(())
    }

    /// Takes one job off an event. Both stay, and so do the job's queued runs.
    ///
    /// It fails if there is no such event or job, or if the job is not one of the event's.
    pub fn remove_from_event(&mut self, event: &str, job: &str) -> Result<(), ScheduleError> {
        self.directory.require_event(event)?;
        if !self.directory.lists(event, job) {
            self.directory.job(job)?;
            let cause = format_args!("it is not one of the jobs of the event `{event}`");
            return Err(ScheduleError::bad_job(job, cause));
        }
        let directory = Arc::make_mut(&mut self.directory);
        if directory.has_from_set_up(event, job) {
            insert(&mut directory.removed.jobs, event, job);
        }
        directory.forget_late(event, job);
        directory.index(event, job);
        Ok(())
    }
}

/// Looking up.
impl Directory {
    /// Whether a job has this name, now or formerly.
    pub(super) fn is_taken(&self, name: &str) -> bool {
        self.jobs.contains_key(name) || self.former_names.contains_key(name)
    }

    pub(super) fn find(&self, job: &str) -> Option<JobKey> {
        self.jobs.get(job).map(|&(key, _)| key)
    }

    pub(super) fn job(&self, name: &str) -> Result<JobKey, ScheduleError> {
        let hint = || nearest(name, self.jobs.keys().map(String::as_str));
        self.find(name).ok_or_else(|| ScheduleError::unknown("job", name, hint()))
    }

    fn one_time_job(&self, name: &str) -> Result<(JobKey, ArgsType), ScheduleError> {
        if let Some(&(key, Some(args))) = self.jobs.get(name) {
            return Ok((key, args));
        }
        self.job(name)?;
        let cause = "it is recurring, and only a one-time job can be dispatched or join an event";
        Err(ScheduleError::bad_job(name, cause))
    }

    fn require_event(&self, event: &str) -> Result<(), ScheduleError> {
        if self.events.contains_key(event) {
            return Ok(());
        }
        let hint = nearest(event, self.events.keys().map(String::as_str));
        Err(ScheduleError::unknown("event", event, hint))
    }

    fn lists(&self, event: &str, job: &str) -> bool {
        self.has_from_set_up(event, job) || contains(&self.late, event, job)
    }

    fn has_from_set_up(&self, event: &str, job: &str) -> bool {
        contains(&self.set_up, event, job) && !self.removed.has(event, job)
    }

    fn jobs_by_type(&self, event: &str) -> impl Iterator<Item = &BTreeSet<String>> {
        self.events.get(event).into_iter().flat_map(BTreeMap::values)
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
        let jobs = BTreeSet::from_iter(self.jobs_by_type(event).flatten());
        jobs.into_iter().map(run).collect()
    }

    /// Checks that one payload can serve all the jobs of an event.
    fn check_event(&self, event: &str, jobs: &[String]) -> Result<(), ScheduleError> {
        let mut first: Option<(&String, ArgsType)> = None;
        // One job of each type stands for all those that the event has already.
        let samples = self.jobs_by_type(event).filter_map(BTreeSet::first);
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

/// Changing.
impl Directory {
    /// A new job joins the events that list its name.
    pub(super) fn add_job(&mut self, job: &Entry) {
        self.jobs.insert(job.name.clone(), (job.key, job.is_one_time().then_some(job.args)));
        job.former_names.iter().for_each(|name| insert(&mut self.former_names, name, &job.name));
        for event in self.events_of.get(&job.name).cloned().unwrap_or_default() {
            self.index(&event, &job.name);
        }
    }

    /// Events keep the name of a job of the set-up, for a restore may bring it back.
    pub(super) fn remove_job(&mut self, job: &Entry) {
        self.jobs.remove(&job.name);
        job.former_names.iter().for_each(|name| prune(&mut self.former_names, name, &job.name));
        for event in self.events_of.get(&job.name).cloned().unwrap_or_default() {
            if let Order::Late(_) = job.key.order {
                self.forget_late(&event, &job.name);
            }
            self.index(&event, &job.name);
        }
    }

    fn add_event(&mut self, event: &str, jobs: &[String], is_late: bool) {
        // An event that comes back must not bring the jobs of the set-up with it.
        if is_late || self.removed.events.contains(event) {
            self.late.entry(event.to_owned()).or_default().extend(jobs.to_vec());
            self.recent.entry(event.to_owned()).or_default().extend(jobs.to_vec());
        } else {
            self.set_up.entry(event.to_owned()).or_default().extend(jobs.to_vec());
            jobs.iter().for_each(|job| prune(&mut self.removed.jobs, event, job));
        }
        self.events.entry(event.to_owned()).or_default();
        jobs.iter().for_each(|job| self.index(event, job));
    }

    fn forget_late(&mut self, event: &str, job: &str) {
        for all in [&mut self.late, &mut self.recent] {
            all.get_mut(event).map(|jobs| jobs.remove(job));
        }
    }

    /// Starts again with these jobs, and with the changes to events that a save holds.
    pub(super) fn restore(
        &mut self,
        jobs: &BTreeMap<JobKey, Entry>,
        late: Lists,
        removed: Removed,
    ) {
        let (set_up, recent) = (std::mem::take(&mut self.set_up), std::mem::take(&mut self.recent));
        *self = Self { set_up, recent, late, removed, ..Self::default() };
        jobs.values().for_each(|job| self.add_job(job));
        for (event, jobs) in self.removed.subtract_from(&self.recent) {
            self.late.entry(event).or_default().extend(jobs);
        }
        let set_up = self.removed.subtract_from(&self.set_up);
        for (event, jobs) in set_up.into_iter().chain(self.late.clone()) {
            self.events.entry(event.clone()).or_default();
            jobs.iter().for_each(|job| self.index(&event, job));
        }
    }

    /// Brings `events` and `events_of` up to date for one event and one name.
    fn index(&mut self, event: &str, job: &str) {
        let is_listed = self.lists(event, job);
        let Some(by_type) = self.events.get_mut(event) else { return };
        by_type.values_mut().for_each(|jobs| _ = jobs.remove(job));
        if !is_listed {
            prune(&mut self.events_of, job, event);
            return;
        }
        insert(&mut self.events_of, job, event);
        if let Some((_, args)) = self.jobs.get(job) {
            by_type.entry(args.map(|args| args.id)).or_default().insert(job.to_owned());
        }
    }
}

fn check<A: 'static>(job: &str, wanted: ArgsType) -> Result<(), ScheduleError> {
    let checked = wanted.check(TypeId::of::<A>(), type_name::<A>());
    checked.map_err(|cause| ScheduleError::bad_job(job, cause))
}

fn insert(all: &mut Lists, key: &str, name: &str) {
    all.entry(key.to_owned()).or_default().insert(name.to_owned());
}

fn contains(all: &Lists, key: &str, name: &str) -> bool {
    all.get(key).is_some_and(|names| names.contains(name))
}

/// Takes a name out of a list, and the list away if that empties it.
fn prune(all: &mut Lists, key: &str, name: &str) {
    if all.get_mut(key).is_some_and(|names| names.remove(name) && names.is_empty()) {
        all.remove(key);
    }
}
