//! A recording as plain text, whole or a piece at a time.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::time::Duration;

use crate::Recorder;
use crate::trace::{
    Cursor, FieldValue, Mark, MarkKind, Part, SpanId, TraceEvent, Track, TrackId, receiver,
};

/// Reads a recorder's text log as it grows, for a console or a file. [`Recorder::tail_log`] makes
/// one.
///
/// Each has its own place in the log, and takes nothing out of the recorder.
pub struct LogTail {
    recorder: Recorder,
    tracks: BTreeMap<TrackId, TrackTail>,
    /// At the last read, how many entries there had been in tracks that were gone by then.
    removed_entries: Option<u64>,
}

#[derive(Default)]
struct TrackTail {
    cursor: Cursor,
    /// How the line of each open span began, which the line of its end repeats.
    open: BTreeMap<SpanId, String>,
}

impl LogTail {
    pub(super) fn new(recorder: Recorder) -> Self {
        Self { recorder, tracks: BTreeMap::new(), removed_entries: None }
    }

    /// What has been recorded since the last call, under a heading for each track that has news.
    /// The first call gives all of [`Recorder::to_log`].
    ///
    /// Where the recorder has dropped entries that were not yet read, a line says how many.
    pub fn read(&mut self) -> String {
        let has_frames = self.recorder.now().frame > 0;
        let (mut text, mut gone) = (String::new(), std::mem::take(&mut self.tracks));
        let removed_entries = self.recorder.for_each_track(|track| {
            let known = gone.remove(&track.id);
            let is_new = known.is_none();
            let tail = self.tracks.entry(track.id).or_insert(known.unwrap_or_default());
            let lines = tail.read(track, has_frames);
            if is_new || !lines.is_empty() {
                text += &heading(track);
                text += &lines;
            }
        });
        if let Some(removed_before) = self.removed_entries.replace(removed_entries) {
            let read: u64 = gone.values().map(|tail| tail.cursor.0).sum();
            if let missed @ 1.. = removed_entries - removed_before - read {
                let _ = writeln!(text, "({missed} entries were dropped with their tracks)");
            }
        }
        text
    }
}

impl fmt::Debug for LogTail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LogTail").field("recorder", &self.recorder).finish_non_exhaustive()
    }
}

impl TrackTail {
    fn read(&mut self, track: &Track, has_frames: bool) -> String {
        let mut text = String::new();
        let (missed, entries) = track.read(&mut self.cursor);
        if missed > 0 {
            let _ = writeln!(text, "  ({missed} earlier entries were dropped)");
            // The spans that are still open come again.
            self.open.clear();
        }
        for (stamp, event) in entries {
            let Some(line) = self.line(event) else { continue };
            // Before the first frame, an entry has its part's own time, which may be far ahead.
            let is_early = has_frames && stamp.frame == 0;
            let time = if is_early { Duration::ZERO } else { stamp.time.into() };
            let _ = writeln!(text, "  {} {time:?} {}", stamp.frame, one_line(&line));
        }
        text
    }

    fn line(&mut self, event: &TraceEvent) -> Option<String> {
        Some(match event {
            TraceEvent::Begin(id, span) => {
                let subject = format!("{}: {}{}", span.lane, "  ".repeat(span.depth), span.name);
                format!("{}{}", self.open.entry(*id).or_insert(subject), span.detail)
            }
            TraceEvent::End(id, ending, why) => {
                format!("{} {}", self.open.remove(id).unwrap_or_default(), ending.with_cause(why))
            }
            TraceEvent::Detail(id, detail) => format!("{} is now{detail}", self.open.get(id)?),
            TraceEvent::Step(..)
            | TraceEvent::Drawing(..)
            | TraceEvent::Position(_)
            | TraceEvent::Clock(_) => return None,
            TraceEvent::Mark(Mark { kind, name, detail }) => match kind {
                MarkKind::Event(None) => format!("event: {detail}"),
                MarkKind::Event(Some(from)) => format!("event: {detail}, from #{from}"),
                MarkKind::Input => format!("input: {detail}"),
                MarkKind::Mail(to) => format!("mail to {}: {detail}", receiver(*to)),
                MarkKind::Change(_) => format!("{name}, by {detail}"),
                MarkKind::Note => format!("{name} {detail}"),
                MarkKind::Failure => detail.to_string(),
            },
            TraceEvent::Outline(..) | TraceEvent::Value(_, FieldValue::Unlisted) => return None,
            TraceEvent::Value(path, value) => {
                let dot = if path.is_empty() || path.starts_with('[') { "" } else { "." };
                format!("memory{dot}{path} = {}", value.text().unwrap_or("(gone)"))
            }
            TraceEvent::Closed => {
                self.open.clear();
                "recording stops".to_owned()
            }
        })
    }
}

fn heading(track: &Track) -> String {
    let (part, name) = (track.part.word(), one_line(&track.name));
    match track.part {
        Part::Mind { address: address @ 1.., .. } => format!("{part} {name} (#{address})\n"),
        _ => format!("{part} {name}\n"),
    }
}

fn one_line(text: &str) -> String {
    text.replace('\n', "\\n").replace('\r', "\\r")
}
