//! Noticing that a value has changed, for far less than the price of saving it.
//!
//! A recording does this to a mind's memory in every think. A save's writer checks each part
//! against a shape, in a call of its own. The serializer here only appends bytes, and is inlined
//! into the value's own `Serialize`. Nothing reads those bytes back: they only have to differ
//! whenever the save would.

use serde::ser::{self, Serialize, Serializer};

use crate::save::bridge::{MARK, Purpose};
use crate::save::format1::tag::Tag;
use crate::save::format1::write::{Output, Writer};
use crate::save::{Limits, SaveError};

/// Remembers one value, to compare the next with.
#[derive(Default)]
pub(crate) struct ChangeDetector {
    now: Snapshot,
    /// Empty before the first call.
    before: Vec<u8>,
}

impl ChangeDetector {
    /// False only if `value` would save as that of the last call did.
    pub(crate) fn may_have_changed(&mut self, value: &impl Serialize) -> bool {
        let _purpose = Purpose::Comparison.enter();
        std::mem::swap(&mut self.now.bytes, &mut self.before);
        self.now.bytes.clear();
        self.now.depth = 0;
        let has_failed = value.serialize(&mut self.now).is_err();
        self.now.bytes.push(has_failed.into());
        self.now.bytes != self.before
    }
}

#[derive(Default)]
struct Snapshot {
    bytes: Vec<u8>,
    depth: usize,
    limits: Limits,
    /// A record writes itself only to a save's encoder. This one keeps its shapes between calls.
    records: Option<Box<Output>>,
}

type Written = Result<(), SaveError>;

impl Snapshot {
    #[inline(always)]
    fn put(&mut self, tag: Tag, bytes: &[u8]) -> Written {
        self.bytes.push(tag as u8);
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    /// Static text never changes, so its place stands for it.
    #[inline(always)]
    fn put_name(&mut self, name: &'static str) -> &mut Self {
        let place = name.as_ptr().addr() as u64 ^ (name.len() as u64) << 48;
        self.bytes.extend_from_slice(&place.to_le_bytes());
        self
    }

    /// Starts a value with parts. The limits end a cycle or an endless list, as they do in a save.
    #[inline(always)]
    fn open(&mut self, tag: Tag) -> Result<&mut Self, SaveError> {
        self.bytes.push(tag as u8);
        self.depth += 1;
        self.limits.check_depth(self.depth).map(|()| self)
    }

    #[inline(always)]
    fn close(&mut self) -> Written {
        self.depth -= 1;
        self.bytes.push(u8::MAX);
        Ok(())
    }

    #[inline]
    fn item(&mut self, item: &(impl Serialize + ?Sized)) -> Written {
        self.limits.check_bytes(self.bytes.len() as u64)?;
        item.serialize(self)
    }

    #[inline]
    fn last_part(&mut self, part: &(impl Serialize + ?Sized)) -> Written {
        part.serialize(&mut *self)?;
        self.close()
    }

    fn record(&mut self, write: &dyn Fn(Writer<'_>) -> Written) -> Written {
        let mut output = self.records.take().unwrap_or_else(|| Box::new(Output::new()));
        *output = output.write(write, self.limits, Purpose::Comparison)?;
        self.put(Tag::Record, &output.bytes)?;
        self.records = Some(output);
        Ok(())
    }
}

macro_rules! numbers {
    ($($method:ident($type:ty) $tag:ident),*) => {$(
        #[inline]
        fn $method(self, number: $type) -> Written {
            self.put(Tag::$tag, &number.to_le_bytes())
        }
    )*};
}

type Name = &'static str;

impl Serializer for &mut Snapshot {
    type Ok = ();
    type Error = SaveError;
    type SerializeSeq = Self;
    type SerializeMap = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    numbers! {
        serialize_u8(u8) U8, serialize_u16(u16) U16, serialize_u32(u32) U32, serialize_u64(u64) U64,
        serialize_i8(i8) I8, serialize_i16(i16) I16, serialize_i32(i32) I32, serialize_i64(i64) I64,
        serialize_u128(u128) U128, serialize_i128(i128) I128,
        serialize_f32(f32) F32, serialize_f64(f64) F64
    }

    #[inline]
    fn serialize_bool(self, flag: bool) -> Written {
        self.put(Tag::Bool, &[flag.into()])
    }

    fn serialize_char(self, letter: char) -> Written {
        self.put(Tag::Char, &u32::from(letter).to_le_bytes())
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Written {
        self.put(Tag::Str, &text.len().to_le_bytes())?;
        self.put(Tag::Str, text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Written {
        self.put(Tag::Bytes, &bytes.len().to_le_bytes())?;
        self.put(Tag::Bytes, bytes)
    }

    #[inline]
    fn serialize_none(self) -> Written {
        self.open(Tag::Option)?.close()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        self.open(Tag::Option)?.last_part(value)
    }

    #[inline]
    fn serialize_unit(self) -> Written {
        self.put(Tag::Unit, &[])
    }

    fn serialize_unit_struct(self, _: Name) -> Written {
        self.serialize_unit()
    }

    #[inline]
    fn serialize_unit_variant(self, _: Name, _: u32, name: Name) -> Written {
        self.open(Tag::Enum)?.put_name(name).close()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: Name, value: &T) -> Written {
        if name == MARK {
            return self.record(&|writer| writer.serialize_newtype_struct(MARK, value));
        }
        // A newtype has no shape of its own, and counts towards the depth.
        self.open(Tag::Unseen)?.last_part(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        name: Name,
        value: &T,
    ) -> Written {
        self.open(Tag::Enum)?.put_name(name).last_part(value)
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Self, SaveError> {
        self.open(Tag::Seq)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, SaveError> {
        self.open(Tag::Map)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self, SaveError> {
        self.open(Tag::Tuple)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Self, SaveError> {
        self.open(Tag::Tuple)
    }

    fn serialize_tuple_variant(
        self,
        _: Name,
        _: u32,
        name: Name,
        _: usize,
    ) -> Result<Self, SaveError> {
        Ok(self.open(Tag::Enum)?.put_name(name))
    }

    #[inline]
    fn serialize_struct(self, _: Name, _: usize) -> Result<Self, SaveError> {
        self.open(Tag::Struct)
    }

    fn serialize_struct_variant(
        self,
        _: Name,
        _: u32,
        name: Name,
        _: usize,
    ) -> Result<Self, SaveError> {
        Ok(self.open(Tag::Enum)?.put_name(name))
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }
}

/// Fields write their names, as `skip_serializing_if` may leave any of them out.
macro_rules! compounds {
    ($($trait:ident { $($method:ident($($name:ident)?)),* })*) => {$(
        impl ser::$trait for &mut Snapshot {
            type Ok = ();
            type Error = SaveError;

            $(#[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: Name,)? part: &T) -> Written {
                self$(.put_name($name))?.item(part)
            })*

            #[inline]
            fn end(self) -> Written {
                self.close()
            }
        }
    )*};
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeStruct { serialize_field(name) }
    SerializeStructVariant { serialize_field(name) }
}
