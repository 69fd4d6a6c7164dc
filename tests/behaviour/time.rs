//! What a tree gets done does not depend on how often its agent thinks.

use std::time::Duration;

use npc_mind::behaviour::*;
use npc_mind::prelude::*;
use npc_mind::{BoxedTask, Generator, RegisteredTask};
use serde::{Deserialize, Serialize};

use crate::common::ms;
use crate::stage::*;

/// Writes down its number and when it was due, and is done.
#[derive(Clone, Serialize, Deserialize)]
struct Stamp(u32);
register_task!(Stage, Stamp);

impl Task<Stage> for Stamp {
    fn perform(&mut self, cx: &mut TaskContext<Stage>) -> Status {
        let due = cx.now() - cx.elapsed();
        cx.owner.log.push(format!("{}@{}", self.0, due.as_millis()));
        Status::Done
    }
}

/// A game's own timer.
#[derive(Clone, Serialize, Deserialize)]
struct Reload;
register_task!(Stage, Reload);

impl Task<Stage> for Reload {
    fn init(&mut self, cx: &mut TaskContext<Stage>) {
        cx.sleep_until_elapsed(ms(100));
    }

    fn perform(&mut self, _: &mut TaskContext<Stage>) -> Status {
        Status::Done
    }
}

fn wait(time: u64) -> Wait {
    Wait::new(ms(time))
}

fn after(time: u64, task: impl RegisteredTask<Stage>) -> Sequence<Stage> {
    Sequence::new().then(wait(time)).then(task)
}

fn shooting(pause: impl RegisteredTask<Stage>) -> Repeat<Stage> {
    Repeat::forever(Sequence::new().then(Stamp(1)).then(pause))
}

/// It has had its first turn, at time zero.
fn started(task: impl RegisteredTask<Stage>) -> Actor {
    let mut actor = Actor::doing(task);
    actor.think_for(Duration::ZERO);
    actor
}

#[test]
fn a_loop_keeps_its_rate_at_any_frame_rate() {
    let loops = [
        BoxedTask::new(shooting(wait(100))),
        BoxedTask::new(shooting(Reload)),
        BoxedTask::new(shooting(Force::done(Timeout::new(ms(100), wait(150))))),
        BoxedTask::new(While::new(All::new(), Sequence::new().then(Stamp(1)).then(wait(100)))),
        BoxedTask::new(Parallel::all().with(shooting(wait(100))).with(Repeat::forever(wait(70)))),
    ];
    for (task, rate) in loops.iter().flat_map(|task| [1, 11, 30, 60, 144].map(|rate| (task, rate)))
    {
        let mut actor = started(task.clone());
        // Rounded up, so that the minute is whole.
        let dt = Duration::from_nanos(1_000_000_000_u64.div_ceil(rate));
        (0..60 * rate).for_each(|_| actor.mind.think(&mut actor.body, dt));
        assert_eq!(actor.body.log.len(), 600, "{task:?} at {rate}");
    }
}

#[test]
fn a_loop_catches_up_by_at_most_a_thousand_passes_and_then_goes_on_from_now() {
    let mut actor = started(Repeat::forever(Repeat::times(900, after(1, Stamp(1)))));
    let stamps = actor.think_for(ms(3_600_000)).split(' ').count();
    assert!((1000..1010).contains(&stamps), "{stamps}");
    assert_eq!(actor.think_for(ms(2)), "1@3600001 1@3600002");
}

#[test]
fn a_pass_that_takes_no_time_ends_the_turn_however_late_it_is() {
    let mut actor = started(after(10, Repeat::forever(Stamp(1))));
    assert_eq!([ms(500), ms(500)].map(|dt| actor.think_for(dt)), ["1@10", "1@1000"]);
}

#[test]
fn time_suspended_or_disabled_is_never_caught_up() {
    let mut actor = started(shooting(wait(100)));
    actor.think_for(ms(40));
    assert_eq!(actor.suspend_for(ms(1000)), "|");
    assert_eq!(actor.think_for(ms(170)), "1@1100 1@1200");

    actor.mind.set_enabled(Subsystem::ACTION, false);
    assert_eq!(actor.think_for(ms(1000)), "");
    actor.mind.set_enabled(Subsystem::ACTION, true);
    assert_eq!(actor.think_for(ms(150)), "1@2210 1@2310");
}

#[test]
fn the_earlier_deadline_wins_within_one_think_whatever_the_order() {
    let outcome = |task: BoxedTask<Stage>| started(task).think_for(ms(1000));
    assert_eq!(outcome(BoxedTask::new(Timeout::new(ms(100), wait(150)))), "Failed");
    assert_eq!(outcome(BoxedTask::new(Timeout::new(ms(150), wait(100)))), "Done");
    assert_eq!(outcome(BoxedTask::new(Timeout::new(ms(100), wait(100)))), "Done");

    let (early, late) = (|| Force::failed(after(100, Stamp(1))), || after(150, Stamp(2)));
    assert_eq!(
        outcome(BoxedTask::new(Parallel::race().with(late()).with(early()))),
        "1@100 Failed"
    );
    assert_eq!(
        outcome(BoxedTask::new(Parallel::race().with(early()).with(late()))),
        "1@100 Failed"
    );
    let starts_late = after(10, Parallel::race().with(late()).with(early()));
    assert_eq!(outcome(BoxedTask::new(starts_late)), "1@110 Failed");

    // A timeout over a task that is awake is a deadline too.
    let busy = |time| Timeout::new(ms(time), act("a", 99));
    let race = Parallel::race()
        .with(Sequence::new().then(Force::done(busy(150))).then(Stamp(2)))
        .with(busy(100));
    assert_eq!(outcome(BoxedTask::new(race)), "a !a a !a Failed");
}

#[test]
fn no_time_is_handed_on_twice() {
    let moved = |first: BoxedTask<Stage>| {
        let mut actor = started(Sequence::new().then(Force::done(first)).then(act("walk", 9)));
        actor.think_for(ms(3000));
        actor.body.moved.as_millis()
    };
    assert_eq!(moved(BoxedTask::new(wait(2000))), 1000);
    assert_eq!(moved(BoxedTask::new(Parallel::all().with(wait(1000)).with(wait(2000)))), 1000);
    assert_eq!(moved(BoxedTask::new(Parallel::any().with(wait(2000)).with(wait(1000)))), 2000);
    assert_eq!(moved(BoxedTask::new(Timeout::new(ms(500), wait(2000)))), 2500);
    // The two walks share the time between them.
    assert_eq!(moved(BoxedTask::new(Timeout::new(ms(500), act("run", 9)))), 3000);
    assert_eq!(moved(BoxedTask::new(Parallel::race().with(act("run", 9)).with(wait(500)))), 3000);
}

#[test]
fn a_cooldown_counts_from_when_its_task_was_due_to_end() {
    let rare = Force::done(Cooldown::new("rare", ms(250), Stamp(1)));
    assert_eq!(
        started(Repeat::forever(after(100, rare))).think_for(ms(1000)),
        "1@100 1@400 1@700 1@1000"
    );
}

/// Every branch of it takes time, and its times are such that two seldom end together.
fn timed_tree(rng: &mut Generator, depth: u32) -> BoxedTask<Stage> {
    let (time, stamp) =
        (Duration::from_micros(rng.random_range(5_000..90_000)), Stamp(rng.random()));
    let (kind, count) =
        (if depth == 0 { 0 } else { rng.random_range(0..8) }, rng.random_range(1..4));
    let mut child = || timed_tree(rng, depth - 1);
    let task = match kind {
        0 => BoxedTask::new(Wait::new(time)),
        1 => BoxedTask::new((0..count).fold(Sequence::new(), |all, _| all.then(child()))),
        2 => BoxedTask::new(Fallback::new().or(Force::failed(child())).or(child())),
        3 => BoxedTask::new(Repeat::times(count, child())),
        4 => BoxedTask::new(Timeout::new(time * 2, child())),
        5 => BoxedTask::new(Parallel::at_least(count).with(child()).with(child()).with(child())),
        6 => BoxedTask::new(Parallel::race().with(child()).with(child())),
        _ => BoxedTask::new(Retry::times(count, Invert::new(child())).with_recovery(child())),
    };
    BoxedTask::new(Sequence::new().then(task).then(stamp))
}

#[test]
fn random_trees_of_timers_do_the_same_things_at_the_same_times_at_any_think_rate() {
    let mut stamps = 0;
    for seed in 0..150 {
        let tree = Repeat::forever(Force::done(timed_tree(&mut Generator::new(seed), 3)));
        let [near, middle, far] = [1, 40, 500].map(|dt| {
            let mut actor = started(tree.clone());
            // Another subsystem takes every other turn from the middle one.
            if dt == 40 {
                actor.mind.queue_task(Subsystem::SENSES, Repeat::forever(Check::new(All::new())));
            }
            (0..2000 / dt).for_each(|_| actor.mind.think(&mut actor.body, ms(dt)));
            (0..2).for_each(|_| actor.mind.think(&mut actor.body, Duration::ZERO));
            actor.body.log
        });
        assert_eq!(near, middle, "seed {seed}");
        assert_eq!(near, far, "seed {seed}");
        stamps += near.len();
    }
    assert!(stamps > 5000, "{stamps}");
}
