//! Scenes, through the public API.

mod assets;
#[path = "../common/mod.rs"]
mod common;
mod life_cycle;
mod properties;
#[path = "../common/props.rs"]
mod props;
mod time;
mod tree;
