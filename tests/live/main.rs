//! The live debugger, driven over HTTP as its page drives it.

#[path = "../common/mod.rs"]
mod common;
mod game;
mod guards;
mod pausing;
mod rewinding;
mod session;
mod watching;
