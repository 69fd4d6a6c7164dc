//! Choosing goals, running plans, and planning again.

use npc_mind::Recorder;
use npc_mind::reserve::Claim;

use crate::kitchen::*;

pub fn chop() -> Action<Kitchen> {
    Action::new("chop", work("chop", &[(LOGS, 1)])).adds("logs", 1).cost(2)
}

pub fn cooking(chop: Action<Kitchen>) -> Planner<Kitchen> {
    let light = Action::new("light", work("light", &[(LOGS, -2), (FIRE, 1)]))
        .takes("logs", 2)
        .sets("fire", true);
    let cook = Action::new("cook", work("cook", &[(MEAL, 1)]))
        .needs("fire", true)
        .sets("meal", true)
        .keep_checking();
    let buy = Action::new("buy", work("buy", &[(COINS, -1), (MEAL, 1)]))
        .takes("coins", 1)
        .sets("meal", true)
        .cost(3);
    let planner = Planner::new()
        .count("logs", Read(LOGS))
        .count("coins", Read(COINS))
        .fact("fire", Read(FIRE))
        .fact("meal", Read(MEAL));
    [chop, light, cook, buy]
        .into_iter()
        .fold(planner, Planner::action)
        .goal(Goal::new("eat").needs("meal", true))
}

#[test]
fn it_plans_from_what_exists() {
    for (numbers, expected) in [
        ([0, 0, 0, 0], "chop chop light cook Done"),
        ([1, 0, 0, 1], "buy Done"),
        ([2, 0, 0, 1], "light cook Done"),
        ([-5, 0, 1, 900], "Done"),
    ] {
        each_way(|cook| {
            cook.world.numbers[..4].copy_from_slice(&numbers);
            cook.start(cooking(chop()));
            assert_eq!(cook.run(600), expected);
        });
    }
}

#[test]
fn an_interruption_or_a_suspension_can_come_in_any_frame() {
    for frame in 1..44 {
        let (mut cut, mut paused) = (Cook::new(), Cook::new());
        let logs = [&mut cut, &mut paused]
            .map(|cook| (cook.start(cooking(chop())), cook.run(frame * 10)).1);
        cut.mind.clear_tasks(Subsystem::ACTION);
        assert!(["", "!"].contains(&&*cut.run(500)));
        paused.mind.push_state(Idle);
        assert_eq!(paused.run(300), "");
        paused.mind.end_state();
        assert_eq!(format!("{} {}", logs[1], paused.run(600)), "chop chop light cook Done");
    }
}

#[test]
fn a_step_is_checked_as_it_starts_and_if_it_says_so_while_it_runs() {
    each_way(|cook| {
        cook.world.numbers[LOGS] = 1;
        cook.start(cooking(chop()).retry_after(ms(10)));
        assert_eq!(cook.run(50), "chop");
        cook.world.numbers[LOGS] = 0;
        assert_eq!(cook.run(350), "chop light cook");
        cook.world.numbers[FIRE] = 0;
        assert_eq!(cook.run(600), "! chop chop light cook Done");
    });
}

#[test]
fn a_step_that_fails_or_has_no_effect_gives_way_to_a_dearer_plan() {
    for is_futile in [false, true] {
        each_way(|cook| {
            cook.world.numbers[..4].copy_from_slice(&[2, 0, 0, 1]);
            if is_futile { &mut cook.world.futile } else { &mut cook.world.broken }.push("light");
            cook.start(cooking(chop()));
            assert_eq!(cook.run(400), "light buy Done");
        });
    }
}

#[test]
fn the_only_way_is_tried_again_ever_more_seldom() {
    each_way(|cook| {
        cook.world.broken.push("chop");
        cook.start(cooking(chop()).retry_after(ms(200)));
        assert_eq!(cook.run(3000), "chop chop chop chop");
        assert_eq!(cook.planner().no_plan("eat"), Some(NoPlan::Impossible));
        cook.world.broken.clear();
        assert_eq!(cook.run(1500), "chop chop light cook Done");
    });
}

#[test]
fn no_plan_and_out_of_budget_differ_and_both_are_tried_again() {
    let cases = [
        (cooking(chop().needs("coins", 9)), NoPlan::Impossible),
        (cooking(chop()).with_budget(1, 3), NoPlan::OutOfBudget),
    ];
    for (planner, why) in cases {
        each_way(|cook| {
            cook.start(planner.clone());
            assert_eq!((cook.run(500), cook.planner().no_plan("eat")), (String::new(), Some(why)));
            assert!(cook.mind.next_think() > Some(ms(400)));
            cook.world.numbers[FIRE] = 1;
            assert_eq!([cook.run(400), cook.run(400)], ["", "cook Done"]);
        });
        let mut cook = Cook::new();
        cook.start(planner.fail_without_plan());
        assert_eq!(cook.run(100), "Failed");
    }
}

#[test]
fn goals_go_by_score_and_one_with_no_plan_gives_way_to_the_next() {
    for (hunger, expected) in [(0, "buy Done"), (1, "buy Done"), (2, "chop Done")] {
        let mut cook = Cook::new();
        cook.world.numbers[COINS..].copy_from_slice(&[1, hunger]);
        let rich = Goal::new("rich").needs("coins", 9..).score(Constant::new(5.0));
        cook.start(
            cooking(chop())
                .goal(rich)
                .goal(Goal::new("stock").needs("logs", 1..).score(Read(HUNGER))),
        );
        assert_eq!(cook.run(200), expected);
    }
}

#[test]
fn only_a_strictly_better_plan_replaces_the_running_one_and_politely() {
    let slow = |cost| {
        let task = Locked::new(Sequence::new().then(work("chop", &[])).then(work("stack", &[])));
        cooking(
            Action::new("chop", Sequence::new().then(task).then(work("rest", &[])))
                .adds("logs", 2)
                .cost(cost),
        )
        .replan_every(ms(50))
    };
    // From its start, the plan costs two more than its first step. To buy costs 3.
    for (cost, expected) in [(1, "stack rest"), (2, "stack buy")] {
        each_way(|cook| {
            cook.start(slow(cost));
            assert_eq!(cook.run(30), "chop");
            cook.world.numbers[COINS] = 1;
            assert_eq!(cook.run(200), expected);
        });
    }
}

#[test]
fn a_goal_that_comes_to_score_higher_takes_over_and_one_that_is_met_ends_it() {
    each_way(|cook| {
        cook.world.numbers[COINS] = 1;
        cook.start(
            cooking(chop())
                .goal(Goal::new("stock").needs("logs", 5..).score(Read(HUNGER)))
                .replan_every(ms(20)),
        );
        assert_eq!(cook.run(30), "buy");
        cook.world.numbers[HUNGER] = 2;
        assert_eq!(cook.run(50), "! chop");
        assert_eq!(
            (cook.planner().current_goal(), cook.planner().steps().count()),
            (Some("stock"), 5)
        );
        cook.world.numbers[LOGS] = 5;
        assert_eq!(cook.run(50), "! Done");
    });
}

#[test]
fn a_step_can_reserve_and_one_that_is_refused_is_planned_round() {
    for (axes, expected) in [(1, "chop light cook Done"), (0, "buy Done")] {
        each_way(|cook| {
            cook.world.numbers[..4].copy_from_slice(&[1, 0, 0, 1]);
            let task =
                Reserve::new(Claim::one("axe").with_capacity(axes), work("chop", &[(LOGS, 1)]));
            cook.start(cooking(Action::new("chop", task).adds("logs", 1).cost(0)));
            assert_eq!((cook.run(500), cook.reservations.claim_count()), (expected.to_owned(), 0));
        });
    }
}

#[test]
fn the_recorder_shows_the_plan_and_what_is_out_of_reach() {
    let (mut cook, recorder) = (Cook::new(), Recorder::new());
    cook.mind.record(&recorder, "cook");
    cook.world.broken.push("chop");
    cook.start(cooking(chop()));
    cook.run(200);
    assert_mentions(
        recorder.to_log(),
        &[
            "plans `eat` at a cost of 6: chop, chop, light, cook",
            "replans, because `chop` has failed",
            "has no plan for `eat`, without the banned chop: it cannot reach meal = true, fire = true, coins >= 1, logs >= 2",
        ],
    );
}

#[test]
fn a_fault_in_rust_is_named_and_fails_the_task() {
    let mut cook = Cook::new();
    cook.start(cooking(chop().needs("fyre", true)));
    let warnings = crate::common::warnings_of(|| assert_eq!(cook.run(10), "Failed"));
    assert_mentions(&warnings[0], &["the action `chop` names `fyre`", "nearest: `fire`"]);
}
