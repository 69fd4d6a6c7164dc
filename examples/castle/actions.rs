//! What the castle's triggers do. `keep.toml` says when.

use npc_mind::data::Definitions;
use npc_mind::trigger::{Action, ActionContext, TriggerGame};
use npc_mind::{Crowd, Scene, register_action};
use serde::{Deserialize, Serialize};

use crate::grid::Cell;
use crate::guard::{Body, Castle, Stimulus};
use crate::objects::Gate;
use crate::world::World;

impl TriggerGame for Castle {
    type World<'a> = Everything<'a>;
}

/// What actions borrow for one update.
pub struct Everything<'a> {
    pub world: &'a World,
    pub scene: &'a mut Scene<Castle>,
    pub guards: &'a mut Crowd<Castle, Body>,
    pub definitions: &'a Definitions<Castle>,
    pub story: &'a mut Vec<String>,
}

/// Opens the gate of this name if it is shut, and shuts it if it is open.
#[derive(Serialize, Deserialize)]
struct Swing(String);
register_action!(Castle, Swing);

impl Action<Castle> for Swing {
    fn fire(&self, cx: &mut ActionContext<Castle>) {
        let told =
            cx.world.scene.get_mut(&self.0).map_or("is no gate", |Gate { is_open, .. }| {
                *is_open = !*is_open;
                if *is_open { "swings open" } else { "swings shut" }
            });
        cx.world.story.push(format!("{:<8} {told}", self.0));
    }
}

/// Adds a guard, and mails him where the thief is.
#[derive(Serialize, Deserialize)]
struct Reinforce {
    archetype: String,
    name: String,
    round: Vec<Cell>,
}
register_action!(Castle, Reinforce);

impl Action<Castle> for Reinforce {
    fn fire(&self, cx: &mut ActionContext<Castle>) {
        let Everything { world, guards, definitions, story, .. } = cx.world;
        match world.recruit(definitions, &self.archetype, &self.name, &self.round) {
            Ok((mind, body)) => {
                let id = guards.spawn(mind, body);
                world
                    .thief
                    .position()
                    .into_iter()
                    .for_each(|at| guards.send(id, Stimulus::Call(at)));
                story.push(format!("{:<8} arrives as a reinforcement", self.name));
            }
            Err(cause) => story.push(format!("{:<8} stays away, because {cause}", self.name)),
        }
    }
}
