//! Every way in which saving reaches past serde's interface, and why.
//!
//! serde lets a value neither see which format it is in nor reach that format's state, and a derived
//! `Deserialize` takes no arguments. It also tells a format little about the type that it serves.
//! Nothing else in `save/` has a thread-local or reads a type's name for anything but a message.

use std::any::type_name;
use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::thread::LocalKey;

use super::SaveError;
use super::format1::read::LentDecoder;
use super::format1::write::LentEncoder;
use super::record::{CatalogOf, Kind};
use crate::names::RESERVED_PREFIX;

/// A record announces itself as a newtype of this name. A save's writer or reader answers by
/// lending its encoder or decoder, which the record takes at once. Any other format ignores the
/// name, and the record finds nothing lent.
pub(super) const MARK: &str = "$npc_mind::Record";

/// A save's reader lends its decoder to a newtype of this name too, and reads on as usual. So a
/// value can see in which form it was saved.
pub(super) const PEEK: &str = "$npc_mind::Peek";

/// A save's writer lends its encoder to a newtype of this name, at the place where it stands. So a
/// wire struct can be written by code that is not generic over the format.
pub(super) const WIRE: &str = "$npc_mind::Wire";

thread_local! {
    /// Every encoder sets it, so a save that a game makes within its own `Serialize` is whole.
    pub(super) static PURPOSE: Cell<Purpose> = const { Cell::new(Purpose::Save) };

    /// What a save's writer or reader has just lent, in answer to one of the names above.
    pub(super) static ENCODER: Cell<Option<LentEncoder>> = const { Cell::new(None) };
    pub(super) static DECODER: Cell<Option<LentDecoder>> = const { Cell::new(None) };

    /// The game whose records are being loaded. A wire struct is the same for every game, so each
    /// generic type enters its game before it loads one. The kind is that of the save's root.
    pub(super) static GAME: Cell<Option<(Kind, CatalogOf)>> = const { Cell::new(None) };

    /// The error that [`pass_error`] is passing.
    pub(super) static FAILURE: Cell<Option<SaveError>> = const { Cell::new(None) };

    /// Counts the started tasks that stand-ins have replaced. Their parents may be asleep with them,
    /// and may hold them in any field. Each sees that the count has risen while it was being read.
    pub(super) static LOST_CHILDREN: Cell<u32> = const { Cell::new(0) };

    /// In a text format a record is a plain map, which has no name to carry a mark. So it says here
    /// what it is, just before it asks for that map. Data files then spell it in their own way.
    pub(super) static EXPECTED: Cell<Option<(Kind, CatalogOf)>> = const { Cell::new(None) };
}

/// Holds a value in one of those, and puts the outer one back when it is dropped.
pub(crate) struct Scope<T: Copy + 'static>(&'static LocalKey<Cell<T>>, T);

impl<T: Copy> Scope<T> {
    pub(crate) fn enter(key: &'static LocalKey<Cell<T>>, value: T) -> Self {
        Self(key, key.replace(value))
    }
}

impl<T: Copy> Drop for Scope<T> {
    fn drop(&mut self) {
        self.0.set(self.1);
    }
}

/// Has the task that is being loaded, and its parents, wake as if they had lost a child.
pub(crate) fn wake_loaded_task() {
    LOST_CHILDREN.set(LOST_CHILDREN.get().wrapping_add(1));
}

pub(crate) fn enter_game(game: CatalogOf) -> Scope<Option<(Kind, CatalogOf)>> {
    Scope::enter(&GAME, Some((Kind::Mind, game)))
}

pub(super) fn current_game() -> (Kind, CatalogOf) {
    GAME.get().expect("a wire struct is loaded only within its game's scope")
}

/// Why a value is being written. A recording writes values in every think, and needs less of them
/// than a save does. Only `Serialize` can reach inside a value, and it takes no argument for this.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Save,
    /// To show all of it. A value that changes with time may write its course in place of its progress.
    View,
    /// To show its parameters. Tasks inside it need no payload, and lists only their first items.
    Parameters,
    /// To compare it with itself later. A part that never changes may write just its identity.
    Comparison,
}

impl Purpose {
    #[inline]
    pub(crate) fn current() -> Self {
        PURPOSE.get()
    }
}

/// How many items of a list are needed. An item and its comma take at least three bytes of a line,
/// which is cut off after 300.
pub(crate) fn most_items() -> usize {
    if Purpose::current() == Purpose::Parameters { 102 } else { usize::MAX }
}

/// Gives `error` to a format's `Error::custom`, which takes only text. If that error type is
/// [`SaveError`], it takes the whole error from here, with its kind and place.
#[cold]
pub(crate) fn pass_error<E>(error: SaveError, custom: fn(String) -> E) -> E {
    let text = error.to_string();
    FAILURE.set(Some(error));
    let passed = custom(text);
    FAILURE.take();
    passed
}

/// The record that is asking for a map, if one is.
#[cfg(feature = "data")]
pub(crate) fn take_expected_record() -> Option<(Kind, CatalogOf)> {
    EXPECTED.take()
}

/// Whether this type is a hash map or set, or an iterator over one, and so must be sorted to save.
///
/// Sorting every map instead would lose the order of those that keep one, such as `IndexMap`.
pub(super) fn is_unordered(rust_type: &str) -> bool {
    let mut name = rust_type.trim_start_matches('&');
    // Look through adapters, such as `Map<Iter<..>, _>`, to their source.
    while name.starts_with("core::iter::") {
        name = name.split_once('<').map_or("", |(_, source)| source);
    }
    name.starts_with("std::collections::hash::") || name.starts_with("hashbrown::")
}

/// Whether a sequence is being read as a well-known set, which would drop an item that it gets twice.
#[inline(always)]
pub(super) fn is_set<T>() -> bool {
    let name = type_name::<T>().as_bytes();
    name.starts_with(b"std::collections::hash::set::")
        || name.starts_with(b"alloc::collections::btree::set::")
        || name.starts_with(b"hashbrown::set::")
        || name.starts_with(b"indexmap::set::")
}

/// Whether `T` is one of this crate's own types.
pub(super) fn is_from_library<T>() -> bool {
    type_name::<T>().starts_with(RESERVED_PREFIX)
}

/// The number of the field or variant that a derived `Deserialize` has read as `identifier`.
/// It is `None` for a hand-written one, of which nothing can be told.
///
/// serde lists aliases among the names of a type, and does not say which belong together. But the
/// derived code turns each name into a variant of a private enum, and aliases give the same one.
pub(crate) fn derived_number<T>(identifier: &T) -> Option<u64> {
    is_derived::<T>().then(|| {
        // Hashing is the one way to see a discriminant's number.
        let mut number = Number(0);
        std::mem::discriminant(identifier).hash(&mut number);
        number.0
    })
}

/// Whether `T` is the identifier of a derived `Deserialize`.
pub(super) fn is_derived<T>() -> bool {
    type_name::<T>().ends_with("::__Field")
}

struct Number(u64);

impl Hasher for Number {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.0 = self.0.rotate_left(8) ^ u64::from(byte));
    }

    fn write_isize(&mut self, number: isize) {
        self.0 = number as u64;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
