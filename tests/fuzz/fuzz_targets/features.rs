//! Fuzzes saves and data files that have trees, nested states, requests, variables, reservations, perception, squads and plans.
//!
//! The colony has all of those. Whatever loads must play on, and restore exactly.
#![no_main]
#![expect(dead_code, reason = "the example uses the rest")]

#[path = "../../common/forge.rs"]
mod forge;
#[path = "../../../examples/colony/game.rs"]
mod game;
#[path = "../../../examples/shared/grid.rs"]
mod grid;
#[path = "../../../examples/colony/verbs.rs"]
mod verbs;
#[path = "../../../examples/colony/world.rs"]
mod world;

use std::sync::LazyLock;

use game::{FILE, FRAME, Game};
use npc_mind::crowd::{Budget, OnPanic};
use npc_mind::data::Definitions;
use npc_mind::{Crowd, save};
use verbs::{Colony, Lent};
use world::Body;

type Colonists = Crowd<Colony, Body>;

static DEFINITIONS: LazyLock<Definitions<Colony>> =
    LazyLock::new(|| Definitions::from_text("colony.toml", FILE).unwrap());

/// The middle of a raid. It also leaves its saves in the folder `$SEEDS`.
static GAME: LazyLock<Game> = LazyLock::new(|| {
    let mut game = Game::new(1, 4, &DEFINITIONS).unwrap();
    while game.frame < 1500 {
        game.step(&DEFINITIONS).unwrap();
        if let Some(folder) = std::env::var("SEEDS").ok().filter(|_| game.frame.is_multiple_of(100))
        {
            let bytes = save::to_bytes(&game.crowd).unwrap();
            std::fs::write(format!("{folder}/colony-{}", game.frame), &bytes[20..bytes.len() - 8])
                .unwrap();
        }
    }
    game
});

/// Every agent gets one sound body, since the example's own code trusts those.
fn plays_exactly(mut crowd: Colonists, definitions: &Definitions<Colony>) {
    crowd.set_budget(Budget::Unlimited);
    crowd.set_on_panic(OnPanic::Propagate);
    let mut copy: Colonists = save::from_bytes(&save::to_bytes(&crowd).unwrap()).unwrap();
    for crowd in [&mut crowd, &mut copy] {
        for _ in 0..4 {
            crowd.update(FRAME * 5, |thinker, _, _| {
                thinker.think(&mut Lent {
                    site: &GAME.sites[0],
                    body: &mut Body::default(),
                    definitions,
                })
            });
        }
    }
    assert_eq!(save::digest(&crowd).unwrap(), save::digest(&copy).unwrap());
}

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&GAME), |contents: &[u8]| {
    if let Ok(restored) = save::Options::new().drop_unknown().restore(&forge::seal(contents)) {
        plays_exactly(restored.value, &DEFINITIONS);
    }
    if let Ok(definitions) = Definitions::from_text("colony.toml", &String::from_utf8_lossy(contents)) {
        plays_exactly(save::from_bytes(&save::to_bytes(&GAME.crowd).unwrap()).unwrap(), &definitions);
    }
});
