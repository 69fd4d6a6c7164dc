//! Triggers whose actions are the game's own enum: a drip, and a flood that a lever starts.

use std::time::Duration;

use npc_mind::trigger::{Trigger, When};
use npc_mind::{Triggers, save};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Happening {
    Drip,
    Flood,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut triggers, second) = (Triggers::new(), Duration::from_secs(1));
    let drip = triggers.add(Trigger::new(When::every(second), Happening::Drip))?;
    triggers.add(Trigger::new(When::named("lever").with_delay(second), Happening::Flood))?;
    triggers.raise("lever");

    let mut triggers: Triggers<Happening> = save::from_bytes(&save::to_bytes(&triggers)?)?;
    let mut happened = Vec::new();
    for _ in 0..5 {
        triggers.update(second, |&happening, firing| {
            println!("{happening:?} at {:?}", firing.now());
            happened.push(happening);
            if happening == Happening::Flood {
                firing.triggers.cancel(drip);
            }
        });
    }
    assert_eq!(happened, [Happening::Drip, Happening::Drip, Happening::Flood]);
    Ok(())
}
