//! The plans that it finds, against the costs that Fast Downward gives. `problems.py` wrote those.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::kitchen::*;

type Needs = BTreeMap<usize, (u8, u8)>;

#[derive(Deserialize)]
struct Problem {
    cost: Option<u32>,
    flags: usize,
    start: Vec<i32>,
    actions: Vec<Move>,
    goal: Needs,
}

#[derive(Deserialize)]
struct Move {
    needs: Needs,
    effects: BTreeMap<usize, (String, u8)>,
    cost: u32,
}

fn problems() -> Vec<Problem> {
    let path = std::env::var("PROBLEMS").unwrap_or("fixtures/plans/fast-downward.jsonl".to_owned());
    std::fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(|it| serde_json::from_str(it).unwrap())
        .collect()
}

impl Problem {
    fn planner(&self) -> Planner<Kitchen> {
        let mut planner = Planner::new().retry_after(ms(100_000));
        for fact in 0..self.start.len() {
            let name = &fact.to_string();
            planner = if fact < self.flags {
                planner.fact(name, Read(fact))
            } else {
                planner.count(name, Read(fact))
            };
        }
        for (number, Move { needs, effects, cost }) in self.actions.iter().enumerate() {
            let mut action = Action::new(&number.to_string(), Wait::new(ms(100_000))).cost(*cost);
            for (fact, &(least, most)) in needs {
                action = action.needs(&fact.to_string(), least..=most);
            }
            for (fact, (verb, amount)) in effects {
                action = match &**verb {
                    "sets" => action.sets(&fact.to_string(), *amount),
                    "adds" => action.adds(&fact.to_string(), *amount),
                    _ => action.takes(&fact.to_string(), *amount),
                };
            }
            planner = planner.action(action);
        }
        let need = |goal: Goal<Kitchen>, (fact, &(least, most)): (&usize, _)| {
            goal.needs(&fact.to_string(), least..=most)
        };
        planner.goal(self.goal.iter().fold(Goal::new("goal"), need))
    }

    /// Plays a plan by the rules alone, and gives its cost.
    fn cost_of(&self, plan: &[usize]) -> u32 {
        let mut state = self.start.clone();
        let assert_met = |needs: &Needs, state: &[i32]| {
            assert!(needs.iter().all(|(&fact, &(least, most))| {
                (least.into()..=most.into()).contains(&state[fact])
            }));
        };
        for action in plan.iter().map(|&number| &self.actions[number]) {
            assert_met(&action.needs, &state);
            for (&fact, (verb, amount)) in &action.effects {
                state[fact] = i32::from(*amount) * if verb == "takes" { -1 } else { 1 }
                    + if verb == "sets" { 0 } else { state[fact] };
                assert!(state[fact] >= 0);
            }
        }
        assert_met(&self.goal, &state);
        plan.iter().map(|&number| self.actions[number].cost).sum()
    }

    /// The plan, and how many thinks it took to find it.
    fn solve(&self, nodes_per_turn: u32, restores: bool) -> (Option<Vec<usize>>, u32) {
        let mut cook = Cook::new();
        cook.world.numbers = self.start.clone();
        cook.start(self.planner().with_budget(nodes_per_turn, u32::MAX));
        for thinks in 1.. {
            if cook.run(1) == "Done" {
                return (Some(Vec::new()), thinks);
            }
            assert_eq!(cook.world.numbers, self.start, "a predicted effect is no real one");
            match (cook.planner().current_goal(), cook.planner().no_plan("goal")) {
                (Some(_), _) => {
                    return (
                        Some(cook.planner().steps().map(|it| it.parse().unwrap()).collect()),
                        thinks,
                    );
                }
                (_, Some(why)) => return (assert_eq!(why, NoPlan::Impossible), (None, thinks)).1,
                _ if restores => cook.mind = Mind::restore(&cook.mind.save().unwrap()).unwrap(),
                _ => {}
            }
        }
        unreachable!()
    }
}

#[test]
fn each_plan_is_sound_and_as_cheap_as_fast_downwards() {
    let all = problems();
    for (line, problem) in all.iter().enumerate() {
        assert_eq!(
            problem.solve(u32::MAX, false).0.map(|plan| problem.cost_of(&plan)),
            problem.cost,
            "line {}",
            line + 1
        );
    }
    let unsolvable = all.iter().filter(|it| it.cost.is_none()).count();
    assert!(unsolvable > all.len() / 10 && unsolvable < all.len() / 2);
}

#[test]
fn a_search_over_many_thinks_and_through_saves_finds_the_same_plan() {
    let mut longest = 0;
    for problem in problems().iter().step_by(6) {
        let (plan, thinks) = problem.solve(40, false);
        assert_eq!(plan, problem.solve(u32::MAX, false).0);
        if thinks < 20 {
            assert_eq!(problem.solve(40, true), (plan, thinks));
            longest = longest.max(thinks);
        }
    }
    assert!(longest > 5);
}

#[test]
fn of_equal_plans_it_takes_the_earlier_actions() {
    for names in [["a", "b"], ["b", "a"]] {
        let action = |planner: Planner<Kitchen>, name| {
            planner.action(Action::new(name, work(name, &[(FIRE, 1)])).sets("fire", true))
        };
        let mut cook = Cook::new();
        cook.start(
            names
                .into_iter()
                .fold(Planner::new(), action)
                .fact("fire", Read(FIRE))
                .goal(Goal::new("warm").needs("fire", true)),
        );
        assert_eq!(cook.run(200), format!("{} Done", names[0]));
    }
}

#[test]
fn a_thousand_facts_that_do_not_touch_each_other_take_a_thousand_nodes() {
    let (mut planner, mut goal, mut cook) =
        (Planner::new().with_budget(2000, 2000), Goal::new("all"), Cook::new());
    for fact in 0..1024 {
        let name = &fact.to_string();
        planner = planner
            .fact(name, Read(fact))
            .action(Action::new(name, Wait::new(ms(1000))).sets(name, true));
        goal = goal.needs(name, true);
    }
    cook.world.numbers = vec![0; 1024];
    cook.start(planner.clone().goal(goal));
    cook.run(1);
    assert_eq!(cook.planner().steps().count(), 1024);
    assert_mentions(planner.count("more", Read(0)).check().unwrap_err(), &["at most 1024"]);
}
