//! A game with every ready-made type, a scene, triggers and a schedule. Its saves are in
//! `fixtures/saves`, so nothing here may change what it saves or does.

use std::time::Duration;

use npc_mind::Line;
use npc_mind::behaviour::{Alertness, Condition, Facts, Scorer};
use npc_mind::data::{Definitions, Level};
use npc_mind::prelude::*;
use npc_mind::scene::{Blueprint, Object, ObjectContext, SceneGame};
use npc_mind::schedule::{Args, Entities, GAMEPLAY, Handle, Job, JobContext, RENDER};
use npc_mind::trigger::{Action, ActionContext, BoxedAction, TriggerGame};
use npc_mind::{Crowd, Delivery, Scene, Schedule, Triggers};
use npc_mind::{
    register_action, register_condition, register_data, register_object, register_scorer,
};
use serde::{Deserialize, Serialize};

const FRAME: Duration = Duration::from_millis(50);

pub struct Keep;
register_data!(Keep, |owner| owner.1, alertness = alert);

/// A hash of all that has happened, in order.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Trail(pub u32);

impl Trail {
    fn mark(&mut self, value: u32) {
        self.0 = self.0.wrapping_mul(31).wrapping_add(value);
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Nerves {
    alert: Alertness<Keep>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Sound {
    Noise(u8),
    Hush,
}

impl Game for Keep {
    type Owner<'a> = (&'a mut Trail, &'a Definitions<Keep>);
    type Memory = Nerves;
    type Event = Sound;

    fn on_event(cx: &mut StateContext<Self>, event: &Sound) -> Delivery {
        if let &Sound::Noise(volume) = event {
            let now = cx.now();
            cx.memory.alert.raise(volume.into(), now);
        }
        Delivery::Pass
    }

    fn on_bark_started(cx: &mut TaskContext<Self>, line: &Line) -> Duration {
        cx.owner.0.mark(line.text.len() as u32);
        FRAME * 4 * line.text.len() as u32
    }
}

impl SceneGame for Keep {
    type World<'a> = Trail;
}

impl TriggerGame for Keep {
    type World<'a> = Trail;
}

#[derive(Clone, Serialize, Deserialize)]
struct Mark(u32);
register_task!(Keep, Mark);
register_action!(Keep, Mark);
register_object!(Keep, Mark, name = "Lamp");

impl Task<Keep> for Mark {
    fn init(&mut self, cx: &mut TaskContext<Keep>) {
        cx.sleep(FRAME * self.0);
    }

    fn perform(&mut self, cx: &mut TaskContext<Keep>) -> Status {
        cx.owner.0.mark(self.0);
        Status::Done
    }
}

impl Action<Keep> for Mark {
    fn fire(&self, cx: &mut ActionContext<Keep>) {
        cx.world.mark(self.0);
    }
}

impl Object<Keep> for Mark {
    fn update(&mut self, cx: &mut ObjectContext<Keep>) {
        cx.world.mark(self.0.wrapping_add(cx.dt().as_millis() as u32));
    }
}

#[derive(Serialize, Deserialize)]
struct Digit;
register_scorer!(Keep, Digit);
register_condition!(Keep, Digit, name = "IsOdd");

impl Scorer<Keep> for Digit {
    fn score(&self, facts: &Facts<Keep>) -> f32 {
        (facts.owner.0.0 % 10) as f32
    }
}

impl Condition<Keep> for Digit {
    fn holds(&self, facts: &Facts<Keep>) -> bool {
        facts.owner.0.0 % 2 == 1
    }
}

#[derive(Serialize, Deserialize)]
pub struct Parts {
    pub crowd: Crowd<Keep, Trail>,
    scene: Scene<Keep>,
    triggers: Triggers<BoxedAction<Keep>>,
    trail: Trail,
}

impl Parts {
    /// It has run for 100 frames.
    pub fn busy(npcs: &Definitions<Keep>, level: &Level<Keep, BoxedAction<Keep>>) -> Self {
        let (crowd, scene, triggers, trail) = Default::default();
        let mut parts = Self { crowd, scene, triggers, trail };
        for (archetype, seed) in
            ["sentry", "base", "sentry", "juggler", "juggler"].into_iter().zip(1..)
        {
            parts.crowd.spawn(npcs.mind(archetype, seed).unwrap(), Trail(seed as u32));
        }
        level.populate(&mut parts.scene, &mut parts.triggers).unwrap();
        parts
            .scene
            .add_pool("sparks", Blueprint::new(Mark(26)).with_lifetime(FRAME * 3), 2)
            .unwrap();
        parts.scene.spawn_from_pool("sparks", "hall").unwrap();
        parts.run(100, npcs);
        parts.scene.detach("attic").unwrap();
        parts.triggers.raise("bell");
        parts
    }

    /// Returns the trail of each agent, and then the level's.
    pub fn run(&mut self, frames: u32, npcs: &Definitions<Keep>) -> Vec<u32> {
        for _ in 0..frames {
            self.crowd.update(FRAME, |thinker, trail, _| thinker.think(&mut (trail, npcs)));
            self.scene.update(&mut self.trail, FRAME);
            self.triggers.run(&mut self.trail, FRAME);
        }
        self.crowd.iter().map(|(.., trail)| trail.0).chain([self.trail.0]).collect()
    }
}

#[derive(Serialize, Deserialize)]
struct Store(Entities<u32>, Vec<Handle<u32>>);

fn late_job() -> Job {
    let tick = |trail: &mut Trail, Args(&mark): Args<u32>| trail.mark(mark);
    Job::recurring("late", GAMEPLAY, tick).every_frames(7).with_args(3_u32)
}

/// As a game would build it before a restore.
pub fn schedule() -> Schedule {
    let make = |store: &mut Store, cx: &mut JobContext| {
        let handle = store.0.insert(cx.frame() as u32);
        store.1 = store.1.pop().into_iter().chain([handle.clone()]).collect();
        cx.raise("made", handle)
    };
    let read = |Args(handle): Args<Handle<u32>>, store: &Store, trail: &mut Trail| {
        trail.mark(store.0.get(handle).map_or(0, |&frame| frame ^ handle.id().index() as u32));
    };
    let mut schedule = Schedule::with_usual_stages();
    schedule.add_saved_system("trail", Trail::default()).unwrap();
    schedule.add_saved_system("store", Store(Entities::new("frames"), Vec::new())).unwrap();
    schedule.add_entities(|store: &mut Store| &mut store.0).unwrap();
    for job in [
        Job::recurring("make", RENDER, make).every(FRAME * 2 / 3).catching_up(2),
        Job::one_time("read", GAMEPLAY, read),
        Job::recurring("paused", GAMEPLAY, |trail: &mut Trail| trail.mark(1)),
        Job::recurring("cancelled", GAMEPLAY, |trail: &mut Trail| trail.mark(2)),
        late_job(),
    ] {
        schedule.add_job(job).unwrap();
    }
    schedule.add_event("made", [""; 0]).unwrap();
    schedule
}

pub fn busy_schedule() -> Schedule {
    let mut schedule = schedule();
    run(&mut schedule, 3);
    schedule
        .pause("paused")
        .and(schedule.cancel("cancelled"))
        .and(schedule.cancel("late"))
        .unwrap();
    schedule
        .add_job(late_job().with_args(4_u32))
        .and(schedule.add_event("made", ["read"]))
        .unwrap();
    run(&mut schedule, 10);
    schedule
}

pub fn run(schedule: &mut Schedule, frames: u32) -> u32 {
    // A forged save may have taken the event's job away, which is no fault of the library's.
    (0..frames).for_each(|_| _ = schedule.update(FRAME));
    schedule.system::<Trail>().unwrap().0
}
