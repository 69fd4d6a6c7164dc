//! The wasm side of `run.sh`: restores a native save and plays on.
//!
//! It holds two games. The frozen one has every kind of value, and the colony has trees, nested states, reservations,
//! perception, squads, plans and a data file.

#[path = "../../common/frozen.rs"]
mod frozen;
#[path = "../../../examples/colony/game.rs"]
pub mod game;
#[path = "../../../examples/shared/grid.rs"]
pub mod grid;
#[path = "../../../examples/colony/verbs.rs"]
pub mod verbs;
#[path = "../../../examples/colony/world.rs"]
pub mod world;

use std::sync::Mutex;

use npc_mind::data::Definitions;
use npc_mind::save;

type Games = (frozen::World, game::Game);

static SAVE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

fn definitions() -> Definitions<verbs::Colony> {
    Definitions::from_text("colony.toml", game::FILE).unwrap()
}

fn play_colony(colony: &mut game::Game, frames: u32) {
    let definitions = definitions();
    (0..frames).for_each(|_| drop(colony.step(&definitions).unwrap()));
}

/// A save from the middle of a raid.
pub fn first_save() -> Vec<u8> {
    let mut colony = game::Game::new(1, 12, &definitions()).unwrap();
    play_colony(&mut colony, 1400);
    save::to_bytes::<Games>(&(frozen::World::busy(), colony)).unwrap()
}

/// Takes the next byte of the save. It is slow, and needs no shared memory.
#[unsafe(no_mangle)]
pub extern "C" fn push_byte(byte: u8) {
    SAVE.lock().unwrap().push(byte);
}

/// The digest of the saved games, `frames` frames later.
#[unsafe(no_mangle)]
pub extern "C" fn digest_after(frames: u32) -> u64 {
    let mut games: Games = save::from_bytes(&SAVE.lock().unwrap()).unwrap();
    games.0.run(frames);
    play_colony(&mut games.1, frames);
    save::digest(&games).unwrap()
}
