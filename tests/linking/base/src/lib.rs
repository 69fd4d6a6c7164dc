//! The game's types, in a crate of their own.

use npc_mind::SaveError;
use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

pub struct Castle;

impl Game for Castle {
    type Owner<'a> = u32;
    type Memory = ();
    type Event = ();
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Idle;
register_state!(Castle, Idle);

impl State<Castle> for Idle {}

// Here, so that the three programs need not each compile them.
pub fn save(mind: &Mind<Castle>) -> Result<Vec<u8>, SaveError> {
    mind.save()
}

pub fn restore(bytes: &[u8]) -> Result<Mind<Castle>, SaveError> {
    Mind::restore(bytes)
}
