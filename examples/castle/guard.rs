//! The game's own types: a guard's body, what he remembers, and what he can be told.

use std::time::Duration;

use npc_mind::Line;
use npc_mind::behaviour::{
    Alertness, Bark, Condition, Contact, Detection, Facts, Perception, Sensed,
};
use npc_mind::data::Definitions;
use npc_mind::prelude::*;
use npc_mind::{
    Address, Delivery, register_condition, register_data, register_perception, register_value,
};
use serde::{Deserialize, Serialize};

use crate::grid::{Cell, DIRECTIONS};
use crate::tasks::OpenDoor;
use crate::world::World;

/// The thief has no mind, so he goes by an address that no guard will have.
pub const THIEF: Address = Address::new(u32::MAX as u64);
/// The strength of a sound, where that of a sight is 1.
pub const FAINT: f32 = 0.1;

pub struct Castle;
register_perception!(Castle, seen: Cell);
register_data!(Castle, |owner| owner.definitions);
register_value!(Castle, at, |owner| owner.body.at);
register_value!(Castle, round, |owner| owner.body.round.clone());
register_value!(Castle, thief_distance, |owner| owner.body.at.distance(owner.world.thief.at));

impl Game for Castle {
    type Owner<'a> = OnDuty<'a>;
    type Memory = Clues;
    type Event = Stimulus;

    fn is_urgent(event: &Stimulus) -> bool {
        matches!(event, Stimulus::Call(_) | Stimulus::Report(_))
    }

    // These hold whatever the guard is about, so no state has to know of doors or of alarm.
    fn on_event(cx: &mut StateContext<Self>, event: &Stimulus) -> Delivery {
        let now = cx.now();
        let Clues { alert, traits, .. } = cx.memory;
        match *event {
            Stimulus::Glimpse(_) => alert.raise(traits.glimpse, now),
            Stimulus::Noise(_) => {
                alert.raise(traits.noise.min(traits.hearsay - alert.level(now)), now)
            }
            Stimulus::Clatter(at) => {
                alert.raise_to(traits.hearsay * 0.75, now);
                cx.notice(Detection::new(THIEF, at, FAINT));
            }
            Stimulus::Call(_) => {
                let answer =
                    traits.answer.clone().filter(|_| alert.level(now) < traits.hearsay / 2.0);
                alert.raise_to(traits.hearsay, now);
                answer.into_iter().for_each(|bark| bark.say(cx));
            }
            Stimulus::Report(ref thief) => {
                if cx.hear_of(thief) {
                    cx.send(Stimulus::Call(thief.place));
                }
                return Delivery::Consume;
            }
            Stimulus::DoorInTheWay(door) => {
                if cx.task::<OpenDoor>(Subsystem::ACTION).is_none() {
                    cx.push_task(Subsystem::ACTION, OpenDoor { door });
                }
                return Delivery::Consume;
            }
        }
        cx.memory.lead = cx.memory.seen.contact(THIEF, now).map_or(cx.memory.lead, |it| it.place);
        Delivery::Pass
    }

    fn on_bark_started(cx: &mut TaskContext<Self>, line: &Line) -> Duration {
        cx.owner.body.deeds.push(Deed::Say(line.text.to_owned()));
        Duration::from_millis(60 * line.text.chars().count() as u64)
    }
}

/// What a guard's mind borrows for one think.
pub struct OnDuty<'a> {
    pub body: &'a mut Body,
    pub world: &'a World,
    pub definitions: &'a Definitions<Castle>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Body {
    pub name: String,
    pub archetype: String,
    pub at: Cell,
    pub facing: Cell,
    /// The places of his round, with the next one first.
    pub round: Vec<Cell>,
    /// What he has done this frame, for the host to carry out.
    pub deeds: Vec<Deed>,
}

impl Body {
    pub fn new(name: String, archetype: String, round: Vec<Cell>) -> Self {
        Self { name, archetype, at: round[0], facing: DIRECTIONS[0], round, deeds: Vec::new() }
    }

    pub fn face(&mut self, cell: Cell) {
        if cell != self.at {
            self.facing = self.at.towards(cell);
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Deed {
    Say(String),
    Open(Cell),
    Strike,
    /// Something for the narrator alone.
    Note(String),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Clues {
    /// What he has seen, heard and been told of the thief.
    #[serde(default)]
    pub seen: Perception<Cell>,
    /// The place that he is bent on: where the thief was last known to be, unless a data file has set another.
    pub lead: Cell,
    pub alert: Alertness<Castle>,
    pub traits: Traits,
}

/// What sets one kind of guard apart. `guards.toml` says what each means.
#[derive(Clone, Serialize, Deserialize)]
pub struct Traits {
    pub sight: u32,
    pub glimpse: f32,
    pub noise: f32,
    pub hearsay: f32,
    pub answer: Option<Bark>,
}

impl Default for Traits {
    fn default() -> Self {
        Self { sight: 9, glimpse: 0.0, noise: 0.0, hearsay: 0.0, answer: None }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Stimulus {
    Glimpse(Cell),
    Noise(Cell),
    /// A thrown stone, which is loud enough to go and see about.
    Clatter(Cell),
    /// He has been told that the thief is there.
    Call(Cell),
    DoorInTheWay(Cell),
    /// What another guard knows. It becomes a `Call` if it is news.
    Report(Contact<Cell>),
}

#[derive(Serialize, Deserialize)]
pub struct SeesThief;
register_condition!(Castle, SeesThief);

impl Condition<Castle> for SeesThief {
    fn holds(&self, facts: &Facts<Castle>) -> bool {
        Sensed.holds(facts)
    }
}
