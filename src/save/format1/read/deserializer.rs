//! The serde deserializer of a save: what today's type asks for, against what was saved.

use std::any::type_name;

use serde::de::value::SeqDeserializer;
use serde::de::{Deserializer, Visitor};

use super::access::{ByPosition, Items, Variant};
use super::by_name::{ByName, Owner};
use super::keyed::Keyed;
use super::number::Number;
use super::table::{Part, Shape};
use super::walk::Reader;
use crate::save::bridge::is_set;
use crate::save::error::SaveError;
use crate::save::format1::tag::Tag;
use crate::save::path::Step;

type Visited<'de, V> = Result<<V as Visitor<'de>>::Value, SaveError>;

macro_rules! numbers {
    ($($method:ident $visit:ident $tag:ident $fit:ident;)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
            visitor.$visit(match self.shape.tag {
                Tag::$tag => self.decoder.cursor.take()?,
                _ => Number::convert(self, Tag::$tag, Number::$fit)?,
            })
        }
    )*};
}

impl<'a> Reader<'a> {
    /// Reads a value that has parts, where an error leaves the cursor among them.
    #[inline]
    fn open<T>(
        self,
        tag: Tag,
        read: impl FnOnce(Self) -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        self.expect(tag)?;
        read(self.deeper()?).map_err(|error| self.decoder.derail(error))
    }

    /// Whether the saved fields are `fields`, in order, so that plain bincode reads them.
    #[inline]
    fn agrees_with(self, fields: &'static [&'static str], rust_type: &'static str) -> bool {
        self.shape.agrees_with.get().is_some_and(|known| std::ptr::eq(known, fields))
            || self.compare_fields(fields, rust_type)
    }

    #[cold]
    fn compare_fields(self, fields: &'static [&'static str], rust_type: &'static str) -> bool {
        if let [tag, content] = &*self.shape.parts
            && tag.shape.tag == Tag::Enum
        {
            let choices = content.shape.parts.iter().filter(|_| content.shape.tag == Tag::OneOf);
            choices.chain([content]).for_each(|it| it.shape.content_of.set(Some(rust_type)));
        }
        let always_present = |part: &Part| !matches!(part.shape.tag, Tag::Absent | Tag::OneOf);
        let agrees = self.shape.parts.iter().map(Part::name).eq(fields.iter().copied())
            && self.shape.parts.iter().all(always_present)
            && !self.decoder.learnt.borrow().named_only.contains(&fields);
        self.shape.agrees_with.set(agrees.then_some(fields));
        agrees
    }

    #[inline]
    pub(super) fn read_struct<V: Visitor<'a>>(
        self,
        owner: Owner<'a>,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Visited<'a, V> {
        // A unit struct that has gained fields is a struct with none saved.
        let tag = if self.shape.tag == Tag::Unit { Tag::Unit } else { Tag::Struct };
        self.open(tag, |saved| {
            if !saved.agrees_with(fields, type_name::<V::Value>()) {
                return ByName::new(saved, owner, Some(fields))?.visit(visitor);
            }
            let mut items = ByPosition::new(saved)?;
            let value = visitor.visit_seq(&mut items).inspect_err(|_| items.refused(fields))?;
            items.finish().map(|()| value)
        })
    }

    #[cold]
    fn wrong_length(self, len: usize) -> SaveError {
        let saved = self.shape.parts.len();
        SaveError::needs_migration(format_args!(
            "it was saved with {saved} items and is read with {len}"
        ))
    }

    /// Reads bytes, or a sequence of `u8`, which is spelt alike.
    fn take_bytes(self) -> Result<&'a [u8], SaveError> {
        let Shape { tag, parts, .. } = self.shape;
        if *tag != Tag::Seq || !matches!(parts[0].shape.tag, Tag::U8 | Tag::Unseen) {
            self.expect(Tag::Bytes)?;
        }
        self.decoder.cursor.take_bytes()
    }
}

impl<'de> Deserializer<'de> for Reader<'de> {
    type Error = SaveError;

    numbers! {
        deserialize_u8 visit_u8 U8 integer;
        deserialize_u16 visit_u16 U16 integer;
        deserialize_u32 visit_u32 U32 integer;
        deserialize_u64 visit_u64 U64 integer;
        deserialize_u128 visit_u128 U128 integer;
        deserialize_i8 visit_i8 I8 integer;
        deserialize_i16 visit_i16 I16 integer;
        deserialize_i32 visit_i32 I32 integer;
        deserialize_i64 visit_i64 I64 integer;
        deserialize_i128 visit_i128 I128 integer;
        deserialize_f32 visit_f32 F32 single;
        deserialize_f64 visit_f64 F64 double;
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        // serde asks this way for the struct variant of an adjacently tagged enum, and guesses
        // nothing there. It shows by being a part of a value that builds that very value.
        let rust_type = type_name::<V::Value>();
        if self.shape.content_of.get() == Some(rust_type) {
            return self.open(Tag::Struct, |saved| {
                ByName::new(saved, Owner::named(rust_type), None)?.visit(visitor)
            });
        }
        // This is how it asks for the content of a variant that has become a unit.
        if let Some(owner) = self.shape.content_of.get()
            && rust_type == type_name::<()>()
        {
            return self.deserialize_unit_struct(owner, visitor);
        }
        // The shapes could answer the rest too. But an untagged enum then loads as the first
        // variant that fits, which need not be the one that was saved, and no check could tell.
        Err(SaveError::incompatible(
            "it guesses its type from the data, as `#[serde(untagged)]`, `#[serde(tag)]` and \
             `#[serde(flatten)]` do, and a guess can be wrong. Use a plain enum or field",
        ))
    }

    #[inline]
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.expect(Tag::Bool)?;
        visitor.visit_bool(self.decoder.cursor.take()?)
    }

    fn deserialize_char<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.expect(Tag::Char)?;
        visitor.visit_char(self.decoder.cursor.take()?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.expect(Tag::Str)?;
        visitor.visit_borrowed_str(self.decoder.cursor.take_str()?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.expect(Tag::Str)?;
        visitor.visit_string(self.decoder.cursor.take_str()?.to_owned())
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        // An adjacent tag is written as a unit variant, and asked for as a name.
        if self.shape.tag == Tag::Enum {
            return self.open(Tag::Enum, |saved| Variant::new(saved, "", &[])?.into_name(visitor));
        }
        self.deserialize_str(visitor)
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        visitor.visit_borrowed_bytes(self.take_bytes()?)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        visitor.visit_byte_buf(self.take_bytes()?.to_owned())
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.open(Tag::Option, |option| match option.decoder.cursor.take()? {
            true => {
                let contents = option.part(&option.shape.parts[0])?;
                contents.read(|contents| visitor.visit_some(contents), || (Step::Inner, None))
            }
            false => visitor.visit_none(),
        })
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.expect(Tag::Unit)?;
        self.decoder.count_empty_value()?;
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Visited<'de, V> {
        if self.shape.tag == Tag::Struct {
            ByName::drop_all(self, Owner::named(name))
                .map_err(|error| self.decoder.derail(error))?;
            return visitor.visit_unit();
        }
        self.deserialize_unit(visitor)
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Visited<'de, V> {
        visitor.visit_newtype_struct(self.newtype(name)?)
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        if self.shape.tag == Tag::Bytes {
            // bincode spells bytes and a `Vec<u8>` alike, and hand-written impls rely on that.
            let bytes = self.decoder.cursor.take_bytes()?.iter().copied();
            return SeqDeserializer::new(bytes).deserialize_seq(visitor);
        }
        self.open(Tag::Seq, |seq| {
            if is_set::<V::Value>() {
                return Keyed::new(seq)?.visit(|items| visitor.visit_seq(items));
            }
            let mut items = Items::new(seq)?;
            let value = visitor.visit_seq(&mut items)?;
            items.finish().map(|()| value)
        })
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.open(Tag::Map, |map| Keyed::new(map)?.visit(|entries| visitor.visit_map(entries)))
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Visited<'de, V> {
        self.open(Tag::Tuple, |tuple| {
            // A hand-written impl may give the most that it reads, so a shorter one is its affair.
            if tuple.shape.parts.len() > len {
                return Err(tuple.wrong_length(len));
            }
            let mut items = ByPosition::new(tuple)?;
            let value = visitor.visit_seq(&mut items)?;
            items.finish().map(|()| value)
        })
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        len: usize,
        visitor: V,
    ) -> Visited<'de, V> {
        // Nothing says which item `skip_serializing_if` left out, or where a patch added one.
        if self.shape.tag == Tag::Tuple && self.shape.parts.len() != len {
            return Err(self.wrong_length(len));
        }
        self.deserialize_tuple(len, visitor)
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Visited<'de, V> {
        self.read_struct(Owner::named(name), fields, visitor)
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Visited<'de, V> {
        self.open(Tag::Enum, |saved| visitor.visit_enum(Variant::new(saved, name, variants)?))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.decoder.last_ignored.set(Some(self.decoder.progress()));
        self.discard().map_err(|error| self.decoder.derail(error))?;
        visitor.visit_unit()
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }
}
