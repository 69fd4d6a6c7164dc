//! What the names in a data file stand for.

use std::collections::{BTreeMap, BTreeSet};

use super::error::Faults;
use super::node::Node;
use super::state;
use super::values::{BOUND, DECLARE, EXPRESSION, SCOPE};
use crate::Game;
use crate::behaviour::{check_event_name, tree};
use crate::names::{RESERVED_PREFIX, nearest};
use crate::save::Kind;
use crate::save::record::{Catalog, RegistryError};
use crate::save::show::plain_name;

const KINDS: [Kind; 5] = [Kind::Task, Kind::State, Kind::Condition, Kind::Scorer, Kind::Source];
/// Registered types that a file cannot name.
pub(super) const INTERNAL: [&str; 10] = [
    "npc_mind::NoTargets",
    "npc_mind::WindingDown",
    "npc_mind::Missing",
    "npc_mind::Harness",
    state::NAME,
    tree::NAME,
    BOUND,
    DECLARE,
    EXPRESSION,
    SCOPE,
];
/// Comes before a registered name in what `expand/` makes, and lets that be an internal one.
pub(super) const MADE: char = '\0';

type CheckEvent = fn(&str) -> Result<(), String>;

/// The default knows no game, as in a level file.
#[derive(Clone, Default)]
pub(super) struct Names {
    catalog: Option<&'static Catalog>,
    /// From each name that a data state has or had to its name today.
    pub(super) data_states: BTreeMap<String, Node>,
    /// The same for the trees of the files.
    pub(super) trees: BTreeMap<String, Node>,
    pub(super) check_event: Option<CheckEvent>,
}

impl Names {
    pub(super) fn of<G: Game>() -> Result<Self, RegistryError> {
        let catalog = Some(crate::mind::catalog::<G>()?);
        Ok(Self { catalog, check_event: Some(check_event_name::<G>), ..Self::default() })
    }

    /// Adds the data states or the trees, each of which is its key and its definition.
    pub(super) fn define(
        &mut self,
        kind: Kind,
        written: &BTreeMap<&str, &(Node, Node)>,
        faults: &mut Faults,
    ) {
        let (what, rival) = if kind == Kind::State {
            ("state", "a state written in Rust")
        } else {
            ("tree", "a task or a tree written in Rust")
        };
        let is_rusts = |name: &str| {
            self.registered(kind.name(), name).is_some() || name.starts_with(RESERVED_PREFIX)
        };
        let taken = |name: &str| format!("the name `{name}` is taken by {rival}");
        let mut defined = BTreeMap::new();
        for (&name, (key, _)) in written {
            if is_rusts(name) {
                faults.push((key.spot, taken(name)));
            }
            if kind == Kind::Task && (name.is_empty() || name.contains('@')) {
                faults.push((key.spot, "a tree's name cannot be empty or hold an `@`".to_owned()));
            }
            defined.insert(name.to_owned(), key.clone());
        }
        for (key, definition) in written.values() {
            let formerly = definition.get("formerly").and_then(Node::items).unwrap_or_default();
            for (name, spot) in formerly.iter().filter_map(|it| Some((it.text()?, it.spot))) {
                let cause = match defined.get(name).map(Node::key) {
                    Some(owner) if owner == name => format!("a {what} is still called `{name}`"),
                    Some(owner) => format!("`{name}` is already a former name of `{owner}`"),
                    None if is_rusts(name) || self.find(kind.name(), name).is_some() => taken(name),
                    None => {
                        defined.insert(name.to_owned(), key.clone());
                        continue;
                    }
                };
                faults.push((spot, cause));
            }
        }
        *(if kind == Kind::State { &mut self.data_states } else { &mut self.trees }) = defined;
    }

    /// The definitions that run as the type registered as `name`, if it is one that runs any.
    pub(super) fn defined_in_files(&self, name: &str) -> Option<&BTreeMap<String, Node>> {
        match name {
            state::NAME => Some(&self.data_states),
            tree::NAME => Some(&self.trees),
            _ => None,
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
        if let Some(name) = name.strip_prefix(MADE) {
            let (catalog, kind) = self.catalog_of(kind)?;
            return catalog.by_name(kind, name).map(|info| info.key.name);
        }
        if let Some(runner) = runner_of(kind)
            && self.defined_in_files(runner)?.contains_key(name)
        {
            return Some(runner);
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
            if let Some(defined) = runner_of(kind).and_then(|runner| self.defined_in_files(runner))
            {
                let current = defined.values().filter_map(Node::text);
                known.extend(current.filter(|it| !it.starts_with(RESERVED_PREFIX)));
            }
            let other = KINDS.iter().find(|other| self.find(other.name(), name).is_some());
            let hint = match other {
                Some(Kind::Condition) if kind == "task" => {
                    format!("; it is a condition, so write `{{ Check = \"{name}\" }}`")
                }
                Some(other) => format!("; it is a {}", other.name()),
                None => nearest(name, known).to_string(),
            };
            format!("there is no {kind} `{name}`{hint}")
        })
    }
}

/// The registered type that runs what files define of this kind.
fn runner_of(kind: &str) -> Option<&'static str> {
    match kind {
        "state" => Some(state::NAME),
        "task" => Some(tree::NAME),
        _ => None,
    }
}
