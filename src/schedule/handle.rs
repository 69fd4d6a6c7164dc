//! Handles, which keep entities alive, and ids, which do not.

use std::cmp;
use std::collections::BTreeSet;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::links;
use crate::ids;

/// Names an entity in its store without keeping it alive. No id is given out twice, and a restored
/// store gives out the same ones.
#[derive(Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct EntityId<T>(pub(super) u64, #[serde(skip)] PhantomData<fn() -> T>);

impl<T> EntityId<T> {
    pub(super) fn new(id: u64) -> Self {
        Self(id, PhantomData)
    }

    /// A small number that no other living entity of the store has, for arrays that a system keeps
    /// beside it.
    pub fn index(self) -> usize {
        ids::slot(self.0)
    }
}

// Deriving these would ask them of `T` too.
impl<T> Clone for EntityId<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for EntityId<T> {}

impl<T> PartialEq for EntityId<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for EntityId<T> {}

impl<T> PartialOrd for EntityId<T> {
    fn partial_cmp(&self, other: &Self) -> Option<cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for EntityId<T> {
    fn cmp(&self, other: &Self) -> cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> Hash for EntityId<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl<T> fmt::Debug for EntityId<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EntityId(#{})", self.0)
    }
}

/// Keeps an entity of an [`Entities`](super::Entities) alive, and finds it there.
///
/// It is saved as its store's name and its id, and only as part of a
/// [`SavedSchedule`](super::SavedSchedule) that holds that store.
pub struct Handle<T> {
    pub(super) token: Arc<Token>,
    entity: PhantomData<fn() -> T>,
}

/// What all handles to one entity share.
pub(super) struct Token {
    pub(super) id: u64,
    pub(super) home: Arc<Home>,
}

/// What a store shares with its handles.
pub(super) struct Home {
    pub(super) name: String,
    has_store: AtomicBool,
    /// A set, so that the order in which threads drop handles does not show.
    unheld: Mutex<BTreeSet<u64>>,
}

impl Home {
    pub(super) fn new(name: String, has_store: bool) -> Arc<Self> {
        Arc::new(Self { name, has_store: has_store.into(), unheld: Mutex::default() })
    }

    pub(super) fn has_store(&self) -> bool {
        self.has_store.load(Ordering::Relaxed)
    }

    pub(super) fn set_has_store(&self, has_store: bool) {
        self.has_store.store(has_store, Ordering::Relaxed);
    }

    /// The entities that have lost their last handle.
    pub(super) fn unheld(&self) -> MutexGuard<'_, BTreeSet<u64>> {
        self.unheld.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        self.home.unheld().insert(self.id);
    }
}

impl<T> Handle<T> {
    pub(super) fn new(token: Arc<Token>) -> Self {
        Self { token, entity: PhantomData }
    }

    /// The entity's id.
    pub fn id(&self) -> EntityId<T> {
        EntityId::new(self.token.id)
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self::new(Arc::clone(&self.token))
    }
}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        // A save does not tell apart the stores that are gone.
        let is_homeless = |handle: &Self| !handle.token.home.has_store();
        Arc::ptr_eq(&self.token, &other.token)
            || (self.id() == other.id() && is_homeless(self) && is_homeless(other))
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.id().hash(hasher);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle({} #{})", self.token.home.name, self.id().0)
    }
}

/// A handle that has outlived its store has no `store`, lest it join a new one of that name.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Handle")]
struct Saved<S> {
    store: Option<S>,
    id: u64,
}

impl<T> Serialize for Handle<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let home = Some(&self.token.home).filter(|home| home.has_store());
        home.map_or(Ok(()), |home| links::note_saved(home, false)).map_err(ser::Error::custom)?;
        Saved { store: home.map(|home| &home.name), id: self.token.id }.serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for Handle<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Saved::<String> { store, id } = Saved::deserialize(deserializer)?;
        let homeless = || Ok(Arc::new(Token { id, home: Home::new(String::new(), false) }));
        let token = store.map_or_else(homeless, |store| links::token(&store, id));
        token.map(Self::new).map_err(de::Error::custom)
    }
}
