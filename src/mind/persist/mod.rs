//! Saving a mind, registering its types, and standing in for those that are gone.

pub(super) mod records;
pub(super) mod registration;
pub(super) mod saved;
pub(super) mod stand_ins;
