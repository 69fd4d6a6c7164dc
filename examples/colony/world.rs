//! The settlements and what is in them. Nothing here knows of minds.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use npc_mind::Address;
use serde::{Deserialize, Serialize};

use crate::grid::{Cell, Grid, Tile};

/// Every settlement has this map.
pub const MAP: &str = include_str!("map.txt");

pub static GRID: LazyLock<Grid> = LazyLock::new(|| {
    let tile = |symbol| if symbol == '#' { Tile::Wall } else { Tile::Floor };
    Grid { rows: MAP.lines().map(|line| line.chars().map(tile).collect()).collect() }
});

const MOST_CROPS: usize = 12;
const MOST_FOOD: u32 = 99;
const FIRE_BURNS: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Bed,
    Stockpile,
    Tree,
    Stove,
    Well,
    Field,
    /// Where raiders come and go.
    Road,
    Crop,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Thing {
    /// No other thing in any settlement has it.
    pub id: u64,
    pub kind: Kind,
    pub at: Cell,
}

/// A colonist or a raider.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Body {
    pub name: String,
    pub site: usize,
    pub is_raider: bool,
    pub at: Cell,
    pub wounds: u32,
    pub logs: u32,
    pub food: u32,
    /// When each need was last met, on the settlement's clock.
    pub slept: Duration,
    pub ate: Duration,
    pub talked: Duration,
    /// The id of the thing that it uses, or of the one that it swings at.
    pub using: Option<u64>,
    /// What it has done in this frame, for the host to carry out.
    pub deeds: Vec<Deed>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Deed {
    PickUp(u64),
    /// On a stockpile it is stored. Anywhere else it lies where it is put.
    PutDown,
    Chop,
    Light,
    Fetch,
    Cook,
    Eat,
    Wake,
    Part,
    Heal,
    Strike(Address),
    Say(String),
}

/// What others can tell of an agent in this frame. They cannot borrow its body while they think.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Figure {
    pub who: Address,
    pub at: Cell,
    pub is_loud: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Site {
    pub now: Duration,
    pub things: BTreeMap<u64, Thing>,
    pub food: u32,
    pub meals: u32,
    pub fire_until: Duration,
    pub colonists: Vec<Figure>,
    pub raiders: Vec<Figure>,
    /// How often someone has come for a crop that another had taken. Reservations keep it at 0.
    pub wasted_trips: u32,
    last_id: u64,
}

impl Site {
    pub fn new(number: usize) -> Self {
        // The high half keeps these ids apart from other settlements', and from agents' addresses.
        let mut site = Self { last_id: 1 << 62 | (number as u64) << 32, ..Self::default() };
        for (y, line) in (0..).zip(MAP.lines()) {
            for (x, symbol) in (0..).zip(line.chars()) {
                use Kind::*;
                let kind = "BSTKW,R"
                    .find(symbol)
                    .map(|at| [Bed, Stockpile, Tree, Stove, Well, Field, Road][at]);
                kind.into_iter().for_each(|kind| site.add(kind, Cell { x, y }));
            }
        }
        site
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Thing> {
        self.things.values().filter(move |thing| thing.kind == kind)
    }

    pub fn place_of(&self, kind: Kind) -> Cell {
        self.all(kind).next().map(|thing| thing.at).unwrap_or_default()
    }

    fn add(&mut self, kind: Kind, at: Cell) {
        self.last_id += 1;
        self.things.insert(self.last_id, Thing { id: self.last_id, kind, at });
    }

    /// Ripens a crop in one of the fields, which `lot` chooses.
    pub fn grow(&mut self, lot: usize) {
        let fields = Vec::from_iter(self.all(Kind::Field).map(|field| field.at));
        if self.all(Kind::Crop).count() < MOST_CROPS {
            self.add(Kind::Crop, fields[lot % fields.len()]);
        }
    }

    /// Carries out a deed that touches only this settlement and the doer, and says what there is to tell of it.
    pub fn carry_out(&mut self, deed: &Deed, body: &mut Body) -> Option<&'static str> {
        match *deed {
            Deed::PickUp(crop) if self.things.remove(&crop).is_some() => body.food += 1,
            Deed::PickUp(_) => self.wasted_trips += 1,
            Deed::PutDown if body.food == 0 => {}
            Deed::PutDown => {
                body.food -= 1;
                if !self.all(Kind::Stockpile).any(|pile| pile.at == body.at) {
                    self.add(Kind::Crop, body.at);
                    return Some("puts down the load");
                }
                self.food = MOST_FOOD.min(self.food + 1);
            }
            Deed::Chop => body.logs += 1,
            Deed::Light if body.logs >= 2 => {
                (body.logs, self.fire_until) = (body.logs - 2, self.now + FIRE_BURNS);
                return Some("lights the stove");
            }
            Deed::Fetch if self.food > 0 => (self.food, body.food) = (self.food - 1, body.food + 1),
            Deed::Cook if body.food > 0 => {
                (body.food, self.meals) = (body.food - 1, self.meals + 10);
                return Some("cooks ten meals");
            }
            Deed::Eat if self.meals > 0 => (self.meals, body.ate) = (self.meals - 1, self.now),
            Deed::Wake => body.slept = self.now,
            Deed::Part => body.talked = self.now,
            Deed::Heal => body.wounds = 0,
            _ => {}
        }
        None
    }
}
