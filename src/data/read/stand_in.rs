//! A made-up value of any type, for a place whose own is missing or wrong.
//!
//! serde stops at the first key that a struct lacks, and tells of the next only once it has a value
//! for that one. A stand-in is given only after a fault has been reported, so none is ever loaded.

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};

use super::Fault;
use crate::Subsystem;
use crate::data::state;
use crate::save::bridge::take_expected_record;
use crate::save::{CatalogOf, Kind};

/// The first variant of an enum may hold that enum.
const MAX_DEPTH: u8 = 16;

type Visited<'de, V> = Result<<V as Visitor<'de>>::Value, Fault>;

#[derive(Clone, Copy, Default)]
pub(super) struct StandIn {
    depth: u8,
    /// A key that has a stand-in counts as given. Further in, an `Option` is left empty.
    is_unkeyed: bool,
}

impl StandIn {
    fn deeper(self) -> Result<Self, Fault> {
        (self.depth < MAX_DEPTH)
            .then(|| Self { depth: self.depth + 1, is_unkeyed: true })
            .ok_or(Fault::Reported)
    }

    fn entry<'de, V: Visitor<'de>>(self, key: Option<&str>, visitor: V) -> Visited<'de, V> {
        let value = Self { is_unkeyed: false, ..self.deeper()? };
        visitor.visit_map(MapDeserializer::new(key.map(|key| (key, value)).into_iter()))
    }
}

/// The name of a type of this kind, which takes any parameters if the library has such a type.
fn simplest(kind: Kind, game: CatalogOf) -> Option<&'static str> {
    let catalog = game().ok()?;
    let ready_made = match kind {
        Kind::Mind | Kind::Memory | Kind::Event => return Some(""),
        Kind::State => state::NAME,
        Kind::Task => "npc_mind::Wait",
        Kind::Condition => "npc_mind::All",
        Kind::Scorer => "npc_mind::Constant",
        Kind::Source | Kind::Target => "npc_mind::NoTargets",
        Kind::Object => "npc_mind::Folder",
        Kind::Action => "npc_mind::Raise",
    };
    catalog.by_name(kind, ready_made).map(|_| ready_made).or_else(|| catalog.names(kind).next())
}

macro_rules! plain {
    ($($method:ident => $visit:ident($($value:expr)?)),* $(,)?) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
            visitor.$visit($($value)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for StandIn {
    type Error = Fault;

    serde::forward_to_deserialize_any!(i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 ignored_any);

    // One passes for a `NonZero` too, and this text for the name of a subsystem.
    plain! {
        deserialize_any => visit_u64(1),
        deserialize_bool => visit_bool(true),
        deserialize_char => visit_char('a'),
        deserialize_str => visit_str(Subsystem::ACTION.name()),
        deserialize_string => visit_str(Subsystem::ACTION.name()),
        deserialize_bytes => visit_bytes(&[]),
        deserialize_byte_buf => visit_bytes(&[]),
        deserialize_unit => visit_unit(),
    }

    /// A made-up field would have some other field's value read as its own.
    fn deserialize_identifier<V: Visitor<'de>>(self, _: V) -> Visited<'de, V> {
        Err(Fault::Reported)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        if self.is_unkeyed { visitor.visit_none() } else { visitor.visit_some(self.deeper()?) }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Visited<'de, V> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Visited<'de, V> {
        visitor.visit_newtype_struct(self.deeper()?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.deserialize_tuple(0, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Visited<'de, V> {
        visitor.visit_seq(SeqDeserializer::new(std::iter::repeat_n(self.deeper()?, len)))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        len: usize,
        visitor: V,
    ) -> Visited<'de, V> {
        self.deserialize_tuple(len, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.entry(take_expected_record().and_then(|(kind, game)| simplest(kind, game)), visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Visited<'de, V> {
        match (name, fields) {
            ("BoxedTask", ["task", "progress"]) => self.entry(Some("task"), visitor),
            ("When", ["at", ..]) => self.entry(Some("at"), visitor),
            // As a list, because `fields` has aliases too, and a table may not give a field twice.
            _ => self.deserialize_tuple(fields.len(), visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Visited<'de, V> {
        let first = (*variants.first().ok_or(Fault::Reported)?, self.deeper()?);
        visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new([first].into_iter())))
    }
}

impl IntoDeserializer<'_, Fault> for StandIn {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
