//! The sentry in bevy_behave, ticked synchronously so that no frame is lost between tasks.

use bevy_0_18::ecs as bevy_ecs;
use bevy_0_18::prelude::*;
use bevy_behave::prelude::*;

use super::{LOOK_FRAMES, WAIT_FRAMES};
use crate::workload::{Body, Run, checksum, hears_noise};

#[derive(Component)]
struct Guard {
    agent: u64,
    body: Body,
    look_left: u8,
}

#[derive(Resource)]
struct Frame(u64);

#[derive(Clone)]
struct IsCalm;
#[derive(Component, Clone)]
struct Walk;
#[derive(Component, Clone)]
struct Wait(u8);
#[derive(Component, Clone)]
struct Look;

struct Sentries {
    app: App,
    guards: Vec<Entity>,
}

pub fn build(agents: u64) -> Box<dyn Run> {
    let mut app = App::new();
    app.init_resource::<Time>()
        .add_plugins(BehavePlugin::new(Update).with_synchronous())
        .add_observer(is_calm)
        .add_systems(Update, (listen, interrupt).chain().before(BehaveSet))
        .add_systems(Update, (walk, wait, look).after(BehaveSet));

    let tree = BehaveTree::new(behave! {
        Behave::Forever => {
            Behave::Fallback => {
                Behave::Sequence => {
                    Behave::trigger(IsCalm),
                    Behave::spawn(Walk),
                    Behave::spawn(Wait(WAIT_FRAMES)),
                },
                Behave::spawn(Look),
            }
        }
    });
    let spawn = |agent| {
        let guard = Guard { agent, body: Body::new(agent), look_left: 0 };
        app.world_mut().spawn(guard).with_child(tree.clone()).id()
    };
    let guards = (0..agents).map(spawn).collect();
    Box::new(Sentries { app, guards })
}

fn listen(frame: Res<Frame>, mut guards: Query<&mut Guard>) {
    for mut guard in guards.iter_mut().filter(|guard| hears_noise(guard.agent, frame.0)) {
        guard.look_left = LOOK_FRAMES;
    }
}

fn interrupt(tasks: Query<&BehaveCtx, Without<Look>>, guards: Query<&Guard>, mut to: Commands) {
    for task in &tasks {
        if guards.get(task.target_entity()).is_ok_and(|guard| guard.look_left > 0) {
            to.trigger(task.failure());
        }
    }
}

fn is_calm(asked: On<BehaveTrigger<IsCalm>>, guards: Query<&Guard>, mut to: Commands) {
    let task = asked.ctx();
    let is_calm = guards.get(task.target_entity()).is_ok_and(|guard| guard.look_left == 0);
    to.trigger(if is_calm { task.success() } else { task.failure() });
}

fn walk(tasks: Query<&BehaveCtx, With<Walk>>, mut guards: Query<&mut Guard>, mut to: Commands) {
    for task in &tasks {
        if guards.get_mut(task.target_entity()).is_ok_and(|mut guard| guard.body.walk()) {
            to.trigger(task.success());
        }
    }
}

fn wait(
    mut tasks: Query<(&BehaveCtx, &mut Wait)>,
    mut guards: Query<&mut Guard>,
    mut to: Commands,
) {
    for (task, mut wait) in &mut tasks {
        if guards.get_mut(task.target_entity()).is_ok_and(|mut it| it.body.wait(&mut wait.0)) {
            to.trigger(task.success());
        }
    }
}

fn look(tasks: Query<&BehaveCtx, With<Look>>, mut guards: Query<&mut Guard>, mut to: Commands) {
    for task in &tasks {
        if let Ok(Guard { body, look_left, .. }) =
            guards.get_mut(task.target_entity()).map(Mut::into_inner)
            && body.look(look_left)
        {
            to.trigger(task.success());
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
