//! What both games do for `--live`.

use std::io::Write;
use std::time::{Duration, Instant};

use npc_mind::Shape;
use npc_mind::live::{Debugger, Host, HostError};
use ratatui::prelude::*;

/// Starts a debugger, and prints its address.
pub fn start(backdrop: Vec<Shape>, out: &mut impl Write) -> Result<Debugger, HostError> {
    let debugger = Debugger::start()?;
    debugger.recorder().set_backdrop(backdrop);
    writeln!(out, "The debugger is at {}", debugger.url())?;
    out.flush()?;
    Ok(debugger)
}

/// Calls `play` in real time and as the debugger allows, for so many frames or for ever.
pub fn play_in_time<H: Host>(
    debugger: &mut Debugger,
    host: &mut H,
    (frames, dt): (Option<u64>, Duration),
    mut play: impl FnMut(&mut H) -> Result<(), HostError>,
) -> Result<(), HostError> {
    let end = frames.map_or(u64::MAX, |frames| host.clock().0.saturating_add(frames));
    while host.clock().0 < end {
        let start = Instant::now();
        let plays = debugger.may_play(host, dt);
        if plays {
            play(host)?;
        }
        std::thread::sleep(if plays { dt } else { dt / 10 }.saturating_sub(start.elapsed()));
    }
    Ok(())
}

/// A full screen hides what has been printed, so its last line repeats the address.
pub fn show_address(debugger: &Debugger, screen: &mut Frame) {
    let Some(last_row) = screen.area().rows().next_back() else { return };
    let line = Line::from(vec![
        debugger.url().into(),
        " ".into(),
        debugger.paused().unwrap_or_default().yellow(),
    ]);
    screen.render_widget(ratatui::widgets::Clear, last_row);
    screen.render_widget(line, last_row);
}
