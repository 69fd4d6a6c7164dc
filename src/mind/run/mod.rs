//! The think, and all else that calls hooks.

mod hearing;
mod life_cycle;
mod nested;
mod queue_ops;
mod replies;
mod state_runner;
pub(super) mod stopping;
mod think;
mod transition;
mod waiting;
