//! The sentry in npc-mind's Bevy plugin, with its body as a component.

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_ecs_0_20 as bevy_ecs;
use bevy_npc_mind::prelude::*;
use bevy_time::Time;

use super::minds::{Look, Patrol, Scan, SentryGame, Wait, Walk};
use crate::hosts::Noise;
use crate::workload::{Body, FRAME, Run, checksum, hears_noise};

pub struct OnBevy;

impl Game for OnBevy {
    type Owner<'a> = Npc<'a, Self>;
    type Memory = ();
    type Event = Noise;
}

impl BevyGame for OnBevy {
    type Components = &'static mut Guard;
    type Resources = ();
}

register_task!(OnBevy, Walk);
register_task!(OnBevy, Wait);
register_task!(OnBevy, Scan);
register_state!(OnBevy, Patrol);
register_state!(OnBevy, Look);

impl SentryGame for OnBevy {
    #[inline]
    fn body<'a>(npc: &'a mut Npc<'_, Self>) -> &'a mut Body {
        &mut npc.components.0
    }
}

#[derive(Component)]
pub struct Guard(Body);

#[derive(Component)]
struct Number(u64);

#[derive(Resource)]
struct Frame(u64);

struct Sentries {
    app: App,
    guards: Vec<Entity>,
}

pub fn on_one_thread(agents: u64) -> Box<dyn Run> {
    build(agents, NpcMindPlugin::default().on_one_thread())
}

pub fn on_all_threads(agents: u64) -> Box<dyn Run> {
    build(agents, NpcMindPlugin::default())
}

fn build(agents: u64, plugin: NpcMindPlugin<OnBevy>) -> Box<dyn Run> {
    let (mut app, mut time) = (App::new(), Time::<()>::default());
    time.advance_by(FRAME);
    app.insert_resource(time)
        .add_plugins(plugin.in_schedule(Update))
        .add_systems(Update, listen.in_set(NpcSystems::Prepare));
    let spawn = |agent| {
        let brain = Brain::<OnBevy>::new(Mind::new(Patrol, agent));
        app.world_mut().spawn((Guard(Body::new(agent)), Number(agent), brain)).id()
    };
    let guards = (0..agents).map(spawn).collect();
    Box::new(Sentries { app, guards })
}

fn listen(frame: Res<Frame>, guards: Query<(Entity, &Number)>, mut npcs: ResMut<Npcs<OnBevy>>) {
    for (entity, _) in guards.iter().filter(|(_, number)| hears_noise(number.0, frame.0)) {
        npcs.tell(entity, Noise);
    }
}

impl Run for Sentries {
    fn frame(&mut self, frame: u64) {
        self.app.insert_resource(Frame(frame)).update();
    }

    fn checksum(&mut self) -> u64 {
        let guards = self.guards.iter().filter_map(|&id| self.app.world().get::<Guard>(id));
        checksum(guards.map(|guard| &guard.0))
    }
}
