//! The same host, with the one line that makes it share its copy of npc-mind.

use linking_shared as _;

#[path = "host.rs"]
mod host;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    host::main()
}
