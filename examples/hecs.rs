//! Minds as components in hecs: hounds run down hares.
//!
//! `cargo run --example hecs`

use std::collections::BTreeMap;
use std::time::Duration;

use hecs::{Entity, World};
use npc_mind::prelude::*;
use npc_mind::{Address, SaveError, save};
use serde::{Deserialize, Serialize};

struct Moor;

impl Game for Moor {
    type Owner<'a> = Animal<'a>;
    type Memory = ();
    type Event = Caught;
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Position(i32);

/// What a mind borrows from the query for one think.
struct Animal<'a> {
    position: &'a mut Position,
    /// Where everyone stood as the frame began, as the query has the real ones borrowed.
    others: &'a BTreeMap<Address, Position>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Caught;

#[derive(Clone, Serialize, Deserialize)]
struct Graze;
register_state!(Moor, Graze);

impl State<Moor> for Graze {
    fn think(&mut self, cx: &mut StateContext<Moor>) {
        cx.owner.position.0 += cx.rng.random_range(-1..=1);
    }

    fn on_event(&mut self, cx: &mut StateContext<Moor>, _: &Caught) {
        cx.despawn();
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Hunt(Address);
register_state!(Moor, Hunt);

impl State<Moor> for Hunt {
    fn think(&mut self, cx: &mut StateContext<Moor>) {
        match cx.owner.others.get(&self.0).map(|hare| hare.0 - cx.owner.position.0) {
            None => cx.end_state(),
            Some(-1..=1) => cx.mail(self.0, Caught),
            Some(gap) => cx.owner.position.0 += 2 * gap.signum(),
        }
    }
}

/// hecs can restore its entities as they were, so an address is simply an entity's bits.
fn spawn(world: &mut World, mind: Mind<Moor>, x: i32) -> Address {
    let entity = world.reserve_entity();
    let address = Address::new(entity.to_bits().get());
    world.spawn_at(entity, (mind.with_address(address), Position(x)));
    address
}

fn update(world: &mut World) {
    let positions = world.query_mut::<(&Mind<Moor>, &Position)>().into_iter();
    let others = &positions.map(|(mind, &position)| (mind.address(), position)).collect();
    let (mut mail, mut gone) = (Vec::new(), Vec::new());
    for (entity, mind, position) in world.query_mut::<(Entity, &mut Mind<Moor>, &mut Position)>() {
        mind.think(&mut Animal { position, others }, Duration::from_millis(20));
        mail.extend(mind.take_mail());
        gone.extend(mind.has_despawned().then_some(entity));
    }

    // The order of a query may differ after a load, so nothing is left to depend on it.
    mail.sort_by_key(|letter| letter.sender());
    gone.sort();
    for letter in mail {
        let receiver = Entity::from_bits(letter.receiver().id());
        if let Some(Ok(mind)) = receiver.map(|it| world.query_one_mut::<&mut Mind<Moor>>(it)) {
            mind.send(letter.into_event());
        }
    }
    // These have shut down already. To despawn any other, call its `shut_down` first.
    gone.into_iter().for_each(|entity| _ = world.despawn(entity));
}

type SavedGame = (BTreeMap<Entity, (Mind<Moor>, Position)>, Vec<Entity>);

fn save(world: &mut World) -> Result<Vec<u8>, SaveError> {
    let animals = world.query_mut::<(Entity, &Mind<Moor>, &Position)>().into_iter();
    let animals = animals.map(|(entity, mind, &position)| (entity, (mind.clone(), position)));
    save::to_bytes::<SavedGame>(&(animals.collect(), world.freelist().collect()))
}

fn load(bytes: &[u8]) -> Result<World, SaveError> {
    let ((animals, free), mut world): (SavedGame, _) = (save::from_bytes(bytes)?, World::new());
    animals.into_iter().for_each(|(entity, animal)| world.spawn_at(entity, animal));
    world.set_freelist(&free);
    Ok(world)
}

fn release_hare_and_hound(world: &mut World, lead: i32) {
    let hare = spawn(world, Mind::new(Graze, lead as u64), lead);
    spawn(world, Mind::new(Hunt(hare), 0), 0);
}

fn main() -> Result<(), SaveError> {
    let mut world = World::new();
    [10, 100].into_iter().for_each(|lead| release_hare_and_hound(&mut world, lead));
    (0..20).for_each(|_| update(&mut world));
    assert_eq!(world.len(), 3, "the near hare has been caught");

    let mut loaded = load(&save(&mut world)?)?;
    for world in [&mut world, &mut loaded] {
        release_hare_and_hound(world, 1000);
        (0..60).for_each(|_| update(world));
        assert_eq!(world.len(), 4, "the second hound still knows its hare");
    }
    assert_eq!(save(&mut loaded)?, save(&mut world)?);
    println!("Two hares were caught, in the saved game too.");
    Ok(())
}
