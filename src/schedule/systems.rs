//! The systems that a schedule owns, and the freeing of their entities.

use std::any::{Any, TypeId, type_name};

use serde::Serialize;
use serde::de::DeserializeOwned;
use smallvec::SmallVec;

use super::{Entities, EntityId, Failure, Schedule, ScheduleError};
use crate::names::short_type_name;
use crate::save::{Options, Restored, SaveError};

pub(super) type Value = Box<dyn Any + Send + Sync>;

pub(super) struct System {
    pub(super) value: Value,
    id: TypeId,
    pub(super) rust_name: &'static str,
    saving: Option<Saving>,
}

pub(super) struct Saving {
    pub(super) name: String,
    pub(super) save: fn(&dyn Any, &Options) -> Result<Vec<u8>, SaveError>,
    pub(super) restore: fn(&[u8], &Options) -> Result<Restored<Value>, SaveError>,
}

/// Frees the entities of one store that have no handle, and counts them. It frees no more in a
/// frame than the store had, as freeing may add others.
type Free = Box<dyn Fn(&mut dyn Any, &mut usize, &mut Option<usize>) + Send + Sync>;

pub(super) struct Store {
    label: String,
    system: usize,
    free: Free,
}

const TYPED: &str = "a system is stored under its type";

/// Systems.
impl Schedule {
    /// Adds a system that saves leave out. Jobs find it by its type, so each type has one.
    pub fn add_system<S: Send + Sync + 'static>(&mut self, system: S) -> Result<(), ScheduleError> {
        self.push_system(system, None)
    }

    /// Adds a system that [saves](Self::save) hold, under `name`.
    pub fn add_saved_system<S: Serialize + DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        name: impl Into<String>,
        system: S,
    ) -> Result<(), ScheduleError> {
        let name = name.into();
        if self.saved_systems().any(|(_, saving)| saving.name == name) {
            return Err(ScheduleError::duplicate("system saved as", &name));
        }
        let saving = Saving {
            name,
            save: |system, options| options.save(system.downcast_ref::<S>().expect(TYPED)),
            restore: |bytes, options| {
                Ok(options.restore::<S>(bytes)?.map(|system| Box::new(system) as Value))
            },
        };
        self.push_system(system, Some(saving))
    }

    /// The system of type `S`.
    pub fn system<S: 'static>(&self) -> Option<&S> {
        self.systems.iter().find(|system| system.id == TypeId::of::<S>())?.value.downcast_ref()
    }

    /// The system of type `S`, to change between frames.
    pub fn system_mut<S: 'static>(&mut self) -> Option<&mut S> {
        self.systems.iter_mut().find(|system| system.id == TypeId::of::<S>())?.value.downcast_mut()
    }

    /// Points to a store in a system. From now on, each frame ends by dropping its entities that
    /// have no [`Handle`](super::Handle).
    pub fn add_entities<S: 'static, T: 'static>(
        &mut self,
        store: fn(&mut S) -> &mut Entities<T>,
    ) -> Result<(), ScheduleError> {
        self.add_entities_with(store, |_, _, _| {})
    }

    /// Like [`add_entities`](Self::add_entities), and `on_free` is given each entity that is freed,
    /// so that the system can clear what it keeps beside it.
    pub fn add_entities_with<S: 'static, T: 'static>(
        &mut self,
        store: fn(&mut S) -> &mut Entities<T>,
        on_free: impl Fn(&mut S, EntityId<T>, T) + Send + Sync + 'static,
    ) -> Result<(), ScheduleError> {
        let system = self.find_system(TypeId::of::<S>(), type_name::<S>())?;
        let name = store(self.systems[system].value.downcast_mut().expect(TYPED)).name();
        let label = format!("free {name}");
        if self.stores.iter().any(|store| store.label == label) {
            return Err(ScheduleError::duplicate("store of entities", name));
        }
        let free: Free = Box::new(move |system, count, allowance| {
            let system = system.downcast_mut().expect(TYPED);
            let allowance = allowance.get_or_insert(store(system).len());
            while *allowance > 0
                && let Some((id, entity)) = store(system).take_unheld()
            {
                (*count, *allowance) = (*count + 1, *allowance - 1);
                on_free(system, id, entity);
            }
        });
        self.stores.push(Store { label, system, free });
        Ok(())
    }

    fn push_system<S: Send + Sync + 'static>(
        &mut self,
        system: S,
        saving: Option<Saving>,
    ) -> Result<(), ScheduleError> {
        let (id, rust_name) = (TypeId::of::<S>(), type_name::<S>());
        if self.systems.iter().any(|system| system.id == id) {
            return Err(ScheduleError::duplicate("system", &short_type_name(rust_name)));
        }
        self.systems.push(System { value: Box::new(system), id, rust_name, saving });
        Ok(())
    }

    pub(super) fn find_system(&self, id: TypeId, rust_name: &str) -> Result<usize, ScheduleError> {
        self.systems.iter().position(|system| system.id == id).ok_or_else(|| {
            let advice = "; add it first, with `add_system`".to_owned();
            ScheduleError::unknown("system", &short_type_name(rust_name), advice)
        })
    }

    /// Each system that saves hold, with its position.
    pub(super) fn saved_systems(&self) -> impl Iterator<Item = (usize, &Saving)> {
        self.systems.iter().enumerate().filter_map(|(at, it)| Some((at, it.saving.as_ref()?)))
    }

    /// An entity may hold the last handle to another, so this goes round until none is freed.
    pub(super) fn free_entities(&mut self, failures: &mut Vec<Failure>) -> usize {
        let mut allowances = SmallVec::<[_; 8]>::from_elem(None, self.stores.len());
        let mut count = 0;
        loop {
            let before = count;
            for (store, allowance) in self.stores.iter().zip(&mut allowances) {
                let system = &mut *self.systems[store.system].value;
                let free = || (store.free)(system, &mut count, allowance);
                failures.extend(Failure::of_panic(&store.label, free));
            }
            if count == before {
                return count;
            }
        }
    }
}
