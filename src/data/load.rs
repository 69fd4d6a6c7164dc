//! From the text of files to checked definitions, or to everything that is wrong with them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::archetype::Archetypes;
use super::error::{DataError, Problem};
use super::layout::{self, Layout};
use super::names::Names;
use super::node::{Node, Spot};
use super::read::Reading;
use super::script::Script;
use super::source::Source;
use super::state_name::StateName;
use super::{Definitions, accents, dead_rules, state};
use crate::names::nearest;
use crate::{Game, Registry};

pub(super) const MAX_PROBLEMS: usize = 200;
const SECTIONS: [&str; 2] = ["archetypes", "states"];

pub(super) type Faults = Vec<(Option<Spot>, String)>;

pub(super) fn load<G: Game>(sources: Vec<Source>) -> Result<Definitions<G>, DataError> {
    let registry = Registry::<G>::get().map_err(Problem::new)?;
    let roots = parse(&sources)?;
    let mut faults = Faults::new();
    check_sections(&roots, &SECTIONS, &[], &mut faults);
    let [archetypes, states] = SECTIONS.map(|section| gather(&roots, section, &mut faults));

    let mut names = Names::of(registry);
    let can_run_states = registry.state_names().any(|name| name == state::NAME);
    names.add_data_states(&Vec::from_iter(states.values().copied()), &mut faults);
    if let Some((key, _)) = states.values().next().filter(|_| !can_run_states) {
        let cause = "this game cannot run data states until its code has a `register_data!`";
        return Err(describe(vec![(key.spot, cause.to_owned())], &sources, &roots));
    }

    if names.registered("condition", state::IN_BAND).is_none() {
        let cause = "this needs the game's `register_data!` to say where its `alertness` is";
        let uses = states.values().filter_map(|(_, script)| script.get("alertness"));
        faults.extend(uses.map(|node| (node.spot, cause.to_owned())));
    }

    let reading = Reading::new(&names);
    let scripts = states.into_iter().filter_map(|(name, (_, node))| {
        let layout = Layout::of(node);
        let (name, fingerprint) = (name.to_owned(), layout.fingerprint());
        Some((Script { name, layout, fingerprint, ..reading.read(&[node])? }, node))
    });
    let scripts: Vec<(Script<G>, &Node)> = scripts.collect();
    let archetypes =
        archetypes.into_iter().map(|(name, (_, node))| (name.to_owned(), node.clone()));
    let archetypes = Archetypes::check::<G>(archetypes.collect(), &reading);

    faults.extend(reading.into_faults());
    if !faults.is_empty() {
        return Err(describe(faults, &sources, &roots));
    }

    let mut warnings = Faults::new();
    accents::check(archetypes.default_memory().into_iter().chain(&roots), &mut warnings);
    dead_rules::check(&scripts, &mut warnings);
    let warnings = warn(warnings, &sources, &roots);

    let scripts = scripts.into_iter().map(|(script, _)| {
        StateName::define(&script.name);
        layout::remember(&script.name, script.fingerprint, script.filled());
        (script.name.clone(), Arc::new(script))
    });
    let scripts = scripts.collect();
    Ok(Definitions { sources, names, archetypes, scripts, warnings, retired: BTreeMap::new() })
}

pub(super) fn parse(sources: &[Source]) -> Result<Vec<Node>, DataError> {
    let (mut roots, mut problems) = (Vec::new(), Vec::new());
    for (file, source) in sources.iter().enumerate() {
        match source.parse(file) {
            Ok(root) => roots.push(root),
            Err(found) => problems.extend(found),
        }
    }
    if problems.is_empty() { Ok(roots) } else { Err(DataError(problems)) }
}

/// Each file may have the sections `tables`, and the sections `lists`.
pub(super) fn check_sections(roots: &[Node], tables: &[&str], lists: &[&str], faults: &mut Faults) {
    let known = [tables, lists].concat();
    for root in roots {
        let sections = root.entries().unwrap_or_default();
        // An editor empties a file before it writes, and a reload must not take that for an edit.
        if sections.is_empty() {
            faults.push((root.spot, format!("the file has no `{}`", known.join("` and no `"))));
        }
        for (key, section) in sections {
            let name = &*key.key();
            let cause = if name == "$schema" {
                "expected a string: the path or URL of a schema".to_owned()
            } else if !known.contains(&name) {
                format!("there is no section `{name}`{}", nearest(name, known.iter().copied()))
            } else if tables.contains(&name) && section.entries().is_none() {
                "expected a table, from names to definitions".to_owned()
            } else if lists.contains(&name) && section.items().is_none() {
                format!("expected a list: in TOML, start each item with `[[{name}]]`")
            } else {
                continue;
            };
            faults.push((key.spot, cause));
        }
    }
}

/// A section's definitions from every file, each with its key.
pub(super) fn gather<'a>(
    roots: &'a [Node],
    section: &str,
    faults: &mut Faults,
) -> BTreeMap<&'a str, &'a (Node, Node)> {
    let mut definitions = BTreeMap::new();
    for entry in roots.iter().filter_map(|root| root.get(section)?.entries()).flatten() {
        let name = entry.0.text().unwrap_or_default();
        if definitions.insert(name, entry).is_some() {
            faults.push((entry.0.spot, format!("an earlier file defines `{name}` too")));
        }
    }
    definitions
}

/// Logs what does not stop the files from loading, and returns it.
pub(super) fn warn(warnings: Faults, sources: &[Source], roots: &[Node]) -> Vec<Problem> {
    let DataError(warnings) = describe(warnings, sources, roots);
    warnings.iter().for_each(|warning| log::warn!("{warning}"));
    warnings
}

pub(super) fn describe(mut faults: Faults, sources: &[Source], roots: &[Node]) -> DataError {
    faults.sort();
    let is_cut = faults.len() >= MAX_PROBLEMS;
    let problems = faults.into_iter().take(MAX_PROBLEMS).map(|(spot, cause)| {
        let Some(spot) = spot else { return Problem::new(cause) };
        let mut problem = sources[spot.file].problem(spot.offset, cause);
        roots[spot.file].find(&|other| other == spot, &mut problem.key);
        problem
    });
    let note =
        is_cut.then(|| Problem::new(format_args!("the list stops at {MAX_PROBLEMS} problems")));
    DataError(problems.chain(note).collect())
}
