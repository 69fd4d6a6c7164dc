//! The saved form of a composite by itself, which is also its form in data files.
//!
//! Every kind is a struct of some of the same fields, so one table and one visitor serve them all.
//! A derived struct for each kind would put some sixty functions into every game's binary.
//!
//! A field that starts with `_` is progress, which data files cannot set.

#![expect(clippy::vec_box, reason = "a `Loaded` is large, and is read by recursion")]

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};
use std::time::Duration;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    Composite, Entries, Kind, Params, Parts, Plan, ROOT, Role, Run, State, Step, StepId, Steps,
};
use crate::behaviour::nodes::{Ending, Rule, USUAL_INERTIA};
use crate::behaviour::{BoxedCondition, BoxedScorer, EventName, WaitForEvent};
use crate::mind::{PooledList, SavedChild, catalog};
use crate::save::record::serialize_wire;
use crate::save::{self, AnyRecord, CatalogOf, Payload, Purpose, SaveError, Source, Wired, bridge};
use crate::time::Nanos;
use crate::{BoxedTask, Game};

type Names = &'static [&'static str];
type AnyCondition<'a> = AnyRecord<'a, { save::Kind::Condition as usize }>;
type AnyScorer<'a> = AnyRecord<'a, { save::Kind::Scorer as usize }>;

/// A struct's name and fields.
#[derive(Clone, Copy)]
struct Form {
    name: &'static str,
    fields: Names,
    /// The first so many must be given.
    required: usize,
    /// The first so many are those of 0.1.0. A composite that needs no others writes only these.
    first_form: usize,
}

impl Kind {
    fn form(self) -> Form {
        let (fields, required, first_form): (Names, _, _) = match self {
            Self::Sequence | Self::Fallback => (
                &["tasks", "reactive", "_position", "_running", "shuffled", "place", "_progress"],
                1,
                4,
            ),
            Self::Repeat => (&["task", "times", "_ended", "_running", "up_to", "_progress"], 1, 4),
            Self::Retry => {
                (&["task", "times", "_ended", "_running", "up_to", "recovery", "_progress"], 1, 4)
            }
            Self::Utility => (
                &[
                    "options",
                    "inertia",
                    "commitment",
                    "_chosen",
                    "_chosen_at",
                    "_running",
                    "ban",
                    "otherwise",
                    "rescore_every",
                    "rescore_on",
                    "_progress",
                ],
                1,
                6,
            ),
            Self::Parallel => (&["rule", "tasks", "_running", "_progress"], 2, 3),
            Self::RandomChoice => (&["options", "_running"], 1, 2),
            Self::If => (&["condition", "then", "otherwise", "_running"], 2, 4),
            Self::While => (&["condition", "task", "_running", "_progress"], 2, 3),
            Self::Check => (&["condition"], 1, 1),
            Self::Invert => (&["task"], 1, 1),
            Self::Force => (&["outcome", "task"], 2, 2),
            Self::Timeout => (&["time", "task"], 2, 2),
            Self::Cooldown => (&["name", "time", "task"], 3, 3),
            Self::Priority => (&["options", "otherwise", "_progress"], 1, 0),
            Self::Switch => (&["on", "cases", "otherwise", "reactive", "_progress"], 2, 0),
            Self::RoundRobin => (&["name", "tasks", "_progress"], 2, 0),
            Self::Once | Self::Label => (&["name", "task", "_progress"], 2, 0),
            Self::Finally => (&["task", "clean_up", "_progress"], 2, 0),
            Self::Locked
            | Self::Interruptible
            | Self::RestartIfSuspended
            | Self::FailIfSuspended => (&["task", "_progress"], 1, 0),
            Self::WindDown => (&["task", "before_stopping", "_progress"], 2, 0),
            Self::Scope => (&["name", "task", "declare", "_progress"], 2, 0),
            Self::ForEach => (&["task", "declare", "_progress"], 1, 0),
            Self::ClearCooldown => (&["name"], 1, 0),
        };
        Form { name: self.short_name(), fields, required, first_form }
    }

    /// The form of one of its `options` or `cases`.
    fn option_form(self) -> Form {
        let (name, fields, required, first_form): (_, Names, _, _) = match self {
            Self::RandomChoice => ("Weighted", &["task", "weight"], 1, 2),
            Self::Utility => ("Scored", &["score", "task", "name"], 2, 2),
            Self::Priority => ("Guarded", &["task", "when", "name"], 1, 0),
            _ => ("Case", &["is", "task"], 2, 0),
        };
        Form { name, fields, required, first_form }
    }

    /// Whether, by itself, it runs its one task in place and not a copy. It then saves that once.
    pub(super) fn keeps_child(self) -> bool {
        matches!(self, Self::Invert | Self::Force | Self::Timeout | Self::Cooldown)
    }
}

/// Any progress at all, for where the fields of 0.1.0 do not reach.
#[derive(Default, Serialize, Deserialize)]
#[serde(bound = "")]
struct Progress<'a> {
    steps: Vec<(StepId, State)>,
    tasks: Vec<SavedChild<'a>>,
}

/// A composite of any game, to be written.
trait Written {
    fn steps(&self) -> &Steps;
    fn entries(&self) -> &Entries;
    fn serial(&self) -> u64;
    fn child(&self, step: StepId) -> SavedChild<'_>;
    fn running(&self) -> Vec<SavedChild<'_>>;
    fn condition(&self, step: StepId) -> Option<AnyCondition<'_>>;
    fn scorer(&self, step: StepId) -> Option<AnyScorer<'_>>;
    fn event(&self, listener: StepId) -> Option<&EventName>;
}

impl<G: Game> Written for Composite<G> {
    fn steps(&self) -> &Steps {
        &self.plan.steps
    }

    fn entries(&self) -> &Entries {
        &self.run.entries
    }

    fn serial(&self) -> u64 {
        self.plan.serial
    }

    fn child(&self, step: StepId) -> SavedChild<'_> {
        self.child(step).to_wire()
    }

    fn running(&self) -> Vec<SavedChild<'_>> {
        save::record::list_to_wire(&self.run.tasks)
    }

    fn condition(&self, step: StepId) -> Option<AnyCondition<'_>> {
        let parts = &self.plan.parts[step as usize];
        (if step == ROOT { &parts.condition } else { &parts.guard }).to_wire()
    }

    fn scorer(&self, step: StepId) -> Option<AnyScorer<'_>> {
        let parts = &self.plan.parts[step as usize];
        (if step == ROOT { &parts.scorer } else { &parts.score }).to_wire()
    }

    fn event(&self, listener: StepId) -> Option<&EventName> {
        Some(self.child(listener).get::<WaitForEvent>()?.event())
    }
}

pub(super) fn serialize<G: Game, S: Serializer>(
    composite: &Composite<G>,
    to: S,
) -> Result<S::Ok, S::Error> {
    serialize_wire(View::whole(composite).as_payload(), to)
}

/// The node, or one of its options.
#[derive(Clone, Copy)]
struct View<'a> {
    of: &'a dyn Written,
    step: StepId,
    is_first_form: bool,
    has_progress: bool,
}

impl<'a> View<'a> {
    fn whole(of: &'a dyn Written) -> Self {
        let (steps, entries) = (of.steps(), of.entries());
        let (kind, params) = (steps.node(ROOT).kind, &steps.node(ROOT).params);
        let has_old_settings = match kind {
            Kind::Sequence | Kind::Fallback => !params.shuffled && params.name.is_none(),
            Kind::Repeat | Kind::Retry => {
                params.up_to.is_none() && steps.extra_child(ROOT).is_none()
            }
            Kind::Parallel => !matches!(params.rule, Rule::AtLeast(_)),
            Kind::Utility => {
                let is_old = |step: &Step| step.role == Role::Main && step.label.is_none();
                params.ban.is_none() && params.interval.is_none() && steps.0.iter().all(is_old)
            }
            _ => kind.form().first_form > 0,
        };
        // A panic can leave a reactive node with two tasks.
        let is_first_form = has_old_settings
            && (kind == Kind::Parallel || entries.task_count() <= 1)
            && !matches!(entries.state(ROOT), Some(State::Stopping { .. }));
        Self { of, step: ROOT, is_first_form, has_progress: true }
    }

    /// Never inlined, so that the code behind the trait object is compiled in this crate.
    #[inline(never)]
    fn as_payload(&self) -> &dyn Payload {
        self
    }

    fn progress(self) -> Progress<'a> {
        let steps = self.of.entries().iter().map(|entry| (entry.step, entry.state));
        Progress { steps: steps.collect(), tasks: self.of.running() }
    }

    fn write_field<S: SerializeStruct>(
        self,
        name: &'static str,
        to: &mut S,
    ) -> Result<(), S::Error> {
        let (of, steps) = (self.of, self.of.steps());
        let (kind, params) = (steps.node(ROOT).kind, &steps.node(ROOT).params);
        let has_old_progress = self.is_first_form && self.has_progress;
        let entries = if has_old_progress { &of.entries()[..] } else { &[] };
        let state = entries.first().filter(|entry| entry.step == ROOT).map(|entry| entry.state);
        let position =
            entries.iter().find(|it| it.state == State::Task).map_or(0, |it| it.step as usize - 1);
        let running = || if has_old_progress { of.running() } else { Vec::new() };
        let extra = || steps.extra_child(ROOT).map(|step| of.child(step));
        match name {
            "task" | "then" => to.serialize_field(name, &of.child(self.step.max(ROOT + 1))),
            "tasks" => {
                to.serialize_field(name, &List(steps.main_children(ROOT).map(|it| of.child(it))))
            }
            "options" | "cases" => to.serialize_field(
                name,
                &List(steps.main_children(ROOT).map(|step| Self { step, ..self })),
            ),
            "otherwise" | "recovery" | "declare" => to.serialize_field(name, &extra()),
            "clean_up" | "before_stopping" => to.serialize_field(name, &of.child(ROOT + 2)),
            "rescore_on" => to.serialize_field(
                name,
                &List(steps.in_role(ROOT, Role::Listener).filter_map(|it| of.event(it))),
            ),
            "when" => to.serialize_field(name, &of.condition(self.step)),
            "condition" => {
                of.condition(ROOT).iter().try_for_each(|it| to.serialize_field(name, it))
            }
            "score" | "on" => {
                of.scorer(self.step).iter().try_for_each(|it| to.serialize_field(name, it))
            }
            "name" if self.step != ROOT => {
                to.serialize_field(name, &steps[self.step].label.as_deref())
            }
            "name" => to.serialize_field(name, params.name()),
            "place" => to.serialize_field(name, &params.name.as_deref()),
            "weight" => to.serialize_field(name, &steps[self.step].weight),
            "is" => to.serialize_field(name, &steps[self.step].case),
            "reactive" => to.serialize_field(name, &params.reactive),
            "shuffled" => to.serialize_field(name, &params.shuffled),
            "time" | "commitment" => to.serialize_field(name, &params.time),
            "times" => to.serialize_field(name, &params.times),
            "up_to" => to.serialize_field(name, &params.up_to),
            "rule" => to.serialize_field(name, &params.rule),
            "outcome" => to.serialize_field(name, &params.outcome),
            "inertia" => to.serialize_field(name, &params.inertia),
            "ban" => to.serialize_field(name, &params.ban),
            "rescore_every" => to.serialize_field(name, &params.interval),
            "_position" | "_chosen" => to.serialize_field(name, &position),
            "_ended" => to.serialize_field(
                name,
                &if let Some(State::Count { done, .. }) = state { done } else { 0 },
            ),
            "_chosen_at" => {
                let at = if let Some(State::Chosen { at, .. }) = state { at } else { Nanos::ZERO };
                to.serialize_field(name, &Duration::from(at))
            }
            "_running" if kind == Kind::Parallel => to.serialize_field(name, &running()),
            "_running" => to.serialize_field(name, &running().pop()),
            "_progress" if self.has_progress => to.serialize_field(name, &self.progress()),
            _ => to.serialize_field(name, &Progress::default()),
        }
    }
}

impl Serialize for View<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if self.step == ROOT && self.has_progress && Purpose::current() == Purpose::Comparison {
            return (self.of.serial(), self.progress()).serialize(to);
        }
        let kind = self.of.steps().node(ROOT).kind;
        let form = if self.step == ROOT { kind.form() } else { kind.option_form() };
        let fields = if self.is_first_form { &form.fields[..form.first_form] } else { form.fields };
        let mut to = to.serialize_struct(form.name, fields.len())?;
        fields.iter().try_for_each(|name| self.write_field(name, &mut to))?;
        to.end()
    }
}

/// The items of an iterator, as a list.
struct List<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        // Some formats need the length first.
        to.collect_seq(Vec::from_iter(self.0.clone().take(bridge::most_items())))
    }
}

/// A node or one of its children, as it has been read. It is passed in a box, to keep the stack of a
/// deep tree small.
#[derive(Default)]
struct Loaded {
    step: Step,
    task: Option<SavedChild<'static>>,
    condition: Option<AnyCondition<'static>>,
    scorer: Option<AnyScorer<'static>>,
    /// For a listener.
    event: Option<EventName>,
    // The rest are a node's.
    params: Params,
    children: Vec<Box<Loaded>>,
    position: usize,
    ended: u32,
    chosen_at: Duration,
    running: Vec<SavedChild<'static>>,
    progress: Progress<'static>,
}

/// The value of the field that is being read, whether the struct comes as a list or as a map.
trait Value<'de> {
    type Error: de::Error;

    fn read_with<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Self::Error>;

    fn read<T: Deserialize<'de>>(&mut self) -> Result<T, Self::Error> {
        self.read_with(PhantomData)
    }
}

struct InMap<A>(A);

impl<'de, A: MapAccess<'de>> Value<'de> for InMap<A> {
    type Error = A::Error;

    fn read_with<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, A::Error> {
        self.0.next_value_seed(seed)
    }
}

/// The flag says that it has reached the end of the list.
struct InList<A>(A, bool);

impl<'de, A: SeqAccess<'de>> Value<'de> for InList<A> {
    type Error = A::Error;

    fn read_with<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, A::Error> {
        let item = self.0.next_element_seed(seed)?;
        self.1 = item.is_none();
        item.ok_or_else(|| de::Error::custom("the list of its fields is too short"))
    }
}

impl Loaded {
    fn add(&mut self, role: Role, tasks: impl IntoIterator<Item = SavedChild<'static>>) {
        let child = |task| {
            Box::new(Self {
                step: Step { role, ..Step::default() },
                task: Some(task),
                ..Self::default()
            })
        };
        self.children.extend(tasks.into_iter().map(child));
    }

    fn read<'de, V: Value<'de>>(
        &mut self,
        reading: Reading,
        name: &str,
        from: &mut V,
    ) -> Result<(), V::Error> {
        match name {
            "task" if reading.is_option => self.task = Some(from.read()?),
            "task" | "then" => self.add(Role::Main, Some(from.read()?)),
            "tasks" => self.add(Role::Main, from.read::<Vec<_>>()?),
            "options" | "cases" => self.children.extend(from.read_with(Options(reading.kind))?),
            "otherwise" | "recovery" | "declare" => {
                self.add(Role::Extra, from.read::<Option<_>>()?)
            }
            "clean_up" | "before_stopping" => self.add(Role::Extra, Some(from.read()?)),
            "_running" if reading.kind == Kind::Parallel => self.running = from.read()?,
            "_running" => self.running.extend(from.read::<Option<_>>()?),
            "_progress" => self.progress = from.read()?,
            _ => self.read_setting(reading, name, from)?,
        }
        Ok(())
    }

    /// A field that holds no task. It is apart from those that do, which recurse, to keep their frames small.
    #[inline(never)]
    fn read_setting<'de, V: Value<'de>>(
        &mut self,
        reading: Reading,
        name: &str,
        from: &mut V,
    ) -> Result<(), V::Error> {
        let params = &mut self.params;
        match name {
            "rescore_on" => {
                let step = || Step { role: Role::Listener, ..Step::default() };
                let listener =
                    |event| Box::new(Self { step: step(), event: Some(event), ..Self::default() });
                self.children.extend(from.read::<Vec<EventName>>()?.into_iter().map(listener));
            }
            "when" => self.condition = from.read()?,
            "condition" => self.condition = Some(from.read()?),
            "score" | "on" => self.scorer = Some(from.read()?),
            "name" if reading.is_option => {
                self.step.label = from.read::<Option<String>>()?.map(Arc::from)
            }
            "name" => params.name = Some(from.read::<String>()?.into()),
            "place" => params.name = from.read::<Option<String>>()?.map(Arc::from),
            "weight" => self.step.weight = from.read()?,
            "is" => self.step.case = from.read()?,
            "reactive" => params.reactive = from.read()?,
            "shuffled" => params.shuffled = from.read()?,
            "time" | "commitment" => params.time = from.read()?,
            "times" => params.times = from.read()?,
            "up_to" => params.up_to = from.read()?,
            "rule" => params.rule = from.read()?,
            "outcome" => params.outcome = from.read()?,
            "inertia" => params.inertia = from.read()?,
            "ban" => params.ban = from.read()?,
            "rescore_every" => params.interval = from.read()?,
            "_position" | "_chosen" => self.position = from.read()?,
            "_ended" => self.ended = from.read()?,
            "_chosen_at" => self.chosen_at = from.read()?,
            _ => _ = from.read::<IgnoredAny>()?,
        }
        Ok(())
    }
}

/// Reads a node of this kind, or one of its options.
#[derive(Clone, Copy)]
struct Reading {
    kind: Kind,
    is_option: bool,
}

impl Reading {
    fn form(self) -> Form {
        if self.is_option { self.kind.option_form() } else { self.kind.form() }
    }

    fn defaults(self) -> Box<Loaded> {
        let mut loaded = Box::<Loaded>::default();
        loaded.step.weight = 1.0;
        loaded.params.inertia = if self.kind == Kind::Utility { USUAL_INERTIA } else { 0.0 };
        loaded
    }
}

impl<'de> DeserializeSeed<'de> for Reading {
    type Value = Box<Loaded>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Box<Loaded>, D::Error> {
        from.deserialize_struct(self.form().name, self.form().fields, self)
    }
}

impl<'de> Visitor<'de> for Reading {
    type Value = Box<Loaded>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "struct {}", self.form().name)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Box<Loaded>, A::Error> {
        let (form, mut loaded, mut from, mut given) =
            (self.form(), self.defaults(), InMap(map), 0_u32);
        while let Some(position) = from.0.next_key_seed(FieldName(form.fields))? {
            let name = form.fields.get(position).copied().unwrap_or_default();
            if given >> position & 1 == 1 && !name.is_empty() {
                return Err(de::Error::duplicate_field(name));
            }
            given |= 1 << position;
            loaded.read(self, name, &mut from)?;
        }
        match form.fields[..form.required].get(given.trailing_ones() as usize) {
            Some(missing) => Err(de::Error::missing_field(missing)),
            None => Ok(loaded),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Box<Loaded>, A::Error> {
        let (form, mut loaded, mut from) = (self.form(), self.defaults(), InList(list, false));
        for (position, name) in form.fields.iter().enumerate() {
            match loaded.read(self, name, &mut from) {
                Err(_) if from.1 && position >= form.required => break,
                read => read?,
            }
        }
        Ok(loaded)
    }
}

/// Reads a key as its position among these names. One that is not there comes just after them.
struct FieldName(Names);

impl<'de> DeserializeSeed<'de> for FieldName {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<usize, D::Error> {
        from.deserialize_identifier(self)
    }
}

impl Visitor<'_> for FieldName {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("field identifier")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<usize, E> {
        Ok(self.0.iter().position(|&known| known == name).unwrap_or(self.0.len()))
    }
}

/// Reads the options of a node of this kind.
struct Options(Kind);

impl<'de> DeserializeSeed<'de> for Options {
    type Value = Vec<Box<Loaded>>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Vec<Box<Loaded>>, D::Error> {
        from.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Options {
    type Value = Vec<Box<Loaded>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Box<Loaded>>, A::Error> {
        let reading = Reading { kind: self.0, is_option: true };
        std::iter::from_fn(|| list.next_element_seed(reading).transpose()).collect()
    }
}

/// A loaded composite, checked, with all that is the same in every game in its final form.
struct Checked {
    steps: Steps,
    /// One for each step.
    parts: Vec<Box<Loaded>>,
    entries: Entries,
    running: Vec<SavedChild<'static>>,
}

impl Checked {
    fn new(kind: Kind, mut node: Box<Loaded>) -> Result<Self, String> {
        node.params.check()?;
        let mut steps = Steps::of(kind, std::mem::take(&mut node.params));
        let mut parts = std::mem::take(&mut node.children);
        // A map's fields come in any order.
        parts.sort_by_key(|child| child.step.role);
        for child in &mut parts {
            child.step.is_guarded = child.condition.is_some();
            steps.0.push(std::mem::take(&mut child.step));
        }
        let (entries, running) = node.take_progress(&steps);
        if !entries.fit(&steps, running.len()) {
            return Err("its progress does not fit its tasks".to_owned());
        }
        parts.insert(0, node);
        Ok(Self { steps, parts, entries, running })
    }
}

impl Loaded {
    fn take_progress(&mut self, steps: &Steps) -> (Entries, Vec<SavedChild<'static>>) {
        let (mut entries, node) = (Entries::default(), steps.node(ROOT));
        if !self.progress.steps.is_empty() {
            self.progress.steps.sort_by_key(|&(step, _)| step);
            self.progress.steps.iter().for_each(|&(step, state)| entries.set(step, state));
            return (entries, std::mem::take(&mut self.progress.tasks));
        }
        let count = self.running.len() as StepId;
        match node.kind {
            Kind::Timeout => entries.set(ROOT, State::Deadline(node.params.time.into())),
            Kind::Repeat | Kind::Retry if self.ended > 0 => {
                entries.set(ROOT, State::Count { done: self.ended, drawn: None });
            }
            Kind::Utility if count > 0 => {
                entries.set(
                    ROOT,
                    State::Chosen { at: self.chosen_at.into(), scored: 0, has_heard: false },
                );
            }
            _ => {}
        }
        // Where no position is saved, none is needed: the copies run on, and nothing else starts.
        let first = StepId::try_from(self.position).unwrap_or(StepId::MAX).saturating_add(1);
        (first..first.saturating_add(count)).for_each(|step| entries.set(step, State::Task));
        if node.kind == Kind::Parallel && count > 0 {
            let ending = if node.params.rule == Rule::All { Ending::Done } else { Ending::Failed };
            (first + count..steps.len()).for_each(|step| entries.set(step, State::Ended(ending)));
        }
        (entries, std::mem::take(&mut self.running))
    }
}

fn read<'de, D: Deserializer<'de>>(
    kind: Kind,
    game: CatalogOf,
    from: D,
) -> Result<Checked, D::Error> {
    let _game = bridge::enter_game(game);
    let node = Reading { kind, is_option: false }.deserialize(from)?;
    Checked::new(kind, node).map_err(de::Error::custom)
}

pub(super) fn deserialize<'de, G: Game, D: Deserializer<'de>>(
    kind: Kind,
    from: D,
) -> Result<Composite<G>, D::Error> {
    let is_save = !from.is_human_readable();
    Ok(build(read(kind, catalog::<G>, from)?, is_save))
}

pub(super) fn load<G: Game>(kind: Kind, source: Source<'_, '_>) -> Result<Composite<G>, SaveError> {
    /// Not generic and never inlined, so that it is compiled in this crate.
    #[inline(never)]
    fn read_source(
        kind: Kind,
        game: CatalogOf,
        source: Source<'_, '_>,
    ) -> Result<Checked, SaveError> {
        match source {
            Source::Save(from) => read(kind, game, from),
            Source::Foreign(from) => read(kind, game, from).map_err(SaveError::incompatible),
        }
    }
    let is_save = matches!(source, Source::Save(_));
    Ok(build(read_source(kind, catalog::<G>, source)?, is_save))
}

fn build<G: Game>(checked: Checked, is_save: bool) -> Composite<G> {
    let Checked { mut steps, parts: loaded, mut entries, running } = checked;
    let (mut parts, mut tasks) = (Vec::with_capacity(loaded.len()), PooledList::default());
    for task in running {
        tasks.insert(tasks.len(), BoxedTask::from_wire(task));
    }
    for loaded in loaded {
        let Loaded { task, condition, scorer, event, .. } = *loaded;
        let condition = Option::<BoxedCondition<G>>::from_wire(condition);
        let scorer = Option::<BoxedScorer<G>>::from_wire(scorer);
        let mut task = match (task, event) {
            (Some(task), _) => BoxedTask::from_wire(task),
            (_, Some(event)) => BoxedTask::new(WaitForEvent::of(event)),
            (None, None) => {
                parts.push(Parts { condition, scorer, ..Parts::NONE });
                continue;
            }
        };
        Plan::study(&mut steps, parts.len() as StepId, &mut task);
        if steps.node(ROOT).kind.keeps_child() {
            if task.is_started() {
                entries.set(ROOT + 1, State::Task);
            }
            tasks.insert(0, task);
            parts.push(Parts::NONE);
        } else {
            parts.push(Parts { task: Some(task), guard: condition, score: scorer, ..Parts::NONE });
        }
    }
    steps.renumber_from(ROOT + 1);
    let mut composite =
        Composite { plan: Arc::new(Plan::new(steps, parts)), run: Run::new(entries, tasks, ROOT) };
    // Only what a save has given is sure to be all there when it is written again.
    if is_save && let Ok(shared) = share(&composite, composite.plan.clone()).downcast() {
        composite.plan = shared;
    }
    composite
}

type AnyPlan = dyn Any + Send + Sync;

/// The plan that an earlier restore has made of the same definition, or else `plan` itself.
///
/// Each agent's save holds a copy of a tree that they all shared. Children are shared first, and then
/// write only their serial numbers, so this costs no more for a deep tree.
fn share(composite: &dyn Written, plan: Arc<AnyPlan>) -> Arc<AnyPlan> {
    type Plans = HashMap<(TypeId, u8, u128), Weak<AnyPlan>>;
    static PLANS: LazyLock<Mutex<Plans>> = LazyLock::new(Mutex::default);

    let definition = View { has_progress: false, ..View::whole(composite) };
    let Some(hash) = save::comparison_hash(&definition) else { return plan };
    let key = ((*plan).type_id(), composite.steps().node(ROOT).kind as u8, hash);
    let mut plans = PLANS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(shared) = plans.get(&key).and_then(Weak::upgrade) {
        drop(plans);
        return shared;
    }
    if plans.len() == plans.capacity() {
        plans.retain(|_, plan| plan.strong_count() > 0);
        // Room for as many again, so that the next sweep is paid for by as many new plans.
        let live = plans.len();
        plans.reserve(live);
    }
    plans.insert(key, Arc::downgrade(&plan));
    plan
}
