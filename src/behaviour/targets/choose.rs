//! Running a task on the best of a source's candidates.

use std::time::Duration;

use rand::seq::SliceRandom;
use serde::{Deserialize, Deserializer, Serialize, de};
use smallvec::SmallVec;

use super::rating::{Rated, Rating, usual_name};
use super::source::{BoxedSource, BoxedTarget};
use super::{BestTarget, RegisteredSource};
use crate::behaviour::holders::{self, holder_task, lending};
use crate::behaviour::nodes::USUAL_INERTIA;
use crate::behaviour::parts::{Shared, plain_wired, wired_struct};
use crate::behaviour::{
    All, BoxedCondition, BoxedScorer, Combine, RegisteredCondition, RegisteredScorer,
};
use crate::kept_name::KeptName;
use crate::mind::{Claim, ClaimRule, NamedTarget, Reservation, Terms, Wanted};
use crate::save::show::plain_name;
use crate::time::Nanos;
use crate::{BoxedTask, Game, RegisteredTask, Status, Stop, StopWhen, Task, TaskContext};

wired_struct! {
    /// Chooses the best candidate of a [`Source`](super::Source), runs a task on it, and ends as that does. With no
    /// candidate left it fails.
    ///
    /// Its condition and its scorer read each candidate with [`Facts::target`](crate::behaviour::Facts::target), and
    /// the task reads the chosen one with [`TaskContext::target`]. A score that is zero, negative or not a number
    /// rules a candidate out. A tie goes to the lowest id.
    ///
    /// ```
    /// # use npc_mind::prelude::*;
    /// # use std::time::Duration;
    /// # use npc_mind::behaviour::*;
    /// # use npc_mind::RegisteredTask;
    /// # use npc_mind::{register_source, reserve::Claim};
    /// # struct Inn;
    /// # impl Game for Inn { type Owner<'a> = Vec<u64>; type Memory = (); type Event = (); }
    /// #[derive(serde::Serialize, serde::Deserialize)]
    /// struct Beds;
    /// register_source!(Inn, Beds);
    ///
    /// impl Source<Inn> for Beds {
    ///     type Target = u64;
    ///
    ///     fn candidates(&self, facts: &Facts<Inn>) -> impl Iterator<Item = (u64, u64)> {
    ///         facts.owner.iter().map(|&bed| (bed, bed))
    ///     }
    /// }
    ///
    /// let rest = Choose::<Inn>::new(Beds, Tree::named("Sleep")).reserving(Claim::one("bed"));
    /// ```
    #[doc(alias("EQS", "TargetSelector"))]
    pub struct Choose {
        from: BoxedSource<G>,
        task: BoxedTask<G>,
        #[serde(default = "usual_name", rename = "as")]
        name: KeptName,
        #[serde(default)]
        when: Option<BoxedCondition<G>>,
        #[serde(default)]
        score: Option<BoxedScorer<G>>,
        #[serde(default, deserialize_with = "share")] near_best: Option<f32>,
        #[serde(default)]
        rescore_every: Option<Duration>,
        #[serde(default = "usual_inertia")]
        inertia: f32,
        #[serde(default)]
        ban: Duration,
        #[serde(default, deserialize_with = "claim_of_a_kind")] reserve: Option<Shared<Claim>>,
        #[serde(default, rename = "_target")]
        target: Option<BoxedTarget<G>>,
        // While `task` runs: a copy of it as it was written.
        #[serde(default, rename = "_written")]
        written: Option<BoxedTask<G>>,
        #[serde(default, rename = "_progress")]
        progress: Progress,
    }
}
holder_task!(Choose<G: Game>);

fn usual_inertia() -> f32 {
    USUAL_INERTIA
}

fn share<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f32>, D::Error> {
    match Option::<f32>::deserialize(from)? {
        Some(share) if !(0.0..=1.0).contains(&share) => {
            Err(de::Error::custom(format_args!("`near_best` is a share from 0 to 1, not {share}")))
        }
        share => Ok(share),
    }
}

const NOT_A_KIND: &str =
    "a `Choose` reserves one kind, as in `one = \"bed\"`, and its candidates give the ids";

fn names_a_kind(Claim(terms): &Claim) -> bool {
    terms.rule == ClaimRule::Any && matches!(&terms.wanted[..], [only] if only.resource.id() == 0)
}

/// One from Rust logs its fault when it runs, which must not keep a game from saving.
fn claim_of_a_kind<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Shared<Claim>>, D::Error> {
    let (is_text, claim) = (from.is_human_readable(), Option::<Shared<Claim>>::deserialize(from)?);
    match claim {
        Some(claim) if is_text && !names_a_kind(&claim) => Err(de::Error::custom(NOT_A_KIND)),
        claim => Ok(claim),
    }
}

/// These names are part of the save format. Times are the task's `elapsed`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// The id of the target that it has.
    current: Option<u64>,
    /// That of the one that it wants, or would if its claim were granted.
    wanted: Option<u64>,
    rescore_at: Duration,
    stopping_since: Option<Duration>,
}
plain_wired!(Progress);

type Ranking = SmallVec<[Rated; 32]>;

impl<G: Game> Choose<G> {
    /// Runs `task` on one of the candidates of `source`. Until it is given a scorer, they all score 1.
    pub fn new(source: impl RegisteredSource<G>, task: impl RegisteredTask<G>) -> Self {
        Self {
            from: BoxedSource::new(source),
            task: BoxedTask::new(task),
            name: usual_name(),
            when: None,
            score: None,
            near_best: None,
            rescore_every: None,
            inertia: USUAL_INERTIA,
            ban: Duration::ZERO,
            reserve: None,
            target: None,
            written: None,
            progress: Progress::default(),
        }
    }

    /// Rules out each candidate of which `filter` does not hold. With several, all must hold.
    #[must_use]
    pub fn when(self, filter: impl RegisteredCondition<G>) -> Self {
        let when = match self.when {
            Some(earlier) => BoxedCondition::new(All::new().and(earlier).and(filter)),
            None => BoxedCondition::new(filter),
        };
        Self { when: Some(when), ..self }
    }

    /// Rates each candidate with `scorer`. The scores of several multiply.
    #[must_use]
    pub fn score(self, scorer: impl RegisteredScorer<G>) -> Self {
        let score = match self.score {
            Some(earlier) => BoxedScorer::new(Combine::product().with(earlier).with(scorer)),
            None => BoxedScorer::new(scorer),
        };
        Self { score: Some(score), ..self }
    }

    /// Draws with the agent's generator among those whose scores are within this share of the best. So 0.1
    /// takes in those above nine tenths of it, 0 only the ties, and 1 all.
    #[must_use]
    pub fn near_best(self, share: f32) -> Self {
        Self { near_best: Some(if share > 0.0 { share.min(1.0) } else { 0.0 }), ..self }
    }

    /// Rates the candidates again at this interval, and starts its task afresh on one that leads by more than the
    /// [inertia](Self::with_inertia), or if its target is ruled out. A target that is
    /// [in use](TaskContext::start_using) is kept. Without this, it chooses once.
    #[must_use]
    pub fn rescore_every(self, interval: Duration) -> Self {
        Self { rescore_every: Some(interval), ..self }
    }

    /// Sets what is added to its target's score when it rates them again. The default is 0.1. One that is negative
    /// or not a number counts as zero.
    #[must_use]
    pub fn with_inertia(self, inertia: f32) -> Self {
        Self { inertia, ..self }
    }

    /// Turns to the runner-up when its task fails or its reservation is lost, and rules that target out for `time`.
    /// The mind keeps the ban, for each `Choose` and `BestTarget` with a source of the same type.
    #[must_use]
    pub fn with_ban(self, time: Duration) -> Self {
        Self { ban: time, ..self }
    }

    /// Chooses the best candidate that it can reserve, in one step, and holds that while its task runs. `claim` gives
    /// the kind of resource and the terms, as in `reserving("bed")`. The candidates give the ids. With any other
    /// claim, it logs an error and fails.
    #[must_use]
    pub fn reserving(self, claim: impl Into<Claim>) -> Self {
        Self { reserve: Some(Shared::new(claim.into())), ..self }
    }

    /// A scorer that gives the score of its best candidate, so that it can be an option of a
    /// [`Utility`](crate::behaviour::Utility). That does not know which of them other agents have reserved.
    pub fn best_score(&self) -> BestTarget<G> {
        let Self { from, name, when, score, .. } = self.clone();
        BestTarget { from, name, when, score }
    }

    fn lent_target(&self) -> Option<NamedTarget> {
        Some(NamedTarget::new(self.name.clone(), self.target.as_ref()?.shared()))
    }

    fn rating(&self) -> Rating<'_, G> {
        Rating { from: &self.from, name: &self.name, when: &self.when, score: &self.score }
    }

    /// The candidates that it would rather have than its target, best first. It is `None` if its target is ruled out.
    fn rank(&self, cx: &mut TaskContext<G>) -> Option<Ranking> {
        let (mut all, current) = (Ranking::new(), self.progress.current);
        self.rating().visit(&cx.facts(), current, &mut |rated| all.push(rated));
        if let Some(current) = current {
            let to_beat = all.iter().find(|it| it.id == current)?.score + self.inertia.max(0.0);
            all.retain(|it| it.score > to_beat && it.id != current);
        }
        all.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.id.cmp(&b.id)));
        if let Some((share, best)) = self.near_best.zip(all.first().map(|best| best.score)) {
            let near =
                all.partition_point(|it| it.score >= best || it.score >= best * (1.0 - share));
            all[..near].shuffle(cx.rng);
        }
        Some(all)
    }

    /// Goes for the first of `ranking`, or for the first that it can reserve.
    fn want(&mut self, ranking: &[Rated], cx: &mut TaskContext<G>) {
        let Some(best) = ranking.first() else { return };
        if cx.is_observed() {
            let shown = ranking.iter().take(4).map(|it| format!("{} ({:.2})", it.id, it.score));
            let (source, shown) = (plain_name(self.from.name()), Vec::from_iter(shown).join(", "));
            cx.note_as("Choose", &format_args!("ranks {} of {source}: {shown}", ranking.len()));
        }
        self.progress.wanted = Some(best.id);
        if let Some(Claim(terms)) = self.reserve.as_deref() {
            let ids = ranking.iter().map(|it| it.id).chain(self.progress.current);
            let of_kind = |id| {
                let Wanted { resource, capacity } = terms.wanted.first()?;
                Some(Wanted { resource: resource.with_id(id), capacity: *capacity })
            };
            let wanted = ids.filter_map(of_kind).collect();
            if self.progress.current.is_some() {
                // Its task may take time to stop, and nobody else must have that target meanwhile.
                cx.keep_as_former();
            }
            cx.reserve(Claim(Terms { wanted, rule: ClaimRule::Any, is_optional: true, ..*terms }));
        }
    }

    fn rescore_if_due(&mut self, cx: &mut TaskContext<G>) {
        let (Some(interval), Some(current)) = (self.rescore_every, self.progress.current) else {
            return;
        };
        let is_leaving = self.progress.wanted != Some(current) || cx.stopping.is_some();
        if cx.elapsed() < self.progress.rescore_at || is_leaving {
            return;
        }
        self.plan_rescoring(interval, cx);
        if cx.claim().is_some_and(|claim| claim.is_in_use) {
            return;
        }
        match self.rank(cx).zip(self.from.find(&cx.facts(), current)) {
            Some((better, today)) => {
                self.target = Some(today);
                self.want(&better, cx);
            }
            None => {
                cx.note_as("Choose", &format_args!("drops {current}, which is ruled out"));
                self.progress.wanted = None;
                cx.sleep(Duration::ZERO);
            }
        }
    }

    /// On a fixed beat from its start, so that the think rate does not shift it.
    fn plan_rescoring(&mut self, interval: Duration, cx: &TaskContext<G>) {
        let (elapsed, interval) = (Nanos::from(cx.elapsed()), Nanos::from(interval));
        if interval > Nanos::ZERO {
            self.progress.rescore_at = (elapsed.whole_periods(interval).1 + interval).into();
        }
    }

    /// Says whether the candidate `id` will still do. One that it has reserved was rated in an earlier think.
    fn take_target(&mut self, id: u64, cx: &mut TaskContext<G>) -> bool {
        let facts = cx.facts();
        let will_do = |it: &BoxedTarget<G>| {
            self.reserve.is_none() || self.rating().rate(&facts, None, id, &*it.shared()).is_some()
        };
        self.target = self.from.find(&facts, id).filter(will_do);
        if self.target.is_some() {
            cx.note_as("Choose", &format_args!("chooses {id} of {}", plain_name(self.from.name())));
            (self.progress.current, self.written) = (Some(id), Some(self.task.clone()));
            self.rescore_every.into_iter().for_each(|interval| self.plan_rescoring(interval, cx));
        }
        self.target.is_some()
    }

    /// For once its task has ended.
    fn drop_target(&mut self) {
        (self.target, self.progress.current) = (None, None);
        self.written.take().into_iter().for_each(|written| self.task = written);
    }

    /// After a failure with its target. Says whether it may turn to another.
    fn ban_target(&mut self, cx: &mut TaskContext<G>) -> bool {
        let Some(id) = self.progress.current.filter(|_| !self.ban.is_zero()) else { return false };
        cx.note_as("Choose", &format_args!("bans {id} for {:?}", self.ban));
        let now = cx.clock().now;
        cx.ledger_mut().ties_mut().ban(self.rating().ban_key(id), now, self.ban.into());
        cx.release();
        self.drop_target();
        self.progress.wanted = None;
        true
    }

    fn stop_task(&mut self, cx: &mut TaskContext<G>) -> bool {
        lending(self.lent_target(), cx, |cx| {
            holders::stop(&mut self.task, &mut self.progress.stopping_since, cx)
        })
    }

    /// Gets as far as it can. It is `None` if it is to go round again.
    fn step(&mut self, cx: &mut TaskContext<G>) -> Option<Status> {
        if self.target.as_ref().is_some_and(BoxedTarget::is_dropped) {
            self.progress.wanted = None;
        } else if let Some(address) = self.target.as_ref().and_then(BoxedTarget::address) {
            // A move to another crowd may have changed it.
            let Progress { current, wanted, .. } = &mut self.progress;
            let old = current.replace(address.id());
            *wanted = if *wanted == old { *current } else { *wanted };
        }
        if self.reserve.is_none() {
            self.rescore_if_due(cx);
        } else if self.progress.wanted.is_some() {
            match cx.reservation() {
                Reservation::Waiting => return Some(holders::await_verdict(cx)),
                Reservation::Held(resource) => self.progress.wanted = Some(resource.id()),
                _ if !self.stop_task(cx) => return Some(Status::Running),
                _ => return (!self.ban_target(cx)).then(|| cx.fail_for_claim()),
            }
        }
        if self.progress.current.is_some() && self.progress.current != self.progress.wanted {
            if !self.stop_task(cx) {
                return Some(Status::Running);
            }
            self.drop_target();
        }
        cx.release_former();
        match (self.progress.current, self.progress.wanted) {
            (Some(_), _) => self.run_task(cx),
            _ if cx.stopping.is_some() => Some(Status::Running),
            (None, Some(id)) if self.take_target(id, cx) => self.run_task(cx),
            (None, _) => {
                let ranking = self.rank(cx).unwrap_or_default();
                if ranking.is_empty() {
                    let source = plain_name(self.from.name());
                    return Some(cx.fail(format_args!("none of {source} will do")));
                }
                self.want(&ranking, cx);
                None
            }
        }
    }

    fn run_task(&mut self, cx: &mut TaskContext<G>) -> Option<Status> {
        match lending(self.lent_target(), cx, |cx| holders::run(&mut self.task, cx)) {
            Status::Failed if self.ban_target(cx) => return None,
            Status::Running if self.rescore_every.is_some() => {}
            status => return Some(status),
        }
        // After the turn, so that the task cannot start to use a target that the new claim then gives away.
        if self.reserve.is_some() {
            self.rescore_if_due(cx);
        }
        cx.sleep_at_most(self.progress.rescore_at.saturating_sub(cx.elapsed()));
        Some(Status::Running)
    }
}

impl<G: Game> Task<G> for Choose<G> {
    fn init(&mut self, _: &mut TaskContext<G>) {
        self.drop_target();
        self.progress = Progress::default();
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        /// Each failure rates every candidate again. The rest of a long run of them waits for the next turn.
        const MOST_STEPS: usize = 16;
        if self.reserve.as_deref().is_some_and(|claim| !names_a_kind(claim)) {
            log::error!("agent {}: `Choose` fails, because {NOT_A_KIND}", cx.address());
            return cx.fail(NOT_A_KIND);
        }
        for _ in 0..MOST_STEPS {
            cx.sleep(Duration::ZERO);
            if let Some(status) = self.step(cx) {
                return status;
            }
        }
        cx.sleep(Duration::ZERO);
        Status::Running
    }

    fn when_to_stop(&mut self, cx: &mut TaskContext<G>, stop: Stop) -> StopWhen<G> {
        lending(self.lent_target(), cx, |cx| holders::ask(&mut self.task, cx, stop))
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        std::slice::from_mut(&mut self.task)
    }
}
