//! Writes a mind that runs the second crate's task to standard output.

use std::io::Write;
use std::time::Duration;

use npc_mind::{Mind, Subsystem};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut mind = Mind::new(linking_base::Idle, 0);
    mind.queue_task(Subsystem::ACTION, linking_tasks::Count(40));
    mind.think(&mut 0, Duration::ZERO);
    Ok(std::io::stdout().write_all(&linking_base::save(&mind)?)?)
}
