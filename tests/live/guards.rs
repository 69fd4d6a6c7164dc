//! Whom the server lets in, and what it does with a bad request.

use std::io::{ErrorKind, Write};
use std::net::TcpStream;

use npc_mind::live::Debugger;
use serde_json::json;

use crate::common::assert_mentions;
use crate::game::World;
use crate::session::Session;

#[test]
fn it_wants_its_token_its_own_host_and_its_own_origin() {
    let Session { client, debugger, .. } = &Session::new(1);
    assert!(debugger.url().starts_with("http://127.0.0.1:"));
    let (host, query) = (&client.host, &client.query);
    let (local, wrong) =
        (host.replace("127.0.0.1", "localhost"), format!("?token={}", "0".repeat(32)));
    let get = |query: &str, headers: String| {
        client.raw(&format!("GET /{query} HTTP/1.1\r\n{headers}"), "")
    };
    for (query, headers, status, words) in [
        (&**query, format!("host: {host}"), 200, "<title>npc-mind inspector"),
        (query, format!("host: {local}\r\norigin: http://{local}"), 200, "connect-src 'self'"),
        ("", format!("host: {host}"), 403, "with its token"),
        (&wrong, format!("host: {host}"), 403, "with its token"),
        (&query[..query.len() - 1], format!("host: {host}"), 403, "with its token"),
        (query, "host: game.example".to_owned(), 403, "the host must be"),
        (query, format!("host: {host}\r\norigin: http://game.example"), 403, "another site"),
        (query, format!("host: {host}\r\norigin: null"), 403, "another site"),
        (&format!("other{query}"), format!("host: {host}"), 404, "no such page"),
    ] {
        let (got, body) = get(query, headers);
        assert_eq!(got, status, "{words}");
        assert_mentions(String::from_utf8_lossy(&body), &[words]);
    }
    let order = client.head("order", 5).replace(query, "");
    assert_eq!(client.raw(&order, "\"run\"").0, 403);
}

#[test]
fn a_bad_or_large_request_is_refused_and_the_game_goes_on() {
    let mut session = Session::new(1);
    let client = session.client.clone();
    assert_eq!(client.raw(&client.head("order", 1 << 16 | 1), &" ".repeat(1 << 16 | 1)).0, 413);
    assert_eq!(
        client.raw(&format!("{}\r\npadding: {}", client.head("poll", 0), "x".repeat(9000)), "").0,
        400
    );
    assert_eq!(client.raw(&client.head("order", 1), "{").0, 400);
    assert_mentions(session.ask(json!("jump")).unwrap_err(), &["unknown variant `jump`"]);
    assert_mentions(session.ask(json!({ "watch": ["Bob"] })).unwrap_err(), &["like `#7`"]);
    let many = Vec::from_iter((0..257).map(|number| format!("#{number}")));
    assert_mentions(session.ask(json!({ "watch": many })).unwrap_err(), &["at most 256"]);
    let many = vec![json!({ "on": "state", "name": "" }); 65];
    assert_mentions(session.ask(json!({ "breakpoints": many })).unwrap_err(), &["64 breakpoints"]);
    session.run_to(5);
    assert_eq!(session.world.digest(), World::new(1).digests(5)[5]);
}

#[test]
fn a_browser_that_never_reads_or_never_finishes_holds_up_no_frame() {
    let mut session = Session::new(3);
    session.order(json!({ "watch": ["#1", "#2"] }));
    let (client, poll) = (session.client.clone(), "{\"cursors\":{}}");
    let stalled = [poll, &poll[..5]].map(|body| {
        let mut stream = TcpStream::connect(&client.host).unwrap();
        write!(stream, "{}\r\n\r\n{body}", client.head("poll", poll.len())).unwrap();
        stream
    });
    session.run_to(200);
    assert_eq!(session.status()["frame"], 200);
    drop(stalled);
}

#[test]
fn a_port_that_is_in_use_is_refused_and_one_that_is_given_up_is_taken_over() {
    // It lies outside those that `start` tries, so no other test takes it meanwhile.
    let first = (7500..7600).find_map(|port| Debugger::start_on(port).ok()).unwrap();
    let Session { client, debugger, .. } = Session::with(World::new(1), first);
    let (port, run) = (
        client.host.rsplit(':').next().unwrap().parse().unwrap(),
        client.poll()["status"]["run"].take(),
    );
    assert_eq!(Debugger::start_on(port).unwrap_err().kind(), ErrorKind::AddrInUse);
    assert_eq!(Debugger::start_on(0).unwrap_err().kind(), ErrorKind::InvalidInput);

    drop(debugger);
    assert_mentions(client.post("order", &json!("run")).unwrap_err(), &["closed its debugger"]);
    let _second = Session::with(World::new(1), Debugger::start_on(port).unwrap());
    assert_ne!(client.poll()["status"]["run"], run);
}
