//! Saving by name the collections that an enum indexes, which would otherwise save by position.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::bridge::{self, PEEK};
use super::format1::tag::Tag;

/// Saves a map such as `enum_map::EnumMap` with its keys, so that a patch may reorder or add variants.
///
/// An `EnumMap` writes only its values, so a patch that reorders its variants would swap them.
/// This works for any map that iterates over its entries and collects from them.
///
/// ```
/// # use enum_map::{Enum, EnumMap};
/// # use serde::{Deserialize, Serialize};
/// # #[derive(Enum, Serialize, Deserialize)]
/// # enum Need { Food, Rest }
/// #[derive(Serialize, Deserialize)]
/// struct Colonist {
///     #[serde(with = "npc_mind::save::map_by_name")]
///     needs: EnumMap<Need, f32>,
/// }
/// ```
///
/// A save from before the attribute still loads, by position. Text formats are not affected.
pub mod map_by_name {
    use super::{Deserialize, Deserializer, MapVisitor, PhantomData, Serialize, Serializer, Tag};

    /// Writes each key with its value.
    pub fn serialize<'a, M, K, V, S>(map: &'a M, to: S) -> Result<S::Ok, S::Error>
    where
        M: Serialize,
        &'a M: IntoIterator<Item = (K, V)>,
        K: Serialize,
        V: Serialize,
        S: Serializer,
    {
        if to.is_human_readable() { map.serialize(to) } else { to.collect_map(map) }
    }

    /// Collects the saved entries. In an `EnumMap`, a new variant gets its value's default.
    pub fn deserialize<'de, M, K, V, D>(from: D) -> Result<M, D::Error>
    where
        M: Deserialize<'de> + IntoIterator<Item = (K, V)> + FromIterator<(K, V)>,
        K: Deserialize<'de>,
        V: Deserialize<'de>,
        D: Deserializer<'de>,
    {
        super::load(from, Tag::Map, MapVisitor(PhantomData))
    }
}

/// Saves a set such as `enumset::EnumSet` as a list of its items, and not as bits, so that a patch
/// may reorder or add variants: `#[serde(with = "npc_mind::save::set_by_name")]`.
///
/// A save from before the attribute still loads, by its bits. Text formats are not affected.
pub mod set_by_name {
    use super::{Deserialize, Deserializer, PhantomData, Serialize, Serializer, SetVisitor, Tag};

    /// Writes each item.
    pub fn serialize<T, S>(set: &T, to: S) -> Result<S::Ok, S::Error>
    where
        T: Serialize + Clone + IntoIterator<Item: Serialize>,
        S: Serializer,
    {
        if to.is_human_readable() { set.serialize(to) } else { to.collect_seq(set.clone()) }
    }

    /// Collects the saved items.
    pub fn deserialize<'de, T, D>(from: D) -> Result<T, D::Error>
    where
        T: Deserialize<'de> + IntoIterator<Item: Deserialize<'de>> + FromIterator<T::Item>,
        D: Deserializer<'de>,
    {
        super::load(from, Tag::Seq, SetVisitor(PhantomData))
    }
}

/// Reads a collection with `visitor` if it was saved as `form`, and otherwise as its type does.
fn load<'de, D, V>(from: D, form: Tag, visitor: V) -> Result<V::Value, D::Error>
where
    D: Deserializer<'de>,
    V: Visitor<'de, Value: Deserialize<'de>>,
{
    if from.is_human_readable() {
        return V::Value::deserialize(from);
    }
    from.deserialize_newtype_struct(PEEK, EitherForm { form, visitor })
}

struct EitherForm<V> {
    form: Tag,
    visitor: V,
}

impl<'de, V: Visitor<'de, Value: Deserialize<'de>>> Visitor<'de> for EitherForm<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.visitor.expecting(f)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<V::Value, D::Error> {
        match bridge::DECODER.take() {
            Some(saved) if saved.tag != self.form => V::Value::deserialize(from),
            _ if self.form == Tag::Map => from.deserialize_map(self.visitor),
            _ => from.deserialize_seq(self.visitor),
        }
    }
}

struct MapVisitor<M, K, V>(PhantomData<(M, K, V)>);

impl<'de, M, K, V> Visitor<'de> for MapVisitor<M, K, V>
where
    M: FromIterator<(K, V)>,
    K: Deserialize<'de>,
    V: Deserialize<'de>,
{
    type Value = M;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<M, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect()
    }
}

struct SetVisitor<T>(PhantomData<T>);

impl<'de, T> Visitor<'de> for SetVisitor<T>
where
    T: IntoIterator<Item: Deserialize<'de>> + FromIterator<T::Item>,
{
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<T, A::Error> {
        std::iter::from_fn(|| items.next_element::<T::Item>().transpose()).collect()
    }
}
