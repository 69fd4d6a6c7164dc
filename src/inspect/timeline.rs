//! Tracks laid out for drawing: each span with both its ends, in a row where it overlaps no other.

use std::collections::{BTreeMap, BTreeSet};

use super::frames::Frames;
use super::table::Table;
use crate::Recorder;
use crate::time::Nanos;
use crate::trace::{Cursor, Ending, FieldValue, Mark, Part, Span, SpanId, Text, TraceEvent, Track};

pub(super) struct Timelines {
    pub(super) all: Vec<Timeline>,
    /// The time of each frame in which something happened, and of the last.
    pub(super) times: BTreeMap<u64, Nanos>,
}

pub(super) struct Timeline {
    pub(super) name: String,
    pub(super) lanes: Vec<Lane>,
    pub(super) marks: Vec<(u64, Mark)>,
    pub(super) values: Vec<(u64, String, FieldValue)>,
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
    pub(super) why: Text,
}

impl Timelines {
    pub(super) fn of(recorder: &Recorder) -> Self {
        let (mut frames, mut all) = (Frames::of(recorder), Vec::new());
        recorder.for_each_track(|track| all.push(Timeline::of(track, &mut frames)));
        Self { all, times: frames.times }
    }

    /// The time of a frame, or of the latest before it whose time is known.
    pub(super) fn time(&self, frame: u64) -> Nanos {
        self.times.range(..=frame).next_back().map(|(_, &time)| time).unwrap_or_default()
    }
}

impl Timeline {
    fn of(track: &Track, frames: &mut Frames) -> Self {
        let mut layout = Layout::default();
        if let Part::Mind { lanes, .. } = track.part {
            ["states"].into_iter().chain(lanes()).for_each(|it| _ = layout.lanes.add(it.into()));
        }
        let (mut marks, mut values, mut paths) = (Vec::new(), Vec::new(), BTreeSet::new());

        let mut entries = track.read(&mut Cursor::default()).1.peekable();
        let mut frame = 0;
        while let Some((stamp, event)) = entries.next() {
            // Parts that think on several threads may read the clock in either order.
            frame = frame.max(frames.number(stamp));
            match event {
                TraceEvent::Begin(id, span) => layout.begin(*id, span, frame),
                TraceEvent::End(id, ending, why) => layout.end(*id, *ending, why.clone(), frame),
                TraceEvent::Mark(mark) => marks.push((frame, mark.clone())),
                TraceEvent::Value(path, value) => {
                    paths.insert(path);
                    values.push((frame, path.clone(), value.clone()));
                }
                TraceEvent::Closed => {
                    // A part that is dropped for good still shows in its last frame.
                    let end = frame + u64::from(entries.peek().is_none());
                    layout.end_all(end);
                    for path in std::mem::take(&mut paths) {
                        values.push((end, path.clone(), FieldValue::Unlisted));
                    }
                }
                _ => {}
            }
        }
        layout.end_all(frames.last + 1);
        let (name, lanes) = (track.name.to_string(), layout.into_lanes());
        Self { name, lanes, marks, values }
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
        let bar = Bar {
            span: span.clone(),
            from: frame,
            to: frame,
            ending: Ending::Running,
            why: Text::default(),
        };
        self.rows.entry(place).or_default().push(bar);
    }

    fn end(&mut self, id: SpanId, ending: Ending, why: Text, frame: u64) {
        let Some(place) = self.open.remove(&id) else { return };
        self.free_rows.insert(place);
        if let Some(bar) = self.rows.get_mut(&place).and_then(|row| row.last_mut()) {
            (bar.to, bar.ending, bar.why) = (frame, ending, why);
        }
    }

    fn end_all(&mut self, frame: u64) {
        while let Some((&id, _)) = self.open.first_key_value() {
            self.end(id, Ending::Running, Text::default(), frame);
        }
    }
}
