//! What the castle's triggers do: each raises an event of the schedule. `keep.toml` says when.

use npc_mind::register_action;
use npc_mind::schedule::JobContext;
use npc_mind::trigger::{Action, ActionContext, TriggerGame};
use serde::{Deserialize, Serialize};

use crate::grid::Cell;
use crate::guard::Castle;

impl TriggerGame for Castle {
    type World<'a> = JobContext;
}

/// Opens the gate of this name if it is shut, and shuts it if it is open.
#[derive(Clone, Serialize, Deserialize)]
pub struct Swing(pub String);
register_action!(Castle, Swing);

impl Action<Castle> for Swing {
    fn fire(&self, cx: &mut ActionContext<Castle>) {
        cx.world.raise("swing", self.clone()).expect("`jobs.rs` adds this event");
    }
}

/// Adds a guard, and mails him where the thief is.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reinforce {
    pub archetype: String,
    pub name: String,
    pub round: Vec<Cell>,
}
register_action!(Castle, Reinforce);

impl Action<Castle> for Reinforce {
    fn fire(&self, cx: &mut ActionContext<Castle>) {
        cx.world.raise("reinforce", self.clone()).expect("`jobs.rs` adds this event");
    }
}
