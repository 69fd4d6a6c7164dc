//! Reading one field of a game's value through its `Serialize`, with no allocation.

use std::cell::Cell;

use serde::ser::{self, Serialize, Serializer};

use super::Scalar;
use crate::data::capture::capture_to_hold;
use crate::data::node::Node;

/// One step of a path: a field, a variant, a key or a position.
#[derive(Clone, Debug)]
pub(crate) struct Key {
    pub(super) name: Box<str>,
    pub(super) position: Option<usize>,
    /// As a map's key.
    as_text: Scalar,
}

pub(super) fn path(parts: &[String]) -> Box<[Key]> {
    let key = |name: &String| Key {
        name: name.as_str().into(),
        position: name.parse().ok(),
        as_text: Scalar::text(name),
    };
    parts.iter().map(key).collect()
}

impl Key {
    pub(super) fn matches(&self, key: Scalar) -> bool {
        key == self.as_text || self.position.is_some_and(|at| key == Scalar::Whole(at as i128))
    }
}

#[inline]
pub(super) fn scalar<T: Serialize + ?Sized>(value: &T, path: &[Key]) -> Scalar {
    let (Ok(found) | Err(Found(found))) =
        value.serialize(Picker { path, whole: None, is_event: false });
    found
}

/// The same within what an event's variant holds.
pub(super) fn in_event<T: Serialize>(event: &T, path: &[Key]) -> Scalar {
    let (Ok(found) | Err(Found(found))) =
        event.serialize(Picker { path, whole: None, is_event: true });
    found
}

/// The whole of what is at `path`, if anything is.
pub(super) fn whole<T: Serialize>(value: &T, path: &[Key]) -> Option<Node> {
    let whole = Cell::new(None);
    _ = Picker { path, whole: Some(&whole), is_event: false }.enter(value);
    whole.into_inner()
}

/// It is returned as an error, which keeps the fields after it from being visited.
#[derive(Debug, thiserror::Error)]
#[error("the field has been found")]
struct Found(Scalar);

impl ser::Error for Found {
    fn custom<T: std::fmt::Display>(_: T) -> Self {
        Self(Scalar::Absent)
    }
}

type Picked = Result<Scalar, Found>;

#[derive(Clone, Copy)]
struct Picker<'a> {
    path: &'a [Key],
    /// Where to put a copy of the value at the end of the path.
    whole: Option<&'a Cell<Option<Node>>>,
    /// The path starts within the variant.
    is_event: bool,
}

impl<'a> Picker<'a> {
    #[inline]
    fn enter<T: Serialize + ?Sized>(self, value: &T) -> Picked {
        match self.whole {
            Some(whole) if self.path.is_empty() => {
                whole.set(capture_to_hold(&value).ok());
                Ok(Scalar::Absent)
            }
            _ => value.serialize(self),
        }
    }

    #[inline]
    fn leaf(self, scalar: Scalar) -> Picked {
        Ok(if self.path.is_empty() { scalar } else { Scalar::Absent })
    }

    /// The picker for what a variant holds. A path that ends at the enum gives the variant's name.
    fn variant(self, name: &str) -> Result<Self, Found> {
        match self.path {
            _ if self.is_event => Ok(Self { is_event: false, ..self }),
            [] => Err(Found(Scalar::text(name))),
            [key, path @ ..] if *key.name == *name => Ok(Self { path, ..self }),
            _ => Err(Found(Scalar::Absent)),
        }
    }

    #[inline]
    fn parts(self) -> Result<Parts<'a>, Found> {
        Ok(Parts {
            picker: Self { is_event: false, ..self },
            count: 0,
            is_at_key: false,
            time: None,
        })
    }
}

macro_rules! leaves {
    ($($method:ident($type:ty) => $make:expr;)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Picked {
            self.leaf($make(value.into()))
        }
    )*};
}

impl<'a> Serializer for Picker<'a> {
    type Ok = Scalar;
    type Error = Found;
    type SerializeSeq = Parts<'a>;
    type SerializeTuple = Parts<'a>;
    type SerializeTupleStruct = Parts<'a>;
    type SerializeTupleVariant = Parts<'a>;
    type SerializeMap = Parts<'a>;
    type SerializeStruct = Parts<'a>;
    type SerializeStructVariant = Parts<'a>;

    leaves! {
        serialize_bool(bool) => Scalar::Bool;
        serialize_i8(i8) => Scalar::Whole;
        serialize_i16(i16) => Scalar::Whole;
        serialize_i32(i32) => Scalar::Whole;
        serialize_i64(i64) => Scalar::Whole;
        serialize_i128(i128) => Scalar::Whole;
        serialize_u8(u8) => Scalar::Whole;
        serialize_u16(u16) => Scalar::Whole;
        serialize_u32(u32) => Scalar::Whole;
        serialize_u64(u64) => Scalar::Whole;
        serialize_f32(f32) => Scalar::single;
        serialize_f64(f64) => Scalar::float;
        serialize_str(&str) => Scalar::text;
    }

    fn serialize_u128(self, value: u128) -> Picked {
        self.leaf(value.try_into().map_or(Scalar::Float(value as f64), Scalar::Whole))
    }

    fn serialize_char(self, value: char) -> Picked {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_bytes(self, value: &[u8]) -> Picked {
        self.collect_seq(value)
    }

    fn serialize_none(self) -> Picked {
        Ok(Scalar::Absent)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Picked {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Picked {
        self.leaf(Scalar::Many(0))
    }

    fn serialize_unit_struct(self, _: &'static str) -> Picked {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Picked {
        self.serialize_str(variant)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Picked {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Picked {
        self.variant(variant)?.enter(value)
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<Parts<'a>, Found> {
        match len.filter(|_| self.path.is_empty()) {
            Some(len) => Err(Found(Scalar::Many(len))),
            None => self.parts(),
        }
    }

    fn serialize_tuple(self, len: usize) -> Result<Parts<'a>, Found> {
        self.serialize_seq(Some(len))
    }

    fn serialize_tuple_struct(self, _: &'static str, len: usize) -> Result<Parts<'a>, Found> {
        self.serialize_tuple(len)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Parts<'a>, Found> {
        self.variant(variant)?.serialize_tuple(len)
    }

    fn serialize_map(self, len: Option<usize>) -> Result<Parts<'a>, Found> {
        self.serialize_seq(len)
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, len: usize) -> Result<Parts<'a>, Found> {
        let is_time = self.path.is_empty() && name == "Duration" && len == 2;
        Ok(Parts { time: is_time.then_some(0), ..self.parts()? })
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parts<'a>, Found> {
        self.variant(variant)?.parts()
    }
}

/// A container that the path goes into, or ends at.
struct Parts<'a> {
    picker: Picker<'a>,
    count: usize,
    /// The last key of a map was the path's.
    is_at_key: bool,
    /// For a `Duration`: its nanoseconds so far.
    time: Option<i128>,
}

impl Parts<'_> {
    #[inline]
    fn visit<T: Serialize + ?Sized>(
        &mut self,
        value: &T,
        is_it: impl FnOnce(&Key, usize) -> bool,
    ) -> Result<(), Found> {
        self.count += 1;
        let path = match self.picker.path {
            [key, path @ ..] if is_it(key, self.count - 1) => path,
            [] if self.time.is_some() => &[],
            _ => return Ok(()),
        };
        match (Picker { path, ..self.picker }.enter(value)?, &mut self.time) {
            (Scalar::Whole(part), Some(time)) => {
                *time = time.saturating_mul(1_000_000_000).saturating_add(part)
            }
            (found, _) => return Err(Found(found)),
        }
        Ok(())
    }

    #[inline]
    fn finish(self) -> Picked {
        self.picker.leaf(self.time.map_or(Scalar::Many(self.count), Scalar::Time))
    }
}

macro_rules! containers {
    ($($trait:ident::$method:ident($($name:ident)?) => $is_it:expr;)*) => {$(
        impl ser::$trait for Parts<'_> {
            type Ok = Scalar;
            type Error = Found;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<(), Found> {
                self.visit(value, $is_it)
            }

            #[inline]
            fn end(self) -> Picked {
                self.finish()
            }
        }
    )*};
}

containers! {
    SerializeSeq::serialize_element() => |key, at| key.position == Some(at);
    SerializeTuple::serialize_element() => |key, at| key.position == Some(at);
    SerializeTupleStruct::serialize_field() => |key, at| key.position == Some(at);
    SerializeTupleVariant::serialize_field() => |key, at| key.position == Some(at);
    SerializeStruct::serialize_field(name) => |key, _| *key.name == *name;
    SerializeStructVariant::serialize_field(name) => |key, _| *key.name == *name;
}

impl ser::SerializeMap for Parts<'_> {
    type Ok = Scalar;
    type Error = Found;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Found> {
        self.is_at_key = self.picker.path.first().is_some_and(|it| it.matches(scalar(key, &[])));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Found> {
        let is_at_key = self.is_at_key;
        self.visit(value, |_, _| is_at_key)
    }

    fn end(self) -> Picked {
        self.finish()
    }
}
