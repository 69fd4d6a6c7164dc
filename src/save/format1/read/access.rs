//! Handing a visitor the parts of a saved value.

use std::any::type_name;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, SeqAccess, VariantAccess, Visitor,
};

use super::by_name::{ByName, Owner};
use super::walk::Reader;
use crate::save::bridge::{self, derived_number};
use crate::save::error::SaveError;
use crate::save::format1::tag::Tag;
use crate::save::path::Step;

impl<'de> Reader<'de> {
    #[inline]
    pub(super) fn read_seed<T: DeserializeSeed<'de>>(
        self,
        seed: T,
        step: impl Fn() -> Step,
    ) -> Result<T::Value, SaveError> {
        self.read(|reader| seed.deserialize(reader), || (step(), Some(type_name::<T::Value>())))
    }

    pub(super) fn count_if_empty(self) -> Result<(), SaveError> {
        if self.shape.parts.is_empty() { self.decoder.count_empty_value() } else { Ok(()) }
    }
}

#[inline]
pub(super) fn all_read(unread: usize) -> Result<(), SaveError> {
    if unread == 0 {
        return Ok(());
    }
    Err(SaveError::needs_migration(format_args!(
        "{unread} of its saved parts have no place in today's type"
    )))
}

/// The items of a sequence, or the entries of a map.
pub(super) struct Items<'a> {
    pub(super) reader: Reader<'a>,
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
        all_read(self.left())
    }

    #[inline]
    pub(super) fn left(&self) -> usize {
        self.len - self.done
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

    /// A visitor may allocate by this, so it never exceeds what the bytes could hold.
    #[inline]
    fn size_hint(&self) -> Option<usize> {
        Some(self.left().min(self.reader.decoder.cursor.remaining()))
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
        let named_only = &mut self.reader.decoder.learnt.borrow_mut().named_only;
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

/// A saved variant. It is always matched by name: even in an unchanged enum, serde numbers the
/// variants after a skipped one differently when it writes and when it reads.
#[derive(Clone, Copy)]
pub(super) struct Variant<'a> {
    /// The enum's name today.
    of: &'static str,
    name: VariantName<'a>,
    /// Where its index starts and ends in the save.
    index: (usize, usize),
    contents: Reader<'a>,
    /// Whether a hand-written impl has taken its name. That may know names that it does not list.
    is_hand_read: bool,
}

impl<'a> Variant<'a> {
    #[inline]
    pub(super) fn new(
        reader: Reader<'a>,
        of: &'static str,
        known: &'static [&'static str],
    ) -> Result<Self, SaveError> {
        let start = reader.decoder.cursor.offset();
        let part = reader.take_variant()?;
        let name = VariantName { saved: part.name(), known };
        let index = (start, reader.decoder.cursor.offset());
        Ok(Self { of, name, index, contents: reader.part(part)?, is_hand_read: false })
    }

    #[inline]
    fn owner(&self) -> Owner<'a> {
        Owner { name: self.of, variant: Some(self.name.saved) }
    }

    /// In a key, variants that today's enum reads as one must compare as equal.
    #[cold]
    fn edit_key(&self, number: Option<u64>) {
        if number.is_some() || self.name.position().is_none() {
            self.contents.decoder.keys.replace(self.index.0..self.index.1, number);
        }
    }

    /// Reads what was saved for a variant that is a unit today, if that may be anything else.
    #[cold]
    fn drop_contents(&self, contents: Reader<'a>) -> Result<(), SaveError> {
        let (decoder, start) = (contents.decoder, contents.decoder.progress());
        match (self.name.position(), contents.shape.tag) {
            (Some(_), Tag::Unit) => decoder.count_empty_value(),
            (None, Tag::Unit) if self.is_hand_read => decoder.count_empty_value(),
            (Some(_), Tag::Struct) => ByName::drop_all(contents, self.owner()),
            (Some(_), _) => Err(contents.mismatch(Tag::Unit)),
            // `#[serde(other)]` has taken a variant that is gone.
            (None, _) => {
                contents.discard()?;
                if decoder.options.lists_fields {
                    decoder.note_field(start, self.owner().to_string(), true);
                }
                Ok(())
            }
        }
    }

    /// Shows a visitor the name of a unit variant.
    pub(super) fn into_name<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, SaveError> {
        self.contents.expect(Tag::Unit)?;
        self.contents.skip()?;
        let identifier = visitor.visit_str::<SaveError>(self.name.saved)?;
        if let Some(number) =
            derived_number(&identifier).filter(|_| self.contents.decoder.keys.is_in_key())
        {
            self.edit_key(Some(number));
        }
        Ok(identifier)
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
    fn variant_seed<V: DeserializeSeed<'de>>(
        mut self,
        seed: V,
    ) -> Result<(V::Value, Self), SaveError> {
        let identifier = seed.deserialize(self.name)?;
        self.is_hand_read =
            self.contents.decoder.options.lists_fields && !bridge::is_derived::<V::Value>();
        if self.contents.decoder.keys.is_in_key() {
            self.edit_key(derived_number(&identifier));
        }
        Ok((identifier, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'de> {
    type Error = SaveError;

    #[inline]
    fn unit_variant(self) -> Result<(), SaveError> {
        self.read(|contents| match contents.shape.tag {
            Tag::Unit if !contents.decoder.options.lists_fields => {
                contents.decoder.count_empty_value()
            }
            _ => self.drop_contents(contents),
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
        self.read(|contents| contents.read_struct(self.owner(), fields, visitor))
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
