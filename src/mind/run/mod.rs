//! The think, and all else that calls hooks.

pub(super) mod queue_ops;
pub(super) mod state_runner;
pub(super) mod think;
pub(super) mod transition;
pub(super) mod turn;
