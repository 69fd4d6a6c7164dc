//! Putting the game itself back, and going on from there.

use npc_mind::Address;
use npc_mind::live::{Debugger, Host};
use serde_json::json;

use crate::common::assert_mentions;
use crate::game::{Shout, World};
use crate::session::Session;

#[test]
fn it_goes_to_any_frame_in_any_order_and_on_from_there() {
    let (mut session, digests) = (Session::new(4), World::new(4).digests(130));
    session.order(json!({ "watch": ["#1"] }));
    session.run_to(100);
    let log = session.log();
    for frame in (0..=100).map(|it| it * 37 % 101) {
        session.order(json!({ "rewind": frame }));
        assert_eq!(session.world.digest(), digests[frame], "frame {frame}");
        assert_mentions(session.debugger.paused().unwrap(), &["checked by digest"]);
    }
    assert!(
        session.log().starts_with(&log),
        "the recording keeps the future until the game goes on"
    );
    assert_mentions(session.ask(json!({ "rewind": 101 })).unwrap_err(), &["from 0 to 100"]);

    session.order(json!({ "rewind": 41 }));
    let mut other = World::new(0);
    other.load(&session.ask(json!("save")).unwrap()).unwrap();
    assert_eq!(other.digest(), digests[41]);

    let history = session.status()["history"].take();
    session.run_to(130);
    assert_eq!(session.world.digest(), digests[130]);
    assert_ne!(session.status()["history"], history);
    let failures = |log: &str| {
        Vec::from_iter(log.lines().filter(|it| it.contains("Dig failed")).map(str::to_owned))
    };
    assert!(failures(&session.log()).starts_with(&failures(&log)) && !failures(&log).is_empty());
}

#[test]
fn inputs_are_given_again_and_can_be_taken_back() {
    let (mut session, plain) = (Session::new(3), World::new(3).digests(80));
    let mut digests = vec![session.world.digest()];
    for frame in 1..=80 {
        match frame {
            11 => session.send("#3", "Rest").map(drop).unwrap(),
            31 => session.force("#3", "Wait", false).map(drop).unwrap(),
            _ => {}
        }
        session.run_to(frame);
        digests.push(session.world.digest());
    }
    assert_ne!(digests[80], plain[80]);
    for frame in [79, 31, 30, 12, 11, 10, 50, 5] {
        session.order(json!({ "rewind": frame }));
        assert_eq!(session.world.digest(), digests[frame], "frame {frame}");
    }
    session.run_to(80);
    assert_eq!(session.world.digest(), digests[80]);

    assert_mentions(session.ask(json!({ "drop_input": 0 })).unwrap_err(), &["rewind to frame 10"]);
    session.order(json!({ "rewind": 10 }));
    (0..2).for_each(|_| session.order(json!({ "drop_input": 0 })));
    session.run_to(80);
    assert_eq!(session.world.digest(), plain[80]);
}

#[test]
fn an_edit_applies_from_the_frame_that_it_has_gone_back_to() {
    let mut session = Session::new(1);
    session.run_to(90);
    let total = session.world.mind(1).memory().ore;
    session.order(json!({ "rewind": 40 }));
    let before = session.world.mind(1).memory().ore;

    session.world.file = Err("line 3 is broken");
    assert_mentions(session.ask(json!("run")).unwrap_err(), &["line 3 is broken"]);
    session.order(json!({ "rewind": 90 }));
    session.order(json!({ "rewind": 40 }));

    session.world.file = Ok(100);
    session.run_to(90);
    assert!(total > before);
    assert_eq!(session.world.mind(1).memory().ore, before + (total - before) * 100);
    let digest = session.world.digest();
    for frame in [60, 90] {
        session.order(json!({ "rewind": frame }));
        assert_mentions(session.debugger.paused().unwrap(), &["checked by digest"]);
    }
    assert_eq!(session.world.digest(), digest);
    session.order(json!({ "rewind": 20 }));
    assert_mentions(session.debugger.paused().unwrap(), &["now play otherwise"]);
}

#[test]
fn a_change_by_the_host_is_passed_exactly_if_it_is_declared_and_is_found_out_if_not() {
    for is_declared in [true, false] {
        let mut session = Session::new(2);
        let rest = |world: &mut World| world.crowd.send(Address::new(1), Shout::Rest);
        session.run_to(10);
        if is_declared {
            session.debugger.change(&mut session.world, rest)
        } else {
            rest(&mut session.world)
        }
        session.run_to(15);
        let digest = session.world.digest();
        session.run_to(25);
        session.order(json!({ "rewind": 15 }));
        let words = session.debugger.paused().unwrap();
        if is_declared {
            assert_eq!(session.world.digest(), digest);
            session.order(json!({ "rewind": 5 }));
            assert_eq!(session.world.digest(), World::new(2).digests(5)[5]);
        } else {
            assert_mentions(
                words,
                &["snapshot at frame 0", "an input that the debugger does not know of"],
            );
            assert_eq!(session.world.frame, 0);
        }
    }
}

#[test]
fn snapshots_keep_to_their_budget() {
    let size = World::new(3).save().unwrap().len();
    let with_budget = |bytes| {
        Session::with(World::new(3), Debugger::start().unwrap().with_snapshot_budget(bytes))
    };
    let mut session = with_budget(size * 12);
    for frame in 1..=30 {
        session.run_to(frame * 3);
        // This takes a snapshot however long the last one has taken.
        session.debugger.change(&mut session.world, |_| ());
        session.offer_frame();
        assert!(session.status()["snapshot_bytes"].as_u64().unwrap() <= size as u64 * 12);
    }
    let earliest = session.status()["earliest"].as_u64().unwrap();
    assert_mentions(
        session.ask(json!({ "rewind": earliest - 1 })).unwrap_err(),
        &[&format!("from {earliest} to 90")],
    );
    session.order(json!({ "rewind": earliest + 1 }));
    assert_eq!(session.world.digest(), World::new(3).digests(90)[earliest as usize + 1]);

    for (bytes, why) in [(0, "a budget of 0"), (10, "the budget is 10")] {
        let mut session = with_budget(bytes);
        session.run_to(3);
        assert_mentions(session.ask(json!({ "rewind": 1 })).unwrap_err(), &[why]);
    }
}

#[test]
fn a_load_that_does_not_undo_a_save_is_named() {
    let mut session = Session::new(2);
    session.run_to(20);
    let digest = session.world.digest();
    session.world.loads_badly = true;
    assert_mentions(
        session.ask(json!({ "rewind": 5 })).unwrap_err(),
        &["`load` does not undo `save`"],
    );
    assert_eq!(session.world.digest(), digest);
}

#[test]
fn when_the_host_loads_a_save_of_its_own_the_history_starts_there() {
    let mut session = Session::new(2);
    session.order(json!({ "watch": ["#1"] }));
    session.run_to(10);
    let save = session.world.save().unwrap();
    session.run_to(50);
    session.world.load(&save).unwrap();
    session.run_to(20);
    assert_eq!(session.status()["earliest"], 10);
    assert!(session.recorded() == ["miner 1."] && !session.log().contains("\n  30 "));
}

#[test]
fn a_change_between_may_play_and_its_frame_keeps_the_history() {
    let mut session = Session::new(2);
    session.run_to(10);
    let at_10 = session.world.digest();
    session.send("#1", "Rest").unwrap();
    session.run_to(20);
    session.order(json!("run"));
    let (frame, dt) = (session.world.frame, session.world.next_dt());
    assert!(session.debugger.may_play(&mut session.world, dt));
    session.debugger.change(&mut session.world, |world| world.crowd.send(2, Shout::Rest));
    session.world.step(dt).unwrap();
    session.debugger.pause("the test looks");
    session.run_to(frame + 4);
    let (later, digest) = (session.world.frame, session.world.digest());
    session.run_to(40);
    for (frame, digest) in [(later, digest), (10, at_10)] {
        session.order(json!({ "rewind": frame }));
        assert_eq!(session.world.digest(), digest);
    }
}

#[test]
fn snapshots_are_taken_again_after_a_save_has_failed() {
    let mut session = Session::new(1);
    session.world.can_save = false;
    session.debugger.change(&mut session.world, |_| ());
    assert_mentions(session.ask(json!({ "rewind": 0 })).unwrap_err(), &["not now"]);
    session.world.can_save = true;
    while session.status()["earliest"].is_null() {
        session.run_to(session.world.frame + 30);
        assert!(session.world.frame < 300_000);
    }
    session.order(json!({ "rewind": session.status()["earliest"] }));
}
