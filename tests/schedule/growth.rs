//! Work on many jobs and events grows no faster than their number.

use npc_mind::save::Options;
use npc_mind::schedule::{FRAME_BEGIN, Job, RENDER};

use crate::{Log, play, with_log};

/// Adds, subscribes, restores, drops and cancels this many jobs, and counts the bytes allocated.
fn churn(count: usize, is_late: bool) -> u64 {
    let names = Vec::from_iter((0..count).map(|number| format!("job {number}")));
    let add = |schedule: &mut npc_mind::Schedule, name: &String, stage| {
        schedule
            .add_job(Job::one_time(name, stage, Log::note).formerly(format!("old {name}")))
            .unwrap();
        schedule.add_event("all", [name]).and(schedule.add_event(name, [name])).unwrap();
    };
    let heap = allocation_counter::measure(|| {
        let (mut schedule, mut other) = (with_log(), with_log());
        play(&mut schedule, if is_late { &[1] } else { &[] });
        for (name, stage) in names.iter().zip([RENDER, FRAME_BEGIN].into_iter().cycle()) {
            add(&mut schedule, name, stage);
            add(&mut other, &format!("other {name}"), stage);
        }
        let saved = schedule.save().unwrap();
        schedule.restore(&saved).unwrap();
        let dropped = other.restore_with(&saved, &Options::new().drop_unknown()).unwrap().changes;
        assert_eq!((dropped.len(), schedule.jobs().len()), (count, count));

        for (number, name) in names.iter().enumerate() {
            if number % 2 == 0 {
                schedule.remove_from_event("all", name).and(schedule.remove_event(name)).unwrap();
            }
            schedule.cancel(name).unwrap();
        }
        schedule.restore(&schedule.save().unwrap()).unwrap();
        assert_eq!(schedule.jobs().len(), 0);
    });
    heap.bytes_total
}

#[test]
fn ten_times_the_jobs_allocate_about_ten_times_as_much() {
    for is_late in [false, true] {
        let (few, many) = (churn(300, is_late), churn(3000, is_late));
        assert!(many < few * 13, "{few} bytes, and then {many}");
    }
}
