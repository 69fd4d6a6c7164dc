//! The native side of `run.sh`: saves to a file, plays on, and prints the digest.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, path, frames] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: wasm-check FILE FRAMES".into());
    };
    let save = wasm_check::first_save();
    std::fs::write(path, &save)?;
    save.into_iter().for_each(|byte| wasm_check::push_byte(byte));
    println!("{:016x}", wasm_check::digest_after(frames.parse()?));
    Ok(())
}
