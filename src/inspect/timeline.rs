//! Tracks laid out for drawing: each span with both its ends, in a row where it overlaps no other.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::Arc;

use crate::Recorder;
use crate::time::Nanos;
use crate::trace::{
    Cursor, Ending, FieldValue, Mark, Part, Row, Span, SpanId, Text, Timestamp, TraceEvent, Track,
};

pub(super) struct Timelines {
    pub(super) all: Vec<Timeline>,
    /// The time of each frame in which something happened, and of the last.
    pub(super) times: BTreeMap<u64, Nanos>,
}

pub(super) struct Timeline {
    pub(super) name: String,
    pub(super) part: Part,
    pub(super) dropped: u64,
    pub(super) first_frame: u64,
    pub(super) lanes: Vec<Lane>,
    pub(super) marks: Vec<(u64, Mark)>,
    pub(super) values: Vec<(u64, String, FieldValue)>,
    pub(super) outlines: Vec<(u64, &'static str, Arc<[Row]>)>,
}

pub(super) struct Lane {
    pub(super) name: Text,
    /// Outermost first. Each is in order of time.
    pub(super) rows: Vec<Vec<Bar>>,
}

pub(super) struct Bar {
    pub(super) span: Span,
    pub(super) from: u64,
    pub(super) to: u64,
    pub(super) ending: Ending,
}

impl Timelines {
    pub(super) fn of(recorder: &Recorder) -> Self {
        let now = recorder.now();
        // With no frames from the host, each moment at which something happened is one.
        let mut moments = BTreeSet::new();
        if now.frame == 0 {
            recorder.for_each_track(|track| {
                moments.extend(track.read(&mut Cursor::default()).1.map(|(stamp, _)| stamp.time));
                // The frame after its last must be no later in time, or what it had open would
                // last until then.
                moments.extend([track.latest, track.latest + Nanos::saturating(1)]);
            });
        }
        let moments = Vec::from_iter(moments);
        let mut times = BTreeMap::from_iter((0..).zip(moments.iter().copied()));
        times.entry(now.frame).or_insert(now.time);

        let last = times.last_key_value().map_or(0, |(&frame, _)| frame);
        let mut frame_of = |stamp: Timestamp| match now.frame {
            0 => moments.partition_point(|&moment| moment < stamp.time) as u64,
            _ => {
                times.insert(stamp.frame, if stamp.frame == 0 { Nanos::ZERO } else { stamp.time });
                stamp.frame
            }
        };
        let mut all = Vec::new();
        recorder.for_each_track(|track| all.push(Timeline::of(track, last, &mut frame_of)));
        Self { all, times }
    }

    /// The time of a frame, or of the latest before it whose time is known.
    pub(super) fn time(&self, frame: u64) -> Nanos {
        self.times.range(..=frame).next_back().map(|(_, &time)| time).unwrap_or_default()
    }
}

impl Timeline {
    fn of(track: &Track, last: u64, frame_of: &mut impl FnMut(Timestamp) -> u64) -> Self {
        let mut layout = Layout::default();
        if let Part::Mind { lanes, .. } = track.part {
            ["states"].into_iter().chain(lanes()).for_each(|it| _ = layout.lanes.add(it.into()));
        }
        let (mut marks, mut values, mut outlines) = (Vec::new(), Vec::new(), Vec::new());
        let (mut paths, mut sections) = (BTreeSet::new(), BTreeSet::new());

        let (dropped, entries) = track.read(&mut Cursor::default());
        let mut entries = entries.peekable();
        let first_frame = entries.peek().map_or(0, |&(stamp, _)| frame_of(stamp));
        let mut frame = first_frame;
        while let Some((stamp, event)) = entries.next() {
            // Parts that think on several threads may read the clock in either order.
            frame = frame.max(frame_of(stamp));
            match event {
                TraceEvent::Begin(id, span) => layout.begin(*id, span, frame),
                TraceEvent::End(id, ending) => layout.end(*id, *ending, frame),
                TraceEvent::Mark(mark) => marks.push((frame, mark.clone())),
                TraceEvent::Value(path, value) => {
                    paths.insert(path);
                    values.push((frame, path.clone(), value.clone()));
                }
                TraceEvent::Outline(section, rows) => {
                    sections.insert(*section);
                    outlines.push((frame, *section, rows.clone()));
                }
                TraceEvent::Closed => {
                    // A part that is dropped for good still shows in its last frame.
                    let end = frame + u64::from(entries.peek().is_none());
                    layout.end_all(end);
                    for path in std::mem::take(&mut paths) {
                        values.push((end, path.clone(), FieldValue::Unlisted));
                    }
                    outlines.extend(sections.iter().map(|&section| (end, section, Arc::default())));
                }
            }
        }
        layout.end_all(last + 1);
        let (name, lanes) = (track.name.to_string(), layout.into_lanes());
        Self { name, part: track.part, dropped, first_frame, lanes, marks, values, outlines }
    }
}

/// Puts each span in the first row of its lane and depth that is free.
#[derive(Default)]
struct Layout {
    lanes: Table<Text>,
    rows: BTreeMap<Place, Vec<Bar>>,
    free_rows: BTreeSet<Place>,
    open: BTreeMap<SpanId, Place>,
}

/// A lane, a depth, and a number among the rows of that depth.
type Place = (usize, usize, usize);

impl Layout {
    fn into_lanes(self) -> Vec<Lane> {
        let empty_lane = |name| Lane { name, rows: Vec::new() };
        let mut lanes = Vec::from_iter(self.lanes.items.into_iter().map(empty_lane));
        for ((lane, ..), row) in self.rows {
            lanes[lane].rows.push(row);
        }
        lanes
    }

    fn begin(&mut self, id: SpanId, span: &Span, frame: u64) {
        let (lane, depth) = (self.lanes.add(span.lane.clone()), span.depth);
        let peers = (lane, depth, 0)..=(lane, depth, usize::MAX);
        let place = self.free_rows.range(peers.clone()).next().copied().unwrap_or_else(|| {
            (lane, depth, self.rows.range(peers).next_back().map_or(0, |(last, _)| last.2 + 1))
        });
        self.free_rows.remove(&place);
        self.open.insert(id, place);
        let bar = Bar { span: span.clone(), from: frame, to: frame, ending: Ending::Running };
        self.rows.entry(place).or_default().push(bar);
    }

    fn end(&mut self, id: SpanId, ending: Ending, frame: u64) {
        let Some(place) = self.open.remove(&id) else { return };
        self.free_rows.insert(place);
        if let Some(bar) = self.rows.get_mut(&place).and_then(|row| row.last_mut()) {
            (bar.to, bar.ending) = (frame, ending);
        }
    }

    fn end_all(&mut self, frame: u64) {
        while let Some((&id, _)) = self.open.first_key_value() {
            self.end(id, Ending::Running, frame);
        }
    }
}

/// Distinct values, numbered in the order in which they first came.
#[derive(Default)]
pub(super) struct Table<T> {
    pub(super) items: Vec<T>,
    /// Its order is never read.
    positions: HashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Table<T> {
    pub(super) fn add(&mut self, item: T) -> usize {
        *self.positions.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}
