//! A planner's facts, actions and goals, as a game builds them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::OnceLock;
use std::time::Duration;

use super::facts::{Effect, Need};
use super::problem::Problem;
use crate::behaviour::{BoxedCondition, BoxedScorer, Condition, Facts, RegisteredScorer, Scorer};
use crate::kept_name::KeptName;
use crate::save::{self, Wired};
use crate::{BoxedTask, Game, RegisteredTask};

/// What is wrong with a planner's definition: see [`Planner::check`](super::Planner::check).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PlannerError(pub(super) String);

/// All that a search knows of an action. A goal is one with no effects.
#[derive(Clone, Debug)]
pub(super) struct Rules {
    pub(super) name: KeptName,
    pub(super) needs: BTreeMap<String, Need>,
    pub(super) effects: BTreeMap<String, Effect>,
    pub(super) cost: u32,
}

impl Rules {
    pub(super) fn new(name: KeptName) -> Self {
        Self { name, needs: BTreeMap::new(), effects: BTreeMap::new(), cost: 1 }
    }
}

/// A task, with what it needs, what it is expected to do, and its cost. To name a fact again replaces what was said.
pub struct Action<G: Game> {
    pub(super) rules: Rules,
    pub(super) task: BoxedTask<G>,
    pub(super) keeps_checking: bool,
}

impl<G: Game> Action<G> {
    /// One that needs nothing, changes nothing and costs 1. Plans are saved by `name`.
    pub fn new(name: &str, task: impl RegisteredTask<G>) -> Self {
        Self {
            rules: Rules::new(KeptName::new(name)),
            task: BoxedTask::new(task),
            keeps_checking: false,
        }
    }

    /// It can start only while `fact` has one of these values.
    #[doc(alias("precondition"))]
    #[must_use]
    pub fn needs(mut self, fact: &str, values: impl Into<Need>) -> Self {
        self.rules.needs.insert(fact.to_owned(), values.into());
        self
    }

    /// It is expected to leave `fact` at `value`, which is a `bool` or a `u8`.
    #[doc(alias("effect"))]
    #[must_use]
    pub fn sets(self, fact: &str, value: impl Into<u8>) -> Self {
        self.with_effect(fact, Effect::Set(value.into()))
    }

    /// It is expected to raise a count, which stops at 255.
    #[must_use]
    pub fn adds(self, count: &str, more: u8) -> Self {
        self.with_effect(count, Effect::Add(more))
    }

    /// It is expected to lower a count, and needs that to be high enough.
    #[must_use]
    pub fn takes(self, count: &str, less: u8) -> Self {
        self.with_effect(count, Effect::Take(less))
    }

    /// Sets its cost, which may be 0.
    #[must_use]
    pub fn cost(mut self, cost: u32) -> Self {
        self.rules.cost = cost;
        self
    }

    /// Checks its needs in each turn while it runs, and not only as it starts. The planner then does not sleep.
    #[must_use]
    pub fn keep_checking(self) -> Self {
        Self { keeps_checking: true, ..self }
    }

    fn with_effect(mut self, fact: &str, effect: Effect) -> Self {
        self.rules.effects.insert(fact.to_owned(), effect);
        self
    }
}

/// Facts that an agent wants to hold, and how much it wants that.
pub struct Goal<G: Game> {
    pub(super) rules: Rules,
    pub(super) score: Option<BoxedScorer<G>>,
}

impl<G: Game> Goal<G> {
    /// One that needs nothing yet, and scores 1.
    pub fn new(name: &str) -> Self {
        Self { rules: Rules::new(KeptName::new(name)), score: None }
    }

    /// It is reached only when `fact` has one of these values.
    #[must_use]
    pub fn needs(mut self, fact: &str, values: impl Into<Need>) -> Self {
        self.rules.needs.insert(fact.to_owned(), values.into());
        self
    }

    /// Has `scorer` say how much it is wanted. A score that is not above 0 rules it out.
    #[must_use]
    pub fn score(self, scorer: impl RegisteredScorer<G>) -> Self {
        Self { score: Some(BoxedScorer::new(scorer)), ..self }
    }

    pub(super) fn score_now(&self, facts: &Facts<G>) -> f32 {
        self.score.as_ref().map_or(1.0, |scorer| scorer.score(facts))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub(super) nodes_per_turn: u32,
    pub(super) budget: u32,
    pub(super) retry_after: Duration,
    pub(super) replan_every: Option<Duration>,
    pub(super) fails_without_plan: bool,
}

impl Settings {
    pub(super) const USUAL: Self = Self {
        nodes_per_turn: 1000,
        budget: 50_000,
        retry_after: Duration::from_secs(1),
        replan_every: None,
        fails_without_plan: false,
    };
}

/// It is shared by every agent that runs it.
pub(super) struct Definition<G: Game> {
    pub(super) facts: BTreeMap<String, BoxedCondition<G>>,
    pub(super) counts: BTreeMap<String, BoxedScorer<G>>,
    pub(super) actions: Vec<Action<G>>,
    pub(super) goals: Vec<Goal<G>>,
    pub(super) settings: Settings,
    pub(super) prepared: OnceLock<Result<Prepared, PlannerError>>,
}

/// What follows from a definition.
pub(super) struct Prepared {
    pub(super) problem: Problem,
    /// A hash of each action's task.
    pub(super) tasks: Vec<u64>,
    /// Changes with any edit.
    pub(super) fingerprint: u64,
}

impl<G: Game> Definition<G> {
    pub(super) fn empty() -> Self {
        Self {
            facts: BTreeMap::new(),
            counts: BTreeMap::new(),
            actions: Vec::new(),
            goals: Vec::new(),
            settings: Settings::USUAL,
            prepared: OnceLock::new(),
        }
    }

    pub(super) fn prepared(&self) -> Result<&Prepared, &PlannerError> {
        let prepare = || {
            let actions = Vec::from_iter(self.actions.iter().map(|action| &action.rules));
            let goals = Vec::from_iter(self.goals.iter().map(|goal| &goal.rules));
            let (facts, counts) =
                (Vec::from_iter(self.facts.keys()), Vec::from_iter(self.counts.keys()));
            Ok(Prepared {
                problem: Problem::new(&facts, &counts, &actions, &goals).map_err(PlannerError)?,
                tasks: self.actions.iter().map(|it| save::value_hash(&it.task.to_wire())).collect(),
                fingerprint: save::value_hash(&self.to_wire()),
            })
        };
        self.prepared.get_or_init(prepare).as_ref()
    }

    /// The value of each fact now: those of `facts` first, and then those of `counts`.
    pub(super) fn read(&self, now: &Facts<G>) -> Vec<u8> {
        let flags = self.facts.values().map(|fact| u8::from(fact.holds(now)));
        // The cast rounds down, stops at each end, and makes 0 of what is not a number.
        flags.chain(self.counts.values().map(|count| count.score(now) as u8)).collect()
    }
}

/// The copy is about to be changed, so nothing that follows from it is kept.
impl<G: Game> Clone for Definition<G> {
    fn clone(&self) -> Self {
        Self {
            facts: self.facts.clone(),
            counts: self.counts.clone(),
            actions: self.actions.clone(),
            goals: self.goals.clone(),
            settings: self.settings,
            prepared: OnceLock::new(),
        }
    }
}

impl<G: Game> Clone for Action<G> {
    fn clone(&self) -> Self {
        Self { rules: self.rules.clone(), task: self.task.clone(), ..*self }
    }
}

impl<G: Game> Clone for Goal<G> {
    fn clone(&self) -> Self {
        Self { rules: self.rules.clone(), score: self.score.clone() }
    }
}

impl<G: Game> fmt::Debug for Action<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Action").field(&self.rules).field(&self.task).finish()
    }
}

impl<G: Game> fmt::Debug for Goal<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Goal").field(&self.rules.name).field(&self.rules.needs).finish()
    }
}
