//! The castle's logic objects. `keep.toml` places them.

use npc_mind::data::Definitions;
use npc_mind::reserve::Reservations;
use npc_mind::scene::{Object, ObjectContext, ObjectId, SceneGame};
use npc_mind::trigger::BoxedAction;
use npc_mind::{Mind, Scene, Triggers, register_object};
use serde::{Deserialize, Serialize};

use crate::grid::Cell;
use crate::guard::{Body, Castle, OnDuty};
use crate::jobs::Story;
use crate::world::World;

impl SceneGame for Castle {
    type World<'a> = Grounds<'a>;
}

/// What objects borrow for one update.
pub struct Grounds<'a> {
    pub world: &'a mut World,
    pub triggers: &'a mut Triggers<BoxedAction<Castle>>,
    pub definitions: &'a Definitions<Castle>,
    pub story: &'a mut Story,
}

type Context<'a, 'w> = ObjectContext<'a, 'w, Castle>;

fn tell(cx: &mut Context, what: &str) {
    cx.world.story.tell(cx.scene.name(cx.id()).unwrap_or_default(), what);
}

/// Holds a door open, or lets it swing shut.
#[derive(Clone, Serialize, Deserialize)]
pub struct Gate {
    x: i16,
    y: i16,
    #[serde(default)]
    pub is_open: bool,
}
register_object!(Castle, Gate);

impl Object<Castle> for Gate {
    fn update(&mut self, cx: &mut Context) {
        if self.is_open {
            cx.world.world.doors.open(Cell { x: self.x, y: self.y });
        }
    }
}

/// Raises the name `alarm` when a chase starts.
#[derive(Clone, Serialize, Deserialize)]
struct Bell {
    #[serde(default, rename = "_is_ringing")]
    is_ringing: bool,
}
register_object!(Castle, Bell);

impl Object<Castle> for Bell {
    fn update(&mut self, cx: &mut Context) {
        let was_ringing = std::mem::replace(&mut self.is_ringing, cx.world.world.is_thief_chased);
        if self.is_ringing && !was_ringing {
            cx.world.triggers.raise("alarm");
            tell(cx, "rings the alarm");
        }
    }
}

/// Pauses its children while the thief is far.
#[derive(Clone, Serialize, Deserialize)]
struct Wing {
    centre: Cell,
    reach: u32,
}
register_object!(Castle, Wing);

impl Object<Castle> for Wing {
    fn update(&mut self, cx: &mut Context) {
        let thief = cx.world.world.thief.position();
        let is_near = thief.is_some_and(|at| at.distance(self.centre) <= self.reach);
        for child in Vec::from_iter(cx.scene.children(cx.id())) {
            let done = if is_near { cx.scene.resume(child) } else { cx.scene.pause(child) };
            done.expect("a child is in the scene");
        }
    }
}

/// An NPC that lives in the scene and not in the crowd, so pausing its branch pauses its mind.
#[derive(Clone, Serialize, Deserialize)]
pub struct Resident {
    archetype: String,
    round: Vec<Cell>,
    #[serde(default, rename = "_alive")]
    pub alive: Option<(Mind<Castle>, Body)>,
    /// It is in no crowd, so it shares nothing with the guards, and its claims are settled here.
    #[serde(default, rename = "_reservations")]
    reservations: Reservations,
}
register_object!(Castle, Resident);

impl Resident {
    pub fn new(archetype: String, round: Vec<Cell>) -> Self {
        Self { archetype, round, alive: None, reservations: Reservations::new() }
    }
}

pub fn each_resident(scene: &mut Scene<Castle>, mut visit: impl FnMut(&mut Mind<Castle>, &Body)) {
    for id in Vec::from_iter(scene.descendants(ObjectId::ROOT)) {
        if let Some(Resident { alive: Some((mind, body)), .. }) = scene.get_mut(id) {
            visit(mind, body);
        }
    }
}

impl Object<Castle> for Resident {
    fn init(&mut self, cx: &mut Context) {
        let Grounds { world, definitions, .. } = &*cx.world;
        let name = cx.scene.name(cx.id()).unwrap_or_default();
        match world.recruit(definitions, &self.archetype, name, &self.round) {
            Ok(npc) => self.alive = Some(npc),
            Err(cause) => tell(cx, &format!("stays away, because {cause}")),
        }
    }

    fn update(&mut self, cx: &mut Context) {
        let Some((mind, body)) = &mut self.alive else { return };
        let (dt, Grounds { world, definitions, story, .. }) = (cx.dt(), &mut *cx.world);
        mind.think(&mut OnDuty { body, world, definitions }, dt);
        story.0.extend(world.carry_out_deeds(body));
        // The guards are out of its earshot.
        mind.take_mail().for_each(drop);
        self.reservations.settle(dt, [mind]).expect("one mind shares no address");
    }

    fn on_pause(&mut self, cx: &mut Context) {
        tell(cx, "is paused, with the thief far off");
    }

    fn on_resume(&mut self, cx: &mut Context) {
        tell(cx, "runs again, with the thief near");
    }
}
