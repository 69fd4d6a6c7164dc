//! How much an agent wants something, as a number.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::parts::{plain_ready_made, plain_wired, ready_made};
use super::question::question_kind;
use super::{Curve, Facts};
use crate::save::Record;
use crate::{Game, Registry};

/// How much an agent wants something, for a [`Utility`](super::Utility). Its fields are its
/// parameters. Register it with [`register_scorer!`](crate::register_scorer).
pub trait Scorer<G: Game>: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The score now: by convention from 0 to 1, or a raw measure that [`Curved`] maps there.
    fn score(&self, facts: &Facts<G>) -> f32;
}

question_kind!(
    "scorer", Scorer::score -> f32, RegisteredScorer, BoxedScorer, add_scorer, scorer_names,
    unregistered = "add a line like this beside the type, with your own game and type: `register_scorer!(MyGame, MyScorer);`",
    stand_in = Constant::new(0.0)
);

/// Always gives the same score: for what an agent does when nothing else matters, or as a weight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constant {
    score: f32,
}

impl Constant {
    /// Always gives `score`.
    pub fn new(score: f32) -> Self {
        Self { score }
    }
}

impl<G: Game> Scorer<G> for Constant {
    fn score(&self, _: &Facts<G>) -> f32 {
        self.score
    }
}

plain_ready_made!(RegisteredScorer Constant);

ready_made! {
    /// Passes a score through a [`Curve`].
    RegisteredScorer Curved {
        scorer: BoxedScorer<G>,
        curve: Curve,
    }
}

impl<G: Game> Curved<G> {
    /// What `curve` makes of the score of `scorer`.
    pub fn new(scorer: impl RegisteredScorer<G>, curve: Curve) -> Self {
        Self { scorer: BoxedScorer::new(scorer), curve }
    }
}

impl<G: Game> Scorer<G> for Curved<G> {
    fn score(&self, facts: &Facts<G>) -> f32 {
        self.curve.at(self.scorer.score(facts))
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Rule {
    Product,
    Sum,
    Mean,
    Max,
    Min,
}

plain_wired!(Rule, Curve);

ready_made! {
    /// Makes one score of several. With none it is 0, and one that is not a number counts as 0.
    RegisteredScorer Combine {
        rule: Rule,
        scorers: Vec<BoxedScorer<G>>,
    }
}

impl<G: Game> Combine<G> {
    /// Multiplies them, so that any zero is a veto.
    pub fn product() -> Self {
        Self::by(Rule::Product)
    }

    /// Adds them.
    pub fn sum() -> Self {
        Self::by(Rule::Sum)
    }

    /// Takes their mean.
    pub fn mean() -> Self {
        Self::by(Rule::Mean)
    }

    /// Takes the highest.
    pub fn max() -> Self {
        Self::by(Rule::Max)
    }

    /// Takes the lowest.
    pub fn min() -> Self {
        Self::by(Rule::Min)
    }

    /// Adds a scorer.
    #[must_use]
    pub fn with(mut self, scorer: impl RegisteredScorer<G>) -> Self {
        self.scorers.push(BoxedScorer::new(scorer));
        self
    }

    fn by(rule: Rule) -> Self {
        Self { rule, scorers: Vec::new() }
    }
}

impl<G: Game> Scorer<G> for Combine<G> {
    fn score(&self, facts: &Facts<G>) -> f32 {
        let scores = self.scorers.iter().map(|scorer| scorer.score(facts));
        let scores = scores.map(|score| if score.is_nan() { 0.0 } else { score });
        let combined = scores.reduce(|a, b| match self.rule {
            Rule::Product => a * b,
            Rule::Sum | Rule::Mean => a + b,
            Rule::Max => a.max(b),
            Rule::Min => a.min(b),
        });
        let share = if matches!(self.rule, Rule::Mean) { self.scorers.len() as f32 } else { 1.0 };
        combined.map_or(0.0, |score| score / share)
    }
}
