//! The `[trees]` of data files, and the plans that they and the states' lists of tasks compile to.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::error::Faults;
use super::lists::Lists;
use super::node::Node;
use super::read::Reading;
use super::script::Script;
use crate::behaviour::tree::{Library, LibraryBuilder};
use crate::{BoxedTask, Game, Registry};

/// A tree as a file has it. `expand/` has dealt with the keys that are ignored here.
#[derive(Deserialize)]
#[serde(bound = "")]
pub(super) struct WrittenTree<G: Game> {
    task: BoxedTask<G>,
    #[serde(default)]
    formerly: Vec<String>,
    #[serde(default, rename = "needs")]
    _needs: IgnoredAny,
    #[serde(default, rename = "params")]
    _params: IgnoredAny,
    #[serde(default, rename = "variables")]
    _variables: IgnoredAny,
}

/// By name, each with its key in its file.
pub(super) type Trees<'a, G> = BTreeMap<&'a str, (WrittenTree<G>, &'a Node)>;

pub(super) fn read<'a, G: Game>(
    written: &'a [(Node, Node)],
    reading: &Reading<'_>,
) -> Trees<'a, G> {
    written
        .iter()
        .filter_map(|(key, node)| Some((key.text()?, (reading.read(&[node])?, key))))
        .collect()
}

/// Compiles every tree and list, and gives each state its lists.
pub(super) fn compile<G: Game>(
    registry: &Registry<G>,
    trees: &Trees<'_, G>,
    states: &mut [(Script<G>, &Node)],
    faults: &mut Faults,
    warnings: &mut Faults,
) -> Library<G> {
    let mut by_any_name = BTreeMap::new();
    for (&name, (tree, _)) in trees {
        by_any_name.extend(
            tree.formerly
                .iter()
                .map(String::as_str)
                .chain([name])
                .map(|it| (it, (name, &tree.task))),
        );
    }
    let mut builder = LibraryBuilder::new(registry, by_any_name);
    for (name, (tree, key)) in trees {
        match builder.add_tree(name, &tree.formerly) {
            Ok(found) => warnings.extend(found.into_iter().map(|warning| (key.spot, warning))),
            Err(fault) => faults.push((key.spot, format!("this tree cannot run, because {fault}"))),
        }
        if builder.is_full() {
            return Library::default();
        }
    }
    for (script, node) in states {
        let mut lists = Vec::new();
        for (known, tasks) in &script.tasks {
            let subsystem = known.subsystem;
            let spot =
                node.get("tasks").and_then(|it| it.get(subsystem.name())).and_then(|it| it.spot);
            // No tree can have a name with an `@`.
            let name_in = |state: &String| format!("{}@{state}", subsystem.name());
            match builder.add_list(
                &name_in(&script.name),
                &Vec::from_iter(script.formerly.iter().map(name_in)),
                tasks,
            ) {
                Ok((list, found)) => {
                    warnings.extend(found.into_iter().map(|warning| (spot, warning)));
                    lists.push((subsystem, list));
                }
                Err(fault) => {
                    faults.push((spot, format!("these tasks cannot run, because {fault}")))
                }
            }
            if builder.is_full() {
                return Library::default();
            }
        }
        script.lists = Lists::new(
            lists,
            script.standing.iter().map(|known| known.subsystem),
            script.names.as_ref().map(|&(_, hash)| hash),
        );
    }
    builder.finish()
}
