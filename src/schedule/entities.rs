//! The storage behind handles.

use std::fmt;
use std::sync::{Arc, Weak};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::handle::{EntityId, Handle, Home, Token};
use super::links;
use crate::ids::Ids;

/// A store of `T`s for a system to hold, each of which lives as long as a [`Handle`] to it.
///
/// Point the schedule to it with [`add_entities`](super::Schedule::add_entities). An entity with no
/// handle is then freed when the frame ends. Entities that hold each other's handles never are, so
/// let one side hold an [`EntityId`].
pub struct Entities<T> {
    home: Arc<Home>,
    ids: Ids,
    slots: Vec<Option<Slot<T>>>,
    len: usize,
    /// Whether a schedule has ever looked here for entities to free.
    is_tended: bool,
}

#[derive(Serialize, Deserialize)]
struct Slot<T> {
    id: u64,
    entity: T,
    #[serde(skip)]
    token: Weak<Token>,
}

/// A `&Handle<T>` or an [`EntityId`].
pub trait EntityKey<T>: sealed::Key<T> {}

impl<T, K: sealed::Key<T>> EntityKey<T> for K {}

mod sealed {
    use super::{Arc, Entities, EntityId, Handle};

    pub trait Key<T> {
        fn id_in(self, store: &Entities<T>) -> Option<EntityId<T>>;
    }

    impl<T> Key<T> for EntityId<T> {
        fn id_in(self, _: &Entities<T>) -> Option<EntityId<T>> {
            Some(self)
        }
    }

    impl<T> Key<T> for &Handle<T> {
        fn id_in(self, store: &Entities<T>) -> Option<EntityId<T>> {
            Arc::ptr_eq(&self.token.home, &store.home).then_some(self.id())
        }
    }
}

impl<T> Entities<T> {
    /// An empty store. Saved handles find it by `name`, so no other store in the game may have that.
    pub fn new(name: impl Into<String>) -> Self {
        let home = Home::new(name.into(), true);
        Self { home, ids: Ids::default(), slots: Vec::new(), len: 0, is_tended: false }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.home.name
    }

    /// Adds an entity, and returns its first handle.
    #[must_use = "an entity with no handle is freed when the frame ends"]
    pub fn insert(&mut self, entity: T) -> Handle<T> {
        let id = EntityId::<T>::new(self.ids.take());
        let token = Arc::new(Token { id: id.0, home: Arc::clone(&self.home) });
        self.slots.resize_with(self.slots.len().max(id.index() + 1), || None);
        self.slots[id.index()] = Some(Slot { id: id.0, entity, token: Arc::downgrade(&token) });
        self.len += 1;
        if !self.is_tended && self.len.is_power_of_two() && self.home.unheld().len() > 1000 {
            log::warn!("nothing frees the entities of `{}`: call `add_entities`", self.name());
        }
        Handle::new(token)
    }

    /// An entity. It is `None` for a handle from another store, and for the id of a freed one.
    pub fn get(&self, key: impl EntityKey<T>) -> Option<&T> {
        let id = key.id_in(self)?;
        self.slots.get(id.index())?.as_ref().filter(|slot| slot.id == id.0).map(|slot| &slot.entity)
    }

    /// An entity, to change.
    pub fn get_mut(&mut self, key: impl EntityKey<T>) -> Option<&mut T> {
        self.slot_mut(key.id_in(self)?).map(|slot| &mut slot.entity)
    }

    /// A handle to an entity that has not been freed. It saves one that has lost its last.
    pub fn handle(&mut self, id: EntityId<T>) -> Option<Handle<T>> {
        let home = Arc::clone(&self.home);
        let slot = self.slot_mut(id)?;
        let token = slot.token.upgrade().unwrap_or_else(|| Arc::new(Token { id: id.0, home }));
        slot.token = Arc::downgrade(&token);
        Some(Handle::new(token))
    }

    /// How many entities there are, with those that wait to be freed.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Every entity, by [index](EntityId::index).
    pub fn iter(&self) -> impl Iterator<Item = (EntityId<T>, &T)> {
        self.slots.iter().flatten().map(|slot| (EntityId::new(slot.id), &slot.entity))
    }

    /// Like [`iter`](Self::iter), with the entities to change.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (EntityId<T>, &mut T)> {
        self.slots.iter_mut().flatten().map(|slot| (EntityId::new(slot.id), &mut slot.entity))
    }

    fn slot_mut(&mut self, id: EntityId<T>) -> Option<&mut Slot<T>> {
        self.slots.get_mut(id.index())?.as_mut().filter(|slot| slot.id == id.0)
    }

    /// Takes out the entity with the lowest id among those that have no handle.
    pub(super) fn take_unheld(&mut self) -> Option<(EntityId<T>, T)> {
        self.is_tended = true;
        loop {
            let id = EntityId::new(self.home.unheld().pop_first()?);
            let is_unheld = |slot: &mut Slot<T>| slot.id == id.0 && slot.token.strong_count() == 0;
            let place = self.slots.get_mut(id.index());
            if let Some(slot) = place.and_then(|place| place.take_if(is_unheld)) {
                self.ids.give_back(id.0);
                self.len -= 1;
                return Some((id, slot.entity));
            }
        }
    }
}

impl<T> Drop for Entities<T> {
    fn drop(&mut self) {
        self.home.set_has_store(false);
    }
}

impl<T> fmt::Debug for Entities<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entities")
            .field("name", &self.name())
            .field("len", &self.len)
            .finish_non_exhaustive()
    }
}

/// The parameters are borrowed to save and owned to load. These names are part of the save format.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Entities")]
enum Saved<N, S, F> {
    V1 { name: N, slots: S, free: F },
}

impl<T: Serialize> Serialize for Entities<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        links::note_saved(&self.home, true).map_err(ser::Error::custom)?;
        Saved::V1 { name: self.name(), slots: &self.slots, free: self.ids.free() }
            .serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entities<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        restore(Saved::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

fn restore<T>(saved: Saved<String, Vec<Option<Slot<T>>>, Vec<u64>>) -> Result<Entities<T>, String> {
    let Saved::V1 { name, mut slots, free } = saved;
    let ids = Ids::restore(slots.len(), free, |slot| slots[slot].is_some())?;
    let mut living = Vec::new();
    for (index, slot) in slots.iter().enumerate() {
        let Some(slot) = slot else { continue };
        crate::ids::check_place(slot.id, index)?;
        living.push(slot.id);
    }
    let (home, tokens) = links::store(&name, &living)?;
    for (slot, token) in slots.iter_mut().flatten().zip(&tokens) {
        slot.token = Arc::downgrade(token);
    }
    Ok(Entities { home, ids, slots, len: living.len(), is_tended: true })
}
