use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

struct Castle;
impl Game for Castle {
    type Owner<'a> = ();
    type Memory = ();
    type Event = ();
}

#[derive(Clone, Serialize, Deserialize)]
struct Patrol;
impl State<Castle> for Patrol {}
register_state!(Castle, Patrol, rename = "Guard");

fn main() {}
