//! The thief. He has no mind: he follows the level's script, and when he is chased he runs
//! back to its first place and slips out of the castle for a while.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::grid::Cell;
use crate::level::{Level, Move};
use crate::world::Doors;

const SNEAKING_STEP: Duration = Duration::from_millis(400);
const RUNNING_STEP: Duration = Duration::from_millis(150);
const LIES_LOW: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
pub struct Thief {
    at: Cell,
    /// How far off he can be heard just now, in cells.
    pub noise: u32,
    pub wounds: u32,
    away: Duration,
    script_position: usize,
    time_in_hand: Duration,
}

impl Thief {
    pub fn new(level: &Level) -> Self {
        let at = level.script.first().and_then(|first| first.place()).unwrap_or_default();
        Self {
            at,
            noise: 0,
            wounds: 0,
            away: Duration::ZERO,
            script_position: 0,
            time_in_hand: Duration::ZERO,
        }
    }

    /// Where he is, unless he has slipped out.
    pub fn position(&self) -> Option<Cell> {
        self.away.is_zero().then_some(self.at)
    }

    pub fn update(&mut self, level: &Level, doors: &mut Doors, chased: bool, dt: Duration) {
        if !self.away.is_zero() {
            self.away = self.away.saturating_sub(dt);
            return;
        }
        if chased {
            self.script_position = 0;
        }
        let current = level.script[self.script_position % level.script.len()];
        let needed = match current {
            Move::Wait(time) => time,
            Move::GoTo(_) if chased => RUNNING_STEP,
            Move::GoTo(_) => SNEAKING_STEP,
        };
        self.time_in_hand += dt;
        if self.time_in_hand < needed {
            return;
        }
        self.time_in_hand = Duration::ZERO;

        match current.place().and_then(|to| level.grid.path(self.at, to)?.pop()) {
            Some(next) if doors.is_shut(level, next) => {
                doors.open(next);
                self.noise = 6;
            }
            Some(next) => (self.at, self.noise) = (next, if chased { 3 } else { 0 }),
            None if chased => (self.away, self.noise) = (LIES_LOW, 0),
            None => {
                self.script_position = (self.script_position + 1) % level.script.len();
                self.noise = 0;
            }
        }
    }
}
