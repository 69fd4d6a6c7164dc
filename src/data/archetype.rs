//! Archetypes: named values for memory and a first state, each perhaps extending another.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::error::{DataError, Problem};
use super::names::Names;
use super::node::Node;
use super::read::{Layers, Reading};
use crate::registry::nearest;
use crate::{BoxedState, Game};

const MAX_CHAIN: usize = 32;

/// The keys of an archetype. Its values are read later, over those that it extends.
#[derive(Deserialize)]
#[expect(dead_code, reason = "reading it checks the keys")]
struct Keys {
    extends: Option<String>,
    state: Option<IgnoredAny>,
    memory: Option<IgnoredAny>,
}

/// Archetypes as they were written. Each mind is read from them afresh, so none shares anything.
#[derive(Clone, Default)]
pub(super) struct Archetypes {
    written: BTreeMap<String, Node>,
    /// `None` if it cannot be held as nodes. Memory is then only all given or all default.
    default_memory: Option<Node>,
}

impl Archetypes {
    /// Takes the archetypes, and reports whatever is wrong with any of them.
    pub(super) fn check<G: Game>(written: BTreeMap<String, Node>, reading: &Reading) -> Self {
        let this = Self { written, default_memory: Node::of_default(&G::Memory::default()).ok() };
        for (name, node) in this.written.iter().take_while(|_| !reading.is_full()) {
            reading.read::<Keys>(&[node]);
            match this.chain(name) {
                Ok(chain) => {
                    reading.read::<BoxedState<G>>(&layers(&chain, "state", None));
                    reading.read::<G::Memory>(&layers(
                        &chain,
                        "memory",
                        this.default_memory.as_ref(),
                    ));
                }
                Err((at, cause)) => reading.report(at.spot, cause),
            }
        }
        this
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.written.keys().map(String::as_str)
    }

    pub(super) fn state<G: Game>(
        &self,
        name: &str,
        names: &Names,
    ) -> Result<BoxedState<G>, DataError> {
        let lacking =
            || Problem::new(format_args!("the archetype `{name}` has no `state` to start in"));
        Ok(self.build(name, "state", None, names)?.ok_or_else(lacking)?)
    }

    pub(super) fn memory<G: Game>(
        &self,
        name: &str,
        names: &Names,
    ) -> Result<G::Memory, DataError> {
        Ok(self.build(name, "memory", self.default_memory.as_ref(), names)?.unwrap_or_default())
    }

    /// It is `None` if no archetype in the chain has `key`.
    fn build<T: DeserializeOwned>(
        &self,
        name: &str,
        key: &str,
        default: Option<&Node>,
        names: &Names,
    ) -> Result<Option<T>, DataError> {
        if !self.written.contains_key(name) {
            return Err(Problem::new(self.unknown(name)).into());
        }
        let chain = self.chain(name).map_err(|(_, cause)| Problem::new(cause))?;
        let reading = Reading::new(names);
        let value = reading.read(&layers(&chain, key, default));
        match reading.into_faults().pop_first() {
            Some((_, cause)) => {
                Err(Problem::new(format_args!("the archetype `{name}`: {cause}")).into())
            }
            None => Ok(value),
        }
    }

    fn unknown(&self, name: &str) -> String {
        format!("there is no archetype `{name}`{}", nearest(name, self.names()))
    }

    /// The archetype `name`, which exists, and then each that it extends.
    fn chain(&self, name: &str) -> Result<Vec<&Node>, (&Node, String)> {
        let (mut names, mut chain) = (vec![name], vec![&self.written[name]]);
        while let Some(link) = chain[chain.len() - 1].get("extends")
            && let Some(base) = link.text()
        {
            if let Some(start) = names.iter().position(|&seen| seen == base) {
                return Err(self.cycle(&mut names[start..]));
            }
            if chain.len() == MAX_CHAIN {
                let cause = format!("a chain of archetypes is over {MAX_CHAIN} long");
                return Err((chain[0].get("extends").unwrap_or(link), cause));
            }
            chain.push(self.written.get(base).ok_or_else(|| (link, self.unknown(base)))?);
            names.push(base);
        }
        Ok(chain)
    }

    /// The same report from whichever of its members it was found.
    fn cycle(&self, members: &mut [&str]) -> (&Node, String) {
        members.rotate_left((0..members.len()).min_by_key(|&at| members[at]).unwrap_or(0));
        let (first, round) = (&self.written[members[0]], members.join(" extends "));
        let cause =
            format!("archetypes extend each other in a cycle: {round} extends {}", members[0]);
        (first.get("extends").unwrap_or(first), cause)
    }
}

/// Empty if no archetype in the chain has `key`.
fn layers<'a>(chain: &[&'a Node], key: &str, default: Option<&'a Node>) -> Layers<'a> {
    let written = chain.iter().rev().filter_map(|archetype| archetype.get(key));
    default.filter(|_| written.clone().next().is_some()).into_iter().chain(written).collect()
}
