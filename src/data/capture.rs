//! Turning a value from the code into nodes, so that files can be laid over it.
//!
//! Reading the nodes back must give the same value, so this keeps all that a deserializer could
//! tell apart: the order of a map, keys of any type, `Some(None)`, and every bit of a number.

use serde::de::value::Error;
use serde::ser::{self, Error as _, Serialize, Serializer};

use super::node::{Node, Value};

/// The value is type-erased, so that this is compiled once and not for each of a game's types.
pub(super) fn capture(value: &dyn erased_serde::Serialize) -> Result<Node, String> {
    node(value).map_err(|error| error.to_string())
}

fn node(value: &(impl Serialize + ?Sized)) -> Result<Node, Error> {
    value.serialize(Capture).map(Node::unwritten)
}

fn text(name: &str) -> Node {
    Node::unwritten(Value::Text(name.to_owned()))
}

/// `contents` as files write them: under the name of their variant, if they have one.
fn under(variant: Option<&str>, contents: Value) -> Value {
    match variant {
        Some(name) => Value::Table(vec![(text(name), Node::unwritten(contents))]),
        None => contents,
    }
}

struct Capture;

macro_rules! plain_values {
    ($($method:ident($type:ty) $variant:ident;)*) => {$(
        fn $method(self, value: $type) -> Result<Value, Error> {
            Ok(Value::$variant(value.into()))
        }
    )*};
}

impl Serializer for Capture {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Parts<Node>;
    type SerializeTuple = Parts<Node>;
    type SerializeTupleStruct = Parts<Node>;
    type SerializeTupleVariant = Parts<Node>;
    type SerializeMap = Parts<(Node, Node)>;
    type SerializeStruct = Parts<(Node, Node)>;
    type SerializeStructVariant = Parts<(Node, Node)>;

    plain_values! {
        serialize_bool(bool) Bool;
        serialize_u8(u8) Integer;
        serialize_u16(u16) Integer;
        serialize_u32(u32) Integer;
        serialize_u64(u64) Integer;
        serialize_i8(i8) Integer;
        serialize_i16(i16) Integer;
        serialize_i32(i32) Integer;
        serialize_i64(i64) Integer;
        serialize_i128(i128) Integer;
        serialize_f32(f32) Single;
        serialize_f64(f64) Float;
        serialize_char(char) Text;
        serialize_str(&str) Text;
        serialize_bytes(&[u8]) Bytes;
    }

    fn serialize_u128(self, value: u128) -> Result<Value, Error> {
        Ok(value.try_into().map_or(Value::Huge(value), Value::Integer))
    }

    fn serialize_none(self) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value, Error> {
        Ok(match value.serialize(self)? {
            empty @ (Value::Null | Value::Some(_)) => Value::Some(Box::new(Node::unwritten(empty))),
            value => value,
        })
    }

    fn serialize_unit(self) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Value, Error> {
        Ok(Value::Null)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<Value, Error> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &str,
        value: &T,
    ) -> Result<Value, Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result<Value, Error> {
        Ok(under(Some(variant), value.serialize(self)?))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts<Node>, Error> {
        Parts::start(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts<Node>, Error> {
        Parts::start(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Parts<Node>, Error> {
        Parts::start(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parts<Node>, Error> {
        Parts::start(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self::SerializeMap, Error> {
        Parts::start(None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Self::SerializeMap, Error> {
        Parts::start(None)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self::SerializeMap, Error> {
        Parts::start(Some(variant))
    }
}

/// The items of a list, or the entries of a table, so far.
struct Parts<T> {
    variant: Option<&'static str>,
    parts: Vec<T>,
}

impl<T> Parts<T> {
    fn start(variant: Option<&'static str>) -> Result<Self, Error> {
        Ok(Self { variant, parts: Vec::new() })
    }
}

macro_rules! compounds {
    ($($trait:ident $method:ident($($key:ident)?) $part:ty => $variant:ident;)*) => {$(
        impl ser::$trait for Parts<$part> {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($key: &'static str,)?
                value: &T,
            ) -> Result<(), Error> {
                let part = node(value)?;
                $(let part = (text($key), part);)?
                self.parts.push(part);
                Ok(())
            }

            fn end(self) -> Result<Value, Error> {
                Ok(under(self.variant, Value::$variant(self.parts)))
            }
        }
    )*};
}

compounds! {
    SerializeSeq serialize_element() Node => List;
    SerializeTuple serialize_element() Node => List;
    SerializeTupleStruct serialize_field() Node => List;
    SerializeTupleVariant serialize_field() Node => List;
    SerializeStruct serialize_field(key) (Node, Node) => Table;
    SerializeStructVariant serialize_field(key) (Node, Node) => Table;
}

impl ser::SerializeMap for Parts<(Node, Node)> {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.parts.push((node(key)?, Node::unwritten(Value::Null)));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let entry = self.parts.last_mut().ok_or_else(|| Error::custom("a value has no key"))?;
        entry.1 = node(value)?;
        Ok(())
    }

    fn end(self) -> Result<Value, Error> {
        Ok(Value::Table(self.parts))
    }
}
