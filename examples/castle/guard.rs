//! The game's own types: a guard's body, what he remembers, and what he can be told.

use npc_mind::Delivery;
use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

use crate::grid::{Cell, DIRECTIONS};
use crate::tasks::OpenDoor;
use crate::world::World;

pub struct Castle;

impl Game for Castle {
    type Owner<'a> = OnDuty<'a>;
    type Memory = Clues;
    type Event = Stimulus;

    fn is_urgent(event: &Stimulus) -> bool {
        matches!(event, Stimulus::Call(_))
    }

    // A door needs opening whatever the guard is about, so no state has to know of doors.
    fn on_event(cx: &mut StateContext<Self>, event: &Stimulus) -> Delivery {
        let Stimulus::DoorInTheWay(door) = *event else { return Delivery::Pass };
        if cx.task::<OpenDoor>(Subsystem::ACTION).is_none() {
            cx.push_task(Subsystem::ACTION, OpenDoor { door });
        }
        Delivery::Consume
    }
}

/// What a guard's mind borrows for one think.
pub struct OnDuty<'a> {
    pub body: &'a mut Body,
    pub world: &'a World,
}

#[derive(Serialize, Deserialize)]
pub struct Body {
    pub name: String,
    pub at: Cell,
    pub facing: Cell,
    /// What he has done this frame, for the host to carry out.
    pub deeds: Vec<Deed>,
}

impl Body {
    pub fn new(name: String, at: Cell) -> Self {
        Self { name, at, facing: DIRECTIONS[0], deeds: Vec::new() }
    }

    pub fn face(&mut self, cell: Cell) {
        if cell != self.at {
            self.facing = self.at.towards(cell);
        }
    }
}

#[derive(Serialize, Deserialize)]
pub enum Deed {
    Say(String),
    Open(Cell),
    Strike,
    /// Something for the narrator alone.
    Note(String),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Clues {
    /// Where he last had reason to think that the thief was.
    pub lead: Cell,
    /// How sure he is of what he sees, from 0 to [`CERTAIN`].
    pub certainty: u32,
    pub thief_in_sight: bool,
}

pub const CERTAIN: u32 = 1000;

#[derive(Clone, Serialize, Deserialize)]
pub enum Stimulus {
    /// A glimpse or a sound.
    Hint(Cell),
    /// Another guard is chasing the thief there.
    Call(Cell),
    DoorInTheWay(Cell),
}
