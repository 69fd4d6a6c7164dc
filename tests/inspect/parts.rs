//! Recording scenes, triggers and schedules.

use npc_mind::scene::{Blueprint, Folder, SceneGame};
use npc_mind::schedule::{Args, Entities, GAMEPLAY, Job, JobContext};
use npc_mind::trigger::{Trigger, When};
use npc_mind::{Recorder, Scene, Schedule, Triggers, save};

use crate::common::ms;
use crate::game::Tower;
use crate::lines;

impl SceneGame for Tower {
    type World<'a> = ();
}

#[test]
fn a_scene_records_each_objects_life() {
    let (recorder, mut scene) = (Recorder::new(), Scene::<Tower>::new());
    scene.spawn(Blueprint::new(Folder).with_name("wing")).unwrap();
    scene.settle(&mut ());
    let digest = save::digest(&scene).unwrap();
    scene.record(&recorder, "level");
    assert_eq!(save::digest(&scene).unwrap(), digest);
    scene
        .spawn_under("wing", Blueprint::new(Folder).with_name("spark").with_lifetime(ms(20)))
        .unwrap();
    for frame in 1..=4 {
        recorder.next_frame(ms(10));
        if frame == 3 { scene.pause("wing") } else { scene.resume("wing") }.unwrap();
        scene.update(&mut (), ms(10));
    }
    scene.stop_recording();
    let expected = [
        "scene level",
        "0 objects: wing: Folder",
        "1 spark init",
        "1 wing gains spark",
        "1 objects: spark: Folder",
        "2 spark expires",
        "2 wing loses spark",
        "2 spark is despawned",
        "2 objects: spark done",
        "3 objects: wing suspended",
        "4 objects: wing: Folder",
        "4 recording stops",
    ];
    assert_eq!(lines(&recorder), expected);
}

#[test]
fn triggers_record_names_and_firings() {
    let (recorder, mut triggers) = (Recorder::new(), Triggers::new());
    triggers
        .add(Trigger::new(When::named("alarm").with_delay(ms(10)), 5_u8).with_label("gate"))
        .unwrap();
    triggers.add(Trigger::new(When::every(ms(50)), 6).loaded_by(When::at(ms(20)))).unwrap();
    triggers.record(&recorder, "script");
    triggers.raise("alarm");
    for _ in 0..2 {
        recorder.next_frame(ms(10));
        triggers.update(ms(10), |_, _| {});
    }
    let expected =
        ["1 event: alarm", "2 gate fires 5, named alarm, after 10ms", "2 #2 loads 6, at 20ms"];
    assert_eq!(lines(&recorder)[1..], expected);
}

#[test]
fn a_schedule_records_runs_arguments_and_failures() {
    let (recorder, mut schedule) = (Recorder::new(), Schedule::with_usual_stages());
    let send = |cx: &mut JobContext| cx.dispatch(if cx.frame() == 2 { "hit" } else { "hot" }, 3_u8);
    schedule.add_job(Job::recurring("send", GAMEPLAY, send).every_frames(2)).unwrap();
    schedule.add_job(Job::one_time("hit", GAMEPLAY, |_: Args<u8>| {})).unwrap();
    schedule.record(&recorder, "frame");
    for _ in 0..4 {
        recorder.next_frame(ms(10));
        let _ = schedule.update_parallel(ms(10));
    }
    let expected = [
        "2 send: send",
        "3 event: hit runs with [3]",
        "3 hit: hit",
        "3 send: send done",
        "4 send: send",
        "4 send: send failed",
        "4 hit: hit done",
        "4 the job `send` failed: there is no job `hot` (nearest: `hit`, `send`)",
    ];
    assert_eq!(lines(&recorder)[1..], expected);
}

#[test]
fn a_schedule_records_a_failure_in_freeing() {
    struct Store(Entities<u8>);
    let (recorder, mut schedule) = (Recorder::new(), Schedule::new());
    schedule.add_system(Store(Entities::new("crates"))).unwrap();
    schedule.add_entities_with(|it: &mut Store| &mut it.0, |_, _, _| panic!("stuck")).unwrap();
    drop(schedule.system_mut::<Store>().unwrap().0.insert(1));
    schedule.record(&recorder, "frame");
    schedule.update(ms(10)).unwrap_err();
    assert_eq!(lines(&recorder)[1..], ["0 the job `free crates` panicked: stuck"]);
}

#[test]
fn a_job_that_is_added_after_a_restore_is_recorded_under_its_own_name() {
    let (recorder, mut schedule) = (Recorder::new(), Schedule::with_usual_stages());
    schedule.record(&recorder, "frame");
    schedule.update(ms(10)).unwrap();
    let save = schedule.save().unwrap();
    for name in ["rain", "fire"] {
        schedule.restore(&save).unwrap();
        schedule.add_job(Job::recurring(name, GAMEPLAY, || {})).unwrap();
        schedule.update(ms(10)).unwrap();
    }
    assert_eq!(lines(&recorder)[1..], ["0 rain: rain", "0 rain: rain running", "0 fire: fire"]);
}
