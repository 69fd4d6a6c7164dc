//! Saving: a restored mind goes on exactly, down to its random numbers.

use std::time::Duration;

use npc_mind::SaveError;
use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

struct Tavern;

impl Game for Tavern {
    type Owner<'a> = ();
    type Memory = Vec<u8>;
    type Event = ();
}

#[derive(Clone, Serialize, Deserialize)]
struct Gamble;
register_state!(Tavern, Gamble);

impl State<Tavern> for Gamble {
    fn think(&mut self, cx: &mut StateContext<Tavern>) {
        cx.memory.push(cx.rng.random_range(1..=6));
    }
}

fn roll_three(mind: &mut Mind<Tavern>) {
    for _ in 0..3 {
        mind.think(&mut (), Duration::from_secs(1));
    }
}

fn main() -> Result<(), SaveError> {
    let mut mind = Mind::new(Gamble, 42);
    roll_three(&mut mind);

    let bytes = mind.save()?;
    let mut restored = Mind::<Tavern>::restore(&bytes)?;

    roll_three(&mut mind);
    roll_three(&mut restored);
    assert_eq!(restored.memory(), mind.memory());
    println!("both rolled {:?}\n{}", mind.memory(), npc_mind::save::describe(&bytes)?);
    Ok(())
}
