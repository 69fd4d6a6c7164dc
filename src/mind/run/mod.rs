//! The think, and all else that calls hooks.

pub(super) mod alarm;
mod hearing;
mod holders;
mod life_cycle;
mod nested;
mod queue_ops;
mod replies;
mod state_runner;
pub(super) mod stopping;
mod think;
mod transition;
mod verdicts;
mod waiting;
