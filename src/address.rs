//! Addresses, and finding those within any value.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::save::{self, SaveError};

/// Where an agent can be mailed. The host makes it from its own entity id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(u64);

impl Address {
    /// The address of the host's entity `id`.
    ///
    /// Beside a crowd, which makes its own ids, use [`outsider`](Self::outsider) for the player.
    pub const fn new(id: u64) -> Self {
        Self(id)
    }

    /// An address that no agent or group of any [`Crowd`](crate::Crowd) has, for the player or anything else that minds refer
    /// to. Each `number` gives another.
    ///
    /// # Panics
    ///
    /// Unless `number` is from 1 to `u32::MAX - 2`.
    pub const fn outsider(number: u32) -> Self {
        assert!(
            0 < number && number < u32::MAX - 1,
            "an outsider's number is from 1 to u32::MAX - 2"
        );
        Self(crate::ids::compose(number, 0))
    }

    /// The id that it was made from.
    pub const fn id(self) -> u64 {
        self.0
    }
}

impl From<u64> for Address {
    fn from(id: u64) -> Self {
        Self(id)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

// Only serde can reach inside a game's types, and it gives a value no argument.
thread_local! {
    /// While a value is translated: what each address in it becomes.
    static TRANSLATION: RefCell<Option<BTreeMap<u64, u64>>> = const { RefCell::new(None) };
    /// An address is to be written as a newtype, so that it can be told from a number.
    static IS_MARKED: Cell<bool> = const { Cell::new(false) };
}

impl Address {
    /// The name of the newtype that marks one.
    pub(crate) const MARK: &str = "$npc_mind::Address";

    /// A copy of `value` in which each `Address` is replaced by what `new` gives for it, as when a host's entity ids
    /// change. That reaches a mind's own address, and those in its memory, tasks, states, events and variables. It does
    /// not reach an address that the game keeps as a number, or among the arguments that Rust code has given a tree.
    ///
    /// The copy is made by [saving](crate::save) and restoring, and it fails as those do.
    #[doc(alias("remap", "map_entities"))]
    pub fn translate<T: Serialize + DeserializeOwned>(
        value: &T,
        mut new: impl FnMut(Self) -> Self,
    ) -> Result<T, SaveError> {
        /// Ends the translation, after a panic too.
        struct Translating;

        impl Drop for Translating {
            fn drop(&mut self) {
                TRANSLATION.set(None);
            }
        }

        let (bytes, _translating) = (save::to_bytes(value)?, Translating);
        // The first reading only lists them, so that `new` need not be lent to the thread.
        TRANSLATION.set(Some(BTreeMap::new()));
        save::from_bytes::<T>(&bytes)?;
        let found = TRANSLATION.take().unwrap_or_default().into_keys();
        TRANSLATION.set(Some(found.map(|old| (old, new(Self(old)).0)).collect()));
        save::from_bytes(&bytes)
    }

    /// The address that a save holds as `id`.
    #[inline]
    pub(crate) fn loaded(id: u64) -> Self {
        let translate = |new: &mut BTreeMap<u64, u64>| *new.entry(id).or_insert(id);
        Self(TRANSLATION.with_borrow_mut(|new| new.as_mut().map_or(id, translate)))
    }

    /// Runs `write` with each address marked.
    #[cfg(feature = "data")]
    pub(crate) fn marking<T>(write: impl FnOnce() -> T) -> T {
        let _marked = save::bridge::Scope::enter(&IS_MARKED, true);
        write()
    }
}

impl Serialize for Address {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() && IS_MARKED.get() {
            return to.serialize_newtype_struct(Self::MARK, &self.0);
        }
        to.serialize_u64(self.0)
    }
}

impl<'de> Deserialize<'de> for Address {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        u64::deserialize(from).map(Self::loaded)
    }
}
