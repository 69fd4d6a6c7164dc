//! A runtime for game AI. In order of rank it is exact (a restored game goes on as if it had
//! never stopped), small to learn, fast, and tied to no engine.
//!
//! ```
//! use npc_mind::prelude::*;
//! use serde::{Deserialize, Serialize};
//! use std::time::Duration;
//!
//! struct Castle;
//! impl Game for Castle {
//!     type Owner<'a> = i32; // what the game lends for one think: here, a position
//!     type Memory = ();
//!     type Event = ();
//! }
//!
//! #[derive(Clone, Serialize, Deserialize)]
//! struct Walk { to: i32 }
//! register_task!(Castle, Walk);
//!
//! impl Task<Castle> for Walk {
//!     fn perform(&mut self, cx: &mut TaskContext<Castle>) -> Status {
//!         *cx.owner += (self.to - *cx.owner).signum();
//!         if *cx.owner == self.to { Status::Done } else { Status::Running }
//!     }
//! }
//!
//! #[derive(Clone, Serialize, Deserialize)]
//! struct Patrol;
//! register_state!(Castle, Patrol);
//!
//! impl State<Castle> for Patrol {
//!     fn init(&mut self, cx: &mut StateContext<Castle>) {
//!         cx.queue_task(Subsystem::MOVEMENT, Walk { to: 5 });
//!     }
//! }
//!
//! let (mut mind, mut x) = (Mind::new(Patrol, 42), 0);
//! mind.think(&mut x, Duration::from_millis(16));
//! let mut restored = Mind::<Castle>::restore(&mind.save()?)?;
//! restored.think(&mut x, Duration::from_millis(16));
//! assert_eq!(x, 2);
//! # Ok::<(), npc_mind::SaveError>(())
//! ```
//!
//! Each agent has a [`Mind`]. It holds a stack of [`State`]s, and the top one fills a queue of
//! [`Task`]s for each [`Subsystem`]. The subsystems take turns. [`Game`] names your own types,
//! a [`Crowd`] runs many minds, a [`Scene`] and [`Triggers`] hold the rest of a level's logic, a
//! [`Schedule`] runs the frame, [`save`] stores whole games, and a [`Recorder`] shows what happened.

// Not `forbid`, which rejects the `allow` inside `smallbox!`. CI checks that nothing else lifts it.
#![deny(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations, unreachable_pub)]

mod address;
mod any_box;
pub mod behaviour;
pub mod crowd;
#[cfg(feature = "data")]
pub mod data;
mod datum;
mod generator;
mod ids;
#[cfg(feature = "inspect")]
mod inspect;
mod kept_name;
#[cfg(feature = "live")]
pub mod live;
#[cfg(any(feature = "data", feature = "inspect"))]
mod mermaid;
mod mind;
mod names;
pub mod plan;
mod prefetch;
mod registry;
pub mod reserve;
pub mod save;
pub mod scene;
pub mod schedule;
pub mod testing;
mod time;
mod trace;
pub mod trigger;

pub use crowd::Crowd;
pub use generator::Generator;
#[cfg(feature = "inspect")]
pub use inspect::LogTail;
pub use mind::{
    Address, BoxedState, BoxedTask, Delivery, FinishedTask, Game, Line, Listening, Mail, Meanwhile,
    Mind, Nesting, Outcome, RegisteredState, RegisteredTask, Reply, Request, State, StateChange,
    StateContext, StateView, Status, Stop, StopWhen, Subsystem, Suspension, Task, TaskContext,
    TaskView, Ticket, Turns,
};
/// The version of `rand` whose traits [`Generator`] implements.
pub use rand;
pub use registry::Registry;
#[doc(no_inline)]
pub use save::SaveError;
pub use save::record::RegistryError;
pub use scene::Scene;
pub use schedule::Schedule;
pub use trace::{Recorder, Shape};
pub use trigger::Triggers;

/// What a file of tasks and states needs: `use npc_mind::prelude::*;`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::rand::RngExt;
    #[doc(no_inline)]
    pub use crate::{
        FinishedTask, Game, Mind, Outcome, State, StateContext, Status, Subsystem, Task,
        TaskContext, register_state, register_task,
    };
}

/// What the macros expand to. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use inventory::submit;
    pub use serde;

    pub use crate::behaviour::{RegisteredCondition, RegisteredScorer, RegisteredSource};
    pub use crate::names::default_name;
    pub use crate::registry::{DefaultOf, NoDefault, Submission};
    pub use crate::save::record::versioned::{
        Migration, Versioned, load_versioned, save_versioned, versions_rise,
    };
    pub use crate::scene::{BoxedObject, RegisteredObject};
    pub use crate::trigger::{BoxedAction, RegisteredAction};
    pub use crate::{RegisteredState, RegisteredTask};
}

/// Adds the ready-made types to a game's registry.
fn add_ready_made<G: Game>(registry: &mut Registry<G>) {
    behaviour::register(registry);
    registry.add_state::<testing::Holder<G>>();
}

/// The code in the README and in `docs/` runs with the doc tests. The tutorial's is whole files, which `tests/outside` builds.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[cfg(all(feature = "data", feature = "inspect"))]
    #[doc = include_str!("../docs/recipes.md")]
    struct Recipes;
    #[doc = include_str!("../docs/tasks-and-states.md")]
    struct TasksAndStates;
    #[doc = include_str!("../docs/trees.md")]
    struct Trees;
    #[doc = include_str!("../docs/nested-states.md")]
    struct NestedStates;
    #[doc = include_str!("../docs/stopping.md")]
    struct Stopping;
    #[doc = include_str!("../docs/requests.md")]
    struct Requests;
    #[doc = include_str!("../docs/reservations.md")]
    struct Reservations;
    #[doc = include_str!("../docs/targets.md")]
    struct Targets;
    #[doc = include_str!("../docs/perception.md")]
    struct Perception;
    #[doc = include_str!("../docs/squads.md")]
    struct Squads;
    #[doc = include_str!("../docs/planner.md")]
    struct Planner;
    #[doc = include_str!("../docs/behaviour.md")]
    struct Behaviour;
    #[cfg(feature = "data")]
    #[doc = include_str!("../docs/data-files.md")]
    struct DataFiles;
    #[cfg(feature = "data")]
    #[doc = include_str!("../docs/parameters.md")]
    struct Parameters;
    #[cfg(feature = "data")]
    #[doc = include_str!("../docs/level-files.md")]
    struct LevelFiles;
    #[cfg(feature = "data")]
    #[doc = include_str!("../docs/editor-support.md")]
    struct EditorSupport;
    #[doc = include_str!("../docs/scenes.md")]
    struct Scenes;
    #[doc = include_str!("../docs/triggers.md")]
    struct Triggers;
    #[doc = include_str!("../docs/crowds.md")]
    struct Crowds;
    #[doc = include_str!("../docs/schedule.md")]
    struct Schedule;
    #[doc = include_str!("../docs/embedding.md")]
    struct Embedding;
    #[cfg(feature = "inspect")]
    #[doc = include_str!("../docs/inspecting.md")]
    struct Inspecting;
    #[cfg(feature = "live")]
    #[doc = include_str!("../docs/debugger.md")]
    struct Debugger;
    #[doc = include_str!("../docs/saving.md")]
    struct Saving;
    #[doc = include_str!("../docs/patching.md")]
    struct Patching;
    #[doc = include_str!("../docs/testing.md")]
    struct Testing;
}
