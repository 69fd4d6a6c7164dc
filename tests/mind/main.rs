//! The life cycle of minds, states and tasks, through the public API.

#[path = "../common/mod.rs"]
mod common;

mod bounds;
mod composites;
mod events;
mod host;
mod limits;
mod properties;
mod registration;
mod restoring;
mod rig;
mod states;
mod tasks;
mod time;
