//! A tree of 200 nodes and tasks, with timers, parallel and utility nodes: twelve chores under an alarm.

use std::time::Duration;

use npc_mind::behaviour::{
    Check, Condition, Facts, Fallback, Force, Not, Parallel, Priority, RandomWait, Repeat, Scorer,
    Sequence, Timeout, Utility, Wait,
};
use npc_mind::{RegisteredTask, register_condition, register_scorer, register_tree};
use serde::{Deserialize, Serialize};

use super::minds::{Alarmed, Look, Stand, Walk, Watch};
use crate::workload::mix;

const CHORES: u8 = 12;

/// Differs between chores, and changes at each waypoint.
#[derive(Serialize, Deserialize)]
struct Whim(u8);
register_scorer!(Watch, Whim);

impl Scorer<Watch> for Whim {
    fn score(&self, facts: &Facts<Watch>) -> f32 {
        let (x, y) = facts.owner.route[facts.owner.waypoint as usize % 4];
        (1 + mix(u64::from(self.0) << 32 | (x << 12 | y) as u64) % 1000) as f32 / 1000.0
    }
}

/// Sixteen nodes and tasks.
fn chore(number: u8) -> impl RegisteredTask<Watch> {
    let time = |count: u64| Duration::from_millis(count + 10 * u64::from(number));
    let glance = Repeat::forever(
        Sequence::new().then(Wait::new(time(60))).then(Check::new(Not::new(Alarmed))),
    );
    let go = Timeout::new(time(900), Parallel::race().with(Walk).with(glance));
    let work = Repeat::times(
        2,
        Sequence::new().then(Look(2 + number)).then(RandomWait::new(time(20), time(80))),
    );
    Sequence::new()
        .then(go)
        .then(Fallback::new().or(work).or(Wait::new(time(100))))
        .then(Stand(1 + number))
}

pub(super) fn wide() -> impl RegisteredTask<Watch> {
    let chores =
        (0..CHORES).fold(Utility::new(), |all, number| all.option(Whim(number), chore(number)));
    let chores = chores
        .rescore_every(Duration::from_millis(250))
        .otherwise(Wait::new(Duration::from_secs(1)));
    let alarm = Sequence::new().then(Look(10)).then(Wait::new(Duration::from_millis(50)));
    Repeat::forever(Force::done(Priority::new().when(AlarmedOrLooking, alarm).otherwise(chores)))
}
register_tree!(Watch, wide);

#[derive(Serialize, Deserialize)]
struct AlarmedOrLooking;
register_condition!(Watch, AlarmedOrLooking);

impl Condition<Watch> for AlarmedOrLooking {
    fn holds(&self, facts: &Facts<Watch>) -> bool {
        facts.owner.is_alarmed || facts.is_running()
    }
}
