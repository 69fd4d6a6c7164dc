//! Borrows the terminal for a game.

use std::error::Error;

use ratatui::DefaultTerminal;

/// Runs `game` on the whole screen, and restores the terminal whether it returns or panics.
pub fn on_full_screen(
    game: impl FnOnce(&mut DefaultTerminal) -> Result<(), Box<dyn Error>>,
) -> Result<(), Box<dyn Error>> {
    // This also has a panic restore the terminal before it prints.
    let mut terminal = ratatui::try_init()?;
    let ending = game(&mut terminal);
    ratatui::restore();
    ending
}
