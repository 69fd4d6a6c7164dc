//! Crowds, through the public API.

mod agents;
mod allocations;
mod budget;
#[path = "../common/mod.rs"]
mod common;
mod engines;
mod exactness;
mod limits;
mod mail;
mod pacing;
mod panics;
mod restoring;
mod town;
