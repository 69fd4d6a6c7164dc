//! A planner as a data file writes it, and as a save holds it. These names are part of the save format.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::definition::{Definition, Rules, Settings};
use super::facts::{Need, WrittenEffect};
use super::problem::{Problem, not_a_count};
use super::progress::Progress;
use super::{Action, Goal, Planner};
use crate::Game;
use crate::kept_name::KeptName;
use crate::mind::SavedChild;
use crate::save::{AnyRecord, Kind, Purpose, Wired};

type AnyCondition<'a> = AnyRecord<'a, { Kind::Condition as usize }>;
type AnyScorer<'a> = AnyRecord<'a, { Kind::Scorer as usize }>;

#[derive(Serialize, Deserialize)]
#[serde(bound = "", default, remote = "Self", rename = "Planner")]
pub(crate) struct SavedPlanner<'a> {
    goals: Vec<SavedGoal<'a>>,
    actions: Vec<SavedAction<'a>>,
    facts: BTreeMap<String, AnyCondition<'a>>,
    counts: BTreeMap<String, AnyScorer<'a>>,
    nodes_per_turn: u32,
    budget: u32,
    retry_after: Duration,
    replan_every: Option<Duration>,
    fail_without_plan: bool,
    /// All of the above is then left at its default.
    #[serde(rename = "_is_in_tree")]
    is_in_tree: bool,
    #[serde(rename = "_running")]
    running: Option<SavedChild<'a>>,
    #[serde(rename = "_progress")]
    progress: Progress,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "Goal")]
struct SavedGoal<'a> {
    name: KeptName,
    needs: BTreeMap<String, Need>,
    #[serde(default)]
    score: Option<AnyScorer<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "Action")]
struct SavedAction<'a> {
    name: KeptName,
    task: SavedChild<'a>,
    #[serde(default)]
    needs: BTreeMap<String, Need>,
    effects: BTreeMap<String, WrittenEffect>,
    #[serde(default = "one")]
    cost: u32,
    #[serde(default)]
    keep_checking: bool,
}

fn one() -> u32 {
    1
}

impl SavedGoal<'_> {
    fn rules(&self) -> Rules {
        Rules { needs: self.needs.clone(), ..Rules::new(self.name.clone()) }
    }
}

impl SavedAction<'_> {
    fn rules(&self) -> Rules {
        let Self { name, needs, effects, cost, .. } = self;
        let effects = effects.iter().map(|(fact, it)| (fact.clone(), it.effect)).collect();
        Rules { name: name.clone(), needs: needs.clone(), effects, cost: *cost }
    }
}

impl SavedPlanner<'_> {
    fn with_settings(settings: Settings) -> Self {
        Self {
            goals: Vec::new(),
            actions: Vec::new(),
            facts: BTreeMap::new(),
            counts: BTreeMap::new(),
            nodes_per_turn: settings.nodes_per_turn,
            budget: settings.budget,
            retry_after: settings.retry_after,
            replan_every: settings.replan_every,
            fail_without_plan: settings.fails_without_plan,
            is_in_tree: false,
            running: None,
            progress: Progress::default(),
        }
    }

    fn check(&self) -> Result<(), String> {
        // A name that is both has an error of its own.
        let is_count =
            |name: &String| self.counts.contains_key(name) && !self.facts.contains_key(name);
        for SavedAction { name, effects, .. } in &self.actions {
            if let Some((count, _)) = effects.iter().find(|(fact, it)| it.is_flag && is_count(fact))
            {
                return Err(format!("the action `{}` {}", name.as_str(), not_a_count(count)));
            }
        }
        let actions = Vec::from_iter(self.actions.iter().map(SavedAction::rules));
        let goals = Vec::from_iter(self.goals.iter().map(SavedGoal::rules));
        let (facts, counts) =
            (Vec::from_iter(self.facts.keys()), Vec::from_iter(self.counts.keys()));
        Problem::new(&facts, &counts, &Vec::from_iter(&actions), &Vec::from_iter(&goals)).map(drop)
    }
}

impl Default for SavedPlanner<'_> {
    fn default() -> Self {
        Self::with_settings(Settings::USUAL)
    }
}

impl Serialize for SavedPlanner<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        // A tree has the definition, and the blanks here would read as one with no goals.
        if self.is_in_tree && Purpose::current() == Purpose::Parameters {
            to.serialize_unit()
        } else {
            Self::serialize(self, to)
        }
    }
}

/// One from a data file is checked here. One from Rust logs its fault when it runs, which must not keep a game from saving.
impl<'de> Deserialize<'de> for SavedPlanner<'_> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (is_text, read) = (from.is_human_readable(), Self::deserialize(from)?);
        if is_text {
            read.check().map_err(de::Error::custom)?;
        }
        Ok(read)
    }
}

impl<G: Game> Definition<G> {
    pub(super) fn to_wire(&self) -> SavedPlanner<'_> {
        let mut saved = SavedPlanner::with_settings(self.settings);
        for Goal { rules, score } in &self.goals {
            saved.goals.push(SavedGoal {
                name: rules.name.clone(),
                needs: rules.needs.clone(),
                score: score.to_wire(),
            });
        }
        for Action { rules, task, keeps_checking } in &self.actions {
            let (Rules { name, needs, effects, cost }, keep_checking) =
                (rules.clone(), *keeps_checking);
            saved.actions.push(SavedAction {
                name,
                task: task.to_wire(),
                needs,
                effects: effects
                    .into_iter()
                    .map(|(fact, effect)| (fact, WrittenEffect { effect, is_flag: false }))
                    .collect(),
                cost,
                keep_checking,
            });
        }
        saved.facts = self.facts.iter().map(|(name, it)| (name.clone(), it.to_wire())).collect();
        saved.counts = self.counts.iter().map(|(name, it)| (name.clone(), it.to_wire())).collect();
        saved
    }
}

impl<G: Game> Wired for Planner<G> {
    type Wire<'a> = SavedPlanner<'a>;

    fn to_wire(&self) -> SavedPlanner<'_> {
        let own = self.definition.as_deref().filter(|_| !self.is_in_tree);
        SavedPlanner {
            is_in_tree: self.is_in_tree,
            running: self.running.to_wire(),
            progress: self.progress.clone(),
            ..own.map(Definition::to_wire).unwrap_or_default()
        }
    }

    fn from_wire(saved: SavedPlanner<'static>) -> Self {
        let goal =
            |it: SavedGoal<'static>| Goal { rules: it.rules(), score: Wired::from_wire(it.score) };
        let action = |it: SavedAction<'static>| Action {
            rules: it.rules(),
            task: Wired::from_wire(it.task),
            keeps_checking: it.keep_checking,
        };
        let definition = Definition {
            facts: saved.facts.into_iter().map(|(name, it)| (name, Wired::from_wire(it))).collect(),
            counts: saved
                .counts
                .into_iter()
                .map(|(name, it)| (name, Wired::from_wire(it)))
                .collect(),
            actions: saved.actions.into_iter().map(action).collect(),
            goals: saved.goals.into_iter().map(goal).collect(),
            settings: Settings {
                nodes_per_turn: saved.nodes_per_turn,
                budget: saved.budget,
                retry_after: saved.retry_after,
                replan_every: saved.replan_every,
                fails_without_plan: saved.fail_without_plan,
            },
            prepared: OnceLock::new(),
        };
        Self {
            definition: (!saved.is_in_tree).then(|| Arc::new(definition)),
            is_in_tree: saved.is_in_tree,
            running: Wired::from_wire(saved.running),
            progress: saved.progress,
        }
    }
}
