//! Minds as components in Bevy. `behaviour.rs` is the game, and this is the embedding.

pub mod behaviour;

use std::collections::BTreeMap;
use std::time::Duration;

use behaviour::{Pilgrim, Road};
use bevy_app::{App, TaskPoolPlugin, Update};
use bevy_ecs::prelude::*;
use npc_mind::{Address, Mail, Mind, SaveError, save};
use serde::{Deserialize, Serialize};

/// A game with a window would think in `FixedUpdate`, with `Time::delta`.
const STEP: Duration = Duration::from_millis(20);

/// An entity's mind.
#[derive(Component, Clone, Serialize, Deserialize)]
#[require(Position)]
pub struct Brain(pub Mind<Road>);

/// How far along the road an entity is.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Position(pub i32);

/// Bevy gives out new entities after a load, so minds know each other by addresses, which are saved.
#[derive(Resource, Default)]
pub struct Directory {
    last_address: u64,
    entities: BTreeMap<Address, Entity>,
}

impl Directory {
    /// The entity that has `address` in this world.
    pub fn entity(&self, address: Address) -> Option<Entity> {
        self.entities.get(&address).copied()
    }
}

/// Where everyone stood as the frame began. No mind can query the others while its own is borrowed.
#[derive(Resource, Default)]
pub struct Snapshot(pub BTreeMap<Address, i32>);

#[derive(Resource, Default, Clone, Serialize, Deserialize)]
struct Post(Vec<Mail<Road>>);

/// A headless app that runs minds.
pub fn app() -> App {
    let mut app = App::new();
    app.add_plugins(TaskPoolPlugin::default())
        .init_resource::<Directory>()
        .init_resource::<Snapshot>()
        .init_resource::<Post>()
        .add_observer(list)
        .add_observer(clean_up)
        .add_systems(Update, (take_snapshot, think, carry_mail).chain());
    app
}

/// Adds an NPC, under an address that none has had.
pub fn spawn(world: &mut World, mind: Mind<Road>) -> Address {
    let mut directory = world.resource_mut::<Directory>();
    directory.last_address += 1;
    let address = Address::new(directory.last_address);
    world.spawn(Brain(mind.with_address(address)));
    address
}

fn list(added: On<Add<Brain>>, brains: Query<&Brain>, mut directory: ResMut<Directory>) -> Result {
    directory.entities.insert(brains.get(added.entity)?.0.address(), added.entity);
    Ok(())
}

/// The entity still has its components here, so its last hooks get an owner.
fn clean_up(
    removed: On<Remove<Brain>>,
    mut npcs: Query<(&mut Brain, &mut Position)>,
    others: Res<Snapshot>,
    mut directory: ResMut<Directory>,
    mut post: ResMut<Post>,
) -> Result {
    let (mut brain, position) = npcs.get_mut(removed.entity)?;
    brain.0.shut_down(&mut Pilgrim { position, others: &others });
    post.0.extend(brain.0.take_mail());
    directory.entities.remove(&brain.0.address());
    Ok(())
}

fn take_snapshot(npcs: Query<(&Brain, &Position)>, mut snapshot: ResMut<Snapshot>) {
    snapshot.0 = npcs.iter().map(|(brain, position)| (brain.0.address(), position.0)).collect();
}

fn think(mut npcs: Query<(&mut Brain, &mut Position)>, others: Res<Snapshot>) {
    npcs.par_iter_mut().for_each(|(mut brain, position)| {
        brain.0.think(&mut Pilgrim { position, others: &others }, STEP);
    });
}

/// It goes by address, as the order of a query is not the same after a load.
fn carry_mail(
    mut brains: Query<&mut Brain>,
    directory: Res<Directory>,
    mut post: ResMut<Post>,
    mut commands: Commands,
) -> Result {
    for &entity in directory.entities.values() {
        let mind = &mut brains.get_mut(entity)?.0;
        post.0.extend(mind.take_mail());
        if mind.has_despawned() {
            commands.entity(entity).despawn();
        }
    }
    for letter in post.0.drain(..) {
        if let Some(entity) = directory.entity(letter.receiver()) {
            brains.get_mut(entity)?.0.send(letter.into_event());
        }
    }
    Ok(())
}

#[derive(Serialize, Deserialize)]
struct SavedGame {
    last_address: u64,
    npcs: Vec<(Brain, Position)>,
    post: Post,
}

/// Saves every NPC, between two frames.
pub fn save(world: &World) -> Result<Vec<u8>, SaveError> {
    let Directory { last_address, entities } = world.resource();
    let npc = |&entity| Some((world.get::<Brain>(entity)?.clone(), *world.get(entity)?));
    let (npcs, post) =
        (entities.values().filter_map(npc).collect(), world.resource::<Post>().clone());
    save::to_bytes(&SavedGame { last_address: *last_address, npcs, post })
}

/// Loads a save into a world that has no NPCs.
pub fn load(world: &mut World, bytes: &[u8]) -> Result<(), SaveError> {
    let SavedGame { last_address, npcs, post } = save::from_bytes(bytes)?;
    world.resource_mut::<Directory>().last_address = last_address;
    world.insert_resource(post);
    npcs.into_iter().for_each(|npc| _ = world.spawn(npc));
    Ok(())
}
