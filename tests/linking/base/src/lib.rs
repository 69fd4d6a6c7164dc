//! The game's types, in a crate of their own.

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
