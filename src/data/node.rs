//! The one model that TOML, JSON and the code's own defaults are all read into.

use std::borrow::Cow;
use std::fmt::Write;

use serde::Serialize;

pub(super) const MAX_DEPTH: usize = 64;

#[derive(Clone)]
pub(super) struct Node {
    pub(super) value: Value,
    /// `None` for a default from the code.
    pub(super) spot: Option<Spot>,
}

/// Where a node was written. Several can start at one offset, so each has a number too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spot {
    pub(super) file: usize,
    pub(super) offset: usize,
    number: usize,
}

#[derive(Clone)]
pub(super) enum Value {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    /// Keys from files are text. Those of the code's defaults may be anything.
    Table(Vec<(Node, Node)>),
}

/// Makes the nodes of one file, and gathers its faults of syntax by their offsets.
pub(super) struct Builder {
    file: usize,
    count: usize,
    pub(super) faults: Vec<(usize, String)>,
}

impl Builder {
    pub(super) fn new(file: usize) -> Self {
        Self { file, count: 0, faults: Vec::new() }
    }

    /// A node at `depth`. `build` gives its value, or what is wrong with it.
    pub(super) fn node(
        &mut self,
        offset: usize,
        depth: usize,
        build: impl FnOnce(&mut Self) -> Result<Value, String>,
    ) -> Node {
        let too_deep = || Err(format!("values are nested more than {MAX_DEPTH} deep"));
        let value = if depth > MAX_DEPTH { too_deep() } else { build(self) };
        let value = value.map_err(|cause| self.faults.push((offset, cause))).unwrap_or(Value::Null);
        self.count += 1;
        Node { value, spot: Some(Spot { file: self.file, offset, number: self.count }) }
    }
}

impl Node {
    pub(super) fn of_default(value: &impl Serialize) -> Result<Self, String> {
        serde_value::to_value(value).map(Self::convert).map_err(|error| error.to_string())
    }

    fn convert(value: serde_value::Value) -> Self {
        use serde_value::Value as V;
        let value = match value {
            V::Unit | V::Option(None) => Value::Null,
            V::Option(Some(inner)) | V::Newtype(inner) => return Self::convert(*inner),
            V::Bool(flag) => Value::Bool(flag),
            V::U8(number) => Value::Integer(number.into()),
            V::U16(number) => Value::Integer(number.into()),
            V::U32(number) => Value::Integer(number.into()),
            V::U64(number) => Value::Integer(number.into()),
            V::I8(number) => Value::Integer(number.into()),
            V::I16(number) => Value::Integer(number.into()),
            V::I32(number) => Value::Integer(number.into()),
            V::I64(number) => Value::Integer(number.into()),
            V::F32(number) => Value::Float(number.into()),
            V::F64(number) => Value::Float(number),
            V::Char(letter) => Value::Text(letter.into()),
            V::String(text) => Value::Text(text),
            V::Bytes(bytes) => {
                Value::List(bytes.into_iter().map(V::U8).map(Self::convert).collect())
            }
            V::Seq(items) => Value::List(items.into_iter().map(Self::convert).collect()),
            V::Map(entries) => Value::Table(
                entries
                    .into_iter()
                    .map(|(key, it)| (Self::convert(key), Self::convert(it)))
                    .collect(),
            ),
        };
        Self { value, spot: None }
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub(super) fn entries(&self) -> Option<&[(Self, Self)]> {
        if let Value::Table(entries) = &self.value { Some(entries) } else { None }
    }

    pub(super) fn items(&self) -> Option<&[Self]> {
        if let Value::List(items) = &self.value { Some(items) } else { None }
    }

    /// A copy that lacks some keys, if it is a table.
    pub(super) fn without(&self, keys: &[&str]) -> Self {
        let Some(entries) = self.entries() else { return self.clone() };
        let kept = entries.iter().filter(|(key, _)| !keys.contains(&&*key.key()));
        Self { value: Value::Table(kept.cloned().collect()), spot: self.spot }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        self.entries()?.iter().find(|(known, _)| known.text() == Some(key)).map(|(_, value)| value)
    }

    /// As a key: what it must share with another to be the same one.
    pub(super) fn key(&self) -> Cow<'_, str> {
        self.text().map_or_else(|| self.canonical().into(), Cow::Borrowed)
    }

    /// The same text for the same values, however they were spelt and their keys ordered.
    pub(super) fn canonical(&self) -> String {
        match &self.value {
            Value::Null => "null".to_owned(),
            Value::Bool(flag) => flag.to_string(),
            Value::Integer(number) => number.to_string(),
            Value::Float(number) => number.to_string(),
            Value::Text(text) => format!("{}'{text}", text.len()),
            Value::List(items) => {
                format!("[{}]", items.iter().map(Self::canonical).collect::<Vec<_>>().join(","))
            }
            Value::Table(entries) => {
                let spell =
                    |(key, value): &(Self, Self)| key.canonical() + "=" + &value.canonical();
                let mut entries: Vec<String> = entries.iter().map(spell).collect();
                entries.sort();
                format!("{{{}}}", entries.join(","))
            }
        }
    }

    /// Whether this, or a key or value within it, is at a spot that `wanted` accepts. If so it
    /// adds the way there to `path`.
    pub(super) fn find(&self, wanted: &impl Fn(Spot) -> bool, path: &mut String) -> bool {
        let start = path.len();
        let mut look = |step: std::fmt::Arguments, nodes: &[&Self]| {
            path.truncate(start);
            let _ = path.write_fmt(step);
            nodes.iter().any(|node| node.find(wanted, path))
        };
        self.spot.is_some_and(wanted)
            || match &self.value {
                Value::List(items) => {
                    items.iter().enumerate().any(|(at, item)| look(format_args!("[{at}]"), &[item]))
                }
                Value::Table(entries) => entries.iter().any(|(key, value)| {
                    look(
                        format_args!("{}{}", if start == 0 { "" } else { "." }, key.key()),
                        &[key, value],
                    )
                }),
                _ => false,
            }
    }
}
