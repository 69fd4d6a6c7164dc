//! Random trees of every ready-made task, under random interference.

use npc_mind::behaviour::*;
use npc_mind::prelude::*;
use npc_mind::testing::check_restore;
use npc_mind::{BoxedTask, Generator};

use crate::common::ms;
use crate::stage::*;

fn tree(rng: &mut Generator, depth: u32) -> BoxedTask<Stage> {
    let (time, count) = (ms(rng.random_range(0..5) * 15), rng.random_range(0..4));
    let (dial, heads) = (Dial(rng.random_range(0..3)), rng.random_bool(0.5));
    let kind = if depth == 0 { rng.random_range(0..8) } else { rng.random_range(6..30) };
    let mut child = || tree(rng, depth - 1);
    match kind {
        0 => BoxedTask::new(Wait::new(time)),
        1 => BoxedTask::new(RandomWait::new(time, ms(20))),
        2 if heads => BoxedTask::new(WaitForEvent::named("Knock").even_while_suspended()),
        2 => BoxedTask::new(WaitForEvent::named("Knock")),
        3 => BoxedTask::new(SendEvent::new(Cue::Scare(9.0))),
        4 => BoxedTask::new(Check::new(Any::new().or(Not::new(dial)).or(All::new().and(Dial(0))))),
        5 => BoxedTask::new(Bark::new("hum")),
        6 => BoxedTask::new(act("a", count)),
        7 => BoxedTask::new(botch("a", count)),
        8 => {
            let empty = [Sequence::new, Sequence::reactive, Sequence::shuffled][dial.0]();
            let empty = if count == 3 && heads { Sequence::keeping_place("p") } else { empty };
            BoxedTask::new((0..count).fold(empty, |all, _| all.then(child())))
        }
        9 => {
            let empty = [Fallback::new, Fallback::reactive, Fallback::shuffled][dial.0]();
            BoxedTask::new((0..count).fold(empty, |all, _| all.or(child())))
        }
        10 => {
            let empty = [Parallel::all, Parallel::any, Parallel::race][dial.0]();
            BoxedTask::new((0..count * 2).fold(empty, |all, _| all.with(child())))
        }
        11 => BoxedTask::new(RandomChoice::new().option(1.0, child()).option(2.0, child())),
        12 => BoxedTask::new(If::new(dial, child()).otherwise(child())),
        13 => BoxedTask::new(While::new(dial, child())),
        14 => BoxedTask::new(Repeat::times(count, child())),
        15 => BoxedTask::new(Retry::times(count, child())),
        16 => BoxedTask::new(Timeout::new(time, child())),
        17 => BoxedTask::new(Cooldown::new("x", time, child())),
        18 => BoxedTask::new(Invert::new(child())),
        19 => BoxedTask::new(Force::done(child())),
        20 => BoxedTask::new(Priority::new().when(dial, child()).otherwise(child())),
        21 => {
            let switch = Switch::on(dial).case(1, child()).otherwise(child());
            BoxedTask::new(if heads { switch.reactive() } else { switch })
        }
        22 => BoxedTask::new(RoundRobin::new("r").with(child()).with(child())),
        23 => BoxedTask::new(Finally::new(child(), child())),
        24 => BoxedTask::new(Retry::between(1, count, child()).with_recovery(child())),
        25 => BoxedTask::new(Parallel::at_least(count).with(child()).with(child()).with(child())),
        26 if heads => BoxedTask::new(Once::new("x", child())),
        26 => BoxedTask::new(Sequence::new().then(ClearCooldown::new("x")).then(child())),
        27 => BoxedTask::new(Label::new("l", If::new(CoolingDown::new("x", time), child()))),
        28 => {
            let utility = Utility::new().named_option("o", dial, child()).otherwise(child());
            BoxedTask::new(utility.with_ban(time).rescore_every(ms(40)).rescore_on("Knock"))
        }
        _ => {
            let score = Combine::mean().with(Curved::new(dial, Curve::Step { at: 0.5 }));
            let utility = Utility::new().option(score, child()).option(Constant::new(0.5), child());
            BoxedTask::new(utility.with_commitment(time))
        }
    }
}

fn actor(seed: u64) -> Actor {
    Actor::doing(Repeat::forever(Force::done(tree(&mut Generator::new(seed), 3))))
}

fn frame(actor: &mut Actor, seed: u64, frame: u64) {
    let mut rng = Generator::new(seed << 32 | frame);
    match rng.random_range(0..12) {
        0 => actor.mind.push_task(Subsystem::ACTION, Wait::new(ms(15))),
        1 => actor.mind.send(Cue::Knock),
        2 => actor.mind.send(Cue::Say(Bark::new("oh").with_patience(ms(50)))),
        3..6 => actor.body.dials[rng.random_range(0..3)] = f32::from(rng.random_bool(0.5)),
        _ => {}
    }
    actor.mind.think(&mut actor.body, TURN);
}

#[test]
fn every_init_has_its_one_on_finish_and_every_resumption_its_suspension() {
    let mut starts = 0;
    for seed in 0..500 {
        let mut actor = actor(seed);
        (0..80).for_each(|number| frame(&mut actor, seed, number));
        actor.mind.shut_down(&mut actor.body);
        let count = |entry: &str| actor.body.log.iter().filter(|&it| it == entry).count();
        assert_eq!(count("+a"), count("-a") + count("!a"), "seed {seed}");
        assert!((count(">a")..=count(">a") + count("!a")).contains(&count("<a")), "seed {seed}");
        starts += count("+a");
    }
    assert!(starts > 5000, "{starts}");
}

#[test]
fn every_tree_passes_the_restore_every_frame_checker() {
    for seed in 0..40 {
        let checked = check_restore(25, || actor(seed), |actor, number| frame(actor, seed, number));
        assert_eq!(checked, Ok(()), "seed {seed}");
    }
}

#[test]
fn the_deepest_tree_that_saves_runs_and_restores_on_the_stack_that_the_manual_states() {
    let check = || {
        let nest = |depth| {
            let leaf = BoxedTask::new(act("a", 2));
            Actor::doing((0..depth).fold(leaf, |inner, _| BoxedTask::new(Invert::new(inner))))
        };
        let deepest = (70..).take_while(|&depth| nest(depth).mind.save().is_ok()).last().unwrap();
        let mut actor = nest(deepest);
        assert_eq!(actor.think(), "+a a");
        assert_eq!(actor.mind.to_string().matches("Invert").count(), deepest);
        assert!(actor.think().starts_with("a -a"));
    };
    let size = if cfg!(debug_assertions) { 1536 << 10 } else { 384 << 10 };
    std::thread::Builder::new().stack_size(size).spawn(check).unwrap().join().unwrap();
}
