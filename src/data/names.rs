//! What the names in a data file stand for.

use std::collections::{BTreeMap, BTreeSet};

use super::error::Faults;
use super::node::Node;
use super::state;
use crate::Game;
use crate::behaviour::check_event_name;
use crate::names::{RESERVED_PREFIX, nearest};
use crate::save::Kind;
use crate::save::record::{Catalog, RegistryError};
use crate::save::show::plain_name;

const KINDS: [Kind; 4] = [Kind::Task, Kind::State, Kind::Condition, Kind::Scorer];
/// Registered types that a file cannot name.
const INTERNAL: [&str; 3] = ["npc_mind::Missing", "npc_mind::Harness", state::NAME];

type CheckEvent = fn(&str) -> Result<(), String>;

/// The default knows no game, as in a level file.
#[derive(Clone, Default)]
pub(super) struct Names {
    catalog: Option<&'static Catalog>,
    /// From each name that a data state has or had to its name today.
    pub(super) data_states: BTreeMap<String, Node>,
    pub(super) check_event: Option<CheckEvent>,
}

impl Names {
    pub(super) fn of<G: Game>() -> Result<Self, RegistryError> {
        let catalog = Some(crate::mind::catalog::<G>()?);
        Ok(Self { catalog, data_states: BTreeMap::new(), check_event: Some(check_event_name::<G>) })
    }

    /// Adds the data states, each of which is its key and its definition.
    pub(super) fn add_data_states(
        &mut self,
        states: &BTreeMap<&str, &(Node, Node)>,
        faults: &mut Faults,
    ) {
        let is_rusts = |names: &Self, name: &str| {
            names.registered("state", name).is_some() || name.starts_with(RESERVED_PREFIX)
        };
        let taken = |name: &str| format!("the name `{name}` is taken by a state written in Rust");
        for (&name, (key, _)) in states {
            if is_rusts(self, name) {
                faults.push((key.spot, taken(name)));
            }
            self.data_states.insert(name.to_owned(), key.clone());
        }
        for (key, state) in states.values() {
            let formerly = state.get("formerly").and_then(Node::items).unwrap_or_default();
            for (name, spot) in formerly.iter().filter_map(|it| Some((it.text()?, it.spot))) {
                let cause = match self.data_states.get(name).map(Node::key) {
                    Some(owner) if owner == name => format!("a state is still called `{name}`"),
                    Some(owner) => format!("`{name}` is already a former name of `{owner}`"),
                    None if is_rusts(self, name) || self.find("state", name).is_some() => {
                        taken(name)
                    }
                    None => {
                        self.data_states.insert(name.to_owned(), key.clone());
                        continue;
                    }
                };
                faults.push((spot, cause));
            }
        }
    }

    /// Whether a type is registered under exactly this name today.
    pub(super) fn has(&self, kind: Kind, name: &str) -> bool {
        self.catalog.and_then(|it| it.by_name(kind, name)).is_some_and(|it| it.key.name == name)
    }

    pub(super) fn has_kind(&self, kind: &str) -> bool {
        self.catalog_of(kind).is_some()
    }

    fn catalog_of(&self, kind: &str) -> Option<(&'static Catalog, Kind)> {
        self.catalog.zip(KINDS.into_iter().find(|it| it.name() == kind))
    }

    /// The library's types go without their prefix too, unless the game has one of that name.
    fn registered(&self, kind: &str, name: &str) -> Option<&'static str> {
        let (catalog, kind) = self.catalog_of(kind)?;
        let current = |name: &str| {
            let found = catalog.by_name(kind, name)?.key.name;
            (found == name && !INTERNAL.contains(&found)).then_some(found)
        };
        current(name).or_else(|| current(&format!("{RESERVED_PREFIX}{name}")))
    }

    /// The registered name of what a file calls `name`. A name that a type had once comes after
    /// any other meaning of it.
    pub(super) fn find(&self, kind: &str, name: &str) -> Option<&'static str> {
        if kind == "state" && self.data_states.contains_key(name) {
            return Some(state::NAME);
        }
        self.registered(kind, name).or_else(|| {
            let (catalog, kind) = self.catalog_of(kind)?;
            catalog.renames(kind).find(|&(old, _)| old == name).map(|(_, current)| current)
        })
    }

    /// Like [`find`](Self::find), with a message if there is none.
    pub(super) fn resolve(&self, kind: &str, name: &str) -> Result<&'static str, String> {
        self.find(kind, name).ok_or_else(|| {
            let types = self.catalog_of(kind).into_iter().flat_map(|(it, kind)| it.names(kind));
            let mut known: BTreeSet<_> =
                types.filter(|it| !INTERNAL.contains(it)).map(plain_name).collect();
            if kind == "state" {
                let current = self.data_states.values().filter_map(Node::text);
                known.extend(current.filter(|it| !it.starts_with(RESERVED_PREFIX)));
            }
            format!("there is no {kind} `{name}`{}", nearest(name, known))
        })
    }
}
