//! Doing the most important thing that applies, and changing over cleanly.

use super::Ending;
use crate::behaviour::engine::{
    Composite, Kind, Params, Parts, Question, State, Step, StepId, Turn,
};
use crate::behaviour::{BoxedCondition, RegisteredCondition};
use crate::{BoxedTask, Game, RegisteredTask, Status};

/// A priority selector. It runs the first option whose condition holds, and asks again in each turn.
///
/// When that changes, it stops the old task *before* it starts the new one. It is done when its task
/// is. If the task fails it goes on to the next option, and does not try the failed one again until
/// that one's condition has stopped holding. With no option left it fails.
///
/// ```
/// # use npc_mind::prelude::*;
/// # use std::time::Duration;
/// # use npc_mind::behaviour::*;
/// # use npc_mind::RegisteredTask;
/// fn guard<G: Game>(is_hurt: BoxedCondition<G>, flee: Tree<G>, patrol: Tree<G>) -> Priority<G> {
///     Priority::new().when(is_hurt, flee).otherwise(patrol)
/// }
/// ```
#[doc(alias("Selector", "ReactiveSelector"))]
pub struct Priority<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> Priority<G> {
    /// One with no options yet.
    pub fn new() -> Self {
        Self(Composite::new(Kind::Priority, Params::default()))
    }

    /// Adds an option, below those so far, that runs for as long as `condition` holds.
    ///
    /// [`Facts::is_running`](super::super::Facts::is_running) tells the condition whether it does.
    #[must_use]
    pub fn when(
        self,
        condition: impl RegisteredCondition<G>,
        task: impl RegisteredTask<G>,
    ) -> Self {
        let parts = Parts { guard: Some(BoxedCondition::new(condition)), ..Parts::NONE };
        Self(self.0.with_child(
            Step { is_guarded: true, ..Step::default() },
            parts,
            BoxedTask::new(task),
        ))
    }

    /// Adds an option, below those so far, that has no condition.
    #[must_use]
    pub fn otherwise(self, task: impl RegisteredTask<G>) -> Self {
        Self(self.0.with(task))
    }
}

impl<G: Game> Default for Priority<G> {
    fn default() -> Self {
        Self::new()
    }
}

pub(super) fn turn(turn: &mut Turn<'_>, node: StepId) -> Status {
    let (steps, mut running, mut has_guards) = (turn.steps, turn.running_child(node), false);
    for option in steps.children(node) {
        has_guards |= steps[option].is_guarded;
        let is_running = running == Some(option);
        let applies = match turn.is_past_guards() {
            true => is_running,
            false => {
                turn.holds(option, if is_running { Question::ToGoOn } else { Question::ToStart })
            }
        };
        if turn.has_ended(option) && !applies {
            turn.entries.remove(option..option + 1);
        }
        if turn.has_ended(option) || !applies {
            continue;
        }
        match running.take() {
            Some(old) if !is_running && !turn.stop_child(node, old) => return Status::Running,
            _ => turn.call_stop_off(node),
        }
        if !is_running && turn.is_observed {
            turn.note("Priority", &format_args!("chooses {}", steps.describe_option(option)));
        }
        match turn.run(option) {
            Status::Failed => turn.entries.set(option, State::Ended(Ending::Failed)),
            Status::Running if has_guards => return turn.stay_awake(),
            status => return status,
        }
    }
    if running.is_none_or(|old| turn.stop_child(node, old)) {
        turn.fail(&"each option of `Priority` has failed or does not apply")
    } else {
        Status::Running
    }
}
