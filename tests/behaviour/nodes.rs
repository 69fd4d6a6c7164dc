//! Selectors, orders, counts and clean-ups.

use npc_mind::behaviour::*;
use npc_mind::prelude::*;
use npc_mind::{RegisteredTask, register_condition, register_scorer};
use serde::{Deserialize, Serialize};

use crate::common::ms;
use crate::stage::*;

/// The tasks that start, in order.
fn starts(actor: &mut Actor, thinks: usize) -> String {
    actor.thinks(thinks).split([' ', '|']).filter_map(|word| word.strip_prefix('+')).collect()
}

fn again(task: impl RegisteredTask<Stage>) -> Actor {
    Actor::doing(Repeat::forever(Force::done(task)))
}

/// Holds, or scores 1, only while its option runs.
#[derive(Serialize, Deserialize)]
struct Underway;
register_condition!(Stage, Underway);
register_scorer!(Stage, Underway);

impl Condition<Stage> for Underway {
    fn holds(&self, facts: &Facts<Stage>) -> bool {
        facts.is_running()
    }
}

impl Scorer<Stage> for Underway {
    fn score(&self, facts: &Facts<Stage>) -> f32 {
        facts.is_running().into()
    }
}

#[test]
fn a_priority_stops_the_old_task_before_it_starts_the_new() {
    let mut actor =
        Actor::doing(Priority::new().when(Dial(0), act("flee", 9)).otherwise(act("walk", 3)));
    assert_eq!(actor.think(), "+walk walk");
    actor.body.dials[0] = 1.0;
    assert_eq!(actor.thinks(2), "!walk +flee flee|flee");
    actor.body.dials[0] = 0.0;
    assert_eq!(actor.thinks(3), "!flee +walk walk|walk|walk -walk Done");
    assert_eq!(Actor::doing(Priority::new().when(Dial(0), act("a", 1))).think(), "Failed");
}

#[test]
fn a_priority_does_not_try_a_failed_option_again_until_its_condition_has_stopped_holding() {
    let tree = Priority::new().when(Dial(0), botch("flee", 1)).otherwise(act("walk", 9));
    let mut actor = Actor::doing(tree).with_dials([1.0, 0.0, 0.0]);
    assert_eq!(actor.thinks(2), "+flee flee -flee +walk walk|walk");
    actor.body.dials[0] = 0.0;
    assert_eq!(actor.think(), "walk");
    actor.body.dials[0] = 1.0;
    assert_eq!(actor.think(), "!walk +flee flee -flee +walk walk");
}

#[test]
fn conditions_and_scorers_know_whether_their_option_is_running() {
    let sticky = Priority::new()
        .when(Any::new().or(Dial(0)).or(Underway), act("a", 9))
        .otherwise(act("b", 9));
    let score = Combine::sum().with(Dial(0)).with(Underway);
    let keen = Utility::new().option(score, act("a", 9)).option(Constant::new(0.5), act("b", 9));
    for mut actor in [Actor::doing(sticky), Actor::doing(keen)] {
        assert_eq!(actor.think(), "+b b");
        actor.body.dials[0] = 1.0;
        assert_eq!(actor.think(), "!b +a a");
        actor.body.dials[0] = 0.0;
        assert_eq!(actor.think(), "a");
    }
}

#[test]
fn a_utility_with_a_ban_turns_to_the_runner_up_and_tries_the_best_again_when_that_is_over() {
    let choice = || {
        Utility::new()
            .option(Constant::new(0.9), botch("x", 1))
            .option(Constant::new(0.5), act("b", 1))
    };
    assert_eq!(starts(&mut again(choice()), 6), "xxxxxx");
    assert_eq!(starts(&mut again(choice().with_ban(ms(30))), 6), "xbbbxbbb");
    assert_eq!(starts(&mut again(choice().with_ban(ms(0))), 2), "xbxb");

    let hopeless =
        Utility::new().named_option("x", Constant::new(0.9), botch("x", 1)).with_ban(ms(30));
    assert_eq!(Actor::doing(hopeless).think(), "+x x -x Failed");
}

#[test]
fn a_utility_with_a_ban_leaves_its_task_alone_while_the_best_cools_down() {
    let best = Sequence::new().then(Cooldown::new("a", ms(40), act("a", 1)));
    let choice =
        Utility::new().option(Constant::new(0.9), best).option(Constant::new(0.5), act("b", 9));
    assert_eq!(again(choice.with_ban(ms(10))).thinks(5), "+a a -a|+b b|b|b|!b +a a -a +b b");
}

#[test]
fn a_utilitys_otherwise_never_cuts_a_task_short_and_any_option_cuts_it() {
    let choice = Utility::new()
        .otherwise(act("idle", 9))
        .option(Dial(0), act("a", 3))
        .with_commitment(ms(10));
    let mut actor = again(choice);
    assert_eq!(actor.think(), "+idle idle");
    actor.body.dials[0] = 0.01;
    assert_eq!(actor.think_for(ms(1)), "!idle +a a");
    actor.body.dials[0] = 0.0;
    assert_eq!(actor.thinks(2), "a|a -a +idle idle");
}

#[test]
fn a_utility_can_score_only_at_an_interval_or_on_an_event_and_sleep_between() {
    let choice = || {
        Utility::new().option(Dial(0), act("a", 9)).option(Constant::new(0.5), Wait::new(ms(9000)))
    };
    let mut timed = Actor::doing(choice().rescore_every(ms(30)));
    let mut told = Actor::doing(choice().rescore_on("Knock").rescore_on("Bell"));
    for (actor, sleep) in [(&mut timed, 30), (&mut told, 9000)] {
        actor.think();
        actor.body.dials[0] = 1.0;
        assert_eq!(actor.mind.next_think(), Some(ms(sleep)));
    }
    assert_eq!(timed.thinks(3), "||+a a");
    assert_eq!(told.thinks(9), "||||||||");
    for (event, dial, story) in
        [(Cue::Knock, 1.0, "+a a"), (Cue::Scare(0.0), 0.0, "a"), (Cue::Knock, 0.0, "!a")]
    {
        told.body.dials[0] = dial;
        told.mind.send(event);
        assert_eq!(told.think(), story);
    }
}

#[test]
fn a_shuffled_node_takes_each_task_once_in_an_order_that_changes() {
    let names = ["a", "b", "c"];
    let sequence = names.iter().fold(Sequence::shuffled(), |all, name| all.then(act(name, 2)));
    let fallback = names.iter().fold(Fallback::shuffled(), |all, name| all.or(botch(name, 2)));
    for mut actor in [again(sequence), again(fallback)] {
        let started = starts(&mut actor, 150).into_bytes();
        let orders =
            std::collections::BTreeSet::from_iter(started.chunks_exact(3).map(<[u8]>::to_vec));
        assert_eq!(orders.len(), 6);
        assert!(orders.iter().all(|order| b"abc".iter().all(|name| order.contains(name))));
    }
}

#[test]
fn a_round_robin_goes_on_from_its_last_task_and_passes_over_one_that_fails() {
    let turns = RoundRobin::new("chores").with(act("a", 1)).with(botch("b", 1)).with(act("c", 1));
    assert_eq!(starts(&mut again(turns), 4), "abcabc");
    let hopeless = RoundRobin::new("chores").with(botch("a", 1)).with(botch("b", 1));
    assert_eq!(Actor::doing(hopeless).think(), "+a a -a +b b -b Failed");
    assert_eq!(Actor::doing(RoundRobin::new("none")).think(), "Failed");
}

#[test]
fn a_sequence_can_keep_its_place_after_a_failure_or_an_interruption() {
    let build = || {
        Sequence::keeping_place("hut").then(act("a", 1)).then(Check::new(Dial(0))).then(act("b", 2))
    };
    let mut actor = again(build());
    assert_eq!(starts(&mut actor, 3), "a");
    actor.body.dials[0] = 1.0;
    assert_eq!(actor.think(), "+b b");
    actor.mind.switch_task(Subsystem::ACTION, Repeat::forever(build()));
    assert_eq!(actor.thinks(2), "!b +b b|b -b +a a -a +b b");
}

#[test]
fn a_parallel_can_need_some_of_its_tasks() {
    let some = |count| {
        Parallel::at_least(count)
            .with(act("a", 1))
            .with(botch("b", 2))
            .with(act("c", 3))
            .with(act("d", 9))
    };
    let end = |count| {
        let story = Actor::doing(some(count)).thinks(9);
        story.split('|').enumerate().find_map(|(at, turn)| {
            Some((at, turn.rsplit(' ').next()?.to_owned())).filter(|it| it.1.len() > 3)
        })
    };
    let expected =
        [(0, "Done"), (0, "Done"), (2, "Done"), (8, "Done"), (1, "Failed"), (0, "Failed")];
    assert_eq!(
        [0, 1, 2, 3, 4, 5].map(end),
        expected.map(|(at, outcome)| Some((at, outcome.to_owned())))
    );
}

#[test]
fn a_switch_runs_the_case_of_its_number_once_or_in_each_turn() {
    let switch = || Switch::on(Dial(0)).case(1, act("one", 9)).case(-2, act("two", 9));
    let first = |value| {
        Actor::doing(switch().otherwise(act("other", 9))).with_dials([value, 0.0, 0.0]).think()
    };
    assert_eq!(
        [1.4, -2.0, 0.0, f32::NAN].map(first),
        ["+one one", "+two two", "+other other", "+other other"]
    );
    for (switch, story) in
        [(switch(), "one|one"), (switch().reactive(), "!one +two two|!two Failed")]
    {
        let mut actor = Actor::doing(switch).with_dials([1.0, 0.0, 0.0]);
        actor.think();
        let turns = [-2.0, 7.0].map(|value| (actor.body.dials[0] = value, actor.think()).1);
        assert_eq!(turns.join("|"), story);
    }
}

#[test]
fn a_task_runs_once_unless_it_fails_or_is_interrupted_or_that_is_cleared() {
    let mut actor = again(Once::new("hello", act("a", 2)));
    assert_eq!(actor.think(), "+a a");
    actor.mind.switch_task(Subsystem::ACTION, Repeat::forever(Once::new("hello", act("a", 2))));
    assert_eq!(actor.thinks(4), "!a +a a|a -a||");
    actor.mind.queue_task(Subsystem::SENSES, ClearCooldown::new("hello"));
    assert_eq!(starts(&mut actor, 6), "a");
    assert_eq!(starts(&mut again(Once::new("hello", botch("a", 1))), 3), "aaa");
}

#[test]
fn a_cooldown_can_be_read_and_cleared() {
    let is_cooling = || If::new(CoolingDown::new("x", ms(25)), act("y", 1)).otherwise(act("n", 1));
    let mut actor = Actor::doing(Cooldown::new("x", ms(25), act("a", 1)));
    (0..3).for_each(|_| actor.mind.queue_task(Subsystem::ACTION, is_cooling()));
    assert_eq!(
        (starts(&mut actor, 4), actor.mind.since_cooldown("x")),
        ("ayyn".to_owned(), Some(ms(30)))
    );
    actor.mind.queue_task(Subsystem::ACTION, ClearCooldown::new("x"));
    assert_eq!((actor.think(), actor.mind.since_cooldown("x")), ("Done".to_owned(), None));
}

#[test]
fn a_count_is_drawn_at_each_start() {
    let mut actor =
        again(Sequence::new().then(Repeat::between(3, 1, act("a", 1))).then(act("/", 1)));
    let started = starts(&mut actor, 60);
    let counts =
        std::collections::BTreeSet::from_iter(started.split('/').rev().skip(1).map(str::len));
    assert_eq!(Vec::from_iter(counts), [1, 2, 3]);
}

#[test]
fn a_retry_recovers_between_tries_and_gives_up_if_that_fails() {
    let story =
        |recovery| Actor::doing(Retry::times(2, botch("a", 1)).with_recovery(recovery)).thinks(2);
    assert_eq!(story(act("r", 2)), "+a a -a +r r|r -r +a a -a Failed");
    assert_eq!(story(botch("r", 1)), "+a a -a +r r -r Failed|");
}

#[test]
fn a_clean_up_runs_however_its_task_ends() {
    let story = |task| Actor::doing(Finally::new(task, botch("c", 2))).thinks(2);
    assert_eq!(story(act("a", 1)), "+a a -a +c c|c -c Done");
    assert_eq!(story(botch("a", 1)), "+a a -a +c c|c -c Failed");

    let nested = || Finally::new(Finally::new(act("a", 2), act("c", 2)), act("d", 1));
    for (thinks, story) in [(0, ""), (1, "!a +c c !c +d d -d"), (2, "!c +d d -d"), (3, "")] {
        let mut actor = Actor::doing(nested());
        actor.thinks(thinks);
        actor.mind.shut_down(&mut actor.body);
        assert_eq!(actor.body.log.join(" "), story);
    }
    assert_eq!(
        Actor::doing(Timeout::new(ms(0), nested())).think(),
        "+a a !a +c c !c +d d -d Failed"
    );
}

#[test]
fn a_composite_is_found_by_its_own_type_and_may_be_added_by_hand() {
    struct ByHand;
    impl Game for ByHand {
        type Owner<'a> = ();
        type Memory = ();
        type Event = ();

        fn register(registry: &mut npc_mind::Registry<Self>) {
            registry.add_task::<Sequence<Self>>();
        }
    }
    assert!(npc_mind::Registry::<ByHand>::get().is_ok());

    let mut actor = Actor::doing(Sequence::new().then(act("a", 9)));
    actor.thinks(2);
    assert!(actor.mind.task::<Sequence<Stage>>(Subsystem::ACTION).is_some());
    assert!(actor.mind.task::<Fallback<Stage>>(Subsystem::ACTION).is_none());
}
