//! The frame loop for a game with no ECS: systems, stages, and jobs that run in parallel by the
//! data that they touch.
//!
//! ```
//! use npc_mind::schedule::{GAMEPLAY, Job, Schedule};
//! use std::time::Duration;
//!
//! struct Wind(i32);
//! struct Clouds(Vec<i32>);
//!
//! impl Clouds {
//!     fn drift(&mut self, wind: &Wind) { // writes `Clouds` and reads `Wind`
//!         self.0.iter_mut().for_each(|x| *x += wind.0);
//!     }
//! }
//!
//! let mut schedule = Schedule::with_usual_stages();
//! schedule.add_system(Wind(2))?;
//! schedule.add_system(Clouds(vec![0, 10]))?;
//! schedule.add_job(Job::recurring("drift", GAMEPLAY, Clouds::drift))?;
//!
//! schedule.update_parallel(Duration::from_millis(16))?;
//! assert_eq!(schedule.system::<Clouds>().unwrap().0, [2, 12]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod directory;
mod entities;
mod error;
mod frame;
mod function;
mod handle;
mod job;
mod jobs;
mod links;
#[cfg(feature = "parallel")]
mod parallel;
mod plan;
mod recording;
mod requests;
mod restore;
mod saved;
mod systems;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use directory::Directory;
pub use entities::{Entities, EntityKey};
pub use error::{Failure, FrameError, ScheduleError};
pub use frame::Report;
pub use function::{Args, JobArgs, JobFn};
pub use handle::{EntityId, Handle};
pub use job::Job;
use jobs::{Entry, History, JobKey};
pub use requests::JobContext;
use requests::Queues;
pub use saved::SavedSchedule;
use systems::{Store, System};

use crate::names::nearest;
use crate::time::Nanos;

/// The first of the [usual stages](Schedule::with_usual_stages).
pub const FRAME_BEGIN: &str = "frame begin";
/// The second of the [usual stages](Schedule::with_usual_stages).
pub const GAMEPLAY: &str = "gameplay";
/// The third of the [usual stages](Schedule::with_usual_stages).
pub const RENDER: &str = "render";
/// The last of the [usual stages](Schedule::with_usual_stages).
pub const FRAME_END: &str = "frame end";

/// Systems, and the jobs that run on them in each frame.
///
/// The **serial order** of jobs is by the stage in which they start, and then the order added.
/// Every frame gives the result of that order, on any number of threads.
#[derive(Default)]
pub struct Schedule {
    now: Nanos,
    frames: u64,
    stages: Vec<String>,
    systems: Vec<System>,
    stores: Vec<Store>,
    /// In the serial order.
    jobs: BTreeMap<JobKey, Entry>,
    history: History,
    directory: Arc<Directory>,
    queues: Queues,
    recording: Option<recording::Recording>,
}

impl Schedule {
    /// A schedule with no stages, systems or jobs.
    pub fn new() -> Self {
        Self::default()
    }

    /// A schedule with the stages [`FRAME_BEGIN`], [`GAMEPLAY`], [`RENDER`] and [`FRAME_END`].
    pub fn with_usual_stages() -> Self {
        let stages = [FRAME_BEGIN, GAMEPLAY, RENDER, FRAME_END].map(String::from).into();
        Self { stages, ..Self::new() }
    }

    /// Adds a stage after all the others.
    pub fn add_stage(&mut self, name: impl Into<String>) -> Result<(), ScheduleError> {
        let name = name.into();
        if self.stages.contains(&name) {
            return Err(ScheduleError::duplicate("stage", &name));
        }
        self.stages.push(name);
        Ok(())
    }

    /// The stages, in order.
    pub fn stages(&self) -> impl ExactSizeIterator<Item = &str> {
        self.stages.iter().map(String::as_str)
    }

    /// The clock: the sum of the `dt` of every update so far.
    pub fn now(&self) -> Duration {
        self.now.into()
    }

    /// The number of the last frame, from 1: how many updates there have been.
    pub fn frame(&self) -> u64 {
        self.frames
    }

    fn find_stage(&self, name: &str) -> Result<usize, String> {
        self.stages().position(|stage| stage == name).ok_or_else(|| {
            let hint = nearest(name, self.stages());
            format!("there is no stage `{name}`{hint}; add it with `add_stage`")
        })
    }
}

impl fmt::Debug for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schedule")
            .field("stages", &self.stages)
            .field("jobs", &Vec::from_iter(self.jobs()))
            .field("now", &self.now())
            .finish_non_exhaustive()
    }
}
