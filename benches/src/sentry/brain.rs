//! The sentry in big-brain: look when a scorer says so, and otherwise patrol.
//!
//! A change of action takes frames to arrive, so it cannot reach the checksum.

use bevy::prelude::*;
use bevy_0_15 as bevy;
use big_brain::prelude::*;

use super::{LOOK_FRAMES, WAIT_FRAMES};
use crate::workload::{Body, Run, checksum, hears_noise};

struct Guard {
    agent: u64,
    body: Body,
    look_left: u8,
}

struct Frame(u64);

#[derive(Clone, Debug)]
struct Alarmed;
#[derive(Clone, Debug)]
struct Look;
/// The walk and the wait are one action, which spares the entities of `Steps`.
#[derive(Clone, Debug)]
struct Patrol {
    wait_left: u8,
}

// By hand, because the derives look for `::bevy`, which here is a later version.
impl Resource for Frame {}
macro_rules! components {
    ($($type:ty),*) => {$(
        impl Component for $type {
            const STORAGE_TYPE: bevy::ecs::component::StorageType =
                bevy::ecs::component::StorageType::Table;
        }
    )*};
}
components!(Guard, Alarmed, Look, Patrol);
macro_rules! builders {
    ($($builder:ident $type:ty),*) => {$(
        impl $builder for $type {
            fn build(&self, commands: &mut Commands, entity: Entity, _actor: Entity) {
                commands.entity(entity).insert(self.clone());
            }
        }
    )*};
}
builders!(ScorerBuilder Alarmed, ActionBuilder Look, ActionBuilder Patrol);

struct Sentries {
    app: App,
    guards: Vec<Entity>,
}

pub fn build(agents: u64) -> Box<dyn Run> {
    let mut app = App::new();
    app.add_plugins(BigBrainPlugin::new(Update))
        .add_systems(Update, (listen, score).chain().in_set(BigBrainSet::Scorers))
        .add_systems(Update, (patrol, look).in_set(BigBrainSet::Actions));

    let spawn = |agent| {
        let thinker = Thinker::build()
            .picker(FirstToScore { threshold: 0.5 })
            .when(Alarmed, Look)
            .otherwise(Patrol { wait_left: 0 });
        app.world_mut().spawn((Guard { agent, body: Body::new(agent), look_left: 0 }, thinker)).id()
    };
    let guards = (0..agents).map(spawn).collect();
    Box::new(Sentries { app, guards })
}

fn listen(frame: Res<Frame>, mut guards: Query<&mut Guard>) {
    for mut guard in guards.iter_mut().filter(|guard| hears_noise(guard.agent, frame.0)) {
        guard.look_left = LOOK_FRAMES;
    }
}

fn score(mut scorers: Query<(&Actor, &mut Score), With<Alarmed>>, guards: Query<&Guard>) {
    for (actor, mut score) in &mut scorers {
        score.set(guards.get(actor.0).is_ok_and(|guard| guard.look_left > 0).into());
    }
}

/// Moves an action through its states, and says whether it should act.
fn is_executing(state: &mut Mut<ActionState>) -> bool {
    match **state {
        ActionState::Requested => **state = ActionState::Executing,
        ActionState::Cancelled => **state = ActionState::Failure,
        _ => {}
    }
    **state == ActionState::Executing
}

fn patrol(
    mut actions: Query<(&Actor, &mut ActionState, &mut Patrol)>,
    mut guards: Query<&mut Guard>,
) {
    for (actor, mut state, mut patrol) in &mut actions {
        if let Ok(mut guard) = guards.get_mut(actor.0)
            && is_executing(&mut state)
        {
            if patrol.wait_left > 0 {
                guard.body.wait(&mut patrol.wait_left);
            } else if guard.body.walk() {
                patrol.wait_left = WAIT_FRAMES;
            }
        }
    }
}

fn look(mut actions: Query<(&Actor, &mut ActionState), With<Look>>, mut guards: Query<&mut Guard>) {
    for (actor, mut state) in &mut actions {
        if let Ok(Guard { body, look_left, .. }) = guards.get_mut(actor.0).map(Mut::into_inner)
            && is_executing(&mut state)
            && (*look_left == 0 || body.look(look_left))
        {
            *state = ActionState::Success;
        }
    }
}

impl Run for Sentries {
    fn frame(&mut self, frame: u64) {
        self.app.insert_resource(Frame(frame)).update();
    }

    fn checksum(&mut self) -> u64 {
        let guards = self.guards.iter().filter_map(|&id| self.app.world().get::<Guard>(id));
        checksum(guards.map(|guard| &guard.body))
    }
}
