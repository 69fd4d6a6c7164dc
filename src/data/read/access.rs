//! Handing a visitor the parts of a layered value.

use std::collections::BTreeMap;

use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::stand_in::StandIn;
use super::{Fault, Layers, Reader, Role};
use crate::data::node::{Node, Value};
use crate::names::nearest;

pub(super) enum Key<'a> {
    Written(Reader<'a>),
    Known(&'a str),
    Made(String),
    /// The written one has failed, and its value may have faults of its own.
    StandIn,
    /// A field whose value is a stand-in. The reader beside it is that of the whole table.
    Lacking(&'static str),
}

pub(super) struct Entries<'a> {
    left: std::vec::IntoIter<(Key<'a>, Reader<'a>)>,
    value: Option<Reader<'a>>,
    is_lacking: bool,
}

impl<'a> Entries<'a> {
    pub(super) fn new(entries: impl IntoIterator<Item = (Key<'a>, Reader<'a>)>) -> Self {
        Self { left: Vec::from_iter(entries).into_iter(), value: None, is_lacking: false }
    }

    /// Adds these fields of `table` after the rest, so that every written value is read first.
    pub(super) fn stand_in_for(&mut self, fields: &[&'static str], table: &Reader<'a>) {
        if !fields.is_empty() {
            let lacking = fields.iter().map(|field| (Key::Lacking(field), table.clone()));
            *self = Self::new(self.left.by_ref().chain(lacking));
        }
    }
}

impl<'a> Reader<'a> {
    /// The layers from the top down, for as long as `merges` gives a part of each, lowest first.
    pub(super) fn merging<T>(&self, merges: impl FnMut(&'a Node) -> Option<T>) -> Vec<T> {
        let mut parts: Vec<T> = self.layers.iter().copied().rev().map_while(merges).collect();
        parts.reverse();
        parts
    }

    pub(super) fn map_entries(&self) -> Entries<'a> {
        let (mut merged, mut positions) = (Vec::<(&Node, Layers)>::new(), BTreeMap::new());
        for (key, value) in self.merging(Node::entries).into_iter().flatten() {
            let position = *positions.entry(key.key()).or_insert(merged.len());
            // The code's keys are all distinct, even those that a file would spell alike.
            let position = if key.spot.is_some() { position } else { merged.len() };
            if position == merged.len() {
                merged.push((key, Layers::new()));
            }
            merged[position].1.push(value);
        }
        Entries::new(merged.into_iter().filter_map(|(key, values)| {
            let key = self.part([key]).map(|key| Key::Written(Reader { role: Role::Key, ..key }));
            Some((key.unwrap_or(Key::StandIn), self.part(values)?))
        }))
    }

    /// Reports unknown keys, and goes on without them.
    pub(super) fn fields(&self, fields: &'static [&'static str]) -> Entries<'a> {
        let settable = || fields.iter().copied().filter(|field| !field.starts_with('_'));
        let mut values = vec![Layers::new(); fields.len()];
        let is_lone = |layer| self.role == Role::Parameters && is_lone_value(layer, fields);
        for layer in self.merging(|it| (is_lone(it) || it.entries().is_some()).then_some(it)) {
            if is_lone(layer) {
                values[0].push(layer);
                continue;
            }
            for (key, value) in layer.entries().unwrap_or_default() {
                let name = key.key();
                match fields.iter().position(|&field| field == name) {
                    Some(at) if key.spot.is_none() || !name.starts_with('_') => {
                        values[at].push(value)
                    }
                    _ => {
                        let Some(spot) = key.spot else { continue };
                        let cause =
                            format!("there is no key `{name}`{}", nearest(&name, settable()));
                        self.reading.report(key.spot, cause);
                        self.reading.skipped.borrow_mut().insert(spot);
                    }
                }
            }
        }
        let present = fields.iter().zip(values);
        Entries::new(
            present.filter_map(|(field, layers)| Some((Key::Known(field), self.part(layers)?))),
        )
    }
}

/// Whether `node` stands for the first of `fields`. A table does if it is like a task or an enum:
/// one capitalised key.
pub(in crate::data) fn is_lone_value(node: &Node, fields: &[&str]) -> bool {
    let is_lone = match node.entries() {
        Some([(key, _)]) => key.text().is_some_and(|key| {
            is_name(key) && !fields.iter().any(|it| it.eq_ignore_ascii_case(key))
        }),
        Some(_) => false,
        None => true,
    };
    is_lone && fields.first().is_some_and(|first| !first.starts_with('_'))
}

/// Whether a key looks like the name of a type or a variant, and not like that of a field.
pub(in crate::data) fn is_name(key: &str) -> bool {
    key.starts_with(char::is_uppercase) || key.contains("::")
}

impl Reader<'_> {
    /// If the type refuses the stand-in, that is no fault of the file's, and this value is left out.
    fn stand_in<'de, T: DeserializeSeed<'de>>(&self, seed: T) -> Result<T::Value, Fault> {
        self.locate(seed.deserialize(StandIn::default()).map_err(|_| Fault::Reported))
    }
}

impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Fault> {
        let Some((key, value)) = self.left.next() else { return Ok(None) };
        let value = self.value.insert(value);
        self.is_lacking = matches!(key, Key::Lacking(_));
        match key {
            Key::Written(key) => key.read(seed).map(Some),
            Key::Made(key) => seed.deserialize(StrDeserializer::new(&key)).map(Some),
            Key::Known(key) | Key::Lacking(key) => {
                seed.deserialize(StrDeserializer::new(key)).map(Some)
            }
            Key::StandIn => value.stand_in(seed).map(Some),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Fault> {
        let value = self.value.take().ok_or_else(|| Fault::custom("a value has no key"))?;
        if self.is_lacking { value.stand_in(seed) } else { value.read(seed) }
    }
}

pub(super) struct Items<'r, 'a>(pub(super) &'r Reader<'a>, pub(super) std::slice::Iter<'a, Node>);

impl<'de> SeqAccess<'de> for Items<'_, '_> {
    type Error = Fault;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Fault> {
        self.1.find_map(|item| self.0.part([item])).map(|item| item.read(seed)).transpose()
    }
}

/// A name with what it holds: `"Name"` or `{ Name = contents }`.
pub(in crate::data) fn named(node: &Node) -> Option<(&Node, &Node)> {
    static NOTHING: Node = Node::unwritten(Value::Table(Vec::new()));
    match &node.value {
        Value::Text(_) => Some((node, &NOTHING)),
        Value::Table(entries) if entries.len() == 1 => Some((&entries[0].0, &entries[0].1)),
        _ => None,
    }
}

pub(super) struct Variant<'a> {
    pub(super) name: Reader<'a>,
    pub(super) contents: Reader<'a>,
}

impl<'de, 'a> EnumAccess<'de> for Variant<'a> {
    type Error = Fault;
    type Variant = Reader<'a>;

    fn variant_seed<V: DeserializeSeed<'de>>(
        self,
        seed: V,
    ) -> Result<(V::Value, Reader<'a>), Fault> {
        Ok((self.name.read(seed)?, self.contents))
    }
}

impl<'de> VariantAccess<'de> for Reader<'_> {
    type Error = Fault;

    fn unit_variant(self) -> Result<(), Fault> {
        self.read(std::marker::PhantomData)
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Fault> {
        self.read(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.deserialize_struct("", fields, visitor)
    }
}
