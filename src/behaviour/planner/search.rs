//! Finding the cheapest plan, a few nodes at a time.
//!
//! It is A* over predicted states. Two things keep it small, and neither can lose the cheapest plan:
//!
//! - The estimate never exceeds the true cost.
//! - From each state it tries only a *strong stubborn set* of actions: those that lead to one unmet need of the goal,
//!   and those that could get in their way. So of all the orders of actions that do not touch each other, it tries one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::facts::{Effect, Need};
use super::problem::{Problem, first_unmet};

const NONE: u32 = u32::MAX;

pub(super) enum Found {
    /// Its actions, and its cost.
    Plan(Vec<usize>, u64),
    NoPlan,
}

struct Node {
    cost: u64,
    hash: u64,
    parent: u32,
    action: u32,
    /// An earlier node with the same hash.
    twin: u32,
    /// A cheaper way to its state has been found.
    is_outdone: bool,
}

pub(super) struct Search {
    goal: usize,
    is_banned: Vec<bool>,
    /// For each need of the goal, no more than the least that it costs to meet.
    prices: Vec<Price>,
    nodes: Vec<Node>,
    /// The state of each node, one after another.
    states: Vec<u8>,
    latest_by_hash: FxHashMap<u64, u32>,
    /// By cost with the estimate, then by the estimate alone, then oldest first.
    open: BinaryHeap<Reverse<(u64, u64, u32)>>,
    /// How many nodes it has looked at.
    pub(super) work: u32,
    stubborn: Stubborn,
}

/// What one step towards a need costs at the least, and how far the longest step goes.
#[derive(Clone, Copy)]
struct Price {
    cost: u64,
    stride: u8,
}

/// A state's hash is the sum of these, so an effect changes it with no look at the other facts.
fn hash_of(fact: usize, value: u8) -> u64 {
    let mixed = (((fact as u64) << 8 | u64::from(value)) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

impl Search {
    pub(super) fn new(problem: &Problem, goal: usize, start: &[u8], is_banned: Vec<bool>) -> Self {
        let needs = &problem.goals[goal].needs;
        // An action that serves several needs shares its cost among them, or the estimate would count it twice.
        let mut served = vec![0; problem.actions.len()];
        needs
            .iter()
            .flat_map(|&(fact, _)| &problem.facts[fact].writers)
            .for_each(|&(it, _)| served[it] += 1);
        let price = |&(fact, _): &(usize, Need)| {
            let writers =
                problem.facts[fact].writers.iter().filter(|&&(action, _)| !is_banned[action]);
            let stride = |&(_, effect): &(usize, Effect)| match effect {
                Effect::Set(_) => u8::MAX,
                Effect::Add(amount) | Effect::Take(amount) => amount,
            };
            let costs = writers
                .clone()
                .map(|&(action, _)| u64::from(problem.actions[action].cost) / served[action]);
            Price {
                cost: costs.min().unwrap_or(0),
                stride: writers.map(stride).max().unwrap_or(1).max(1),
            }
        };
        let mut search = Self {
            goal,
            prices: needs.iter().map(price).collect(),
            is_banned,
            nodes: Vec::with_capacity(32),
            states: Vec::with_capacity(32 * start.len()),
            latest_by_hash: FxHashMap::with_capacity_and_hasher(32, Default::default()),
            open: BinaryHeap::with_capacity(32),
            work: 0,
            stubborn: Stubborn::new(problem),
        };
        search.states.extend_from_slice(start);
        let hash = start
            .iter()
            .enumerate()
            .fold(0, |sum: u64, (fact, &it)| sum.wrapping_add(hash_of(fact, it)));
        search.add(
            problem,
            Node { cost: 0, hash, parent: NONE, action: NONE, twin: NONE, is_outdone: false },
        );
        search
    }

    /// Goes on until it has an answer, or has looked at `limit` nodes in all. It finishes the node that it is at.
    pub(super) fn run(&mut self, problem: &Problem, limit: u32) -> Option<Found> {
        let (width, goal) = (problem.facts.len(), &problem.goals[self.goal].needs);
        while self.work < limit {
            let Some(Reverse((.., at))) = self.open.pop() else { return Some(Found::NoPlan) };
            let (&Node { cost, hash, is_outdone, .. }, start) =
                (&self.nodes[at as usize], at as usize * width);
            if is_outdone {
                continue;
            }
            let state = &self.states[start..start + width];
            let Some(unmet) = first_unmet(goal, state) else {
                return Some(Found::Plan(self.path_to(at), cost));
            };
            let mut actions = self.stubborn.find(problem, state, unmet, &self.is_banned);
            self.work = self.work.saturating_add(actions.len().max(1) as u32);
            for action in actions.drain(..) {
                let (step, new, mut hash) = (&problem.actions[action], self.states.len(), hash);
                self.states.extend_from_within(start..start + width);
                for &(fact, effect) in &step.effects {
                    let value = &mut self.states[new + fact];
                    hash = hash.wrapping_sub(hash_of(fact, *value));
                    *value = effect.on(*value);
                    hash = hash.wrapping_add(hash_of(fact, *value));
                }
                let (cost, action) = (cost + u64::from(step.cost), action as u32);
                self.add(
                    problem,
                    Node { cost, hash, parent: at, action, twin: NONE, is_outdone: false },
                );
            }
            self.stubborn.applicable = actions;
        }
        None
    }

    /// Keeps a node whose state is the last in `states`, unless that has been reached as cheaply.
    fn add(&mut self, problem: &Problem, mut node: Node) {
        let (width, number) = (problem.facts.len(), self.nodes.len());
        let (earlier, state) = self.states.split_at(number * width);
        let latest = self.latest_by_hash.entry(node.hash).or_insert(NONE);
        let mut twin = *latest;
        while let Some(known) = self.nodes.get_mut(twin as usize) {
            if earlier[twin as usize * width..][..width] == *state {
                if known.cost <= node.cost {
                    return self.states.truncate(number * width);
                }
                known.is_outdone = true;
                break;
            }
            twin = known.twin;
        }
        node.twin = std::mem::replace(latest, number as u32);
        let still_to_pay = |(&(fact, need), price): (&(usize, Need), &Price)| {
            let distance =
                need.least.saturating_sub(state[fact]).max(state[fact].saturating_sub(need.most));
            price.cost * u64::from(distance.div_ceil(price.stride))
        };
        let estimate: u64 =
            problem.goals[self.goal].needs.iter().zip(&self.prices).map(still_to_pay).sum();
        self.open.push(Reverse((node.cost + estimate, estimate, number as u32)));
        self.nodes.push(node);
    }

    fn path_to(&self, end: u32) -> Vec<usize> {
        let back = std::iter::successors(self.nodes.get(end as usize), |it| {
            self.nodes.get(it.parent as usize)
        });
        let mut path =
            Vec::from_iter(back.filter(|it| it.action != NONE).map(|it| it.action as usize));
        path.reverse();
        path
    }
}

/// Room for finding stubborn sets. A mark counts only if it is today's, so nothing needs clearing.
struct Stubborn {
    today: u32,
    actions: Vec<u32>,
    /// For each fact, whether all that read it are in the set, and whether all that write it are.
    facts: Vec<[u32; 2]>,
    to_visit: Vec<usize>,
    applicable: Vec<usize>,
}

impl Stubborn {
    fn new(problem: &Problem) -> Self {
        let (actions, facts) = (vec![0; problem.actions.len()], vec![[0; 2]; problem.facts.len()]);
        Self { today: 0, actions, facts, to_visit: Vec::new(), applicable: Vec::new() }
    }

    fn include(&mut self, action: usize) {
        if std::mem::replace(&mut self.actions[action], self.today) != self.today {
            self.to_visit.push(action);
        }
    }

    /// One of these must come before `need` is met.
    fn include_helpers(&mut self, problem: &Problem, state: &[u8], (fact, need): (usize, Need)) {
        if self.facts[fact][1] != self.today {
            let helpers =
                problem.facts[fact].writers.iter().filter(|(_, it)| it.helps(state[fact], need));
            helpers.for_each(|&(action, _)| self.include(action));
        }
    }

    fn include_writers(&mut self, problem: &Problem, fact: usize) {
        if std::mem::replace(&mut self.facts[fact][1], self.today) != self.today {
            problem.facts[fact].writers.iter().for_each(|&(action, _)| self.include(action));
        }
    }

    /// The actions of the set that can start in `state`, in the order that they were defined.
    fn find(
        &mut self,
        problem: &Problem,
        state: &[u8],
        unmet: (usize, Need),
        is_banned: &[bool],
    ) -> Vec<usize> {
        self.today += 1;
        self.include_helpers(problem, state, unmet);
        while let Some(action) = self.to_visit.pop() {
            let step = &problem.actions[action];
            if is_banned[action] {
                continue;
            }
            if let Some(unmet) = first_unmet(&step.needs, state) {
                self.include_helpers(problem, state, unmet);
                continue;
            }
            self.applicable.push(action);
            // It can be moved ahead of any other action in a plan, unless it changes what that one reads or writes.
            for &(fact, _) in &step.effects {
                self.include_writers(problem, fact);
                if std::mem::replace(&mut self.facts[fact][0], self.today) != self.today {
                    problem.facts[fact].readers.iter().for_each(|&reader| self.include(reader));
                }
            }
        }
        self.applicable.sort_unstable();
        std::mem::take(&mut self.applicable)
    }
}
