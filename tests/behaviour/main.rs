//! The ready-made behaviour, through the public API.

mod alertness;
mod barks;
#[path = "../common/mod.rs"]
mod common;
mod composites;
#[path = "../common/forge.rs"]
mod forge;
mod life_cycle;
mod panics;
mod patches;
mod properties;
#[path = "../common/stage.rs"]
mod stage;
mod timers;
mod utility;
