//! Saving a world's NPCs, and loading them into another.

mod columns;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
pub(crate) use columns::{Column, SaveList};
use npc_mind::{Address, Crowd, SaveError};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Addressable, BevyGame, Brain, Npcs, Viewpoint};

/// A copy of a world's NPCs and [`Addressable`] entities, with the components and resources that the plugin
/// [lists](crate::NpcMindPlugin::saving).
///
/// Store it with [`npc_mind::save`], alone or as a field of your own save. Then it survives patches as any other does.
// The names of its fields are part of the save format.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct SavedNpcs<G: BevyGame> {
    crowd: Crowd<G>,
    steps: u64,
    addressables: u32,
    archetypes: BTreeMap<Address, String>,
    /// By address. A column knows each by its position here.
    entities: Vec<SavedEntity>,
    columns: BTreeMap<String, ByteBuf>,
}

#[derive(Serialize, Deserialize)]
struct SavedEntity {
    address: Address,
    is_addressable: bool,
    is_disabled: bool,
    is_viewpoint: bool,
}

/// Why NPCs could not be saved or loaded. The world is then unchanged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NpcSaveError {
    /// The world has no [`NpcMindPlugin`](crate::NpcMindPlugin) for this game.
    #[error("this world has no `NpcMindPlugin` for the game `{0}`")]
    NoPlugin(&'static str),
    /// A listed component or resource refers to an entity that the save would not hold.
    #[error("`{name}` refers to {entity}, which is not saved: make that entity `Addressable`")]
    UnsavedEntity {
        /// What the plugin lists it as.
        name: &'static str,
        /// The entity that it refers to.
        entity: Entity,
    },
    /// The save holds a component or resource that the plugin does not list.
    #[error(
        "the save holds `{0}`, which the plugin does not list: use `saving` or `no_longer_saving`"
    )]
    Unlisted(String),
    /// A listed component or resource could not be written, or no longer fits its type.
    #[error("`{name}`: {cause}")]
    Value {
        /// What the plugin lists it as.
        name: &'static str,
        /// What is wrong with it.
        cause: SaveError,
    },
    /// The save is not one that a world could have made.
    #[error("the save is damaged: {0}")]
    Damaged(&'static str),
}

impl<G: BevyGame> SavedNpcs<G> {
    /// Copies the NPCs of `world`. Call it where no commands of theirs are waiting: in any schedule but their own, or after
    /// [`NpcSystems::Think`](crate::NpcSystems::Think).
    ///
    /// It fails if a listed value cannot be saved, or refers to a living entity that is not saved.
    pub fn of(world: &World) -> Result<Self, NpcSaveError> {
        let (npcs, list) = parts::<G>(world)?;
        let (addresses, entities): (Vec<_>, Vec<_>) =
            npcs.knowledge.directory.sorted().into_iter().unzip();
        let describe = |(address, &entity)| SavedEntity {
            address,
            is_addressable: world.get::<Addressable<G>>(entity).is_some(),
            is_disabled: world.get::<Disabled>(entity).is_some(),
            is_viewpoint: world.get::<Viewpoint>(entity).is_some(),
        };
        Ok(Self {
            columns: list.write(world, &entities)?,
            entities: addresses.into_iter().zip(&entities).map(describe).collect(),
            crowd: npcs.crowd.clone(),
            steps: npcs.steps,
            addressables: npcs.addressables,
            archetypes: npcs.archetypes.clone(),
        })
    }

    /// Despawns the NPCs and [`Addressable`] entities of `world`, with no clean-up, and spawns these in their place.
    ///
    /// They have only the listed components, so add meshes and the like in an observer of `Add<Brain<G>>`, which comes last. It fails, and changes nothing, if the
    /// save holds a value that the plugin does not list or that no longer fits its type.
    pub fn load_into(self, world: &mut World) -> Result<(), NpcSaveError> {
        self.load(world, Entities::New)
    }

    pub(crate) fn load(self, world: &mut World, which: Entities) -> Result<(), NpcSaveError> {
        let addresses = BTreeSet::from_iter(self.entities.iter().map(|it| it.address));
        if addresses.len() < self.entities.len() {
            return Err(NpcSaveError::Damaged("two entities have one address"));
        }
        let columns = parts::<G>(world)?.1.read(&self.columns, self.entities.len())?;

        // With an empty directory, the plugin sees no NPC in what is despawned.
        let take_directory = |world: &mut World| {
            let npcs = world.resource_mut::<Npcs<G>>().into_inner();
            npcs.is_loading = true;
            std::mem::take(&mut npcs.knowledge.directory)
        };
        let (old, may_stay) = (take_directory(world), which == Entities::Kept);
        let mut doomed = old.sorted();
        doomed.retain(|(address, _)| !(may_stay && addresses.contains(address)));
        while !doomed.is_empty() {
            // One may have gone already, with its parent.
            doomed.into_iter().for_each(|(_, entity)| _ = world.try_despawn(entity));
            // The game's observers may have left loot or offspring behind.
            doomed = take_directory(world).sorted();
        }
        let entities = Vec::from_iter(self.entities.iter().map(|saved| {
            let kept = old.entity_of(saved.address).filter(|&it| world.get_entity(it).is_ok());
            kept.unwrap_or_else(|| world.spawn_empty().id())
        }));

        let npcs = world.resource_mut::<Npcs<G>>().into_inner();
        (npcs.crowd, npcs.steps, npcs.addressables) = (self.crowd, self.steps, self.addressables);
        npcs.archetypes = self.archetypes;
        let mut brains = Vec::new();
        for (saved, &entity) in self.entities.iter().zip(&entities) {
            let slot = npcs.crowd.slot_of(saved.address);
            npcs.knowledge.directory.add(entity, saved.address, slot);
            brains.push(slot.map(|_| Brain::<G>::restored()));
        }
        columns.iter().for_each(|insert| insert(world, &entities));
        for ((saved, &entity), brain) in self.entities.iter().zip(&entities).zip(brains) {
            columns::set(world, entity, saved.is_viewpoint.then_some(Viewpoint));
            columns::set(world, entity, saved.is_addressable.then(Addressable::<G>::default));
            columns::set(world, entity, brain);
            columns::set(world, entity, saved.is_disabled.then_some(Disabled));
        }
        // Again, since the game's observers take these entities for new ones, and may have given them first values.
        columns.iter().for_each(|insert| insert(world, &entities));
        world.flush();

        let lost = Vec::from_iter(entities.into_iter().filter(|&it| world.get_entity(it).is_err()));
        let npcs = world.resource_mut::<Npcs<G>>().into_inner();
        npcs.is_loading = false;
        for entity in lost {
            // It fails for one that was only `Addressable`.
            let _ = npcs.address_of(entity).map(|address| npcs.crowd.despawn(address));
            npcs.knowledge.directory.remove(entity);
        }
        #[cfg(feature = "data")]
        npcs.start_waiting_archetypes();
        Ok(())
    }
}

/// What a load does with an entity whose address is also in the save.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entities {
    /// The save may be of another game, in which that address was someone else's.
    New,
    /// It keeps its unlisted components, as in a rewind.
    #[cfg_attr(not(feature = "live"), allow(dead_code, reason = "only the debugger rewinds"))]
    Kept,
}

fn parts<G: BevyGame>(world: &World) -> Result<(&Npcs<G>, &SaveList<G>), NpcSaveError> {
    let parts = world.get_resource().zip(world.get_resource());
    parts.ok_or(NpcSaveError::NoPlugin(std::any::type_name::<G>()))
}

impl<G: BevyGame> fmt::Debug for SavedNpcs<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedNpcs").field("entities", &self.entities.len()).finish_non_exhaustive()
    }
}
