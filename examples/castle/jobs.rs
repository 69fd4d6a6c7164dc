//! The castle's frame. Each job's parameters say what it touches, and so what can run beside it.

use std::time::Duration;

use npc_mind::behaviour::Detection;
use npc_mind::crowd::ThinkRates;
use npc_mind::schedule::{Args, FRAME_BEGIN, FRAME_END, GAMEPLAY, Job, JobContext, ScheduleError};
use npc_mind::trigger::BoxedAction;
use npc_mind::{Crowd, Mind, Scene, Schedule, Triggers};

use crate::Kinds;
use crate::actions::{Reinforce, Swing};
use crate::guard::{Body, Castle, Clues, FAINT, OnDuty, Stimulus, THIEF};
use crate::objects::{Gate, Grounds, each_resident};
use crate::states::{Chase, Patrol};
use crate::thief::Order;
use crate::world::World;

pub type Guards = Crowd<Castle, Body>;
pub type CastleTriggers = Triggers<BoxedAction<Castle>>;

pub const FRAME: Duration = Duration::from_millis(50);
/// How many guards the story follows.
pub const NARRATED: usize = 10;
/// How far a stone flies, and how far off it is heard, in cells.
const THROW: usize = 8;
const STONE_NOISE: u32 = 12;

/// What has happened in this frame.
#[derive(Default)]
pub struct Story(pub Vec<String>);

impl Story {
    pub fn tell(&mut self, who: &str, what: &str) {
        self.0.push(format!("{who:<8} {what}"));
    }
}

pub fn add_all(schedule: &mut Schedule) -> Result<(), ScheduleError> {
    schedule.add_job(Job::one_time("retune", FRAME_BEGIN, retune))?;
    schedule.add_job(Job::one_time("order", FRAME_BEGIN, order_thief))?;
    schedule.add_job(Job::one_time("throw", FRAME_BEGIN, throw_stone))?;
    schedule.add_job(Job::recurring("world", FRAME_BEGIN, move_world))?;
    schedule
        .add_job(Job::recurring("think rates", FRAME_BEGIN, slow_far_guards).every_frames(10))?;
    schedule.add_job(Job::recurring("scene", FRAME_BEGIN, update_scene))?;
    schedule.add_job(Job::recurring("think", GAMEPLAY, think))?;
    schedule.add_job(Job::recurring("deeds", GAMEPLAY, carry_out_deeds))?;
    schedule.add_job(Job::recurring("triggers", GAMEPLAY, fire_triggers).until(FRAME_END))?;
    schedule.add_job(Job::one_time("swing a gate", FRAME_END, swing))?;
    schedule.add_job(Job::one_time("add a guard", FRAME_END, reinforce))?;
    schedule.add_event("swing", ["swing a gate"])?;
    schedule.add_event("reinforce", ["add a guard"])
}

/// Passes edited archetypes on to the living. Data states take up their edits by themselves.
fn retune(guards: &mut Guards, scene: &mut Scene<Castle>, kinds: &Kinds) {
    let retune = |mind: &mut Mind<Castle>, archetype: &str| {
        if let Ok(Clues { traits, alert, seen, .. }) = kinds.memory(archetype) {
            let now = mind.now();
            mind.memory_mut().traits = traits;
            mind.memory_mut().alert.retune(&alert, now);
            mind.memory_mut().seen.retune(&seen, now);
        }
        if let (Some(patrol), Ok(edited)) =
            (mind.state_mut::<Patrol>(), kinds.first_state(archetype))
        {
            edited.get().into_iter().for_each(|edited| patrol.clone_from(edited));
        }
    };
    let living = Vec::from_iter(guards.iter().map(|(id, _, body)| (id, body.archetype.clone())));
    for (id, archetype) in living {
        guards.mind_mut(id).into_iter().for_each(|mut mind| retune(&mut mind, &archetype));
    }
    each_resident(scene, |mind, body| retune(mind, &body.archetype));
}

fn order_thief(Args(&order): Args<Order>, world: &mut World) {
    world.thief.obey(order);
}

fn throw_stone(world: &mut World, guards: &mut Guards, story: &mut Story) {
    let Some(from) = world.thief.position() else { return };
    let flight = std::iter::successors(Some(from), |cell| Some(cell.plus(world.thief.facing)));
    let at = flight.take(THROW + 1).take_while(|&cell| !world.blocks(cell)).last().unwrap_or(from);
    world.stone = Some((at, Duration::from_secs(2)));
    story.tell("a stone", &format!("clatters at {at}"));
    for &(guard, _) in world.roll_call.iter().filter(|it| it.1.distance(at) <= STONE_NOISE) {
        guards.send(guard, Stimulus::Clatter(at));
    }
}

fn move_world(world: &mut World, guards: &Guards, cx: &JobContext) {
    world.is_thief_chased = guards.iter().any(|(_, mind, _)| mind.state::<Chase>().is_some());
    world.roll_call = guards.iter().map(|(id, _, body)| (id, body.at)).collect();
    world.close_doors(cx.dt());
    world.stone = world.stone.and_then(|(at, left)| Some((at, left.checked_sub(cx.dt())?)));
    world.thief.update(&world.level, &mut world.doors, world.is_thief_chased, cx.dt());
}

/// A real game would measure from the camera.
fn slow_far_guards(guards: &mut Guards, world: &World) {
    let rates = ThinkRates::new(FRAME * 3).within(20.0, Duration::ZERO);
    let thief = world.thief.position();
    guards.set_intervals(|_, body| {
        rates.interval_at(thief.map_or(0.0, |thief| body.at.distance(thief) as f32))
    });
}

fn update_scene(
    scene: &mut Scene<Castle>,
    world: &mut World,
    triggers: &mut CastleTriggers,
    definitions: &Kinds,
    story: &mut Story,
    cx: &JobContext,
) {
    scene.update(&mut Grounds { world, triggers, definitions, story }, cx.dt());
}

fn think(
    guards: &mut Guards,
    world: &World,
    definitions: &Kinds,
    story: &mut Story,
    cx: &JobContext,
) {
    let states = Vec::from_iter(guards.iter().take(NARRATED).map(|(_, mind, _)| mind.state_name()));
    guards.update_parallel(cx.dt(), |thinker, body, _| {
        thinker.think(&mut OnDuty { body, world, definitions })
    });
    for ((_, mind, body), before) in guards.iter().zip(states) {
        if let Some((before, after)) = before.zip(mind.state_name()).filter(|(a, b)| a != b) {
            story.tell(&body.name, &format!("{before} -> {after}"));
        }
    }
}

/// Only now does the world change, so that every guard has seen the same one.
fn carry_out_deeds(guards: &mut Guards, world: &mut World, story: &mut Story) {
    for (number, (.., body)) in guards.iter_mut().enumerate() {
        let told = world.carry_out_deeds(body);
        story.0.extend(told.into_iter().filter(|_| number < NARRATED));
    }
}

/// Their actions only raise events, so this runs while the guards think.
fn fire_triggers(triggers: &mut CastleTriggers, cx: &mut JobContext) {
    let dt = cx.dt();
    triggers.run(cx, dt);
}

fn swing(Args(Swing(name)): Args<Swing>, scene: &mut Scene<Castle>, story: &mut Story) {
    let told = scene.get_mut(name).map_or("is no gate", |Gate { is_open, .. }| {
        *is_open = !*is_open;
        if *is_open { "swings open" } else { "swings shut" }
    });
    story.tell(name, told);
}

fn reinforce(
    Args(Reinforce { archetype, name, round }): Args<Reinforce>,
    guards: &mut Guards,
    world: &World,
    definitions: &Kinds,
    story: &mut Story,
) {
    match world.recruit(definitions, archetype, name, round) {
        Ok((mind, body)) => {
            let id = guards.spawn(mind, body);
            if let Some(at) = world.thief.position() {
                guards
                    .mind_mut(id)
                    .into_iter()
                    .for_each(|mut it| it.notice(Detection::new(THIEF, at, FAINT)));
                guards.send(id, Stimulus::Call(at));
            }
            story.tell(name, "arrives as a reinforcement");
        }
        Err(cause) => story.tell(name, &format!("stays away, because {cause}")),
    }
}
