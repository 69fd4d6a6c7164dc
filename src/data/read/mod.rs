//! Reading the game's own types from nodes, and finding every fault on the way.
//!
//! A value is read from layers: the code's default, then each archetype from the base up. They
//! merge as the type asks for them, so a struct merges by field and an enum only within one variant.

mod access;
mod deserializer;
mod object;
mod record;
mod stand_in;
mod table;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

pub(super) use access::{is_lone_value, is_name, named};
pub(super) use object::Objects;
use serde::de::{self, DeserializeOwned};
use smallvec::SmallVec;

use super::error::MAX_PROBLEMS;
use super::names::Names;
use super::node::{Node, Spot};
use crate::names::nearest;

/// Archetypes multiply what a file holds, so its size alone does not bound the work.
const MAX_VALUES: usize = 10_000_000;

/// Lowest first.
pub(super) type Layers<'a> = SmallVec<[&'a Node; 4]>;

/// The state of one load.
pub(super) struct Reading<'a> {
    names: &'a Names,
    /// Only a level has any.
    pub(super) objects: Option<&'a Objects>,
    faults: RefCell<BTreeSet<(Option<Spot>, String)>>,
    /// Values that have failed. They are left out of the next attempt, which finds the next fault.
    skipped: RefCell<BTreeSet<Spot>>,
    /// The keys that each struct has been found to lack. The next attempt gives it stand-ins.
    lacking: RefCell<BTreeMap<Table, Vec<&'static str>>>,
    /// Rules that have a value or a stand-in for each key that was written.
    whole_rules: RefCell<BTreeSet<Spot>>,
    /// The innermost fault of this attempt, which serde's generic errors would lose on the way out.
    failure: RefCell<Option<Failure>>,
    values: Cell<usize>,
    /// A layer is missing, for a reason that has been reported.
    pub(super) may_lack_keys: Cell<bool>,
}

/// Where a struct is written, and its fields. A lone parameter is at the same spot as its task.
type Table = (Option<Spot>, &'static [&'static str]);

/// How the next attempt differs from one that has failed.
enum Next {
    /// It leaves out the value at this spot, where the fault is.
    Without(Option<Spot>),
    /// It has one more stand-in.
    Again,
}

struct Failure {
    next: Next,
    /// `None` if it follows from a fault that has been reported.
    cause: Option<String>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(names: &'a Names) -> Self {
        Self {
            names,
            objects: None,
            faults: RefCell::default(),
            skipped: RefCell::default(),
            lacking: RefCell::default(),
            whole_rules: RefCell::default(),
            failure: RefCell::default(),
            values: Cell::new(0),
            may_lack_keys: Cell::new(false),
        }
    }

    pub(super) fn report(&self, spot: Option<Spot>, cause: impl ToString) {
        self.faults.borrow_mut().insert((spot, cause.to_string()));
    }

    pub(super) fn is_full(&self) -> bool {
        self.faults.borrow().len() >= MAX_PROBLEMS || self.values.get() > MAX_VALUES
    }

    pub(super) fn into_faults(self) -> BTreeSet<(Option<Spot>, String)> {
        self.faults.into_inner()
    }

    /// Reports whatever is wrong. The value means nothing unless that was nothing.
    pub(super) fn read<T: DeserializeOwned>(&self, layers: &[&Node]) -> Option<T> {
        self.lacking.take();
        self.whole_rules.take();
        while !self.is_full() {
            let layers: Layers = layers.iter().copied().filter(|it| self.keeps(it)).collect();
            let reader = Reader::new(self, layers, None)?;
            self.failure.take();
            if let Ok(value) = reader.read(std::marker::PhantomData) {
                return Some(value);
            }
            let Failure { next: Next::Without(spot), cause } = self.failure.take()? else {
                continue;
            };
            cause.into_iter().for_each(|cause| self.report(spot, cause));
            self.skipped.borrow_mut().insert(spot?).then_some(())?;
        }
        None
    }

    /// Makes one attempt, and reports nothing.
    pub(super) fn try_aside<T: DeserializeOwned>(&self, layers: &[&Node]) -> Option<T> {
        let aside = Reading::new(self.names);
        Reader::new(&aside, layers.into(), None)?.read(std::marker::PhantomData).ok()
    }

    fn keeps(&self, node: &Node) -> bool {
        node.spot.is_none_or(|spot| !self.skipped.borrow().contains(&spot))
    }
}

/// Reads one value.
#[derive(Clone)]
struct Reader<'a> {
    reading: &'a Reading<'a>,
    /// Never empty.
    layers: Layers<'a>,
    /// Where its faults are shown.
    spot: Option<Spot>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Value,
    /// Text may stand for a number here.
    Key,
    /// A lone value may stand for the first of them.
    Parameters,
}

impl<'a> Reader<'a> {
    fn new(reading: &'a Reading<'a>, layers: Layers<'a>, around: Option<Spot>) -> Option<Self> {
        let spot = layers.last()?.spot.or(around);
        Some(Self { reading, layers, spot, role: Role::Value })
    }

    /// A reader for a part of this value, unless all of its layers have failed.
    fn part(&self, layers: impl IntoIterator<Item = &'a Node>) -> Option<Self> {
        let layers = layers.into_iter().filter(|node| self.reading.keeps(node)).collect();
        Self::new(self.reading, layers, self.spot)
    }

    fn top(&self) -> &'a Node {
        self.layers[self.layers.len() - 1]
    }

    fn read<'de, T: de::DeserializeSeed<'de>>(&self, seed: T) -> Result<T::Value, Fault> {
        let values = &self.reading.values;
        values.set(values.get() + self.layers.len());
        if values.get() > MAX_VALUES {
            let cause =
                "the archetypes, each with all that it extends, hold over 10,000,000 values";
            return self.locate(Err(Fault::Other(cause.to_owned())));
        }
        self.locate(seed.deserialize(self))
    }

    /// Notes a fault as being here, unless it is known to be further in.
    fn locate<T>(&self, result: Result<T, Fault>) -> Result<T, Fault> {
        result.inspect_err(|fault| {
            self.reading.failure.borrow_mut().get_or_insert_with(|| {
                let cause = (!self.explains(fault)).then(|| fault.to_string());
                Failure { next: Next::Without(self.spot), cause }
            });
        })
    }

    /// Whether leaving out a value that has failed, or a misspelt key, accounts for `fault`.
    fn explains(&self, fault: &Fault) -> bool {
        let has_failed = |spot| self.reading.skipped.borrow().contains(&spot);
        let is_whole_rule = |spot| self.reading.whole_rules.borrow().contains(&spot);
        match fault {
            Fault::Reported => true,
            Fault::Missing(_) if self.reading.may_lack_keys.get() => true,
            Fault::Missing(field) => self.layers.iter().any(|layer| {
                let mut keys = layer.entries().unwrap_or_default().iter().map(|(key, _)| key);
                keys.any(|key| key.text() == Some(field) || key.spot.is_some_and(has_failed))
            }),
            Fault::Other(_) if self.spot.is_some_and(is_whole_rule) => false,
            Fault::Other(_) => {
                self.layers.iter().any(|layer| layer.find(&has_failed, &mut String::new()))
            }
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("it needs the key `{0}`")]
    Missing(&'static str),
    #[error("a part of it is wrong")]
    Reported,
    #[error("{0}")]
    Other(String),
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self::Other(cause.to_string())
    }

    fn invalid_type(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        Self::invalid_value(found, expected)
    }

    fn invalid_value(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        let found =
            if found == de::Unexpected::Unit { de::Unexpected::Other("null") } else { found };
        Self::custom(format_args!("expected {expected}, found {found}"))
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        let nearest = nearest(name, known.iter().copied());
        Self::custom(format_args!("`{name}` is not one of the choices{nearest}"))
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        Self::Other(format!("there is no key `{name}`{}", nearest(name, known.iter().copied())))
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::custom(format_args!("write `{field}` under that name, and not an older one"))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::Missing(field)
    }
}
