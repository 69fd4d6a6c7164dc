//! Pausing, breakpoints and inputs.

use npc_mind::behaviour::{Parallel, Wait};
use npc_mind::{Address, Mind, Subsystem};
use serde_json::{Value, json};

use crate::common::{assert_mentions, ms};
use crate::game::{Mine, World};
use crate::session::Session;

#[test]
fn a_step_plays_one_frame_and_the_host_is_told_of_a_pause() {
    let mut session = Session::new(2);
    assert_eq!(session.debugger.paused(), Some("the test starts"));
    for frame in 1..=3 {
        session.order(json!("step"));
        assert!(!session.offer_frame());
        assert_eq!((session.world.frame, &session.status()["frame"]), (frame, &json!(frame)));
    }
    session.order(json!("run"));
    assert!(session.debugger.paused().is_none() && session.offer_frame());
    let client = session.client.clone();
    let request = std::thread::spawn(move || client.post("order", &json!("pause")));
    while session.offer_frame() {}
    request.join().unwrap().unwrap();
    assert_eq!(session.debugger.paused(), Some("paused"));
}

/// The game once it has stopped, and why. Miner 2 is told to rest after frame 90.
fn first_hit(breakpoint: &Value) -> (Session, String) {
    let mut session = Session::new(3);
    session.order(json!({ "watch": ["#1", "#2"] }));
    session.run_to(2);
    session.order(json!({ "breakpoints": [breakpoint] }));
    session.run_to(90);
    if session.world.frame == 90 {
        session.send("#2", "Rest").unwrap();
        session.run_to(120);
    }
    let why = session.debugger.paused().unwrap().to_owned();
    (session, why)
}

#[test]
fn each_kind_of_breakpoint_stops_after_the_frame_of_its_first_hit() {
    let digests = World::new(3).digests(90);
    for (breakpoint, words, line) in [
        (json!({ "on": "state", "name": "Nap" }), "miner 2.: enters Nap", "states:   Nap"),
        (
            json!({ "on": "failed", "name": "Dig" }),
            "Dig failed: the rock is too hard",
            "Dig failed",
        ),
        (
            json!({ "on": "done", "name": "Wait", "agent": "#2" }),
            "miner 2.: Wait is done",
            "Wait done",
        ),
        (json!({ "on": "event", "name": "Rest" }), "miner 2.: gets Rest", "event: Rest"),
        (
            json!({ "on": "memory", "name": "ore", "value": "3", "agent": "#1" }),
            "miner 1.: ore = 3",
            "memory.ore = 3",
        ),
    ] {
        let (session, why) = first_hit(&breakpoint);
        assert_mentions(&why, &[words]);
        let (frame, log) = (session.world.frame, session.log());
        let own = &log[log.find(&format!("mind {}", why.split(':').next().unwrap())).unwrap()..];
        let first = own.lines().find(|it| it.contains(line)).unwrap();
        assert!(first.starts_with(&format!("  {frame} ")), "{frame}: {first}");
        assert!(digests.get(frame as usize).is_none_or(|&it| it == session.world.digest()));
        assert!(session.status()["culprit"].is_string());
    }
    for never in [
        json!({ "on": "state", "name": "Na" }),
        json!({ "on": "state", "name": "Nap", "agent": "#1" }),
    ] {
        assert_eq!(first_hit(&never).0.world.frame, 120);
    }
}

#[test]
fn an_event_is_sent_and_an_outcome_is_forced_at_any_think_rate() {
    for (number, is_done) in [(1, true), (2, false), (3, true)] {
        let (mut session, agent) = (Session::new(3), format!("#{number}"));
        session.order(json!({ "watch": [agent] }));
        session.run_to(7);
        session.send(&agent, "Rest").unwrap();
        session.run_to(9);
        assert!(session.world.mind(number).state_name().unwrap().ends_with("Nap"));
        session.force(&agent, "Wait", is_done).unwrap();
        session.run_to(11);
        assert!(session.world.mind(number).state_name().unwrap().ends_with("Work"));
        let ending = if is_done { "action: Wait done" } else { "action: Wait failed" };
        assert_mentions(session.log(), &["input: sends Rest", "input: forces Wait", ending]);
        assert_eq!(session.status()["inputs"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn a_bad_input_says_what_is_wrong() {
    let mut session = Session::new(1);
    session.run_to(2);
    assert_mentions(session.send("#1", "Rset").unwrap_err(), &["no event `Rset`", "`Rest`"]);
    assert_mentions(session.send("#1", "Found").unwrap_err(), &["write it as JSON"]);
    assert_mentions(
        session.send("#1", "{\"Found\": -1}").unwrap_err(),
        &["that is no event", "-1"],
    );
    assert_mentions(session.force("#1", "Fly", true).unwrap_err(), &["`Fly` is not running"]);
    assert_mentions(session.force("#1", "Repeat", true).unwrap_err(), &["has tasks within it"]);
    assert_eq!(session.status()["inputs"], json!([]));
    session.send("#1", "{\"Found\": 4}").unwrap();
}

#[test]
fn a_task_can_be_forced_before_its_first_turn() {
    let mut session = Session::new(1);
    session.run_to(2);
    session.order(json!({ "watch": ["#1"] }));
    give(&mut session, |mind| {
        *mind = Mind::empty(1);
        mind.queue_task(Subsystem::ACTION, Wait::new(ms(0)));
        mind.queue_task(Subsystem::ACTION, Wait::new(ms(9000)));
    });
    session.run_to(3);
    assert_eq!(session.log().matches("action: Wait").count(), 2, "{}", session.log());
    session.force("#1", "Wait", false).unwrap();
    session.run_to(6);
    assert_mentions(session.log(), &["action: Wait failed: the debugger has forced it"]);
}

fn give(session: &mut Session, order: impl FnOnce(&mut Mind<Mine>)) {
    let change = |world: &mut World| order(&mut world.crowd.mind_mut(Address::new(1)).unwrap());
    session.debugger.change(&mut session.world, change);
}

/// Its one agent waits in two subsystems.
fn waiting_twice() -> Session {
    let mut session = Session::new(1);
    session.order(json!({ "watch": ["#1"] }));
    give(&mut session, |mind| {
        *mind = Mind::empty(1);
        mind.queue_task(Subsystem::SENSES, Wait::new(ms(9000)));
        mind.queue_task(Subsystem::ACTION, Wait::new(ms(9000)));
    });
    session.run_to(5);
    session
}

#[test]
fn two_tasks_of_one_agent_are_forced_in_one_frame() {
    let mut session = waiting_twice();
    let force = json!({ "force": { "subsystem": "senses", "task": "Wait", "is_done": true } });
    session.order(json!({ "input": { "agent": "#1", "action": force } }));
    session.force("#1", "Wait", false).unwrap();
    session.run_to(9);
    assert_mentions(session.log(), &["senses: Wait done", "action: Wait failed"]);
}

#[test]
fn a_force_that_still_waits_outlives_a_rewind() {
    let mut session = waiting_twice();
    let agent = Address::new(1);
    session.debugger.change(&mut session.world, |world| world.crowd.pause(agent).unwrap());
    session.force("#1", "Wait", false).unwrap();
    session.run_to(8);
    [3, 8].into_iter().for_each(|frame| session.order(json!({ "rewind": frame })));
    session.debugger.change(&mut session.world, |world| world.crowd.resume(agent).unwrap());
    session.run_to(12);
    assert_mentions(session.log(), &["action: Wait failed"]);
}

#[test]
fn a_force_that_could_mean_either_of_two_tasks_is_refused() {
    let mut session = waiting_twice();
    let both = Parallel::all().with(Wait::new(ms(900))).with(Wait::new(ms(800)));
    give(&mut session, |mind| mind.push_task(Subsystem::ACTION, both));
    session.run_to(9);
    assert_mentions(session.force("#1", "Wait", false).unwrap_err(), &["running 2 times"]);
}
