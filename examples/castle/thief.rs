//! The thief. He has no mind. A player steers him, or else he follows the level's script, and when
//! he is chased runs back to its first place and slips out of the castle for a while.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::grid::{Cell, Tile};
use crate::level::{Level, Move};
use crate::world::Doors;

const SNEAKING_STEP: Duration = Duration::from_millis(400);
const RUNNING_STEP: Duration = Duration::from_millis(150);
const LIES_LOW: Duration = Duration::from_secs(30);
const LICKS_WOUNDS: Duration = Duration::from_secs(3);
/// How far off he can be heard, in cells.
const DOOR_NOISE: u32 = 6;
const RUNNING_NOISE: u32 = 3;
pub const MOST_WOUNDS: u32 = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct Thief {
    pub at: Cell,
    pub facing: Cell,
    /// How far off he can be heard just now, in cells.
    pub noise: u32,
    pub wounds: u32,
    /// A player is to carry the loot from the vault to here.
    pub home: Cell,
    pub vault: Cell,
    pub has_loot: bool,
    pub hauls: u32,
    order: Order,
    away: Duration,
    script_position: usize,
    time_in_hand: Duration,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum Order {
    #[default]
    FollowScript,
    Stand,
    Step {
        direction: Cell,
        is_running: bool,
    },
}

impl Thief {
    pub fn new(level: &Level) -> Self {
        let places = || level.script.iter().filter_map(|step| step.place());
        let home = places().next().unwrap_or_default();
        let vault = places().max_by_key(|place| place.distance(home)).unwrap_or(home);
        Self { at: home, facing: Cell { x: 1, y: 0 }, home, vault, ..Self::default() }
    }

    /// Where he is, unless he has slipped out.
    pub fn position(&self) -> Option<Cell> {
        self.away.is_zero().then_some(self.at)
    }

    pub fn is_steered(&self) -> bool {
        !matches!(self.order, Order::FollowScript)
    }

    pub fn obey(&mut self, order: Order) {
        if !self.is_steered() {
            (self.away, self.wounds) = (Duration::ZERO, 0);
        }
        self.order = order;
    }

    pub fn update(&mut self, level: &Level, doors: &mut Doors, chased: bool, dt: Duration) {
        if !self.away.is_zero() {
            self.away = self.away.saturating_sub(dt);
            return;
        }
        self.time_in_hand += dt;
        if self.is_steered() {
            self.follow_order(level, doors)
        } else {
            self.follow_script(level, doors, chased)
        }
    }

    fn follow_order(&mut self, level: &Level, doors: &mut Doors) {
        // Keys come in bursts, so he is quicker than the script.
        let stride = |is_running| if is_running { RUNNING_STEP / 2 } else { SNEAKING_STEP / 2 };
        match self.order {
            Order::Step { direction, is_running } if self.time_in_hand >= stride(is_running) => {
                (self.order, self.time_in_hand) = (Order::Stand, Duration::ZERO);
                self.step(self.at.plus(direction), is_running, level, doors);
            }
            _ if self.time_in_hand >= SNEAKING_STEP => self.noise = 0,
            _ => {}
        }
        self.has_loot |= self.at == self.vault && self.vault != self.home;
        if self.has_loot && self.at == self.home {
            (self.has_loot, self.hauls) = (false, self.hauls + 1);
        }
        if self.wounds >= MOST_WOUNDS {
            (self.at, self.has_loot, self.wounds, self.away) = (self.home, false, 0, LICKS_WOUNDS);
        }
    }

    fn follow_script(&mut self, level: &Level, doors: &mut Doors, chased: bool) {
        if chased {
            self.script_position = 0;
        }
        let current = level.script[self.script_position % level.script.len()];
        let needed = match current {
            Move::Wait(time) => time,
            Move::GoTo(_) if chased => RUNNING_STEP,
            Move::GoTo(_) => SNEAKING_STEP,
        };
        if self.time_in_hand < needed {
            return;
        }
        self.time_in_hand = Duration::ZERO;

        match current.place().and_then(|to| level.grid.path(self.at, to)?.pop()) {
            Some(next) => self.step(next, chased, level, doors),
            None if chased => (self.away, self.noise) = (LIES_LOW, 0),
            None => {
                self.script_position = (self.script_position + 1) % level.script.len();
                self.noise = 0;
            }
        }
    }

    fn step(&mut self, next: Cell, is_running: bool, level: &Level, doors: &mut Doors) {
        self.facing = self.at.towards(next);
        if doors.is_shut(level, next) {
            doors.open(next);
            self.noise = DOOR_NOISE;
        } else if level.grid.tile(next) != Tile::Wall {
            (self.at, self.noise) = (next, if is_running { RUNNING_NOISE } else { 0 });
        }
    }
}
