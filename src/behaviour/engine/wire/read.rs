//! Reading a composite from its saved form, or from a data file.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::behaviour::engine::{
    Composite, Entries, Kind, Params, Parts, Plan, ROOT, Role, Run, State, Step, StepId, Steps,
};
use crate::behaviour::nodes::{Ending, Rule, USUAL_INERTIA};
use crate::behaviour::{BoxedCondition, BoxedScorer, EventName, WaitForEvent};
use crate::mind::{PooledList, SavedChild, catalog};
use crate::save::{CatalogOf, SaveError, Source, Wired, bridge};
use crate::{BoxedTask, Game};

use super::share::share;
use super::{AnyCondition, AnyScorer, Form, Names, Progress};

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

pub(in crate::behaviour::engine) fn deserialize<'de, G: Game, D: Deserializer<'de>>(
    kind: Kind,
    from: D,
) -> Result<Composite<G>, D::Error> {
    let is_save = !from.is_human_readable();
    Ok(build(read(kind, catalog::<G>, from)?, is_save))
}

pub(in crate::behaviour::engine) fn load<G: Game>(
    kind: Kind,
    source: Source<'_, '_>,
) -> Result<Composite<G>, SaveError> {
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
