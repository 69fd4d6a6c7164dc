//! The same loader, with the one line that keeps the crate of tasks.

use linking_tasks as _;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    linking_base::load_and_think()
}
