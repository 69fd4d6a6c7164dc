//! The same loader, with the one line that keeps the crate of tasks.

use linking_tasks as _;

#[path = "unlinked_loader.rs"]
mod loader;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    loader::main()
}
