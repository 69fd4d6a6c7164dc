//! The wasm side of `run.sh`: restores a native save and plays on.

#[path = "../../common/frozen.rs"]
pub mod frozen;

use std::sync::Mutex;

use npc_mind::save;

static SAVE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Takes the next byte of the save. It is slow, and needs no shared memory.
#[unsafe(no_mangle)]
pub extern "C" fn push_byte(byte: u8) {
    SAVE.lock().unwrap().push(byte);
}

/// The digest of the saved world, `frames` frames later.
#[unsafe(no_mangle)]
pub extern "C" fn digest_after(frames: u32) -> u64 {
    let mut world: frozen::World = save::from_bytes(&SAVE.lock().unwrap()).unwrap();
    world.run(frames);
    save::digest(&world).unwrap()
}
