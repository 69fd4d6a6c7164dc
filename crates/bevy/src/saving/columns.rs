//! The components and resources that a game has listed. Each is a small save of its own, under its name.
//!
//! An `Entity` within one is written as its position among the saved entities. So equal worlds give equal bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;

use bevy_ecs::entity::{EntityHashMap, EntityMapper};
use bevy_ecs::prelude::*;
use npc_mind::{SaveError, save};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use super::NpcSaveError;
use crate::BevyGame;

#[derive(Resource)]
pub(crate) struct SaveList<G: BevyGame> {
    columns: BTreeMap<&'static str, Column>,
    retired: BTreeSet<&'static str>,
    game: PhantomData<fn() -> G>,
}

/// The code for one type.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    write: fn(&mut ToPositions) -> Result<Vec<u8>, SaveError>,
    read: fn(&[u8]) -> Result<Values, SaveError>,
}

/// With how many entities they are for, unless they are a resource's.
type Values = (Option<usize>, Insert);

/// Puts values that have been read into a world, given the entity for each position.
type Insert = Box<dyn Fn(&mut World, &[Entity])>;

impl Column {
    pub(crate) fn of_component<C: Component + Clone + Serialize + DeserializeOwned>() -> Self {
        Self {
            write: |to| {
                let (world, entities) = (to.world, to.entities);
                let copy = |&entity| Some(mapped(world.get::<C>(entity)?.clone(), to));
                save::to_bytes(&Vec::from_iter(entities.iter().map(copy)))
            },
            read: |bytes| {
                let values: Vec<Option<C>> = save::from_bytes(bytes)?;
                let count = values.len();
                let insert = move |world: &mut World, entities: &[Entity]| {
                    for (value, &entity) in values.iter().cloned().zip(entities) {
                        set(world, entity, value.map(|it| mapped(it, &mut ToEntities(entities))));
                    }
                };
                Ok((Some(count), Box::new(insert)))
            },
        }
    }

    pub(crate) fn of_resource<R: Resource + Clone + Serialize + DeserializeOwned>() -> Self {
        Self {
            write: |to| {
                save::to_bytes(&to.world.get_resource::<R>().map(|it| mapped(it.clone(), to)))
            },
            read: |bytes| {
                let value: Option<R> = save::from_bytes(bytes)?;
                let insert = move |world: &mut World, entities: &[Entity]| match value.clone() {
                    Some(value) => world.insert_resource(mapped(value, &mut ToEntities(entities))),
                    None => drop(world.remove_resource::<R>()),
                };
                Ok((None, Box::new(insert)))
            },
        }
    }
}

/// Inserts or removes a component, unless one of the game's observers has despawned the entity meanwhile.
pub(super) fn set<C: Component>(world: &mut World, entity: Entity, value: Option<C>) {
    let Ok(mut entity) = world.get_entity_mut(entity) else { return };
    match value {
        Some(value) => entity.insert(value),
        None => entity.remove::<C>(),
    };
}

impl<G: BevyGame> SaveList<G> {
    pub(crate) fn add(&mut self, name: &'static str, column: Column) {
        let is_new = self.columns.insert(name, column).is_none();
        assert!(is_new, "`NpcMindPlugin` saves two things as `{name}`: give each its own name");
    }

    pub(crate) fn retire(&mut self, name: &'static str) {
        self.retired.insert(name);
    }

    pub(super) fn write(
        &self,
        world: &World,
        entities: &[Entity],
    ) -> Result<BTreeMap<String, ByteBuf>, NpcSaveError> {
        let positions = entities.iter().copied().zip(0..).collect();
        let mut to = ToPositions { world, entities, positions, unsaved: None };
        let write = |(&name, column): (&&'static str, &Column)| {
            let bytes =
                (column.write)(&mut to).map_err(|cause| NpcSaveError::Value { name, cause });
            match to.unsaved {
                Some(entity) => Err(NpcSaveError::UnsavedEntity { name, entity }),
                None => Ok((name.to_owned(), ByteBuf::from(bytes?))),
            }
        };
        self.columns.iter().map(write).collect()
    }

    /// Reads every column, so that a load which fails has changed nothing.
    pub(super) fn read(
        &self,
        saved: &BTreeMap<String, ByteBuf>,
        entities: usize,
    ) -> Result<Vec<Insert>, NpcSaveError> {
        let read = |(name, bytes): (&String, &ByteBuf)| {
            let listed = self.columns.get_key_value(name.as_str());
            let (&name, column) = listed.ok_or_else(|| NpcSaveError::Unlisted(name.clone()))?;
            match (column.read)(bytes).map_err(|cause| NpcSaveError::Value { name, cause })? {
                (Some(count), _) if count != entities => {
                    Err(NpcSaveError::Damaged("it has components for other entities than its own"))
                }
                (_, insert) => Ok(insert),
            }
        };
        saved.iter().filter(|(name, _)| !self.retired.contains(name.as_str())).map(read).collect()
    }
}

impl<G: BevyGame> Default for SaveList<G> {
    fn default() -> Self {
        Self { columns: BTreeMap::new(), retired: BTreeSet::new(), game: PhantomData }
    }
}

impl<G: BevyGame> Clone for SaveList<G> {
    fn clone(&self) -> Self {
        Self { columns: self.columns.clone(), retired: self.retired.clone(), game: PhantomData }
    }
}

fn mapped<C: Component>(mut value: C, mapper: &mut impl EntityMapper) -> C {
    C::map_entities(&mut value, mapper);
    value
}

/// An entity that has been despawned becomes `Entity::PLACEHOLDER`, which is nobody in any world.
struct ToPositions<'a> {
    world: &'a World,
    entities: &'a [Entity],
    positions: EntityHashMap<u32>,
    /// The first that is alive and has no position.
    unsaved: Option<Entity>,
}

impl EntityMapper for ToPositions<'_> {
    fn get_mapped(&mut self, entity: Entity) -> Entity {
        let position = self.positions.get(&entity).copied();
        if position.is_none() && self.world.get_entity(entity).is_ok() {
            self.unsaved.get_or_insert(entity);
        }
        position.and_then(Entity::from_raw_u32).unwrap_or(Entity::PLACEHOLDER)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

struct ToEntities<'a>(&'a [Entity]);

impl EntityMapper for ToEntities<'_> {
    fn get_mapped(&mut self, position: Entity) -> Entity {
        self.0.get(position.index_u32() as usize).copied().unwrap_or(Entity::PLACEHOLDER)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}
