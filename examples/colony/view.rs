//! Watching the first settlement in a terminal.

use std::collections::VecDeque;
use std::error::Error;
use std::time::Instant;

use npc_mind::live::Debugger;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind};
use ratatui::prelude::*;
use ratatui::widgets::Paragraph;

use crate::game::{FRAME, Game};
use crate::grid::Cell;
use crate::session::Session;
use crate::world::{Kind, MAP};

const KEYS: &str = "space pauses, f is fast, q quits";

/// Shows the game until the user quits.
pub fn watch(session: &mut Session, mut debugger: Option<Debugger>) -> Result<(), Box<dyn Error>> {
    let (mut story, mut speed) = (VecDeque::new(), 1);
    crate::terminal::on_full_screen(|terminal| {
        loop {
            let next_frame = Instant::now() + FRAME;
            debugger.iter_mut().for_each(|debugger| debugger.serve(session));
            for _ in 0..speed {
                if debugger.as_mut().is_none_or(|debugger| debugger.may_play(session, FRAME)) {
                    session.play()?.into_iter().for_each(|line| story.push_front(line));
                }
            }
            story.truncate(100);
            terminal.draw(|screen| {
                draw(&session.game, &story, screen);
                debugger.iter().for_each(|debugger| crate::live::show_address(debugger, screen));
            })?;
            while event::poll(next_frame.saturating_duration_since(Instant::now()))? {
                let Event::Key(key) = event::read()? else { continue };
                match key.code {
                    _ if key.kind != KeyEventKind::Press => {}
                    KeyCode::Char(' ') => speed = if speed == 0 { 1 } else { 0 },
                    KeyCode::Char('f') => speed = if speed == 8 { 1 } else { 8 },
                    KeyCode::Char('q' | 'c') | KeyCode::Esc => return Ok(()),
                    _ => {}
                }
            }
        }
    })
}

fn draw(game: &Game, story: &VecDeque<String>, screen: &mut Frame) {
    let site = &game.sites[0];
    let mut map = Vec::from_iter(
        MAP.lines().map(|line| Vec::from_iter(line.chars().map(|it| it.dark_gray()))),
    );
    let mut put = |at: Cell, symbol| map[at.y as usize][at.x as usize] = symbol;
    site.all(Kind::Crop).for_each(|crop| put(crop.at, '*'.yellow()));
    let mut roster = Vec::new();
    for (_, mind, body) in game.crowd.iter().filter(|(.., body)| body.site == 0) {
        let initial = body.name.chars().next().unwrap_or('?');
        put(body.at, if body.is_raider { initial.red().bold() } else { initial.green().bold() });
        let held = Vec::from_iter(mind.reserved().map(|it| it.kind())).join(", ");
        let line = Line::from(format!(
            "{:<8} {:<9} {held}",
            body.name,
            mind.state_name().unwrap_or_default()
        ));
        roster.insert(if body.is_raider { 0 } else { roster.len() }, line);
    }
    let mut lines = Vec::from_iter(map.into_iter().map(Line::from));
    lines.push(format!("frame {}, food {}, meals {}", game.frame, site.food, site.meals).into());
    lines.push(KEYS.dark_gray().into());
    lines.extend(story.iter().map(|line| Line::from(line.as_str())));
    let [left, right] =
        Layout::horizontal([Constraint::Length(52), Constraint::Fill(1)]).areas(screen.area());
    screen.render_widget(Paragraph::new(lines), left);
    screen.render_widget(Paragraph::new(roster), right);
}
