//! What every guard can read while he thinks.

use std::collections::BTreeMap;
use std::time::Duration;

use npc_mind::Address;
use serde::{Deserialize, Serialize};

use crate::grid::{Cell, Tile};
use crate::level::Level;
use crate::thief::Thief;

const DOOR_STAYS_OPEN: Duration = Duration::from_secs(3);

#[derive(Serialize, Deserialize)]
pub struct World {
    pub level: Level,
    pub doors: Doors,
    pub thief: Thief,
    /// Where each guard stood as the frame began. A guard reads the others from this snapshot,
    /// because their bodies cannot be borrowed while his own is.
    pub roll_call: Vec<(Address, Cell)>,
}

/// The open doors, each with the time until it swings shut.
#[derive(Default, Serialize, Deserialize)]
pub struct Doors(BTreeMap<Cell, Duration>);

impl Doors {
    pub fn open(&mut self, door: Cell) {
        self.0.insert(door, DOOR_STAYS_OPEN);
    }

    pub fn is_shut(&self, level: &Level, cell: Cell) -> bool {
        level.grid.tile(cell) == Tile::Door && !self.0.contains_key(&cell)
    }
}

impl World {
    pub fn new(level: Level) -> Self {
        Self { thief: Thief::new(&level), level, doors: Doors::default(), roll_call: Vec::new() }
    }

    pub fn is_shut_door(&self, cell: Cell) -> bool {
        self.doors.is_shut(&self.level, cell)
    }

    pub fn has_line_of_sight(&self, from: Cell, to: Cell) -> bool {
        let blocks = |cell| self.level.grid.tile(cell) == Tile::Wall || self.is_shut_door(cell);
        !from.line_to(to).any(blocks)
    }

    /// Doors swing shut, unless someone stands in them.
    pub fn close_doors(&mut self, dt: Duration) {
        self.doors.0.retain(|&door, left| {
            *left = left.saturating_sub(dt);
            !left.is_zero()
                || self.thief.position() == Some(door)
                || self.roll_call.iter().any(|it| it.1 == door)
        });
    }
}
