//! Putting a save into a schedule that the game has built.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::directory::{Lists, Removed};
use super::function::Queue;
use super::job::Gathered;
use super::jobs::{Entry, Order};
use super::links::{self, Mode};
use super::saved::{Saved, SavedJob};
use super::systems::Value;
use super::{SavedSchedule, Schedule};
use crate::names::nearest;
use crate::save::{Change, Options, Restored, SaveError, SaveErrorKind};

/// Loads all that a restore will put in place, so that a failure leaves the schedule unchanged.
struct Loader<'a, 'saved> {
    schedule: &'a Schedule,
    options: &'a Options,
    /// The jobs that have, or have had, each name. The cancelled ones come last.
    known: BTreeMap<&'a str, Vec<&'a Entry>>,
    systems: Vec<(usize, Value)>,
    jobs: LoadedJobs<'saved>,
    report: Restored<()>,
}

/// What the save holds of each job, by the number of its origin.
type LoadedJobs<'saved> = BTreeMap<u64, (&'saved SavedJob, Queue)>;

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
        let (Saved::V1 { clock, frames, systems, jobs, cancelled, late_jobs, late_events }
        | Saved::V2 { clock, frames, systems, jobs, cancelled, late_jobs, late_events, .. }) =
            &saved.0;
        let mut loader = Loader::new(self, options);
        let mode = if options.drops_unknown() { Mode::RestoreAndDrop } else { Mode::Restore };
        let (result, linked) = links::scope(mode, || {
            check_late_jobs(jobs, *late_jobs)?;
            systems.iter().try_for_each(|(name, bytes)| loader.load_system(name, bytes))?;
            jobs.iter().try_for_each(|(name, job)| loader.load_job(name, job))
        });
        let result = result.and_then(|()| linked.map_err(SaveError::incompatible));
        result.map_err(|error| error.during("restore"))?;

        let late_events = loader.with_current_names(late_events);
        let removed = match &saved.0 {
            Saved::V1 { .. } => Removed::default(),
            Saved::V2 { removed: Removed { events, jobs }, .. } => {
                Removed { events: events.clone(), jobs: loader.with_current_names(jobs) }
            }
        };
        let Loader { mut systems, mut jobs, report, .. } = loader;

        // What is replaced is dropped last, as the game's `Drop` may panic.
        (self.now, self.frames) = (*clock, *frames);
        self.recording.iter_mut().for_each(|recording| recording.restored(*clock));
        for (position, value) in &mut systems {
            std::mem::swap(&mut self.systems[*position].value, value);
        }
        let _queues = std::mem::take(&mut self.queues.waiting);
        (self.history.cancelled, self.history.late_jobs) = (cancelled.clone(), *late_jobs);
        let _jobs = self.restore_jobs(&mut jobs);
        Arc::make_mut(&mut self.directory).restore(&self.jobs, late_events, removed);
        Ok(report)
    }

    /// Returns the jobs that are gone for good.
    fn restore_jobs(&mut self, loaded: &mut LoadedJobs<'_>) -> Vec<Entry> {
        let mut all = Vec::from_iter(std::mem::take(&mut self.history.dormant).into_values());
        all.extend(std::mem::take(&mut self.jobs).into_values());
        let saved = all.iter().filter(|job| loaded.contains_key(&job.origin.number));
        let mut names = BTreeSet::from_iter(saved.map(|job| job.name.clone()));

        let mut gone = Vec::new();
        for mut job in all {
            if let Some((saved, args)) = loaded.get_mut(&job.origin.number) {
                // The game has added it for this restore, so it is no part of the set-up.
                job.origin.is_set_up &= saved.late.is_none() || self.is_cancelled(&job);
                job.take_up(saved, args);
                if job.is_one_time() && !args.is_empty() {
                    self.queues.waiting.insert(job.key, std::mem::take(args));
                }
            } else if self.is_new(&job) && names.insert(job.name.clone()) {
                job.start_afresh((!job.origin.is_set_up).then(|| self.next_late()));
            } else if job.origin.is_set_up {
                gone.extend(self.history.dormant.insert(job.name.clone(), job));
                continue;
            } else {
                gone.push(job);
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
}

impl<'a, 'saved> Loader<'a, 'saved> {
    fn new(schedule: &'a Schedule, options: &'a Options) -> Self {
        let mut known = BTreeMap::<_, Vec<_>>::new();
        for job in schedule.jobs.values().chain(schedule.history.dormant.values()) {
            job.names().for_each(|name| known.entry(name).or_default().push(job));
        }
        let report = Restored::empty();
        Self { schedule, options, known, systems: Vec::new(), jobs: BTreeMap::new(), report }
    }

    fn load_system(&mut self, name: &str, bytes: &[u8]) -> Result<(), SaveError> {
        let mut systems = self.schedule.saved_systems();
        let Some((position, saving)) = systems.find(|(_, saving)| saving.name == name) else {
            return self.drop_unknown("system", name, |schedule| {
                let hint = nearest(name, schedule.saved_systems().map(|(_, it)| it.name.as_str()));
                format!("{hint}. Add it first, with `add_saved_system`")
            });
        };
        let system = (saving.restore)(bytes, self.options);
        let system = system.map_err(|error| error.in_part("system", name))?;
        self.systems.push((position, self.report.absorb(system)));
        Ok(())
    }

    fn load_job(&mut self, name: &str, saved: &'saved SavedJob) -> Result<(), SaveError> {
        let known = self.known.get(name).into_iter().flatten();
        let Some(&job) = known.min_by_key(|job| job.origin.is_set_up == saved.late.is_some())
        else {
            return self.drop_unknown("job", name, |schedule| {
                let hint = nearest(name, schedule.jobs());
                format!("{hint}. Add it first, or if it was renamed give it `formerly`")
            });
        };
        let mut queue = self.jobs.remove(&job.origin.number).map(|it| it.1).unwrap_or_default();
        if let Some(bytes) = &saved.args {
            let (was_one_time, is_one_time) = (saved.pace.is_none(), job.is_one_time());
            if was_one_time && !is_one_time {
                self.drop_unknown("one-time job", name, |_| " for its queued runs".into())?;
            } else if was_one_time == is_one_time && (is_one_time || !job.args.is_unit()) {
                let args = (job.args.restore)(bytes, self.options);
                queue.extend(self.report.absorb(args.map_err(|it| it.in_part("job", name))?));
            }
        }
        self.jobs.insert(job.origin.number, (saved, queue));
        Ok(())
    }

    /// `advice` may visit every job, so it is not called for each one that is dropped.
    fn drop_unknown(
        &mut self,
        kind: &'static str,
        name: &str,
        advice: impl FnOnce(&Schedule) -> String,
    ) -> Result<(), SaveError> {
        if !self.options.drops_unknown() {
            let advice = advice(self.schedule);
            let cause = format_args!(
                "the schedule has no {kind} `{name}`{advice}. `Options::drop_unknown` leaves it out"
            );
            return Err(SaveError::new(SaveErrorKind::UnknownName, cause));
        }
        self.report.changes.push(Change::dropped(kind, name));
        Ok(())
    }

    /// The jobs of each event in a save, with those that a patch has renamed under their new names.
    fn with_current_names(&self, events: &Lists) -> Lists {
        let current = |name: &String| {
            let jobs = self.known.get(name.as_str()).into_iter().flatten();
            jobs.map(|job| &job.name).min_by_key(|&own| own != name).unwrap_or(name).clone()
        };
        let rename = |jobs: &BTreeSet<String>| jobs.iter().map(current).collect();
        events.iter().map(|(event, jobs)| (event.clone(), rename(jobs))).collect()
    }
}

fn check_late_jobs(jobs: &BTreeMap<String, SavedJob>, count: u64) -> Result<(), SaveError> {
    let mut seen = BTreeSet::new();
    let mut places = jobs.values().filter_map(|job| job.late);
    if count < u64::MAX / 2 && places.all(|place| place < count && seen.insert(place)) {
        return Ok(());
    }
    Err(SaveError::incompatible("its jobs are in no possible order"))
}

impl Entry {
    /// `late` is its place among the late jobs, if it is one.
    fn start_afresh(&mut self, late: Option<u64>) {
        self.key.order = late.map_or(Order::SetUp(self.origin.number), Order::Late);
        (self.is_paused, self.pace) = (self.origin.is_paused, self.origin.pace);
        (self.gathered, self.last_frame) = (Gathered::default(), 0);
    }

    /// A recurring job swaps its arguments for those in `args`.
    fn take_up(&mut self, saved: &SavedJob, args: &mut Queue) {
        self.start_afresh(saved.late);
        self.is_paused = saved.is_paused;
        let Some(pace) = &mut self.pace else { return };
        args.front_mut().into_iter().for_each(|args| std::mem::swap(args, &mut self.own_args));
        *pace = saved.pace.filter(|_| saved.late.is_some()).unwrap_or(*pace);
        // What was gathered for another period would arrive as one huge `dt`.
        if saved.pace == Some(*pace) {
            self.gathered = saved.gathered;
        }
    }
}
