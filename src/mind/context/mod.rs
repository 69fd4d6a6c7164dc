//! What a hook can see and do.

pub(super) mod clock;
mod requests;
pub(super) mod state;
pub(super) mod task;
