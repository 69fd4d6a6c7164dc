//! Which entity has which address. Addresses are saved, and entities are new after each load.

use bevy_ecs::entity::Entity;
use npc_mind::Address;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct Directory {
    /// By the index of the entity. Bevy keeps those small, and a hash map would cost each `tell` a second cache miss.
    entries: Vec<Option<Entry>>,
    entities: FxHashMap<Address, Entity>,
    by_slot: Vec<Option<Entity>>,
}

#[derive(Clone, Copy)]
struct Entry {
    entity: Entity,
    address: Address,
    /// Its slot in the crowd, unless it is only `Addressable`.
    slot: Option<u32>,
}

fn put<T: Copy>(list: &mut Vec<Option<T>>, index: usize, item: T) {
    list.resize(list.len().max(index + 1), None);
    list[index] = Some(item);
}

impl Directory {
    pub(crate) fn add(&mut self, entity: Entity, address: Address, slot: Option<usize>) {
        // An `Addressable` that has just been despawned may still have this index.
        let index = entity.index_u32() as usize;
        self.entries
            .get(index)
            .copied()
            .flatten()
            .into_iter()
            .for_each(|it| self.remove(it.entity));
        put(&mut self.entries, index, Entry { entity, address, slot: slot.map(|it| it as u32) });
        self.entities.insert(address, entity);
        slot.into_iter().for_each(|slot| put(&mut self.by_slot, slot, entity));
    }

    pub(crate) fn remove(&mut self, entity: Entity) {
        let Some(&Entry { address, slot, .. }) = self.entry(entity) else { return };
        self.entries[entity.index_u32() as usize] = None;
        self.entities.remove(&address);
        if let Some(slot) = slot {
            self.by_slot[slot as usize].take_if(|sitter| *sitter == entity);
        }
    }

    #[inline]
    fn entry(&self, entity: Entity) -> Option<&Entry> {
        self.entries.get(entity.index_u32() as usize)?.as_ref().filter(|it| it.entity == entity)
    }

    #[inline]
    pub(crate) fn address_of(&self, entity: Entity) -> Option<Address> {
        self.entry(entity).map(|entry| entry.address)
    }

    /// It is `None` for an entity that is only `Addressable`.
    #[inline]
    pub(crate) fn mind_of(&self, entity: Entity) -> Option<Address> {
        self.entry(entity).and_then(|entry| entry.slot.and(Some(entry.address)))
    }

    pub(crate) fn entity_of(&self, address: Address) -> Option<Entity> {
        self.entities.get(&address).copied()
    }

    /// The NPCs' entities, by their slots in the crowd.
    #[inline]
    pub(crate) fn by_slot(&self) -> &[Option<Entity>] {
        &self.by_slot
    }

    /// All of them, by address.
    pub(crate) fn sorted(&self) -> Vec<(Address, Entity)> {
        let mut all = Vec::from_iter(self.entities.iter().map(|(&address, &it)| (address, it)));
        all.sort_unstable();
        all
    }
}
