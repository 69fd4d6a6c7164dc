//! The planner beside the crates `goap` and `dogoap`, on the same problems.
//!
//! Ours is timed through a mind: it starts the task, reads the facts, searches, and starts the first step.

use std::hint::black_box;
use std::time::Duration;

use npc_mind::behaviour::{Facts, Scorer, Wait};
use npc_mind::plan::{Action, Goal, Planner};
use npc_mind::prelude::*;
use npc_mind::{Generator, register_planner, register_scorer};
use serde::{Deserialize, Serialize};

use crate::table::{self, figure};
use crate::{Fallible, measure};

/// Only what all three can say: a fact is at least some number, and is set to one, raised or lowered.
#[derive(Clone, Default)]
struct Problem {
    facts: usize,
    moves: Vec<Move>,
    goal: Vec<(usize, u8)>,
}

#[derive(Clone)]
struct Move {
    needs: Vec<(usize, u8)>,
    /// A change of 0 sets the fact to 1.
    changes: Vec<(usize, i8)>,
    cost: u32,
}

impl Problem {
    fn add(&mut self, needs: &[(usize, u8)], changes: &[(usize, i8)], cost: u32) {
        self.facts = needs
            .iter()
            .map(|it| it.0)
            .chain(changes.iter().map(|it| it.0))
            .fold(self.facts, |most, it| most.max(it + 1));
        self.moves.push(Move { needs: needs.to_vec(), changes: changes.to_vec(), cost });
    }
}

fn dinner() -> Problem {
    let (mut problem, [axe, logs, fire, food, meals]) = (Problem::default(), [0, 1, 2, 3, 4]);
    problem.add(&[], &[(axe, 0)], 1);
    problem.add(&[(axe, 1)], &[(logs, 1)], 2);
    problem.add(&[(logs, 2)], &[(logs, -2), (fire, 0)], 1);
    problem.add(&[], &[(food, 1)], 2);
    problem.add(&[(fire, 1), (food, 1)], &[(food, -1), (meals, 1)], 1);
    Problem { goal: vec![(meals, 2)], ..problem }
}

/// Each action needs up to two earlier facts, and gives one or two. Every fact has at least one.
fn random(seed: u64, facts: usize, actions: usize) -> Problem {
    let (mut problem, mut dice) = (Problem::default(), Generator::new(seed));
    for number in 0..actions {
        let fact = number % facts;
        let mut needs = Vec::from_iter((0..fact.min(2)).map(|_| (dice.random_range(0..fact), 1)));
        needs.dedup();
        let other =
            Some(dice.random_range(0..facts)).filter(|&it| it != fact && dice.random_ratio(1, 3));
        problem.add(
            &needs,
            &Vec::from_iter([fact].into_iter().chain(other).map(|it| (it, 0))),
            dice.random_range(1..=5),
        );
    }
    Problem { goal: (facts - 3..facts).map(|fact| (fact, 1)).collect(), ..problem }
}

/// Gives the cost of the plan that it finds.
type Solver = Box<dyn FnMut() -> Option<u32>>;

struct Puzzle;
register_planner!(Puzzle);

impl Game for Puzzle {
    type Owner<'a> = Vec<u8>;
    type Memory = ();
    type Event = ();
}

#[derive(Clone, Serialize, Deserialize)]
struct Idle;
register_state!(Puzzle, Idle);
impl State<Puzzle> for Idle {}

#[derive(Serialize, Deserialize)]
struct Read(usize);
register_scorer!(Puzzle, Read);

impl Scorer<Puzzle> for Read {
    fn score(&self, facts: &Facts<Puzzle>) -> f32 {
        facts.owner[self.0].into()
    }
}

fn ours(problem: &Problem) -> Solver {
    let count =
        |planner: Planner<Puzzle>, fact: usize| planner.count(&fact.to_string(), Read(fact));
    let mut planner =
        (0..problem.facts).fold(Planner::new().with_budget(u32::MAX, u32::MAX), count);
    for (number, Move { needs, changes, cost }) in problem.moves.iter().enumerate() {
        let action = Action::new(&number.to_string(), Wait::new(Duration::MAX)).cost(*cost);
        let action =
            needs.iter().fold(action, |it, &(fact, least)| it.needs(&fact.to_string(), least..));
        planner = planner.action(changes.iter().fold(action, |it, &(fact, change)| match change {
            0 => it.sets(&fact.to_string(), 1),
            1.. => it.adds(&fact.to_string(), change.unsigned_abs()),
            _ => it.takes(&fact.to_string(), change.unsigned_abs()),
        }));
    }
    let goal = problem
        .goal
        .iter()
        .fold(Goal::new("goal"), |it, &(fact, least)| it.needs(&fact.to_string(), least..));
    let (planner, moves) = (planner.goal(goal), problem.moves.clone());
    let (mut mind, mut world) = (Mind::new(Idle, 0), vec![0; problem.facts]);
    Box::new(move || {
        mind.switch_task(Subsystem::ACTION, planner.clone());
        mind.think(&mut world, Duration::ZERO);
        let steps = mind.task::<Planner<Puzzle>>(Subsystem::ACTION)?.steps();
        steps.map(|name| Some(moves[name.parse::<usize>().ok()?].cost)).sum()
    })
}

fn with_goap(problem: &Problem) -> Solver {
    use goap::prelude::*;
    let start =
        (0..problem.facts).fold(State::new(), |it, fact| it.set(&fact.to_string(), 0_i64)).build();
    let goal = problem.goal.iter().fold(Goal::new("goal"), |it, &(fact, least)| {
        it.requires(&fact.to_string(), i64::from(least))
    });
    let action = |(number, Move { needs, changes, cost }): (usize, &Move)| {
        let action = Action::new(&number.to_string()).cost((*cost).into());
        let action = needs
            .iter()
            .fold(action, |it, &(fact, least)| it.requires(&fact.to_string(), i64::from(least)));
        let action = changes.iter().fold(action, |it, &(fact, change)| match change {
            0 => it.sets(&fact.to_string(), 1_i64),
            _ => it.adds(&fact.to_string(), i64::from(change)),
        });
        action.build()
    };
    let (goal, actions) =
        (goal.build(), Vec::from_iter(problem.moves.iter().enumerate().map(action)));
    Box::new(move || Some(Planner::new().plan(start.clone(), &goal, &actions).ok()?.cost as u32))
}

fn with_dogoap(problem: &Problem) -> Solver {
    use dogoap::prelude::*;
    let at_least = |least: u8| Compare::GreaterThanEquals(Datum::I64(least.into()));
    let start = (0..problem.facts)
        .fold(LocalState::new(), |it, fact| it.with_datum(&fact.to_string(), Datum::I64(0)));
    let goal = problem
        .goal
        .iter()
        .fold(Goal::new(), |it, &(fact, least)| it.with_req(&fact.to_string(), at_least(least)));
    let action = |(number, Move { needs, changes, cost }): (usize, &Move)| {
        let action = Action::new(&number.to_string());
        let action = needs.iter().fold(action, |it, &(fact, least)| {
            it.with_precondition(&fact.to_string(), at_least(least))
        });
        let action = changes.iter().fold(action, |it, &(fact, change)| match change {
            0 => it.add_mutator(Mutator::Set(fact.to_string(), Datum::I64(1))),
            _ => it.add_mutator(Mutator::Increment(fact.to_string(), Datum::I64(change.into()))),
        });
        action.set_cost(*cost as usize)
    };
    let actions = Vec::from_iter(problem.moves.iter().enumerate().map(action));
    Box::new(move || Some(make_plan(&start, &actions, &goal)?.1 as u32))
}

pub fn compare() -> Fallible {
    let some = |facts, actions| Vec::from_iter((0..20).map(|seed| random(seed, facts, actions)));
    table::head(["Problem", "npc-mind", "goap", "dogoap"]);
    for (name, problems) in [
        ("A dinner of 9 steps", vec![dinner()]),
        ("20 with 8 facts and 12 actions", some(8, 12)),
        ("20 with 12 facts and 24 actions", some(12, 24)),
        ("20 with 16 facts and 32 actions", some(16, 32)),
    ] {
        let mut solvers =
            [ours, with_goap, with_dogoap].map(|make| Vec::from_iter(problems.iter().map(make)));
        let costs =
            solvers.each_mut().map(|all| Vec::from_iter(all.iter_mut().map(|solve| solve())));
        if costs.iter().any(|theirs| {
            theirs.iter().zip(&costs[0]).any(|(theirs, ours)| theirs < ours || ours.is_none())
        }) {
            return Err(format!("{name}: our plan is not the cheapest, or one has none").into());
        }
        let times = measure::medians(3, |which, _| {
            let solve_all = || solvers[which].iter_mut().for_each(|solve| _ = black_box(solve()));
            measure::seconds(solve_all).1 * 1e6 / problems.len() as f64
        });
        let peer = |which: usize| {
            let dearer =
                costs[which].iter().zip(&costs[0]).filter(|(theirs, ours)| theirs > ours).count();
            format!("{}x, {dearer} dearer", figure(times[which] / times[0]))
        };
        table::row(name, [format!("{} µs", figure(times[0])), peer(1), peer(2)]);
    }
    Ok(())
}
