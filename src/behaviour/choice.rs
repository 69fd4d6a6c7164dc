//! Choosing one task at the start, by chance or by a condition.

use rand::RngExt;

use super::dropped::Checked;
use super::parts::{Running, Shared, ready_made, run_only, wired_struct};
use super::{BoxedCondition, Condition, RegisteredCondition};
use crate::{BoxedTask, Game, RegisteredTask, Status, Task, TaskContext};

wired_struct! {
    pub(super) struct Weighted {
        task: Checked<G>,
        #[serde(default = "one")]
        weight: f32,
    }
}

fn one() -> f32 {
    1.0
}

impl<G: Game> Weighted<G> {
    fn share(&self) -> f64 {
        if self.weight > 0.0 && self.task.is_possible() {
            self.weight.min(f32::MAX).into()
        } else {
            0.0
        }
    }
}

ready_made! {
    /// Draws one of its tasks from the agent's generator, and ends as that does.
    ///
    /// A weight that is zero, negative or not a number is never drawn. With nothing to draw it fails.
    RegisteredTask RandomChoice {
        options: Shared<Vec<Weighted<G>>>,
        #[serde(default, rename = "_running")]
        running: Running<G>,
    }
}

impl<G: Game> RandomChoice<G> {
    /// One with no tasks yet.
    pub fn new() -> Self {
        Self { options: Shared::default(), running: None }
    }

    /// Adds a task, whose chance is its share of all the weights.
    #[must_use]
    pub fn option(mut self, weight: f32, task: impl RegisteredTask<G>) -> Self {
        self.options.push(Weighted { task: Checked::new(task), weight });
        self
    }
}

impl<G: Game> Default for RandomChoice<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game> Task<G> for RandomChoice<G> {
    fn init(&mut self, cx: &mut TaskContext<G>) {
        let mut left =
            self.options.iter().map(Weighted::share).sum::<f64>() * cx.rng.random::<f64>();
        let mut drawn = None;
        // Rounding may leave a little over, which goes to the last.
        for option in self.options.iter().filter(|option| option.share() > 0.0) {
            drawn = Some(&option.task.task);
            left -= option.share();
            if left < 0.0 {
                break;
            }
        }
        self.running = drawn.cloned();
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        self.running.as_mut().map_or(Status::Failed, |child| run_only(child, cx))
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        self.running.as_mut_slice()
    }
}

ready_made! {
    /// Asks a condition once, as it starts, and then runs one task or the other to its end.
    ///
    /// If the condition does not hold and there is no other task, it is done.
    RegisteredTask If {
        condition: BoxedCondition<G>,
        then: BoxedTask<G>,
        #[serde(default)]
        otherwise: Option<BoxedTask<G>>,
        #[serde(default, rename = "_running")]
        running: Running<G>,
    }
}

impl<G: Game> If<G> {
    /// Runs `then` if `condition` holds.
    pub fn new(condition: impl RegisteredCondition<G>, then: impl RegisteredTask<G>) -> Self {
        let (condition, then) = (BoxedCondition::new(condition), BoxedTask::new(then));
        Self { condition, then, otherwise: None, running: None }
    }

    /// Runs `task` if it does not.
    #[must_use]
    pub fn otherwise(self, task: impl RegisteredTask<G>) -> Self {
        Self { otherwise: Some(BoxedTask::new(task)), ..self }
    }
}

impl<G: Game> Task<G> for If<G> {
    fn init(&mut self, cx: &mut TaskContext<G>) {
        let holds = self.condition.holds(&cx.facts());
        self.running = if holds { Some(self.then.clone()) } else { self.otherwise.clone() };
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        self.running.as_mut().map_or(Status::Done, |child| run_only(child, cx))
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        self.running.as_mut_slice()
    }
}
