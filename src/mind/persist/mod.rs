//! Saving a mind, registering its types, and standing in for those that are gone.

mod direct;
mod extras;
mod pending;
pub(super) mod records;
pub(super) mod registration;
pub(super) mod saved;
pub(super) mod stand_ins;
pub(super) mod wire;
