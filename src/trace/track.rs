//! The bounded history of one part.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::{SpanId, Text, Timestamp, TraceEvent};
use crate::time::Nanos;

const MOST_LASTING: usize = 4096;

#[derive(Clone, Copy)]
pub(crate) enum Part {
    Mind { address: u64, lanes: fn() -> Vec<&'static str> },
    Scene,
    Triggers,
    Schedule,
}

impl Part {
    pub(crate) fn address(self) -> Option<u64> {
        if let Self::Mind { address, .. } = self { Some(address) } else { None }
    }

    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Mind { .. } => "mind",
            Self::Scene => "scene",
            Self::Triggers => "triggers",
            Self::Schedule => "schedule",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TrackId(pub(crate) u64);

/// A reader's place in one track: how many entries lie behind it. The default is the very start.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cursor(pub(crate) u64);

pub(crate) struct Track {
    pub(crate) id: TrackId,
    pub(crate) name: Arc<str>,
    pub(crate) part: Part,
    /// The latest moment that its part's own clock has shown before the host's first frame.
    pub(crate) latest: Nanos,
    pub(super) entries: VecDeque<(Timestamp, TraceEvent)>,
    capacity: usize,
    dropped: u64,
    /// The dropped entries that still hold at the first one kept.
    lasting: BTreeMap<Subject, TraceEvent>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Span(SpanId),
    Value(String),
    Outline(&'static str),
    Detail(SpanId),
    Step((usize, u32)),
    Drawing(&'static str),
    Position,
    Clock,
}

impl Track {
    pub(super) fn new(id: TrackId, name: Arc<str>, part: Part, capacity: usize) -> Self {
        let (entries, lasting) = (VecDeque::new(), BTreeMap::new());
        Self { id, name, part, latest: Nanos::ZERO, entries, capacity, dropped: 0, lasting }
    }

    /// How many entries it has ever had.
    pub(super) fn written(&self) -> u64 {
        self.dropped + self.entries.len() as u64
    }

    /// Moves `cursor` to the end. It returns how many entries after the cursor had been dropped,
    /// and the others, oldest first.
    ///
    /// After such a gap the entries start with all that still holds, such as open spans and the
    /// fields of memory, so the reader can start afresh.
    pub(crate) fn read<'a>(
        &'a self,
        cursor: &mut Cursor,
    ) -> (u64, impl Iterator<Item = (Timestamp, &'a TraceEvent)> + use<'a>) {
        let Cursor(from) = std::mem::replace(cursor, Cursor(self.written()));
        let missed = self.dropped.saturating_sub(from);
        let start = self.entries.front().map(|&(stamp, _)| stamp).unwrap_or_default();
        let lasting = (missed > 0).then(|| self.lasting.values()).into_iter().flatten();
        let kept = self
            .entries
            .range((from.saturating_sub(self.dropped) as usize).min(self.entries.len())..);
        let kept = kept.map(|(stamp, event)| (*stamp, event));
        (missed, lasting.map(move |event| (start, event)).chain(kept))
    }

    pub(super) fn push(&mut self, stamp: Timestamp, event: TraceEvent) {
        if self.entries.len() == self.capacity
            && let Some((_, oldest)) = self.entries.pop_front()
        {
            self.dropped += 1;
            self.keep_if_lasting(oldest);
        }
        self.entries.push_back((stamp, event));
    }

    /// Forgets what has happened after `now`, and closes it there. Its part must be gone.
    #[cfg(feature = "live")]
    pub(super) fn cut_after(&mut self, now: Timestamp) {
        let kept = self.entries.partition_point(|(stamp, _)| stamp.frame <= now.frame);
        if kept < self.entries.len() {
            self.entries.truncate(kept);
            if !matches!(self.entries.back(), Some((_, TraceEvent::Closed))) {
                self.push(now, TraceEvent::Closed);
            }
            if kept == 0 {
                self.lasting.clear();
            }
        }
    }

    fn keep_if_lasting(&mut self, mut event: TraceEvent) {
        let (subject, lasts) = match &mut event {
            TraceEvent::Begin(id, span) => {
                span.detail = Text::join([span.detail.clone(), " (began earlier)".into()]);
                (Subject::Span(*id), true)
            }
            TraceEvent::End(id, ..) => {
                self.lasting.remove(&Subject::Detail(*id));
                (Subject::Span(*id), false)
            }
            TraceEvent::Detail(id, _) => (Subject::Detail(*id), true),
            // Each reload brings new trees, and nothing says when the old ones are done with.
            TraceEvent::Step(place, ..) => {
                (Subject::Step(place.key()), self.lasting.len() < MOST_LASTING)
            }
            TraceEvent::Drawing(name, shape) => (Subject::Drawing(name), shape.is_some()),
            TraceEvent::Position(_) => (Subject::Position, true),
            TraceEvent::Clock(_) => (Subject::Clock, true),
            TraceEvent::Value(path, value) => {
                (Subject::Value(path.clone()), value.text().is_some())
            }
            TraceEvent::Outline(section, _) => (Subject::Outline(section), true),
            TraceEvent::Mark(_) => return,
            TraceEvent::Closed => return self.lasting.clear(),
        };
        if lasts {
            self.lasting.insert(subject, event)
        } else {
            self.lasting.remove(&subject)
        };
    }
}
