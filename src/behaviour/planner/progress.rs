//! One agent's goal, plan and search, all by name. Nothing here is generic.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::definition::Settings;
use super::problem::{Needs, Problem, first_unmet};
use super::search::{Found, Search};
use crate::kept_name::KeptName;

/// Why a [`Planner`](super::Planner) has no plan for a goal.
// These names are part of the save format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NoPlan {
    /// There is none, with the facts as they were and without the actions that had lately failed.
    Impossible,
    /// The search has used its [budget](super::Planner::with_budget). There may be one.
    OutOfBudget,
}

/// Tells the recorder.
pub(super) type Note<'a> = &'a mut dyn FnMut(fmt::Arguments<'_>);

/// These names are part of the save format, as are those of the next two. Times are the task's `elapsed`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// That of the definition which it last ran under.
    pub(super) fingerprint: u64,
    pub(super) goal: Option<KeptName>,
    /// What is left of the plan, with the step that runs or is next at the end.
    pub(super) steps: Vec<KeptName>,
    /// The step that was done last.
    pub(super) last: Option<KeptName>,
    /// The action whose task runs, and the hash that this task had in the definition.
    pub(super) running: Option<(KeptName, u64)>,
    pub(super) stopping_since: Option<Duration>,
    pub(super) replan_at: Duration,
    pub(super) search: Option<Searching>,
    /// The goals with no plan, each with when to try again and why.
    pub(super) resting: Vec<(KeptName, Duration, NoPlan)>,
    /// The actions that have failed, each with when it may be planned again and how often in a row it has.
    banned: Vec<(KeptName, Duration, u32)>,
}

/// A save holds only where a search began and how far it got. To run it that far again gives the same nodes.
#[derive(Serialize, Deserialize)]
pub(super) struct Searching {
    goal: usize,
    start: Vec<u8>,
    is_banned: Vec<bool>,
    work: u32,
    #[serde(skip)]
    nodes: Option<Box<Search>>,
}

impl Clone for Searching {
    fn clone(&self) -> Self {
        Self { start: self.start.clone(), is_banned: self.is_banned.clone(), nodes: None, ..*self }
    }
}

/// What a turn knows.
#[derive(Clone, Copy)]
pub(super) struct Turn<'a> {
    pub(super) problem: &'a Problem,
    pub(super) settings: &'a Settings,
    pub(super) now: Duration,
}

impl Progress {
    pub(super) fn drop_plan(&mut self) {
        (self.goal, self.last, self.search) = (None, None, None);
        self.steps.clear();
    }

    /// After a patch. A plan whose actions and goal are all still there goes on, and its steps are checked as ever.
    pub(super) fn follow_edit(&mut self, problem: &Problem, note: Note<'_>) {
        self.search = None;
        self.resting.clear();
        self.banned.clear();
        let lost_goal = self.goal.iter().find(|goal| problem.goal(goal).is_none());
        if let Some(lost) =
            lost_goal.or(self.steps.iter().find(|step| problem.action(step).is_none()))
        {
            note(format_args!("replans, because `{}` is gone", lost.as_str()));
            self.drop_plan();
        }
    }

    /// Keeps an action out of plans for a time, which doubles with each failure in a row.
    pub(super) fn ban(&mut self, action: KeptName, turn: Turn<'_>) {
        const MOST_DOUBLINGS: u32 = 6;
        let earlier = self.banned.extract_if(.., |(name, ..)| *name == action).next();
        let failures = earlier.map_or(0, |(.., count)| count.min(MOST_DOUBLINGS));
        let time =
            turn.settings.retry_after.max(Duration::from_nanos(1)).saturating_mul(1 << failures);
        self.banned.push((action, turn.now.saturating_add(time), failures + 1));
    }

    /// Says whether `state` meets the `needs` of the next step or of the goal. If not, it drops the plan.
    pub(super) fn check(
        &mut self,
        needs: &Needs,
        state: &[u8],
        turn: Turn<'_>,
        note: Note<'_>,
    ) -> bool {
        let (unmet, last) = (first_unmet(needs, state), self.last.take());
        let Some(unmet) = unmet else {
            self.banned.retain(|(name, ..)| Some(name) != last.as_ref());
            return true;
        };
        note(format_args!("replans, because {} does not hold", turn.problem.describe(unmet)));
        // A step that is done and has not had its effect would otherwise be planned again at once, for ever.
        let was_to_give_it = |last: &KeptName| {
            let action = turn.problem.action(last).map(|action| &turn.problem.actions[action]);
            action.is_some_and(|it| it.effects.iter().any(|&(fact, _)| fact == unmet.0))
        };
        last.filter(was_to_give_it).into_iter().for_each(|last| self.ban(last, turn));
        self.drop_plan();
        false
    }

    pub(super) fn rests_until(&self, goal: &KeptName, now: Duration) -> Option<Duration> {
        self.resting.iter().find(|(name, until, _)| name == goal && now < *until).map(|it| it.1)
    }

    fn rest(&mut self, goal: usize, why: NoPlan, turn: Turn<'_>) {
        let (name, time) = (
            &turn.problem.goals[goal].name,
            turn.settings.retry_after.max(Duration::from_nanos(1)),
        );
        self.resting.retain(|(other, ..)| other != name);
        self.resting.push((name.clone(), turn.now.saturating_add(time), why));
        self.search = None;
    }

    pub(super) fn start_search(
        &mut self,
        goal: usize,
        start: Vec<u8>,
        turn: Turn<'_>,
        note: Note<'_>,
    ) {
        let (problem, mut is_banned) = (turn.problem, vec![false; turn.problem.actions.len()]);
        let bans =
            self.banned.iter().filter(|(_, until, _)| turn.now < *until).map(|(name, ..)| name);
        bans.clone()
            .filter_map(|name| problem.action(name))
            .for_each(|action| is_banned[action] = true);
        let out_of_reach = problem.out_of_reach(goal, &start, &is_banned);
        if out_of_reach.is_empty() {
            self.search = Some(Searching { goal, start, is_banned, work: 0, nodes: None });
            return;
        }
        let facts =
            fmt::from_fn(|f| list(f, out_of_reach.iter().map(|&need| problem.describe(need))));
        let without = fmt::from_fn(|f| match bans.clone().next() {
            Some(_) => f
                .write_str(", without the failed ")
                .and_then(|()| list(f, bans.clone().map(KeptName::as_str))),
            None => Ok(()),
        });
        let name = problem.goals[goal].name.as_str();
        note(format_args!("has no plan for `{name}`{without}: it cannot reach {facts}"));
        self.rest(goal, NoPlan::Impossible, turn);
    }

    /// Gives any search up to `allowance` nodes, which it counts down, and takes up the result.
    pub(super) fn go_on_searching(&mut self, allowance: &mut u32, turn: Turn<'_>, note: Note<'_>) {
        let Turn { problem, settings, .. } = turn;
        // Only a forged save can fail to fit.
        self.search.take_if(|it| {
            it.goal >= problem.goals.len()
                || (it.start.len(), it.is_banned.len())
                    != (problem.facts.len(), problem.actions.len())
        });
        let Some(Searching { goal, start, is_banned, work, nodes }) = &mut self.search else {
            return;
        };
        let search = nodes
            .get_or_insert_with(|| Box::new(Search::new(problem, *goal, start, is_banned.clone())));
        let (goal, found) =
            (*goal, search.run(problem, work.saturating_add(*allowance).min(settings.budget)));
        *allowance = allowance.saturating_sub(search.work.saturating_sub(*work).max(1));
        *work = search.work;
        let name = problem.goals[goal].name.as_str();
        match found {
            Some(Found::Plan(actions, cost)) => self.consider(goal, &actions, cost, turn, note),
            Some(Found::NoPlan) => {
                let needs = problem.goals[goal].needs.iter().map(|&need| problem.describe(need));
                let needs = fmt::from_fn(|f| list(f, needs.clone()));
                note(format_args!(
                    "has no plan for `{name}`: no order of actions reaches all of {needs}"
                ));
                self.rest(goal, NoPlan::Impossible, turn);
            }
            None if *work >= settings.budget => {
                note(format_args!("is out of budget for `{name}`, after {work} nodes"));
                self.rest(goal, NoPlan::OutOfBudget, turn);
            }
            None => {}
        }
    }

    /// Takes a plan, unless it has one for the same goal that costs no more from here.
    fn consider(
        &mut self,
        goal: usize,
        actions: &[usize],
        cost: u64,
        turn: Turn<'_>,
        note: Note<'_>,
    ) {
        let (problem, name) = (turn.problem, &turn.problem.goals[goal].name);
        let left = self.steps.iter().filter_map(|step| problem.action(step));
        let left: u64 = left.map(|action| u64::from(problem.actions[action].cost)).sum();
        self.search = None;
        self.resting.retain(|(other, ..)| other != name);
        if self.goal.as_ref() != Some(name) || cost < left {
            self.steps =
                actions.iter().rev().map(|&action| problem.actions[action].name.clone()).collect();
            self.goal = Some(name.clone());
            let steps = fmt::from_fn(|f| list(f, self.steps.iter().rev().map(KeptName::as_str)));
            note(format_args!("plans `{}` at a cost of {cost}: {steps}", name.as_str()));
        }
    }
}

fn list(f: &mut fmt::Formatter<'_>, items: impl Iterator<Item: fmt::Display>) -> fmt::Result {
    items
        .enumerate()
        .try_for_each(|(at, item)| write!(f, "{}{item}", if at > 0 { ", " } else { "" }))
}
