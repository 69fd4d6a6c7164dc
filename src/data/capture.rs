//! Turning a value from the code into nodes, so that files can be laid over it.
//!
//! Reading the nodes back must give the same value, so this keeps all that a deserializer could
//! tell apart: the order of a map, keys of any type, `Some(None)`, and every bit of a number.

use serde_content::{Data, Number, Serializer, Value as Content};

use super::node::{Node, Value};
use crate::Address;

/// The value is type-erased, so that this is compiled once and not for each of a game's types.
pub(super) fn capture(value: &dyn erased_serde::Serialize) -> Result<Node, String> {
    let content = Serializer::new().human_readable().serialize(value);
    content.map(node).map_err(|error| error.to_string())
}

/// The same for a value that an agent may keep, in which addresses stay apart from other numbers.
pub(super) fn capture_to_hold(value: &dyn erased_serde::Serialize) -> Result<Node, String> {
    Address::marking(|| capture(value))
}

fn node(content: Content) -> Node {
    Node::unwritten(value(content))
}

fn value(content: Content) -> Value {
    match content {
        Content::Unit | Content::Option(None) => Value::Null,
        Content::Bool(flag) => Value::Bool(flag),
        Content::Number(it) => number(it),
        Content::Char(letter) => Value::Text(letter.into()),
        Content::String(text) => Value::Text(text.into()),
        Content::Bytes(bytes) => Value::Bytes(bytes.into()),
        Content::Seq(items) | Content::Tuple(items) => {
            Value::List(items.into_iter().map(node).collect())
        }
        Content::Map(entries) => {
            Value::Table(entries.into_iter().map(|(key, it)| (node(key), node(it))).collect())
        }
        Content::Option(Some(inner)) => match value(*inner) {
            empty @ (Value::Null | Value::Some(_)) => Value::Some(Box::new(Node::unwritten(empty))),
            value => value,
        },
        Content::Struct(it) => match fields(it.data) {
            Value::Integer(id) if it.name == Address::MARK => Value::Address(id as u64),
            value => value,
        },
        Content::Enum(it) => match it.data {
            Data::Unit => Value::Text(it.variant.into()),
            data => Value::Table(vec![(Node::of_text(&it.variant), Node::unwritten(fields(data)))]),
        },
    }
}

/// What a struct or a variant holds.
fn fields(data: Data) -> Value {
    match data {
        Data::Unit => Value::Null,
        Data::NewType { value: inner } => value(inner),
        Data::Tuple { values } => value(Content::Tuple(values)),
        Data::Struct { fields } => Value::Table(
            fields.into_iter().map(|(name, it)| (Node::of_text(&name), node(it))).collect(),
        ),
    }
}

fn number(number: Number) -> Value {
    match number {
        Number::I8(whole) => Value::Integer(whole.into()),
        Number::I16(whole) => Value::Integer(whole.into()),
        Number::I32(whole) => Value::Integer(whole.into()),
        Number::I64(whole) => Value::Integer(whole.into()),
        Number::I128(whole) => Value::Integer(whole),
        Number::U8(whole) => Value::Integer(whole.into()),
        Number::U16(whole) => Value::Integer(whole.into()),
        Number::U32(whole) => Value::Integer(whole.into()),
        Number::U64(whole) => Value::Integer(whole.into()),
        Number::U128(whole) => whole.try_into().map_or(Value::Huge(whole), Value::Integer),
        Number::F32(float) => Value::Single(float),
        Number::F64(float) => Value::Float(float),
        _ => unreachable!("serde has no other numbers"),
    }
}
