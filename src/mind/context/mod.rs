//! What a hook can see and do.

mod claims;
pub(super) mod clock;
mod requests;
pub(super) mod state;
pub(super) mod task;
