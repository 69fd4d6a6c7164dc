//! Recording, and what can be made of a recording.

#[path = "../common/mod.rs"]
mod common;
mod exports;
mod game;
mod minds;
mod parts;

use npc_mind::Recorder;

/// The log's lines, each with its frame and without its time.
fn lines(recorder: &Recorder) -> Vec<String> {
    let line = |line: &str| match line.trim_start().splitn(3, ' ').collect::<Vec<_>>()[..] {
        [frame, _, rest] if frame.parse::<u64>().is_ok() => format!("{frame} {rest}"),
        _ => line.trim().to_owned(),
    };
    recorder.to_log().lines().map(line).collect()
}
