//! Stages, periods, pausing and removing.

use std::time::Duration;

use npc_mind::Schedule;
use npc_mind::schedule::{FRAME_BEGIN, FRAME_END, GAMEPLAY, Job, JobContext, RENDER};

use crate::common::ms;
use crate::{Log, play, with_log};

fn ticking(set_up: impl FnOnce(Job) -> Job) -> Schedule {
    let mut schedule = with_log();
    schedule.add_job(set_up(Job::recurring("tick", GAMEPLAY, Log::tick))).unwrap();
    schedule
}

#[test]
fn jobs_that_conflict_run_by_stage_and_then_as_added() {
    let mut schedule = Schedule::new();
    assert_eq!(schedule.stages().len(), 0);
    schedule.add_system(Log::default()).unwrap();
    ["input", "physics"].into_iter().for_each(|stage| schedule.add_stage(stage).unwrap());
    for (name, stage) in [("z", "physics"), ("y", "input"), ("a", "physics"), ("b", "input")] {
        schedule
            .add_job(Job::recurring(name, stage, Log::note).with_args(name.to_owned()))
            .unwrap();
    }
    assert_eq!(play(&mut schedule, &[1, 1]), "y b z a y b z a");
    assert_eq!(Vec::from_iter(schedule.jobs()), ["y", "b", "z", "a"]);
    assert_eq!((schedule.frame(), schedule.now()), (2, ms(2)));
    assert!(with_log().stages().eq([FRAME_BEGIN, GAMEPLAY, RENDER, FRAME_END]));
}

#[test]
fn a_count_of_frames_gathers_their_time() {
    assert_eq!(play(&mut ticking(|job| job), &[5, 0]), "1:5 2:0");
    assert_eq!(play(&mut ticking(|job| job.every_frames(3)), &[1, 2, 3, 4, 5, 6, 7]), "3:6 6:15");
    let mut rare = ticking(|job| job.every_frames(u16::MAX));
    (0..65_534).for_each(|_| assert_eq!(rare.update(ms(1)).unwrap().runs, 0));
    assert_eq!(play(&mut rare, &[1, 1]), "65535:65535");
}

#[test]
fn a_long_frame_runs_once_or_catches_up_and_the_rest_is_carried() {
    let frames = [4, 31, 5, 95, 4, 1];
    assert_eq!(play(&mut ticking(|job| job.every(ms(10))), &frames), "2:30 3:10 4:90 6:10");
    assert_eq!(
        play(&mut ticking(|job| job.every(ms(10)).catching_up(4)), &frames),
        "2:10 2:10 2:10 3:10 4:10 4:10 4:10 4:10 6:10"
    );
}

#[test]
fn a_huge_step_is_bounded() {
    let mut schedule = ticking(|job| job.every(Duration::from_nanos(1)).catching_up(3));
    (0..2).for_each(|_| assert_eq!(schedule.update(Duration::MAX).unwrap().runs, 3));
}

#[test]
fn a_pause_stops_the_counter_and_the_timer() {
    for mut schedule in [ticking(|job| job.every_frames(2)), ticking(|job| job.every(ms(10)))] {
        assert_eq!(play(&mut schedule, &[5]), "");
        schedule.pause("tick").unwrap();
        assert_eq!(
            (play(&mut schedule, &[50, 50]), schedule.is_paused("tick")),
            ("".into(), Some(true))
        );
        schedule.resume("tick").unwrap();
        assert_eq!(play(&mut schedule, &[5, 5]), "4:10");
        schedule.cancel("tick").unwrap();
        assert_eq!((play(&mut schedule, &[50, 50]), schedule.is_paused("tick")), ("".into(), None));
    }
}

#[test]
fn what_a_job_asks_of_others_applies_when_the_frame_ends() {
    let mut schedule = ticking(Job::paused);
    let conduct = |cx: &mut JobContext| match cx.frame() {
        1 | 4 => cx.resume("tick"),
        2 => cx.pause("tick"),
        5 => cx.cancel("tick").and(cx.cancel("tick")).and(cx.cancel("conduct")),
        _ => Ok(()),
    };
    schedule.add_job(Job::recurring("conduct", FRAME_BEGIN, conduct)).unwrap();
    assert_eq!(play(&mut schedule, &[1; 7]), "2:1 5:1");
    assert_eq!(schedule.jobs().len(), 0);
}

#[test]
fn the_plan_names_the_conflict_that_orders_each_job() {
    let mut schedule = with_log();
    schedule.add_system(vec![0_u8]).unwrap();
    for job in [
        Job::recurring("cull", FRAME_BEGIN, |_: &Vec<u8>| {}).until_frame_ends(),
        Job::recurring("early", FRAME_BEGIN, |_: &mut Log| {}).every_frames(2),
        Job::recurring("peek", GAMEPLAY, |_: &Log| {}).paused(),
        Job::recurring("read", GAMEPLAY, |_: &Log, _: &Vec<u8>| {}),
        Job::recurring("move", GAMEPLAY, |_: &mut Vec<u8>, _: &mut Log| {}),
        Job::recurring("idle", GAMEPLAY, || {}).every(ms(20)).catching_up(3),
        Job::one_time("draw", RENDER, |_: &Vec<u8>| {}),
    ] {
        schedule.add_job(job).unwrap();
    }
    let expected = "\
frame begin
  1. cull: reads Vec<u8>; until the frame ends
       holds up render, as move waits for it
  1. early: writes Log; every 2 frames
gameplay
  1. peek: reads Log; paused
  1. read: reads Log, Vec<u8>
  1. idle: every 20ms, up to 3 times
  2. move: writes Log, Vec<u8>
       after cull, which reads Vec<u8>
       after peek, which reads Log
       after read, which reads Log
render
  1. draw: reads Vec<u8>; when dispatched
frame end
";
    assert_eq!(schedule.plan().to_string(), expected);
}
