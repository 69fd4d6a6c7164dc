//! The castle as a game in a terminal: keys in, frames out.

mod view;

use std::collections::VecDeque;
use std::error::Error;
use std::time::{Duration, Instant};

use npc_mind::Address;
use npc_mind::live::Debugger;
use npc_mind::schedule::SavedSchedule;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};

use crate::Fallible;
use crate::grid::{Cell, DIRECTIONS};
use crate::jobs::FRAME;
use crate::simulation::Simulation;
use crate::thief::Order;

const RELOAD_INTERVAL: Duration = Duration::from_millis(400);
const LINES_KEPT: usize = 100;

struct Session<'a> {
    game: &'a mut Simulation,
    debugger: Option<Debugger>,
    selected: Option<Address>,
    is_paused: bool,
    quicksave: Option<SavedSchedule>,
    story: VecDeque<String>,
    /// What is wrong with the archetype file, until it is mended.
    fault: Option<String>,
}

pub fn play(game: &mut Simulation, debugger: Option<Debugger>) -> Fallible {
    let (selected, is_paused, quicksave, story, fault) = Default::default();
    let mut session = Session { game, debugger, selected, is_paused, quicksave, story, fault };
    crate::terminal::on_full_screen(|terminal| session.run(terminal))
}

impl Session<'_> {
    fn run(&mut self, terminal: &mut DefaultTerminal) -> Fallible {
        let (mut next_frame, mut next_reload) = (Instant::now(), Instant::now());
        loop {
            if !self.selected.is_some_and(|id| self.game.guards().contains(id)) {
                self.select_next(1);
            }
            terminal.draw(|screen| {
                view::draw(screen, self);
                self.debugger
                    .iter()
                    .for_each(|debugger| crate::live::show_address(debugger, screen));
            })?;
            if event::poll(next_frame.saturating_duration_since(Instant::now()))?
                && let Event::Key(key) = event::read()?
                && !key.is_release()
                && !self.press(key)?
            {
                return Ok(());
            }
            let now = Instant::now();
            // A paused debugger reloads as it goes on.
            if now >= next_reload && self.debugger.as_ref().is_none_or(|it| it.paused().is_none()) {
                next_reload = now + RELOAD_INTERVAL;
                self.reload();
            }
            if now >= next_frame {
                next_frame = (next_frame + FRAME).max(now);
                if !self.is_paused {
                    self.step()?;
                } else if let Some(debugger) = &mut self.debugger {
                    debugger.serve(self.game);
                }
            }
        }
    }

    /// Says whether to play on.
    fn press(&mut self, key: KeyEvent) -> Result<bool, Box<dyn Error>> {
        if let Some(direction) = direction(key.code) {
            let is_running = key.modifiers.contains(KeyModifiers::SHIFT);
            self.change(|game| game.order_thief(Order::Step { direction, is_running }))?;
        }
        match key.code {
            KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                return Ok(false);
            }
            KeyCode::Char('q') | KeyCode::Esc => return Ok(false),
            KeyCode::Char('f') => self.change(|game| game.order_thief(Order::FollowScript))?,
            KeyCode::Char('t') => self.change(Simulation::throw_stone)?,
            KeyCode::Char(' ') => self.is_paused = !self.is_paused,
            KeyCode::Char('.') => {
                self.is_paused = true;
                self.step()?;
            }
            KeyCode::Tab => self.select_next(1),
            KeyCode::BackTab => self.select_next(-1),
            KeyCode::Char('k') | KeyCode::F(5) => {
                self.quicksave = Some(self.game.schedule().save()?);
                self.tell(format!("Saved at frame {}.", self.game.frame()));
            }
            KeyCode::Char('l') | KeyCode::F(9) => self.quickload()?,
            _ => {}
        }
        Ok(true)
    }

    /// A replay would lack the player's keys, so a debugger is told of each.
    fn change<T>(&mut self, change: impl FnOnce(&mut Simulation) -> T) -> T {
        match &mut self.debugger {
            Some(debugger) => debugger.change(self.game, change),
            None => change(self.game),
        }
    }

    fn step(&mut self) -> Fallible {
        if self.debugger.as_mut().is_none_or(|debugger| debugger.may_play(self.game, FRAME)) {
            self.game.step()?.into_iter().for_each(|line| self.tell(line));
        }
        Ok(())
    }

    fn quickload(&mut self) -> Fallible {
        let Some(saved) = self.quicksave.clone() else {
            self.tell("There is no quicksave yet.".to_owned());
            return Ok(());
        };
        self.change(|game| game.restore(&saved))?;
        self.tell(format!("Back at frame {}.", self.game.frame()));
        Ok(())
    }

    fn reload(&mut self) {
        let reloaded = self.game.reload();
        if let Ok(true) = reloaded {
            self.change(|_| ());
            self.tell("The archetypes have been reloaded.".to_owned());
        }
        self.fault = reloaded.err().map(|fault| fault.to_string());
    }

    fn select_next(&mut self, step: isize) {
        let ids = Vec::from_iter(self.game.guards().iter().map(|(id, ..)| id));
        let current = ids.iter().position(|&id| Some(id) == self.selected);
        let next = current.map_or(0, |at| (at + ids.len()).wrapping_add_signed(step) % ids.len());
        self.selected = ids.get(next).copied();
    }

    fn tell(&mut self, line: String) {
        self.story.push_front(format!("{:6.1}s {line}", self.game.time().as_secs_f64()));
        self.story.truncate(LINES_KEPT);
    }
}

fn direction(key: KeyCode) -> Option<Cell> {
    let [east, south, west, north] = DIRECTIONS;
    match key {
        KeyCode::Right | KeyCode::Char('d' | 'D') => Some(east),
        KeyCode::Down | KeyCode::Char('s' | 'S') => Some(south),
        KeyCode::Left | KeyCode::Char('a' | 'A') => Some(west),
        KeyCode::Up | KeyCode::Char('w' | 'W') => Some(north),
        _ => None,
    }
}
