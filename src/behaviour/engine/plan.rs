//! A definition: its steps, with the game's tasks, conditions and scorers beside them.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::{Composite, Fate, StepId, Steps};
use crate::behaviour::tree::{Identities, Naming};
use crate::behaviour::{BoxedCondition, BoxedScorer};
use crate::{BoxedTask, Game};

pub(crate) struct Plan<G: Game> {
    pub(crate) steps: Steps,
    /// One for each step.
    pub(crate) parts: Vec<Parts<G>>,
    /// No other plan in this process has it, so it stands for all the rest.
    pub(super) serial: u64,
    /// Only a named tree has it.
    pub(crate) naming: Option<Box<Naming<G>>>,
    identities: OnceLock<Box<Identities>>,
}

/// What one step holds of the game's types.
pub(crate) struct Parts<G: Game> {
    /// As it was written. Each start runs a copy.
    pub(crate) task: Option<BoxedTask<G>>,
    /// What this node asks.
    pub(crate) condition: Option<BoxedCondition<G>>,
    pub(crate) scorer: Option<BoxedScorer<G>>,
    /// What its parent asks about it.
    pub(crate) guard: Option<BoxedCondition<G>>,
    pub(crate) score: Option<BoxedScorer<G>>,
}

fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl<G: Game> Plan<G> {
    pub(crate) fn new(steps: Steps, parts: Vec<Parts<G>>) -> Self {
        Self { steps, parts, serial: next_serial(), naming: None, identities: OnceLock::new() }
    }

    /// Lends a composite's plan to change. Other holders of it keep it as it was.
    pub(super) fn edit(this: &mut Arc<Self>) -> &mut Self {
        if Arc::get_mut(this).is_none() {
            *this = Arc::new(Self::new(this.steps.clone(), this.parts.clone()));
        }
        let Some(plan) = Arc::get_mut(this) else { unreachable!("it has just been copied") };
        (plan.serial, plan.identities) = (next_serial(), OnceLock::new());
        plan
    }

    /// Notes in the step `id` what its parent needs to know of `task`, before that has run.
    pub(crate) fn study(steps: &mut Steps, id: StepId, task: &mut BoxedTask<G>) {
        let step = &mut steps[id];
        (step.name, step.listens, step.fate) = (task.name(), task.listens(), Self::fate_of(task));
        if let Some(composite) = Composite::inside(task) {
            step.cooldown = composite.plan.steps.cooldown_of(super::ROOT);
        }
    }

    fn fate_of(task: &mut BoxedTask<G>) -> Fate {
        if task.is_dropped() {
            return Fate::Fails;
        }
        if let Some(composite) = Composite::inside(task) {
            return composite.plan.steps.fate_of(super::ROOT);
        }
        // A game's own composite is taken to need all of its children.
        let mut fate = None;
        for child in task.listed_children() {
            let of_child = Self::fate_of(child);
            fate = Some(of_child.and(fate.unwrap_or(of_child)));
        }
        fate.unwrap_or_default()
    }

    /// What tells its steps apart across a patch. It is worked out when it is first needed.
    pub(crate) fn identities(&self) -> &Identities {
        self.identities.get_or_init(|| {
            Box::new(Identities::new(&self.steps, &|id| self.parts[id as usize].as_records()))
        })
    }
}

impl<G: Game> Parts<G> {
    pub(crate) const NONE: Self =
        Self { task: None, condition: None, scorer: None, guard: None, score: None };

    pub(crate) fn as_records(&self) -> crate::behaviour::tree::Records<'_> {
        use crate::save::record::DynRecord;
        fn either<'a>(
            a: &'a Option<impl DynRecord>,
            b: &'a Option<impl DynRecord>,
        ) -> Option<&'a dyn DynRecord> {
            match (a, b) {
                (Some(record), _) => Some(record),
                (_, Some(record)) => Some(record),
                (None, None) => None,
            }
        }
        let own = match &self.task {
            Some(task) => Some(task.as_record()),
            None => either(&self.condition, &self.scorer),
        };
        let former_hashes = match self.task.as_ref().and_then(BoxedTask::composed) {
            Some(composed) => composed.former_hashes(),
            None => Vec::new(),
        };
        let asked_by_parent = either(&self.guard, &self.score);
        crate::behaviour::tree::Records { own, asked_by_parent, former_hashes }
    }
}

impl<G: Game> Clone for Parts<G> {
    fn clone(&self) -> Self {
        Self {
            task: self.task.clone(),
            condition: self.condition.clone(),
            scorer: self.scorer.clone(),
            guard: self.guard.clone(),
            score: self.score.clone(),
        }
    }
}
