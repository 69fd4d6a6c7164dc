//! What a data state's definition says: its tasks, and its rules for changing state.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::time::Duration;

use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};

use super::lists::Lists;
use super::standing::{Filled, Layout};
use super::values::Declarations;
use crate::behaviour::{Bark, BoxedCondition, Ending, EventName};
use crate::names::nearest;
use crate::{BoxedState, BoxedTask, Game, Mind, Subsystem};

#[derive(Deserialize)]
#[serde(bound = "")]
pub(super) struct Script<G: Game> {
    #[serde(default)]
    pub(super) tasks: BTreeMap<Known<G>, Vec<BoxedTask<G>>>,
    #[serde(default)]
    pub(super) standing: Vec<Known<G>>,
    pub(super) say: Option<Bark>,
    pub(super) alertness: Option<Following>,
    #[serde(default)]
    pub(super) rules: Vec<Rule<G>>,
    pub(super) parent: Option<StateName>,
    pub(super) first: Option<BoxedState<G>>,
    #[serde(default)]
    pub(super) history: bool,
    /// `Names` takes these before any state is read. Reading them here checks their form.
    #[serde(default)]
    pub(super) formerly: Vec<String>,
    #[serde(default)]
    pub(super) on_leave: Vec<BoxedTask<G>>,
    // `expand/` has dealt with these four.
    #[serde(default, rename = "extends")]
    pub(super) _extends: IgnoredAny,
    #[serde(default, rename = "needs")]
    pub(super) _needs: IgnoredAny,
    #[serde(default, rename = "params")]
    pub(super) _params: IgnoredAny,
    #[serde(default, rename = "variables")]
    pub(super) _variables: IgnoredAny,
    /// Its parameters and variables, with a hash that changes when they are edited.
    #[serde(skip)]
    pub(super) names: Option<(Declarations<G>, u64)>,
    #[serde(skip)]
    pub(super) name: String,
    /// The same, as views give it.
    #[serde(skip)]
    pub(super) shown: Option<&'static str>,
    #[serde(skip)]
    pub(super) layout: Layout,
    /// What `tasks` have compiled to.
    #[serde(skip)]
    pub(super) lists: Lists<G>,
    /// What `parent` names, and that state if it needs no parameters.
    #[serde(skip)]
    pub(super) inside: Option<(&'static str, Option<BoxedState<G>>)>,
}

impl<G: Game> Script<G> {
    pub(super) fn filled(&self) -> Filled {
        self.tasks.keys().map(|known| (known.subsystem, self.standing.contains(known))).collect()
    }
}

/// How a state follows the agent's alertness: as the methods of these names do.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Following {
    Escalate,
    Steer,
}

/// It holds when all of its parts do.
#[derive(Deserialize)]
#[serde(bound = "", try_from = "WrittenRule<G>")]
pub(super) struct Rule<G: Game> {
    pub(super) occasion: Occasion,
    pub(super) after: Duration,
    pub(super) after_total: Duration,
    pub(super) idle: Option<Subsystem>,
    pub(super) when: Option<BoxedCondition<G>>,
    pub(super) effect: Effect<G>,
    pub(super) force: bool,
    pub(super) reenter: bool,
    /// Its file and line, for a recording.
    pub(super) origin: String,
}

impl<G: Game> Rule<G> {
    /// Whether it is tried on this event, or with none in a think.
    pub(super) fn is_for(&self, event: Option<&G::Event>) -> bool {
        match (&self.occasion, event) {
            (Occasion::Event(name), Some(event)) => name.matches::<G>(event),
            (occasion, None) => matches!(occasion, Occasion::Think),
            _ => false,
        }
    }
}

/// The hook in which a rule is tried.
pub(super) enum Occasion {
    Think,
    Event(EventName),
    Finished(String, Option<Ending>),
    ChildEnded(String),
}

/// What following a rule does.
pub(super) enum Effect<G: Game> {
    Push(BoxedState<G>),
    Switch(BoxedState<G>),
    Reset(BoxedState<G>),
    End,
    Say(Bark),
}

#[derive(Deserialize)]
#[serde(bound = "")]
struct WrittenRule<G: Game> {
    event: Option<EventName>,
    finished: Option<TaskName>,
    outcome: Option<Ending>,
    child_ended: Option<StateName>,
    after: Option<Duration>,
    after_total: Option<Duration>,
    idle: Option<Known<G>>,
    when: Option<BoxedCondition<G>>,
    push: Option<BoxedState<G>>,
    switch: Option<BoxedState<G>>,
    reset: Option<BoxedState<G>>,
    #[serde(default)]
    end: bool,
    #[serde(default)]
    force: bool,
    #[serde(default)]
    reenter: bool,
    say: Option<Bark>,
}

impl<G: Game> TryFrom<WrittenRule<G>> for Rule<G> {
    type Error = &'static str;

    fn try_from(rule: WrittenRule<G>) -> Result<Self, Self::Error> {
        let WrittenRule {
            after,
            after_total,
            idle,
            when,
            push,
            switch,
            reset,
            end,
            say,
            force,
            reenter,
            ..
        } = rule;
        if reenter && switch.is_none() {
            return Err("`reenter` goes with `switch`");
        }
        if rule.child_ended.is_some() && (rule.event.is_some() || rule.finished.is_some()) {
            return Err("a rule with `child_ended` has no `event` or `finished`");
        }
        let occasion = match (rule.event, rule.finished, rule.outcome) {
            (Some(_), Some(_), _) => return Err("a rule has `event` or `finished`, not both"),
            (None, Some(task), outcome) => Occasion::Finished(task.0, outcome),
            (_, None, Some(_)) => return Err("`outcome` goes with `finished`"),
            (Some(event), ..) => Occasion::Event(event),
            _ if let Some(child) = rule.child_ended => Occasion::ChildEnded(child.0),
            _ if after.is_some() || after_total.is_some() || idle.is_some() || when.is_some() => {
                Occasion::Think
            }
            _ => {
                return Err(
                    "a rule needs one of `event`, `finished`, `child_ended`, `idle`, `after`, `after_total` and `when`",
                );
            }
        };
        let changes =
            [push.map(Effect::Push), switch.map(Effect::Switch), reset.map(Effect::Reset)];
        let mut changes = changes.into_iter().flatten().chain(end.then_some(Effect::End));
        let effect = match (changes.next(), changes.next(), say) {
            (_, Some(_), _) => Err("a rule has only one of `push`, `switch`, `reset` and `end`"),
            (Some(_), _, Some(_)) => {
                Err("a line would end with this state, so put `say` in the one that follows")
            }
            (Some(change), ..) => Ok(change),
            // One that only spoke would do so again in every think.
            (None, _, Some(bark)) if !matches!(occasion, Occasion::Think) => Ok(Effect::Say(bark)),
            (None, ..) => Err("this rule needs one of `push`, `switch`, `reset` and `end = true`"),
        }?;
        let (after, idle) = (after.unwrap_or_default(), idle.map(|known| known.subsystem));
        let after_total = after_total.unwrap_or_default();
        Ok(Self {
            occasion,
            after,
            after_total,
            idle,
            when,
            effect,
            force,
            reenter,
            origin: String::new(),
        })
    }
}

pub(super) const TASK_NAME: &str = "NpcMindTaskName";

/// What a task or a tree is called when it runs. By this newtype's name the reader knows to look that up.
#[derive(Deserialize)]
#[serde(rename = "NpcMindTaskName")]
struct TaskName(String);

pub(super) const STATE_NAME: &str = "NpcMindStateName";

/// The same for a state.
#[derive(Deserialize)]
#[serde(rename = "NpcMindStateName")]
pub(super) struct StateName(pub(super) String);

/// A subsystem that game `G` has. They sort in the order of their turns.
pub(super) type Known<G> = InTurn<PhantomData<fn() -> G>>;

/// It is generic over a marker, because the derives would otherwise ask these traits of the game.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct InTurn<Marker> {
    turn: usize,
    pub(super) subsystem: Subsystem,
    game: Marker,
}

impl<'de, G: Game> Deserialize<'de> for Known<G> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let all = Vec::from_iter(Mind::<G>::subsystems());
        let turn = all.iter().position(|known| known.name() == name).ok_or_else(|| {
            let nearest = nearest(&name, all.iter().map(Subsystem::name));
            D::Error::custom(format_args!("there is no subsystem `{name}`{nearest}"))
        })?;
        Ok(Self { subsystem: all[turn], turn, game: PhantomData })
    }
}
