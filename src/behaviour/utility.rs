//! Doing whatever scores highest.

use std::time::Duration;

use super::dropped::Checked;
use super::parts::{Running, Shared, ready_made, run_copy, stop, wired_struct};
use super::{BoxedScorer, Facts, RegisteredScorer, Scorer};
use crate::{BoxedTask, Game, RegisteredTask, Status, Task, TaskContext};

wired_struct! {
    pub(super) struct Scored {
        score: BoxedScorer<G>,
        task: Checked<G>,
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
        let (options, commitment, chosen, chosen_at, running) = Default::default();
        Self { options, inertia: usual_inertia(), commitment, chosen, chosen_at, running }
    }

    /// Adds a task, with what scores it.
    #[must_use]
    pub fn option(mut self, score: impl RegisteredScorer<G>, task: impl RegisteredTask<G>) -> Self {
        self.options.push(Scored { score: BoxedScorer::new(score), task: Checked::new(task) });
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
        let status = run_copy(&mut self.running, &option.task.task, cx);
        let asleep = self.running.as_ref().map(|child| child.sleep_left(cx)).unwrap_or_default();
        cx.sleep(asleep.min(self.commitment_left(cx)));
        status
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        self.running.as_mut_slice()
    }
}
