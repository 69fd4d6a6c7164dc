//! Handing a visitor the parts of a saved value.

use std::any::type_name;

use serde::de::value::StrDeserializer;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::table::Part;
use super::walk::Reader;
use crate::save::error::{NEEDS_MIGRATION, SaveError};
use crate::save::path::Step;
use crate::save::shape::Tag;

impl<'de> Reader<'de> {
    #[inline]
    fn read_seed<T: DeserializeSeed<'de>>(
        self,
        seed: T,
        step: impl Fn() -> Step,
    ) -> Result<T::Value, SaveError> {
        self.read(|reader| seed.deserialize(reader), || (step(), Some(type_name::<T::Value>())))
    }

    fn count_if_empty(self) -> Result<(), SaveError> {
        if self.shape.parts.is_empty() { self.decoder.count_empty_value() } else { Ok(()) }
    }
}

#[inline]
pub(super) fn all_read(unread: usize) -> Result<(), SaveError> {
    if unread == 0 {
        return Ok(());
    }
    Err(SaveError::incompatible(format_args!(
        "{unread} of its saved parts have no place in today's type. {NEEDS_MIGRATION}"
    )))
}

/// The items of a sequence, or the entries of a map.
pub(super) struct Items<'a> {
    reader: Reader<'a>,
    len: usize,
    done: usize,
}

impl<'a> Items<'a> {
    #[inline]
    pub(super) fn new(reader: Reader<'a>) -> Result<Self, SaveError> {
        let len = reader.decoder.take_collection_len()?;
        Ok(Self { reader, len, done: 0 })
    }

    #[inline]
    pub(super) fn finish(self) -> Result<(), SaveError> {
        all_read(self.len - self.done)
    }

    #[inline]
    pub(super) fn read<T: DeserializeSeed<'a>>(
        &self,
        part: usize,
        seed: T,
    ) -> Result<T::Value, SaveError> {
        let item = self.reader.part(&self.reader.shape.parts[part])?;
        item.read_seed(seed, || Step::Item(self.done - 1))
    }

    /// A visitor may allocate by this, so it never exceeds what the bytes could hold.
    #[inline]
    fn hint(&self) -> Option<usize> {
        Some((self.len - self.done).min(self.reader.decoder.cursor.remaining()))
    }
}

impl<'de> SeqAccess<'de> for Items<'de> {
    type Error = SaveError;

    #[inline]
    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, SaveError> {
        if self.done == self.len {
            return Ok(None);
        }
        self.done += 1;
        self.read(0, seed).map(Some)
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        self.hint()
    }
}

pub(super) fn value_before_key() -> SaveError {
    SaveError::incompatible("its `Deserialize` asks for a value before that value's key")
}

/// The items of a tuple, or the fields of a struct whose shape has not changed.
pub(super) struct ByPosition<'a> {
    reader: Reader<'a>,
    done: usize,
}

impl<'a> ByPosition<'a> {
    #[inline]
    pub(super) fn new(reader: Reader<'a>) -> Result<Self, SaveError> {
        reader.count_if_empty().map(|()| Self { reader, done: 0 })
    }

    #[inline]
    pub(super) fn finish(self) -> Result<(), SaveError> {
        all_read(self.reader.shape.parts.len() - self.done)
    }

    /// A visitor that fails before it asks for a field may only know fields by name.
    #[cold]
    pub(super) fn refused(&self, fields: &'static [&'static str]) {
        let mut named_only = self.reader.decoder.named_only.borrow_mut();
        if self.done == 0 && !named_only.contains(&fields) {
            named_only.push(fields);
        }
    }
}

impl<'de> SeqAccess<'de> for ByPosition<'de> {
    type Error = SaveError;

    #[inline]
    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, SaveError> {
        let position = self.done;
        let Some(part) = self.reader.shape.parts.get(position) else { return Ok(None) };
        self.done += 1;
        self.reader.part(part)?.read_seed(seed, || part.step(position)).map(Some)
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        Some(self.reader.shape.parts.len() - self.done)
    }
}

/// The fields of a struct whose shape has changed.
pub(super) struct ByName<'a> {
    reader: Reader<'a>,
    saved: std::slice::Iter<'a, Part>,
    wanted: &'static [&'static str],
    value: Option<(&'a Part, Reader<'a>)>,
}

impl<'a> ByName<'a> {
    pub(super) fn new(
        reader: Reader<'a>,
        wanted: &'static [&'static str],
    ) -> Result<Self, SaveError> {
        reader.count_if_empty()?;
        Ok(Self { reader, saved: reader.shape.parts.iter(), wanted, value: None })
    }

    pub(super) fn finish(mut self) -> Result<(), SaveError> {
        while self.advance()?.is_some() {}
        Ok(())
    }

    /// Moves to the next field that today's type has. Removed ones are never shown to it, so
    /// `deny_unknown_fields` does not turn away old saves.
    fn advance(&mut self) -> Result<Option<&'a str>, SaveError> {
        if let Some((_, unread)) = self.value.take() {
            unread.skip()?;
        }
        for part in &mut self.saved {
            let value = self.reader.part(part)?;
            if value.shape.tag != Tag::Absent && self.wanted.contains(&part.name()) {
                self.value = Some((part, value));
                return Ok(Some(part.name()));
            }
            value.discard()?;
        }
        Ok(None)
    }
}

impl<'de> MapAccess<'de> for ByName<'de> {
    type Error = SaveError;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, SaveError> {
        self.advance()?.map(|name| seed.deserialize(StrDeserializer::new(name))).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, SaveError> {
        let (part, value) = self.value.take().ok_or_else(value_before_key)?;
        value.read_seed(seed, || Step::Field(part.name().to_owned()))
    }
}

/// A saved variant. It is always matched by name: even in an unchanged enum, serde numbers the
/// variants after a skipped one differently when it writes and when it reads.
pub(super) struct Variant<'a> {
    name: VariantName<'a>,
    contents: Reader<'a>,
}

impl<'a> Variant<'a> {
    #[inline]
    pub(super) fn new(
        reader: Reader<'a>,
        known: &'static [&'static str],
    ) -> Result<Self, SaveError> {
        let start = reader.decoder.cursor.offset();
        let part = reader.take_variant()?;
        let name = VariantName { saved: part.name(), known };
        if reader.decoder.discarded.is_watched() && name.position().is_none() {
            reader.decoder.discarded.note(start..reader.decoder.cursor.offset());
        }
        Ok(Self { name, contents: reader.part(part)? })
    }

    fn step(&self) -> Step {
        Step::Variant(self.name.saved.to_owned())
    }

    #[inline]
    fn read<T>(
        self,
        read: impl FnOnce(Reader<'a>) -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        self.contents.read(read, || (self.step(), None))
    }
}

impl<'de> EnumAccess<'de> for Variant<'de> {
    type Error = SaveError;
    type Variant = Self;

    #[inline]
    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self), SaveError> {
        Ok((seed.deserialize(self.name)?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'de> {
    type Error = SaveError;

    #[inline]
    fn unit_variant(self) -> Result<(), SaveError> {
        let name = self.name;
        self.read(|contents| match contents.shape.tag {
            Tag::Unit => contents.decoder.count_empty_value(),
            // Every field was removed, or `#[serde(other)]` took a variant that is gone.
            tag if tag == Tag::Struct || name.position().is_none() => contents.discard(),
            _ => Err(contents.mismatch(Tag::Unit)),
        })
    }

    #[inline]
    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, SaveError> {
        self.contents.read_seed(seed, || self.step())
    }

    #[inline]
    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, SaveError> {
        self.read(|contents| contents.deserialize_tuple_struct("", len, visitor))
    }

    #[inline]
    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, SaveError> {
        self.read(|contents| contents.deserialize_struct("", fields, visitor))
    }
}

/// A variant's name, or for a hand-written impl that wants a number, its place in today's list.
#[derive(Clone, Copy)]
struct VariantName<'a> {
    saved: &'a str,
    known: &'static [&'static str],
}

impl VariantName<'_> {
    fn position(self) -> Option<usize> {
        self.known.iter().position(|&known| known == self.saved)
    }
}

macro_rules! as_position {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SaveError> {
            let unknown = || SaveError::unknown_variant(self.saved, self.known);
            visitor.visit_u32(self.position().ok_or_else(unknown)? as u32)
        }
    )*};
}

impl<'de> Deserializer<'de> for VariantName<'_> {
    type Error = SaveError;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SaveError> {
        visitor.visit_str(self.saved)
    }

    as_position!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u128 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
