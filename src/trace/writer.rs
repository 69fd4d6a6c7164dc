//! A part's end of its track.

use std::sync::{Arc, Mutex};

use super::recorder::Shared;
use super::{
    Ending, Mark, MarkKind, Part, Span, SpanId, Text, TextCache, Timestamp, TraceEvent, Track, lock,
};
use crate::time::Nanos;

/// Adds entries to one track, and closes it when dropped.
pub(crate) struct TrackWriter {
    track: Arc<Mutex<Track>>,
    recorder: Arc<Shared>,
    /// It stamps the entries until the host starts a frame.
    own_clock: Nanos,
    /// How far restores have put the part's clock back. A timeline only goes forwards.
    rewound: Nanos,
}

impl TrackWriter {
    pub(super) fn new(track: Arc<Mutex<Track>>, recorder: Arc<Shared>, now: Nanos) -> Self {
        let own_clock = lock(&track).latest;
        let mut writer = Self { track, recorder, own_clock, rewound: Nanos::ZERO };
        writer.set_own_clock(now);
        writer
    }

    pub(crate) fn set_own_clock(&mut self, now: Nanos) {
        // Nothing reads a part's own clock once the host counts frames, so this spares a lock.
        if self.recorder.now().frame == 0 {
            self.rewound = self.rewound.max(self.own_clock - now);
            self.own_clock = now + self.rewound;
            lock(&self.track).latest = self.own_clock;
        }
    }

    pub(crate) fn set_address(&self, new: u64) {
        if let Part::Mind { address, .. } = &mut lock(&self.track).part {
            *address = new;
        }
    }

    pub(crate) fn texts(&self) -> &TextCache {
        &self.recorder.texts
    }

    /// Says that the last change of state has led to none.
    pub(crate) fn cut_change_short(&self) {
        for (_, event) in lock(&self.track).entries.iter_mut().rev() {
            if let TraceEvent::Mark(Mark { kind: MarkKind::Change(transition), .. }) = event {
                transition.to = None;
                break;
            }
        }
    }

    pub(crate) fn write(&self, event: TraceEvent) {
        lock(&self.track).push(self.now(), event);
    }

    pub(crate) fn begin(&self, span: Span) -> SpanId {
        let mut track = lock(&self.track);
        let id = SpanId(track.written());
        track.push(self.now(), TraceEvent::Begin(id, span));
        id
    }

    pub(crate) fn end(&self, span: SpanId, ending: Ending) {
        self.write(TraceEvent::End(span, ending));
    }

    pub(crate) fn mark(&self, kind: MarkKind, name: impl Into<Text>, detail: impl Into<Text>) {
        self.write(TraceEvent::Mark(Mark { kind, name: name.into(), detail: detail.into() }));
    }

    fn now(&self) -> Timestamp {
        let shared = self.recorder.now();
        if shared.frame == 0 { Timestamp { frame: 0, time: self.own_clock } } else { shared }
    }
}

impl Drop for TrackWriter {
    fn drop(&mut self) {
        self.write(TraceEvent::Closed);
        // Whoever holds both locks takes them in this order.
        let mut tracks = lock(&self.recorder.tracks);
        tracks.close(&lock(&self.track));
    }
}
