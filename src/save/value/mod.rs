//! Comparing and showing saved values, without the game's types.

pub(super) mod change_detector;
pub(crate) mod difference;
pub(crate) mod show;
