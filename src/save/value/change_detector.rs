//! Noticing that a value has changed, for far less than the price of saving it.
//!
//! A recording does this to a mind's memory in every think. A save's writer checks each part
//! against a shape, in a call of its own. The serializer here only mixes each part into a 64-bit
//! hash, and is inlined into the value's own `Serialize`.

use serde::ser::{self, Serialize, Serializer};
use xxhash_rust::xxh64::xxh64;

use crate::save::bridge::{MARK, PURPOSE, Purpose, Scope};
use crate::save::format1::tag::Tag;
use crate::save::format1::write::{Output, Writer};
use crate::save::{Limits, SaveError};

/// Remembers one value by its hash, to compare the next with.
#[derive(Default)]
pub(crate) struct ChangeDetector {
    last: Option<u64>,
    hasher: ValueHasher,
}

impl ChangeDetector {
    /// Whether `value` may save otherwise than that of the last call. It may in the first.
    pub(crate) fn may_have_changed(&mut self, value: &impl Serialize) -> bool {
        let (_purpose, hasher) = (Scope::enter(&PURPOSE, Purpose::Comparison), &mut self.hasher);
        (hasher.hash, hasher.depth, hasher.items) = (0, 0, 0);
        let has_failed = value.serialize(&mut *hasher).is_err();
        let hash = Some(hasher.hash ^ u64::from(has_failed));
        std::mem::replace(&mut self.last, hash) != hash
    }
}

#[derive(Default)]
struct ValueHasher {
    hash: u64,
    /// These two end a cycle or an endless list, near where a save would fail.
    depth: usize,
    items: u64,
    /// A record writes itself only to a save's encoder. This one keeps its shapes between calls.
    records: Option<Box<Output>>,
}

type Written = Result<(), SaveError>;

impl ValueHasher {
    /// Multiplies to 128 bits and folds the halves, so that each bit of `word` reaches all the rest.
    #[inline(always)]
    fn mix(&mut self, word: u64) -> &mut Self {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let product = u128::from(self.hash ^ word) * u128::from(GOLDEN_RATIO);
        self.hash = product as u64 ^ (product >> 64) as u64;
        self
    }

    /// Marks what kind of part starts or ends. There are few kinds, so this needs no multiplying.
    #[inline(always)]
    fn mark(&mut self, kind: u8) -> &mut Self {
        const STEP: u64 = 0xd6e8_feb8_6659_fd93;
        self.hash = self.hash.rotate_left(7).wrapping_add(STEP.wrapping_mul(u64::from(kind) + 1));
        self
    }

    #[inline(always)]
    fn put(&mut self, tag: Tag, word: u64) -> Written {
        self.mark(tag as u8).mix(word);
        Ok(())
    }

    /// Static text never changes, so its place stands for it.
    #[inline(always)]
    fn put_name(&mut self, name: Name) -> &mut Self {
        self.mix(name.as_ptr().addr() as u64 ^ (name.len() as u64) << 48)
    }

    /// Starts a value with parts.
    #[inline(always)]
    fn open(&mut self, tag: Tag) -> Result<&mut Self, SaveError> {
        self.depth += 1;
        Limits::default().check_depth(self.depth).map(|()| self.mark(tag as u8))
    }

    #[inline(always)]
    fn close(&mut self) -> Written {
        self.depth -= 1;
        self.mark(u8::MAX);
        Ok(())
    }

    #[inline]
    fn item(&mut self, item: &(impl Serialize + ?Sized)) -> Written {
        self.items += 1;
        Limits::default().check_bytes(self.items)?;
        item.serialize(self)
    }

    #[inline]
    fn last_part(&mut self, part: &(impl Serialize + ?Sized)) -> Written {
        part.serialize(&mut *self)?;
        self.close()
    }

    fn record(&mut self, write: &dyn Fn(Writer<'_>) -> Written) -> Written {
        let mut output = self.records.take().unwrap_or_else(|| Box::new(Output::new()));
        *output = output.write(write, Limits::default(), Purpose::Comparison)?;
        self.put(Tag::Record, xxh64(&output.bytes, 0))?;
        self.records = Some(output);
        Ok(())
    }
}

macro_rules! numbers {
    ($($method:ident($type:ty) $tag:ident),*) => {$(
        #[inline]
        fn $method(self, number: $type) -> Written {
            self.put(Tag::$tag, number as u64)
        }
    )*};
}

type Name = &'static str;

impl Serializer for &mut ValueHasher {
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
        serialize_bool(bool) Bool, serialize_char(char) Char
    }

    fn serialize_u128(self, number: u128) -> Written {
        self.put(Tag::U128, xxh64(&number.to_le_bytes(), 0))
    }

    fn serialize_i128(self, number: i128) -> Written {
        self.put(Tag::I128, xxh64(&number.to_le_bytes(), 0))
    }

    #[inline]
    fn serialize_f32(self, number: f32) -> Written {
        self.put(Tag::F32, number.to_bits().into())
    }

    #[inline]
    fn serialize_f64(self, number: f64) -> Written {
        self.put(Tag::F64, number.to_bits())
    }

    fn serialize_str(self, text: &str) -> Written {
        self.put(Tag::Str, xxh64(text.as_bytes(), 0))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Written {
        self.put(Tag::Bytes, xxh64(bytes, 0))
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
        self.put(Tag::Unit, 0)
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
        impl ser::$trait for &mut ValueHasher {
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
