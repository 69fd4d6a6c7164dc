//! The planner, through the public API.

mod cheapest;
#[path = "../common/mod.rs"]
mod common;
mod files;
mod kitchen;
mod running;
mod stubborn;
