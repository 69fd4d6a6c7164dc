//! A recording as plain text.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use crate::Recorder;
use crate::trace::{Mark, MarkKind, Track, What};

pub(super) fn write(recorder: &Recorder) -> String {
    recorder.map_tracks(write_track).concat()
}

fn write_track(track: &Track) -> String {
    let mut text = format!("{} {}\n", track.part.word(), track.name);
    if track.dropped > 0 {
        let _ = writeln!(text, "  ({} earlier entries were dropped)", track.dropped);
    }
    let mut open = BTreeMap::new();
    for (stamp, what) in track.entries() {
        let line = match what {
            What::Begin(id, span) => {
                let subject = format!("{}: {}{}", span.lane, "  ".repeat(span.depth), span.name);
                format!("{}{}", open.entry(id).or_insert(subject), span.detail)
            }
            What::End(id, ending) => {
                format!("{} {}", open.remove(id).unwrap_or_default(), ending.word())
            }
            What::Mark(Mark { kind, name, detail }) => match kind {
                MarkKind::Event => format!("event: {detail}"),
                MarkKind::Mail(to) => format!("mail to #{to}: {detail}"),
                MarkKind::Change(_) => format!("{name}, by {detail}"),
                MarkKind::Note => format!("{name} {detail}"),
                MarkKind::Failure => detail.clone(),
            },
            What::Value(path, value) => {
                let dot = if path.is_empty() || path.starts_with('[') { "" } else { "." };
                format!("memory{dot}{path} = {}", value.as_deref().unwrap_or("(gone)"))
            }
            What::Outline(..) => continue,
            What::Closed => "recording stops".to_owned(),
        };
        let _ = writeln!(text, "  {} {:?} {line}", stamp.frame, Duration::from(stamp.time));
    }
    text
}
