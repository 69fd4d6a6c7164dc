//! The native side of `run.sh`: saves to a file, plays on, and prints the digest.

use npc_mind::save;
use wasm_check::frozen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, path, frames] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: wasm-check FILE FRAMES".into());
    };
    let mut world = frozen::World::busy();
    save::to_file(path, &world)?;
    world.run(frames.parse()?);
    println!("{:016x}", save::digest(&world)?);
    Ok(())
}
