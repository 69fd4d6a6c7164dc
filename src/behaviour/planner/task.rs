//! The planner as a task: choosing a goal, and running a plan's steps.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use xxhash_rust::xxh64::xxh64;

use super::definition::{Definition, Prepared};
use super::problem::first_unmet;
use super::progress::{Progress, Turn};
use super::{Action, Goal, NoPlan, PlannerError, PlanningGame};
use crate::behaviour::engine::Unsaved;
use crate::behaviour::holders::{self, holder_task};
use crate::behaviour::{BoxedCondition, BoxedScorer, RegisteredCondition, RegisteredScorer};
use crate::mind::NamedTarget;
use crate::save::record::value_hashes;
use crate::time::Nanos;
use crate::{BoxedTask, Game, Status, Stop, StopWhen, Task, TaskContext};

/// Chooses the goal that scores highest among those that do not hold, finds the cheapest plan for it, and runs that.
/// It is done when it has reached that goal, or if it has none to reach.
///
/// Each step is checked against the real facts as it starts. If that fails, or the step does, it plans again. A goal
/// with no plan is [tried again later](Self::retry_after), and the next best meanwhile.
///
/// Within a [named tree](crate::behaviour::Tree), a save holds only its plan, by the names of its actions, and a patch
/// reaches it. By itself it is saved whole, as any composite is.
///
/// [The module](crate::plan) has an example.
#[doc(alias("GOAP"))]
pub struct Planner<G: Game> {
    /// It is `None` from a restore until its tree has given it today's.
    pub(super) definition: Option<Arc<Definition<G>>>,
    /// The definition is a named tree's, and is not saved.
    pub(super) is_in_tree: bool,
    pub(super) running: Option<BoxedTask<G>>,
    pub(super) progress: Progress,
}
holder_task!(Planner<G: PlanningGame>);

/// For a step of a named tree, as that is compiled. If it is a planner, this gives hashes of its definition, which it
/// then no longer saves. So it is the same step after an edit.
pub(crate) fn share_definition<G: Game>(step: &mut BoxedTask<G>) -> Option<Unsaved> {
    let goals = step.get::<Planner<G>>()?.definition.iter().flat_map(|it| &it.goals);
    let known_as = goals.fold(0, |hash, goal| hash ^ xxh64(goal.rules.name.as_str().as_bytes(), 2));
    let whole = value_hashes(step.as_record()).pop()?;
    step.get_mut::<Planner<G>>()?.is_in_tree = true;
    Some(Unsaved { whole, known_as })
}

/// Gives a running planner the definition that its step has today.
pub(crate) fn take_definition<G: Game>(running: &mut BoxedTask<G>, step: &BoxedTask<G>) {
    if let (Some(running), Some(step)) = (running.get_mut::<Planner<G>>(), step.get::<Planner<G>>())
    {
        running.definition.clone_from(&step.definition);
    }
}

impl<G: Game> Planner<G> {
    /// One with no facts, actions or goals yet.
    pub fn new() -> Self {
        Self { definition: None, is_in_tree: false, running: None, progress: Progress::default() }
    }

    /// Adds a fact that is true or false. A planner can have 1,024 facts and counts.
    #[must_use]
    pub fn fact(self, name: &str, condition: impl RegisteredCondition<G>) -> Self {
        self.edit(|it| _ = it.facts.insert(name.to_owned(), BoxedCondition::new(condition)))
    }

    /// Adds a fact that is a whole number. The score is rounded down, and kept from 0 to 255.
    #[must_use]
    pub fn count(self, name: &str, scorer: impl RegisteredScorer<G>) -> Self {
        self.edit(|it| _ = it.counts.insert(name.to_owned(), BoxedScorer::new(scorer)))
    }

    /// Adds an action.
    #[must_use]
    pub fn action(self, action: Action<G>) -> Self {
        self.edit(|it| it.actions.push(action))
    }

    /// Adds a goal. Of two with the same score, the first is chosen.
    #[must_use]
    pub fn goal(self, goal: Goal<G>) -> Self {
        self.edit(|it| it.goals.push(goal))
    }

    /// Lets it look at about so many nodes in each turn, and at so many in all for one plan. The defaults are 1,000 and
    /// 50,000. A node takes a byte for each fact, and about 70 more.
    #[must_use]
    pub fn with_budget(self, nodes_per_turn: u32, in_all: u32) -> Self {
        self.edit(|it| (it.settings.nodes_per_turn, it.settings.budget) = (nodes_per_turn, in_all))
    }

    /// Sets how long it leaves a goal that has no plan, and an action that has failed. The default is a second. For an
    /// action, it doubles with each failure in a row, up to 64 times as long.
    #[must_use]
    pub fn retry_after(self, time: Duration) -> Self {
        self.edit(|it| it.settings.retry_after = time)
    }

    /// Scores the goals and searches again at this interval while a plan runs. That plan is replaced only by one for a
    /// goal that scores higher, or by a cheaper one. Its step is then [stopped politely](Task::when_to_stop).
    #[must_use]
    pub fn replan_every(self, interval: Duration) -> Self {
        self.edit(|it| it.settings.replan_every = Some(interval))
    }

    /// Fails when no goal has a plan, and does not wait to try again. So a `Utility` or a `Fallback` can turn elsewhere.
    #[must_use]
    pub fn fail_without_plan(self) -> Self {
        self.edit(|it| it.settings.fails_without_plan = true)
    }

    /// Says what is wrong with it, such as a need of a fact that it does not have. Such a planner logs that and fails
    /// when it runs. One in a data file is checked on loading.
    pub fn check(&self) -> Result<(), PlannerError> {
        self.definition.iter().try_for_each(|it| it.prepared().map(drop).map_err(Clone::clone))
    }

    /// The goal of its plan, if it has one.
    pub fn current_goal(&self) -> Option<&str> {
        self.progress.goal.as_ref().map(|goal| goal.as_str())
    }

    /// The actions that are left of its plan, from the one that runs or is next.
    pub fn steps(&self) -> impl Iterator<Item = &str> {
        self.progress.steps.iter().rev().map(|step| step.as_str())
    }

    /// Why its last search for `goal` gave no plan, if it did not.
    ///
    /// It is `None` too if it has no such goal, or has not searched for it.
    pub fn no_plan(&self, goal: &str) -> Option<NoPlan> {
        self.progress.resting.iter().find(|(name, ..)| name.as_str() == goal).map(|&(.., why)| why)
    }

    fn edit(mut self, edit: impl FnOnce(&mut Definition<G>)) -> Self {
        let definition =
            Arc::make_mut(self.definition.get_or_insert_with(|| Arc::new(Definition::empty())));
        definition.prepared.take();
        edit(definition);
        self
    }

    fn lent_target(&self) -> Option<NamedTarget> {
        None
    }
}

/// One turn of a planner.
struct Planning<'a, 'c, 'o, G: Game> {
    definition: &'a Definition<G>,
    prepared: &'a Prepared,
    running: &'a mut Option<BoxedTask<G>>,
    progress: &'a mut Progress,
    turn: Turn<'a>,
    cx: &'a mut TaskContext<'c, 'o, G>,
    /// What is left of this turn's nodes.
    allowance: u32,
}

fn noting<G: Game>(cx: &mut TaskContext<G>) -> impl FnMut(fmt::Arguments<'_>) {
    |text| cx.note_as("Planner", &text)
}

impl<G: Game> Planning<'_, '_, '_, G> {
    fn take(&mut self) -> Status {
        if std::mem::replace(&mut self.progress.fingerprint, self.prepared.fingerprint)
            != self.prepared.fingerprint
        {
            self.progress.follow_edit(self.turn.problem, &mut noting(self.cx));
        }
        let is_free = self.cx.stopping.is_none();
        if self.progress.goal.is_some() && is_free {
            self.reconsider();
        }
        // A plan whose first step cannot start is stale. The next is made from this turn's facts, so it can.
        for _ in 0..3 {
            if !self.stop_stale_step() || !is_free && self.running.is_none() {
                break;
            }
            let status =
                if self.progress.goal.is_some() { self.follow_plan() } else { self.make_plan() };
            if let Some(status) = status {
                return status;
            }
        }
        Status::Running
    }

    /// The best goal that is wanted more than `to_beat`, does not hold and is not resting. Failing that, when the first
    /// that is resting is due.
    fn best_goal(&self, state: &[u8], mut to_beat: f32) -> Result<usize, Option<Duration>> {
        let (mut best, mut due, facts) = (None, None::<Duration>, self.cx.facts());
        for (number, (goal, step)) in
            self.definition.goals.iter().zip(&self.turn.problem.goals).enumerate()
        {
            if first_unmet(&step.needs, state).is_some()
                && let score = goal.score_now(&facts)
                && score > to_beat
            {
                match self.progress.rests_until(&step.name, self.turn.now) {
                    Some(until) => due = Some(due.map_or(until, |due| due.min(until))),
                    None => (best, to_beat) = (Some(number), score),
                }
            }
        }
        best.ok_or(due)
    }

    fn search(&mut self) {
        self.progress.go_on_searching(&mut self.allowance, self.turn, &mut noting(self.cx));
    }

    /// It is `None` once it has a plan.
    fn make_plan(&mut self) -> Option<Status> {
        while self.progress.goal.is_none() {
            if self.progress.search.is_none() {
                let state = self.definition.read(&self.cx.facts());
                match self.best_goal(&state, 0.0) {
                    Ok(goal) => {
                        self.progress.start_search(goal, state, self.turn, &mut noting(self.cx))
                    }
                    Err(None) => {
                        noting(self.cx)(format_args!(
                            "has no goal that is wanted and does not hold"
                        ));
                        return Some(Status::Done);
                    }
                    Err(Some(_)) if self.turn.settings.fails_without_plan => {
                        return Some(self.cx.fail("no goal has a plan"));
                    }
                    Err(Some(due)) => {
                        // A better goal may come to be wanted before then.
                        let time = self.turn.settings.replan_every.unwrap_or(Duration::MAX);
                        self.cx.sleep(time.min(due - self.turn.now));
                        return Some(Status::Running);
                    }
                }
            }
            if self.allowance == 0 && self.progress.search.is_some() {
                return Some(Status::Running);
            }
            self.search();
        }
        self.plan_replanning();
        None
    }

    /// On a fixed beat from its start, so that the think rate does not shift it.
    fn plan_replanning(&mut self) {
        if let Some(interval) =
            self.turn.settings.replan_every.filter(|it| !it.is_zero()).map(Nanos::from)
        {
            self.progress.replan_at =
                (Nanos::from(self.turn.now).whole_periods(interval).1 + interval).into();
        }
    }

    fn current_goal(&self) -> Option<usize> {
        self.turn.problem.goal(self.progress.goal.as_ref()?)
    }

    /// Looks for a better plan, while one runs.
    fn reconsider(&mut self) {
        let mut is_due =
            self.turn.settings.replan_every.is_some() && self.progress.replan_at <= self.turn.now;
        loop {
            if is_due && self.progress.search.is_none() {
                self.plan_replanning();
                let Some(goal) = self.start_better_search() else { return };
                if self.progress.search.is_none() && Some(goal) != self.current_goal() {
                    continue;
                }
            }
            let Some(goal) = self.progress.searched_goal().filter(|_| self.allowance > 0) else {
                return;
            };
            self.search();
            // A better goal that has no plan leaves the rest to be looked at.
            is_due = self.progress.search.is_none() && Some(goal) != self.current_goal();
            if !is_due {
                return;
            }
        }
    }

    /// It gives the goal that it is for, unless the running plan is over.
    fn start_better_search(&mut self) -> Option<usize> {
        let goal = self.current_goal()?;
        let (state, step) =
            (self.definition.read(&self.cx.facts()), &self.turn.problem.goals[goal]);
        let score = self.definition.goals[goal].score_now(&self.cx.facts());
        if first_unmet(&step.needs, &state).is_none() {
            self.progress.steps.clear();
            return None;
        }
        if score.is_nan() || score <= 0.0 {
            noting(self.cx)(format_args!(
                "drops `{}`, which is no longer wanted",
                step.name.as_str()
            ));
            self.progress.drop_plan();
            return None;
        }
        let goal = self.best_goal(&state, score).unwrap_or(goal);
        let state = self.progress.without_running_step(state, self.turn.problem);
        self.progress.start_search(goal, state, self.turn, &mut noting(self.cx));
        Some(goal)
    }

    /// The action that runs or is next.
    fn next_action(&self) -> Option<usize> {
        self.turn.problem.action(self.progress.steps.last()?)
    }

    /// Stops the running task if it is not the plan's next step as that is defined today. Says whether none such is left.
    fn stop_stale_step(&mut self) -> bool {
        let wanted =
            self.progress.steps.last().zip(self.next_action().map(|it| self.prepared.tasks[it]));
        let is_wanted = wanted.is_some()
            && wanted == self.progress.running.as_ref().map(|(name, hash)| (name, *hash));
        let Some(task) =
            self.running.as_mut().filter(|_| !is_wanted || self.progress.stopping_since.is_some())
        else {
            return true;
        };
        let has_stopped = holders::stop(task, &mut self.progress.stopping_since, self.cx);
        if has_stopped {
            (*self.running, self.progress.running) = (None, None);
        }
        has_stopped
    }

    /// It is `None` if the plan has been dropped.
    fn follow_plan(&mut self) -> Option<Status> {
        let (problem, action) = (self.turn.problem, self.next_action());
        let keeps_checking =
            action.is_some_and(|action| self.definition.actions[action].keeps_checking);
        if self.running.is_none() || keeps_checking {
            let Some(step) = action
                .map(|it| &problem.actions[it])
                .or(self.current_goal().map(|it| &problem.goals[it]))
            else {
                self.progress.drop_plan();
                return None;
            };
            let state =
                self.progress.without_running_step(self.definition.read(&self.cx.facts()), problem);
            let is_reached =
                |goal: usize| first_unmet(&problem.goals[goal].needs, &state).is_none();
            if self.running.is_none() && self.current_goal().is_some_and(is_reached) {
                return Some(Status::Done);
            }
            if !self.progress.check(step, &state, self.turn, &mut noting(self.cx)) {
                return None;
            }
            if self.running.is_none() {
                self.progress.start_step(step, &state, &mut noting(self.cx));
            }
        }
        let Some(action) = action else { return Some(Status::Done) };
        let (name, written) =
            (&problem.actions[action].name, &self.definition.actions[action].task);
        self.progress.running.get_or_insert_with(|| (name.clone(), self.prepared.tasks[action]));
        let status = holders::run(self.running.get_or_insert_with(|| written.clone()), self.cx);
        if status == Status::Running {
            let is_busy = keeps_checking || self.progress.search.is_some();
            let until_replanning = self
                .turn
                .settings
                .replan_every
                .map(|_| self.progress.replan_at.saturating_sub(self.turn.now));
            until_replanning
                .into_iter()
                .chain(is_busy.then_some(Duration::ZERO))
                .for_each(|it| self.cx.sleep_at_most(it));
            return Some(status);
        }
        // The next step waits for the next turn, by when the host has carried out what this one did.
        (*self.running, self.progress.running, self.progress.search) = (None, None, None);
        if status == Status::Done {
            self.progress.done.extend(self.progress.steps.pop().map(|step| (step, None)));
        } else {
            noting(self.cx)(format_args!("replans, because `{}` has failed", name.as_str()));
            self.progress.ban(name.clone(), self.turn, &mut noting(self.cx));
            self.progress.drop_plan();
        }
        Some(Status::Running)
    }
}

impl<G: Game> Task<G> for Planner<G> {
    fn init(&mut self, _: &mut TaskContext<G>) {
        (self.running, self.progress) = (None, Progress::default());
    }

    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        let Self { definition: Some(definition), running, progress, .. } = self else {
            return Status::Done;
        };
        let prepared = match definition.prepared() {
            Ok(prepared) => prepared,
            Err(fault) => {
                log::error!("agent {}: `Planner` fails, because {fault}", cx.address());
                return cx.fail(fault);
            }
        };
        let turn =
            Turn { problem: &prepared.problem, settings: &definition.settings, now: cx.elapsed() };
        let allowance = definition.settings.nodes_per_turn.max(1);
        Planning { definition, prepared, running, progress, turn, cx, allowance }.take()
    }

    fn when_to_stop(&mut self, cx: &mut TaskContext<G>, stop: Stop) -> StopWhen<G> {
        self.running.as_mut().map_or(StopWhen::Now, |task| holders::ask(task, cx, stop))
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        self.running.as_mut_slice()
    }
}

impl<G: Game> Default for Planner<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game> Clone for Planner<G> {
    fn clone(&self) -> Self {
        let Self { definition, running, progress, .. } = self;
        Self {
            definition: definition.clone(),
            running: running.clone(),
            progress: progress.clone(),
            ..*self
        }
    }
}

impl<G: Game> fmt::Debug for Planner<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Planner")
            .field("goal", &self.current_goal())
            .field("steps", &Vec::from_iter(self.steps()))
            .finish_non_exhaustive()
    }
}
