//! The game's types, in a crate of their own.

use std::error::Error;
use std::io::Read;
use std::time::Duration;

use npc_mind::prelude::*;
use npc_mind::{RegisteredTask, SaveError};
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

// These are here so that the programs need not each compile saving and restoring.
fn save(mind: &Mind<Castle>) -> Result<Vec<u8>, SaveError> {
    mind.save()
}

/// A save of a mind that has run `task` once.
pub fn save_running(task: impl RegisteredTask<Castle>) -> Result<Vec<u8>, SaveError> {
    let mut mind = Mind::new(Idle, 0);
    mind.queue_task(Subsystem::ACTION, task);
    mind.think(&mut 0, Duration::ZERO);
    save(&mind)
}

/// Restores a mind from standard input, lets it think, and prints its owner.
pub fn load_and_think() -> Result<(), Box<dyn Error>> {
    let (mut bytes, mut count) = (Vec::new(), 0);
    std::io::stdin().read_to_end(&mut bytes)?;
    Mind::<Castle>::restore(&bytes)?.think(&mut count, Duration::ZERO);
    println!("{count}");
    Ok(())
}
