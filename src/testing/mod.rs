//! Helpers for a game's own tests.
//!
//! [`Harness`] drives one task or state and records its hooks. [`check_restore`] proves that a
//! scenario goes on exactly after a restore, or says where it does not. [`check_old_save`] proves
//! that a save from a shipped build still loads.

mod checker;
mod harness;
mod old_saves;

pub use checker::{Drift, DriftKind, check_restore, check_schedule};
pub use harness::Harness;
pub(crate) use harness::Holder;
pub use old_saves::{check_old_save, check_old_schedule};
