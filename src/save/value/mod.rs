//! Comparing and showing saved values, without the game's types.

pub(super) mod change_detector;
pub(crate) mod difference;
pub(super) mod hash;
pub(crate) mod show;
