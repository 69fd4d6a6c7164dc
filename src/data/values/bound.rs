//! Tasks, states, conditions and scorers whose fields are known only when they start.
//!
//! Each holds a template. It fills that in and reads it as a file would be read, so the game's types need no change.

use std::any::Any;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::expression::Sources;
use super::template::{Template, Unfilled, from_text, read, to_node};
use super::{BOUND, from_code, to_text};
use crate::behaviour::{
    BoxedCondition, BoxedScorer, Condition, Facts, RegisteredCondition, RegisteredScorer, Scorer,
    Tree,
};
use crate::data::names::Names;
use crate::data::{DataGame, DataState};
use crate::datum::Datum;
use crate::kept_name::KeptName;
use crate::mind::{Composed, ManyNamed, StoredTask, catalog};
use crate::registry::describe;
use crate::save::record::value_hashes;
use crate::save::show::plain_name;
use crate::save::{Kind, TypeKey, Versions};
use crate::time::Nanos;
use crate::{
    BoxedState, BoxedTask, Game, Listening, RegisteredState, RegisteredTask, Registry, SaveError,
    State, StateContext, Status, Stop, StopWhen, Task, TaskContext,
};

/// A data state looks for edits once a second, so one that has gained a variable has declared it by then.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// What a task does about a template that it cannot fill in.
pub(super) fn wait_or_fail<G: Game>(
    who: &'static str,
    unfilled: Unfilled,
    cx: &mut TaskContext<G>,
) -> Status {
    if matches!(unfilled, Unfilled::Undeclared(_)) && cx.elapsed() < LONGEST_WAIT {
        return Status::Running;
    }
    let (who, cause) = (plain_name(who), unfilled.cause());
    log::warn!("agent {}: `{who}` fails, because {cause}", cx.address());
    cx.fail(cause)
}

/// These names are part of the save format.
#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "Bound")]
struct BoundTask<G: Game> {
    #[serde(skip_serializing_if = "is_for_a_view")]
    name: KeptName,
    template: Template<G>,
    #[serde(default, rename = "_task")]
    task: Option<BoxedTask<G>>,
}

fn is_for_a_view<T>(_: &T) -> bool {
    crate::save::Purpose::current() == crate::save::Purpose::Parameters
}

impl<G: DataGame> BoundTask<G> {
    fn make(&self, cx: &mut TaskContext<G>) -> Result<BoxedTask<G>, Unfilled> {
        let values = self.template.values(&Sources { facts: &cx.facts(), result: None })?;
        if let Some(task) = self.template.recall(&values) {
            return Ok(task);
        }
        let (filled, names) =
            (self.template.fill_with(values.clone())?, &G::definitions(cx.owner).names);
        // A file's calls of its own trees are expanded on loading, so this one is from Rust.
        if let Datum::Table(entries) = &filled
            && let [(Datum::Text(name), arguments)] = &entries[..]
            && names.trees.contains_key(name)
        {
            cx.ledger_mut().variables.arguments = Some(arguments.clone());
            return Ok(BoxedTask::new(Tree::named(name)));
        }
        let task: BoxedTask<G> = read(&to_node(&filled, true), names).map_err(Unfilled::Fault)?;
        // A composite may name trees, whose names a reload can change.
        if task.composed().is_none() {
            self.template.remember(values, &task);
        }
        Ok(task)
    }
}

impl<G: DataGame> Task<G> for BoundTask<G> {
    fn init(&mut self, _: &mut TaskContext<G>) {
        self.task = None;
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        let task = match &mut self.task {
            Some(task) => task,
            None if cx.stopping.is_some() => return Status::Running,
            None => match self.make(cx) {
                Ok(task) => self.task.insert(task),
                Err(unfilled) => return wait_or_fail(ManyNamed::name(self), unfilled, cx),
            },
        };
        let status = task.perform_and_spend(cx);
        if cx.ledger().variables.arguments.is_some() {
            cx.ledger_mut().variables.arguments = None;
        }
        cx.sleep(task.sleep_left(cx));
        status
    }

    fn when_to_stop(&mut self, cx: &mut TaskContext<G>, stop: Stop) -> StopWhen<G> {
        let answer = self.task.as_mut().map_or(StopWhen::Now, |task| task.when_to_stop(cx, stop));
        if matches!(answer, StopWhen::NotYet) {
            // A wind-down may have started.
            cx.sleep(Duration::ZERO);
        }
        answer
    }

    fn listening(&self) -> Listening {
        let may_listen = self.task.is_none()
            && ["WaitFor", "rescore_on"].iter().any(|it| self.template.text().contains(it));
        if may_listen { Listening::WhileRunning } else { Listening::No }
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        self.task.as_mut_slice()
    }
}

impl<G: Game> Clone for BoundTask<G> {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), template: self.template.clone(), task: self.task.clone() }
    }
}

impl<G: DataGame> RegisteredTask<G> for BoundTask<G> {
    const NAME: &'static str = BOUND;

    fn into_boxed(self) -> BoxedTask<G> {
        BoxedTask::unstarted(StoredTask::many_named(self))
    }
}

impl<G: DataGame> ManyNamed<G> for BoundTask<G> {
    fn name(&self) -> &'static str {
        self.name.shown().unwrap_or(BOUND)
    }

    fn key(&self) -> &'static TypeKey {
        &const { TypeKey::of::<Self>(BOUND) }
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }

    fn composed(&self) -> &dyn Composed<G> {
        self
    }
}

impl<G: DataGame> Composed<G> for BoundTask<G> {
    fn deadline(&self) -> Option<Nanos> {
        None
    }

    fn path_to(&self, _: usize) -> Option<String> {
        None
    }

    /// Its name is always today's, and its template has whichever name the file uses.
    fn former_hashes(&self) -> Vec<u64> {
        let Ok(catalog) = catalog::<G>() else { return Vec::new() };
        let (text, mut hashes) = (self.template.text(), Vec::new());
        let spelt = |name: &str| to_text(&Datum::Text(name.to_owned())).unwrap_or_default();
        for (former, today) in catalog.renames(Kind::Task) {
            let name = if self.name.as_str() == today { former } else { self.name.as_str() };
            let respelt = text.replace(&spelt(today), &spelt(former));
            for text in
                [text, &respelt].into_iter().filter(|&it| (name, it) != (self.name.as_str(), text))
            {
                let task =
                    Self { name: KeptName::new(name), template: Template::new(text), task: None };
                hashes.extend(value_hashes(BoxedTask::new(task).as_record()));
            }
        }
        hashes.dedup();
        hashes
    }
}

/// The task that `task` has made, or else `task` itself.
pub(super) fn made_by<G: DataGame>(task: &BoxedTask<G>) -> &BoxedTask<G> {
    task.get::<BoundTask<G>>().and_then(|bound| bound.task.as_ref()).unwrap_or(task)
}

/// Trees with parameters.
impl<G: DataGame> Tree<G> {
    /// The tree `name`, from a file or from Rust, with the fields of a struct or a map as its arguments.
    ///
    /// If they do not fit its parameters, it logs that and fails when it starts. A file's tree that declares no names ignores them.
    pub fn with_arguments(name: &str, arguments: &impl Serialize) -> BoxedTask<G> {
        let call = from_code(arguments)
            .and_then(|it| to_text(&Datum::Table(vec![(Datum::Text(name.to_owned()), it)])));
        let template = Template::new(
            &call
                .inspect_err(|cause| {
                    log::error!("the arguments of `{name}` cannot be read: {cause}")
                })
                .unwrap_or_default(),
        );
        BoxedTask::new(BoundTask { name: KeptName::new(name), template, task: None })
    }
}

impl<G: DataGame> Registry<G> {
    /// Adds a tree that takes parameters, from [`Game::register`]. [`register_tree!`](crate::register_tree) calls this.
    #[track_caller]
    pub fn add_tree_with_parameters<
        P: Serialize + DeserializeOwned,
        T: RegisteredTask<G>,
        F: Fn(P) -> T + Send + Sync + 'static,
    >(
        &mut self,
        name: &'static str,
        former_names: &'static [&'static str],
        build: F,
    ) -> &mut Self {
        let build = Box::new(move |text: &str| {
            let arguments =
                if text.is_empty() { Datum::Table(Vec::new()) } else { from_text(text)? };
            let names = Names::of::<G>().map_err(|it| it.to_string())?;
            read(&to_node(&arguments, true), &names).map(|it| BoxedTask::new(build(it)))
        });
        self.add_built_tree(
            TypeKey::of::<F>(name),
            former_names,
            |source| {
                from_code(&source.load::<P>()?)
                    .and_then(|it| to_text(&it))
                    .map_err(SaveError::incompatible)
            },
            build,
        );
        self
    }
}

/// These names are part of the save format.
#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "Bound")]
struct BoundState<G: Game> {
    name: KeptName,
    template: Template<G>,
    /// The template is of a data state's arguments, and not of a whole state.
    #[serde(default)]
    is_data: bool,
}

impl<G: DataGame> BoundState<G> {
    /// With no holes, a data state's arguments are known at once.
    fn into_boxed(self) -> BoxedState<G> {
        match from_text(self.template.text()) {
            Ok(arguments) if self.is_data && !self.template.text().contains("{\"Hole\":") => {
                BoxedState::new(DataState::called(self.name.as_str(), arguments))
            }
            _ => BoxedState::new(self),
        }
    }
}

/// Fills in the bindings of `state`, if it has any. It is `None` if that fails, which it logs.
pub(crate) fn bind_state<G: DataGame>(
    state: BoxedState<G>,
    cx: &StateContext<G>,
    event: Option<&G::Event>,
) -> Option<BoxedState<G>> {
    let Some(bound) = state.get::<BoundState<G>>() else { return Some(state) };
    let sources = &Sources { facts: &cx.facts().on(event), result: None };
    let made = match bound.is_data {
        true => bound
            .template
            .hold(sources)
            .map(|it| BoxedState::new(DataState::called(bound.name.as_str(), it))),
        false => bound.template.make(sources, &G::definitions(cx.owner).names),
    };
    made.map_err(|it| {
        log::warn!(
            "agent {}: `{}` is not entered, because {}",
            cx.address(),
            bound.name.as_str(),
            it.cause()
        )
    })
    .ok()
}

/// A data state fills one in before it enters it. This is for any other that is handed one.
impl<G: DataGame> State<G> for BoundState<G> {
    fn init(&mut self, cx: &mut StateContext<G>) {
        match bind_state(BoxedState::new(self.clone()), cx, None) {
            Some(state) => cx.switch_state(state),
            None => cx.end_state(),
        }
    }
}

impl<G: Game> Clone for BoundState<G> {
    fn clone(&self) -> Self {
        Self { name: self.name.clone(), template: self.template.clone(), ..*self }
    }
}

impl<G: DataGame> RegisteredState<G> for BoundState<G> {
    const NAME: &'static str = BOUND;

    fn shown_name(&self) -> &'static str {
        self.name.shown().unwrap_or(BOUND)
    }
}

/// It has no start, so it is filled in each time that it is asked. If that fails, it does not hold, or scores 0.
#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "Bound")]
struct BoundQuestion<G: Game> {
    name: String,
    template: Template<G>,
}

impl<G: DataGame> BoundQuestion<G> {
    fn make<T: DeserializeOwned>(&self, facts: &Facts<G>) -> Option<T> {
        self.template
            .make(&Sources { facts, result: None }, &G::definitions(facts.owner).names)
            .ok()
    }
}

impl<G: DataGame> Condition<G> for BoundQuestion<G> {
    fn holds(&self, facts: &Facts<G>) -> bool {
        self.make::<BoxedCondition<G>>(facts).is_some_and(|it| it.holds(facts))
    }
}

impl<G: DataGame> Scorer<G> for BoundQuestion<G> {
    fn score(&self, facts: &Facts<G>) -> f32 {
        self.make::<BoxedScorer<G>>(facts).map_or(0.0, |it| it.score(facts))
    }
}

impl<G: DataGame> RegisteredCondition<G> for BoundQuestion<G> {
    const NAME: &'static str = BOUND;
}

impl<G: DataGame> RegisteredScorer<G> for BoundQuestion<G> {
    const NAME: &'static str = BOUND;
}

pub(super) fn register<G: DataGame>(registry: &mut Registry<G>) {
    registry
        .add_task::<BoundTask<G>>()
        .add_condition::<BoundQuestion<G>>()
        .add_scorer::<BoundQuestion<G>>();
    registry.catalog.add(describe(BOUND, &[], Versions::new(1), BoundState::<G>::into_boxed));
}
