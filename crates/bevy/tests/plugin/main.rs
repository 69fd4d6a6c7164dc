//! The plugin in headless apps.

mod data;
mod debugger;
mod game;
mod life_cycle;
mod logs;
mod saving;
mod thinking;
