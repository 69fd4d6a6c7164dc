//! The jobs of a schedule: checking and adding them, and the host's requests to them.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use smallvec::SmallVec;

use super::function::{ArgsType, Call, JobArgs, Need, Payload};
use super::job::{Gathered, Pace, Until};
use super::requests::{Change, MAX_QUEUED};
use super::{Job, JobContext, Schedule, ScheduleError};
use crate::names::short_type_name;

/// A job's place in the serial order. Only a restore changes it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct JobKey {
    pub(super) stage: usize,
    pub(super) order: Order,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Order {
    SetUp(u64),
    Late(u64),
}

/// Jobs and events that are added before the first frame are the **set-up**. They are code, so a
/// patch may change them. Those that are added **late** are part of the game's state, and are saved.
#[derive(Default)]
pub(super) struct History {
    /// The set-up jobs that have been cancelled.
    pub(super) cancelled: BTreeSet<String>,
    /// Their functions by name, for a restore to an earlier moment.
    pub(super) dormant: BTreeMap<String, Entry>,
    pub(super) late_jobs: u64,
    jobs_ever_added: u64,
    /// What has been added since the last update. A restore keeps it, as the game may have added it
    /// just for that restore.
    pub(super) recent_jobs: BTreeSet<u64>,
}

/// A job as it was added to this schedule, whatever has been restored into it since.
pub(super) struct Origin {
    pub(super) number: u64,
    pub(super) is_set_up: bool,
    pub(super) is_paused: bool,
    pub(super) pace: Option<Pace>,
}

/// A job that has been checked against its schedule.
pub(super) struct Entry {
    pub(super) key: JobKey,
    /// The stage before which it must be over. It may be beyond the last.
    pub(super) end: usize,
    pub(super) origin: Origin,
    /// `None` for a one-time job.
    pub(super) pace: Option<Pace>,
    pub(super) args: ArgsType,
    /// What a recurring job is given in each run.
    pub(super) own_args: Payload,
    pub(super) gathered: Gathered,
    pub(super) is_paused: bool,
    /// The last frame in which it was due, for the recorder.
    pub(super) last_frame: u64,
    pub(super) wiring: Wiring,
    pub(super) call: Call,
    pub(super) name: String,
    pub(super) former_names: Vec<String>,
}

/// What goes into each of a function's parameters, by their positions.
#[derive(Default)]
pub(super) struct Wiring {
    /// Sorted by system.
    pub(super) borrows: SmallVec<[Borrow; 2]>,
    pub(super) context: Option<usize>,
    pub(super) args: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Borrow {
    pub(super) system: usize,
    pub(super) parameter: u8,
    pub(super) is_write: bool,
}

/// Jobs.
impl Schedule {
    /// Adds a job. Its stages and systems must have been added, and its name must be free.
    pub fn add_job(&mut self, job: Job) -> Result<(), ScheduleError> {
        let mut names = std::iter::once(&job.name).chain(&job.former_names);
        if let Some(name) = names.find(|name| self.directory.is_taken(name)) {
            return Err(ScheduleError::duplicate("job", name));
        }
        let name = job.name.clone();
        let mut entry = self.check(job).map_err(|cause| ScheduleError::bad_job(&name, cause))?;
        self.history.jobs_ever_added += 1;
        if entry.origin.is_set_up {
            self.history.cancelled.remove(&name);
            self.history.dormant.remove(&name);
        } else {
            entry.key.order = Order::Late(self.next_late());
            self.history.recent_jobs.insert(entry.origin.number);
        }
        Arc::make_mut(&mut self.directory).add_job(&entry);
        self.jobs.insert(entry.key, entry);
        Ok(())
    }

    /// Queues a run of a one-time job, for the next frame. A job with no `Args` takes `()`.
    pub fn dispatch(&mut self, job: &str, args: impl JobArgs) -> Result<(), ScheduleError> {
        self.queue_all(&[self.directory.dispatch(job, args)?])
    }

    /// [Dispatches](Self::dispatch) every job of an event.
    pub fn raise(&mut self, event: &str, payload: impl JobArgs) -> Result<(), ScheduleError> {
        self.queue_all(&self.directory.raise(event, payload)?)
    }

    /// Stops a job from running. Its counter and timer stand still, and its queue waits.
    pub fn pause(&mut self, job: &str) -> Result<(), ScheduleError> {
        self.directory.job(job).map(|key| self.change(key, Change::Pause))
    }

    /// Undoes [`pause`](Self::pause).
    pub fn resume(&mut self, job: &str) -> Result<(), ScheduleError> {
        self.directory.job(job).map(|key| self.change(key, Change::Resume))
    }

    /// Takes away a job with its queue. Events pass over it.
    pub fn cancel(&mut self, job: &str) -> Result<(), ScheduleError> {
        self.directory.job(job).map(|key| self.change(key, Change::Cancel))
    }

    /// The names of the jobs, in the serial order.
    pub fn jobs(&self) -> impl ExactSizeIterator<Item = &str> {
        self.jobs.values().map(|job| job.name.as_str())
    }

    /// Whether a job is paused, or `None` if there is no such job.
    pub fn is_paused(&self, job: &str) -> Option<bool> {
        Some(self.jobs.get(&self.directory.find(job)?)?.is_paused)
    }

    /// How many runs of a job are queued, or `None` if there is no such job.
    pub fn queued(&self, job: &str) -> Option<usize> {
        Some(self.queues.len_of(self.directory.find(job)?))
    }

    pub(super) fn next_late(&mut self) -> u64 {
        self.history.late_jobs += 1;
        self.history.late_jobs - 1
    }

    pub(super) fn change(&mut self, key: JobKey, change: Change) {
        let Some(job) = self.jobs.get_mut(&key) else { return };
        match change {
            Change::Pause => job.is_paused = true,
            Change::Resume => job.is_paused = false,
            Change::Cancel => self.cancel_at(key),
        }
    }

    fn cancel_at(&mut self, key: JobKey) {
        // Both are dropped last, as the game's `Drop` may panic.
        let Some(job) = self.jobs.remove(&key) else { return };
        let _queue = self.queues.waiting.remove(&key);
        Arc::make_mut(&mut self.directory).remove_job(&job);
        if let Order::SetUp(_) = key.order {
            self.history.cancelled.insert(job.name.clone());
        }
        if job.origin.is_set_up {
            self.history.dormant.insert(job.name.clone(), job);
        }
    }

    fn queue_all(&mut self, runs: &[(JobKey, Payload)]) -> Result<(), ScheduleError> {
        if let Some((job, _)) = runs.iter().find(|(job, _)| self.queues.len_of(*job) >= MAX_QUEUED)
        {
            let cause = format_args!("its queue is full, with {MAX_QUEUED} runs");
            return Err(ScheduleError::bad_job(&self.jobs[job].name, cause));
        }
        runs.iter().for_each(|(job, args)| self.queues.push(*job, Arc::clone(args)));
        Ok(())
    }

    fn check(&self, job: Job) -> Result<Entry, String> {
        let stage = self.find_stage(&job.stage)?;
        let end = match &job.until {
            Until::NextStage => stage + 1,
            Until::Stage(name) => self.find_stage(name)?,
            Until::FrameEnds => usize::MAX,
        };
        if end <= stage {
            let (start, end) = (&job.stage, &self.stages[end]);
            return Err(format!("it cannot start in `{start}` and be over before `{end}`"));
        }
        let (wiring, args) = self.wire(&job.needs)?;
        let pace = job.pace(args)?;
        let number = self.history.jobs_ever_added;
        Ok(Entry {
            key: JobKey { stage, order: Order::SetUp(number) },
            end,
            origin: Origin { number, is_set_up: self.frames == 0, is_paused: job.is_paused, pace },
            pace,
            args,
            own_args: job.args.map_or_else(|| Arc::new(()) as Payload, |(value, _)| value),
            gathered: Gathered::default(),
            is_paused: job.is_paused,
            last_frame: 0,
            wiring,
            call: job.call,
            name: job.name,
            former_names: job.former_names,
        })
    }

    fn wire(&self, needs: &[Need]) -> Result<(Wiring, ArgsType), String> {
        let (mut wiring, mut wanted) = (Wiring::default(), ArgsType::of::<()>());
        for (position, &need) in needs.iter().enumerate() {
            let (is_repeat, rust_name) = match need {
                Need::Args(args) => {
                    wanted = args;
                    (wiring.args.replace(position).is_some(), "Args")
                }
                Need::Borrow { id, rust_name, .. } if id == TypeId::of::<JobContext>() => {
                    (wiring.context.replace(position).is_some(), rust_name)
                }
                Need::Borrow { id, rust_name, is_write } => {
                    let system = self.find_system(id, rust_name).map_err(|it| it.to_string())?;
                    let is_repeat = wiring.borrows.iter().any(|other| other.system == system);
                    wiring.borrows.push(Borrow { system, parameter: position as u8, is_write });
                    (is_repeat, rust_name)
                }
            };
            if is_repeat {
                return Err(format!("it borrows `{}` twice", short_type_name(rust_name)));
            }
        }
        wiring.borrows.sort_by_key(|borrow| borrow.system);
        Ok((wiring, wanted))
    }
}

impl Entry {
    pub(super) fn is_one_time(&self) -> bool {
        self.pace.is_none()
    }

    /// Its name, and then those that it had.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.former_names).map(String::as_str)
    }
}
