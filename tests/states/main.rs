//! Polite stops, nested states and requests, through the public API.

mod arena;
mod charts;
#[path = "../common/mod.rs"]
mod common;
mod golden;
mod nesting;
mod nesting_in_files;
mod properties;
mod requests;
mod stops;
mod stops_in_trees;
mod waits;
