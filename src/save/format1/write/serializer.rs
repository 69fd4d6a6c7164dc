//! The serde serializer of a save.

use std::any::type_name;

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};

use super::compound::{Collection, Fields, WriteNth, gather};
use super::shapes::{Form, NodeId};
use super::{Encoder, LentEncoder, Output};
use crate::save::bridge::{self, MARK, WIRE, is_unordered};
use crate::save::error::SaveError;
use crate::save::format1::codec::{self, Primitive};
use crate::save::format1::tag::Tag;

/// Writes one value at one place of a shape.
///
/// Its methods are compiled in this crate and are not inlined into a game's. That costs a call for
/// each value, and keeps the code for each of a game's types small.
#[derive(Clone, Copy)]
pub(crate) struct Writer<'a> {
    pub(super) encoder: &'a Encoder,
    /// The place and the depth, as one number so that a writer is passed in two registers.
    pub(super) position: u64,
}

type Written = Result<(), SaveError>;

impl<'a> Writer<'a> {
    #[inline(always)]
    pub(super) fn new(encoder: &'a Encoder, place: NodeId, depth: u32) -> Self {
        Self { encoder, position: u64::from(depth) << 32 | u64::from(place) }
    }

    #[inline(always)]
    pub(super) fn place(self) -> NodeId {
        self.position as NodeId
    }

    #[inline(always)]
    pub(super) fn depth(self) -> u32 {
        (self.position >> 32) as u32
    }

    #[inline(always)]
    pub(super) fn at(self, place: NodeId) -> Self {
        Self::new(self.encoder, place, self.depth())
    }

    #[inline(always)]
    fn primitive(self, tag: Tag, value: impl Primitive) -> Written {
        let output = &mut *self.encoder.output();
        output.enter(self.place(), Form::plain(tag));
        codec::put(&mut output.bytes, value);
        Ok(())
    }

    fn bytes(self, tag: Tag, bytes: &[u8]) -> Written {
        let output = &mut *self.encoder.output();
        output.check_size(bytes.len(), &self.encoder.limits)?;
        output.enter(self.place(), Form::plain(tag));
        codec::put_bytes(&mut output.bytes, bytes);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn empty(self, tag: Tag) -> Written {
        let output = &mut *self.encoder.output();
        output.enter(self.place(), Form::plain(tag));
        output.empty_values += 1;
        Ok(())
    }

    #[inline(always)]
    fn deeper(self) -> Result<Self, SaveError> {
        self.encoder.limits.check_depth(self.depth() as usize + 1)?;
        Ok(Self::new(self.encoder, self.place(), self.depth() + 1))
    }

    /// Enters a value that has parts. The writer that it returns stands at that value's shape.
    #[inline(always)]
    fn open(self, output: &mut Output, form: Form) -> Result<Self, SaveError> {
        if output.shapes.is_only(self.place(), form) {
            return self.deeper();
        }
        // Only a value with parts lets the tables grow without bound.
        self.encoder.limits.check_table_entries(output.shapes.len() as u64)?;
        self.at(output.enter_new(self.place(), form)).deeper()
    }

    fn option(self, is_some: bool) -> Result<Self, SaveError> {
        let output = &mut *self.encoder.output();
        let option = self.open(output, Form::plain(Tag::Option))?;
        codec::put(&mut output.bytes, is_some);
        Ok(option.at(output.shapes.contents(option.place())))
    }

    fn variant(self, of: &'static str, index: u32, name: &'static str) -> Result<Self, SaveError> {
        let output = &mut *self.encoder.output();
        let this = self.open(output, Form::named(Tag::Enum, of, 0))?;
        codec::put(&mut output.bytes, index);
        Ok(this.at(output.shapes.variant(this.place(), index, name)?))
    }

    #[inline(always)]
    fn fields(self, form: Form, variant: Option<&'static str>) -> Result<Fields<'a>, SaveError> {
        let output = &mut *self.encoder.output();
        Ok(Fields::new(self.open(output, form)?, variant, output))
    }

    /// The writer for what a newtype called `name` holds.
    fn newtype(self, name: &'static str) -> Result<Self, SaveError> {
        let Self { position, .. } = match name {
            MARK => self.open(&mut self.encoder.output(), Form::plain(Tag::Record))?,
            WIRE => self,
            _ => return self.deeper(),
        };
        bridge::ENCODER
            .set(self.encoder.this.upgrade().map(|encoder| LentEncoder { encoder, position }));
        Ok(self)
    }
}

macro_rules! primitives {
    ($($method:ident($type:ty) $tag:ident;)*) => {$(
        fn $method(self, value: $type) -> Written {
            self.primitive(Tag::$tag, value)
        }
    )*};
}

impl<'a> Serializer for Writer<'a> {
    type Ok = ();
    type Error = SaveError;
    type SerializeSeq = Collection<'a>;
    type SerializeMap = Collection<'a>;
    type SerializeTuple = Fields<'a>;
    type SerializeTupleStruct = Fields<'a>;
    type SerializeTupleVariant = Fields<'a>;
    type SerializeStruct = Fields<'a>;
    type SerializeStructVariant = Fields<'a>;

    primitives! {
        serialize_bool(bool) Bool;
        serialize_u8(u8) U8;
        serialize_u16(u16) U16;
        serialize_u32(u32) U32;
        serialize_u64(u64) U64;
        serialize_u128(u128) U128;
        serialize_i8(i8) I8;
        serialize_i16(i16) I16;
        serialize_i32(i32) I32;
        serialize_i64(i64) I64;
        serialize_i128(i128) I128;
        serialize_f32(f32) F32;
        serialize_f64(f64) F64;
        serialize_char(char) Char;
    }

    fn serialize_str(self, text: &str) -> Written {
        self.bytes(Tag::Str, text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Written {
        self.bytes(Tag::Bytes, bytes)
    }

    fn serialize_none(self) -> Written {
        self.option(false).map(drop)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        value.serialize(self.option(true)?)
    }

    fn serialize_unit(self) -> Written {
        self.empty(Tag::Unit)
    }

    fn serialize_unit_struct(self, name: &'static str) -> Written {
        if name == MARK {
            // A record has written itself through the lent encoder.
            return Ok(());
        }
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, of: &'static str, index: u32, name: &'static str) -> Written {
        self.variant(of, index, name)?.serialize_unit()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Written {
        value.serialize(self.newtype(name)?)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        of: &'static str,
        index: u32,
        name: &'static str,
        value: &T,
    ) -> Written {
        let written = value.serialize(self.variant(of, index, name)?);
        written.map_err(|error| error.in_variant(name, Some(type_name::<T>())))
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<Collection<'a>, SaveError> {
        self.encoder.limits.check_items(len.unwrap_or(0) as u64)?;
        let output = &mut *self.encoder.output();
        let seq = self.open(output, Form::plain(Tag::Seq))?;
        let items = output.shapes.contents(seq.place());
        Ok(Collection::new(seq.at(items), items, output))
    }

    fn serialize_map(self, len: Option<usize>) -> Result<Collection<'a>, SaveError> {
        if len.is_none() {
            return Err(SaveError::unsaveable(
                "it is a map of unknown length, as `#[serde(flatten)]` makes, and that cannot be \
                 read back. Use a plain field",
            ));
        }
        let output = &mut *self.encoder.output();
        let map = self.open(output, Form::plain(Tag::Map))?;
        let (keys, values) =
            (output.shapes.contents(map.place()), output.shapes.map_values(map.place()));
        Ok(Collection::new(map.at(keys), values, output))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Written {
        let items = items.into_iter();
        let (least, most) = items.size_hint();
        let mut seq = self.serialize_seq(Some(least))?;
        // Most lists in a mind hold one item or none, and those have no order to fix.
        if !matches!(most, Some(0 | 1)) && is_unordered(type_name::<I>()) {
            let items = gather(items);
            let item: WriteNth<'_> = &|at, writer| items[at].serialize(writer);
            return seq.write_sorted(items.len(), (item, type_name::<I::Item>()), None);
        }
        for item in items {
            seq.serialize_element(&item)?;
            if seq.has_enough() {
                break;
            }
        }
        SerializeSeq::end(seq)
    }

    fn collect_map<K, V, I>(self, entries: I) -> Written
    where
        K: Serialize,
        V: Serialize,
        I: IntoIterator<Item = (K, V)>,
    {
        let mut map = self.serialize_map(Some(0))?;
        if is_unordered(type_name::<I>()) {
            let entries = gather(entries.into_iter());
            let key: WriteNth<'_> = &|at, writer| entries[at].0.serialize(writer);
            let value: WriteNth<'_> = &|at, writer| entries[at].1.serialize(writer);
            let (key, value) = ((key, type_name::<K>()), (value, type_name::<V>()));
            return map.write_sorted(entries.len(), value, Some(key));
        }
        for (key, value) in entries {
            map.serialize_entry(&key, &value)?;
        }
        SerializeMap::end(map)
    }

    fn serialize_tuple(self, len: usize) -> Result<Fields<'a>, SaveError> {
        self.fields(Form::named(Tag::Tuple, "", len), None)
    }

    fn serialize_tuple_struct(self, _: &'static str, len: usize) -> Result<Fields<'a>, SaveError> {
        self.serialize_tuple(len)
    }

    fn serialize_tuple_variant(
        self,
        of: &'static str,
        index: u32,
        name: &'static str,
        len: usize,
    ) -> Result<Fields<'a>, SaveError> {
        self.variant(of, index, name)?.fields(Form::named(Tag::Tuple, "", len), Some(name))
    }

    fn serialize_struct(self, name: &'static str, len: usize) -> Result<Fields<'a>, SaveError> {
        self.fields(Form::named(Tag::Struct, name, len), None)
    }

    fn serialize_struct_variant(
        self,
        of: &'static str,
        index: u32,
        name: &'static str,
        len: usize,
    ) -> Result<Fields<'a>, SaveError> {
        self.variant(of, index, name)?.fields(Form::named(Tag::Struct, name, len), Some(name))
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }
}
