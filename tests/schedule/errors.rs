//! Mistakes, and jobs that fail.

use npc_mind::schedule::{Args, FRAME_BEGIN, GAMEPLAY, Job, JobContext, RENDER, ScheduleError};

use crate::common::{assert_mentions, ms};
use crate::{Log, pool, with_log};

#[test]
fn a_bad_job_is_refused_by_name_and_leaves_no_trace() {
    let job = || Job::recurring("bad", GAMEPLAY, Log::tick);
    let once = || Job::one_time("bad", GAMEPLAY, Log::note);
    let mut schedule = with_log();
    for (job, cause) in [
        (Job::recurring("bad", "gamplay", || {}), "no stage `gamplay` (nearest: `gameplay`"),
        (job().until("rendre"), "no stage `rendre`"),
        (job().until(FRAME_BEGIN), "start in `gameplay` and be over before `frame begin`"),
        (job().until(GAMEPLAY), "be over before `gameplay`"),
        (job().every_frames(0), "period is zero"),
        (job().every(ms(0)), "period is zero"),
        (job().every(ms(1)).every_frames(2), "two periods"),
        (job().catching_up(2), "needs a span of time"),
        (job().every(ms(1)).catching_up(0), "never run"),
        (job().with_args(1_u8), "no `Args`, but is given `u8`"),
        (once().every_frames(2), "only a recurring job"),
        (once().with_args(String::new()), "only a recurring job"),
        (Job::recurring("bad", GAMEPLAY, Log::note), "needs `with_args`"),
        (
            Job::recurring("bad", GAMEPLAY, Log::note).with_args(1),
            "Args<String>`, but is given `i32`",
        ),
        (Job::recurring("bad", GAMEPLAY, |_: &Vec<Log>| {}), "no system `Vec<Log>`"),
        (Job::recurring("bad", GAMEPLAY, |_: &mut Log, _: &Log| {}), "borrows `Log` twice"),
        (
            Job::recurring("bad", GAMEPLAY, |_: &JobContext, _: &JobContext| {}),
            "`JobContext` twice",
        ),
        (Job::one_time("bad", GAMEPLAY, |_: Args<u8>, _: Args<u8>| {}), "`Args` twice"),
    ] {
        let error = schedule.add_job(job).unwrap_err();
        assert!(matches!(&error, ScheduleError::BadJob { job, .. } if job == "bad"));
        assert_mentions(error, &["the job `bad`", cause]);
    }
    assert_eq!(schedule.digest().unwrap(), with_log().digest().unwrap());
}

#[test]
fn a_bad_request_names_its_cause() {
    let mut schedule = with_log();
    schedule.add_job(Job::recurring("tick", GAMEPLAY, Log::tick).formerly("tock")).unwrap();
    schedule.add_job(Job::one_time("note", GAMEPLAY, Log::note)).unwrap();
    schedule.add_job(Job::one_time("count", GAMEPLAY, |_: Args<u8>| {})).unwrap();
    schedule.add_event("alarm", ["note"]).unwrap();
    for (result, cause) in [
        (schedule.add_stage(RENDER), "already has a stage `render`"),
        (schedule.add_system(Log::default()), "already has a system `Log`"),
        (schedule.add_saved_system("log", 1), "saved as `log`"),
        (schedule.add_job(Job::one_time("tick", RENDER, || {})), "already has a job `tick`"),
        (schedule.add_job(Job::one_time("tock", RENDER, || {})), "already has a job `tock`"),
        (schedule.pause("tikc"), "no job `tikc` (nearest: `tick`"),
        (schedule.dispatch("tick", ()), "`tick`: it is recurring"),
        (schedule.dispatch("note", ()), "takes `Args<String>`, but is given `()`"),
        (schedule.raise("alrm", ()), "no event `alrm` (nearest: `alarm`)"),
        (schedule.add_event("alarm", ["count"]), "`Args<u8>`, but `note` takes `Args<String>`"),
        (schedule.add_event("noon", ["gone"]), "no job `gone`"),
        (schedule.raise("noon", ()), "no event `noon`"),
    ] {
        assert_mentions(result.unwrap_err(), &[cause]);
    }
}

#[test]
fn failures_are_named_in_one_order_and_the_frame_goes_on() {
    for threads in [1, 2, 4] {
        let mut schedule = with_log();
        let crash = |log: &mut Log| -> () { panic!("after {} notes", log.0.len()) };
        for job in [
            Job::recurring("crash", FRAME_BEGIN, crash),
            Job::recurring("tick", FRAME_BEGIN, Log::tick),
            Job::recurring("typo", GAMEPLAY, |cx: &mut JobContext| cx.dispatch("tock", ())),
            Job::recurring("plain", GAMEPLAY, || -> () { panic!("plainly") }),
            Job::recurring("last", RENDER, Log::tick),
        ] {
            schedule.add_job(job).unwrap();
        }
        let pool = pool(threads);
        pool.install(|| schedule.update_parallel(ms(1))).unwrap_err();
        let error = pool.install(|| schedule.update_parallel(ms(1))).unwrap_err();
        let failures = error.failures.iter().map(|it| (it.job.as_str(), it.is_panic));
        assert!(failures.eq([("crash", true), ("typo", false), ("plain", true)]));
        assert_mentions(error, &["`crash` panicked: after 2 notes", "no job `tock`", "plainly"]);
        assert_eq!(schedule.system::<Log>().unwrap().0.len(), 4);
    }
}

#[test]
fn a_panic_in_dropping_arguments_is_the_jobs_own() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Bomb;

    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("bang");
        }
    }

    let mut schedule = with_log();
    schedule.add_job(Job::one_time("hold", GAMEPLAY, |_: Args<Bomb>| {})).unwrap();
    schedule.add_job(Job::recurring("tick", RENDER, Log::tick)).unwrap();
    schedule.dispatch("hold", Bomb).unwrap();
    let error = schedule.update_parallel(ms(1)).unwrap_err();
    assert_eq!((error.to_string(), error.report.runs), ("the job `hold` panicked: bang".into(), 2));
}
