//! Rating the candidates of a source.

use super::source::BoxedSource;
use crate::Game;
use crate::behaviour::parts::ready_made;
use crate::behaviour::{BoxedCondition, BoxedScorer, Condition, Facts, RegisteredScorer, Scorer};
use crate::kept_name::KeptName;
use crate::mind::{Resource, Target};

/// What data files call the target, unless `as` gives it another name.
pub(crate) const USUAL_NAME: &str = "target";

pub(super) fn usual_name() -> KeptName {
    KeptName::Kept(USUAL_NAME)
}

ready_made! {
    /// The score of the candidate that a [`Choose`](super::Choose) would pick, or 0 if it has none: see
    /// [`Choose::best_score`](super::Choose::best_score).
    RegisteredScorer BestTarget {
        from: BoxedSource<G>,
        #[serde(default = "usual_name", rename = "as")]
        name: KeptName,
        #[serde(default)]
        when: Option<BoxedCondition<G>>,
        #[serde(default)]
        score: Option<BoxedScorer<G>>,
    }
}

impl<G: Game> Scorer<G> for BestTarget<G> {
    fn score(&self, facts: &Facts<G>) -> f32 {
        let (Self { from, name, when, score }, mut best, mut target) = (self, 0.0, None);
        Rating { from, name, when, score }.visit(facts, None, &mut |it| {
            if it.score > best {
                (best, target) = (it.score, Some(it.id));
            }
        });
        if let Some((aside, target)) = facts.aside.zip(target) {
            aside.add(format!("{} = {target}", name.as_str()));
        }
        best
    }
}

/// The fields that `Choose` and `BestTarget` share.
pub(super) struct Rating<'a, G: Game> {
    pub(super) from: &'a BoxedSource<G>,
    pub(super) name: &'a KeptName,
    pub(super) when: &'a Option<BoxedCondition<G>>,
    pub(super) score: &'a Option<BoxedScorer<G>>,
}

#[derive(Clone, Copy)]
pub(super) struct Rated {
    pub(super) id: u64,
    pub(super) score: f32,
}

impl<G: Game> Rating<'_, G> {
    /// What the mind keeps a ban on a target under.
    pub(super) fn ban_key(&self, id: u64) -> Resource {
        Resource::new(self.from.name(), id)
    }

    /// Visits each candidate that is not ruled out. `running` is the id of today's target.
    pub(super) fn visit(
        &self,
        facts: &Facts<G>,
        running: Option<u64>,
        visit: &mut dyn FnMut(Rated),
    ) {
        self.from.visit(facts, &mut |id, target| {
            self.rate(facts, running, id, target)
                .into_iter()
                .for_each(|score| visit(Rated { id, score }));
        });
    }

    /// The score of one candidate, unless it is ruled out.
    pub(super) fn rate(
        &self,
        facts: &Facts<G>,
        running: Option<u64>,
        id: u64,
        target: &dyn Target,
    ) -> Option<f32> {
        let (candidate, is_running) = ((self.name.as_str(), target), running == Some(id));
        let is_banned = facts
            .ledger
            .ties
            .as_ref()
            .is_some_and(|it| it.is_banned(&self.ban_key(id), facts.moment()));
        let facts = &facts.about(&candidate, is_running || running.is_none() && facts.is_running());
        let passes =
            (is_running || !is_banned) && self.when.as_ref().is_none_or(|when| when.holds(facts));
        let score = passes.then(|| self.score.as_ref().map_or(1.0, |scorer| scorer.score(facts)));
        score.filter(|&score| score > 0.0)
    }
}
