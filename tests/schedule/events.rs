//! Removing events, and taking jobs off them.

use std::collections::{BTreeMap, BTreeSet};

use npc_mind::Schedule;
use npc_mind::schedule::{Args, GAMEPLAY, Job};
use proptest::prelude::*;

use crate::common::{assert_mentions, seeded};
use crate::{Log, play, with_log};

const JOBS: [&str; 3] = ["a", "b", "c"];
const EVENTS: [&str; 3] = ["bell", "horn", "late"];

fn listener(name: &'static str) -> Job {
    Job::one_time(name, GAMEPLAY, move |log: &mut Log| log.0.push(name.to_owned()))
}

fn built() -> Schedule {
    let mut schedule = with_log();
    JOBS.into_iter().for_each(|name| schedule.add_job(listener(name)).unwrap());
    schedule.add_event("bell", ["a", "b"]).and(schedule.add_event("horn", ["b"])).unwrap();
    schedule
}

/// The jobs that an event runs, or `None` if there is no such event.
fn heard(schedule: &mut Schedule, event: &str) -> Option<String> {
    schedule.raise(event, ()).ok().map(|()| play(schedule, &[1]))
}

#[test]
fn removing_keeps_the_jobs_their_queued_runs_and_their_other_events() {
    let mut schedule = built();
    schedule.raise("bell", ()).and(schedule.remove_from_event("bell", "b")).unwrap();
    assert_eq!(play(&mut schedule, &[1]), "a b");
    assert_eq!(heard(&mut schedule, "bell").unwrap(), "a");
    schedule.raise("bell", ()).and(schedule.remove_event("bell")).unwrap();
    assert_eq!(play(&mut schedule, &[1]), "a");
    assert_eq!(
        (heard(&mut schedule, "bell"), heard(&mut schedule, "horn")),
        (None, Some("b".into()))
    );
}

#[test]
fn removing_what_is_not_there_is_refused_by_name() {
    let mut schedule = built();
    let before = schedule.save().unwrap();
    assert_mentions(schedule.remove_event("bel").unwrap_err(), &["no event `bel`", "`bell`"]);
    assert_mentions(schedule.remove_from_event("bel", "a").unwrap_err(), &["no event `bel`"]);
    assert_mentions(schedule.remove_from_event("bell", "z").unwrap_err(), &["no job `z`"]);
    assert_mentions(schedule.remove_from_event("bell", "c").unwrap_err(), &["`c`", "event `bell`"]);
    assert_eq!(schedule.save().unwrap(), before);
}

#[test]
fn an_event_takes_a_new_type_of_payload_once_no_job_wants_the_old() {
    let mut schedule = built();
    schedule.add_job(Job::one_time("text", GAMEPLAY, Log::note)).unwrap();
    schedule.add_job(Job::one_time("number", GAMEPLAY, |_: Args<u8>| {})).unwrap();
    schedule.add_event("bell", ["text"]).unwrap();
    assert_mentions(schedule.add_event("bell", ["number"]).unwrap_err(), &["`text` takes"]);
    schedule.remove_from_event("bell", "text").and(schedule.add_event("bell", ["number"])).unwrap();
    schedule.cancel("number").and(schedule.add_event("bell", ["text"])).unwrap();
}

#[test]
fn events_that_come_and_go_leave_nothing_in_a_save() {
    let mut schedule = built();
    play(&mut schedule, &[1]);
    let before = schedule.save().unwrap();
    schedule.add_event("late", JOBS).and(schedule.remove_from_event("late", "a")).unwrap();
    schedule.remove_event("late").unwrap();
    assert_eq!(schedule.save().unwrap(), before);
    schedule.restore(&before).unwrap();
    assert_eq!(schedule.save().unwrap(), before);
}

#[test]
fn a_renamed_job_keeps_the_events_that_it_had_gained_and_lost() {
    let mut old = built();
    play(&mut old, &[1]);
    old.remove_from_event("bell", "b").and(old.add_event("late", ["b"])).unwrap();

    let mut new = with_log();
    for job in [listener("a"), listener("bee").formerly("b"), listener("c")] {
        new.add_job(job).unwrap();
    }
    new.add_event("bell", ["a", "bee", "c"]).unwrap();
    new.restore(&old.save().unwrap()).unwrap();
    assert_eq!(["bell", "late"].map(|it| heard(&mut new, it).unwrap()), ["a c", "bee"]);
}

#[test]
fn a_removal_holds_in_a_schedule_that_was_built_after_frames_of_a_menu() {
    let mut old = built();
    old.remove_event("horn").and(old.remove_from_event("bell", "a")).unwrap();

    let mut new = with_log();
    play(&mut new, &[1]);
    JOBS.into_iter().for_each(|name| new.add_job(listener(name)).unwrap());
    new.add_event("bell", ["a", "b"]).and(new.add_event("horn", ["b"])).unwrap();
    new.restore(&old.save().unwrap()).unwrap();
    assert_eq!(["bell", "horn"].map(|it| heard(&mut new, it)), [Some("b".into()), None]);
}

type Model = BTreeMap<&'static str, BTreeSet<&'static str>>;

fn assert_matches(schedule: &mut Schedule, model: &Model) {
    for event in EVENTS {
        let expected = model.get(event).map(|jobs| Vec::from_iter(jobs.iter().copied()).join(" "));
        assert_eq!(heard(schedule, event), expected, "{event}");
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn any_changes_to_events_are_restored_into_a_new_schedule_and_into_the_running_one(
        steps in proptest::collection::vec((0..5, 0..3_usize, 0..3_usize), 1..20),
    ) {
        let mut running = built();
        let mut model = Model::from([("bell", ["a", "b"].into()), ("horn", ["b"].into())]);
        let mut saves = vec![(running.save().unwrap(), model.clone())];
        for (kind, event, job) in steps {
            let (event, job) = (EVENTS[event], JOBS[job]);
            match kind {
                0 => assert_eq!(running.remove_event(event).is_ok(), model.remove(event).is_some()),
                1 | 2 => {
                    let was_on = model.get_mut(event).is_some_and(|jobs| jobs.remove(job));
                    assert_eq!(running.remove_from_event(event, job).is_ok(), was_on);
                }
                // What is added before the first frame is set-up, which a save does not hold.
                3 if running.frame() > 0 => {
                    running.add_event(event, [job]).unwrap();
                    model.entry(event).or_default().insert(job);
                }
                _ => assert_matches(&mut running, &model),
            }
            saves.push((running.save().unwrap(), model.clone()));
        }
        play(&mut running, &[1]);
        for (saved, model) in &saves {
            for schedule in [&mut built(), &mut running] {
                schedule.restore(saved).unwrap();
                prop_assert_eq!(&schedule.save().unwrap(), saved);
                assert_matches(schedule, model);
            }
        }
    }
}
