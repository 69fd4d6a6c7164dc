//! Choosing one task: by chance, by a condition, or by the highest score.

use std::time::Duration;

use rand::RngExt;

use super::dropped::Template;
use super::parts::{Running, Shared, ready_made, run_copy, run_only, stop, wired_struct};
use super::{
    BoxedCondition, BoxedScorer, Condition, Facts, RegisteredCondition, RegisteredScorer, Scorer,
};
use crate::{BoxedTask, Game, RegisteredTask, Status, Task, TaskContext};

wired_struct! {
    pub(super) struct Weighted {
        task: Template<G>,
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
        self.options.push(Weighted { task: Template::new(task), weight });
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

wired_struct! {
    pub(super) struct Scored {
        score: BoxedScorer<G>,
        task: Template<G>,
    }
}

ready_made! {
    /// Runs the task whose score is highest, and ends as that does. To choose again then, put it
    /// in a [`Repeat`](super::Repeat).
    ///
    /// It scores in each turn, and interrupts its task for one that leads by more than the
    /// [inertia](Self::with_inertia). A tie goes to the running task, and then to the first. A
    /// score that is zero, negative or not a number rules its task out. With none left it fails.
    RegisteredTask Utility {
        options: Shared<Vec<Scored<G>>>,
        #[serde(default = "usual_inertia")]
        inertia: f32,
        #[serde(default)]
        commitment: Duration,
        #[serde(default, rename = "_chosen")]
        chosen: usize,
        #[serde(default, rename = "_chosen_at")]
        chosen_at: Duration,
        #[serde(default, rename = "_running")]
        running: Running<G>,
    }
}

fn usual_inertia() -> f32 {
    0.1
}

impl<G: Game> Utility<G> {
    /// One with no tasks yet, an inertia of 0.1 and no commitment.
    pub fn new() -> Self {
        Self {
            options: Shared::default(),
            inertia: usual_inertia(),
            commitment: Duration::ZERO,
            chosen: 0,
            chosen_at: Duration::ZERO,
            running: None,
        }
    }

    /// Adds a task, with what scores it.
    #[must_use]
    pub fn option(mut self, score: impl RegisteredScorer<G>, task: impl RegisteredTask<G>) -> Self {
        self.options.push(Scored { score: BoxedScorer::new(score), task: Template::new(task) });
        self
    }

    /// Sets what is added to the running task's score, so that close scores do not flicker. One
    /// that is negative or not a number counts as zero.
    #[must_use]
    pub fn with_inertia(self, inertia: f32) -> Self {
        Self { inertia, ..self }
    }

    /// Scores nothing until a chosen task has run for `commitment`. That counts on the mind's
    /// clock, and stands still while suspended.
    #[must_use]
    pub fn with_commitment(self, commitment: Duration) -> Self {
        Self { commitment, ..self }
    }

    fn commitment_left(&self, cx: &TaskContext<G>) -> Duration {
        self.commitment.saturating_sub(cx.elapsed().saturating_sub(self.chosen_at))
    }

    /// `heard` gets each score, without inertia.
    fn best(&self, facts: &Facts<G>, mut heard: impl FnMut(f32)) -> Option<usize> {
        let current = self.running.is_some().then_some(self.chosen);
        let mut best = (None, 0.0);
        for (position, option) in self.options.iter().enumerate() {
            let (score, is_current) = (option.score.score(facts), current == Some(position));
            heard(score);
            let total = if is_current { score + self.inertia.max(0.0) } else { score };
            if score > 0.0
                && option.task.is_possible()
                && (total > best.1 || is_current && total == best.1)
            {
                best = (Some(position), total);
            }
        }
        best.0
    }
}

fn describe_choice(best: Option<usize>, scores: &[f32]) -> String {
    let choice = best.map_or("nothing".to_owned(), |position| format!("option {position}"));
    format!("chooses {choice}, by the scores {scores:.2?}")
}

impl<G: Game> Default for Utility<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game> Task<G> for Utility<G> {
    fn init(&mut self, _: &mut TaskContext<G>) {
        self.running = None;
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        if self.running.is_none() || self.commitment_left(cx).is_zero() {
            let mut scores = cx.is_observed().then(Vec::new);
            let best =
                self.best(&cx.facts(), |score| scores.iter_mut().for_each(|all| all.push(score)));
            if self.running.is_none() || best != Some(self.chosen) {
                if let Some(scores) = scores {
                    cx.note("Utility", &describe_choice(best, &scores));
                }
                let Some(best) = best else { return Status::Failed };
                stop(&mut self.running, cx);
                (self.chosen, self.chosen_at) = (best, cx.elapsed());
            }
        }
        let Some(option) = self.options.get(self.chosen) else { return Status::Failed };
        let status = run_copy(&mut self.running, &option.task, cx);
        let asleep = self.running.as_ref().map(|child| child.sleep_left(cx)).unwrap_or_default();
        cx.sleep(asleep.min(self.commitment_left(cx)));
        status
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        self.running.as_mut_slice()
    }
}
