//! The bounded history of one part.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::entry::Text;
use super::recorder::Clock;
use super::{Ending, Mark, MarkKind, Span, SpanId, Stamp, What};
use crate::time::Nanos;

#[derive(Clone, Copy)]
pub(crate) enum Part {
    Mind { address: u64, lanes: fn() -> Vec<&'static str> },
    Scene,
    Triggers,
    Schedule,
}

impl Part {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Mind { .. } => "mind",
            Self::Scene => "scene",
            Self::Triggers => "triggers",
            Self::Schedule => "schedule",
        }
    }
}

pub(crate) struct Track {
    pub(crate) name: String,
    pub(crate) part: Part,
    pub(crate) dropped: u64,
    /// The latest moment that its part's own clock has shown.
    pub(crate) latest: Nanos,
    /// How many tracks had closed before this one last did.
    pub(super) closed_after: u64,
    capacity: usize,
    entries: VecDeque<(Stamp, What)>,
    /// The dropped entries that still hold at the first one kept.
    lasting: BTreeMap<Subject, What>,
    spans: u64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Span(SpanId),
    Value(String),
    Outline(&'static str),
}

impl Track {
    pub(super) fn new(name: String, part: Part, capacity: usize) -> Self {
        let (dropped, latest, closed_after, entries, lasting, spans) = Default::default();
        Self { name, part, dropped, latest, closed_after, capacity, entries, lasting, spans }
    }

    pub(super) fn is_for(&self, part: Part, name: &str) -> bool {
        self.name == name && self.part.word() == part.word()
    }

    /// A whole story, oldest first, as if the recording had started at the first entry kept.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (Stamp, &What)> {
        let start = self.entries.front().map(|&(stamp, _)| stamp).unwrap_or_default();
        let lasting = self.lasting.values().map(move |what| (start, what));
        lasting.chain(self.entries.iter().map(|(stamp, what)| (*stamp, what)))
    }

    fn push(&mut self, stamp: Stamp, what: What) {
        if self.entries.len() == self.capacity
            && let Some((_, oldest)) = self.entries.pop_front()
        {
            self.dropped += 1;
            self.keep_if_lasting(oldest);
        }
        self.entries.push_back((stamp, what));
    }

    fn keep_if_lasting(&mut self, mut what: What) {
        let (subject, lasts) = match &mut what {
            What::Begin(id, span) => {
                span.detail += " (began earlier)";
                (Subject::Span(*id), true)
            }
            What::End(id, _) => (Subject::Span(*id), false),
            What::Value(path, value) => (Subject::Value(path.clone()), value.text().is_some()),
            What::Outline(section, _) => (Subject::Outline(section), true),
            What::Mark(_) => return,
            What::Closed => return self.lasting.clear(),
        };
        if lasts {
            self.lasting.insert(subject, what)
        } else {
            self.lasting.remove(&subject)
        };
    }
}

/// A part's end of its track.
pub(crate) struct Tape {
    track: Arc<Mutex<Track>>,
    clock: Arc<Clock>,
    /// It stamps the entries until the host starts a frame.
    own_clock: Nanos,
    /// How far restores have put the part's clock back. A timeline only goes forwards.
    rewound: Nanos,
}

impl Tape {
    pub(super) fn new(track: Arc<Mutex<Track>>, clock: Arc<Clock>, now: Nanos) -> Self {
        let own_clock = lock(&track).latest;
        let mut tape = Self { track, clock, own_clock, rewound: Nanos::ZERO };
        tape.set_own_clock(now);
        tape
    }

    pub(crate) fn set_own_clock(&mut self, now: Nanos) {
        self.rewound = self.rewound.max(self.own_clock - now);
        self.own_clock = now + self.rewound;
        lock(&self.track).latest = self.own_clock;
    }

    pub(crate) fn set_address(&self, new: u64) {
        if let Part::Mind { address, .. } = &mut lock(&self.track).part {
            *address = new;
        }
    }

    /// Says that the last change of state has led to none.
    pub(crate) fn cut_change_short(&self) {
        for (_, what) in lock(&self.track).entries.iter_mut().rev() {
            if let What::Mark(Mark { kind: MarkKind::Change(transition), .. }) = what {
                transition.to = None;
                break;
            }
        }
    }

    pub(crate) fn write(&self, what: What) {
        let shared = self.clock.read();
        let stamp =
            if shared.frame == 0 { Stamp { frame: 0, time: self.own_clock } } else { shared };
        lock(&self.track).push(stamp, what);
    }

    pub(crate) fn begin(
        &self,
        lane: impl Into<Text>,
        depth: usize,
        name: impl Into<Text>,
        detail: String,
    ) -> SpanId {
        let mut track = lock(&self.track);
        track.spans += 1;
        let id = SpanId(track.spans);
        drop(track);
        self.write(What::Begin(id, Span { lane: lane.into(), depth, name: name.into(), detail }));
        id
    }

    pub(crate) fn end(&self, span: SpanId, ending: Ending) {
        self.write(What::End(span, ending));
    }

    pub(crate) fn mark(&self, kind: MarkKind, name: impl Into<Text>, detail: String) {
        self.write(What::Mark(Mark { kind, name: name.into(), detail }));
    }
}

impl Drop for Tape {
    fn drop(&mut self) {
        self.write(What::Closed);
        lock(&self.track).closed_after = self.clock.count_closing();
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
