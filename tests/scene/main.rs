//! Scenes, through the public API.

mod assets;
#[path = "../common/mod.rs"]
mod common;
mod handing_back;
mod life_cycle;
mod properties;
#[path = "../common/props.rs"]
mod props;
mod random;
mod time;
mod tree;
