//! Pilgrims who wander, follow each other, take turns in a bed, and write what they do in a diary.

use std::time::Duration;

use bevy_app::{App, TaskPoolOptions, TaskPoolPlugin};
use bevy_ecs::prelude::*;
use bevy_npc_mind::SavedNpcs;
use bevy_npc_mind::npc_mind::behaviour::{Reserve, Wait};
use bevy_npc_mind::npc_mind::reserve::Claim;
use bevy_npc_mind::npc_mind::{Address, register_data, register_reservations, save};
use bevy_npc_mind::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::Transform;
use serde::{Deserialize, Serialize};

pub const STEP: Duration = Duration::from_millis(20);

pub struct Road;
register_data!(Road, |npc| npc.definitions());
register_reservations!(Road);

impl Game for Road {
    type Owner<'a> = Npc<'a, Self>;
    type Memory = Heard;
    type Event = Word;
}

impl BevyGame for Road {
    type Components = &'static mut Transform;
    type Resources = Res<'static, Stride>;
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Heard {
    pub words: Vec<Word>,
    pub rank: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Word {
    Ouch(u32),
    Farewell(Address),
    Leave,
}

#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct Stride(pub f32);

/// What tasks have triggered, in order.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Diary(pub Vec<String>);

#[derive(Event)]
struct Entry(String);

#[derive(EntityEvent)]
pub struct Hit {
    pub entity: Entity,
    pub damage: u32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Friend(#[entities] pub Entity);

/// Takes a stride along x in each think, and says farewell as it ends.
#[derive(Clone, Serialize, Deserialize)]
pub struct March {
    #[serde(default)]
    pub guide: Address,
}
register_task!(Road, March);

impl Task<Road> for March {
    fn perform(&mut self, cx: &mut TaskContext<Road>) -> Status {
        cx.owner.components.translation.x += cx.owner.resources.0;
        Status::Running
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Road>, _: Outcome) {
        let entry = format!("{} stops at {}", cx.address(), cx.owner.components.translation.x);
        cx.owner.commands().trigger(Entry(entry));
        cx.mail(self.guide, Word::Farewell(cx.address()));
    }
}

/// Does a little of everything, at random.
#[derive(Clone, Serialize, Deserialize)]
pub struct Bustle;
register_task!(Road, Bustle);

impl Task<Road> for Bustle {
    fn perform(&mut self, cx: &mut TaskContext<Road>) -> Status {
        let (me, other) = (cx.address(), Address::new(cx.rng.random_range(1..300)));
        match cx.rng.random_range(0..60) {
            0 => cx.owner.commands().trigger(Entry(format!("{me} sings"))),
            1 => drop(cx.owner.commands().spawn(bustler(cx.rng.random()))),
            2 => cx.mail_after(other, STEP * 3, Word::Leave),
            3..9 => cx.mail(other, Word::Ouch(me.id() as u32)),
            9..12 => {
                let (me, friend) = (cx.owner.entity, cx.owner.entity_of(other));
                friend
                    .into_iter()
                    .for_each(|it| _ = cx.owner.commands().entity(me).try_insert(Friend(it)));
            }
            12..15 => cx.sleep(STEP * 5),
            _ => cx.owner.components.translation.x += cx.dt().as_secs_f32(),
        }
        Status::Running
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Listen;
register_state!(Road, Listen);

impl MindState<Road> for Listen {
    fn on_event(&mut self, cx: &mut StateContext<Road>, word: &Word) {
        cx.memory.words.push(word.clone());
        if *word == Word::Leave {
            cx.despawn();
        }
    }
}

pub fn listener() -> Mind<Road> {
    Mind::new(Listen, 0)
}

pub fn marcher(guide: Address) -> Mind<Road> {
    let mut mind = listener();
    mind.queue_task(Subsystem::MOVEMENT, March { guide });
    mind
}

pub fn sleeper(time: Duration) -> Mind<Road> {
    let mut mind = listener();
    mind.queue_task(
        Subsystem::ACTION,
        Reserve::new(Claim::one("bed").waiting(STEP * 1000), Wait::new(time)),
    );
    mind
}

pub fn bustler(seed: u64) -> (Transform, Brain<Road>) {
    let mut mind = Mind::new(Listen, seed);
    mind.queue_task(Subsystem::ACTION, Bustle);
    (Transform::default(), Brain::new(mind).with_interval(STEP * (seed % 3) as u32))
}

pub fn plugin() -> NpcMindPlugin<Road> {
    NpcMindPlugin::default()
        .saving::<Transform>("Transform")
        .saving::<Friend>("Friend")
        .saving::<ChildOf>("ChildOf")
        .saving_resource::<Diary>("Diary")
        .hearing(|hit: &Hit| (hit.damage > 0).then_some(Word::Ouch(hit.damage)))
}

/// Each of its updates is one step.
pub fn empty_app() -> App {
    let (mut app, mut threads) = (App::new(), TaskPoolOptions::with_num_threads(6));
    threads.compute.min_threads = 4;
    app.add_plugins((TaskPoolPlugin { task_pool_options: threads }, TimePlugin))
        .insert_resource(Time::<Fixed>::from_duration(STEP))
        .insert_resource(TimeUpdateStrategy::ManualDuration(STEP))
        .insert_resource(Stride(1.0))
        .init_resource::<Diary>()
        .add_observer(|entry: On<Entry>, mut diary: ResMut<Diary>| diary.0.push(entry.0.clone()));
    app
}

pub fn app_with(plugin: NpcMindPlugin<Road>) -> App {
    let mut app = empty_app();
    // No time passes in Bevy's first update.
    app.add_plugins(plugin).update();
    app
}

pub fn app() -> App {
    app_with(plugin())
}

pub trait Playing {
    fn spawn(&mut self, mind: Mind<Road>) -> (Entity, Address);
    fn play(&mut self, steps: u32);
    fn npcs(&mut self) -> &mut Npcs<Road>;
    fn x(&self, entity: Entity) -> f32;
    fn words(&mut self, address: Address) -> Vec<Word>;
    fn diary(&self) -> &[String];
    fn save(&self) -> Vec<u8>;
    fn load(&mut self, bytes: &[u8]);
}

impl Playing for App {
    fn spawn(&mut self, mind: Mind<Road>) -> (Entity, Address) {
        let entity = self.world_mut().spawn((Transform::default(), Brain::new(mind))).id();
        (entity, self.npcs().address_of(entity).unwrap())
    }

    fn play(&mut self, steps: u32) {
        (0..steps).for_each(|_| self.update());
    }

    fn npcs(&mut self) -> &mut Npcs<Road> {
        self.world_mut().resource_mut::<Npcs<Road>>().into_inner()
    }

    fn x(&self, entity: Entity) -> f32 {
        self.world().get::<Transform>(entity).unwrap().translation.x
    }

    fn words(&mut self, address: Address) -> Vec<Word> {
        self.npcs().mind(address).unwrap().memory().words.clone()
    }

    fn diary(&self) -> &[String] {
        &self.world().resource::<Diary>().0
    }

    fn save(&self) -> Vec<u8> {
        save::to_bytes(&SavedNpcs::<Road>::of(self.world()).unwrap()).unwrap()
    }

    fn load(&mut self, bytes: &[u8]) {
        save::from_bytes::<SavedNpcs<Road>>(bytes).unwrap().load_into(self.world_mut()).unwrap();
    }
}

pub const NOBODY: Address = Address::new(0);

#[track_caller]
pub fn assert_mentions(text: impl ToString, words: &[&str]) {
    let text = text.to_string();
    words.iter().for_each(|word| assert!(text.contains(word), "no `{word}` in: {text}"));
}
