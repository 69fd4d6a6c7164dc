//! Embedding: give each agent a mind, send it events, and let it think once a frame.

use std::time::Duration;

use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

struct Farm;

impl Game for Farm {
    type Owner<'a> = Dog;
    type Memory = ();
    type Event = Stranger;
}

struct Dog {
    barks: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Stranger;

#[derive(Clone, Serialize, Deserialize)]
struct Doze;
register_state!(Farm, Doze);

impl State<Farm> for Doze {
    fn on_event(&mut self, cx: &mut StateContext<Farm>, _: &Stranger) {
        cx.owner.barks += 1;
    }
}

fn main() {
    let mut dogs: Vec<_> = (0..3).map(|seed| (Dog { barks: 0 }, Mind::new(Doze, seed))).collect();

    dogs[1].1.send(Stranger);
    for (dog, mind) in &mut dogs {
        mind.think(dog, Duration::from_millis(16));
    }

    let barks: Vec<u32> = dogs.iter().map(|(dog, _)| dog.barks).collect();
    assert_eq!(barks, [0, 1, 0]);
    println!("barks: {barks:?}");

    // Before an agent goes, so that its states and tasks can clean up.
    for (dog, mind) in &mut dogs {
        mind.shut_down(dog);
    }
}
