//! The ready-made behaviour, through the public API.

mod alertness;
mod barks;
#[path = "../common/mod.rs"]
mod common;
mod composites;
#[path = "../common/forge.rs"]
mod forge;
mod hearing;
mod life_cycle;
mod nodes;
mod panics;
mod patches;
mod properties;
#[path = "../common/stage.rs"]
mod stage;
mod time;
mod timers;
mod trees;
mod utility;
