//! The think, and all else that calls hooks.

mod hearing;
mod life_cycle;
mod queue_ops;
mod state_runner;
mod think;
mod transition;
