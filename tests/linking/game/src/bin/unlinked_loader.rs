//! Restores a mind from standard input. Nothing here names the crate of tasks.

use std::io::Read;
use std::time::Duration;

pub fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut bytes, mut count) = (Vec::new(), 0);
    std::io::stdin().read_to_end(&mut bytes)?;
    linking_base::restore(&bytes)?.think(&mut count, Duration::ZERO);
    println!("{count}");
    Ok(())
}
