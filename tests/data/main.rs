//! Data files, through the public API.

mod archetypes;
mod carets;
mod check;
#[path = "../common/mod.rs"]
mod common;
mod defaults;
mod errors;
mod every_fault;
mod files;
#[path = "../common/frozen_parts.rs"]
#[allow(dead_code, reason = "only its types are needed")]
mod frozen_parts;
mod levels;
mod mermaid;
mod names;
mod objects;
#[path = "../common/props.rs"]
mod props;
mod renamed_tasks;
mod schema;
mod stack;
#[path = "../common/stage.rs"]
mod stage;
mod standing;
mod states;
mod tree_edits;
mod trees;
mod warnings;

use npc_mind::data::Definitions;
use stage::{Actor, Stage};

npc_mind::register_data!(Stage, |body| &body.definitions, alertness = alert);

#[track_caller]
fn load(text: &str) -> Definitions<Stage> {
    Definitions::from_text("npcs.toml", text).unwrap()
}

/// An agent of the archetype `npc`.
#[track_caller]
fn npc(definitions: Definitions<Stage>) -> Actor {
    let mut actor = Actor::new(definitions.mind("npc", 1).unwrap());
    actor.body.definitions = definitions;
    actor
}

fn in_state(text: &str) -> Actor {
    npc(load(&format!("archetypes.npc.state = 'A'\n{text}")))
}

fn stack(actor: &Actor) -> Vec<&'static str> {
    actor.mind.states().map(|state| state.name()).collect()
}
