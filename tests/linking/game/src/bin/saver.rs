//! Writes a mind that runs the second crate's task to standard output.

use std::io::Write;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let save = linking_base::save_running(linking_tasks::Count(40))?;
    Ok(std::io::stdout().write_all(&save)?)
}
