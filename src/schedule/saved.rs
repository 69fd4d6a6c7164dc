//! A schedule as a save holds it.
//!
//! Functions cannot be saved, so the game builds its schedule and then restores into it. Only that
//! schedule knows the types of its systems and arguments, so each is a whole save of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Schedule;
use super::args::Queue;
use super::directory::Order;
use super::events::{Lists, Removed};
use super::jobs::{Entry, Timing};
use super::links::{self, Mode};
use super::pace::{Gathered, Pace};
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
    V1(Basics),
    /// Written only if something has been removed.
    V2 {
        schedule: Basics,
        removed: Removed,
    },
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "SavedSchedule")]
pub(super) struct Basics {
    pub(super) clock: Nanos,
    pub(super) frames: u64,
    pub(super) systems: BTreeMap<String, ByteBuf>,
    pub(super) jobs: BTreeMap<String, SavedJob>,
    pub(super) cancelled: BTreeSet<String>,
    pub(super) late_jobs: u64,
    pub(super) late_events: Lists,
}

impl Saved {
    pub(super) fn basics(&self) -> &Basics {
        let (Self::V1(schedule) | Self::V2 { schedule, .. }) = self;
        schedule
    }

    pub(super) fn removed(&self) -> Removed {
        match self {
            Self::V1(_) => Removed::default(),
            Self::V2 { removed, .. } => removed.clone(),
        }
    }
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
        for (position, saving) in self.systems.saved() {
            let bytes = (saving.save)(&*self.systems.values[position], options);
            let bytes = bytes.map_err(|error| error.in_part("system", &saving.name))?;
            systems.insert(saving.name.clone(), bytes.into());
        }
        for job in self.jobs.values() {
            let saved =
                self.save_job(job, options).map_err(|error| error.in_part("job", &job.name));
            jobs.insert(job.name.clone(), saved?);
        }
        let schedule = Basics {
            clock: self.now,
            frames: self.frames,
            systems,
            jobs,
            cancelled: self.history.cancelled.clone(),
            late_jobs: self.history.late_jobs,
            late_events: self.directory.events.late.clone(),
        };
        let removed = self.directory.events.removed.clone();
        Ok(if removed.is_empty() { Saved::V1(schedule) } else { Saved::V2 { schedule, removed } })
    }

    fn save_job(&self, job: &Entry, options: &Options) -> Result<SavedJob, SaveError> {
        let (pace, args) = match &job.timing {
            Timing::Recurring(pace, _) if job.args.is_unit() => (Some(*pace), None),
            Timing::Recurring(pace, args) => (Some(*pace), Some(&Queue::from([args.clone()]))),
            Timing::OneTime => (None, self.post.queues.get(&job.key)),
        };
        let args = args.map(|args| (job.args.save)(args, options)).transpose()?.map(Into::into);
        let late = if let Order::Late(place) = job.key.order { Some(place) } else { None };
        Ok(SavedJob { late, pace, gathered: job.gathered, is_paused: job.is_paused, args })
    }
}

impl SavedSchedule {
    /// The names of its jobs, sorted, so that the game can add again those that it added in mid-play.
    pub fn jobs(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.basics().jobs.keys().map(String::as_str)
    }

    /// The save of each system, by its name.
    pub(crate) fn systems(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.basics().systems.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice()))
    }
}

impl fmt::Debug for SavedSchedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Basics { frames, systems, jobs, .. } = self.0.basics();
        f.debug_struct("SavedSchedule")
            .field("frames", frames)
            .field("systems", &systems.keys())
            .field("jobs", &jobs.keys())
            .finish_non_exhaustive()
    }
}
