//! Putting a save into a schedule that the game has built.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_bytes::ByteBuf;

use super::args::Queue;
use super::directory::{Listing, Order};
use super::events::{Lists, Removed};
use super::jobs::{Entry, Timing};
use super::links::{self, Mode};
use super::pace::Gathered;
use super::saved::{Basics, SavedJob};
use super::systems::System;
use super::{SavedSchedule, Schedule};
use crate::names::nearest;
use crate::save::{Change, Options, Restored, SaveError, SaveErrorKind};

/// All that a restore will put in place, once none of it has failed.
struct Loaded<'a> {
    systems: Vec<(usize, System)>,
    /// By the number of their origin.
    jobs: BTreeMap<u64, (&'a SavedJob, Queue)>,
    report: Restored<()>,
}

/// The jobs that have, or have had, each name. The cancelled ones come last.
type Known<'a> = BTreeMap<&'a str, Vec<&'a Entry>>;

/// Restoring.
impl Schedule {
    /// Goes on from a save. Build the schedule as it was first: a job or system in the save
    /// that it lacks is an error. After an error it is unchanged.
    ///
    /// A job that a patch has added starts afresh, and such a system keeps its value.
    pub fn restore(&mut self, saved: &SavedSchedule) -> Result<(), SaveError> {
        self.restore_with(saved, &Options::new()).map(drop)
    }

    /// Like [`restore`](Self::restore), with a report of what was dropped or replaced.
    /// [`Options::drop_unknown`] covers jobs and systems too.
    pub fn restore_with(
        &mut self,
        saved: &SavedSchedule,
        options: &Options,
    ) -> Result<Restored<()>, SaveError> {
        let Basics { clock, frames, systems, jobs, cancelled, late_jobs, late_events } =
            &saved.basics;
        let known = self.jobs_by_any_name();
        let mut loaded =
            Loaded { systems: Vec::new(), jobs: BTreeMap::new(), report: Restored::empty() };
        let mode = if options.drops_unknown() { Mode::RestoreAndDrop } else { Mode::Restore };
        let (result, linked) = links::scope(mode, || {
            check_late_jobs(jobs, *late_jobs)?;
            systems.iter().try_for_each(|it| self.load_system(it, options, &mut loaded))?;
            jobs.iter().try_for_each(|it| self.load_job(it, &known, options, &mut loaded))
        });
        let result = result.and_then(|()| linked.map_err(SaveError::incompatible));
        result.map_err(|error| error.during("restore"))?;

        let (late_events, mut removed) =
            (with_current_names(late_events, &known), saved.removed.clone());
        removed.jobs = with_current_names(&removed.jobs, &known);

        // What is replaced is dropped last, as the game's `Drop` may panic.
        (self.now, self.frames) = (*clock, *frames);
        self.recording.iter_mut().for_each(|recording| recording.restored(*clock));
        for (position, system) in &mut loaded.systems {
            std::mem::swap(&mut self.systems.values[*position], system);
        }
        let _queues = std::mem::take(&mut self.post.queues);
        (self.history.cancelled, self.history.late_jobs) = (cancelled.clone(), *late_jobs);
        let _jobs = self.restore_jobs(&mut loaded);

        self.restore_directory(late_events, removed);
        Ok(loaded.report)
    }

    fn jobs_by_any_name(&self) -> Known<'_> {
        let mut known = Known::new();
        for job in self.jobs.values().chain(self.history.dormant.values()) {
            job.names().for_each(|name| known.entry(name).or_default().push(job));
        }
        known
    }

    fn restore_directory(&mut self, late_events: Lists, removed: Removed) {
        let directory = Arc::make_mut(&mut self.directory);
        directory.jobs.clear();
        directory.former_names.clear();
        self.jobs.values().for_each(|job| directory.list(job));
        let takes = |job: &str| directory.jobs.get(job).copied().map(Listing::takes);
        directory.events.restore(late_events, removed, takes);
    }

    /// Returns the jobs that are gone for good.
    fn restore_jobs(&mut self, loaded: &mut Loaded<'_>) -> Vec<Entry> {
        let mut all = Vec::from_iter(std::mem::take(&mut self.history.dormant).into_values());
        all.extend(std::mem::take(&mut self.jobs).into_values());
        let saved = all.iter().filter(|job| loaded.jobs.contains_key(&job.origin.number));
        let mut names = BTreeSet::from_iter(saved.map(|job| job.name.clone()));

        let mut gone = Vec::new();
        for mut job in all {
            if let Some((saved, args)) = loaded.jobs.get_mut(&job.origin.number) {
                // The game has added it for this restore, so it is no part of the set-up.
                job.origin.is_set_up &= saved.late.is_none() || self.is_cancelled(&job);
                job.take_up(saved, args);
                self.post.queues.extend(
                    (job.is_one_time() && !args.is_empty())
                        .then(|| (job.key, std::mem::take(args))),
                );
            } else if self.is_new(&job) && names.insert(job.name.clone()) {
                let order = if job.origin.is_set_up {
                    Order::SetUp(job.origin.number)
                } else {
                    self.next_late()
                };
                job.start_afresh(order);
            } else {
                gone.extend(match job.origin.is_set_up {
                    true => self.history.dormant.insert(job.name.clone(), job),
                    false => Some(job),
                });
                continue;
            }
            self.jobs.insert(job.key, job);
        }
        gone
    }

    /// Whether a job that the save lacks comes from a patch, and not from later in the game.
    fn is_new(&self, job: &Entry) -> bool {
        (job.origin.is_set_up || self.history.recent_jobs.contains(&job.origin.number))
            && !self.is_cancelled(job)
    }

    fn is_cancelled(&self, job: &Entry) -> bool {
        job.names().any(|name| self.history.cancelled.contains(name))
    }

    fn load_system(
        &self,
        (name, bytes): (&String, &ByteBuf),
        options: &Options,
        loaded: &mut Loaded<'_>,
    ) -> Result<(), SaveError> {
        let Some((position, saving)) = self.systems.saved_as(name) else {
            let hint = || nearest(name, self.systems.saved().map(|(_, it)| it.name.as_str()));
            let cause = || format!("{}. Add it first, with `add_saved_system`", hint());
            return loaded.drop_unknown("system", name, &cause, options);
        };
        let system =
            (saving.restore)(bytes, options).map_err(|error| error.in_part("system", name))?;
        loaded.systems.push((position, loaded.report.absorb(system)));
        Ok(())
    }

    fn load_job<'a>(
        &self,
        (name, saved): (&String, &'a SavedJob),
        known: &Known<'_>,
        options: &Options,
        loaded: &mut Loaded<'a>,
    ) -> Result<(), SaveError> {
        let known = known.get(name.as_str()).into_iter().flatten();
        let Some(job) = known.min_by_key(|job| job.origin.is_set_up == saved.late.is_some()) else {
            // The hint visits every job, so it is not made for each job that is dropped.
            let hint = || nearest(name, self.jobs());
            let cause =
                || format!("{}. Add it first, or if it was renamed give it `formerly`", hint());
            return loaded.drop_unknown("job", name, &cause, options);
        };
        let mut queue = loaded.jobs.remove(&job.origin.number).map(|it| it.1).unwrap_or_default();
        match (&saved.args, saved.pace.is_none(), job.is_one_time()) {
            (Some(_), true, false) => {
                loaded.drop_unknown(
                    "one-time job",
                    name,
                    &|| " for its queued runs".into(),
                    options,
                )?;
            }
            (Some(bytes), was_one_time, is_one_time)
                if was_one_time == is_one_time && (is_one_time || !job.args.is_unit()) =>
            {
                let args = (job.args.restore)(bytes, options)
                    .map_err(|error| error.in_part("job", name))?;
                queue.extend(loaded.report.absorb(args));
            }
            _ => {}
        }
        loaded.jobs.insert(job.origin.number, (saved, queue));
        Ok(())
    }
}

/// The jobs of each event in a save, with those that a patch has renamed under their new names.
fn with_current_names(events: &Lists, known: &Known<'_>) -> Lists {
    let current = |name: &String| {
        let jobs = known.get(name.as_str()).into_iter().flatten();
        jobs.map(|job| &job.name).min_by_key(|&own| own != name).unwrap_or(name).clone()
    };
    events.iter().map(|(event, jobs)| (event.clone(), jobs.iter().map(current).collect())).collect()
}

fn check_late_jobs(jobs: &BTreeMap<String, SavedJob>, count: u64) -> Result<(), SaveError> {
    let mut seen = BTreeSet::new();
    let mut places = jobs.values().filter_map(|job| job.late);
    let is_sound = count < u64::MAX / 2 && places.all(|place| place < count && seen.insert(place));
    if is_sound {
        Ok(())
    } else {
        Err(SaveError::incompatible("its jobs are in no possible order"))
    }
}

impl Entry {
    fn start_afresh(&mut self, order: Order) {
        (self.key.order, self.is_paused) = (order, self.origin.is_paused);
        (self.gathered, self.last_frame) = (Gathered::default(), 0);
        if let (Timing::Recurring(pace, _), Some(first)) = (&mut self.timing, self.origin.pace) {
            *pace = first;
        }
    }

    /// A recurring job swaps its arguments for those in `args`.
    fn take_up(&mut self, saved: &SavedJob, args: &mut Queue) {
        self.start_afresh(saved.late.map_or(Order::SetUp(self.origin.number), Order::Late));
        self.is_paused = saved.is_paused;
        let Timing::Recurring(pace, own_args) = &mut self.timing else { return };
        args.front_mut().into_iter().for_each(|args| std::mem::swap(args, own_args));
        *pace = saved.pace.filter(|_| saved.late.is_some()).unwrap_or(*pace);
        // What was gathered for another period would arrive as one huge `dt`.
        if saved.pace == Some(*pace) {
            self.gathered = saved.gathered;
        }
    }
}

impl Loaded<'_> {
    fn drop_unknown(
        &mut self,
        kind: &'static str,
        name: &str,
        rest: &dyn Fn() -> String,
        options: &Options,
    ) -> Result<(), SaveError> {
        if !options.drops_unknown() {
            let rest = rest();
            let cause = format_args!(
                "the schedule has no {kind} `{name}`{rest}. `Options::drop_unknown` leaves it out"
            );
            return Err(SaveError::new(SaveErrorKind::UnknownName, cause));
        }
        self.report.changes.push(Change::dropped(kind, name));
        Ok(())
    }
}
