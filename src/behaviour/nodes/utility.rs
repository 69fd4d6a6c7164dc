//! Doing whatever scores highest.

use std::time::Duration;

use super::Ending;
use crate::behaviour::engine::{
    Composite, Fate, Kind, Params, Parts, Question, Role, State, Step, StepId, Turn,
};
use crate::behaviour::question::Aside;
use crate::behaviour::{BoxedScorer, RegisteredScorer, WaitForEvent};
use crate::time::{Moment, Nanos};
use crate::{BoxedTask, Game, RegisteredTask, Status};

pub(in crate::behaviour) const USUAL_INERTIA: f32 = 0.1;
const NO_OPTION: &str = "each option of `Utility` is banned or has no score above 0";

/// Runs the task whose score is highest, and ends as that does. To choose again then, put it
/// in a [`Repeat`](super::Repeat).
///
/// It scores in each turn, and interrupts its task for one that leads by more than the
/// [inertia](Self::with_inertia). A tie goes to the running task, and then to the first. A
/// score that is zero, negative or not a number rules its task out. With none left it fails.
pub struct Utility<G: Game>(pub(in crate::behaviour) Composite<G>);

impl<G: Game> Utility<G> {
    /// One with no tasks yet, an inertia of 0.1 and no commitment.
    pub fn new() -> Self {
        Self(Composite::new(Kind::Utility, Params { inertia: USUAL_INERTIA, ..Params::default() }))
    }

    /// Adds a task, with what scores it. [`Facts::is_running`](super::super::Facts::is_running)
    /// tells the scorer whether that task is.
    #[must_use]
    pub fn option(self, score: impl RegisteredScorer<G>, task: impl RegisteredTask<G>) -> Self {
        self.with_option(Step::default(), BoxedScorer::new(score), BoxedTask::new(task))
    }

    /// Like [`option`](Self::option), with a name. That is its [`Label`](super::Label), and what a
    /// recording and a ban call it.
    #[must_use]
    pub fn named_option(
        self,
        name: &str,
        score: impl RegisteredScorer<G>,
        task: impl RegisteredTask<G>,
    ) -> Self {
        let step = Step { label: Some(name.into()), ..Step::default() };
        self.with_option(step, BoxedScorer::new(score), BoxedTask::new(task))
    }

    fn with_option(self, step: Step, score: BoxedScorer<G>, task: BoxedTask<G>) -> Self {
        Self(self.0.with_child(step, Parts { score: Some(score), ..Parts::NONE }, task))
    }

    /// Runs `task` when no option is left and none is running. Any option cuts it short.
    ///
    /// It never cuts an option short: one whose score has fallen to zero then runs on.
    #[must_use]
    pub fn otherwise(self, task: impl RegisteredTask<G>) -> Self {
        Self(self.0.with_extra(task))
    }

    /// Sets what is added to the running task's score, so that close scores do not flicker. One
    /// that is negative or not a number counts as zero.
    #[must_use]
    pub fn with_inertia(self, inertia: f32) -> Self {
        Self(self.0.with_params(&|params| params.inertia = inertia))
    }

    /// Scores nothing until a chosen task has run for `commitment`. That counts on the mind's
    /// clock, and stands still while suspended.
    #[must_use]
    pub fn with_commitment(self, commitment: Duration) -> Self {
        Self(self.0.with_params(&|params| params.time = commitment))
    }

    /// Turns to the runner-up when an option fails, and rules the failed one out for `time`. It also
    /// passes over an option that starts with a [`Cooldown`](super::Cooldown) which has not run out.
    ///
    /// The mind keeps the ban, so it outlasts this task. A time of zero lasts until this task ends.
    #[must_use]
    pub fn with_ban(self, time: Duration) -> Self {
        Self(self.0.with_params(&|params| params.ban = Some(time)))
    }

    /// While a task runs, scores only at this interval and not in each turn, so that it can sleep.
    #[must_use]
    pub fn rescore_every(self, interval: Duration) -> Self {
        Self(self.0.with_params(&|params| params.interval = Some(interval)))
    }

    /// While a task runs, scores only when an event of this name has come, or at its interval. Call it
    /// once for each such event.
    #[must_use]
    pub fn rescore_on(self, event: &str) -> Self {
        let step = Step { role: Role::Listener, ..Step::default() };
        Self(self.0.with_child(step, Parts::NONE, BoxedTask::new(WaitForEvent::named(event))))
    }
}

impl<G: Game> Default for Utility<G> {
    fn default() -> Self {
        Self::new()
    }
}

pub(super) fn turn(turn: &mut Turn<'_>, node: StepId) -> Status {
    let (steps, params) = (turn.steps, turn.params(node));
    let mut choice = Choice::load(turn, node);
    choice.has_heard |= listen(turn, node);
    if params.ban.is_some_and(|ban| !ban.is_zero()) {
        // The mind has the bans. These marks only kept an option from being tried twice in a turn.
        for option in steps.main_children(node) {
            if turn.has_ended(option) {
                turn.entries.remove(option..option + 1);
            }
        }
    }
    loop {
        let mut running = turn.running_child(node);
        if running.is_none_or(|running| choice.next_scoring(turn, running) <= turn.clock.now) {
            let best = choose(turn, node, running);
            if running.is_some_and(|old| best != running && !turn.stop_child(node, old)) {
                return Status::Running;
            }
            let Some(best) = best else { return turn.fail(&NO_OPTION) };
            if running != Some(best) {
                (running, choice.at) = (Some(best), turn.elapsed_at(turn.clock.due));
            }
            (choice.scored, choice.has_heard) = (choice.intervals_passed(turn).0, false);
        }
        let Choice { at, scored, has_heard, .. } = choice;
        turn.entries.set(node, State::Chosen { at, scored, has_heard });

        let Some(option) = running else { return turn.fail(&NO_OPTION) };
        match turn.run(option) {
            Status::Failed if params.ban.is_some() && steps[option].role == Role::Main => {
                ban(turn, node, option)
            }
            status => {
                turn.wake_by(choice.next_scoring(turn, option));
                return status;
            }
        }
    }
}

/// See [`State::Chosen`].
#[derive(Clone, Copy)]
struct Choice {
    node: StepId,
    at: Nanos,
    scored: u32,
    has_heard: bool,
}

impl Choice {
    fn load(turn: &Turn<'_>, node: StepId) -> Self {
        match turn.entries.state(node) {
            Some(State::Chosen { at, scored, has_heard }) => Self { node, at, scored, has_heard },
            _ => Self { node, at: Nanos::ZERO, scored: 0, has_heard: true },
        }
    }

    /// How many whole intervals have passed since the choice, as a wrapping count, and when the next ends.
    fn intervals_passed(self, turn: &Turn<'_>) -> (u32, Moment) {
        let interval = turn.params(self.node).interval.map(Nanos::from);
        let Some(interval) = interval.filter(|&it| it > Nanos::ZERO) else {
            return (0, Moment::NEVER);
        };
        let (count, time) = (turn.elapsed_at(turn.clock.now) - self.at).whole_periods(interval);
        (count as u32, turn.moment_of(self.at + time + interval))
    }

    /// When it next scores, while `running` runs and unless an event comes.
    fn next_scoring(self, turn: &Turn<'_>, running: StepId) -> Moment {
        let (steps, params) = (turn.steps, turn.params(self.node));
        let listens = steps[steps[self.node].end - 1].role == Role::Listener
            && steps[steps[self.node].end - 1].parent == self.node;
        let in_each_turn = params.interval.map_or(!listens, |interval| interval.is_zero());
        let (passed, next) = self.intervals_passed(turn);
        let is_due = in_each_turn || self.has_heard || passed != self.scored;
        let commitment =
            if steps[running].role == Role::Main { params.time.into() } else { Nanos::ZERO };
        turn.moment_of(self.at + commitment).max(if is_due { Moment::START } else { next })
    }
}

/// Keeps each listener waiting, and says whether one has heard its event.
fn listen(turn: &mut Turn<'_>, node: StepId) -> bool {
    let (clock, mut has_heard) = (turn.clock, false);
    for listener in turn.steps.in_role(node, Role::Listener) {
        if turn.run_freely(listener) == Status::Done {
            has_heard = true;
            turn.run_freely(listener);
        }
        turn.clock = clock;
    }
    has_heard
}

fn choose(turn: &mut Turn<'_>, node: StepId, running: Option<StepId>) -> Option<StepId> {
    let (steps, inertia) = (turn.steps, turn.params(node).inertia.max(0.0));
    let (mut best, mut best_total, mut scores) = (None, 0.0, Vec::new());
    for option in steps.main_children(node) {
        let is_running = running == Some(option);
        let question = if is_running { Question::ToGoOn } else { Question::ToStart };
        let aside = turn.is_observed.then(Aside::default);
        let score = turn.host.score(option, question, turn.clock.now, aside.as_ref());
        scores.extend(aside.map(|aside| (option, score, aside)));
        let total = if is_running { score + inertia } else { score };
        let leads = score > 0.0 && (total > best_total || is_running && total == best_total);
        if leads
            && steps[option].fate == Fate::Works
            && (is_running || !is_ruled_out(turn, node, option))
        {
            (best, best_total) = (Some(option), total);
        }
    }
    let chosen =
        best.or_else(|| steps.extra_child(node).map(|otherwise| running.unwrap_or(otherwise)));
    if turn.is_observed && (running.is_none() || chosen != running) && !turn.is_stopping_child(node)
    {
        let name = chosen.map_or("nothing".to_owned(), |option| steps.describe_option(option));
        let scores = scores.iter().map(|&(option, score, ref aside)| {
            let is_out = running != Some(option) && is_ruled_out(turn, node, option);
            format!(
                "{} {score:.2}{aside}{}",
                steps.describe_option(option),
                if is_out { ", banned" } else { "" }
            )
        });
        let scores = Vec::from_iter(scores).join("; ");
        turn.note("Utility", &format_args!("chooses {name}, by the scores {scores}"));
    }
    chosen
}

fn is_ruled_out(turn: &Turn<'_>, node: StepId, option: StepId) -> bool {
    let Some(ban) = turn.params(node).ban else { return false };
    let is_cooling = |name: &str, time| turn.host.ledger().is_cooling(name, time, turn.clock.due);
    turn.has_ended(option)
        || is_cooling(turn.host.identities().ban_name(option), ban)
        || turn.steps[option].cooldown.as_ref().is_some_and(|(name, time)| is_cooling(name, *time))
}

fn ban(turn: &mut Turn<'_>, node: StepId, option: StepId) {
    turn.entries.set(option, State::Ended(Ending::Failed));
    if turn.params(node).ban != Some(Duration::ZERO) {
        let name = turn.host.identities().ban_name(option).clone();
        turn.host.ledger_mut().start_cooldown(&name, turn.clock.due);
    }
}
