//! Reservations, targets, perception and squads, through the public API.

mod camp;
#[path = "../common/mod.rs"]
mod common;
mod corners;
mod files;
#[path = "../common/forge.rs"]
mod forge;
mod golden;
mod host;
mod meetings;
mod moving;
mod patches;
mod perception;
mod properties;
mod reservations;
mod roles;
mod targets;
