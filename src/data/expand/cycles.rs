//! Cycles among trees that compiling cannot see, because they pass through a template or a `Set`.

use std::collections::BTreeMap;

use crate::data::node::Spot;

/// For each tree, the trees that it calls by name, and where.
pub(super) type Calls<'a> = BTreeMap<&'a str, BTreeMap<&'a str, Option<Spot>>>;

pub(super) fn find(mut calls: Calls<'_>) -> Option<(Option<Spot>, String)> {
    // A tree leaves `calls` once it is known to lead to no cycle.
    while let Some((&start, _)) = calls.first_key_value() {
        let (mut line, mut places) = (vec![start], BTreeMap::from([(start, 0)]));
        while let Some(&tree) = line.last() {
            let Some((next, spot)) = calls.get_mut(tree).and_then(BTreeMap::pop_first) else {
                calls.remove(tree);
                places.remove(tree);
                line.pop();
                continue;
            };
            if let Some(&at) = places.get(next) {
                return Some((
                    spot,
                    format!(
                        "trees use each other in a cycle: {} -> {next}",
                        line[at..].join(" -> ")
                    ),
                ));
            }
            places.insert(next, line.len());
            line.push(next);
        }
    }
    None
}
