//! Recordings that go by each part's own clock, with no frames from the host.

use npc_mind::behaviour::Wait;
use npc_mind::prelude::*;
use npc_mind::{Recorder, Scene};

use crate::bars;
use crate::common::ms;
use crate::game::{Idle, Round, Tower, recorded, think};

fn think_alone(mind: &mut Mind<Tower>, thinks: u32) {
    (0..thinks).for_each(|_| mind.think(&mut (), ms(100)));
}

#[test]
fn a_state_lasts_until_the_last_think_or_until_its_mind_is_dropped() {
    let (recorder, mut mind) = recorded(Idle);
    let mut other = Mind::new(Round, 1);
    other.record(&recorder, "Tom");
    think_alone(&mut other, 2);
    drop(other);
    think_alone(&mut mind, 100);
    assert_eq!(
        [bars(&recorder, "Idle"), bars(&recorder, "Round")],
        [["9900 running"], ["100 running"]]
    );
}

#[test]
fn tasks_have_their_lengths_after_a_restore_has_put_the_clock_back() {
    let (recorder, mut mind) = recorded(Idle);
    let save = mind.save().unwrap();
    think_alone(&mut mind, 100);
    mind = Mind::restore(&save).unwrap();
    mind.record(&recorder, "Wat");
    mind.queue_task(Subsystem::ACTION, Wait::new(ms(2000)));
    think_alone(&mut mind, 50);
    assert_eq!(bars(&recorder, "Wait"), ["{ time: 2s } 2000 done"]);
}

#[test]
fn a_scenes_recording_stops_at_its_clock() {
    let (recorder, mut scene) = (Recorder::new(), Scene::<()>::new());
    scene.record(&recorder, "level");
    (0..100).for_each(|_| _ = scene.update(&mut (), ms(100)));
    scene.stop_recording();
    assert_eq!(recorder.to_log(), "scene level\n  0 10s recording stops\n");
}

#[test]
fn an_old_mind_starts_at_zero_on_the_hosts_timeline() {
    let (recorder, mut mind) = (Recorder::new(), Mind::new(Idle, 1));
    think_alone(&mut mind, 100);
    mind.record(&recorder, "Wat");
    think(&mut mind, &recorder, 1);
    assert!(recorder.to_log().contains("0 0ns states: Idle"));
}
