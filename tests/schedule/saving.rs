//! SavedSchedules, and schedules that have been patched since.

use npc_mind::Schedule;
use npc_mind::save::{Options, SaveErrorKind};
use npc_mind::schedule::{Args, GAMEPLAY, Job, RENDER, SavedSchedule};
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, ms};
use crate::{Log, play, with_log};

fn built(jobs: impl IntoIterator<Item = Job>) -> Schedule {
    let mut schedule = with_log();
    jobs.into_iter().for_each(|job| schedule.add_job(job).unwrap());
    schedule
}

fn counter(name: &str) -> Job {
    Job::recurring(name, GAMEPLAY, Log::tick).every_frames(3)
}

fn note() -> Job {
    Job::one_time("note", RENDER, Log::note)
}

fn shipped() -> SavedSchedule {
    let mut schedule = built([counter("counter"), note()]);
    play(&mut schedule, &[1, 1]);
    schedule.dispatch("note", "hello".to_owned()).unwrap();
    schedule.save().unwrap()
}

#[test]
fn counters_timers_pauses_queues_and_removals_go_on_by_name() {
    let jobs = || {
        let timer = Job::recurring("timer", RENDER, Log::tick).every(ms(10));
        [counter("counter"), timer, note(), counter("paused"), counter("removed")]
    };
    let mut original = built(jobs());
    original.pause("paused").and(original.cancel("removed")).unwrap();
    play(&mut original, &[4, 4]);
    original.dispatch("note", "hello".to_owned()).unwrap();

    let text = serde_json::to_string(&original.save().unwrap()).unwrap();
    let mut restored = built(jobs());
    restored.dispatch("note", "from before the restore".to_owned()).unwrap();
    restored.restore(&serde_json::from_str(&text).unwrap()).unwrap();
    assert_eq!(restored.digest().unwrap(), original.digest().unwrap());
    assert_eq!(play(&mut restored, &[1, 1]), "3:9 hello 4:10");
}

#[test]
fn a_patch_may_add_reorder_and_rename_jobs_and_add_systems() {
    let mut patched = built([note(), counter("new"), counter("renamed").formerly("counter")]);
    patched.add_saved_system("weather", 7_u8).unwrap();
    patched.restore(&shipped()).unwrap();
    assert_eq!(play(&mut patched, &[1, 1, 1]), "3:3 hello 5:3");
    assert_eq!(patched.system(), Some(&7_u8));
}

#[test]
fn queued_arguments_load_by_field_name() {
    #[derive(Serialize, Deserialize)]
    struct Old {
        x: u8,
    }
    #[derive(Serialize, Deserialize)]
    struct New {
        #[serde(default)]
        y: u8,
        x: i64,
    }

    let mut old = built([Job::one_time("go", GAMEPLAY, |_: Args<Old>| {})]);
    old.dispatch("go", Old { x: 9 }).unwrap();
    let go = |log: &mut Log, to: Args<New>| log.0.push(format!("{},{}", to.x, to.y));
    let mut new = built([Job::one_time("go", GAMEPLAY, go)]);
    new.restore(&old.save().unwrap()).unwrap();
    assert_eq!(play(&mut new, &[1]), "9,0");
}

#[test]
fn what_does_not_fit_is_refused_by_name_and_nothing_changes() {
    let mut other_system = Schedule::new();
    other_system.add_saved_system("log", 5_u8).unwrap();
    let other_args = Job::one_time("note", RENDER, |_: Args<bool>| {});
    for (mut patched, kind, cause) in [
        (built([counter("countr"), note()]), SaveErrorKind::UnknownName, "job `counter` (nearest"),
        (built([counter("counter"), counter("note")]), SaveErrorKind::UnknownName, "job `note`"),
        (built([counter("counter"), other_args]), SaveErrorKind::Incompatible, "the job `note`"),
        (Schedule::new(), SaveErrorKind::UnknownName, "no system `log`"),
        (other_system, SaveErrorKind::Incompatible, "the system `log`"),
    ] {
        let before = patched.digest().unwrap();
        let error = patched.restore(&shipped()).unwrap_err();
        assert_eq!((error.kind(), patched.digest().unwrap()), (kind, before));
        assert_mentions(error, &[cause]);
    }
}

#[test]
fn what_is_gone_can_be_dropped_with_a_report() {
    let changes =
        Schedule::new().restore_with(&shipped(), &Options::new().drop_unknown()).unwrap().changes;
    let expected = ["dropped system `log`", "dropped job `counter`", "dropped job `note`"];
    assert_eq!(Vec::from_iter(changes.iter().map(ToString::to_string)), expected);
}

fn say(name: &str) -> Job {
    Job::recurring(name, GAMEPLAY, Log::note).with_args(name.to_owned())
}

#[test]
fn what_changes_in_mid_play_is_restored_into_a_new_schedule_and_into_the_running_one() {
    let set_up = || built([say("a"), say("b"), say("c").paused(), note()]);
    let mut running = set_up();
    play(&mut running, &[1]);
    let early = running.save().unwrap();
    running.cancel("a").and(running.resume("c")).unwrap();
    running.add_job(say("a").every_frames(2).with_args("A".to_owned())).unwrap();
    running.add_event("bell", ["note"]).unwrap();
    play(&mut running, &[1]);
    let middle = running.save().unwrap();
    running.cancel("b").and(running.add_job(say("d"))).unwrap();
    play(&mut running, &[1]);

    for schedule in [&mut set_up(), &mut running] {
        schedule.restore(&middle).unwrap();
        assert_eq!(schedule.save().unwrap(), middle);
        schedule.raise("bell", "ding".to_owned()).unwrap();
        assert_eq!(play(schedule, &[1, 1]), "b c A ding b c");

        schedule.restore(&early).unwrap();
        assert_eq!(schedule.save().unwrap(), early);
        assert_eq!(play(schedule, &[1, 1]), "a b a b");
    }
}

#[test]
fn what_is_added_just_before_a_restore_is_kept_even_after_frames_of_a_menu() {
    let mut schedule = with_log();
    play(&mut schedule, &[1]);
    [counter("counter"), note(), say("new")]
        .into_iter()
        .for_each(|it| schedule.add_job(it).unwrap());
    schedule.add_event("bell", ["note"]).unwrap();
    schedule.restore(&shipped()).unwrap();
    schedule.raise("bell", "ding".to_owned()).unwrap();
    assert_eq!(play(&mut schedule, &[1]), "3:3 new hello ding");
}

#[test]
fn a_patched_period_starts_afresh() {
    let mut patched = built([Job::recurring("counter", GAMEPLAY, Log::tick), note()]);
    patched.restore(&shipped()).unwrap();
    assert_eq!(play(&mut patched, &[1]), "3:1 hello");
}

#[test]
fn jobs_that_come_and_go_leave_nothing_in_a_save() {
    let mut schedule = with_log();
    play(&mut schedule, &[1]);
    for name in (0..1000).map(|number| number.to_string()) {
        schedule.add_job(say(&name)).and(schedule.cancel(&name)).unwrap();
    }
    assert!(npc_mind::save::to_bytes(&schedule.save().unwrap()).unwrap().len() < 400);
}

#[test]
fn the_checker_finds_progress_that_is_kept_in_an_unsaved_system() {
    let check = |is_saved: bool| {
        let build = || {
            let mut schedule = with_log();
            if is_saved {
                schedule.add_saved_system("count", 0_u8)
            } else {
                schedule.add_system(0_u8)
            }
            .unwrap();
            let count = |count: &mut u8, log: &mut Log| {
                *count += 1;
                log.0 = vec![count.to_string()];
            };
            schedule.add_job(Job::recurring("count", GAMEPLAY, count).every_frames(2)).unwrap();
            schedule
        };
        npc_mind::testing::check_schedule(6, build, |schedule, _| {
            _ = schedule.update(ms(1)).unwrap()
        })
    };
    assert_eq!(check(true), Ok(()));
    let drift = check(false).unwrap_err();
    assert_eq!((drift.frame(), drift.type_name(), drift.field()), (3, "log", Some("[0]")));
    assert_mentions(drift, &["system `log`", "\"2\" in the straight run"]);
}

#[test]
fn a_job_that_was_added_for_a_restore_stays_cancelled() {
    let mut first = with_log();
    play(&mut first, &[1]);
    first.add_job(say("poison")).unwrap();
    let poisoned = first.save_with(&Options::new()).unwrap();

    let mut second = built(poisoned.jobs().map(say));
    second.restore(&poisoned).unwrap();
    assert_eq!(play(&mut second, &[1]), "poison");
    second.cancel("poison").unwrap();
    second.restore(&second.save().unwrap()).unwrap();
    assert_eq!(play(&mut second, &[1]), "");
}
