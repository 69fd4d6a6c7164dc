//! What every guard can read while he thinks, and what his deeds then change.

use std::collections::BTreeMap;
use std::time::Duration;

use npc_mind::data::Definitions;
use npc_mind::{Address, Mind};
use serde::{Deserialize, Serialize};

use crate::grid::{Cell, Tile};
use crate::guard::{Body, Castle, Deed};
use crate::level::Level;
use crate::thief::Thief;

const DOOR_STAYS_OPEN: Duration = Duration::from_secs(3);

#[derive(Serialize, Deserialize)]
pub struct World {
    pub level: Level,
    pub doors: Doors,
    pub thief: Thief,
    pub is_thief_chased: bool,
    /// Where a thrown stone lies, and for how much longer it shows.
    pub stone: Option<(Cell, Duration)>,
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
        Self {
            thief: Thief::new(&level),
            level,
            doors: Doors::default(),
            is_thief_chased: false,
            stone: None,
            roll_call: Vec::new(),
        }
    }

    /// An NPC for a level's script, which may name any archetype and any cells.
    pub fn recruit(
        &self,
        definitions: &Definitions<Castle>,
        archetype: &str,
        name: &str,
        round: &[Cell],
    ) -> Result<(Mind<Castle>, Body), String> {
        if round.is_empty() || round.iter().any(|&cell| self.level.grid.tile(cell) == Tile::Wall) {
            return Err("the round is empty, or has a cell that is no floor".to_owned());
        }
        let mind = definitions.mind(archetype, name.bytes().map(u64::from).sum());
        Ok((
            mind.map_err(|error| error.to_string())?,
            Body::new(name.to_owned(), archetype.to_owned(), round.to_vec()),
        ))
    }

    /// Does what an NPC has done in its think, and tells of it.
    pub fn carry_out_deeds(&mut self, body: &mut Body) -> Vec<String> {
        let tell = |deed| match deed {
            Deed::Say(line) => format!("\"{line}\""),
            Deed::Note(note) => note,
            Deed::Open(door) => {
                self.doors.open(door);
                format!("opens the door at {door}")
            }
            Deed::Strike => {
                self.thief.wounds += 1;
                format!("strikes the thief (wound {})", self.thief.wounds)
            }
        };
        body.deeds.drain(..).map(tell).map(|told| format!("{:<8} {told}", body.name)).collect()
    }

    pub fn is_shut_door(&self, cell: Cell) -> bool {
        self.doors.is_shut(&self.level, cell)
    }

    pub fn blocks(&self, cell: Cell) -> bool {
        self.level.grid.tile(cell) == Tile::Wall || self.is_shut_door(cell)
    }

    pub fn has_line_of_sight(&self, from: Cell, to: Cell) -> bool {
        !from.line_to(to).any(|cell| self.blocks(cell))
    }

    pub fn symbol(&self, cell: Cell) -> char {
        match self.level.grid.tile(cell) {
            Tile::Wall => '#',
            Tile::Floor => '.',
            Tile::Shadow => ':',
            Tile::Door if self.is_shut_door(cell) => '+',
            Tile::Door => '/',
        }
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
