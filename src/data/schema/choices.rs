//! The names that a file can use for a task, a state, or any other registered kind.

use std::cell::Cell;
use std::collections::BTreeMap;

use serde::de::value::Error;
use serde::de::{DeserializeOwned, Deserializer, Error as _, Visitor};

use crate::data::names::INTERNAL;
use crate::save::bridge::take_expected_record;
use crate::save::record::{Catalog, TypeInfo};
use crate::save::show::plain_name;
use crate::save::{CatalogOf, Kind};

/// What is written under a name.
#[derive(Clone)]
pub(super) enum Contents {
    Registered(&'static TypeInfo),
    /// The parameters of a tree or a state from a file.
    Declared(Vec<String>),
    /// The keys of a ready-made task that no Rust code can build.
    OnlyInFiles(&'static [&'static str]),
}

#[derive(Clone)]
pub(super) struct Choices {
    pub(super) kind: Kind,
    /// The names that an editor suggests.
    pub(super) offered: BTreeMap<String, Contents>,
    /// Former names, and those with a needless prefix. They load, so an editor must accept them.
    pub(super) tolerated: BTreeMap<String, Contents>,
    /// Whether there may be names that are not known here.
    pub(super) is_open: bool,
}

impl Choices {
    pub(super) fn unknown(kind: Kind) -> Self {
        Self { kind, offered: BTreeMap::new(), tolerated: BTreeMap::new(), is_open: true }
    }

    pub(super) fn registered(kind: Kind, catalog: &'static Catalog) -> Self {
        let mut choices = Self { is_open: false, ..Self::unknown(kind) };
        for info in catalog.types(kind).filter(|info| !INTERNAL.contains(&info.key.name)) {
            let (full, plain) = (info.key.name, plain_name(info.key.name));
            let is_shadowed = catalog.names(kind).any(|other| other == plain);
            choices.define(full, false, Contents::Registered(info));
            choices.define(
                if is_shadowed { full } else { plain },
                true,
                Contents::Registered(info),
            );
        }
        for (old, current) in catalog.renames(kind) {
            if let Some(info) = catalog.by_name(kind, current) {
                choices.define(old, false, Contents::Registered(info));
            }
        }
        choices
    }

    /// A name that is offered comes before any former meaning of it.
    pub(super) fn define(&mut self, name: &str, is_offered: bool, contents: Contents) {
        if is_offered {
            self.tolerated.remove(name);
            self.offered.insert(name.to_owned(), contents);
        } else if !self.offered.contains_key(name) {
            self.tolerated.insert(name.to_owned(), contents);
        }
    }

    /// Offers it without its prefix, unless the game has a type of that name.
    pub(super) fn offer_ready_made(&mut self, name: &str, contents: Contents) {
        let is_games =
            matches!(self.offered.get(name), Some(Contents::Registered(it)) if it.key.name == name);
        self.define(
            &format!("{}{name}", crate::names::RESERVED_PREFIX),
            is_games,
            contents.clone(),
        );
        if !is_games {
            self.define(name, true, contents);
        }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.offered.keys().chain(self.tolerated.keys()).map(String::as_str)
    }
}

/// Where `T` looks up names, if it is the box of a registered kind, as a `BoxedAction` is.
pub(super) fn catalog_of<T: DeserializeOwned>() -> Option<(Kind, CatalogOf)> {
    let found = Cell::new(None);
    _ = T::deserialize(AskForCatalog(&found));
    found.get().filter(|(kind, _)| !kind.is_nameless())
}

struct AskForCatalog<'a>(&'a Cell<Option<(Kind, CatalogOf)>>);

impl<'de> Deserializer<'de> for AskForCatalog<'_> {
    type Error = Error;

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        self.0.set(take_expected_record());
        Err(Error::custom("no value is wanted"))
    }
}
