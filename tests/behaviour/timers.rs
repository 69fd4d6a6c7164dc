//! Waits, events, timeouts and cooldowns.

use std::time::Duration;

use npc_mind::behaviour::*;
use npc_mind::prelude::*;

use crate::common::{assert_mentions, ms, warnings_of};
use crate::stage::*;

#[test]
fn a_tree_sleeps_until_its_first_timer_and_that_stands_still_while_suspended() {
    let waits = Parallel::all().with(Wait::new(ms(500))).with(Wait::new(ms(300)));
    let tree = Force::done(If::new(All::new(), RandomChoice::new().option(1.0, waits)));
    let mut actor = Actor::doing(Repeat::times(1, Sequence::new().then(tree)));
    actor.thinks(2);
    actor.suspend_for(ms(9000));
    assert_eq!(actor.mind.next_think(), Some(ms(290)));
    actor.think_for(ms(290));
    assert_eq!((actor.mind.next_think(), actor.think_for(ms(200))), (Some(ms(200)), "Done".into()));
}

#[test]
fn a_random_wait_is_drawn_afresh_within_its_bounds_in_either_order() {
    let mut actor = Actor::doing(Repeat::forever(RandomWait::new(ms(80), ms(20))));
    let mut times = vec![];
    for _ in 0..50 {
        actor.think_for(times.last().copied().unwrap_or_default());
        times.extend(actor.mind.next_think());
    }
    let (least, most) = (*times.iter().min().unwrap(), *times.iter().max().unwrap());
    assert!((ms(20)..ms(30)).contains(&least) && (ms(70)..=ms(80)).contains(&most));
    assert_eq!(Actor::doing(RandomWait::new(ms(0), ms(0))).think(), "Done");
    assert_eq!(Actor::doing(RandomWait::new(Duration::MAX, Duration::MAX)).thinks(2), "|");
}

#[test]
fn a_wait_for_an_event_sleeps_until_that_one_comes_however_deep_it_is() {
    let wait = Invert::new(Sequence::new().then(WaitForEvent::named("Bell")).then(act("a", 1)));
    let mut actor = Actor::doing(wait);
    actor.thinks(2);
    actor.mind.send(Cue::Knock);
    assert_eq!((actor.think(), actor.mind.next_think()), (String::new(), None));
    actor.mind.send(Cue::Bell { times: 2 });
    assert_eq!(actor.think(), "+a a -a Failed");
}

#[test]
fn a_suspended_wait_hears_nothing() {
    let mut actor = Actor::doing(WaitForEvent::named("Knock"));
    actor.think();
    actor.mind.push_state(Audience);
    actor.mind.send(Cue::Knock);
    actor.think();
    actor.mind.end_state();
    assert_eq!((actor.thinks(2), actor.mind.next_think()), ("|".into(), None));
}

#[test]
fn waiting_for_an_event_that_the_game_lacks_fails_and_says_so() {
    let mut actor = Actor::doing(WaitForEvent::named("Knok"));
    let logged = warnings_of(|| assert_eq!(actor.think(), "Failed"));
    assert_mentions(&logged[0], &["no event is called `Knok`", "nearest: `Knock`"]);
}

#[test]
fn a_sent_event_reaches_its_own_mind_or_the_outbox() {
    let tasks =
        Sequence::new().then(SendEvent::new(Cue::Knock).to(9)).then(SendEvent::new(Cue::Knock));
    let mut actor = Actor::doing(tasks.then(WaitForEvent::named("Knock")));
    assert_eq!(actor.thinks(2), "|Done");
    assert_eq!(
        actor.mind.take_mail().map(|letter| letter.receiver().id()).collect::<Vec<_>>(),
        [9]
    );
}

#[test]
fn a_timeout_interrupts_at_its_time_not_counting_suspensions() {
    let mut actor = Actor::doing(Timeout::new(ms(20), act("a", 9)));
    assert_eq!(actor.thinks(2), "+a a|a");
    assert_eq!(
        (actor.suspend_for(ms(900)), actor.think()),
        ("<a|>a a".into(), "a !a Failed".into())
    );

    let mut actor = Actor::doing(Timeout::new(ms(300), WaitForEvent::named("Knock")));
    actor.thinks(2);
    assert_eq!(
        (actor.mind.next_think(), actor.think_for(ms(290))),
        (Some(ms(290)), "Failed".into())
    );
}

#[test]
fn a_task_that_ends_just_in_time_is_not_timed_out_and_zero_gives_one_turn() {
    assert_eq!(Actor::doing(Timeout::new(ms(10), Wait::new(ms(10)))).thinks(2), "|Done");
    assert_eq!(Actor::doing(Timeout::new(ms(0), act("a", 2))).think(), "+a a !a Failed");
}

#[test]
fn a_cooldown_outlasts_its_task_and_its_state_and_runs_while_suspended() {
    let shout = || Cooldown::new("shout", ms(30), act("a", 1));
    let mut actor = Actor::doing(Repeat::forever(Force::done(shout())));
    assert_eq!(actor.thinks(4), "+a a -a|||+a a -a");
    actor.mind.reset_state(Audience);
    actor.mind.queue_task(Subsystem::SENSES, Sequence::new().then(shout()));
    actor.mind.queue_task(Subsystem::SENSES, Cooldown::new("other", ms(30), act("b", 1)));
    actor.mind.queue_task(Subsystem::SENSES, shout());
    assert_eq!(actor.think(), "Failed");
    assert_eq!(actor.suspend_for(ms(20)), "|+b b -b Done");
    assert_eq!(actor.think_for(ms(0)), "+a a -a Done");
}

#[test]
fn neither_a_failure_nor_a_period_of_zero_blocks_a_cooldown() {
    let failing = Retry::forever(Cooldown::new("x", ms(500), botch("a", 1)));
    let free = Repeat::forever(Cooldown::new("x", ms(0), act("a", 1)));
    assert_eq!(Actor::doing(failing).thinks(2), "+a a -a|+a a -a");
    assert_eq!(Actor::doing(free).thinks(2), "+a a -a|+a a -a");
}

#[test]
fn cooldowns_of_one_name_each_keep_their_own_time() {
    let shout = |time, name| Cooldown::new("x", ms(time), act(name, 1));
    let all = Sequence::new().then(shout(900, "a")).then(shout(0, "b")).then(shout(5, "c"));
    assert_eq!(Actor::doing(all).think(), "+a a -a +b b -b Failed");
}

#[test]
fn time_slept_inside_a_wakeful_composite_is_not_passed_on() {
    let wait = Utility::new().option(Constant::new(1.0), Wait::new(ms(1000)));
    let mut actor = Actor::doing(Sequence::new().then(wait).then(act("a", 9)));
    actor.think_for(ms(0));
    actor.think_for(ms(1100));
    assert_eq!(actor.body.moved, ms(100));
}
