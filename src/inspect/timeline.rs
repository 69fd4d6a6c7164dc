//! Tracks laid out for drawing: each span with both its ends, in a row where it overlaps no other.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::Recorder;
use crate::time::Nanos;
use crate::trace::{
    Cursor, Ending, FieldValue, Mark, Part, Row, Span, SpanId, Timestamp, TraceEvent, Track,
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
    pub(super) name: String,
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
        recorder.for_each_track(|track| {
            all.push(Builder::new(track).build(track, last, &mut frame_of))
        });
        Self { all, times }
    }

    /// The time of a frame, or of the latest before it whose time is known.
    pub(super) fn time(&self, frame: u64) -> Nanos {
        self.times.range(..=frame).next_back().map(|(_, &time)| time).unwrap_or_default()
    }
}

struct Builder {
    timeline: Timeline,
    lanes: BTreeMap<String, usize>,
    /// By lane, depth and a number among the rows of that depth.
    rows: BTreeMap<Place, Vec<Bar>>,
    free_rows: BTreeSet<Place>,
    open: BTreeMap<SpanId, Place>,
    paths: BTreeSet<String>,
    sections: BTreeSet<&'static str>,
}

type Place = (usize, usize, usize);

impl Builder {
    fn new(track: &Track) -> Self {
        let timeline = Timeline {
            name: track.name.to_string(),
            part: track.part,
            dropped: 0,
            first_frame: 0,
            lanes: Vec::new(),
            marks: Vec::new(),
            values: Vec::new(),
            outlines: Vec::new(),
        };
        let mut builder = Self {
            timeline,
            lanes: BTreeMap::new(),
            rows: BTreeMap::new(),
            free_rows: BTreeSet::new(),
            open: BTreeMap::new(),
            paths: BTreeSet::new(),
            sections: BTreeSet::new(),
        };
        if let Part::Mind { lanes, .. } = track.part {
            ["states"].into_iter().chain(lanes()).for_each(|lane| _ = builder.lane(lane));
        }
        builder
    }

    fn build(
        mut self,
        track: &Track,
        last: u64,
        frame_of: &mut impl FnMut(Timestamp) -> u64,
    ) -> Timeline {
        let (dropped, entries) = track.read(&mut Cursor::default());
        self.timeline.dropped = dropped;
        let (mut entries, mut latest) = (entries.peekable(), None);
        while let Some((stamp, event)) = entries.next() {
            // Parts that think on several threads may read the clock in either order.
            let frame = frame_of(stamp).max(latest.unwrap_or(0));
            if latest.replace(frame).is_none() {
                self.timeline.first_frame = frame;
            }
            // A part that is dropped for good still shows in its last frame.
            let is_final = matches!(event, TraceEvent::Closed) && entries.peek().is_none();
            self.add(frame + u64::from(is_final), event);
        }
        self.end_all(last + 1);
        for ((lane, ..), row) in self.rows {
            self.timeline.lanes[lane].rows.push(row);
        }
        self.timeline
    }

    fn add(&mut self, frame: u64, event: &TraceEvent) {
        match event {
            TraceEvent::Begin(id, span) => self.begin(*id, span, frame),
            TraceEvent::End(id, ending) => self.end(*id, *ending, frame),
            TraceEvent::Mark(mark) => self.timeline.marks.push((frame, mark.clone())),
            TraceEvent::Value(path, value) => {
                self.paths.insert(path.clone());
                self.timeline.values.push((frame, path.clone(), value.clone()));
            }
            TraceEvent::Outline(section, rows) => {
                self.sections.insert(section);
                self.timeline.outlines.push((frame, section, rows.clone()));
            }
            TraceEvent::Closed => {
                self.end_all(frame);
                let Timeline { values, outlines, .. } = &mut self.timeline;
                values.extend(
                    std::mem::take(&mut self.paths)
                        .into_iter()
                        .map(|it| (frame, it, FieldValue::Unlisted)),
                );
                outlines
                    .extend(self.sections.iter().map(|&section| (frame, section, Arc::default())));
            }
        }
    }

    fn lane(&mut self, name: &str) -> usize {
        if let Some(&known) = self.lanes.get(name) {
            return known;
        }
        self.lanes.insert(name.to_owned(), self.timeline.lanes.len());
        self.timeline.lanes.push(Lane { name: name.to_owned(), rows: Vec::new() });
        self.timeline.lanes.len() - 1
    }

    fn begin(&mut self, id: SpanId, span: &Span, frame: u64) {
        let (lane, depth) = (self.lane(&span.lane), span.depth);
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
