//! Records: values that are saved under a registered name and a version.
//!
//! A record takes one of three forms, by the format that it finds itself in:
//!
//! - in a save, an entry of the shared table and a length-prefixed payload;
//! - in a text format, a map of one entry, `{"Walk@1": {...}}`;
//! - in any other binary format, the bytes of a whole save, which carries its own shapes.
//!
//! Nothing here is generic over a game, but for the thin impls that [`serde_as_record!`] writes.

mod binary;
mod catalog;
mod text;
pub(crate) mod versioned;
mod versions;
mod wire;

use std::any::{TypeId, type_name};

pub use catalog::RegistryError;
pub(crate) use catalog::{BoxInfo, Catalog, TypeInfo};
use serde::{Deserializer, Serializer};
pub(crate) use versions::Source;
pub use versions::Versions;
pub(crate) use wire::{
    AnyRecord, BareEvent, Origin, Wired, list_to_wire, serde_as_wire, serialize_wire, wire_loader,
    wire_versions,
};
use xxhash_rust::xxh64::xxh64;

use crate::any_box::AnyBox;
use crate::save::format1::write::Payload;
use crate::save::value_hash;

/// What a registered type is for. Each kind has names of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Mind,
    Memory,
    Event,
    State,
    Task,
    Condition,
    Scorer,
    Object,
    Action,
    Source,
    Target,
}

impl Kind {
    const ALL: [Self; 11] = {
        use Kind::*;
        [Mind, Memory, Event, State, Task, Condition, Scorer, Object, Action, Source, Target]
    };

    /// What saves and errors call it.
    pub(crate) fn name(self) -> &'static str {
        [
            "mind",
            "memory",
            "event",
            "state",
            "task",
            "condition",
            "scorer",
            "object",
            "action",
            "source",
            "target",
        ][self as usize]
    }

    /// Whether a game has only one type of it, whose name is then empty.
    pub(crate) fn is_nameless(self) -> bool {
        matches!(self, Self::Mind | Self::Memory | Self::Event)
    }
}

/// Gives one game's catalogue, and builds it on first use.
pub(crate) type CatalogOf = fn() -> Result<&'static Catalog, RegistryError>;

/// Which registered type a value is. The name identifies it, so one Rust type may serve several.
/// The Rust type proves that the name will load as this value.
#[derive(Clone, Copy)]
pub(crate) struct TypeKey {
    pub(crate) name: &'static str,
    id: TypeId,
    pub(crate) rust_type: fn() -> &'static str,
}

impl TypeKey {
    pub(crate) const fn of<T: 'static>(name: &'static str) -> Self {
        Self { name, id: TypeId::of::<T>(), rust_type: type_name::<T> }
    }
}

/// What a box holds.
#[derive(Clone, Copy)]
pub(crate) struct Contents<'a> {
    pub(crate) key: &'static TypeKey,
    pub(crate) payload: &'a dyn Payload,
}

/// A name that a loaded value holds and the game lacks, such as the event of a wait.
pub(crate) struct UnknownName {
    pub(crate) kind: Kind,
    pub(crate) name: String,
    pub(crate) cause: String,
}

/// The library's box for one kind of value in one game.
pub(crate) trait Record: Sized + 'static {
    const KIND: Kind;
    const CATALOG: CatalogOf;

    /// It takes a closure because a mind builds its payload on the stack.
    fn with_contents(&self, visit: impl FnOnce(Contents<'_>));

    /// What takes the place of a value whose type is gone, if this kind allows that.
    fn stand_in(_replacement: Option<&Self>) -> Option<Self> {
        None
    }

    /// Builds the type registered as `name`, at its current version, from any format.
    fn build<'de, D: Deserializer<'de>>(name: &str, fields: D) -> Result<Self, D::Error> {
        Ok(text::build(Self::KIND, Self::CATALOG, name, None, fields)?.0.take())
    }
}

/// A [`Record`] of any kind and game.
pub(crate) trait DynRecord {
    fn visit(&self, visit: &mut dyn FnMut(Kind, CatalogOf, Contents<'_>));
}

impl<R: Record> DynRecord for R {
    fn visit(&self, visit: &mut dyn FnMut(Kind, CatalogOf, Contents<'_>)) {
        self.with_contents(|contents| visit(R::KIND, R::CATALOG, contents));
    }
}

/// A [`value_hash`] of a record under today's name, and then one under each former name.
pub(crate) fn value_hashes(record: &dyn DynRecord) -> Vec<u64> {
    let mut hashes = Vec::new();
    record.visit(&mut |kind, game, Contents { key, payload }| {
        let info = game().ok().and_then(|catalog| catalog.by_name(kind, key.name));
        let (names, hash) =
            (info.map_or(vec![key.name], |info| info.names().collect()), value_hash(payload));
        hashes.extend(names.iter().map(|name| xxh64(name.as_bytes(), hash)));
    });
    hashes
}

pub(crate) fn serialize<S: Serializer>(record: &dyn DynRecord, to: S) -> Result<S::Ok, S::Error> {
    if to.is_human_readable() { text::serialize(record, to) } else { binary::serialize(record, to) }
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
    kind: Kind,
    game: CatalogOf,
    from: D,
) -> Result<(AnyBox, Origin), D::Error> {
    if from.is_human_readable() {
        text::deserialize(kind, game, from)
    } else {
        binary::deserialize(kind, game, from)
    }
}

/// Implements `Serialize` and `Deserialize` for a [`Record`] that is generic over a game, and lets
/// it be a field of a wire struct.
macro_rules! serde_as_record {
    ($record:ident<G: $game:path>, $kind:ident) => {
        impl<G: $game> serde::Serialize for $record<G> {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                $crate::save::record::serialize(self, to)
            }
        }

        impl<'de, G: $game> serde::Deserialize<'de> for $record<G> {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                use $crate::save::Record;
                Ok($crate::save::record::deserialize(Self::KIND, Self::CATALOG, from)?.0.take())
            }
        }

        impl<G: $game> $crate::save::Wired for $record<G> {
            type Wire<'a> = $crate::save::AnyRecord<'a, { $crate::save::Kind::$kind as usize }>;

            fn to_wire(&self) -> Self::Wire<'_> {
                $crate::save::AnyRecord::Borrowed(self)
            }

            fn from_wire(wire: Self::Wire<'static>) -> Self {
                wire.into_box().take()
            }
        }
    };
}

pub(crate) use serde_as_record;
