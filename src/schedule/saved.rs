//! A schedule as a save holds it.
//!
//! Functions cannot be saved, so the game builds its schedule and then restores into it. Only that
//! schedule knows the types of its systems and arguments, so each is a whole save of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Schedule;
use super::directory::{Lists, Removed};
use super::function::Queue;
use super::job::{Gathered, Pace};
use super::jobs::{Entry, Order};
use super::links::{self, Mode};
use crate::save::{self, Options, SaveError};
use crate::time::Nanos;

/// A schedule between two frames: its clock and saved systems, and by name each job's counter,
/// timer, pause and arguments.
///
/// It is a serde value: store it with [`save`], alone or in a larger save.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SavedSchedule(pub(super) Saved);

/// These names are part of the save format.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "SavedSchedule")]
pub(super) enum Saved {
    V1 {
        clock: Nanos,
        frames: u64,
        systems: BTreeMap<String, ByteBuf>,
        jobs: BTreeMap<String, SavedJob>,
        cancelled: BTreeSet<String>,
        late_jobs: u64,
        late_events: Lists,
    },
    /// Written only if something has been removed.
    V2 {
        clock: Nanos,
        frames: u64,
        systems: BTreeMap<String, ByteBuf>,
        jobs: BTreeMap<String, SavedJob>,
        cancelled: BTreeSet<String>,
        late_jobs: u64,
        late_events: Lists,
        removed: Removed,
    },
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SavedJob {
    /// For a job that was added after the first frame, its place among those.
    pub(super) late: Option<u64>,
    /// `None` for a one-time job.
    pub(super) pace: Option<Pace>,
    pub(super) gathered: Gathered,
    pub(super) is_paused: bool,
    /// A list: the queue, or the one value that a recurring job has.
    pub(super) args: Option<ByteBuf>,
}

/// Saving.
impl Schedule {
    /// Saves the schedule, after checking that each part loads back.
    pub fn save(&self) -> Result<SavedSchedule, SaveError> {
        self.save_with(&Options::new().always_verify())
    }

    /// Like [`save`](Self::save). With `Options::new()` a release build skips the check.
    pub fn save_with(&self, options: &Options) -> Result<SavedSchedule, SaveError> {
        let (saved, linked) = links::scope(Mode::Save, || self.save_parts(options));
        let saved = saved?;
        linked.map_err(|cause| SaveError::unsaveable(cause).during("save"))?;
        Ok(SavedSchedule(saved))
    }

    /// A hash of everything that a save would hold: see [`save::digest`].
    pub fn digest(&self) -> Result<u64, SaveError> {
        save::digest(&self.save_with(&Options::new().never_verify())?)
    }

    fn save_parts(&self, options: &Options) -> Result<Saved, SaveError> {
        let (mut systems, mut jobs) = (BTreeMap::new(), BTreeMap::new());
        for (position, saving) in self.saved_systems() {
            let bytes = (saving.save)(&*self.systems[position].value, options);
            let bytes = bytes.map_err(|error| error.in_part("system", &saving.name))?;
            systems.insert(saving.name.clone(), bytes.into());
        }
        for job in self.jobs.values() {
            let saved = self.save_job(job, options).map_err(|it| it.in_part("job", &job.name))?;
            jobs.insert(job.name.clone(), saved);
        }
        let (clock, frames) = (self.now, self.frames);
        let (cancelled, late_jobs) = (self.history.cancelled.clone(), self.history.late_jobs);
        let (late_events, removed) = (self.directory.late.clone(), self.directory.removed.clone());
        Ok(if removed == Removed::default() {
            Saved::V1 { clock, frames, systems, jobs, cancelled, late_jobs, late_events }
        } else {
            Saved::V2 { clock, frames, systems, jobs, cancelled, late_jobs, late_events, removed }
        })
    }

    fn save_job(&self, job: &Entry, options: &Options) -> Result<SavedJob, SaveError> {
        let &Entry { pace, gathered, is_paused, .. } = job;
        let args = match pace {
            Some(_) if job.args.is_unit() => None,
            Some(_) => Some(&Queue::from([job.own_args.clone()])),
            None => self.queues.waiting.get(&job.key),
        };
        let args = args.map(|args| (job.args.save)(args, options)).transpose()?.map(Into::into);
        let late = if let Order::Late(place) = job.key.order { Some(place) } else { None };
        Ok(SavedJob { late, pace, gathered, is_paused, args })
    }
}

impl SavedSchedule {
    /// The names of its jobs, sorted, so that the game can add again those that it added in mid-play.
    pub fn jobs(&self) -> impl ExactSizeIterator<Item = &str> {
        let (Saved::V1 { jobs, .. } | Saved::V2 { jobs, .. }) = &self.0;
        jobs.keys().map(String::as_str)
    }

    /// The save of each system, by its name.
    pub(crate) fn systems(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let (Saved::V1 { systems, .. } | Saved::V2 { systems, .. }) = &self.0;
        systems.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice()))
    }
}

impl fmt::Debug for SavedSchedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Saved::V1 { frames, systems, jobs, .. } | Saved::V2 { frames, systems, jobs, .. }) =
            &self.0;
        f.debug_struct("SavedSchedule")
            .field("frames", frames)
            .field("systems", &systems.keys())
            .field("jobs", &jobs.keys())
            .finish_non_exhaustive()
    }
}
