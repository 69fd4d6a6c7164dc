//! Keeping the crowd in step with entities as they come, go and are disabled.

use std::mem::ManuallyDrop;

use bevy_app::App;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::{CommandQueue, DeferredWorld};
use npc_mind::Address;
use npc_mind::crowd::Agent;

use crate::npcs::DISABLED;
use crate::owner::{Borrowed, Surroundings};
use crate::{Addressable, BevyGame, Brain, Npcs};

pub(crate) fn add_observers<G: BevyGame>(app: &mut App) {
    // What an entity has is certain only once the whole change is over, so these queue a command.
    let follow_later = |entity: Entity, commands: &mut Commands| {
        commands.queue(move |world: &mut World| follow_markers::<G>(world, entity));
    };
    app.add_observer(clean_up::<G>)
        .add_observer(move |on: On<Insert<Markers<G>>>, mut commands: Commands| {
            follow_later(on.entity, &mut commands);
        })
        .add_observer(move |on: On<Remove<Markers<G>>>, mut commands: Commands| {
            follow_later(on.entity, &mut commands);
        });
}

type Markers<G> = (Brain<G>, Addressable<G>, Disabled);

/// A hook, so that the game's own observers find the NPC's address. It runs twice for a first `Brain`, and once for another.
pub(crate) fn start<G: BevyGame>(
    mut world: DeferredWorld,
    HookContext { entity, .. }: HookContext,
) {
    let start = world.get::<Brain<G>>(entity).and_then(Brain::take_start);
    let Some(mut npcs) = world.get_resource_mut::<Npcs<G>>() else {
        return log::error!("{entity} has no mind, because its game has no `NpcMindPlugin` yet");
    };
    let start = match (start, npcs.knowledge.directory.mind_of(entity)) {
        (Some(start), None) => start,
        // It has started already, or has been loaded. That mind stays, even if one of the game's observers gives it another.
        (_, Some(_)) => return,
        (None, None) => {
            return log::error!(
                "{entity} has no mind, because its `Brain` has been on an entity before"
            );
        }
    };
    let agent = Agent::new((start.make_mind)(&npcs), ()).with_interval(start.interval);
    let address = npcs.insert(start.groups.into_iter().fold(agent, Agent::with_group));
    let slot = npcs.slot_of(address);
    npcs.knowledge.directory.add(entity, address, slot);
    #[cfg(feature = "data")]
    if let Some(archetype) = start.archetype {
        npcs.start_from_archetype(address, archetype);
    }
}

/// Bevy discards a component before it is removed or replaced, while the entity still has all of the others.
fn clean_up<G: BevyGame>(
    discarded: On<Discard<Brain<G>>>,
    mut borrowed: ParamSet<(Borrowed<G>,)>,
    npcs: ResMut<Npcs<G>>,
    mut commands: Commands,
) {
    let entity = discarded.entity;
    let Npcs { crowd, knowledge, archetypes, is_loading: false, .. } = npcs.into_inner() else {
        return;
    };
    let Some(address) = knowledge.directory.mind_of(entity) else { return };
    let (bodies, resources, entities, allocator) = borrowed.p0();
    let (resources, mut queue) = (ManuallyDrop::new(resources), CommandQueue::default());
    let surroundings = (*resources).as_ref().ok().map(|resources| Surroundings {
        knowledge,
        resources,
        entities,
        allocator,
    });
    // Either fails only if the agent has left the crowd already.
    match surroundings.as_ref().zip(bodies.get_inner(entity).ok()) {
        Some((surroundings, body)) => {
            let _ = surroundings.lend(body, &mut queue, |npc| crowd.despawn_now(address, npc));
        }
        None if crowd.despawn(address).is_ok() => {
            log::warn!(
                "{entity} ends with no `on_finish`, as some of what its tasks borrow is missing"
            );
        }
        None => {}
    }
    commands.append(&mut queue);
    knowledge.directory.remove(entity);
    archetypes.remove(&address);
}

fn follow_markers<G: BevyGame>(world: &mut World, entity: Entity) {
    let is_addressable = world.get::<Addressable<G>>(entity).is_some();
    let is_disabled = world.get::<Disabled>(entity).is_some();
    let npcs = world.resource_mut::<Npcs<G>>().into_inner();
    let directory = &mut npcs.knowledge.directory;
    match (directory.address_of(entity), directory.mind_of(entity)) {
        (Some(_), _) if npcs.is_loading => {}
        (_, Some(address)) => npcs.set_member(address, DISABLED, is_disabled),
        (Some(_), None) if !is_addressable => directory.remove(entity),
        (None, None) if is_addressable => npcs.add_outsider(entity),
        _ => {}
    }
}

pub(crate) fn give_address<G: BevyGame>(
    mut world: DeferredWorld,
    HookContext { entity, .. }: HookContext,
) {
    let npcs = world.get_resource_mut::<Npcs<G>>();
    npcs.filter(|npcs| npcs.address_of(entity).is_none())
        .into_iter()
        .for_each(|mut it| it.add_outsider(entity));
}

impl<G: BevyGame> Npcs<G> {
    fn add_outsider(&mut self, entity: Entity) {
        self.addressables += 1;
        self.knowledge.directory.add(entity, Address::outsider(self.addressables), None);
    }
}
