//! What a hook can see and do.

mod claims;
pub(super) mod clock;
mod recording;
mod requests;
pub(super) mod state;
pub(super) mod task;
