//! Random orders to nested states whose trees stop politely and make requests.

use std::collections::{BTreeMap, BTreeSet};

use npc_mind::behaviour::*;
use npc_mind::prelude::*;
use npc_mind::{BoxedState, BoxedTask, Generator, Request};

use crate::arena::*;
use crate::common::{ms, warnings_of};

/// Its acts are called `a`, or `locked` if nothing but force may cut them short.
fn tree(rng: &mut Generator, depth: u32) -> BoxedTask<Arena> {
    let (turns, dial) = (rng.random_range(1..5), Dial(rng.random_range(0..2)));
    let kind = if depth == 0 { rng.random_range(0..8) } else { rng.random_range(6..19) };
    let mut child = || tree(rng, depth - 1);
    match kind {
        0 => BoxedTask::new(act("a", turns).with(Manner::Sleeper)),
        1 => BoxedTask::new(act("a", turns).with(Manner::Restarts)),
        2 => BoxedTask::new(act("a", turns).with(Manner::Fails)),
        3 => BoxedTask::new(Wait::new(ms(25))),
        4 => BoxedTask::new(Ask::new(Cue::Way(0)).within(ms(45))),
        5 => BoxedTask::new(act("a", turns)),
        6 => BoxedTask::new(locked("locked", turns)),
        7 => BoxedTask::new(Locked::new(act("locked", turns))),
        8 => BoxedTask::new(Sequence::new().then(child()).then(child())),
        9 => BoxedTask::new(Sequence::reactive().then(Check::new(dial)).then(child())),
        10 => BoxedTask::new(
            Fallback::reactive()
                .or(Sequence::new().then(Check::new(dial)).then(child()))
                .or(child()),
        ),
        11 => BoxedTask::new(Parallel::race().with(child()).with(child())),
        12 => BoxedTask::new(Priority::new().when(dial, child()).otherwise(child())),
        13 => {
            BoxedTask::new(Utility::new().option(dial, child()).option(Constant::new(0.5), child()))
        }
        14 => BoxedTask::new(Timeout::new(ms(15), child())),
        15 => BoxedTask::new(While::new(dial, child())),
        16 => BoxedTask::new(WindDown::new(child(), act("a", 2))),
        17 => BoxedTask::new(RestartIfSuspended::new(child())),
        _ => BoxedTask::new(Repeat::forever(child())),
    }
}

fn state(rng: &mut Generator) -> BoxedState<Arena> {
    match rng.random_range(0..5) {
        0 => BoxedState::new(Idle),
        1 => BoxedState::new(Combat),
        2 => BoxedState::new(Attack),
        3 => BoxedState::new(Low),
        _ => BoxedState::new(Approach),
    }
}

/// One random thing that a state can do, or nothing.
fn meddle(cx: &mut StateContext<Arena>) {
    let subsystem = [ACTION, MOVEMENT][cx.rng.random_range(0..2)];
    let (task, state) = (tree(cx.rng, 2), state(cx.rng));
    match cx.rng.random_range(0..14) {
        0..3 => cx.queue_task(subsystem, task),
        3 => cx.push_task(subsystem, task),
        4 => cx.switch_task(subsystem, task),
        5 => cx.clear_tasks(subsystem),
        6 => cx.switch_state(state),
        7 => cx.push_state(state),
        8 => cx.end_state(),
        9 => cx.set_standing(MOVEMENT, subsystem == ACTION),
        _ => {}
    }
}

fn fill(cx: &mut StateContext<Arena>) {
    let (subsystem, task) = ([ACTION, MOVEMENT][cx.rng.random_range(0..2)], tree(cx.rng, 3));
    cx.queue_task(subsystem, task);
}

#[test]
fn no_locked_task_is_cut_short_each_init_has_its_finish_and_no_request_is_left_open() {
    let (mut waits, mut replies) = (0, 0);
    for seed in 0..80 {
        let (mut rng, mut fighter) = (Generator::new(seed), Fighter::new(Idle));
        fighter.mind = Mind::new(Combat, seed);
        fighter.mind.record(&fighter.recorder, "random");
        for hook in [
            "Idle.A",
            "Combat.A",
            "Attack.A",
            "Low.A",
            "Approach.A",
            "High.finished",
            "Combat.finished",
            "Combat.child",
        ] {
            fighter = fighter.on(hook, meddle);
        }
        for hook in ["Idle.init", "Combat.init", "Attack.init", "Low.init", "Approach.init"] {
            fighter = fighter.on(hook, fill);
        }
        let (mut story, mut open) = (String::new(), BTreeSet::new());
        let mut collect = |mind: &mut Mind<Arena>| {
            for request in mind.take_requests() {
                match request {
                    Request::New(ticket, _) => assert!(open.insert(ticket)),
                    Request::Cancelled(ticket) => assert!(open.remove(&ticket)),
                    _ => unreachable!(),
                }
            }
            assert!(
                mind.open_requests().map(|(ticket, _)| ticket).eq(open.iter().copied()),
                "seed {seed}"
            );
            if let Some(ticket) =
                open.first().copied().filter(|_| mind.now().as_millis().is_multiple_of(30))
            {
                assert!(open.remove(&ticket) && mind.reply(ticket, Cue::Found(0)));
                replies += 1;
            }
        };
        let warnings = warnings_of(|| {
            for _ in 0..50 {
                match rng.random_range(0..12) {
                    0..3 => fighter.mind.send(Cue::A),
                    3 => fighter.mind.switch_state(state(&mut rng)),
                    4 => fighter.mind.push_task(ACTION, tree(&mut rng, 1)),
                    5..8 => {
                        fighter.body.dials[rng.random_range(0..2)] = f32::from(rng.random_bool(0.5))
                    }
                    _ => {}
                }
                story += &(fighter.think() + " ");
                waits += usize::from(fighter.mind.waiting_change().is_some());
                collect(&mut fighter.mind);
            }
        });
        assert!(!warnings.concat().contains("by force"), "seed {seed}: {warnings:?}");
        assert!(!story.contains("!locked") && !story.contains("<locked"), "seed {seed}: {story}");

        fighter.mind.shut_down(&mut fighter.body);
        collect(&mut fighter.mind);
        let mut running = BTreeMap::<&str, i32>::new();
        story += &fighter.body.log.join(" ");
        for word in story.split(' ').filter(|word| word.starts_with(['+', '-', '!'])) {
            let count = running.entry(&word[1..]).or_default();
            *count += if word.starts_with('+') { 1 } else { -1 };
            assert!(*count >= 0, "seed {seed}: {story}");
        }
        assert!(
            open.is_empty() && running.values().all(|&count| count == 0),
            "seed {seed}: {story}"
        );
    }
    assert!(waits > 100 && replies > 30, "{waits} waits, and {replies} replies");
}
