//! What guards do, a subsystem at a time.

use std::time::Duration;

use npc_mind::Shape;
use npc_mind::behaviour::{Bark, Detection};
use npc_mind::prelude::*;
use npc_mind::reserve::Claim;
use serde::{Deserialize, Serialize};

use crate::grid::{Cell, DIRECTIONS, Tile};
use crate::guard::{Body, Castle, Deed, FAINT, Stimulus, THIEF};
use crate::world::World;

const EARSHOT: u32 = 24;
/// In a packed castle, calling everyone would make mail grow with the square of the garrison.
const MOST_CALLED: usize = 8;

/// Senses: looks and listens, for as long as the guard lives.
#[derive(Clone, Serialize, Deserialize)]
pub struct Watch;
register_task!(Castle, Watch);

impl Task<Castle> for Watch {
    fn perform(&mut self, cx: &mut TaskContext<Castle>) -> Status {
        let thief = &cx.owner.world.thief;
        let seen = thief
            .position()
            .filter(|&at| can_see(cx.owner.body, cx.owner.world, at, cx.memory.traits.sight));
        let heard = thief.position().filter(|&at| cx.owner.body.at.distance(at) < thief.noise);
        cx.sense("sight", seen.map(|at| Detection::new(THIEF, at, 1.0)));
        heard.into_iter().for_each(|at| cx.notice(Detection::new(THIEF, at, FAINT)));
        if let Some(stimulus) = seen.map(Stimulus::Glimpse).or(heard.map(Stimulus::Noise)) {
            cx.send(stimulus);
        }
        cx.draw("view", |cx| {
            let Body { at, facing, .. } = &*cx.owner.body;
            Shape::cone(
                at.on_map(),
                facing.on_map(),
                std::f32::consts::PI,
                cx.memory.traits.sight as f32,
            )
        });
        match cx.memory.seen.contact(THIEF, cx.now()) {
            Some(thief) => cx.draw("last known place", |_| {
                Shape::circle(thief.place.on_map(), 0.7).coloured([240, 97, 109])
            }),
            None => cx.erase("last known place"),
        }
        Status::Running
    }
}

pub fn can_see(body: &Body, world: &World, thief: Cell, sight: u32) -> bool {
    match body.at.distance(thief) {
        0..=1 => true,
        distance if distance <= sight => {
            world.level.grid.tile(thief) != Tile::Shadow
                && body.facing.agrees_with(body.at.towards(thief))
                && world.has_line_of_sight(body.at, thief)
        }
        _ => false,
    }
}

/// Movement: goes somewhere, and fails if there is no way.
#[derive(Clone, Serialize, Deserialize)]
pub struct Walk {
    pub to: Goal,
    /// The time for one cell.
    step: Duration,
    // Data files cannot set a field whose saved name starts with `_`.
    #[serde(default, rename = "_path")]
    path: Vec<Cell>,
    #[serde(default, rename = "_time_in_hand")]
    time_in_hand: Duration,
}
register_task!(Castle, Walk);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Goal {
    Cell(Cell),
    /// The next place of his round.
    Round,
    /// Where he thinks that the thief is, which may change on the way.
    Lead,
    /// The cell that a `Choose` round this task has chosen.
    Chosen,
}

impl Walk {
    pub fn new(to: Goal, step: Duration) -> Self {
        Self { to, step, path: Vec::new(), time_in_hand: Duration::ZERO }
    }
}

impl Task<Castle> for Walk {
    fn init(&mut self, cx: &mut TaskContext<Castle>) {
        if let Goal::Round = self.to {
            self.to = Goal::Cell(cx.owner.body.round[0]);
            cx.owner.body.round.rotate_left(1);
        } else if let (Goal::Chosen, Some(&cell)) = (self.to, cx.target()) {
            self.to = Goal::Cell(cell);
        }
    }

    // He may have gone anywhere meanwhile, so the old path is no good.
    fn on_resume(&mut self, _: &mut TaskContext<Castle>) {
        self.path.clear();
    }

    fn perform(&mut self, cx: &mut TaskContext<Castle>) -> Status {
        let world = cx.owner.world;
        let to = if let Goal::Cell(cell) = self.to { cell } else { cx.memory.lead };
        if self.path.first() != Some(&to) {
            let Some(path) = world.level.grid.path(cx.owner.body.at, to) else {
                return cx.fail(format_args!("there is no way to {}, {}", to.x, to.y));
            };
            self.path = path;
            cx.draw("path", |_| Shape::path(self.path.iter().map(|cell| cell.on_map())));
        }
        self.time_in_hand += cx.dt();
        while let Some(&next) = self.path.last() {
            cx.owner.body.face(next);
            if world.is_shut_door(next) {
                self.time_in_hand = Duration::ZERO;
                cx.send(Stimulus::DoorInTheWay(next));
                return Status::Running;
            }
            let Some(left) = self.time_in_hand.checked_sub(self.step) else {
                return Status::Running;
            };
            (cx.owner.body.at, self.time_in_hand) = (next, left);
            self.path.pop();
        }
        Status::Done
    }
}

/// Movement: turns on the spot.
#[derive(Clone, Serialize, Deserialize)]
pub struct LookAround {
    pub glances: u8,
}
register_task!(Castle, LookAround);

impl Task<Castle> for LookAround {
    fn perform(&mut self, cx: &mut TaskContext<Castle>) -> Status {
        let Some(left) = self.glances.checked_sub(1) else { return Status::Done };
        self.glances = left;
        cx.owner.body.facing = DIRECTIONS[cx.rng.random_range(0..DIRECTIONS.len())];
        cx.sleep(Duration::from_millis(600));
        Status::Running
    }
}

/// Communication: tells the guards in earshot where the thief is.
#[derive(Clone, Serialize, Deserialize)]
pub struct CallForHelp {
    pub cry: Bark,
}
register_task!(Castle, CallForHelp);

impl Task<Castle> for CallForHelp {
    fn perform(&mut self, cx: &mut TaskContext<Castle>) -> Status {
        let (me, here) = (cx.address(), cx.owner.body.at);
        let roll_call = cx.owner.world.roll_call.iter();
        let near = roll_call.filter(|&&(guard, at)| guard != me && here.distance(at) <= EARSHOT);
        if let Some(thief) = cx.memory.seen.contact(THIEF, cx.now()) {
            near.take(MOST_CALLED)
                .for_each(|&(guard, _)| cx.mail(guard, Stimulus::Report(thief.clone())));
        }
        cx.push_task(self.cry.clone());
        Status::Done
    }
}

/// Action: opens a door.
#[derive(Clone, Serialize, Deserialize)]
pub struct OpenDoor {
    pub door: Cell,
}
register_task!(Castle, OpenDoor);

impl Task<Castle> for OpenDoor {
    fn init(&mut self, cx: &mut TaskContext<Castle>) {
        cx.sleep(Duration::from_millis(500));
    }

    fn perform(&mut self, cx: &mut TaskContext<Castle>) -> Status {
        if cx.owner.world.is_shut_door(self.door) {
            cx.owner.body.deeds.push(Deed::Open(self.door));
        }
        Status::Done
    }
}

/// Action: strikes whenever the thief is within reach. Only two do so at once, and the rest wait their turn.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fight;
register_task!(Castle, Fight);

impl Task<Castle> for Fight {
    fn perform(&mut self, cx: &mut TaskContext<Castle>) -> Status {
        if cx.owner.world.thief.position().is_none_or(|at| cx.owner.body.at.distance(at) > 1) {
            cx.release();
        } else if cx.holding("attack").is_none() {
            cx.reserve(
                Claim::one("attack").with_capacity(2).waiting(Duration::MAX).give_up_if_suspended(),
            );
        } else {
            cx.owner.body.deeds.push(Deed::Strike);
            cx.sleep(Duration::from_secs(2));
        }
        Status::Running
    }
}
