//! One agent's goal, plan and search, all by name. Nothing here is generic.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::definition::Settings;
use super::problem::{Problem, Step, first_unmet};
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
    /// The steps of this plan that are done, each with whether its effects have shown. That is `None` until the next check.
    #[serde(default)]
    pub(super) done: Vec<(KeptName, Option<bool>)>,
    /// What the facts that the latest step changes were as it started.
    #[serde(default)]
    before: Vec<u8>,
    /// The action whose task runs, and the hash that this task had in the definition.
    pub(super) running: Option<(KeptName, u64)>,
    pub(super) stopping_since: Option<Duration>,
    pub(super) replan_at: Duration,
    pub(super) search: Option<Searching>,
    /// The goals with no plan, each with when to try again and why.
    pub(super) resting: Vec<(KeptName, Duration, NoPlan)>,
    /// The actions that have failed, each with when it may be planned again and how often in a row it has.
    banned: Vec<(KeptName, Duration, u32)>,
    /// The actions whose effect has been undone once before it was needed.
    #[serde(default)]
    undone: Vec<KeptName>,
}

/// A save holds only where a search began and how far it got. To run it that far again gives the same nodes.
#[derive(Serialize, Deserialize)]
pub(super) struct Searching {
    goal: usize,
    start: Vec<u8>,
    is_banned: Vec<bool>,
    work: u32,
    #[serde(default)]
    since: Duration,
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
        (self.goal, self.search) = (None, None);
        self.done.clear();
        self.steps.clear();
    }

    /// After a patch. A plan whose actions and goal are all still there goes on, and its steps are checked as ever.
    pub(super) fn follow_edit(&mut self, problem: &Problem, note: Note<'_>) {
        self.search = None;
        self.resting.clear();
        self.banned.clear();
        self.undone.clear();
        let lost_goal = self.goal.iter().find(|goal| problem.goal(goal).is_none());
        if let Some(lost) =
            lost_goal.or(self.steps.iter().find(|step| problem.action(step).is_none()))
        {
            note(format_args!("replans, because `{}` is gone", lost.as_str()));
            self.drop_plan();
        }
    }

    /// Keeps an action out of plans for a time, which doubles with each failure in a row.
    pub(super) fn ban(&mut self, action: KeptName, turn: Turn<'_>, note: Note<'_>) {
        const MOST_DOUBLINGS: u32 = 6;
        let earlier = self.banned.extract_if(.., |(name, ..)| *name == action).next();
        let failures = earlier.map_or(0, |(.., count)| count.min(MOST_DOUBLINGS));
        let time =
            turn.settings.retry_after.max(Duration::from_nanos(1)).saturating_mul(1 << failures);
        note(format_args!("leaves `{}` out for {time:?}", action.as_str()));
        self.banned.push((action, turn.now.saturating_add(time), failures + 1));
    }

    /// Notes the facts as the next step starts.
    pub(super) fn start_step(&mut self, step: &Step, state: &[u8], note: Note<'_>) {
        note(format_args!("starts `{}`", step.name.as_str()));
        self.before = step.effects.iter().map(|&(fact, _)| state[fact]).collect();
    }

    /// Takes back what the running step has done so far. Otherwise that would count twice in a new plan, and a step
    /// that uses something up would seem to lack it.
    pub(super) fn without_running_step(&self, mut state: Vec<u8>, problem: &Problem) -> Vec<u8> {
        if let Some((action, _)) = &self.running {
            let effects = problem.effects_of(action).iter();
            effects.zip(&self.before).for_each(|(&(fact, _), &before)| state[fact] = before);
        }
        state
    }

    /// Says whether `state` meets the needs of the next step, or of the goal. If not, it drops the plan.
    pub(super) fn check(
        &mut self,
        next: &Step,
        state: &[u8],
        turn: Turn<'_>,
        note: Note<'_>,
    ) -> bool {
        if let Some((name, has_shown @ None)) = self.done.last_mut() {
            let mut effects = turn.problem.effects_of(name).iter().zip(&self.before);
            if *has_shown
                .insert(effects.all(|(&(fact, effect), &before)| effect.shows(before, state[fact])))
                && !self.undone.contains(name)
            {
                self.banned.retain(|(banned, ..)| banned != name);
            }
        }
        let Some(unmet @ (fact, _)) = first_unmet(&next.needs, state) else { return true };
        let (need, found) =
            (turn.problem.describe(unmet), turn.problem.describe((fact, state[fact].into())));
        note(format_args!(
            "replans, because {need} does not hold for `{}`: {found}",
            next.name.as_str()
        ));
        // Unless the step that was to give it is left out, the same plan would be made again, for ever.
        let givers = self
            .done
            .iter()
            .filter(|(name, _)| turn.problem.effects_of(name).iter().any(|it| it.0 == fact));
        match givers.max_by_key(|(_, has_shown)| *has_shown == Some(false)).cloned() {
            // It has worked, and the world may just have changed since.
            Some((giver, Some(true))) if !self.undone.contains(&giver) => self.undone.push(giver),
            Some((giver, _)) => self.ban(giver, turn, note),
            None => {}
        }
        self.drop_plan();
        false
    }

    pub(super) fn searched_goal(&self) -> Option<usize> {
        self.search.as_ref().map(|search| search.goal)
    }

    pub(super) fn rests_until(&self, goal: &KeptName, now: Duration) -> Option<Duration> {
        self.resting.iter().find(|(name, until, _)| name == goal && now < *until).map(|it| it.1)
    }

    fn rest(&mut self, goal: usize, why: NoPlan, turn: Turn<'_>) {
        let (name, time) = (
            &turn.problem.goals[goal].name,
            turn.settings.retry_after.max(Duration::from_nanos(1)),
        );
        let (since, until) =
            (self.search.take().map_or(turn.now, |it| it.since), turn.now.saturating_add(time));
        self.resting.retain(|(other, ..)| other != name);
        // Those that were passed over for this one rest on with it. Otherwise two long searches could take turns for ever,
        // and a third goal would never be tried.
        self.resting
            .iter_mut()
            .filter(|(_, due, _)| since < *due)
            .for_each(|(_, due, _)| *due = until);
        self.resting.push((name.clone(), until, why));
    }

    pub(super) fn start_search(
        &mut self,
        goal: usize,
        start: Vec<u8>,
        turn: Turn<'_>,
        note: Note<'_>,
    ) {
        let (problem, mut is_banned) = (turn.problem, vec![false; turn.problem.actions.len()]);
        // A plan that works is not given up for an action that did not, however long ago.
        let has_plan = self.goal.as_ref() == Some(&problem.goals[goal].name);
        let bans = self
            .banned
            .iter()
            .filter(|(_, until, _)| has_plan || turn.now < *until)
            .map(|(name, ..)| name);
        bans.clone()
            .filter_map(|name| problem.action(name))
            .for_each(|action| is_banned[action] = true);
        let out_of_reach = problem.out_of_reach(goal, &start, &is_banned);
        if out_of_reach.is_empty() {
            self.search =
                Some(Searching { goal, start, is_banned, work: 0, since: turn.now, nodes: None });
            return;
        }
        let facts =
            fmt::from_fn(|f| list(f, out_of_reach.iter().map(|&need| problem.describe(need))));
        let without = fmt::from_fn(|f| match bans.clone().next() {
            Some(_) => f
                .write_str(", without the banned ")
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
        let Some(Searching { goal, start, is_banned, work, nodes, .. }) = &mut self.search else {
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
                note(format_args!("has no plan for `{name}`: no order of actions reaches {needs}"));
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
            match &self.goal {
                Some(old) if old == name => {
                    note(format_args!("replans, because the rest of its plan costs {left}"))
                }
                Some(old) => {
                    note(format_args!("drops `{}` for a goal that scores higher", old.as_str()))
                }
                None => {}
            }
            self.done.clear();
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
