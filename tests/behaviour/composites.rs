//! Sequences, parallels, choices and loops.
//!
//! In a story, `+a` is `init`, `a` is `perform`, `-a` an end, `!a` an interruption, and `<a` and
//! `>a` a suspension and a resumption. Bars part the thinks.

use npc_mind::RegisteredTask;
use npc_mind::behaviour::*;
use npc_mind::prelude::*;

use crate::common::ms;
use crate::stage::*;

#[track_caller]
fn assert_story(task: impl RegisteredTask<Stage>, expected: &str) {
    assert_eq!(Actor::doing(task).thinks(expected.split('|').count()), expected);
}

#[test]
fn a_sequence_goes_on_in_the_same_turn_and_stops_at_a_failure() {
    assert_story(Sequence::new().then(act("a", 2)).then(act("b", 2)), "+a a|a -a +b b|b -b Done");
    assert_story(Sequence::new().then(botch("a", 1)).then(act("b", 1)), "+a a -a Failed|");
}

#[test]
fn a_fallback_stops_at_the_first_success() {
    let fallback = Fallback::new().or(botch("a", 2)).or(act("b", 1)).or(act("c", 1));
    assert_story(fallback, "+a a|a -a +b b -b Done");
    assert_story(Fallback::new().or(botch("a", 1)), "+a a -a Failed");
}

#[test]
fn empty_composites_end_at_once_as_documented() {
    assert_story(Sequence::new(), "Done");
    assert_story(Sequence::reactive(), "Done");
    assert_story(Parallel::all(), "Done");
    assert_story(Repeat::times(0, act("a", 1)), "Done");
    assert_story(Fallback::new(), "Failed");
    assert_story(Parallel::any(), "Failed");
    assert_story(Parallel::race(), "Failed");
    assert_story(RandomChoice::new(), "Failed");
    assert_story(Utility::new(), "Failed");
    assert_story(Retry::times(0, act("a", 1)), "Failed");
}

#[test]
fn only_a_reactive_sequence_notices_that_its_guard_has_failed() {
    for (sequence, ending) in [(Sequence::new(), "a"), (Sequence::reactive(), "!a Failed")] {
        let sequence = sequence.then(Check::new(Dial(0))).then(act("a", 9));
        let mut actor = Actor::doing(sequence).with_dials([1.0; 3]);
        assert_eq!(actor.thinks(2), "+a a|a");
        actor.body.dials[0] = 0.0;
        assert_eq!(actor.think(), ending);
    }
}

#[test]
fn a_reactive_fallback_gives_way_to_an_earlier_task_and_later_starts_the_other_afresh() {
    let flee = Sequence::reactive().then(Check::new(Dial(0))).then(act("flee", 9));
    let mut actor = Actor::doing(Fallback::reactive().or(flee).or(act("work", 2)));
    assert_eq!(actor.think(), "+work work");
    actor.body.dials[0] = 1.0;
    assert_eq!(actor.thinks(2), "+flee flee !work|flee");
    actor.body.dials[0] = 0.0;
    assert_eq!(actor.thinks(2), "!flee +work work|work -work Done");
}

#[test]
fn in_parallel_all_ends_at_turn_five_and_any_at_turn_one() {
    let both = |parallel: Parallel<Stage>| parallel.with(act("a", 1)).with(act("b", 5));
    assert_story(both(Parallel::all()), "+a a -a +b b|b|b|b|b -b Done");
    assert_story(both(Parallel::any()), "+a a -a +b b !b Done|");
}

#[test]
fn a_failure_ends_all_and_a_race_but_not_any() {
    let both = |parallel: Parallel<Stage>| parallel.with(botch("a", 1)).with(act("b", 2));
    assert_story(both(Parallel::all()), "+a a -a +b b !b Failed");
    assert_story(both(Parallel::race()), "+a a -a +b b !b Failed");
    assert_story(both(Parallel::any()), "+a a -a +b b|b -b Done");
    assert_story(Parallel::any().with(botch("a", 1)).with(botch("b", 1)), "+a a -a +b b -b Failed");
}

#[test]
fn a_random_choice_follows_its_weights_and_never_draws_a_bad_one() {
    let choice = [("a", 3.0), ("zero", 0.0), ("nan", f32::NAN), ("b", 1.0), ("less", -2.0)]
        .into_iter()
        .fold(RandomChoice::new(), |choice, (name, weight)| choice.option(weight, act(name, 1)));
    let mut actor = Actor::doing(Repeat::forever(choice));
    (0..2000).for_each(|_| actor.mind.think(&mut actor.body, TURN));
    let count = |name: &str| actor.body.log.iter().filter(|&entry| entry == name).count();
    assert!((1430..1570).contains(&count("a")) && count("a") + count("b") == 2000);

    assert_story(
        RandomChoice::new().option(f32::NAN, act("a", 1)).option(0.0, act("b", 1)),
        "Failed",
    );
    let sure = RandomChoice::new().option(1.0, act("a", 1)).option(f32::INFINITY, act("b", 1));
    assert_story(sure, "+b b -b Done");
}

#[test]
fn an_if_asks_once() {
    let choice = || If::new(Dial(0), act("yes", 2));
    assert_story(choice(), "Done");
    let mut actor = Actor::doing(choice().otherwise(botch("no", 2)));
    assert_eq!(actor.think(), "+no no");
    actor.body.dials[0] = 1.0;
    assert_eq!(actor.think(), "no -no Failed");
    assert_eq!(Actor::doing(choice()).with_dials([1.0; 3]).thinks(2), "+yes yes|yes -yes Done");
}

#[test]
fn repeating_an_instant_task_forever_runs_it_once_in_each_think() {
    assert_story(Repeat::forever(act("a", 1)), "+a a -a|+a a -a|+a a -a");
    assert_story(Repeat::forever(Retry::forever(botch("a", 1))), "+a a -a|+a a -a");
}

#[test]
fn loops_count_and_start_each_round_from_the_task_as_written() {
    assert_story(Repeat::times(2, act("a", 2)), "+a a|a -a +a a|a -a Done");
    assert_story(
        Repeat::times(2, Repeat::times(2, act("a", 1))),
        "+a a -a|+a a -a +a a -a|+a a -a Done",
    );
    assert_story(Repeat::forever(botch("a", 1)), "+a a -a Failed");
    assert_story(Retry::times(2, botch("a", 1)), "+a a -a|+a a -a Failed");
    assert_story(Retry::times(2, act("a", 1)), "+a a -a Done");
}

#[test]
fn a_while_checks_its_condition_whether_its_body_never_waits_or_sleeps() {
    let sleeper = Sequence::new().then(Parallel::all().with(Wait::new(ms(9000))));
    let bodies = [Sequence::new().then(act("a", 1)), sleeper, Sequence::new().then(act("a", 9))];
    for (body, ending) in bodies.into_iter().zip(["Done", "Done", "!a Done"]) {
        let mut actor = Actor::doing(While::new(Dial(0), body)).with_dials([1.0; 3]);
        assert!(!actor.thinks(3).contains("Done"));
        actor.body.dials[0] = 0.0;
        assert_eq!(actor.think(), ending);
    }
    assert_story(While::new(Not::new(Dial(0)), botch("a", 1)), "+a a -a Failed");
}

#[test]
fn outcomes_can_be_inverted_and_forced() {
    assert_story(Invert::new(act("a", 2)), "+a a|a -a Failed");
    assert_story(Invert::new(botch("a", 1)), "+a a -a Done");
    assert_story(Force::done(botch("a", 2)), "+a a|a -a Done");
    assert_story(Force::failed(act("a", 1)), "+a a -a Failed");
}

#[test]
fn conditions_combine() {
    let (yes, no) = (|| Not::new(Dial(0)), || Dial(0));
    assert_story(Check::new(All::new().and(yes()).and(no())), "Failed");
    assert_story(Check::new(Any::new().or(no()).or(yes())), "Done");
    assert_story(Check::new(All::new()), "Done");
    assert_story(Check::new(BoxedCondition::new(Any::new())), "Failed");
}

#[test]
fn suspension_and_interruption_reach_every_running_child_once() {
    let inner = Sequence::new().then(act("b", 9)).then(act("never", 1));
    let mut actor = Actor::doing(Repeat::forever(Parallel::all().with(act("a", 9)).with(inner)));
    assert_eq!(actor.think(), "+a a +b b");
    assert_eq!(actor.suspend_for(ms(500)), "<a <b|>a >b a b");
    actor.mind.clear_tasks(Subsystem::ACTION);
    assert_eq!((actor.think(), actor.body.moved), ("!a !b".into(), TURN * 2));
}

#[test]
fn no_time_is_lost_or_used_twice_along_a_sequence() {
    let steps = Sequence::reactive().then(Check::new(All::new())).then(act("a", 3));
    let round = Sequence::new().then(steps).then(act("b", 1)).then(act("c", 2));
    let mut actor = Actor::doing(Repeat::forever(round));
    actor.thinks(50);
    assert_eq!(actor.body.moved, TURN * 50);

    let mut actor = Actor::doing(Sequence::new().then(Wait::new(ms(14))).then(act("a", 9)));
    assert_eq!((actor.thinks(3), actor.body.moved), ("||+a a".into(), ms(6)));
}

#[test]
fn no_task_of_a_tree_starts_after_a_despawn() {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Die;
    register_task!(Stage, Die);
    impl Task<Stage> for Die {
        fn perform(&mut self, cx: &mut TaskContext<Stage>) -> Status {
            cx.despawn();
            Status::Done
        }
    }
    let last = Sequence::new().then(Die).then(act("b", 1));
    assert_story(Parallel::all().with(act("a", 9)).with(last).with(act("c", 1)), "+a a !a");
}

#[test]
fn a_tree_that_repeats_allocates_nothing_once_warm() {
    let pause =
        Parallel::any().with(RandomWait::new(ms(10), ms(50))).with(WaitForEvent::named("Knock"));
    let rare = Cooldown::new("rare", ms(100), Wait::new(ms(10)));
    let choice = Utility::new().option(Constant::new(1.0), Fallback::reactive().or(rare).or(pause));
    let mut actor =
        Actor::doing(Repeat::forever(Sequence::new().then(Timeout::new(ms(99), choice))));
    let mut run = || (0..500).for_each(|_| actor.mind.think(&mut actor.body, TURN));
    run();
    assert_eq!(allocation_counter::measure(run).count_total, 0);
    assert_eq!(actor.mind.task_name(Subsystem::ACTION), Some("npc_mind::Repeat"));
}
