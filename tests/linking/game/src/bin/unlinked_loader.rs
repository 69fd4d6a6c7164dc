//! Restores a mind from standard input. Nothing here names the crate of tasks.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    linking_base::load_and_think()
}
