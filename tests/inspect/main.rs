//! Recording, and what can be made of a recording.

mod bounds;
mod causes;
mod clocks;
#[path = "../common/mod.rs"]
mod common;
mod costs;
mod exports;
mod fields;
mod game;
mod minds;
mod outlines;
mod pages;
mod parts;
mod reasons;
mod tail;

use npc_mind::Recorder;
use serde_json::Value;

/// The log's lines, each with its frame and without its time.
fn lines(recorder: &Recorder) -> Vec<String> {
    let line = |line: &str| match line.trim_start().splitn(3, ' ').collect::<Vec<_>>()[..] {
        [frame, _, rest] if frame.parse::<u64>().is_ok() => format!("{frame} {rest}"),
        _ => line.trim().to_owned(),
    };
    recorder.to_log().lines().map(line).collect()
}

fn lines_with(recorder: &Recorder, word: &str) -> Vec<String> {
    lines(recorder).into_iter().filter(|line| line.contains(word)).collect()
}

/// The Trace Events with this name.
fn events(recorder: &Recorder, name: &str) -> Vec<Value> {
    let trace: Value = serde_json::from_str(&recorder.to_trace_events()).unwrap();
    trace["traceEvents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["name"] == name)
        .cloned()
        .collect()
}

/// The parameters, the length in milliseconds and the outcome of each span with this name.
fn bars(recorder: &Recorder, name: &str) -> Vec<String> {
    let bar = |bar: &Value| {
        let text = |key| bar["args"][key].as_str().unwrap();
        format!(
            "{} {} {}",
            text("parameters"),
            bar["dur"].as_u64().unwrap() / 1000,
            text("outcome")
        )
    };
    events(recorder, name).iter().map(|it| bar(it).trim().to_owned()).collect()
}
