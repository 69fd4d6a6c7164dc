//! What the live debugger adds to a frame, while a page is open.

use std::fmt::Display;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{io, thread};

use npc_mind::live::{Agents, Debugger, Host, HostError};
use npc_mind::save;
use serde_json::{Map, Value, json};

use crate::Fallible;
use crate::hosts::Crowded;
use crate::measure;
use crate::sentry::minds::Sentry;
use crate::table::{self, figure};
use crate::workload::{Body, FRAME, Run};

const AGENTS: u64 = 10_000;
const WATCHED: usize = 10;
const ROUNDS: u64 = 40;
const BATCH: u64 = 500;

struct Game {
    sentries: Crowded<Sentry>,
    frame: u64,
}

impl Game {
    fn play(&mut self) {
        self.sentries.frame(self.frame);
        self.frame += 1;
    }
}

/// The benchmark never rewinds, so it has no `load` or `step`.
impl Host for Game {
    type Game = Sentry;
    type Body = Body;

    fn agents(&mut self) -> &mut impl Agents<Sentry, Body> {
        &mut self.sentries.crowd
    }

    fn name(_: &Body) -> impl Display {
        "sentry"
    }

    fn position(body: &Body) -> Option<[f32; 2]> {
        Some([body.x as f32, body.y as f32])
    }

    fn clock(&self) -> (u64, Duration) {
        (self.frame, self.sentries.crowd.now())
    }

    fn save(&self) -> Result<Vec<u8>, HostError> {
        Ok(save::to_bytes(&self.sentries)?)
    }
}

pub fn compare() -> Fallible {
    let [mut plain, mut watched] =
        [(); 2].map(|()| Game { sentries: Crowded::new(AGENTS), frame: 0 });
    let mut debugger = Debugger::start()?;
    let ids = watched.sentries.crowd.iter().map(|(id, ..)| id);
    for id in Vec::from_iter(ids.step_by(AGENTS as usize / WATCHED)) {
        debugger.watch(&mut watched, id);
    }
    let (address, is_over) = (debugger.url().to_owned(), AtomicBool::new(false));
    // Sums and not medians, because a median would leave out the few frames that take a snapshot.
    let (mut sums, mut longest) = ([0.0; 2], [0.0f64; 2]);
    thread::scope(|scope| {
        let page = scope.spawn(|| act_as_page(&address, &is_over));
        let mut frames: [&mut dyn FnMut(); 2] = [&mut || plain.play(), &mut || {
            if debugger.may_play(&mut watched, FRAME) {
                watched.play();
            }
        }];
        for _ in 0..ROUNDS {
            for (which, frame) in frames.iter_mut().enumerate() {
                for _ in 0..BATCH {
                    let time = measure::seconds(&mut *frame).1;
                    (sums[which], longest[which]) = (sums[which] + time, longest[which].max(time));
                }
            }
        }
        is_over.store(true, Ordering::Relaxed);
        // A search may be waiting for its answer.
        while !page.is_finished() {
            frames.iter_mut().for_each(|frame| frame());
        }
        page.join().expect("the page does not panic")
    })?;
    if save::digest(&plain.sentries)? != save::digest(&watched.sentries)? {
        return Err("watching has changed the game".into());
    }
    table::head(["10,000 sentries", "Mean frame", "Against", "Longest frame"]);
    for (which, name) in
        ["No debugger", "10 watched, with snapshots and an open page"].into_iter().enumerate()
    {
        let mean = format!("{} µs", figure(sums[which] * 1e6 / (ROUNDS * BATCH) as f64));
        let longest = format!("{} ms", figure(longest[which] * 1e3));
        table::row(name, [mean, format!("{:.2}x", sums[which] / sums[0]), longest]);
    }
    Ok(())
}

/// Polls and searches as often as the inspector's page does.
fn act_as_page(address: &str, is_over: &AtomicBool) -> io::Result<()> {
    let (host, query) = address["http://".len()..].split_once('/').expect("it has a path");
    let post = |path: &str, body: Value| -> io::Result<Value> {
        let (mut stream, body, mut answer) =
            (TcpStream::connect(host)?, body.to_string(), String::new());
        let head = format!("host: {host}\r\nconnection: close\r\ncontent-length: {}", body.len());
        stream.write_all(
            format!("POST /{path}{query} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes(),
        )?;
        stream.read_to_string(&mut answer)?;
        Ok(serde_json::from_str(answer.split_once("\r\n\r\n").unwrap_or_default().1)?)
    };
    let mut place = json!({ "cursors": {} });
    for turn in (0u64..).take_while(|_| !is_over.load(Ordering::Relaxed)) {
        let news = post("poll", place)?;
        let tracks = news["feed"]["tracks"].as_array().into_iter().flatten();
        let cursors =
            Map::from_iter(tracks.map(|track| (track["id"].to_string(), track["cursor"].clone())));
        place = json!({ "history": news["status"]["history"], "cursors": cursors });
        if turn % 5 == 0 {
            post("order", json!({ "find": "" }))?;
        }
        thread::sleep(Duration::from_millis(80));
    }
    Ok(())
}
