//! Serving the page on loopback. All of this runs on the server's threads, and the game never waits for a browser.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::net::Ipv4Addr;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use oxhttp::model::{Body, Request, Response, StatusCode};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::protocol::{Order, Pending, Poll, Status};
use super::token;
use crate::Recorder;
use crate::inspect::{Feed, html};
use crate::trace::{Cursor, TrackId, lock};

/// The server itself refuses a head of over 8 kB.
const LONGEST_BODY: u64 = 64 << 10;
const MOST_CONNECTIONS: usize = 64;
const PATIENCE: Duration = Duration::from_secs(60);

/// What a debugger shares with its server.
pub(super) struct Link {
    pub(super) token: String,
    pub(super) recorder: Recorder,
    pub(super) status: Mutex<Arc<Status>>,
    pub(super) orders: SyncSender<Pending>,
}

/// A server cannot be stopped, so its port stays with this process, and the next debugger takes it over.
static PORTS: Mutex<BTreeMap<u16, Weak<Link>>> = Mutex::new(BTreeMap::new());

pub(super) fn serve(port: u16, link: &Arc<Link>) -> io::Result<()> {
    let mut ports = lock(&PORTS);
    if ports.get(&port).is_none_or(|other| other.strong_count() > 0) {
        let server = oxhttp::Server::new(move |request| respond(port, request));
        let server =
            server.with_global_timeout(PATIENCE).with_max_concurrent_connections(MOST_CONNECTIONS);
        server.bind((Ipv4Addr::LOCALHOST, port)).spawn()?;
    }
    ports.insert(port, Arc::downgrade(link));
    Ok(())
}

type Refusal = (StatusCode, String);

fn respond(port: u16, request: &mut Request<Body>) -> Response<Body> {
    let (status, (kind, body)) = match route(port, request) {
        Ok(answer) => (StatusCode::OK, answer),
        Err((status, why)) => (status, ("text/plain; charset=utf-8", why.into_bytes())),
    };
    Response::builder()
        .status(status)
        .header("content-type", kind)
        .header("cache-control", "no-store")
        .header("referrer-policy", "same-origin")
        .header("x-content-type-options", "nosniff")
        .header("x-frame-options", "DENY")
        .body(body.into())
        .expect("the headers are constants")
}

/// Gives a content type and a body.
fn route(port: u16, request: &mut Request<Body>) -> Result<(&'static str, Vec<u8>), Refusal> {
    let link = lock(&PORTS).get(&port).and_then(Weak::upgrade);
    let link = link
        .ok_or((StatusCode::SERVICE_UNAVAILABLE, "the game has closed its debugger".to_owned()))?;
    admit(port, request, &link.token).map_err(|why| (StatusCode::FORBIDDEN, why.to_owned()))?;
    match (request.method().as_str(), request.uri().path()) {
        ("GET", "/") => Ok(("text/html; charset=utf-8", html::page(None).into_bytes())),
        ("POST", "/poll") => Ok(("application/json", news(&link, &read(request)?))),
        ("POST", "/order") => Ok(("application/octet-stream", pass_on(link, read(request)?)?)),
        _ => Err((StatusCode::NOT_FOUND, "there is no such page".to_owned())),
    }
}

/// Any site that the user visits can have the browser send requests here, and can give its own name this address.
fn admit(port: u16, request: &Request<Body>, token: &str) -> Result<(), &'static str> {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let own = [format!("127.0.0.1:{port}"), format!("localhost:{port}")];
    let host = header("host")
        .filter(|host| own.iter().any(|own| own == host))
        .ok_or("the host must be 127.0.0.1 or localhost")?;
    if header("origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
        return Err("the request comes from another site");
    }
    let given =
        request.uri().query().and_then(|query| query.strip_prefix("token=")).unwrap_or_default();
    if token::matches(given, token) {
        Ok(())
    } else {
        Err("open the whole address that the game has printed, with its token")
    }
}

fn read<T: DeserializeOwned>(request: &mut Request<Body>) -> Result<T, Refusal> {
    if request.body().len().is_none_or(|length| length > LONGEST_BODY) {
        return Err((
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("a request must give its length, of at most {LONGEST_BODY} bytes"),
        ));
    }
    let body = io::BufReader::new(request.body_mut().take(LONGEST_BODY));
    serde_json::from_reader(body).map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))
}

fn news(link: &Link, poll: &Poll) -> Vec<u8> {
    #[derive(Serialize)]
    struct News<'a> {
        status: &'a Status,
        feed: Feed,
    }
    // If the game takes entries back after this line, the next poll learns of it and starts afresh.
    let status = lock(&link.status).clone();
    let is_fresh = poll.history != Some(status.history);
    let cursor =
        |TrackId(id)| Cursor(poll.cursors.get(&id).copied().filter(|_| !is_fresh).unwrap_or(0));
    let feed = Feed::since(&link.recorder, link.recorder.now(), &cursor, is_fresh);
    serde_json::to_vec(&News { status: &status, feed })
        .expect("it holds only numbers, text and lists")
}

fn pass_on(link: Arc<Link>, order: Order) -> Result<Vec<u8>, Refusal> {
    let busy = |why: &str| (StatusCode::SERVICE_UNAVAILABLE, why.to_owned());
    let (asker, answer) = sync_channel(1);
    link.orders
        .try_send(Pending { order, asker, deadline: Instant::now() + PATIENCE })
        .map_err(|_| busy("the game has too many orders waiting"))?;
    // Otherwise a debugger that is dropped meanwhile would keep its port from the next.
    drop(link);
    let answer = answer
        .recv_timeout(PATIENCE)
        .map_err(|_| busy("the game does not answer: is it calling `may_play` or `serve`?"))?;
    answer.map_err(|why| (StatusCode::CONFLICT, why))
}
