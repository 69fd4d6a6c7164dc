//! The one model that TOML, JSON and the code's own defaults are all read into.

use std::borrow::Cow;
use std::fmt::Write;

pub(super) const MAX_DEPTH: usize = 64;
pub(super) const OUT_OF_RANGE: &str = "this number is out of range";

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
    /// A whole number above `i128::MAX`.
    Huge(u128),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    /// Keys from files are text. Those of the code's defaults may be anything.
    Table(Vec<(Node, Node)>),

    // Only the code's defaults have the rest.
    /// An `f32`. Some NaNs would change on their way through an `f64`.
    Single(f32),
    Bytes(Vec<u8>),
    /// A `Some` around `Null` or around another of these. Any other `Some` is just its contents.
    Some(Box<Node>),
    /// Only on its way into a variable. Anywhere else an address is a whole number.
    Address(u64),
}

impl Value {
    pub(super) fn parse_integer(digits: &str, radix: u32) -> Option<Self> {
        let signed = i128::from_str_radix(digits, radix).map(Self::Integer);
        signed.or_else(|_| u128::from_str_radix(digits, radix).map(Self::Huge)).ok()
    }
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
    pub(super) const fn unwritten(value: Value) -> Self {
        Self { value, spot: None }
    }

    /// One that is spelt as in a file, and is in none.
    pub(super) const fn made(value: Value) -> Self {
        Self { value, spot: Some(Spot { file: 0, offset: 0, number: 0 }) }
    }

    pub(super) fn of_text(text: &str) -> Self {
        Self::unwritten(Value::Text(text.to_owned()))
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
        match &self.value {
            Value::Text(text) => text.into(),
            Value::Huge(number) => number.to_string().into(),
            Value::Address(id) => id.to_string().into(),
            _ => self.canonical().into(),
        }
    }

    /// The same text for the same values, however they were spelt and their keys ordered.
    /// Saves hold a hash of it, so it must never change for what a file can hold.
    pub(super) fn canonical(&self) -> String {
        match &self.value {
            Value::Null => "null".to_owned(),
            Value::Bool(flag) => flag.to_string(),
            Value::Integer(number) => number.to_string(),
            Value::Huge(number) => (*number as f64).to_string(),
            Value::Address(id) => id.to_string(),
            Value::Float(number) => number.to_string(),
            Value::Single(number) => number.to_string(),
            Value::Bytes(bytes) => format!("{bytes:?}"),
            Value::Some(inner) => format!("Some({})", inner.canonical()),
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
                    let dot = if start == 0 { "" } else { "." };
                    look(format_args!("{dot}{}", key.key()), &[key, value])
                }),
                _ => false,
            }
    }
}
