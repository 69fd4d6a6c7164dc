//! Events: which jobs each has, and how that has changed since the set-up.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// A set of names under each name: the jobs of each event, or the events of each job.
pub(super) type Lists = BTreeMap<String, BTreeSet<String>>;

/// The type of a one-time job's `Args`. It is `None` for a recurring job.
pub(super) type Takes = Option<TypeId>;

/// What the game has taken away from the events of its set-up. These names are part of the save
/// format.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Removed {
    pub(super) events: BTreeSet<String>,
    /// The jobs that have been taken off each of the other events.
    pub(super) jobs: Lists,
}

impl Removed {
    pub(super) fn is_empty(&self) -> bool {
        self.events.is_empty() && self.jobs.is_empty()
    }

    fn has(&self, event: &str, job: &str) -> bool {
        self.events.contains(event) || lists(&self.jobs, event, job)
    }
}

/// An event has the jobs of the set-up, less those that are `removed`, and those that are `late`.
/// It lists them by name, and a name may outlast its job.
#[derive(Clone, Default)]
pub(super) struct Events {
    set_up: Lists,
    pub(super) removed: Removed,
    pub(super) late: Lists,
    /// The part of `late` that has been added since the last update: see `history.rs`.
    recent: Lists,
    // These two follow from the rest. They spare each change a search through all events or jobs.
    /// The events that list each name.
    of_job: Lists,
    /// Every event, with those of its jobs that exist.
    current: BTreeMap<String, BTreeMap<Takes, BTreeSet<String>>>,
}

impl Events {
    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.current.keys()
    }

    pub(super) fn has(&self, event: &str) -> bool {
        self.current.contains_key(event)
    }

    pub(super) fn lists(&self, event: &str, job: &str) -> bool {
        lists(&self.of_job, job, event)
    }

    /// The jobs of an event that exist, in one set for each type that they take.
    pub(super) fn jobs_by_type(&self, event: &str) -> impl Iterator<Item = &BTreeSet<String>> {
        self.current.get(event).into_iter().flat_map(BTreeMap::values)
    }

    pub(super) fn add(&mut self, event: &str, jobs: Vec<(String, Takes)>, is_late: bool) {
        // An event that comes back must not bring the jobs of the set-up with it.
        let is_late = is_late || self.removed.events.contains(event);
        let names = || jobs.iter().map(|(job, _)| job.clone());
        if is_late {
            self.late.entry(event.to_owned()).or_default().extend(names());
            self.recent.entry(event.to_owned()).or_default().extend(names());
        } else {
            self.set_up.entry(event.to_owned()).or_default().extend(names());
            jobs.iter().for_each(|(job, _)| prune(&mut self.removed.jobs, event, job));
        }
        self.current.entry(event.to_owned()).or_default();
        jobs.iter().for_each(|(job, takes)| self.index(event, job, Some(*takes)));
    }

    pub(super) fn remove(&mut self, event: &str) {
        let late = self.late.remove(event).unwrap_or_default();
        let set_up = self.set_up.get(event).filter(|_| self.removed.events.insert(event.into()));
        for job in set_up.into_iter().flatten().chain(&late) {
            prune(&mut self.of_job, job, event);
        }
        self.removed.jobs.remove(event);
        self.recent.remove(event);
        self.current.remove(event);
    }

    pub(super) fn take_off(&mut self, event: &str, job: &str) {
        if self.has_from_set_up(event, job) {
            self.removed.jobs.entry(event.to_owned()).or_default().insert(job.to_owned());
        }
        self.forget_late(event, job);
        self.forget_current(event, job);
    }

    /// A new job joins the events that list its name.
    pub(super) fn job_added(&mut self, job: &str, takes: Takes) {
        for event in self.of_job.get(job).cloned().unwrap_or_default() {
            self.index(&event, job, Some(takes));
        }
    }

    /// A job of the set-up keeps its place, for a restore may bring it back.
    pub(super) fn job_cancelled(&mut self, job: &str, is_late: bool) {
        for event in self.of_job.get(job).cloned().unwrap_or_default() {
            self.forget_current(&event, job);
            if is_late {
                self.forget_late(&event, job);
            }
        }
    }

    pub(super) fn has_recent(&self) -> bool {
        !self.recent.is_empty()
    }

    pub(super) fn clear_recent(&mut self) {
        self.recent.clear();
    }

    /// Takes up the changes of a save. `takes` gives `None` for a job that does not exist.
    pub(super) fn restore(
        &mut self,
        late: Lists,
        removed: Removed,
        takes: impl Fn(&str) -> Option<Takes>,
    ) {
        (self.late, self.removed) = (late, removed);
        for (event, jobs) in self.recent.iter().filter(|it| !self.removed.events.contains(it.0)) {
            let kept = jobs.iter().filter(|job| !self.removed.has(event, job));
            self.late.entry(event.clone()).or_default().extend(kept.cloned());
        }

        let mut all = self.late.clone();
        for (event, jobs) in self.set_up.iter().filter(|it| !self.removed.events.contains(it.0)) {
            let kept = jobs.iter().filter(|job| !self.removed.has(event, job));
            all.entry(event.clone()).or_default().extend(kept.cloned());
        }
        self.of_job.clear();
        self.current = all.keys().map(|event| (event.clone(), BTreeMap::new())).collect();
        for (event, jobs) in &all {
            jobs.iter().for_each(|job| self.index(event, job, takes(job)));
        }
    }

    fn has_from_set_up(&self, event: &str, job: &str) -> bool {
        lists(&self.set_up, event, job) && !self.removed.has(event, job)
    }

    fn index(&mut self, event: &str, job: &str, takes: Option<Takes>) {
        self.of_job.entry(job.to_owned()).or_default().insert(event.to_owned());
        if let Some((jobs, takes)) = self.current.get_mut(event).zip(takes) {
            jobs.entry(takes).or_default().insert(job.to_owned());
        }
    }

    fn forget_current(&mut self, event: &str, job: &str) {
        let sets = self.current.get_mut(event).into_iter().flat_map(BTreeMap::values_mut);
        sets.for_each(|jobs| _ = jobs.remove(job));
    }

    fn forget_late(&mut self, event: &str, job: &str) {
        for all in [&mut self.late, &mut self.recent] {
            all.get_mut(event).map(|jobs| jobs.remove(job));
        }
        if !self.has_from_set_up(event, job) {
            prune(&mut self.of_job, job, event);
        }
    }
}

fn lists(all: &Lists, key: &str, name: &str) -> bool {
    all.get(key).is_some_and(|names| names.contains(name))
}

/// Takes a name out of a list, and the list away if that empties it.
fn prune(all: &mut Lists, key: &str, name: &str) {
    if all.get_mut(key).is_some_and(|names| names.remove(name) && names.is_empty()) {
        all.remove(key);
    }
}
