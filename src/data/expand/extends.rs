//! States that extend others.

use super::Written;
use crate::data::error::{Faults, MAX_PROBLEMS};
use crate::data::names::Names;
use crate::data::node::{Node, Value};
use crate::names::nearest;

const MAX_CHAIN: usize = 32;
const MOST_INHERITED: usize = 500_000;
/// A state's children and its former names are its own.
const NOT_INHERITED: [&str; 4] = ["extends", "first", "formerly", "history"];

/// Each state with its key, and with all that it inherits.
pub(super) fn merge_all(
    states: &Written<'_>,
    names: &Names,
    faults: &mut Faults,
) -> Vec<(Node, Node)> {
    let (mut merged, mut inherited) = (Vec::new(), 0);
    for (key, state) in states.values().copied() {
        let may_go_on = faults.len() < MAX_PROBLEMS && inherited <= MOST_INHERITED;
        let bases = if may_go_on { bases_of(&key.key(), states, names) } else { Ok(Vec::new()) };
        let bases =
            bases.map_err(|(link, cause)| faults.push((link.spot, cause))).unwrap_or_default();
        inherited += bases.iter().copied().map(count_values).sum::<usize>();
        if may_go_on && inherited > MOST_INHERITED {
            faults.push((
                key.spot,
                format!("with this one, the states inherit over {MOST_INHERITED} values"),
            ));
        }
        merged.push((key.clone(), bases.into_iter().fold(state.clone(), inherit)));
    }
    merged
}

fn count_values(node: &Node) -> usize {
    let values = node.entries().unwrap_or_default().iter().map(|(_, value)| value);
    1 + values.chain(node.items().unwrap_or_default()).map(count_values).sum::<usize>()
}

/// Nearest first.
fn bases_of<'a>(
    name: &str,
    states: &Written<'a>,
    names: &Names,
) -> Result<Vec<&'a Node>, (&'a Node, String)> {
    let (mut line, mut bases) = (vec![name], Vec::new());
    let mut state = &states[name].1;
    let Some(first_link) = state.get("extends") else { return Ok(bases) };
    while let Some(link) = state.get("extends") {
        let written = link
            .text()
            .ok_or_else(|| (link, "expected a string: the name of a state".to_owned()))?;
        let base = names.data_states.get(written).and_then(Node::text).ok_or_else(|| {
            (
                link,
                format!(
                    "no data file has a state `{written}`{}",
                    nearest(written, states.keys().copied())
                ),
            )
        })?;
        if let Some(start) = line.iter().position(|&seen| seen == base) {
            let round = line[start..].join(" extends ");
            // A state that only leads into the cycle is not at fault.
            return if start == 0 {
                Err((
                    first_link,
                    format!("states extend each other in a cycle: {round} extends {base}"),
                ))
            } else {
                Ok(bases)
            };
        }
        if line.len() == MAX_CHAIN {
            return Err((first_link, format!("a chain of states is over {MAX_CHAIN} long")));
        }
        state = &states[base].1;
        line.push(base);
        bases.push(state);
    }
    Ok(bases)
}

fn inherit(mut state: Node, base: &Node) -> Node {
    let defaults = state.get("params").cloned();
    let Value::Table(own) = &mut state.value else { return state };
    for (key, inherited) in base.entries().unwrap_or_default() {
        let name = &*key.key();
        let mut inherited = inherited.clone();
        if let ("needs", Value::List(needs), Some(defaults)) =
            (name, &mut inherited.value, &defaults)
        {
            needs.retain(|it| defaults.get(&it.key()).is_none());
        }
        let Some((_, value)) = own.iter_mut().find(|(it, _)| it.key() == name) else {
            own.extend((!NOT_INHERITED.contains(&name)).then(|| (key.clone(), inherited)));
            continue;
        };
        match (name, &mut value.value, inherited.value) {
            ("rules" | "on_leave", Value::List(own), Value::List(more)) => own.extend(more),
            ("needs", Value::List(own), Value::List(more)) => *own = overlay(more, own, |it| it),
            ("tasks" | "params" | "variables", Value::Table(own), Value::Table(more)) => {
                *own = overlay(more, own, |(key, _)| key)
            }
            _ => {}
        }
    }
    state
}

/// The base's items keep their order, because a default may read the names before it.
fn overlay<T: Clone>(mut base: Vec<T>, own: &[T], key: impl Fn(&T) -> &Node) -> Vec<T> {
    let places = std::collections::BTreeMap::from_iter(
        base.iter().enumerate().map(|(at, it)| (key(it).key().into_owned(), at)),
    );
    for item in own {
        match places.get(&*key(item).key()) {
            Some(&at) => base[at] = item.clone(),
            None => base.push(item.clone()),
        }
    }
    base
}
