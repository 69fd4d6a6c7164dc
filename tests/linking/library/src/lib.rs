//! The game as a library with its own copy of npc-mind: a static one for C, or a plugin.

use linking_tasks as _;

/// Restores a mind from standard input, as the loaders do, and gives an exit code.
#[unsafe(no_mangle)]
pub extern "C" fn run_loader() -> i32 {
    linking_base::load_and_think().inspect_err(|error| eprintln!("{error}")).is_err().into()
}
