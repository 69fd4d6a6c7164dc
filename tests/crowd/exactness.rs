//! The same results after a restore, after a rollback, and on any number of threads.

use npc_mind::behaviour::Wait;
use npc_mind::crowd::Budget;
use npc_mind::prelude::*;
use npc_mind::testing::check_restore;
use npc_mind::{Crowd, Generator, save};
use serde::{Deserialize, Serialize};

use crate::common::ms;
use crate::town::*;

/// Whatever a host might do between updates, drawn from the frame's number.
pub fn meddle(crowd: &mut Folk, frame: u64) {
    let mut rng = Generator::new(frame);
    let Some((id, ..)) = crowd.iter().nth(rng.random_range(0..=crowd.len())) else { return };
    let who = if rng.random_bool(0.3) { WATCH.into() } else { id };
    let span = ms(rng.random_range(0..60));
    match rng.random_range(0..14) {
        0 => crowd.pause(who).unwrap(),
        1..3 => crowd.resume(who).unwrap(),
        3 => crowd.set_time_scale(who, rng.random_range(0.0..3.0)).unwrap(),
        4 => crowd.set_interval(id, span).unwrap(),
        5 => crowd.join(id, WATCH).unwrap(),
        6 => crowd.leave(id, WATCH).unwrap(),
        7 => crowd.send_after(who, span, Order::Alarm),
        8 => crowd.despawn(id).unwrap(),
        9 => crowd.mind_mut(id).unwrap().push_task(Subsystem::ACTION, Wait::new(span)),
        10 => _ = crowd.remove(id).map(|agent| crowd.insert(agent)),
        11 => crowd.set_budget(Budget::Thinks(crowd.len() / 3)),
        12 => crowd.set_budget(Budget::Unlimited),
        _ => _ = spawn(crowd, Riot),
    }
}

#[test]
fn a_restore_before_every_frame_changes_nothing() {
    let checked = check_restore(
        300,
        || crowd_of(12, Riot).0,
        |crowd, frame| {
            step(crowd);
            (0..2).for_each(|turn| meddle(crowd, frame * 2 + turn));
        },
    );
    assert_eq!(checked, Ok(()));
}

#[test]
fn a_clone_or_a_save_gives_out_the_same_ids_and_ends_alike() {
    let play = |crowd: &mut Folk, frames: std::ops::Range<u64>| {
        let reports = frames.map(|frame| (meddle(crowd, frame), step(crowd))).collect::<Vec<_>>();
        (reports, save::digest(crowd).unwrap())
    };
    let mut crowd = crowd_of(300, Riot).0;
    play(&mut crowd, 0..100);
    let bytes = save::to_bytes(&crowd).unwrap();
    let json = serde_json::to_value(&crowd).unwrap();
    let copies =
        [crowd.clone(), save::from_bytes(&bytes).unwrap(), Folk::deserialize(json).unwrap()];

    let expected = play(&mut crowd, 100..200);
    assert!(expected.0.iter().flat_map(|(_, it)| &it.spawned).any(|it| it.address.id() >> 32 > 0));
    for mut copy in copies {
        assert_eq!(save::to_bytes(&copy).unwrap(), bytes);
        assert!(play(&mut copy, 100..200) == expected);
    }
}

#[test]
fn one_two_and_eight_threads_give_the_results_of_the_serial_update() {
    alike_on_any_threads(|update| {
        let mut crowd = crowd_of(1000, Riot).0;
        let reports: Vec<_> =
            (0..200).map(|it| (meddle(&mut crowd, it), update(&mut crowd))).collect();
        assert!(crowd.dropped_mail() > 0 && reports.iter().any(|(_, it)| it.postponed > 0));
        (reports, save::digest(&crowd).unwrap())
    });
}

struct Dreams;

impl Game for Dreams {
    type Owner<'a> = Vec<(u128, u128)>;
    type Memory = ();
    type Event = ();
}

/// Sleeps at random, as a state and as a task, and writes down each `now` and `dt`.
#[derive(Clone, Serialize, Deserialize)]
struct Doze;
register_state!(Dreams, Doze);
register_task!(Dreams, Doze);

impl State<Dreams> for Doze {
    fn think(&mut self, cx: &mut StateContext<Dreams>) {
        cx.owner.push((cx.now().as_nanos(), cx.dt().as_nanos()));
        let subsystem = [Subsystem::SENSES, Subsystem::ACTION][cx.rng.random_range(0..2)];
        match cx.rng.random_range(0..6) {
            0 => cx.set_enabled(subsystem, false),
            1 | 2 => cx.set_enabled(subsystem, true),
            3 => cx.push_task(subsystem, Doze),
            _ => cx.switch_task(subsystem, Doze),
        }
        let span = ms(cx.rng.random_range(0..300));
        cx.sleep(span);
    }
}

impl Task<Dreams> for Doze {
    fn perform(&mut self, cx: &mut TaskContext<Dreams>) -> Status {
        cx.owner.push((cx.now().as_nanos(), cx.dt().as_nanos()));
        let span = ms(cx.rng.random_range(0..200));
        cx.sleep(span);
        if cx.rng.random_bool(0.4) { Status::Done } else { Status::Running }
    }
}

#[test]
fn skipping_a_sleepers_thinks_changes_nothing_that_it_can_see() {
    let mut crowd = Crowd::new();
    let mut bare: Vec<_> = (0..30).map(|seed| (Mind::new(Doze, seed), Vec::new())).collect();
    let ids: Vec<_> = bare.iter().map(|(mind, _)| crowd.spawn(mind.clone(), Vec::new())).collect();
    let (mut rng, mut thinks) = (Generator::new(1), 0);
    for _ in 0..1000 {
        let (dt, poked) = (ms(rng.random_range(0..20)), rng.random_range(0..ids.len()));
        crowd.send(ids[poked], ());
        bare[poked].0.send(());
        thinks += crowd.update(dt, |thinker, diary, _| thinker.think(diary)).thinks;
        bare.iter_mut().for_each(|(mind, diary)| mind.think(diary, dt));
    }
    assert!(thinks < 10_000, "{thinks}");
    assert!(crowd.iter().zip(&bare).all(|((.., diary), (_, expected))| diary == expected));
}
