//! The only file that names the JSON parser. It keeps no positions, so each value is first taken
//! as a slice of the text, which says where it is.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::node::{Builder, Node, OUT_OF_RANGE, Value};

pub(super) fn parse(text: &str, builder: &mut Builder) -> Node {
    match serde_json::from_str(text) {
        Ok(root) => convert(text, root, 0, builder),
        Err(error) => {
            let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            let (before, after) = text.split_at(text.floor_char_boundary(offset));
            let cause = common_slip(before, after).map_or_else(|| cause(error), str::to_owned);
            builder.node(offset, 0, |_| Err(cause))
        }
    }
}

/// What other formats allow and JSON does not, if the parser stopped at that.
fn common_slip(before: &str, after: &str) -> Option<&'static str> {
    let is_next = |marks: &[&str]| marks.iter().any(|mark| after.starts_with(mark));
    Some(if is_next(&["//", "/*", "#"]) {
        "JSON allows no comments; remove this one, or write the file in TOML"
    } else if is_next(&["}", "]"]) && before.trim_end().ends_with(',') {
        "JSON allows no trailing comma"
    } else if is_next(&["NaN", "Infinity"]) {
        "JSON has no NaN or infinity; TOML has `nan` and `inf`"
    } else if is_next(&["'"]) {
        "JSON allows only double quotes"
    } else if before.trim().is_empty() && after.trim().is_empty() {
        "the file is empty"
    } else {
        return None;
    })
}

/// The parser's message without the position that it appends, since a problem has its own.
fn cause(error: serde_json::Error) -> String {
    let message = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    message.strip_suffix(&position).unwrap_or(&message).to_owned()
}

fn convert(text: &str, raw: &RawValue, depth: usize, builder: &mut Builder) -> Node {
    let (raw, offset) = (raw.get(), raw.get().as_ptr().addr() - text.as_ptr().addr());
    builder.node(offset, depth, |builder| match raw.as_bytes().first() {
        Some(b'{') => {
            let Entries(raw) = serde_json::from_str(raw).map_err(cause)?;
            let mut seen = BTreeSet::new();
            let entries = raw.into_iter().map(|(key, value)| {
                let key = convert(text, key, depth, builder);
                if !seen.insert(key.key().into_owned()) {
                    let offset = key.spot.map_or(offset, |spot| spot.offset);
                    builder.faults.push((offset, format!("the key `{}` is here twice", key.key())));
                }
                (key, convert(text, value, depth + 1, builder))
            });
            Ok(Value::Table(entries.collect()))
        }
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(raw).map_err(cause)?;
            Ok(Value::List(items.iter().map(|it| convert(text, it, depth + 1, builder)).collect()))
        }
        Some(b'"') => serde_json::from_str(raw).map(Value::Text).map_err(cause),
        Some(b'n') => Ok(Value::Null),
        Some(&letter @ (b't' | b'f')) => Ok(Value::Bool(letter == b't')),
        _ => number(raw),
    })
}

/// The standard library rounds a float correctly. serde_json does so only with a feature that would
/// slow it for the whole game.
fn number(raw: &str) -> Result<Value, String> {
    let float = || raw.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::Float);
    Value::parse_integer(raw, 10).or_else(float).ok_or_else(|| OUT_OF_RANGE.into())
}

/// An object's entries, in order and with any repeats.
struct Entries<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
