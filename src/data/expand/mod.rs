//! Checking the parameters, bindings and expressions of files, and rewriting them as plain tasks and states.
//!
//! This runs before any definition is read. A call of a tree becomes a copy of it, with each argument that is known
//! on loading put in its place. What is known only later becomes a *hole* in a template, which `values/` fills in.
//! A definition that uses none of this comes out as it went in.

mod calls;
mod cycles;
mod definitions;
mod expression;
mod extends;
mod fit;
mod lookup;
mod signature;
mod sort;
mod special;
mod targets;
mod walk;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use definitions::ExpandedState;
use fit::StateArguments;
use lookup::Id;
use signature::Signature;

use super::error::{Faults, MAX_PROBLEMS};
use super::names::{MADE, Names};
use super::node::{Node, Spot, Value};
use super::read::Reading;
use super::types::Type;
use super::values::{to_datum, to_text};
use crate::behaviour::{BoxedCondition, BoxedScorer};
use crate::save::Kind;
use crate::save::record::Catalog;
use crate::{BoxedState, BoxedTask, Game, Registry};

/// How many values one call may come to, with all that it calls, and how many the calls of a load may.
const MOST_IN_A_CALL: usize = 50_000;
const MOST_IN_ALL: usize = 5_000_000;
/// This bounds every recursion here. A step of a tree takes about three.
const MOST_DEPTH: usize = 200;

/// Each definition by its name, with its key.
type Written<'a> = BTreeMap<&'a str, &'a (Node, Node)>;

#[derive(Default)]
pub(super) struct Expanded {
    pub(super) states: Vec<ExpandedState>,
    /// Each with its key.
    pub(super) trees: Vec<(Node, Node)>,
    pub(super) archetypes: BTreeMap<String, Node>,
    pub(super) faults: Faults,
    pub(super) warnings: Faults,
    /// Compiling reports any cycle that it can see, so this is for after that.
    pub(super) cycle: Option<(Option<Spot>, String)>,
    /// It met a limit, and its definitions are not worth reading.
    pub(super) is_cut_short: bool,
}

/// All that depends on the game's types, so that the rest is compiled once.
pub(super) struct GameTypes {
    catalog: &'static Catalog,
    memory: Type,
    event: Type,
    /// A name that has been registered twice has two.
    of_owner: BTreeMap<&'static str, Vec<Type>>,
    /// A task, a state, a condition and a scorer.
    records: [Type; 4],
    /// Reads a record for the sake of its faults.
    try_reading: fn(Kind, &Node, &Reading<'_>),
}

impl GameTypes {
    fn record(&self, kind: Kind) -> Type {
        let position = [Kind::Task, Kind::State, Kind::Condition].iter().position(|&it| it == kind);
        self.records[position.unwrap_or(3)].clone()
    }

    pub(super) fn of<G: Game>(registry: &'static Registry<G>) -> Self {
        let of_owner =
            registry.values().map(|(name, all)| (name, all.iter().map(|it| it.kind()).collect()));
        Self {
            catalog: &registry.catalog,
            memory: Type::of::<G::Memory>(),
            event: Type::of::<G::Event>(),
            of_owner: of_owner.collect(),
            records: [
                Type::of::<BoxedTask<G>>(),
                Type::of::<BoxedState<G>>(),
                Type::of::<BoxedCondition<G>>(),
                Type::of::<BoxedScorer<G>>(),
            ],
            try_reading: |kind, node, reading| match kind {
                Kind::Task => drop(reading.read::<BoxedTask<G>>(&[node])),
                Kind::State => drop(reading.read::<BoxedState<G>>(&[node])),
                Kind::Condition => drop(reading.read::<BoxedCondition<G>>(&[node])),
                _ => drop(reading.read::<BoxedScorer<G>>(&[node])),
            },
        }
    }
}

pub(super) fn expand(
    game: &GameTypes,
    names: &Names,
    states: &Written<'_>,
    trees: &Written<'_>,
    archetypes: &BTreeMap<String, Node>,
) -> Expanded {
    let mut faults = Faults::new();
    let states = extends::merge_all(states, names, &mut faults);
    let standing = states
        .iter()
        .filter_map(|(_, state)| state.get("standing")?.items())
        .flatten()
        .filter_map(Node::text)
        .collect();
    let mut expander = Expander {
        game,
        names,
        states: states.iter().map(|entry| Signature::entry(entry, &mut faults)).collect(),
        trees: trees.values().map(|entry| Signature::entry(entry, &mut faults)).collect(),
        faults: faults.into_iter().collect(),
        warnings: BTreeSet::new(),
        holes: Vec::new(),
        calls: Vec::new(),
        in_scope: Vec::new(),
        tree: None,
        tree_calls: BTreeMap::new(),
        standing,
        use_of: None,
        used: BTreeSet::new(),
        last_id: 0,
        state_arguments: StateArguments::default(),
        is_trial: false,
        is_strict: false,
        work: Work::default(),
    };
    let trees = trees.iter().map(|(name, (key, _))| (key.clone(), expander.tree(name))).collect();
    let states = states.iter().map(|(key, _)| expander.state(key)).collect();
    let archetypes =
        archetypes.iter().map(|(name, node)| (name.clone(), expander.archetype(node))).collect();
    expander.check_state_arguments();
    expander.warn_of_names();
    let is_cut_short = expander.is_stopped();
    Expanded {
        states,
        trees,
        archetypes,
        faults: Vec::from_iter(expander.faults),
        warnings: Vec::from_iter(expander.warnings),
        is_cut_short,
        cycle: cycles::find(expander.tree_calls),
    }
}

struct Expander<'a> {
    game: &'a GameTypes,
    names: &'a Names,
    states: BTreeMap<&'a str, Signature<'a>>,
    trees: BTreeMap<&'a str, Signature<'a>>,
    faults: BTreeSet<(Option<Spot>, String)>,
    warnings: BTreeSet<(Option<Spot>, String)>,
    /// Those made so far in the innermost record.
    holes: Vec<Option<Spot>>,
    /// Where each tree that is being copied is called, outermost first.
    calls: Vec<Option<Spot>>,
    /// What those trees and their loops declare, outermost first: an agent finds the last of a name.
    in_scope: Vec<(&'a str, Id)>,
    /// The tree whose definition this is in.
    tree: Option<&'a str>,
    tree_calls: cycles::Calls<'a>,
    /// The subsystems that any state makes standing, which they then stay.
    standing: BTreeSet<&'a str>,
    /// The state and parameter whose use an argument is being checked against.
    use_of: Option<(&'a str, &'a str)>,
    /// Where each name that something reads is declared.
    used: BTreeSet<Option<Spot>>,
    last_id: Id,
    state_arguments: StateArguments<'a>,
    /// What is made now is thrown away: only its faults matter.
    is_trial: bool,
    /// Nothing will read what is made now before an agent does, so its literals are checked here.
    is_strict: bool,
    work: Work,
}

#[derive(Default)]
struct Work {
    depth: usize,
    in_call: usize,
    in_all: usize,
    is_over: bool,
}

impl Expander<'_> {
    fn fault(&mut self, spot: Option<Spot>, cause: impl ToString) {
        if !self.is_stopped() {
            let why =
                self.use_of.map(|(state, name)| format!(", going by how `{state}` uses `${name}`"));
            self.faults.insert((spot, cause.to_string() + &why.unwrap_or_default()));
        }
    }

    fn warn(&mut self, spot: Option<Spot>, cause: String) {
        if self.warnings.len() < MAX_PROBLEMS {
            self.warnings.insert((spot, cause));
        }
    }

    fn is_stopped(&self) -> bool {
        self.work.is_over || self.faults.len() >= MAX_PROBLEMS
    }

    fn stop(&mut self, spot: Option<Spot>, cause: String) {
        self.fault(self.calls.first().map_or(spot, |&outermost| outermost), cause);
        self.work.is_over = true;
    }

    fn spend(&mut self, values: usize, spot: Option<Spot>) {
        let work = &mut self.work;
        (work.in_call, work.in_all) = (work.in_call + values, work.in_all + values);
        if work.in_call > MOST_IN_A_CALL {
            self.stop(
                spot,
                format!(
                    "with its parameters filled in, this comes to over {MOST_IN_A_CALL} values"
                ),
            );
        } else if work.in_all > MOST_IN_ALL {
            self.stop(
                spot,
                format!(
                    "with their parameters filled in, the files come to over {MOST_IN_ALL} values"
                ),
            );
        }
    }

    /// Does `work` one level further in, unless a limit has been met.
    fn deeper<T>(&mut self, spot: Option<Spot>, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        // What a file spells out is bounded by its size.
        if self.calls.is_empty() && !self.is_trial {
            self.work.in_call = 0;
        } else {
            self.spend(1, spot);
        }
        if self.work.depth == MOST_DEPTH {
            self.stop(
                spot,
                format!(
                    "with its parameters filled in, this is nested over {MOST_DEPTH} values deep"
                ),
            );
        }
        if self.is_stopped() {
            return None;
        }
        self.work.depth += 1;
        let result = work(self);
        self.work.depth -= 1;
        Some(result)
    }

    /// The text of a value that has holes.
    fn template(&mut self, node: &Node, spot: Option<Spot>) -> Node {
        const BYTES_PER_VALUE: usize = 64;
        let written =
            to_text(&to_datum(node)).map_err(|cause| self.fault(spot, cause)).unwrap_or_default();
        self.spend(written.len() / BYTES_PER_VALUE, spot);
        At(spot).text(&written)
    }
}

/// Makes nodes whose faults are shown at one spot.
#[derive(Clone, Copy)]
struct At(Option<Spot>);

impl At {
    fn node(self, value: Value) -> Node {
        Node { spot: self.0.or(Node::made(Value::Null).spot), value }
    }

    fn text(self, text: &str) -> Node {
        self.node(Value::Text(text.to_owned()))
    }

    fn table<'k>(self, entries: impl IntoIterator<Item = (&'k str, Node)>) -> Node {
        self.node(Value::Table(
            entries.into_iter().map(|(key, value)| (self.text(key), value)).collect(),
        ))
    }

    /// One of the library's types, under a name that no type of the game can hide.
    fn record(self, name: &str, parameters: Node) -> Node {
        self.table([(&*format!("{MADE}{name}"), parameters)])
    }
}

/// A copy of `node` with `change` made to each item or value, which gets its position or its key.
fn map_parts<'a>(
    node: &'a Node,
    mut change: impl FnMut(usize, Option<&'a Node>, &'a Node) -> Node,
) -> Node {
    let value = match &node.value {
        Value::List(items) => {
            Value::List(items.iter().enumerate().map(|(at, it)| change(at, None, it)).collect())
        }
        Value::Table(entries) => Value::Table(
            entries
                .iter()
                .enumerate()
                .map(|(at, (key, it))| (key.clone(), change(at, Some(key), it)))
                .collect(),
        ),
        other => other.clone(),
    };
    Node { value, spot: node.spot }
}
