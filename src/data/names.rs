//! What the names in a data file stand for.

use std::collections::BTreeMap;

use super::load::Faults;
use super::node::Node;
use super::state;
use crate::behaviour::check_event_name;
use crate::names::{RESERVED_PREFIX, nearest};
use crate::save::Kind;
use crate::{Game, Registry};

#[derive(Clone)]
pub(super) struct Names {
    /// For each kind, from a name as files write it to the registered one.
    registered: BTreeMap<&'static str, BTreeMap<&'static str, &'static str>>,
    /// For each kind, from a name that a type had once to the registered one. Any other meaning of
    /// such a name comes first.
    former: BTreeMap<&'static str, BTreeMap<&'static str, &'static str>>,
    /// From each name that a data state has or had to its name today.
    pub(super) data_states: BTreeMap<String, Node>,
    pub(super) check_event: fn(&str) -> Result<(), String>,
}

impl Names {
    pub(super) fn of<G: Game>(registry: &Registry<G>) -> Self {
        let kinds = [Kind::Task, Kind::State, Kind::Condition, Kind::Scorer];
        let catalog = &registry.catalog;
        let registered = kinds.map(|kind| (kind.name(), spellings(catalog.names(kind)))).into();
        let former = kinds.map(|kind| (kind.name(), catalog.renames(kind).collect())).into();
        Self {
            registered,
            former,
            data_states: BTreeMap::new(),
            check_event: check_event_name::<G>,
        }
    }

    /// Adds the data states, each of which is its key and its definition.
    pub(super) fn add_data_states(&mut self, states: &[&(Node, Node)], faults: &mut Faults) {
        let is_rusts = |names: &Self, name: &str| {
            names.registered("state", name).is_some() || name.starts_with(RESERVED_PREFIX)
        };
        let taken = |name: &str| format!("the name `{name}` is taken by a state written in Rust");
        for (key, _) in states {
            if is_rusts(self, &key.key()) {
                faults.push((key.spot, taken(&key.key())));
            }
            self.data_states.insert(key.key().into_owned(), key.clone());
        }
        for (key, state) in states {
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

    pub(super) fn has_kind(&self, kind: &str) -> bool {
        self.registered.contains_key(kind)
    }

    pub(super) fn registered(&self, kind: &str, name: &str) -> Option<&'static str> {
        self.registered.get(kind)?.get(name).copied()
    }

    /// The registered name of what a file calls `name`.
    pub(super) fn find(&self, kind: &str, name: &str) -> Option<&'static str> {
        if kind == "state" && self.data_states.contains_key(name) {
            return Some(state::NAME);
        }
        self.registered(kind, name).or_else(|| self.former.get(kind)?.get(name).copied())
    }

    /// Like [`find`](Self::find), with a message if there is none.
    pub(super) fn resolve(&self, kind: &str, name: &str) -> Result<&'static str, String> {
        self.find(kind, name).ok_or_else(|| {
            let data_states = self.data_states.iter().filter(|_| kind == "state");
            let current =
                data_states.filter(|it| it.1.text() == Some(it.0)).map(|it| it.0.as_str());
            let known = self.registered.get(kind).into_iter().flat_map(BTreeMap::keys).copied();
            let known = known.chain(current);
            let known = known.filter(|known| !known.starts_with(RESERVED_PREFIX));
            format!("there is no {kind} `{name}`{}", nearest(name, known))
        })
    }
}

/// The library's types go without their prefix too, unless the game has one of that name.
fn spellings(names: impl Iterator<Item = &'static str>) -> BTreeMap<&'static str, &'static str> {
    const INTERNAL: [&str; 3] = ["npc_mind::Missing", "npc_mind::Harness", state::NAME];
    let mut spellings = BTreeMap::new();
    for name in names.filter(|name| !INTERNAL.contains(name)) {
        spellings.insert(name, name);
        if let Some(short) = name.strip_prefix(RESERVED_PREFIX) {
            spellings.entry(short).or_insert(name);
        }
    }
    spellings
}

impl Default for Names {
    fn default() -> Self {
        let (registered, former) = (BTreeMap::new(), BTreeMap::new());
        Self { registered, former, data_states: BTreeMap::new(), check_event: |_| Ok(()) }
    }
}
