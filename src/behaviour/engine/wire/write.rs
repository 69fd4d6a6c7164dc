//! Writing a composite in its saved form.

use std::time::Duration;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::Game;
use crate::behaviour::engine::{Composite, Entries, Kind, ROOT, Role, State, Step, StepId, Steps};
use crate::behaviour::nodes::Rule;
use crate::behaviour::{EventName, WaitForEvent};
use crate::mind::SavedChild;
use crate::save::record::serialize_wire;
use crate::save::{self, Payload, Purpose, Wired, bridge};
use crate::time::Nanos;

use super::{AnyCondition, AnyScorer, Progress};

/// A composite of any game, to be written.
pub(super) trait Written {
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

pub(in crate::behaviour::engine) fn serialize<G: Game, S: Serializer>(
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

/// A hash of its definition, without its progress.
pub(super) fn hash_of_definition(composite: &dyn Written) -> Option<u128> {
    save::comparison_hash(&View { has_progress: false, ..View::whole(composite) })
}
