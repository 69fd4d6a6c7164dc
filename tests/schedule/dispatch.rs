//! One-time jobs and events.

use npc_mind::schedule::{Args, FRAME_BEGIN, FRAME_END, GAMEPLAY, Job, JobContext, RENDER};
use npc_mind::trigger::{Trigger, When};
use npc_mind::{Schedule, Triggers};

use crate::common::{assert_mentions, ms};
use crate::{Log, play, with_log};

fn noting(stage: &str) -> Schedule {
    let mut schedule = with_log();
    schedule.add_job(Job::one_time("note", stage, Log::note)).unwrap();
    schedule
}

fn sender(name: &'static str, stage: &str) -> Job {
    Job::recurring(name, stage, move |cx: &mut JobContext| {
        cx.dispatch("note", format!("{name}{}", cx.frame()))
    })
}

#[test]
fn each_dispatch_is_one_run_with_its_own_arguments() {
    let mut schedule = noting(GAMEPLAY);
    ["a", "b"].into_iter().for_each(|text| schedule.dispatch("note", text.to_owned()).unwrap());
    schedule.pause("note").unwrap();
    assert_eq!((play(&mut schedule, &[1]), schedule.queued("note")), ("".into(), Some(2)));
    schedule.resume("note").unwrap();
    assert_eq!((play(&mut schedule, &[1, 1]), schedule.queued("note")), ("a b".into(), Some(0)));
}

#[test]
fn a_dispatch_runs_in_the_same_frame_only_if_its_sender_must_be_over_by_then() {
    let mut schedule = noting(RENDER);
    for job in [
        sender("long", FRAME_BEGIN).until(FRAME_END),
        sender("late", FRAME_END),
        sender("beside", RENDER),
        sender("early", GAMEPLAY),
    ] {
        schedule.add_job(job).unwrap();
    }
    assert_eq!(play(&mut schedule, &[1]), "early1");
    assert_eq!(play(&mut schedule, &[1]), "long1 beside1 late1 early2");
}

#[test]
fn an_event_queues_all_its_jobs_each_time_that_it_is_raised() {
    let mut schedule = noting(RENDER);
    let shout = |log: &mut Log, text: Args<String>| log.0.push(text.to_uppercase());
    schedule.add_job(Job::one_time("shout", GAMEPLAY, shout)).unwrap();
    schedule.add_job(Job::one_time("tick", FRAME_END, Log::tick)).unwrap();
    schedule.add_event("alarm", ["note", "tick"]).unwrap();
    schedule.add_event("alarm", ["shout", "note"]).unwrap();
    for text in ["fire", "thief"] {
        schedule.raise("alarm", text.to_owned()).unwrap();
    }
    assert_eq!(play(&mut schedule, &[7, 7]), "FIRE THIEF fire thief 1:7 1:7");

    assert_mentions(schedule.raise("alarm", 5).unwrap_err(), &["`note`", "Args<String>", "`i32`"]);
    schedule.cancel("shout").unwrap();
    schedule.raise("alarm", "again".to_owned()).unwrap();
    assert_eq!(play(&mut schedule, &[7]), "again 3:7");
}

#[test]
fn a_triggers_action_raises_an_event() {
    let (mut schedule, mut triggers) = (noting(RENDER), Triggers::new());
    triggers.add(Trigger::new(When::at(ms(20)), "dawn".to_owned())).unwrap();
    schedule.add_system(triggers).unwrap();
    schedule.add_event("bell", ["note"]).unwrap();
    let fire = |triggers: &mut Triggers<String>, cx: &mut JobContext| {
        triggers.update(cx.dt(), |action, _| cx.raise("bell", action.clone()).unwrap());
    };
    schedule.add_job(Job::recurring("triggers", GAMEPLAY, fire)).unwrap();
    assert_eq!([play(&mut schedule, &[10]), play(&mut schedule, &[10])], ["", "dawn"]);
}

#[test]
fn a_job_that_multiplies_is_bounded_and_named() {
    let mut schedule = with_log();
    let breed = |cx: &mut JobContext| (0..1025).try_for_each(|_| cx.dispatch("breed", ()));
    schedule.add_job(Job::one_time("breed", GAMEPLAY, breed)).unwrap();
    schedule.dispatch("breed", ()).unwrap();
    schedule.update(ms(1)).unwrap();
    assert_mentions(schedule.update(ms(1)).unwrap_err(), &["`breed`", "2049 runs were dropped"]);
    assert_mentions(schedule.dispatch("breed", ()).unwrap_err(), &["`breed`", "queue is full"]);
}

#[test]
fn a_long_job_keeps_its_place_in_the_order_of_requests() {
    let mut schedule = noting(FRAME_END);
    schedule.add_job(sender("long", FRAME_BEGIN).until(FRAME_END)).unwrap();
    schedule.add_job(sender("short", GAMEPLAY)).unwrap();
    let (pause, resume) =
        (|cx: &mut JobContext| cx.pause("note"), |cx: &mut JobContext| cx.resume("note"));
    schedule.add_job(Job::recurring("pause", FRAME_BEGIN, pause).until_frame_ends()).unwrap();
    schedule.add_job(Job::recurring("resume", GAMEPLAY, resume)).unwrap();
    assert_eq!(play(&mut schedule, &[1, 1]), "long1 short1 long2 short2");
}
