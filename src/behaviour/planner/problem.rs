//! A definition with numbers in place of names, and what can be told of it with no search. Nothing here is generic.

use std::collections::{BTreeMap, BTreeSet};

use super::definition::Rules;
use super::facts::{Effect, Need};
use crate::kept_name::KeptName;
use crate::names::nearest;

/// A node of a search takes a byte for each.
const MOST_FACTS: usize = 1024;

pub(super) type Needs = [(usize, Need)];

/// An action or a goal.
pub(super) struct Step {
    pub(super) name: KeptName,
    pub(super) needs: Box<Needs>,
    pub(super) effects: Box<[(usize, Effect)]>,
    pub(super) cost: u32,
}

#[derive(Default)]
pub(super) struct Fact {
    name: String,
    is_flag: bool,
    /// The actions that change it, and those that need something of it.
    pub(super) writers: Vec<(usize, Effect)>,
    pub(super) readers: Vec<usize>,
}

pub(super) struct Problem {
    pub(super) facts: Vec<Fact>,
    pub(super) actions: Vec<Step>,
    pub(super) goals: Vec<Step>,
    by_name: BTreeMap<String, usize>,
}

/// The first of `needs` that `state` does not meet.
#[inline]
pub(super) fn first_unmet(needs: &Needs, state: &[u8]) -> Option<(usize, Need)> {
    needs.iter().copied().find(|&(fact, need)| !need.is_met_by(state[fact]))
}

impl Problem {
    pub(super) fn new(
        flags: &[&String],
        counts: &[&String],
        actions: &[&Rules],
        goals: &[&Rules],
    ) -> Result<Self, String> {
        let all =
            flags.iter().map(|name| (name, true)).chain(counts.iter().map(|name| (name, false)));
        let facts = Vec::from_iter(all.map(|(&name, is_flag)| Fact {
            name: name.clone(),
            is_flag,
            ..Fact::default()
        }));
        if facts.len() > MOST_FACTS {
            return Err(format!(
                "a planner has at most {MOST_FACTS} facts and counts, not {}",
                facts.len()
            ));
        }
        let mut numbers = BTreeMap::new();
        for (number, fact) in facts.iter().enumerate() {
            if numbers.insert(&*fact.name, number).is_some() {
                return Err(format!("`{}` is both a fact and a count", fact.name));
            }
        }
        let steps = |all: &[&Rules], what| -> Result<Vec<Step>, String> {
            let mut names = BTreeSet::new();
            let step = |rules: &&Rules| match rules.name.as_str() {
                name if !names.insert(name.to_owned()) => {
                    Err(format!("two {what}s are called `{name}`"))
                }
                name => Step::new(rules, &numbers, flags.len())
                    .map_err(|cause| format!("the {what} `{name}` {cause}")),
            };
            all.iter().map(step).collect()
        };
        let (actions, goals) = (steps(actions, "action")?, steps(goals, "goal")?);
        let mut problem = Self { facts, actions, goals, by_name: BTreeMap::new() };
        for (number, action) in problem.actions.iter().enumerate() {
            action.needs.iter().for_each(|&(fact, _)| problem.facts[fact].readers.push(number));
            action
                .effects
                .iter()
                .for_each(|&(fact, it)| problem.facts[fact].writers.push((number, it)));
            problem.by_name.insert(action.name.as_str().to_owned(), number);
        }
        Ok(problem)
    }

    pub(super) fn action(&self, name: &KeptName) -> Option<usize> {
        self.by_name.get(name.as_str()).copied()
    }

    /// One that a patch has removed has none.
    pub(super) fn effects_of(&self, action: &KeptName) -> &[(usize, Effect)] {
        self.action(action).map_or(&[], |action| &self.actions[action].effects)
    }

    pub(super) fn goal(&self, name: &KeptName) -> Option<usize> {
        self.goals.iter().position(|goal| goal.name == *name)
    }

    /// Such as `logs >= 2`.
    pub(super) fn describe(&self, (fact, need): (usize, Need)) -> String {
        let Fact { name, is_flag, .. } = &self.facts[fact];
        match need.to_string() {
            _ if *is_flag => format!("{name} = {}", need.least > 0),
            range if range.starts_with(['<', '>']) => format!("{name} {range}"),
            values => format!("{name} = {values}"),
        }
    }

    /// The needs of `goal` that no actions can meet from `state`, even if none undoes another's work. After them
    /// come those of the actions that would have helped. If it is empty, there may yet be no plan.
    pub(super) fn out_of_reach(
        &self,
        goal: usize,
        state: &[u8],
        is_banned: &[bool],
    ) -> Vec<(usize, Need)> {
        // The least and the most that each fact may come to.
        let mut spans = Vec::from_iter(state.iter().map(|&value| (value, value)));
        let is_out = |spans: &[(u8, u8)], &(fact, need): &(usize, Need)| {
            need.most < spans[fact].0 || spans[fact].1 < need.least
        };
        let (goal, mut is_spent) = (&self.goals[goal].needs, is_banned.to_vec());
        let mut to_try = Vec::from_iter((0..self.actions.len()).rev());
        while let Some(action) = to_try.pop() {
            let Step { needs, effects, .. } = &self.actions[action];
            if is_spent[action] || needs.iter().any(|need| is_out(&spans, need)) {
                continue;
            }
            is_spent[action] = true;
            for &(fact, effect) in effects {
                let (least, most) = spans[fact];
                spans[fact] = match effect {
                    Effect::Set(value) => (least.min(value), most.max(value)),
                    Effect::Add(_) => (least, u8::MAX),
                    Effect::Take(_) => (0, most),
                };
                to_try.extend(
                    self.facts[fact].readers.iter().filter(|_| spans[fact] != (least, most)),
                );
            }
        }
        let mut found = Vec::from_iter(goal.iter().copied().filter(|need| is_out(&spans, need)));
        /// More would not be read.
        const MOST_CAUSES: usize = 16;
        let mut next = 0;
        while let Some(&(fact, need)) = found.get(next).filter(|_| found.len() < MOST_CAUSES) {
            let helpers =
                self.facts[fact].writers.iter().filter(|(_, it)| it.helps(state[fact], need));
            for cause in helpers.flat_map(|&(action, _)| &self.actions[action].needs) {
                found.extend(
                    (found.len() < MOST_CAUSES && is_out(&spans, cause) && !found.contains(cause))
                        .then_some(cause),
                );
            }
            next += 1;
        }
        found
    }
}

pub(super) fn not_a_count(name: &str) -> String {
    format!(
        "takes `{name}` to be true or false, but it is a count: give a number, or text such as \">= 1\" or \"+= 1\""
    )
}

impl Step {
    fn new(rules: &Rules, numbers: &BTreeMap<&str, usize>, flags: usize) -> Result<Self, String> {
        let number = |name: &str| {
            let unknown = || {
                format!(
                    "names `{name}`, which is no fact or count{}",
                    nearest(name, numbers.keys().copied())
                )
            };
            numbers.get(name).copied().ok_or_else(unknown)
        };
        let not_a_flag =
            |name| format!("takes `{name}` for a count, but it is a fact, which is true or false");
        let (mut needs, mut effects) = (BTreeMap::new(), Vec::new());
        for (name, &need) in &rules.needs {
            match number(name)? {
                fact if fact < flags && (need.least != need.most || need.least > 1) => {
                    return Err(not_a_flag(name));
                }
                fact if fact >= flags && need.is_flag => return Err(not_a_count(name)),
                fact => needs.insert(fact, Need { is_flag: false, ..need }),
            };
        }
        for (name, &effect) in &rules.effects {
            let fact = number(name)?;
            if fact < flags && !matches!(effect, Effect::Set(0 | 1)) {
                return Err(not_a_flag(name));
            }
            if let Effect::Take(less) = effect {
                let need = needs.entry(fact).or_insert((less..).into());
                need.least = need.least.max(less);
            }
            effects.push((fact, effect));
        }
        if let Some(name) = rules
            .needs
            .keys()
            .find(|&name| number(name).is_ok_and(|it| needs[&it].least > needs[&it].most))
        {
            let takes = if let Some(Effect::Take(less)) = rules.effects.get(name) {
                format!(" and takes {less}")
            } else {
                String::new()
            };
            return Err(format!(
                "needs `{name}` to be {}{takes}, which no value allows",
                rules.needs[name]
            ));
        }
        let (needs, effects) = (needs.into_iter().collect(), effects.into());
        Ok(Self { name: rules.name.clone(), needs, effects, cost: rules.cost })
    }
}
