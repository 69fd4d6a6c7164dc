//! Running a state that a data file defines.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::script::{Effect, Following, Occasion, Rule, Script};
use super::values::{self, bind_state};
use super::{Definitions, standing};
use crate::behaviour::{Alertness, Aside, Condition, Ending, Facts, RegisteredCondition, Tree};
use crate::datum::Datum;
use crate::kept_name::KeptName;
use crate::mind::Source;
use crate::names::nearest;
use crate::save::SharedText;
use crate::save::show::plain_name;
use crate::{
    BoxedState, BoxedTask, FinishedTask, Game, Meanwhile, Nesting, Outcome, RegisteredState,
    Registry, State, StateContext, Status, TaskContext,
};

pub(super) const NAME: &str = "npc_mind::DataState";
pub(super) const IN_BAND: &str = "npc_mind::InBand";

/// Nothing tells a sleeping state of a reload, so it looks this often.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

type AlertnessIn<G> =
    (fn(&<G as Game>::Memory) -> &Alertness<G>, fn(&mut <G as Game>::Memory) -> &mut Alertness<G>);

/// A game whose minds can run data states. [`register_data!`](crate::register_data) implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot run data states",
    note = "say where your game's owner keeps the definitions, with a line like this: `register_data!(MyGame, |owner| &owner.definitions);`",
    note = "or, in code that is generic over a game `G`: `where G: npc_mind::data::DataGame`"
)]
pub trait DataGame: Game {
    /// Where the owner keeps the definitions.
    fn definitions<'a>(owner: &'a Self::Owner<'_>) -> &'a Definitions<Self>;

    /// Where the memory keeps its alertness, to read and to change, if it has one.
    #[doc(hidden)]
    const ALERTNESS: Option<AlertnessIn<Self>> = None;
}

/// Lets a game's minds run data states, and says where the owner keeps their
/// [`Definitions`](crate::data::Definitions): `register_data!(Castle, |owner| &owner.world.definitions)`.
///
/// A last argument such as `alertness = mood.alert` names the field of the memory that is its
/// [`Alertness`](crate::behaviour::Alertness), so that data states can follow that too.
#[macro_export]
macro_rules! register_data {
    ($game:ty, |$owner:pat_param| $definitions:expr $(, alertness = $($field:tt).+)?) => {
        #[allow(non_local_definitions)]
        impl $crate::data::DataGame for $game {
            fn definitions<'a>($owner: &'a Self::Owner<'_>) -> &'a $crate::data::Definitions<Self> {
                $definitions
            }
            $(const ALERTNESS: ::core::option::Option<(
                fn(&Self::Memory) -> &$crate::behaviour::Alertness<Self>,
                fn(&mut Self::Memory) -> &mut $crate::behaviour::Alertness<Self>,
            )> = ::core::option::Option::Some((|it| &it.$($field).+, |it| &mut it.$($field).+));)?
        }
        $crate::__submit!($game, |registry| registry.add_data_states());
    };
}

impl<G: DataGame> Registry<G> {
    /// Does the registering part of [`register_data!`](crate::register_data), from [`Game::register`].
    pub fn add_data_states(&mut self) -> &mut Self {
        self.as_library(|registry| {
            registry.add_state::<DataState>();
            values::register(registry);
            registry.add_library_of_trees(|owner| &G::definitions(owner).library);
            if G::ALERTNESS.is_some() {
                registry.add_condition::<InBand>();
            }
        })
    }
}

/// Holds while the agent's alertness is in this band or a higher one.
#[derive(Serialize, Deserialize)]
struct InBand {
    band: String,
}

impl<G: DataGame> Condition<G> for InBand {
    fn holds(&self, facts: &Facts<G>) -> bool {
        let holds = G::ALERTNESS
            .and_then(|(find, _)| find(facts.memory).is_at_least(&self.band, facts.now()));
        holds.unwrap_or_else(|| {
            log::error!("`InBand` does not hold, because this agent has no band `{}`", self.band);
            false
        })
    }
}

impl<G: DataGame> RegisteredCondition<G> for InBand {
    const NAME: &'static str = IN_BAND;
}

/// The state that a data file defines under some name. A mind shows it by that name.
///
/// It looks its definition up in each hook, and thinks at least once a second. So after an edit,
/// or in a save from before one, it follows the new rules. Each of its lists of tasks goes on where it
/// stood if its running task is still there, and otherwise starts again. If `standing` has changed, the
/// state stops the standing tasks that it no longer lists and starts again. If it is gone, it logs an
/// error and ends.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DataState {
    name: KeptName,
    /// When it was entered or last resumed.
    #[serde(default, rename = "_since")]
    since: Duration,
    #[serde(default, rename = "_fingerprint")]
    fingerprint: u32,
    /// The outline of the lists that it has started. A save of 0.1.0 has none.
    #[serde(default, rename = "_lists")]
    lists: Option<SharedText>,
    /// How long it had been active before that.
    #[serde(default, rename = "_earlier")]
    earlier: Duration,
    /// What it was given for its parameters.
    #[serde(default, rename = "_arguments")]
    arguments: Option<Box<Datum>>,
}

impl DataState {
    /// The data state that is or was `formerly` called `name`, for Rust code to push or switch to.
    pub fn named(name: &str) -> Self {
        Self {
            name: KeptName::new(name),
            since: Duration::ZERO,
            fingerprint: 0,
            lists: None,
            earlier: Duration::ZERO,
            arguments: None,
        }
    }

    /// The same, with the fields of a struct or a map for its `needs` and `params`.
    ///
    /// If they do not fit, it logs that and ends as it is entered. One that declares no names ignores them.
    pub fn with_arguments(name: &str, arguments: &impl Serialize) -> Self {
        let arguments = values::from_code(arguments)
            .inspect_err(|cause| log::error!("the arguments of `{name}` cannot be read: {cause}"));
        Self::called(name, arguments.unwrap_or_default())
    }

    pub(super) fn called(name: &str, arguments: Datum) -> Self {
        Self { arguments: Some(Box::new(arguments)), ..Self::named(name) }
    }

    /// For a hook that may be the first after an edit.
    fn declare_if_edited<G: DataGame>(&self, cx: &mut StateContext<G>) -> bool {
        let edited = self.script(cx).filter(|script| script.lists.text != self.lists).cloned();
        edited.is_none_or(|script| self.declare(&script, cx))
    }

    /// Brings its parameters and variables up to date, and says whether it could.
    fn declare<G: Game>(&self, script: &Script<G>, cx: &mut StateContext<G>) -> bool {
        let Some((names, _)) = &script.names else {
            cx.close_own_scope();
            return true;
        };
        let scope = cx.own_scope();
        cx.as_task(|cx| names.declare(scope, self.arguments.as_deref(), cx))
    }

    #[inline]
    fn shown(&self) -> &'static str {
        self.name.shown().unwrap_or(NAME)
    }

    fn script<'a, G: DataGame>(&self, cx: &'a StateContext<G>) -> Option<&'a Arc<Script<G>>> {
        G::definitions(cx.owner).script(self.name.as_str())
    }

    /// How long until `rule` may hold, or `None` if it takes a task's end to make it.
    fn wait_for<G: Game>(&self, rule: &Rule<G>, cx: &StateContext<G>) -> Option<Duration> {
        let needed = rule.after.max(rule.after_total.saturating_sub(self.earlier));
        let left = needed.saturating_sub(cx.now().saturating_sub(self.since));
        rule.idle.is_none_or(|subsystem| cx.is_idle(subsystem)).then_some(left)
    }

    /// Takes up an edit of its tasks, and says whether it could. If not, it must start again.
    /// `left` is a task that has just left its queue.
    fn catch_up<G: DataGame>(
        &mut self,
        script: &Script<G>,
        left: Option<&FinishedTask<G>>,
        cx: &mut StateContext<G>,
    ) -> bool {
        let is_as_written = script.layout.fingerprint == self.fingerprint;
        let goes_on = match &self.lists {
            Some(old) => script.lists.carry_on((&script.name, old), is_as_written, left, cx),
            None => is_as_written,
        };

        if goes_on {
            (self.fingerprint, self.lists) = (script.layout.fingerprint, script.lists.text.clone());
        }
        goes_on
    }

    /// Follows the first rule for this occasion that holds and whose bindings fit, and says whether there was one.
    fn follow_rules<G: DataGame>(
        &self,
        cx: &mut StateContext<G>,
        event: Option<&G::Event>,
        is_now: impl Fn(&Rule<G>) -> bool,
    ) -> bool {
        // What the `when` of the last rule to be tried rests on.
        let mut values = None;
        let Some(script) = self.script(cx) else { return false };
        let followed =
            script.rules.iter().enumerate().find_map(|(position, rule)| {
                if !is_now(rule) || self.wait_for(rule, cx) != Some(Duration::ZERO) {
                    return None;
                }
                values = cx.is_observed().then(Aside::default);
                if rule.when.as_ref().is_some_and(|when| {
                    !when.holds(&cx.facts().on(event).with_aside(values.as_ref()))
                }) {
                    return None;
                }
                match &rule.effect {
                    Effect::Push(state) | Effect::Switch(state) | Effect::Reset(state) => {
                        Some((position, Some(bind_state(state.clone(), cx, event)?)))
                    }
                    Effect::End | Effect::Say(_) => Some((position, None)),
                }
            });
        let Some((position, state)) = followed else { return false };
        // The effect needs the whole context, from which the script is borrowed.
        let rule = &Arc::clone(script).rules[position];
        if let Some(values) = values {
            cx.note_rule(&format_args!("the rule at {}{values}", rule.origin));
        }
        cx.consume();
        if rule.force {
            cx.force();
        }
        if rule.reenter {
            cx.reenter();
        }
        match (&rule.effect, state) {
            (Effect::Push(_), Some(state)) => cx.push_state(state),
            (Effect::Switch(_), Some(state)) => cx.switch_state(state),
            (Effect::Reset(_), Some(state)) => cx.reset_state(state),
            (Effect::Say(bark), _) => bark.say(cx),
            _ => cx.end_state(),
        }
        true
    }
}

fn is_for_task<G: Game>(rule: &Rule<G>, task: &FinishedTask<G>) -> bool {
    let ending = if task.outcome() == Outcome::Done { Ending::Done } else { Ending::Failed };
    matches!(rule.occasion, Occasion::Finished(ref name, outcome)
        if name == task.name() && outcome.is_none_or(|outcome| outcome == ending))
}

impl<G: DataGame> State<G> for DataState {
    fn init(&mut self, cx: &mut StateContext<G>) {
        (self.since, self.earlier) = (cx.now(), Duration::ZERO);
        let Some(script) = self.script(cx).cloned() else { return };
        self.name.adopt(&script.name);
        self.fingerprint = script.layout.fingerprint;
        if !self.declare(&script, cx) {
            return cx.end_state();
        }
        standing::stop_retired(&script.name, cx);
        script.standing.iter().for_each(|known| cx.set_standing(known.subsystem, true));
        self.lists.clone_from(&script.lists.text);
        script.lists.start(cx);
        script.say.iter().for_each(|bark| bark.say(cx));
    }

    fn think(&mut self, cx: &mut StateContext<G>) {
        let Some(script) = self.script(cx) else {
            log::error!(
                "agent {}: no data file defines `{name}`, so it ends{}. If it was renamed, give the \
                 state `formerly = [\"{name}\"]`",
                cx.address(),
                nearest(self.name.as_str(), G::definitions(cx.owner).state_names()),
                name = self.name.as_str(),
            );
            if let Some((_, find_mut)) = G::ALERTNESS {
                find_mut(cx.memory).forget_states(|state| {
                    state.get::<Self>().is_some_and(|it| it.name == self.name)
                });
            }
            return cx.end_state();
        };
        if script.layout.fingerprint != self.fingerprint || script.lists.text != self.lists {
            let script = Arc::clone(script);
            if !self.declare(&script, cx) {
                return cx.end_state();
            }
            if self.catch_up(&script, None, cx) {
                return self.think(cx);
            }
            cx.note_as(self.shown(), &"has new tasks, so it starts again");
            return cx.switch_state(self.clone());
        }
        self.name.adopt(&script.name);
        let (parent, child) = cx.relatives();
        let has_moved = parent != script.inside.as_ref().map(|&(name, _)| name);
        let is_think = |rule: &Rule<G>| matches!(rule.occasion, Occasion::Think);
        // A child may consume the news that would wake it, or take its tasks away as it leaves.
        let polls =
            |rule: &Rule<G>| (child.is_some() && rule.idle.is_some()).then_some(Duration::ZERO);
        let rules = script.rules.iter().filter(|rule| is_think(rule));
        let wait = rules
            .filter_map(|rule| self.wait_for(rule, cx).or(polls(rule)))
            .fold(LONGEST_SLEEP, Duration::min);
        let following = script.alertness.zip(G::ALERTNESS);
        if has_moved {
            cx.check_nesting_next();
        }
        if self.follow_rules(cx, None, is_think) {
            return;
        }
        let Some((following, (find, find_mut))) = following else { return cx.sleep(wait) };
        match following {
            Following::Escalate => Alertness::escalate(cx, find_mut),
            Following::Steer => Alertness::steer(cx, find_mut),
        }
        cx.sleep(wait.min(find(cx.memory).time_left_in_band(cx.now())));
    }

    fn on_event(&mut self, cx: &mut StateContext<G>, event: &G::Event) {
        self.declare_if_edited(cx);
        self.follow_rules(cx, Some(event), |rule| rule.is_for(Some(event)));
    }

    fn nesting(&self, cx: &StateContext<G>) -> Nesting<G> {
        let Some(script) = self.script(cx) else {
            return Nesting { source: Source::Gone, ..Nesting::new() };
        };
        let (parent_name, parent) = script.inside.clone().unzip();
        let (first, has_history) = (script.first.clone(), script.history);
        Nesting {
            parent_name,
            parent: parent.flatten(),
            first,
            has_history,
            name: script.shown,
            source: Source::File,
            bind: Some(|first, cx| bind_state(first, cx, None)),
        }
    }

    fn on_child_ended(&mut self, cx: &mut StateContext<G>, child: &BoxedState<G>) {
        self.declare_if_edited(cx);
        self.follow_rules(
            cx,
            None,
            |rule| matches!(&rule.occasion, Occasion::ChildEnded(name) if name == child.name()),
        );
    }

    fn on_suspend(&mut self, cx: &mut StateContext<G>) {
        self.earlier = self.earlier.saturating_add(cx.now().saturating_sub(self.since));
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<G>, task: &FinishedTask<G>) {
        if let Some(script) = self.script(cx).filter(|it| it.lists.text != self.lists).cloned() {
            if !self.declare(&script, cx) {
                return cx.end_state();
            }
            // The next entry must not start before the state has seen the edit.
            self.catch_up(&script, Some(task), cx);
            cx.sleep(Duration::ZERO);
            if task.get::<Tree<G>>().is_some_and(Tree::is_lost) {
                return;
            }
        }
        self.follow_rules(cx, None, |rule| is_for_task(rule, task));
    }

    fn while_change_waits(&mut self, cx: &mut StateContext<G>, news: Meanwhile<'_, G>) {
        let is_now = |rule: &Rule<G>| match news {
            Meanwhile::Think => rule.is_for(None),
            Meanwhile::Event(event) => rule.is_for(Some(event)),
            Meanwhile::TaskFinished(task) => {
                is_for_task(rule, task) && !task.get::<Tree<G>>().is_some_and(Tree::is_lost)
            }
        };
        self.declare_if_edited(cx);
        let event = if let Meanwhile::Event(event) = news { Some(event) } else { None };
        self.follow_rules(cx, event, |rule| {
            rule.force && !matches!(rule.effect, Effect::Say(_)) && is_now(rule)
        });
    }

    fn on_resume(&mut self, cx: &mut StateContext<G>) {
        self.since = cx.now();
        cx.sleep(Duration::ZERO);
    }

    fn on_finish(&mut self, cx: &mut StateContext<G>) {
        if let Some(script) = self.script(cx).filter(|it| !it.on_leave.is_empty()).cloned()
// One that has lacked an argument from the start has begun nothing.
&& (self.declare_if_edited(cx) || self.lists.is_some())
        {
            cx.as_task(|cx| {
                script
                    .on_leave
                    .iter()
                    .for_each(|task| run_on_leaving(task.clone(), self.shown(), cx))
            });
        }
        let script = self.script(cx);
        if script.is_none_or(|script| script.layout.fingerprint != self.fingerprint) {
            let script = script.cloned();
            standing::stop_outdated(self.name.as_str(), self.fingerprint, script.as_deref(), cx);
        }
    }
}

/// A state cannot put off its end, so the task has one turn.
fn run_on_leaving<G: Game>(mut task: BoxedTask<G>, state: &str, cx: &mut TaskContext<G>) {
    if task.perform_and_spend(cx) == Status::Running {
        task.interrupt(cx);
        log::warn!(
            "agent {}: `{}` is cut short, because what `{state}` does `on_leave` has one turn. For a step that takes time, use `WindDown`",
            cx.address(),
            plain_name(task.name())
        );
    }
}

impl<G: DataGame> RegisteredState<G> for DataState {
    const NAME: &'static str = NAME;

    fn shown_name(&self) -> &'static str {
        self.shown()
    }
}
