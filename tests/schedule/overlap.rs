//! Jobs that must overlap meet in the middle. They cannot, if one waits for the other to end.
#![cfg(feature = "parallel")]

use std::sync::{Condvar, Mutex};
use std::time::Duration;

use npc_mind::Schedule;
use npc_mind::schedule::{Args, FRAME_BEGIN, FRAME_END, GAMEPLAY, Job, RENDER};

use crate::common::ms;
use crate::{Log, pool, with_log};

#[derive(Default)]
struct Meeting(Mutex<u32>, Condvar);

impl Meeting {
    /// Arrives, and waits until there have been `count` arrivals.
    fn attend(&self, count: u32) {
        *self.0.lock().unwrap() += 1;
        self.1.notify_all();
        // The limit only turns a hang into a failure.
        let limit = Duration::from_secs(20);
        let waited = self.1.wait_timeout_while(self.0.lock().unwrap(), limit, |it| *it < count);
        assert!(!waited.unwrap().1.timed_out(), "nobody came");
    }
}

fn run(threads: usize, jobs: impl IntoIterator<Item = Job>) -> Schedule {
    let mut schedule = with_log();
    schedule.add_system(Meeting::default()).unwrap();
    schedule.add_system(0_u8).unwrap();
    jobs.into_iter().for_each(|job| schedule.add_job(job).unwrap());
    pool(threads).install(|| schedule.update_parallel(ms(1))).unwrap();
    schedule
}

#[test]
fn readers_of_one_system_and_writers_of_others_run_together() {
    let schedule = run(
        3,
        [
            Job::recurring("a", GAMEPLAY, |meeting: &Meeting, _: &mut Log| meeting.attend(3)),
            Job::recurring("b", GAMEPLAY, |meeting: &Meeting, _: &mut u8| meeting.attend(3)),
            Job::recurring("c", GAMEPLAY, |meeting: &Meeting| meeting.attend(3)),
        ],
    );
    assert_eq!(*schedule.system::<Meeting>().unwrap().0.lock().unwrap(), 3);
}

#[test]
fn a_long_job_overlaps_the_stages_before_its_end_and_no_later_one() {
    let cull = |meeting: &Meeting, done: &mut u8| {
        meeting.attend(2);
        meeting.attend(4);
        *done = 1;
        *meeting.0.lock().unwrap() = 100;
    };
    let attend = |meeting: &Meeting, Args(&count): Args<u32>| meeting.attend(count);
    let look = |meeting: &Meeting, log: &mut Log| log.0.push(meeting.0.lock().unwrap().to_string());
    let schedule = run(
        2,
        [
            Job::recurring("cull", FRAME_BEGIN, cull).until(FRAME_END),
            Job::recurring("play", GAMEPLAY, attend).with_args(2_u32),
            Job::recurring("draw", RENDER, attend).with_args(4_u32),
            Job::recurring("look", FRAME_END, look),
        ],
    );
    assert_eq!(schedule.system::<Log>().unwrap().0, ["100"]);
}

#[test]
fn a_writer_that_is_not_due_keeps_no_readers_apart() {
    let (read, write) = (|meeting: &Meeting| meeting.attend(2), |_: &mut Meeting| {});
    let schedule = run(
        2,
        [
            Job::recurring("long", FRAME_BEGIN, read).until(FRAME_END),
            Job::one_time("undispatched", GAMEPLAY, write),
            Job::recurring("paused", GAMEPLAY, write).paused(),
            Job::recurring("rare", GAMEPLAY, write).every_frames(2),
            Job::recurring("short", RENDER, read),
        ],
    );
    assert_eq!(*schedule.system::<Meeting>().unwrap().0.lock().unwrap(), 2);
}
