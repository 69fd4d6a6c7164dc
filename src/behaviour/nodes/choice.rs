//! Choosing one task: by chance, by a condition or by a number.

use rand::RngExt;

use crate::behaviour::engine::{
    Composite, Fate, Kind, Params, Parts, Question, Step, StepId, Turn,
};
use crate::behaviour::{BoxedCondition, BoxedScorer, RegisteredCondition, RegisteredScorer};
use crate::{BoxedTask, Game, RegisteredTask, Status};

/// Draws one of its tasks from the agent's generator, and ends as that does.
///
/// A weight that is zero, negative or not a number is never drawn. With nothing to draw it fails.
pub struct RandomChoice<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> RandomChoice<G> {
    /// One with no tasks yet.
    pub fn new() -> Self {
        Self(Composite::new(Kind::RandomChoice, Params::default()))
    }

    /// Adds a task, whose chance is its share of all the weights.
    #[must_use]
    pub fn option(self, weight: f32, task: impl RegisteredTask<G>) -> Self {
        Self(self.0.with_child(
            Step { weight, ..Step::default() },
            Parts::NONE,
            BoxedTask::new(task),
        ))
    }
}

impl<G: Game> Default for RandomChoice<G> {
    fn default() -> Self {
        Self::new()
    }
}

pub(super) fn draw(turn: &mut Turn<'_>, node: StepId) {
    let steps = turn.steps;
    let options =
        steps.children(node).filter(|&it| steps[it].weight > 0.0 && steps[it].fate == Fate::Works);
    let share = |option: StepId| f64::from(steps[option].weight.min(f32::MAX));
    let mut left = options.clone().map(share).sum::<f64>() * turn.host.rng().random::<f64>();
    let mut drawn = None;
    // Rounding may leave a little over, which goes to the last.
    for option in options {
        (drawn, left) = (Some(option), left - share(option));
        if left < 0.0 {
            break;
        }
    }
    drawn.into_iter().for_each(|option| turn.make_ready(option));
}

/// Asks a condition once, as it starts, and then runs one task or the other to its end.
///
/// If the condition does not hold and there is no other task, it is done.
pub struct If<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> If<G> {
    /// Runs `then` if `condition` holds.
    pub fn new(condition: impl RegisteredCondition<G>, then: impl RegisteredTask<G>) -> Self {
        let parts = Parts { condition: Some(BoxedCondition::new(condition)), ..Parts::NONE };
        Self(Composite::asking(Kind::If, Params::default(), parts).with(then))
    }

    /// Runs `task` if it does not.
    #[must_use]
    pub fn otherwise(self, task: impl RegisteredTask<G>) -> Self {
        Self(self.0.with_extra(task))
    }
}

pub(super) fn ask_once(turn: &mut Turn<'_>, node: StepId) {
    let branch =
        if turn.holds(node, Question::Own) { Some(node + 1) } else { turn.steps.extra_child(node) };
    branch.into_iter().for_each(|branch| turn.make_ready(branch));
}

/// Runs the first case whose number is what a scorer gives, rounded, and ends as that does.
///
/// With no such case and no [`otherwise`](Self::otherwise), it fails.
pub struct Switch<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> Switch<G> {
    /// One with no cases yet, which asks `value` once, as it starts.
    pub fn on(value: impl RegisteredScorer<G>) -> Self {
        let parts = Parts { scorer: Some(BoxedScorer::new(value)), ..Parts::NONE };
        Self(Composite::asking(Kind::Switch, Params::default(), parts))
    }

    /// Asks in each turn instead. When the case changes, it stops the old task before it starts the new.
    #[must_use]
    pub fn reactive(self) -> Self {
        Self(self.0.with_params(&|params| params.reactive = true))
    }

    /// Adds a case.
    #[must_use]
    pub fn case(self, number: i32, task: impl RegisteredTask<G>) -> Self {
        Self(self.0.with_child(
            Step { case: number, ..Step::default() },
            Parts::NONE,
            BoxedTask::new(task),
        ))
    }

    /// Runs `task` for any other value.
    #[must_use]
    pub fn otherwise(self, task: impl RegisteredTask<G>) -> Self {
        Self(self.0.with_extra(task))
    }
}

pub(super) fn switch(turn: &mut Turn<'_>, node: StepId) -> Status {
    let (steps, running, is_reactive) =
        (turn.steps, turn.running_child(node), turn.params(node).reactive);
    let chosen = running.filter(|_| !is_reactive).or_else(|| {
        let value = f64::from(turn.score(node, Question::Own).round());
        let case = steps.main_children(node).find(|&case| f64::from(steps[case].case) == value);
        case.or_else(|| steps.extra_child(node))
    });
    match running {
        Some(old) if chosen != running && !turn.stop_child(node, old) => return Status::Running,
        _ => turn.call_stop_off(node),
    }
    let Some(chosen) = chosen else { return turn.fail(&"`Switch` has no case for its value") };
    match turn.run(chosen) {
        Status::Running if is_reactive => turn.stay_awake(),
        status => status,
    }
}
