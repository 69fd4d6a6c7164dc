//! The serde serializer of a save.

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};

use super::compound::{Collection, Fields};
use super::sketch::{Form, Node};
use super::{Encoder, hash_order};
use crate::save::codec::{self, Primitive};
use crate::save::error::SaveError;
use crate::save::path::Step;
use crate::save::record::MARK;
use crate::save::shape::Tag;

/// Writes one value at one place of a shape.
#[derive(Clone, Copy)]
pub(crate) struct Writer<'a> {
    pub(super) encoder: &'a Encoder,
    pub(super) place: &'a Node,
    pub(super) depth: usize,
}

type Written = Result<(), SaveError>;

impl<'a> Writer<'a> {
    #[inline]
    pub(super) fn new(encoder: &'a Encoder, place: &'a Node, depth: usize) -> Self {
        Self { encoder, place, depth }
    }

    #[inline]
    pub(super) fn at(self, place: &'a Node) -> Self {
        Self { place, ..self }
    }

    #[inline]
    fn primitive(self, tag: Tag, value: impl Primitive) -> Written {
        self.encoder.enter(self.place, Form::plain(tag));
        codec::put(&mut self.encoder.out(), value);
        Ok(())
    }

    fn bytes(self, tag: Tag, bytes: &[u8]) -> Written {
        self.encoder.check_size(bytes.len())?;
        self.encoder.enter(self.place, Form::plain(tag));
        codec::put_bytes(&mut self.encoder.out(), bytes);
        Ok(())
    }

    #[inline]
    pub(super) fn empty(self, tag: Tag) -> Written {
        self.encoder.enter(self.place, Form::plain(tag));
        self.encoder.count_empty_value();
        Ok(())
    }

    #[inline]
    fn deeper(self) -> Result<Self, SaveError> {
        self.encoder.limits.check_depth(self.depth + 1)?;
        Ok(Self { depth: self.depth + 1, ..self })
    }

    /// Enters a value that has parts. The writer that it returns stands at that value's shape.
    #[inline]
    fn open(self, form: Form) -> Result<Self, SaveError> {
        self.at(self.encoder.open(self.place, form)?).deeper()
    }

    #[inline]
    fn option(self, is_some: bool) -> Result<Self, SaveError> {
        let option = self.open(Form::plain(Tag::Option))?;
        codec::put(&mut self.encoder.out(), is_some);
        Ok(option.at(option.place.contents()))
    }

    #[inline]
    fn variant(self, of: &'static str, index: u32, name: &'static str) -> Result<Self, SaveError> {
        let this = self.open(Form::named(Tag::Enum, of, 0))?;
        codec::put(&mut self.encoder.out(), index);
        Ok(this.at(this.place.variant(index, name)?))
    }

    #[inline]
    fn fields(self, form: Form, variant: Option<&'static str>) -> Result<Fields<'a>, SaveError> {
        Ok(Fields::new(self.open(form)?, variant))
    }

    #[inline]
    fn record(self, record: &(impl Serialize + ?Sized)) -> Written {
        self.encoder.lend(self.open(Form::plain(Tag::Record))?.depth);
        record.serialize(self)
    }

    #[inline]
    fn items<T: Serialize>(self, items: impl IntoIterator<Item = T>) -> Written {
        let mut seq = self.serialize_seq(None)?;
        for item in items {
            seq.serialize_element(&item)?;
        }
        SerializeSeq::end(seq)
    }

    fn entries<K: Serialize, V: Serialize>(self, all: impl IntoIterator<Item = (K, V)>) -> Written {
        let mut map = self.serialize_map(Some(0))?;
        for (key, value) in all {
            map.serialize_entry(&key, &value)?;
        }
        SerializeMap::end(map)
    }
}

macro_rules! primitives {
    ($($method:ident($type:ty) $tag:ident;)*) => {$(
        #[inline]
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

    #[inline]
    fn serialize_none(self) -> Written {
        self.option(false).map(drop)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        value.serialize(self.option(true)?)
    }

    #[inline]
    fn serialize_unit(self) -> Written {
        self.empty(Tag::Unit)
    }

    #[inline]
    fn serialize_unit_struct(self, name: &'static str) -> Written {
        if name == MARK {
            // A record has written itself, and asks how that went.
            return self.encoder.failure.take().map_or(Ok(()), Err);
        }
        self.serialize_unit()
    }

    #[inline]
    fn serialize_unit_variant(self, of: &'static str, index: u32, name: &'static str) -> Written {
        self.variant(of, index, name)?.serialize_unit()
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Written {
        if name == MARK { self.record(value) } else { value.serialize(self.deeper()?) }
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        of: &'static str,
        index: u32,
        name: &'static str,
        value: &T,
    ) -> Written {
        let written = value.serialize(self.variant(of, index, name)?);
        let rust_type = Some(std::any::type_name::<T>());
        written.map_err(|error| error.within(Step::Variant(name.to_owned()), rust_type))
    }

    #[inline]
    fn serialize_seq(self, _len: Option<usize>) -> Result<Collection<'a>, SaveError> {
        let seq = self.open(Form::plain(Tag::Seq))?;
        let items = seq.at(seq.place.contents());
        Ok(Collection::new(items, items.place))
    }

    fn serialize_map(self, len: Option<usize>) -> Result<Collection<'a>, SaveError> {
        if len.is_none() {
            return Err(SaveError::unsaveable(
                "it is a map of unknown length, as `#[serde(flatten)]` makes, and that cannot be \
                 read back. Use a plain field",
            ));
        }
        let map = self.open(Form::plain(Tag::Map))?;
        Ok(Collection::new(map.at(map.place.contents()), map.place.map_values()))
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Written {
        let items = items.into_iter();
        self.encoder.limits.check_items(items.size_hint().0 as u64)?;
        // Most lists in a mind hold one item or none, and those have no order to fix.
        if items.size_hint().1.is_none_or(|most| most > 1) && hash_order::is_unordered::<I>() {
            return self.items(hash_order::sorted(self, items, |item| item)?);
        }
        self.items(items)
    }

    fn collect_map<K, V, I>(self, entries: I) -> Written
    where
        K: Serialize,
        V: Serialize,
        I: IntoIterator<Item = (K, V)>,
    {
        if hash_order::is_unordered::<I>() {
            return self.entries(hash_order::sorted(self, entries, |(key, _)| key)?);
        }
        self.entries(entries)
    }

    #[inline]
    fn serialize_tuple(self, len: usize) -> Result<Fields<'a>, SaveError> {
        self.fields(Form::named(Tag::Tuple, "", len), None)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &'static str, len: usize) -> Result<Fields<'a>, SaveError> {
        self.serialize_tuple(len)
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        of: &'static str,
        index: u32,
        name: &'static str,
        len: usize,
    ) -> Result<Fields<'a>, SaveError> {
        self.variant(of, index, name)?.fields(Form::named(Tag::Tuple, "", len), Some(name))
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, len: usize) -> Result<Fields<'a>, SaveError> {
        self.fields(Form::named(Tag::Struct, name, len), None)
    }

    #[inline]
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
