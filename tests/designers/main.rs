//! Parameters, bindings, expressions and variables in data files, through the public API.

mod bindings;
#[path = "../common/mod.rs"]
mod common;
mod edits;
mod expressions;
mod golden;
mod inn;
mod mistakes;
mod parameters;
mod renames;
mod states;
mod tools;
mod variables;
