//! All that `colony.toml` can name: the game's events, values, one source, one scorer and five tasks.

use std::time::Duration;

use npc_mind::behaviour::{Contact, Detection, Facts, Perception, Scorer, Source};
use npc_mind::data::Definitions;
use npc_mind::prelude::*;
use npc_mind::{
    Address, Delivery, Line, Reply, Shape, Suspension, Turns, register_data, register_perception,
    register_planner, register_reservations, register_scorer, register_source, register_value,
};
use serde::{Deserialize, Serialize};

use crate::grid::{Cell, Tile};
use crate::world::{Body, Deed, GRID, Kind, Site, Thing};

pub struct Colony;
register_data!(Colony, |owner| owner.definitions);
register_perception!(Colony, seen: Cell, gained = News::Spotted, lost = News::Lost);
register_planner!(Colony);
register_reservations!(Colony);

impl Game for Colony {
    type Owner<'a> = Lent<'a>;
    type Memory = Memory;
    type Event = News;
    const TURNS: Turns = Turns::All;

    fn on_event(cx: &mut StateContext<Self>, news: &News) -> Delivery {
        if let News::Report(contact) = news {
            cx.hear_of(contact);
        }
        Delivery::Pass
    }

    fn on_bark_started(cx: &mut TaskContext<Self>, line: &Line) -> Duration {
        cx.owner.body.deeds.push(Deed::Say(line.text.to_owned()));
        Duration::from_millis(60 * line.text.len() as u64)
    }
}

/// What a mind borrows for one think.
pub struct Lent<'a> {
    pub body: &'a mut Body,
    pub site: &'a Site,
    pub definitions: &'a Definitions<Colony>,
}

impl Lent<'_> {
    /// How pressing a need is, from 0 when it was `met` to 1 after so many seconds.
    fn need(&self, met: Duration, seconds: f32) -> f32 {
        (self.site.now.saturating_sub(met).as_secs_f32() / seconds).min(1.0)
    }
}

register_value!(Colony, tiredness, |owner| owner.need(owner.body.slept, 180.0));
register_value!(Colony, hunger, |owner| owner.need(owner.body.ate, 120.0));
register_value!(Colony, loneliness, |owner| owner.need(owner.body.talked, 120.0));
register_value!(Colony, wounds, |owner| owner.body.wounds);
register_value!(Colony, logs, |owner| owner.body.logs);
register_value!(Colony, food_in_hand, |owner| owner.body.food);
register_value!(Colony, food_in_store, |owner| owner.site.food);
register_value!(Colony, meals, |owner| owner.site.meals);
register_value!(Colony, fire, |owner| owner.site.now < owner.site.fire_until);
register_value!(Colony, site, |owner| owner.body.site as u64);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memory {
    seen: Perception<Cell>,
    /// In cells.
    sight: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum News {
    Spotted(Contact<Cell>),
    Lost(Contact<Cell>),
    /// What another agent has seen.
    Report(Contact<Cell>),
    Hit {
        by: Address,
    },
    Yes,
    No,
    FindPath(Cell, Cell),
    /// Its last cell comes first.
    Path(Vec<Cell>),
    NoPath,
}

/// The things of one kind in the agent's settlement.
#[derive(Serialize, Deserialize)]
struct Things(Kind);
register_source!(Colony, Things);

impl Source<Colony> for Things {
    type Target = Thing;

    fn candidates(&self, facts: &Facts<Colony>) -> impl Iterator<Item = (u64, Thing)> {
        facts.owner.site.all(self.0).map(|thing| (thing.id, *thing))
    }
}

/// 1 for a thing or a contact that is here, and a half at 100 cells.
#[derive(Serialize, Deserialize)]
struct Nearness;
register_scorer!(Colony, Nearness);

impl Scorer<Colony> for Nearness {
    fn score(&self, facts: &Facts<Colony>) -> f32 {
        let thing = facts.target::<Thing>().map(|thing| thing.at);
        let place = thing.or(facts.target::<Contact<Cell>>().map(|contact| contact.place));
        place.map_or(0.0, |at| 100.0 / (100 + at.distance(facts.owner.body.at)) as f32)
    }
}

/// Asks the host for a path, and follows it until it is `near` so many cells of its end.
#[derive(Clone, Serialize, Deserialize)]
struct Walk {
    to: Cell,
    #[serde(default)]
    near: usize,
    #[serde(default)]
    run: bool,
    #[serde(default, rename = "_path")]
    path: Option<Vec<Cell>>,
}
register_task!(Colony, Walk);

impl Task<Colony> for Walk {
    fn init(&mut self, cx: &mut TaskContext<Colony>) {
        self.path = None;
        cx.request(News::FindPath(cx.owner.body.at, self.to));
    }

    fn perform(&mut self, cx: &mut TaskContext<Colony>) -> Status {
        let path = match (&mut self.path, cx.take_reply()) {
            (Some(path), _) => {
                cx.owner.body.at = path.pop().unwrap_or(cx.owner.body.at);
                path
            }
            (path, Reply::Answered(News::Path(found))) => path.insert(found),
            _ => return cx.fail("there is no way"),
        };
        cx.draw("path", |cx| {
            Shape::path(path.iter().chain([&cx.owner.body.at]).map(|cell| cell.on_map()))
        });
        cx.sleep(Duration::from_millis(if self.run { 150 } else { 250 }));
        if path.len() <= self.near { Status::Done } else { Status::Running }
    }

    // It may have gone anywhere meanwhile, so it needs a new path.
    fn when_suspended(&self) -> Suspension {
        Suspension::Restart
    }
}

/// Does a deed. It takes until the next frame, so what follows it sees the world as the deed has left it.
#[derive(Clone, Serialize, Deserialize)]
struct Do(Deed);
register_task!(Colony, Do);

impl Task<Colony> for Do {
    fn init(&mut self, cx: &mut TaskContext<Colony>) {
        cx.owner.body.deeds.push(self.0.clone());
        cx.sleep(crate::game::FRAME);
    }

    fn perform(&mut self, _: &mut TaskContext<Colony>) -> Status {
        Status::Done
    }
}

/// Is busy with a thing, or with a foe, for a time.
#[derive(Clone, Serialize, Deserialize)]
struct Use {
    id: u64,
    time: Duration,
}
register_task!(Colony, Use);

impl Task<Colony> for Use {
    fn init(&mut self, cx: &mut TaskContext<Colony>) {
        cx.owner.body.using = Some(self.id);
        cx.sleep(self.time);
    }

    fn perform(&mut self, _: &mut TaskContext<Colony>) -> Status {
        Status::Done
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Colony>, _: Outcome) {
        cx.owner.body.using = None;
    }
}

/// Looks and listens for the other side, for ever.
#[derive(Clone, Serialize, Deserialize)]
struct Watch;
register_task!(Colony, Watch);

impl Task<Colony> for Watch {
    fn perform(&mut self, cx: &mut TaskContext<Colony>) -> Status {
        const EARSHOT: u32 = 14;
        let (site, here, sight) = (cx.owner.site, cx.owner.body.at, cx.memory.sight);
        let others = if cx.owner.body.is_raider { &site.colonists } else { &site.raiders };
        let is_clear = |to| here.line_to(to).all(|cell| GRID.tile(cell) != Tile::Wall);
        let seen = others.iter().filter(|it| here.distance(it.at) <= sight && is_clear(it.at));
        let heard = others.iter().filter(|it| it.is_loud && here.distance(it.at) <= EARSHOT);
        cx.sense("sight", seen.map(|it| Detection::new(it.who, it.at, 1.0)));
        cx.sense("hearing", heard.map(|it| Detection::new(it.who, it.at, 0.3)));
        cx.draw("sight", |_| Shape::circle(here.on_map(), sight as f32));
        cx.sleep(Duration::from_millis(300));
        Status::Running
    }
}

/// Leaves the game.
#[derive(Clone, Serialize, Deserialize)]
struct Vanish;
register_task!(Colony, Vanish);

impl Task<Colony> for Vanish {
    fn perform(&mut self, cx: &mut TaskContext<Colony>) -> Status {
        cx.despawn();
        Status::Done
    }
}
