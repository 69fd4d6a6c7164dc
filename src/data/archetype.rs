//! Archetypes: named values for memory and a first state, each perhaps extending another.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::capture::capture;
use super::error::{DataError, Problem};
use super::names::Names;
use super::node::{Node, Value};
use super::read::{Layers, Reading};
use crate::names::nearest;
use crate::{BoxedState, Game, save};

const MAX_CHAIN: usize = 32;

/// The keys of an archetype. Its values are read later, over those that it extends.
#[derive(Deserialize)]
#[expect(dead_code, reason = "reading it checks the keys")]
struct Keys {
    extends: Option<IgnoredAny>,
    state: Option<IgnoredAny>,
    memory: Option<IgnoredAny>,
}

/// Archetypes as they were written. Each mind is read from them afresh, so none shares anything.
#[derive(Clone, Default)]
pub(super) struct Archetypes {
    pub(super) written: BTreeMap<String, Node>,
    pub(super) default_memory: Option<Node>,
    /// Archetypes whose memory comes out the same if serde is left to fill in the fields that they
    /// do not mention. With `#[serde(default)]` on the memory those never pass through serde, so
    /// they keep what a round trip would lose.
    self_filling: BTreeSet<String>,
}

impl Archetypes {
    /// Takes the archetypes, and reports whatever is wrong with any of them.
    pub(super) fn check<G: Game>(written: BTreeMap<String, Node>, reading: &Reading) -> Self {
        let default_memory = capture(&G::Memory::default()).map_err(|cause| {
            if let Some(memory) = written.values().find_map(|node| node.get("memory")) {
                let cause = format_args!("the game's default memory cannot be overridden: {cause}");
                reading.report(memory.spot, cause);
            }
        });
        let default_memory = default_memory.ok();
        let mut self_filling = BTreeSet::new();
        for (name, node) in written.iter().take_while(|_| !reading.is_full()) {
            reading.read::<Keys>(&[node]);
            let chain = chain_from(node, &written, reading);
            reading.read::<BoxedState<G>>(&layers(&chain, "state", None));
            let memory =
                reading.read::<G::Memory>(&layers(&chain, "memory", default_memory.as_ref()));
            let (Some(memory), Some(default)) = (memory, &default_memory) else { continue };
            let part = mentioned(default, &chain);
            let filled = reading.try_aside::<G::Memory>(&layers(&chain, "memory", Some(&part)));
            if filled.is_some_and(|filled| is_same(&filled, &memory)) {
                self_filling.insert(name.clone());
            }
        }
        Self { written, default_memory, self_filling }
    }

    /// Reads an archetype's `key` over `default`. It is `None` if no archetype in the chain has it.
    pub(super) fn build<T: DeserializeOwned>(
        &self,
        name: &str,
        key: &str,
        default: Option<&Node>,
        names: &Names,
    ) -> Result<Option<T>, DataError> {
        let unknown = || Problem::new(unknown_archetype(name, &self.written));
        let reading = Reading::new(names);
        let chain =
            chain_from(self.written.get(name).ok_or_else(unknown)?, &self.written, &reading);
        let part =
            default.filter(|_| self.self_filling.contains(name)).map(|it| mentioned(it, &chain));
        let value = reading.read(&layers(&chain, key, part.as_ref().or(default)));
        match reading.into_faults().pop_first() {
            Some((_, cause)) => {
                Err(Problem::new(format_args!("the archetype `{name}`: {cause}")).into())
            }
            None => Ok(value),
        }
    }
}

/// The default memory, less the fields that no archetype in `chain` mentions.
fn mentioned(default: &Node, chain: &[&Node]) -> Node {
    let Some(fields) = default.entries() else { return default.clone() };
    let written = chain.iter().filter_map(|archetype| archetype.get("memory")?.entries());
    let keys: BTreeSet<_> = written.flatten().map(|(key, _)| key.key()).collect();
    let kept = fields.iter().filter(|(key, _)| keys.contains(&key.key()));
    Node::unwritten(Value::Table(kept.cloned().collect()))
}

fn is_same(one: &dyn erased_serde::Serialize, other: &dyn erased_serde::Serialize) -> bool {
    save::digest(one).is_ok_and(|one| save::digest(other).is_ok_and(|other| one == other))
}

pub(super) fn unknown_archetype<T>(name: &str, known: &BTreeMap<String, T>) -> String {
    format!("there is no archetype `{name}`{}", nearest(name, known.keys().map(String::as_str)))
}

/// `node`, and then each archetype that it extends. If the chain breaks, that is reported, and what
/// is read next may lack keys.
pub(super) fn chain_from<'a>(
    node: &'a Node,
    archetypes: &'a BTreeMap<String, Node>,
    reading: &Reading,
) -> Vec<&'a Node> {
    let (mut names, mut chain) = (Vec::new(), vec![node]);
    let fault = loop {
        let Some(link) = chain[chain.len() - 1].get("extends") else { break None };
        let Some(base) = link.text() else {
            break Some((link, "expected a string: the name of an archetype".to_owned()));
        };
        if let Some(start) = names.iter().position(|&seen| seen == base) {
            break Some(cycle(&mut names[start..], archetypes));
        }
        if chain.len() == MAX_CHAIN {
            let cause = format!("a chain of archetypes is over {MAX_CHAIN} long");
            break Some((node.get("extends").unwrap_or(link), cause));
        }
        let Some(next) = archetypes.get(base) else {
            break Some((link, unknown_archetype(base, archetypes)));
        };
        chain.push(next);
        names.push(base);
    };
    reading.may_lack_keys.set(fault.is_some());
    fault.into_iter().for_each(|(at, cause)| reading.report(at.spot, cause));
    chain
}

/// The same report from whichever of its members it was found.
fn cycle<'a>(members: &mut [&str], archetypes: &'a BTreeMap<String, Node>) -> (&'a Node, String) {
    members.rotate_left((0..members.len()).min_by_key(|&at| members[at]).unwrap_or(0));
    let (first, round) = (&archetypes[members[0]], members.join(" extends "));
    let cause = format!("archetypes extend each other in a cycle: {round} extends {}", members[0]);
    (first.get("extends").unwrap_or(first), cause)
}

/// Empty if no archetype in the chain has `key`.
fn layers<'a>(chain: &[&'a Node], key: &str, default: Option<&'a Node>) -> Layers<'a> {
    let written = chain.iter().rev().filter_map(|archetype| archetype.get(key));
    default.filter(|_| written.clone().next().is_some()).into_iter().chain(written).collect()
}
