//! A recording as the JSON that the viewer reads: all of it for a file, or what is new for a live game.
//!
//! `viewer/types.d.ts` describes the same form. Texts, outlines, trees and shapes repeat, so each is written once and
//! named by its position.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::frames::Frames;
use super::table::Table;
use crate::Recorder;
use crate::time::Nanos;
use crate::trace::{
    Cursor, FieldValue, Figure, Mark, MarkKind, Part, Row, Shape, Timestamp, TraceEvent, TrackId,
    TreePlace, receiver,
};

/// Entries that have been copied out of their tracks, so that no think waits while they are formatted.
pub(crate) struct Feed {
    frames: Frames,
    tracks: Vec<Copied>,
    backdrop: Option<Arc<[Shape]>>,
}

struct Copied {
    id: TrackId,
    name: Arc<str>,
    part: Part,
    dropped: u64,
    cursor: Cursor,
    entries: Vec<(u64, TraceEvent)>,
}

impl Feed {
    pub(super) fn whole(recorder: &Recorder) -> Self {
        Self::read(recorder, Frames::of(recorder), &|_| Cursor::default(), true)
    }

    /// What follows a reader's place in each track.
    #[cfg(feature = "live")]
    pub(crate) fn since(
        recorder: &Recorder,
        now: Timestamp,
        cursors: &dyn Fn(TrackId) -> Cursor,
        has_backdrop: bool,
    ) -> Self {
        Self::read(recorder, Frames::up_to(now), cursors, has_backdrop)
    }

    fn read(
        recorder: &Recorder,
        mut frames: Frames,
        cursors: &dyn Fn(TrackId) -> Cursor,
        has_backdrop: bool,
    ) -> Self {
        let mut tracks = Vec::new();
        recorder.for_each_track(|track| {
            let mut cursor = cursors(track.id);
            let (dropped, entries) = track.read(&mut cursor);
            let entries = entries
                .map(|(stamp, event): (Timestamp, _)| (frames.number(stamp), event.clone()))
                .collect();
            tracks.push(Copied {
                id: track.id,
                name: track.name.clone(),
                part: track.part,
                dropped,
                cursor,
                entries,
            });
        });
        Self { frames, tracks, backdrop: has_backdrop.then(|| recorder.backdrop()) }
    }
}

impl Serialize for Feed {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut tables = Tables::default();
        let tracks = self.tracks.iter().map(|track| tables.track(track)).collect();
        let outlines = std::mem::take(&mut tables.outlines).items.into_iter();
        let outlines =
            outlines.map(|rows| rows.iter().map(|row| tables.row(row)).collect()).collect();
        let Tables { texts, trees, shapes, .. } = tables;
        let times =
            self.frames.times.iter().map(|(&frame, &time)| (frame, seconds(time))).collect();
        let backdrop = self.backdrop.as_ref().map(|shapes| shapes.iter().map(shape).collect());
        Written { times, tracks, outlines, trees, shapes, texts: texts.items, backdrop }
            .serialize(to)
    }
}

#[derive(Serialize)]
struct Written<'a> {
    times: Vec<(u64, f64)>,
    tracks: Vec<WrittenTrack<'a>>,
    outlines: Vec<Vec<WrittenRow>>,
    trees: Vec<WrittenTree<'a>>,
    shapes: Vec<WrittenShape<'a>>,
    texts: Vec<&'a str>,
    backdrop: Option<Vec<WrittenShape<'a>>>,
}

#[derive(Serialize)]
struct WrittenTrack<'a> {
    id: u64,
    name: &'a str,
    part: &'a str,
    /// Text, because a JavaScript number cannot hold every address.
    address: Option<String>,
    lanes: Vec<&'static str>,
    dropped: u64,
    cursor: u64,
    entries: Vec<Entry>,
}

/// Each starts with its frame and a letter for its kind.
#[derive(Serialize)]
#[serde(untagged)]
enum Entry {
    Begin(u64, char, u64, usize, usize, usize, usize),
    End(u64, char, u64, usize, usize),
    Detail(u64, char, u64, usize),
    Mark(u64, char, usize, usize, usize, Option<String>),
    Value(u64, char, usize, Option<usize>),
    Pair(u64, char, usize, usize),
    Step(u64, char, (usize, u32), usize, usize),
    Position(u64, char, [f32; 2]),
    Clock(u64, char, f64),
    Closed(u64, char),
}

/// Its depth, name, parameters, status and place.
type WrittenRow = (usize, usize, usize, usize, Option<(usize, u32)>);

#[derive(Serialize)]
struct WrittenTree<'a> {
    /// The same in every piece of a live feed.
    id: usize,
    name: &'a str,
    steps: Vec<(usize, &'a str, &'a str, &'a str)>,
}

#[derive(Serialize)]
struct WrittenShape<'a> {
    #[serde(flatten)]
    figure: &'a Figure,
    colour: Option<[u8; 3]>,
}

fn shape(shape: &Shape) -> WrittenShape<'_> {
    WrittenShape { figure: &shape.figure, colour: shape.colour }
}

fn seconds(time: Nanos) -> f64 {
    time.count() as f64 / 1e9
}

#[derive(Default)]
struct Tables<'a> {
    texts: Table<&'a str>,
    outlines: Table<&'a [Row]>,
    tree_ids: Table<usize>,
    trees: Vec<WrittenTree<'a>>,
    /// Floats have no hash, so a shape is known by its JSON.
    shape_keys: Table<String>,
    shapes: Vec<WrittenShape<'a>>,
}

impl<'a> Tables<'a> {
    fn track(&mut self, track: &'a Copied) -> WrittenTrack<'a> {
        WrittenTrack {
            id: track.id.0,
            name: &track.name,
            part: track.part.word(),
            address: track.part.address().filter(|&address| address != 0).map(receiver),
            lanes: if let Part::Mind { lanes, .. } = track.part {
                [vec!["states"], lanes()].concat()
            } else {
                Vec::new()
            },
            dropped: track.dropped,
            cursor: track.cursor.0,
            entries: track.entries.iter().map(|(frame, event)| self.entry(*frame, event)).collect(),
        }
    }

    fn entry(&mut self, frame: u64, event: &'a TraceEvent) -> Entry {
        let mut text = |text: &'a str| self.texts.add(text);
        match event {
            TraceEvent::Begin(id, span) => Entry::Begin(
                frame,
                'b',
                id.0,
                text(&span.lane),
                span.depth,
                text(&span.name),
                text(&span.detail),
            ),
            TraceEvent::End(id, ending, why) => {
                Entry::End(frame, 'e', id.0, text(ending.word()), text(why))
            }
            TraceEvent::Detail(id, detail) => Entry::Detail(frame, 'd', id.0, text(detail)),
            TraceEvent::Mark(Mark { kind, name, detail }) => {
                let other = match *kind {
                    MarkKind::Mail(other) | MarkKind::Event(Some(other)) => Some(receiver(other)),
                    _ => None,
                };
                Entry::Mark(frame, 'm', text(kind.word()), text(name), text(detail), other)
            }
            TraceEvent::Value(path, FieldValue::Unlisted) => {
                Entry::Value(frame, 'u', text(path), None)
            }
            TraceEvent::Value(path, value) => {
                Entry::Value(frame, 'v', text(path), value.text().map(text))
            }
            TraceEvent::Outline(section, rows) => {
                Entry::Pair(frame, 'o', text(section), self.outlines.add(rows))
            }
            TraceEvent::Step(place, ending, why) => {
                let (ending, why) = (text(ending.word()), text(why));
                Entry::Step(frame, 's', self.place(place), ending, why)
            }
            TraceEvent::Drawing(name, drawn) => {
                Entry::Value(frame, 'g', text(name), drawn.as_deref().map(|it| self.drawing(it)))
            }
            TraceEvent::Position(position) => Entry::Position(frame, 'p', *position),
            TraceEvent::Clock(time) => Entry::Clock(frame, 'c', seconds(*time)),
            TraceEvent::Closed => Entry::Closed(frame, 'x'),
        }
    }

    fn row(&mut self, row: &'a Row) -> WrittenRow {
        let [name, parameters, status] =
            [&*row.name, &row.parameters, row.status].map(|text| self.texts.add(text));
        (row.depth, name, parameters, status, row.place.as_ref().map(|place| self.place(place)))
    }

    fn drawing(&mut self, drawn: &'a Shape) -> usize {
        let written = shape(drawn);
        let key = serde_json::to_string(&written).expect("it holds only numbers and text");
        let position = self.shape_keys.add(key);
        if position == self.shapes.len() {
            self.shapes.push(written);
        }
        position
    }

    fn place(&mut self, TreePlace { tree, step }: &'a TreePlace) -> (usize, u32) {
        let position = self.tree_ids.add(tree.id);
        if position == self.trees.len() {
            let steps =
                tree.steps.iter().map(|it| (it.depth, it.name, &*it.label, &*it.detail)).collect();
            self.trees.push(WrittenTree { id: tree.id, name: &tree.name, steps });
        }
        (position, *step)
    }
}
