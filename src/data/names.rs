//! What the names in a data file stand for.

use std::collections::{BTreeMap, BTreeSet};

use super::state;
use crate::behaviour::check_event_name;
use crate::registry::{RESERVED_PREFIX, nearest};
use crate::{Game, Registry};

#[derive(Clone)]
pub(super) struct Names {
    /// For each kind, from a name as files write it to the registered one.
    registered: BTreeMap<&'static str, BTreeMap<&'static str, &'static str>>,
    pub(super) data_states: BTreeSet<String>,
    pub(super) check_event: fn(&str) -> Result<(), String>,
}

impl Names {
    pub(super) fn of<G: Game>(registry: &Registry<G>) -> Self {
        let registered = BTreeMap::from([
            ("task", spellings(registry.task_names())),
            ("state", spellings(registry.state_names())),
            ("condition", spellings(registry.condition_names())),
            ("scorer", spellings(registry.scorer_names())),
        ]);
        Self { registered, data_states: BTreeSet::new(), check_event: check_event_name::<G> }
    }

    pub(super) fn has_kind(&self, kind: &str) -> bool {
        self.registered.contains_key(kind)
    }

    pub(super) fn registered(&self, kind: &str, name: &str) -> Option<&'static str> {
        self.registered.get(kind)?.get(name).copied()
    }

    /// The registered name of what a file calls `name`.
    pub(super) fn resolve(&self, kind: &str, name: &str) -> Result<&'static str, String> {
        let data_states = (kind == "state").then_some(&self.data_states);
        if data_states.is_some_and(|states| states.contains(name)) {
            return Ok(state::NAME);
        }
        self.registered(kind, name).ok_or_else(|| {
            let known = self.registered.get(kind).into_iter().flat_map(BTreeMap::keys).copied();
            let known = known.chain(data_states.into_iter().flatten().map(String::as_str));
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
        Self { registered: BTreeMap::new(), data_states: BTreeSet::new(), check_event: |_| Ok(()) }
    }
}
