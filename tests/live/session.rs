//! A game with its debugger, and a client for that.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::Duration;

use npc_mind::live::{Debugger, Host};
use serde_json::{Value, json};

use crate::game::World;

#[derive(Clone)]
pub struct Client {
    pub host: String,
    pub query: String,
}

impl Client {
    pub fn of(debugger: &Debugger) -> Self {
        let (host, query) =
            debugger.url().strip_prefix("http://").unwrap().split_once('/').unwrap();
        Self { host: host.to_owned(), query: query.to_owned() }
    }

    /// Sends a request as it is, and gives the answer's status and body.
    pub fn raw(&self, head: &str, body: &str) -> (u16, Vec<u8>) {
        let (mut stream, mut answer) = (TcpStream::connect(&self.host).unwrap(), Vec::new());
        stream.write_all(format!("{head}\r\nconnection: close\r\n\r\n{body}").as_bytes()).unwrap();
        // A server that refuses a request may close without reading all of it.
        let _ = stream.read_to_end(&mut answer);
        let start = answer.windows(4).position(|it| it == b"\r\n\r\n").unwrap() + 4;
        (String::from_utf8_lossy(&answer[9..12]).parse().unwrap(), answer.split_off(start))
    }

    pub fn head(&self, path: &str, length: usize) -> String {
        format!(
            "POST /{path}{} HTTP/1.1\r\nhost: {}\r\ncontent-length: {length}",
            self.query, self.host
        )
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Vec<u8>, String> {
        let body = body.to_string();
        match self.raw(&self.head(path, body.len()), &body) {
            (200, answer) => Ok(answer),
            (_, why) => Err(String::from_utf8(why).unwrap()),
        }
    }

    /// The status, and all that is recorded.
    pub fn poll(&self) -> Value {
        serde_json::from_slice(&self.post("poll", &json!({ "cursors": {} })).unwrap()).unwrap()
    }
}

/// The game is paused except within [`run_to`](Self::run_to), so that no test depends on how long a request takes.
pub struct Session {
    pub world: World,
    pub debugger: Debugger,
    pub client: Client,
}

impl Session {
    pub fn new(miners: u64) -> Self {
        Self::with(World::new(miners), Debugger::start().unwrap())
    }

    pub fn with(world: World, mut debugger: Debugger) -> Self {
        debugger.pause("the test starts");
        let mut session = Self { client: Client::of(&debugger), world, debugger };
        assert!(!session.offer_frame());
        session
    }

    /// One turn of the game's loop. It says whether that has played a frame.
    pub fn offer_frame(&mut self) -> bool {
        let dt = self.world.next_dt();
        let plays = self.debugger.may_play(&mut self.world, dt);
        if plays {
            self.world.step(dt).unwrap();
        }
        plays
    }

    /// It plays one frame at most.
    pub fn ask(&mut self, order: Value) -> Result<Vec<u8>, String> {
        let client = self.client.clone();
        let request = thread::spawn(move || client.post("order", &order));
        while !request.is_finished() && !self.offer_frame() {
            thread::sleep(Duration::from_micros(200));
        }
        request.join().unwrap()
    }

    #[track_caller]
    pub fn order(&mut self, order: Value) {
        self.ask(order).unwrap();
    }

    /// It stops earlier at a breakpoint.
    pub fn run_to(&mut self, frame: u64) {
        self.order(json!("run"));
        while self.world.frame < frame && self.offer_frame() {}
        if self.debugger.paused().is_none() {
            self.debugger.pause("the test looks");
        }
        assert!(!self.offer_frame());
    }

    pub fn status(&self) -> Value {
        self.client.poll()["status"].take()
    }

    pub fn log(&self) -> String {
        self.debugger.recorder().to_log()
    }

    /// The names of the agents that are being recorded.
    pub fn recorded(&self) -> Vec<String> {
        let tracks = self.client.poll()["feed"]["tracks"].take();
        let is_open =
            |track: &&Value| track["entries"].as_array().unwrap().last().unwrap()[1] != "x";
        tracks
            .as_array()
            .unwrap()
            .iter()
            .filter(is_open)
            .map(|it| it["name"].as_str().unwrap().to_owned())
            .collect()
    }

    pub fn send(&mut self, agent: &str, event: &str) -> Result<Vec<u8>, String> {
        self.ask(json!({ "input": { "agent": agent, "action": { "send": event } } }))
    }

    pub fn force(&mut self, agent: &str, task: &str, is_done: bool) -> Result<Vec<u8>, String> {
        let action =
            json!({ "force": { "subsystem": "action", "task": task, "is_done": is_done } });
        self.ask(json!({ "input": { "agent": agent, "action": action } }))
    }
}
