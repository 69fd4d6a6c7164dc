//! A recording as plain text.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use crate::Recorder;
use crate::trace::{Content, Mark, MarkKind, Part, Track, What, receiver};

pub(super) fn write(recorder: &Recorder) -> String {
    let has_frames = recorder.now().frame > 0;
    recorder.map_tracks(|track| write_track(track, has_frames)).concat()
}

fn write_track(track: &Track, has_frames: bool) -> String {
    let mut text = format!("{} {}", track.part.word(), one_line(&track.name));
    let _ = match track.part {
        Part::Mind { address: address @ 1.., .. } => writeln!(text, " (#{address})"),
        _ => writeln!(text),
    };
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
                MarkKind::Mail(to) => format!("mail to {}: {detail}", receiver(*to)),
                MarkKind::Change(_) => format!("{name}, by {detail}"),
                MarkKind::Note => format!("{name} {detail}"),
                MarkKind::Failure => detail.clone(),
            },
            What::Outline(..) | What::Value(_, Content::Unlisted) => continue,
            What::Value(path, value) => {
                let dot = if path.is_empty() || path.starts_with('[') { "" } else { "." };
                format!("memory{dot}{path} = {}", value.text().unwrap_or("(gone)"))
            }
            What::Closed => "recording stops".to_owned(),
        };
        // Before the first frame, an entry has its part's own time, which may be far ahead.
        let time = if has_frames && stamp.frame == 0 { Duration::ZERO } else { stamp.time.into() };
        let _ = writeln!(text, "  {} {time:?} {}", stamp.frame, one_line(&line));
    }
    text
}

fn one_line(text: &str) -> String {
    text.replace('\n', "\\n").replace('\r', "\\r")
}
