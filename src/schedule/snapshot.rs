//! Saving and restoring a schedule.
//!
//! Functions cannot be saved, so the game builds its schedule and then restores into it. Only that
//! schedule knows the types of its systems and arguments, so each is a whole save of its own.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::args::Queue;
use super::directory::JobKey;
use super::links::Mode;
use super::pace::Gathered;
use super::systems::System;
use super::{Schedule, links, post};
use crate::registry::nearest;
use crate::save::{self, Change, Options, SaveError, SaveErrorKind};
use crate::time::Nanos;

/// A schedule between two frames: its clock and saved systems, and by name each job's counter,
/// timer, pause and queue.
///
/// It is a serde value: store it with [`save`], alone or in a larger save.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Snapshot(Saved);

/// These names are part of the save format.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "Snapshot")]
enum Saved {
    V1 {
        clock: Nanos,
        frames: u64,
        systems: BTreeMap<String, ByteBuf>,
        jobs: BTreeMap<String, SavedJob>,
        removed: BTreeSet<String>,
    },
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct SavedJob {
    gathered: Gathered,
    is_paused: bool,
    queue: Option<ByteBuf>,
}

/// All that a restore will put in place, once none of it has failed.
#[derive(Default)]
struct Loaded {
    systems: Vec<(usize, System)>,
    jobs: BTreeMap<JobKey, (Gathered, bool, Queue)>,
    changes: Vec<Change>,
}

/// Saving.
impl Schedule {
    /// Saves the schedule, after checking that each part loads back.
    pub fn snapshot(&self) -> Result<Snapshot, SaveError> {
        self.snapshot_with(&Options::new().always_verify())
    }

    /// Like [`snapshot`](Self::snapshot). With `Options::new()` a release build skips the check.
    pub fn snapshot_with(&self, options: &Options) -> Result<Snapshot, SaveError> {
        let (saved, linked) = links::scope(Mode::Save, || self.save_parts(options));
        let saved = saved?;
        linked.map_err(|cause| SaveError::unsaveable(cause).during("save"))?;
        Ok(Snapshot(saved))
    }

    /// A hash of everything that a snapshot would hold: see [`save::digest`].
    pub fn digest(&self) -> Result<u64, SaveError> {
        save::digest(&self.snapshot_with(&Options::new().never_verify())?)
    }

    /// Goes on from a snapshot. Build the schedule as it was first: a job or system in the snapshot
    /// that it lacks is an error. After an error it is unchanged.
    ///
    /// A job that the snapshot lacks starts afresh, and such a system keeps its value.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SaveError> {
        self.restore_with(snapshot, &Options::new()).map(drop)
    }

    /// Like [`restore`](Self::restore), with a report of what was dropped or replaced.
    /// [`Options::drop_unknown`] covers jobs and systems too.
    pub fn restore_with(
        &mut self,
        snapshot: &Snapshot,
        options: &Options,
    ) -> Result<Vec<Change>, SaveError> {
        let Saved::V1 { clock, frames, systems, jobs, removed } = &snapshot.0;
        let mut loaded = Loaded::default();
        let mode = if options.drops_unknown() { Mode::RestoreAndDrop } else { Mode::Restore };
        let (result, linked) = links::scope(mode, || {
            systems.iter().try_for_each(|it| self.load_system(it, options, &mut loaded))?;
            jobs.iter().try_for_each(|it| self.load_job(it, options, &mut loaded))
        });
        let result = result.and_then(|()| linked.map_err(SaveError::incompatible));
        result.map_err(|error| error.during("restore"))?;

        (self.now, self.frames) = (*clock, *frames);
        loaded.systems.into_iter().for_each(|(at, system)| self.systems.values[at] = system);
        let gone = removed.iter().filter_map(|name| Some(self.known_as(name)?.key));
        for key in Vec::from_iter(gone.filter(|key| !loaded.jobs.contains_key(key))) {
            self.change(key, post::Change::Remove);
        }
        self.removed.clone_from(removed);
        self.post.queues.clear();
        for job in &mut self.jobs {
            let fresh = (Gathered::default(), job.is_paused, Queue::new());
            let queue;
            (job.gathered, job.is_paused, queue) = loaded.jobs.remove(&job.key).unwrap_or(fresh);
            self.post.queues.extend((!queue.is_empty()).then_some((job.key, queue)));
        }
        Ok(loaded.changes)
    }

    fn save_parts(&self, options: &Options) -> Result<Saved, SaveError> {
        let mut systems = BTreeMap::new();
        for (position, saving) in self.systems.saved() {
            let bytes = (saving.save)(&*self.systems.values[position], options);
            let bytes = bytes.map_err(|error| error.in_part("system", &saving.name))?;
            systems.insert(saving.name.clone(), bytes.into());
        }
        let mut jobs = BTreeMap::new();
        for job in &self.jobs {
            let queue = self.post.queues.get(&job.key).zip(job.args_type());
            let queue = queue.map(|(queue, args)| (args.save)(queue, options)).transpose();
            let queue = queue.map_err(|error| error.in_part("job", &job.name))?.map(Into::into);
            let saved = SavedJob { gathered: job.gathered, is_paused: job.is_paused, queue };
            jobs.insert(job.name.clone(), saved);
        }
        let (clock, frames, removed) = (self.now, self.frames, self.removed.clone());
        Ok(Saved::V1 { clock, frames, systems, jobs, removed })
    }

    fn load_system(
        &self,
        (name, bytes): (&String, &ByteBuf),
        options: &Options,
        loaded: &mut Loaded,
    ) -> Result<(), SaveError> {
        let Some((position, saving)) = self.systems.saved_as(name) else {
            let hint = nearest(name, self.systems.saved().map(|(_, it)| it.name.as_str()));
            let cause = format!("{hint}. Add it first, with `add_saved_system`");
            return loaded.drop_unknown("system", name, &cause, options);
        };
        let (system, changes) =
            (saving.restore)(bytes, options).map_err(|error| error.in_part("system", name))?;
        loaded.systems.push((position, system));
        loaded.changes.extend(changes);
        Ok(())
    }

    fn load_job(
        &self,
        (name, saved): (&String, &SavedJob),
        options: &Options,
        loaded: &mut Loaded,
    ) -> Result<(), SaveError> {
        let Some(job) = self.known_as(name) else {
            let hint = nearest(name, self.jobs());
            let cause = format!("{hint}. Add it first, or if it was renamed give it `formerly`");
            return loaded.drop_unknown("job", name, &cause, options);
        };
        let mut queue = loaded.jobs.remove(&job.key).map(|it| it.2).unwrap_or_default();
        match (&saved.queue, job.args_type()) {
            (None, _) => {}
            (Some(_), None) => {
                loaded.drop_unknown("one-time job", name, " for its queued runs", options)?;
            }
            (Some(bytes), Some(args)) => {
                let (runs, changes) =
                    (args.restore)(bytes, options).map_err(|error| error.in_part("job", name))?;
                queue.extend(runs);
                loaded.changes.extend(changes);
            }
        }
        loaded.jobs.insert(job.key, (saved.gathered, saved.is_paused, queue));
        Ok(())
    }
}

impl Loaded {
    fn drop_unknown(
        &mut self,
        kind: &'static str,
        name: &str,
        rest: &str,
        options: &Options,
    ) -> Result<(), SaveError> {
        if !options.drops_unknown() {
            let cause = format_args!(
                "the schedule has no {kind} `{name}`{rest}. `Options::drop_unknown` leaves it out"
            );
            return Err(SaveError::new(SaveErrorKind::UnknownName, cause));
        }
        self.changes.push(Change::dropped(kind, name));
        Ok(())
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Saved::V1 { frames, systems, jobs, .. } = &self.0;
        f.debug_struct("Snapshot")
            .field("frames", frames)
            .field("systems", &systems.keys())
            .field("jobs", &jobs.keys())
            .finish_non_exhaustive()
    }
}
