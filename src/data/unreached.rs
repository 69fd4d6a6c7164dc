//! Finding the data states that no agent can come to be in, going by the files.

use std::collections::BTreeSet;

use super::error::Faults;
use super::names::Names;
use super::node::{Node, Value};
use super::source::Files;

/// The keys of a state, and of its rules, whose values are states or may hold one as a parameter.
const LINKS: [&str; 5] = ["first", "parent", "extends", "params", "variables"];
const CHANGES: [&str; 3] = ["push", "switch", "reset"];
const TASKS: [&str; 2] = ["tasks", "on_leave"];

/// Agents start from the archetypes, and from any state that a node of `starts` names.
pub(super) fn check<'a>(
    files: &Files<'_>,
    names: &Names,
    starts: impl IntoIterator<Item = &'a Node>,
) -> Faults {
    let section = |name| files.gather(name, &mut Faults::new());
    let mut search = Search { names, reached: BTreeSet::new(), unvisited: Vec::new() };
    starts.into_iter().for_each(|node| search.follow(node, false));
    for (_, archetype) in section("archetypes").into_values() {
        values(archetype, &["state", "memory"]).for_each(|node| search.follow(node, false));
    }
    // Rust code can run any tree.
    for (_, tree) in section("trees").into_values() {
        values(tree, &["task", "params", "variables"]).for_each(|node| search.follow(node, true));
    }

    let states = section("states");
    while let Some(name) = search.unvisited.pop() {
        let Some((_, state)) = states.get(name) else { continue };
        let rules = state.get("rules").and_then(Node::items).unwrap_or_default();
        let changes = rules.iter().flat_map(|rule| values(rule, &CHANGES));
        values(state, &LINKS).chain(changes).for_each(|node| search.follow(node, false));
        values(state, &TASKS).for_each(|node| search.follow(node, true));
    }

    let unreached = states.iter().filter(|(name, _)| !search.reached.contains(*name));
    let cause = |name| {
        format!(
            "nothing reaches the state `{name}`: no archetype starts in it, and no state that is \
             reached leads to it. If Rust code enters it, give its name to `Definitions::check`"
        )
    };
    unreached.map(|(name, (key, _))| (key.spot, cause(name))).collect()
}

fn values<'a>(table: &'a Node, keys: &[&str]) -> impl Iterator<Item = &'a Node> {
    keys.iter().filter_map(|key| table.get(key))
}

struct Search<'a> {
    names: &'a Names,
    reached: BTreeSet<&'a str>,
    unvisited: Vec<&'a str>,
}

impl Search<'_> {
    /// Reaches each state that is named anywhere in `node`. A game's own type may hold a state in
    /// any field, and a missed warning does less harm than a false one.
    fn follow(&mut self, node: &Node, is_among_tasks: bool) {
        match &node.value {
            Value::Text(text) if is_among_tasks && self.names.find("task", text).is_some() => {}
            Value::Text(text) => {
                let state = self.names.data_states.get(text).and_then(Node::text);
                self.unvisited.extend(state.filter(|state| self.reached.insert(state)));
            }
            Value::List(items) => items.iter().for_each(|it| self.follow(it, is_among_tasks)),
            Value::Table(entries) => {
                let nodes = entries.iter().flat_map(|(key, value)| [key, value]);
                nodes.for_each(|it| self.follow(it, is_among_tasks));
            }
            _ => {}
        }
    }
}
