//! Helpers for a game's own tests.
//!
//! [`Harness`] drives one task or state and records its hooks. [`check_restore`] proves that a
//! scenario goes on exactly after a restore, or says where it does not.

mod checker;
mod harness;

pub use checker::{Drift, DriftKind, check_restore, check_schedule};
pub use harness::Harness;
pub(crate) use harness::Holder;
