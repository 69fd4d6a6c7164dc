//! A schedule as a save holds it.
//!
//! Functions cannot be saved, so the game builds its schedule and then restores into it. Only that
//! schedule knows the types of its systems and arguments, so each is a whole save of its own.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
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
#[derive(Clone, PartialEq, Eq)]
pub struct SavedSchedule {
    pub(super) basics: Basics,
    pub(super) removed: Removed,
}

/// These names are part of the save format. It borrows to save, and owns to load.
#[derive(Serialize, Deserialize)]
#[serde(rename = "SavedSchedule")]
enum Saved<'a> {
    /// The fields of [`Basics`]. Some formats, such as RON, would spell a newtype variant another way.
    V1 {
        clock: Nanos,
        frames: u64,
        systems: Cow<'a, BTreeMap<String, ByteBuf>>,
        jobs: Cow<'a, BTreeMap<String, SavedJob>>,
        cancelled: Cow<'a, BTreeSet<String>>,
        late_jobs: u64,
        late_events: Cow<'a, Lists>,
    },
    /// Written only if something has been removed.
    V2 { schedule: Cow<'a, Basics>, removed: Cow<'a, Removed> },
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

impl Serialize for SavedSchedule {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self { basics, removed } = self;
        if !removed.is_empty() {
            return Saved::V2 { schedule: Cow::Borrowed(basics), removed: Cow::Borrowed(removed) }
                .serialize(to);
        }
        let saved = Saved::V1 {
            clock: basics.clock,
            frames: basics.frames,
            systems: Cow::Borrowed(&basics.systems),
            jobs: Cow::Borrowed(&basics.jobs),
            cancelled: Cow::Borrowed(&basics.cancelled),
            late_jobs: basics.late_jobs,
            late_events: Cow::Borrowed(&basics.late_events),
        };
        saved.serialize(to)
    }
}

impl<'de> Deserialize<'de> for SavedSchedule {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(match Saved::deserialize(from)? {
            Saved::V1 { clock, frames, systems, jobs, cancelled, late_jobs, late_events } => {
                let basics = Basics {
                    clock,
                    frames,
                    systems: systems.into_owned(),
                    jobs: jobs.into_owned(),
                    cancelled: cancelled.into_owned(),
                    late_jobs,
                    late_events: late_events.into_owned(),
                };
                Self { basics, removed: Removed::default() }
            }
            Saved::V2 { schedule, removed } => {
                Self { basics: schedule.into_owned(), removed: removed.into_owned() }
            }
        })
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
        Ok(saved)
    }

    /// A hash of everything that a save would hold: see [`save::digest`].
    pub fn digest(&self) -> Result<u64, SaveError> {
        save::digest(&self.save_with(&Options::new().never_verify())?)
    }

    fn save_parts(&self, options: &Options) -> Result<SavedSchedule, SaveError> {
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
        let basics = Basics {
            clock: self.now,
            frames: self.frames,
            systems,
            jobs,
            cancelled: self.history.cancelled.clone(),
            late_jobs: self.history.late_jobs,
            late_events: self.directory.events.late.clone(),
        };
        let removed = self.directory.events.removed.clone();
        Ok(SavedSchedule { basics, removed })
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
        self.basics.jobs.keys().map(String::as_str)
    }

    /// The save of each system, by its name.
    pub(crate) fn systems(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.basics.systems.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice()))
    }
}

impl fmt::Debug for SavedSchedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Basics { frames, systems, jobs, .. } = &self.basics;
        f.debug_struct("SavedSchedule")
            .field("frames", frames)
            .field("systems", &systems.keys())
            .field("jobs", &jobs.keys())
            .finish_non_exhaustive()
    }
}
