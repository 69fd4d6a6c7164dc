//! Random games: nothing leaks, nothing is over capacity, nobody waits for what is free, and restores are exact.

use npc_mind::crowd::Group;
use npc_mind::rand::seq::IndexedRandom;
use npc_mind::{Generator, save};

use crate::camp::*;

const BEDS_IN_ALL: u64 = 4;

fn claim(dice: &mut Generator) -> Claim {
    let some = Vec::from_iter(
        (0..dice.random_range(1..4)).map(|_| bed(dice.random_range(1..=BEDS_IN_ALL))),
    );
    let mut claim = if dice.random() { Claim::any(some) } else { Claim::all(some) };
    let options: [fn(Claim) -> Claim; 6] = [
        |it| it.with_priority(1),
        |it| it.waiting(ms(80)),
        |it| it.waiting(ms(100_000)),
        Claim::give_up_if_suspended,
        Claim::in_use,
        |it| it.once_in(ms(40)),
    ];
    for option in options {
        claim = if dice.random_ratio(1, 3) { option(claim) } else { claim };
    }
    claim
}

fn task(dice: &mut Generator, depth: u32) -> BoxedTask<Camp> {
    let (time, claim) = (dice.random_range(0..120), claim(dice));
    let kind = dice.random_range(0..if depth == 0 { 3 } else { 12 });
    let mut child = || task(dice, depth - 1);
    match kind {
        0 => BoxedTask::new(using(claim, time)),
        1 => BoxedTask::new(Wait::new(ms(time))),
        2 => BoxedTask::new(StartUsing::new("bed")),
        3 | 4 => BoxedTask::new(Reserve::new(claim, child())),
        5 => {
            let choose = Choose::new(BEDS, child()).score(Comfort).near_best(0.3);
            BoxedTask::new(choose.reserving(claim).rescore_every(ms(30)).with_ban(ms(time)))
        }
        6 => BoxedTask::new(Roles::new().role("leader", 1, child()).role("second", 2, child())),
        7 => BoxedTask::new(Meet::new("chat", child()).waiting(ms(time))),
        8 => BoxedTask::new(Parallel::race().with(child()).with(child())),
        9 => BoxedTask::new(Timeout::new(ms(time), child())),
        10 => BoxedTask::new(WindDown::new(child(), child())),
        _ => BoxedTask::new(Sequence::new().then(child()).then(child())),
    }
}

fn meddle(host: &mut Host, dice: &mut Generator) {
    let (all, resource) =
        (Vec::from_iter(host.beliefs().into_keys()), bed(dice.random_range(1..=BEDS_IN_ALL)));
    let Some(&id) = all.choose(dice).filter(|_| all.len() > 5) else {
        host.spawn(Repeat::forever(Force::done(task(dice, 3))));
        return;
    };
    let is_crowd = matches!(host.agents, Agents::Crowd(_));
    match dice.random_range(0..16) {
        0 => host.remove(id),
        1 | 2 => host.suspend(id),
        3..=5 if host.mind(id, |mind| mind.states().len() > 1) => host.resume(id),
        6 => host.mind(id, |mind| mind.switch_task(Subsystem::ACTION, task(dice, 3))),
        7 => host.mind(id, |mind| mind.push_task(Subsystem::ACTION, task(dice, 2))),
        8 => host.mind(id, |mind| mind.queue_task(Subsystem::MOVEMENT, task(dice, 2))),
        9 => host.mind(id, |mind| mind.push_state(Lodge(claim(dice), String::new()))),
        10 => {
            host.mind(id, |mind| mind.set_squad(Some(Group::new(dice.random_range(0..2)).into())))
        }
        11 if dice.random() => host.board().remove(resource),
        12 | 13 => host.board().add(resource, dice.random_range(1..3)),
        14 if is_crowd && dice.random() => {
            host.mind(id, |mind| mind.push_task(Subsystem::SENSES, Mishap::Panic))
        }
        14 => host.mind(id, |mind| mind.push_task(Subsystem::SENSES, Mishap::Despawn)),
        15 if is_crowd => host.crowd().set_interval(id, ms(dice.random_range(0..50))).unwrap(),
        _ => {}
    }
    host.world.beds[dice.random_range(0..BEDS_IN_ALL as usize)].comfort = dice.random();
}

fn check_books(host: &mut Host) {
    let beliefs = host.beliefs();
    for resource in (1..=BEDS_IN_ALL).map(bed) {
        let believers =
            beliefs.iter().filter(|(_, held)| held.contains(&resource)).map(|(&id, _)| id);
        let (holders, capacity) =
            (host.board().holders(resource.clone()), host.board().capacity(resource.clone()));
        assert_eq!(holders, Vec::from_iter(believers), "{resource}");
        assert!(holders.len() <= capacity.unwrap_or(0) as usize, "{resource} is over capacity");
    }
}

/// Gives the digest after each frame.
fn play(seed: u64, between_frames: impl Fn(&mut Host)) -> Vec<u64> {
    let (mut host, mut dice) = (Host::new(!seed.is_multiple_of(3)), Generator::new(seed));
    host.make_beds(&[0.5; BEDS_IN_ALL as usize]);
    let mut digests = Vec::new();
    for _ in 0..120 {
        meddle(&mut host, &mut dice);
        between_frames(&mut host);
        host.step();
        check_books(&mut host);
        digests.push(save::digest(&host.agents).unwrap());
    }
    for id in host.beliefs().into_keys() {
        host.mind(id, |mind| mind.force().reset_state(Idle));
    }
    host.run(200);
    assert_eq!(host.board().claim_count(), 0, "seed {seed} leaks");
    digests
}

#[test]
fn nothing_leaks_and_nothing_is_over_capacity() {
    (100..200).for_each(|seed| _ = play(seed, |_| {}));
}

#[test]
fn a_restore_before_every_frame_changes_nothing() {
    for seed in 0..12 {
        let restore = |host: &mut Host| {
            host.agents = save::from_bytes(&save::to_bytes(&host.agents).unwrap()).unwrap()
        };
        assert_eq!(play(seed, restore), play(seed, |_| {}), "seed {seed}");
    }
}

/// Adding a resource anew has the next settlement try its whole queue. If that serves anybody, they were overlooked.
#[test]
fn no_waiter_is_overlooked() {
    let try_all = |host: &mut Host| {
        for resource in (1..=BEDS_IN_ALL).map(bed) {
            let capacity = host.board().capacity(resource.clone());
            capacity.into_iter().for_each(|capacity| host.board().add(resource.clone(), capacity));
        }
    };
    (300..330).for_each(|seed| assert_eq!(play(seed, try_all), play(seed, |_| {}), "seed {seed}"));
}

#[test]
fn a_large_crowd_ends_alike_on_any_number_of_threads() {
    let digests = [1, 2, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let (mut host, mut dice) = (Host::new(true), Generator::new(1));
            host.make_beds(&[0.5; BEDS_IN_ALL as usize]);
            (1..=BEDS_IN_ALL).for_each(|id| host.board().add(bed(id), 20));
            (0..400).for_each(|_| _ = host.spawn(Repeat::forever(Force::done(task(&mut dice, 2)))));
            host.run(600);
            check_books(&mut host);
            save::digest(&host.agents).unwrap()
        })
    });
    assert_eq!(digests, [digests[0]; 3]);
}
