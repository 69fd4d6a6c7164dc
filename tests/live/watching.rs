//! Finding agents, and recording those that are picked.

use npc_mind::Address;
use serde_json::{Value, json};

use crate::common::assert_mentions;
use crate::game::World;
use crate::session::Session;

fn find(session: &mut Session, query: &str) -> Value {
    serde_json::from_slice(&session.ask(json!({ "find": query })).unwrap()).unwrap()
}

#[test]
fn any_of_100_000_agents_is_found_by_name_state_or_task() {
    let debugger = npc_mind::live::Debugger::start().unwrap().with_snapshot_budget(0);
    let mut session = Session::with(World::new(100_000), debugger);
    session.send("#99998", "Rest").unwrap();
    session.run_to(2);
    let napper = json!([["#99998", "miner 99998.", "Nap"]]);
    for query in ["MINER 99998.", "nap", "wait nap", "#99998"] {
        assert_eq!(find(&mut session, query)["listed"], napper, "{query}");
    }
    let all = find(&mut session, "");
    let length = |key: &str| all[key].as_array().unwrap().len();
    assert_eq!((&all["matched"], length("listed"), length("on_map")), (&json!(100_000), 200, 2000));
    assert_eq!(session.log(), "");
}

#[test]
fn watching_records_from_then_on_and_changes_no_digest() {
    let (mut session, digests) = (Session::new(6), World::new(6).digests(60));
    for (frame, agent) in [(10, "#1"), (21, "#2"), (32, "#3"), (43, "#77")] {
        session.run_to(frame);
        session.order(json!({ "watch": [agent] }));
        find(&mut session, "dig");
        assert_eq!(session.world.digest(), digests[frame as usize]);
    }
    session.order(json!({ "unwatch": "#2" }));
    session.run_to(60);
    assert_eq!(session.world.digest(), digests[60]);
    assert_eq!(session.recorded(), ["miner 1.", "miner 3."]);
    assert_mentions(
        session.log(),
        &[
            "mind miner 2. (#2)\n  21 ",
            "recording stops",
            ", from #",
            "Dig failed: the rock is too hard",
        ],
    );
}

#[test]
fn a_poll_gives_what_is_new_and_a_slow_page_is_told_what_it_has_lost() {
    let mut session = Session::new(1);
    assert!(session.debugger.watch(&mut session.world, Address::new(1)));
    session.run_to(10);
    let first = session.client.poll();
    let (track, history) = (&first["feed"]["tracks"][0], &first["status"]["history"]);
    let place =
        json!({ "history": history, "cursors": { track["id"].to_string(): track["cursor"] } });
    let news = |session: &Session| -> Value {
        serde_json::from_slice::<Value>(&session.client.post("poll", &place).unwrap()).unwrap()["feed"]["tracks"][0].take()
    };
    assert_eq!(news(&session)["entries"], json!([]));
    session.run_to(20);
    let frames = Vec::from_iter(
        news(&session)["entries"].as_array().unwrap().iter().map(|it| it[0].as_u64().unwrap()),
    );
    assert!(
        !frames.is_empty() && frames.iter().all(|frame| (11..=20).contains(frame)),
        "{frames:?}"
    );

    session.run_to(15_000);
    let late = news(&session);
    assert!(
        late["dropped"].as_u64().unwrap() > 0 && late["entries"].as_array().unwrap().len() < 16_500
    );
}

#[test]
fn a_watched_agent_may_be_despawned() {
    let mut session = Session::new(2);
    session.order(json!({ "watch": ["#2"] }));
    session.run_to(5);
    session
        .debugger
        .change(&mut session.world, |world| world.crowd.despawn(Address::new(2)).unwrap());
    session.run_to(9);
    assert_mentions(session.log(), &["shut_down(), by the host"]);
    assert_mentions(session.send("#2", "Rest").unwrap_err(), &["not in the game"]);

    session.order(json!({ "rewind": 3 }));
    session.run_to(9);
    assert!(session.recorded() == ["miner 2."] && !session.log().contains("shut_down"));
}

#[test]
fn namesakes_keep_their_own_histories() {
    let mut session = Session::new(2);
    session.world.crowd.iter_mut().for_each(|(.., miner)| miner.name = "miner".to_owned());
    session.order(json!({ "watch": ["#1"] }));
    session.run_to(5);
    session.order(json!({ "unwatch": "#1" }));
    session.order(json!({ "watch": ["#2"] }));
    let tracks = session.client.poll()["feed"]["tracks"].take();
    assert_eq!([&tracks[0]["address"], &tracks[1]["address"]], ["#1", "#2"]);
}

#[test]
fn it_takes_an_agent_over_from_the_games_own_recording() {
    let mut session = Session::new(1);
    session.world.crowd.record(1.into(), &npc_mind::Recorder::new(), "own").unwrap();
    session.order(json!({ "watch": ["#1"] }));
    session.debugger.recorder().next_frame(crate::common::ms(10));
    assert_eq!(session.recorded(), ["miner 1."]);
    assert_mentions(session.ask(json!({ "rewind": 1 })).unwrap_err(), &["from 0 to 0"]);
}
