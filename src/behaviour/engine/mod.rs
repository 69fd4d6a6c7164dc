//! What runs every composite, in a named tree or by itself.
//!
//! A [`Plan`] is a definition: shared, and never changed once it runs. A [`Run`] is one agent's
//! progress through it. A composite by itself is a plan of one node, whose children are all tasks.
//! A named tree is a plan of many. Either way a [`Turn`] walks it, and calls the logic in `nodes/`.
//!
//! Only `plan.rs`, `run.rs` and `composite.rs` are generic over the game, so a game compiles
//! nothing for each kind of node.

mod composite;
mod fate;
mod plan;
mod progress;
mod run;
mod shortcut;
mod steps;
mod stopping;
mod telling;
mod turn;
mod wire;

pub(super) use composite::{Composite, register};
pub(super) use plan::{Parts, Plan};
pub(super) use progress::{Entries, State};
pub(super) use run::Run;
pub(super) use steps::{Params, ROOT, Role, Step, StepId, Steps, Unsaved};
#[cfg(feature = "data")]
pub(crate) use telling::as_written;
pub(super) use turn::{Passes, Question, Turn};
pub(super) use {composite::Kind, fate::Fate};
