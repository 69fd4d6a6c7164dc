//! The Trace Event format: a process for each track, and a thread for each row.

use serde_json::{Value, json};

use super::timeline::{Timeline, Timelines};
use crate::trace::{FieldValue, MarkKind, receiver};

/// The thread of a track's marks and memory. Its rows follow.
const MARKS: usize = 0;

pub(super) fn write(timelines: &Timelines) -> String {
    let mut events = Vec::new();
    for (timeline, process) in timelines.all.iter().zip(1..) {
        let micros = |frame| timelines.time(frame).count() / 1000;
        write_track(timeline, micros, &mut |mut event| {
            event["pid"] = Value::from(process);
            events.push(event.to_string());
        });
    }
    format!("{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{}\n]}}\n", events.join(",\n"))
}

fn write_track(timeline: &Timeline, micros: impl Fn(u64) -> u64, add: &mut impl FnMut(Value)) {
    let title = |kind, thread, name: &str| json!({ "ph": "M", "name": kind, "tid": thread, "args": { "name": name } });
    add(title("process_name", MARKS, &timeline.name));
    add(title("thread_name", MARKS, "events"));

    let rows = timeline.lanes.iter().flat_map(|lane| lane.rows.iter().map(move |row| (lane, row)));
    for ((lane, row), thread) in rows.zip(MARKS + 1..) {
        add(title("thread_name", thread, &lane.name));
        for bar in row {
            let (start, detail) = (micros(bar.from), bar.span.detail.trim());
            add(json!({
                "ph": "X", "tid": thread, "cat": *lane.name, "name": *bar.span.name,
                "ts": start, "dur": micros(bar.to).saturating_sub(start),
                "args": { "frame": bar.from, "outcome": bar.ending.word(), "parameters": detail, "why": *bar.why },
            }));
        }
    }

    let mut instant = |frame, kind, name: &str, detail: Option<&str>| {
        add(json!({
            "ph": "i", "s": "t", "tid": MARKS, "cat": kind, "name": name, "ts": micros(frame),
            "args": { "frame": frame, "detail": detail },
        }));
    };
    for (frame, mark) in &timeline.marks {
        let detail = match mark.kind {
            MarkKind::Mail(to) => &*format!("{} to {}", mark.detail, receiver(to)),
            _ => &*mark.detail,
        };
        instant(*frame, mark.kind.word(), &mark.name, Some(detail));
    }
    for (frame, path, value) in &timeline.values {
        if !matches!(value, FieldValue::Unlisted) {
            instant(*frame, "memory", format!("memory {path}").trim_end(), value.text());
        }
    }
}
