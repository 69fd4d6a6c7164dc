//! A value with bindings and expressions in it, and converting between a [`Datum`] and a [`Node`].

use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

use super::Scalar;
use super::expression::{Sources, Term, Undeclared};
use super::pick::Key;
use crate::data::capture::capture_to_hold;
use crate::data::duration;
use crate::data::names::Names;
use crate::data::node::{Node, Spot, Value};
use crate::data::read::Reading;
use crate::datum::Datum;
use crate::save::SharedText;
use crate::{BoxedTask, Game};

const MOST_HELD: usize = 10_000;
const DEEPEST_HELD: usize = 16;

/// Marks the place of a binding or an expression. A file has no bytes, so nothing else is like it.
pub(in crate::data) fn hole(text: String, spot: Option<Spot>) -> Node {
    Node { value: Value::Bytes(text.into_bytes()), spot }
}

/// `is_written` says whether it is spelt as in a file.
fn convert(node: &Node, is_written: bool) -> Datum {
    let part = |node| convert(node, is_written);
    match &node.value {
        Value::Null => Datum::Absent,
        &Value::Bool(flag) => Datum::Bool(flag),
        &Value::Integer(whole) => Datum::Whole(whole),
        &Value::Huge(whole) => Datum::Huge(whole),
        &Value::Address(id) => Datum::Address(id.into()),
        Value::Float(number) => Datum::Float(number.to_bits()),
        Value::Single(number) => Datum::Single(number.to_bits()),
        Value::Text(text) => match is_written.then(|| duration::parse(text)) {
            Some(Ok(time)) => Datum::Time(text.clone(), time.into()),
            _ => Datum::Text(text.clone()),
        },
        Value::Bytes(text) if is_written => Datum::Hole(String::from_utf8_lossy(text).into_owned()),
        Value::Bytes(bytes) => {
            Datum::List(bytes.iter().map(|&byte| Datum::Whole(byte.into())).collect())
        }
        Value::Some(inner) => Datum::Some(Box::new(part(inner))),
        Value::List(items) => Datum::List(items.iter().map(part).collect()),
        Value::Table(entries) => {
            Datum::Table(entries.iter().map(|(key, it)| (convert(key, false), part(it))).collect())
        }
    }
}

/// For what a file has.
pub(in crate::data) fn to_datum(node: &Node) -> Datum {
    convert(node, true)
}

/// For what has been captured from the game.
pub(super) fn from_node(node: &Node) -> Datum {
    match convert(node, false) {
        parts @ (Datum::List(_) | Datum::Table(_) | Datum::Some(_)) => {
            Datum::FromCode(Box::new(parts))
        }
        plain => plain,
    }
}

pub(crate) fn from_code(value: &dyn erased_serde::Serialize) -> Result<Datum, String> {
    capture_to_hold(value).map(|node| from_node(&node))
}

pub(super) fn to_node(datum: &Datum, is_written: bool) -> Node {
    let part = |datum| to_node(datum, is_written);
    let value = match datum {
        Datum::FromCode(inner) => return to_node(inner, false),
        Datum::Absent | Datum::Hole(_) => Value::Null,
        &Datum::Bool(flag) => Value::Bool(flag),
        &Datum::Whole(whole) => Value::Integer(whole),
        &Datum::Huge(whole) => Value::Huge(whole),
        Datum::Address(address) => Value::Integer(address.id().into()),
        &Datum::Single(bits) => Value::Single(f32::from_bits(bits)),
        &Datum::Float(bits) => Value::Float(f64::from_bits(bits)),
        Datum::Text(text) | Datum::Time(text, _) => Value::Text(text.clone()),
        Datum::Some(inner) => Value::Some(Box::new(part(inner))),
        Datum::List(items) => Value::List(items.iter().map(part).collect()),
        Datum::Table(entries) => {
            Value::Table(entries.iter().map(|(key, it)| (part(key), part(it))).collect())
        }
    };
    if is_written { Node::made(value) } else { Node::unwritten(value) }
}

/// What is at `path`, and whether that lies within a [`Datum::FromCode`].
pub(super) fn part_of<'a>(mut datum: &'a Datum, path: &[Key]) -> Option<(&'a Datum, bool)> {
    let mut is_from_code = false;
    for key in path {
        while let Datum::FromCode(inner) = datum {
            (datum, is_from_code) = (inner, true);
        }
        datum = match datum {
            Datum::List(items) => items.get(key.position?)?,
            Datum::Table(entries) => &entries.iter().find(|(it, _)| key.matches(Scalar::of(it)))?.1,
            _ => return None,
        };
    }
    Some((datum, is_from_code && matches!(datum, Datum::List(_) | Datum::Table(_))))
}

/// As JSON, with no `@`. It is an error if that would be too deep to read back.
pub(crate) fn to_text(datum: &Datum) -> Result<String, String> {
    let text = serde_json::to_string(datum).map_err(|it| it.to_string())?.replace('@', "\\u0040");
    from_text(&text).map(|_| text).map_err(|_| {
        "this is nested too deep to hold a binding; give a part of it a tree of its own".to_owned()
    })
}

pub(super) fn from_text(text: &str) -> Result<Datum, String> {
    serde_json::from_str(text).map_err(|it| it.to_string())
}

/// Reads one of the game's types, as a file would be.
pub(super) fn read<T: DeserializeOwned>(node: &Node, names: &Names) -> Result<T, String> {
    let reading = Reading::new(names);
    let value = reading.read(&[node]);
    match reading.into_faults().pop_first() {
        Some((_, cause)) => Err(cause),
        None => value.ok_or_else(|| "a value does not fit its field".to_owned()),
    }
}

/// It is saved as its text, which a save holds once for all agents.
pub(super) struct Template<G: Game>(Arc<Shared<G>>);

struct Shared<G: Game> {
    text: SharedText,
    parsed: OnceLock<Result<Parsed<G>, String>>,
    /// The first few tasks that have been made from it. To copy one is far quicker than to read it again.
    made: [OnceLock<Box<Made<G>>>; 8],
}

/// The value, and a term for each of its holes, in order.
type Parsed<G> = (Datum, Vec<Term<G>>);
type Made<G> = (Values, BoxedTask<G>);

/// One for each hole.
pub(super) type Values = SmallVec<[Datum; 2]>;

/// Why a template cannot be filled in.
pub(super) enum Unfilled {
    Undeclared(Undeclared),
    Fault(String),
}

impl Unfilled {
    pub(super) fn cause(self) -> String {
        match self {
            Self::Undeclared(Undeclared(name)) => format!("no running tree or state has `{name}`"),
            Self::Fault(cause) => cause,
        }
    }
}

impl Datum {
    /// Whether it has at most `left` values, which it counts down, and is nested at most `depth` deep.
    fn fits(&self, left: &mut usize, depth: usize) -> bool {
        let (Some(rest), Some(within)) = (left.checked_sub(1), depth.checked_sub(1)) else {
            return false;
        };
        *left = rest;
        match self {
            Self::Some(inner) | Self::FromCode(inner) => inner.fits(left, within),
            Self::List(items) => items.iter().all(|it| it.fits(left, within)),
            Self::Table(entries) => {
                entries.iter().all(|(key, it)| key.fits(left, within) && it.fits(left, within))
            }
            _ => true,
        }
    }

    /// Calls `visit` on each hole, in order.
    fn visit_holes<E>(
        &mut self,
        visit: &mut dyn FnMut(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        match self {
            Self::Hole(_) => visit(self),
            Self::List(items) => items.iter_mut().try_for_each(|it| it.visit_holes(visit)),
            Self::Table(entries) => {
                entries.iter_mut().try_for_each(|(_, it)| it.visit_holes(visit))
            }
            _ => Ok(()),
        }
    }
}

impl<G: Game> Template<G> {
    pub(super) fn new(text: &str) -> Self {
        Self::of(SharedText::new(text))
    }

    fn of(text: SharedText) -> Self {
        Self(Arc::new(Shared { text, parsed: OnceLock::new(), made: Default::default() }))
    }

    pub(super) fn text(&self) -> &str {
        &self.0.text
    }

    fn parse(&self) -> Result<Parsed<G>, String> {
        let (mut datum, mut terms) = (from_text(&self.0.text)?, Vec::new());
        datum.visit_holes(&mut |hole| {
            let Datum::Hole(text) = std::mem::replace(hole, Datum::Hole(String::new())) else {
                return Ok(());
            };
            Term::parse(&text).map(|term| terms.push(term))
        })?;
        Ok((datum, terms))
    }

    fn parsed(&self) -> Result<&Parsed<G>, Unfilled> {
        self.0
            .parsed
            .get_or_init(|| self.parse())
            .as_ref()
            .map_err(|it| Unfilled::Fault(it.clone()))
    }

    pub(super) fn values(&self, sources: &Sources<G>) -> Result<Values, Unfilled> {
        self.parsed()?
            .1
            .iter()
            .map(|term| term.value(sources).map_err(Unfilled::Undeclared))
            .collect()
    }

    pub(super) fn fill_with(&self, values: Values) -> Result<Datum, Unfilled> {
        let (mut datum, mut values) = (self.parsed()?.0.clone(), values.into_iter());
        datum.visit_holes(&mut |hole| {
            *hole = values.next().unwrap_or_default();
            Ok(())
        })?;
        Ok(datum)
    }

    fn fill(&self, sources: &Sources<G>) -> Result<Datum, Unfilled> {
        self.fill_with(self.values(sources)?)
    }

    pub(super) fn recall(&self, values: &Values) -> Option<BoxedTask<G>> {
        self.0
            .made
            .iter()
            .map_while(OnceLock::get)
            .find(|made| made.0 == *values)
            .map(|made| made.1.clone())
    }

    pub(super) fn remember(&self, values: Values, task: &BoxedTask<G>) {
        if let Some(free) = self.0.made.iter().find(|it| it.get().is_none()) {
            free.get_or_init(|| Box::new((values, task.clone())));
        }
    }

    /// Fills it in for an agent to keep. A value that is made of itself could otherwise outgrow any save.
    pub(super) fn hold(&self, sources: &Sources<G>) -> Result<Datum, Unfilled> {
        let (datum, mut left) = (self.fill(sources)?, MOST_HELD);
        let cause = || {
            Unfilled::Fault(format!(
                "a parameter or a variable holds at most {MOST_HELD} values, nested {DEEPEST_HELD} deep"
            ))
        };
        if datum.fits(&mut left, DEEPEST_HELD) { Ok(datum) } else { Err(cause()) }
    }

    /// Fills it in, and reads that as a `T`.
    pub(super) fn make<T: DeserializeOwned>(
        &self,
        sources: &Sources<G>,
        names: &Names,
    ) -> Result<T, Unfilled> {
        read(&to_node(&self.fill(sources)?, true), names).map_err(Unfilled::Fault)
    }
}

impl<G: Game> Clone for Template<G> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<G: Game> Serialize for Template<G> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        // Views show the task that has been made from it.
        if crate::save::Purpose::current() == crate::save::Purpose::Parameters {
            to.serialize_none()
        } else {
            self.0.text.serialize(to)
        }
    }
}

impl<'de, G: Game> Deserialize<'de> for Template<G> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        SharedText::deserialize(from).map(Self::of)
    }
}
