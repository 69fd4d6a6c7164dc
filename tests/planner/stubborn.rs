//! Ways in which a planner could go round in circles, or give up a plan that works.

use crate::kitchen::*;
use crate::running::{chop, cooking};

fn facts() -> Planner<Kitchen> {
    let planner = Planner::new().count("logs", Read(LOGS)).count("coins", Read(COINS));
    planner.fact("fire", Read(FIRE)).fact("meal", Read(MEAL))
}

fn slow(name: &str, millis: u64, adds: &[(usize, i32)]) -> Sequence<Kitchen> {
    Sequence::new().then(work(name, &[])).then(Wait::new(ms(millis))).then(work("-", adds))
}

#[test]
fn an_effect_that_comes_before_its_step_ends_counts_once() {
    each_way(|cook| {
        let task = Sequence::new().then(work("chop", &[(LOGS, 1)])).then(Wait::new(ms(200)));
        cook.start(
            cooking(Action::new("chop", task).adds("logs", 1).cost(2))
                .replan_every(ms(50))
                .fail_without_plan(),
        );
        assert_eq!(cook.run(3000), "chop chop light cook Done");
    });
}

#[test]
fn a_step_that_keeps_checking_can_use_up_what_it_needs() {
    each_way(|cook| {
        let task =
            Sequence::new().then(work("light", &[(LOGS, -1)])).then(work("blow", &[(FIRE, 1)]));
        let light = Action::new("light", task).takes("logs", 1).sets("fire", true).keep_checking();
        cook.start(
            facts().action(chop()).action(light).goal(Goal::new("warm").needs("fire", true)),
        );
        assert_eq!(cook.run(1000), "chop light blow Done");
    });
}

#[test]
fn any_step_whose_effect_is_missing_or_keeps_being_undone_is_left_out() {
    for (of_a, of_b, expected) in [
        (&[][..], &[][..], "a b good Done"),
        (&[(FIRE, 1), (MEAL, -1)], &[(FIRE, -1), (MEAL, 1)], "good Done"),
    ] {
        each_way(|cook| {
            let good = Action::new("good", work("good", &[(FIRE, 9), (MEAL, 9)]))
                .sets("fire", true)
                .sets("meal", true);
            let planner = facts()
                .action(Action::new("a", work("a", of_a)).sets("fire", true))
                .action(Action::new("b", work("b", of_b)).sets("meal", true))
                .action(good.cost(9));
            cook.start(planner.goal(Goal::new("both").needs("fire", true).needs("meal", true)));
            let story = cook.run(3000);
            assert!(story.ends_with(expected) && story.len() < 30, "{story}");
        });
    }
}

#[test]
fn the_ban_on_a_futile_step_doubles_though_a_plan_has_it_twice() {
    each_way(|cook| {
        cook.world.futile.push("chop");
        cook.start(cooking(chop()));
        assert_eq!(cook.run(14_000).matches("chop").count(), 2 * 4);
    });
}

#[test]
fn a_better_goal_with_no_plan_does_not_hide_a_cheaper_plan() {
    each_way(|cook| {
        let chop = Action::new("chop", slow("chop", 20_000, &[(LOGS, 1)])).adds("logs", 1).cost(2);
        let rich = Goal::new("rich").needs("coins", 9..).score(Constant::new(5.0));
        cook.start(cooking(chop).goal(rich).replan_every(ms(2000)));
        cook.run(200);
        cook.world.numbers[COINS] = 1;
        assert_eq!(cook.run(2200), "buy Done");
    });
}

#[test]
fn a_plan_that_works_is_not_given_up_when_a_ban_runs_out() {
    each_way(|cook| {
        cook.world.broken.push("a");
        let planner = facts()
            .action(Action::new("a", work("a", &[])).sets("meal", true))
            .action(Action::new("b", slow("b", 3000, &[(MEAL, 1)])).sets("meal", true).cost(5));
        cook.start(planner.goal(Goal::new("eat").needs("meal", true)).replan_every(ms(500)));
        assert_eq!(cook.run(4000), "a b - Done");
    });
}

#[test]
fn goals_that_use_their_budgets_leave_a_turn_for_the_rest() {
    each_way(|cook| {
        let hopeless = |name, score| {
            Goal::new(name).needs("fire", true).needs("meal", true).score(Constant::new(score))
        };
        let planner = facts()
            .action(
                Action::new("a", work("a", &[]))
                    .adds("coins", 1)
                    .sets("fire", true)
                    .sets("meal", false),
            )
            .action(
                Action::new("b", work("b", &[]))
                    .adds("coins", 1)
                    .sets("fire", false)
                    .sets("meal", true),
            )
            .action(chop());
        let planner = planner.goal(hopeless("first", 3.0)).goal(hopeless("second", 2.0));
        cook.start(
            planner
                .goal(Goal::new("easy").needs("logs", 1..))
                .with_budget(5, 100)
                .retry_after(ms(1)),
        );
        assert_eq!(cook.run(1000), "chop Done");
    });
}

#[test]
fn it_is_done_as_soon_as_a_step_leaves_its_goal_holding() {
    each_way(|cook| {
        let chop = Action::new("chop", work("chop", &[(LOGS, 2)])).adds("logs", 1);
        cook.start(facts().action(chop).goal(Goal::new("pile").needs("logs", 4..)));
        assert_eq!(cook.run(1000), "chop chop Done");
    });
}
