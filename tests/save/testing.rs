//! The harness and the checker, on the faults that they are for.

use std::sync::atomic::{AtomicU32, Ordering};

use npc_mind::RegisteredTask;
use npc_mind::prelude::*;
use npc_mind::testing::{Drift, DriftKind, Harness, check_restore};
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, ms};
use crate::frozen::{Body, Frozen, Listen, Signal, Startled, Stride, World};

macro_rules! task {
    ($name:ident { $($fields:tt)* }, |$this:ident| $perform:expr) => {
        #[derive(Clone, Default, Serialize, Deserialize)]
        struct $name { $($fields)* }
        register_task!(Frozen, $name);
        impl Task<Frozen> for $name {
            fn perform(&mut self, _: &mut TaskContext<Frozen>) -> Status {
                let $this = self;
                let done: bool = $perform;
                if done { Status::Done } else { Status::Running }
            }
        }
    };
}

fn drift_of(task: impl RegisteredTask<Frozen>) -> Drift {
    let start = || Harness::for_task(Subsystem::ACTION, task.clone()).mind().clone();
    check_restore(20, start, |mind, _| mind.think(&mut Body::default(), ms(10))).unwrap_err()
}

fn facts(drift: &Drift) -> (u64, &str, Option<&str>, DriftKind) {
    (drift.frame(), drift.type_name(), drift.field(), drift.kind())
}

#[test]
fn an_exact_game_passes_hash_maps_and_all() {
    check_restore(100, World::busy, |world, _| world.run(1)).unwrap();
}

#[test]
fn a_skipped_counter_is_found_by_the_field_that_it_changes() {
    task!(
        Drum {
            beats: u32,
            #[serde(skip)]
            rest: u32
        },
        |drum| {
            drum.rest += 1;
            drum.beats += u32::from(drum.rest == 4);
            false
        }
    );
    let drift = drift_of(Drum::default());
    assert_eq!(facts(&drift), (3, "Drum", Some("beats"), DriftKind::Unsaved));
    assert_mentions(
        drift,
        &["frame 3, task `Drum`, field `beats`", "is 1 in the straight run, but 0", "serde(skip)"],
    );
}

#[test]
fn a_skipped_counter_that_only_ends_its_task_is_found_by_the_task() {
    task!(
        Fuse {
            #[serde(skip)]
            burnt: u32
        },
        |fuse| {
            fuse.burnt += 1;
            fuse.burnt == 3
        }
    );
    let drift = drift_of(Fuse::default());
    assert_eq!(facts(&drift), (2, "Fuse", None, DriftKind::Unsaved));
}

#[test]
fn a_static_and_a_threads_generator_are_found_as_unrepeatable() {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    task!(Queuer { ticket: u32 }, |queuer| {
        queuer.ticket = NEXT.fetch_add(1, Ordering::Relaxed);
        false
    });
    assert_eq!(
        facts(&drift_of(Queuer::default())),
        (0, "Queuer", Some("ticket"), DriftKind::Unrepeatable)
    );

    task!(Gambler { luck: u64 }, |gambler| {
        gambler.luck = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0);
        false
    });
    let drift = drift_of(Gambler::default());
    assert_eq!(facts(&drift), (0, "Gambler", Some("luck"), DriftKind::Unrepeatable));
    assert_mentions(drift, &["a thread's generator"]);
}

#[test]
fn a_scenario_that_stops_being_saveable_is_reported_at_that_frame() {
    task!(Hoarder { turns: u8, loot: Option<serde_json::Value> }, |hoarder| {
        hoarder.turns += 1;
        hoarder.loot = (hoarder.turns == 3).then(|| 1.into());
        false
    });
    assert_eq!(
        facts(&drift_of(Hoarder::default())),
        (2, "Hoarder", Some("loot"), DriftKind::Refused)
    );
}

#[test]
fn the_harness_drives_a_task_through_suspension_to_its_result() {
    let (mut harness, mut body) =
        (Harness::for_task(Subsystem::MOVEMENT, Stride { to: 3 }), Body::default());
    assert_eq!(harness.run(&mut body, ms(10), 1), None);
    harness.suspend();
    harness.think(&mut body, ms(10));
    assert_eq!(harness.take_hooks(), ["Stride.init", "Stride.perform", "Stride.on_suspend"]);

    harness.resume();
    assert_eq!(harness.run(&mut body, ms(10), 9), Some(2));
    let rest = ["Stride.on_resume", "Stride.perform", "Stride.perform", "Stride.on_finish(Done)"];
    assert_eq!(harness.take_hooks(), rest);
    assert_eq!(
        (harness.outcome(), harness.finished::<Stride>().unwrap().to),
        (Some(Outcome::Done), body.x)
    );
}

#[test]
fn the_harness_collects_a_tasks_events_and_records_its_interruption() {
    let (mut harness, mut body) = (Harness::for_task(Subsystem::SENSES, Listen), Body::default());
    assert_eq!(harness.run(&mut body, ms(100), 100), None);
    assert!(matches!(harness.events(), [Signal::Bang, ..]));
    harness.take_hooks();
    harness.mind_mut().shut_down(&mut body);
    assert_eq!(harness.take_hooks(), ["Listen.on_finish(Interrupted)"]);
}

#[test]
fn the_harness_drives_a_state_to_its_end() {
    let mut harness = Harness::for_state(Startled { after: None });
    assert_eq!(harness.run(&mut Body::default(), ms(100), 9), Some(3));
    assert_eq!(
        harness.take_hooks().join(" ").replace("npc_mind::", ""),
        "Jumpy.init Wait.init Wait.perform Wait.on_finish(Done) Jumpy.on_task_finished Jumpy.on_finish"
    );
}
