//! What a game holds to record its parts, and what each part holds to write on its track.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::{
    Ending, Mark, MarkKind, Part, Shape, Span, SpanId, Text, TextCache, Timestamp, TraceEvent,
    Track, TrackId, lock,
};
use crate::time::Nanos;

const DEFAULT_CAPACITY: usize = 1 << 14;
/// Agents come and go for as long as a game runs, so each new track pushes out all but this many
/// of those that are closed.
const MOST_CLOSED: usize = 255;

/// Keeps the recent history of the parts that are given to it, each on a track of its own.
///
/// Start one with [`Mind::record`](crate::Mind::record), or the `record` of a crowd, a scene,
/// triggers or a schedule. A clone is the same recorder. Recording changes no result and no digest,
/// and is neither saved nor cloned with a part.
#[derive(Clone)]
pub struct Recorder(Arc<Shared>);

#[derive(Default)]
struct Shared {
    capacity: usize,
    /// The live debugger counts its frames, and tells agents apart by their addresses.
    is_debuggers: bool,
    /// The host's frame, and its time in nanoseconds.
    frame: AtomicU64,
    time: AtomicU64,
    tracks: Mutex<Tracks>,
    texts: TextCache,
    backdrop: Mutex<Arc<[Shape]>>,
}

impl Recorder {
    /// A recorder that keeps the last 16,384 entries of each track.
    pub fn new() -> Self {
        Self::with_capacity(DEFAULT_CAPACITY)
    }

    /// A recorder that keeps the last `entries` of each track, and at least one. Each new track
    /// pushes out those of parts that are gone, but for the last 255 to go.
    pub fn with_capacity(entries: usize) -> Self {
        Self(Arc::new(Shared { capacity: entries.max(1), ..Shared::default() }))
    }

    #[cfg(feature = "live")]
    pub(crate) fn for_debugger() -> Self {
        Self(Arc::new(Shared {
            capacity: DEFAULT_CAPACITY,
            is_debuggers: true,
            ..Shared::default()
        }))
    }

    /// Starts the next frame, `dt` after the last. Call it before each frame's updates, so that all
    /// tracks share one timeline. If it is never called, each part is placed by its own clock.
    ///
    /// The live debugger counts frames itself, so on its recorder this does nothing.
    pub fn next_frame(&self, dt: Duration) {
        let Shared { frame, time, is_debuggers: false, .. } = &*self.0 else { return };
        frame.fetch_add(1, Relaxed);
        time.store((self.now().time + dt.into()).count(), Relaxed);
    }

    /// Moves on to the game's own frame and time, as after loading a save, so that the recording counts as the game
    /// does. Call it before anything is recorded. A timeline only goes forwards, so an earlier frame changes nothing.
    pub fn skip_to(&self, frame: u64, time: Duration) {
        if frame > self.now().frame && !self.0.is_debuggers {
            self.set_now(Timestamp { frame, time: time.into() });
        }
    }

    /// Sets what the inspector's map shows beneath the agents, such as walls. The last one holds for every frame.
    pub fn set_backdrop(&self, shapes: impl IntoIterator<Item = Shape>) {
        *lock(&self.0.backdrop) = shapes.into_iter().collect();
    }

    pub(crate) fn backdrop(&self) -> Arc<[Shape]> {
        lock(&self.0.backdrop).clone()
    }

    pub(crate) fn set_now(&self, now: Timestamp) {
        self.0.frame.store(now.frame, Relaxed);
        self.0.time.store(now.time.count(), Relaxed);
    }

    /// Goes back to `now`, and forgets all that came later. No part may be writing.
    #[cfg(feature = "live")]
    pub(crate) fn cut_after(&self, now: Timestamp) {
        self.set_now(now);
        lock(&self.0.tracks).all.values().for_each(|track| lock(track).cut_after(now));
    }

    pub(crate) fn now(&self) -> Timestamp {
        let time = Nanos::saturating(self.0.time.load(Relaxed).into());
        Timestamp { frame: self.0.frame.load(Relaxed), time }
    }

    /// A track to write on. It goes on with one of that name whose part is gone, as after a restore.
    pub(crate) fn open(&self, part: Part, name: &str, now: Nanos) -> TrackWriter {
        let track = lock(&self.0.tracks).open(part, name, &self.0);
        let own_clock = lock(&track).latest;
        let mut writer =
            TrackWriter { track, recorder: self.clone(), own_clock, rewound: Nanos::ZERO };
        writer.set_own_clock(now);
        writer
    }

    /// Visits each track, in the order opened. It returns how many entries there have been in
    /// tracks that the recorder holds no longer.
    pub(crate) fn for_each_track(&self, mut visit: impl FnMut(&Track)) -> u64 {
        // The list is let go of first, so that a game waits for a reader on another thread for one track at most.
        let (tracks, removed_entries) = {
            let tracks = lock(&self.0.tracks);
            (Vec::from_iter(tracks.all.values().cloned()), tracks.removed_entries)
        };
        tracks.iter().for_each(|track| visit(&lock(track)));
        removed_entries
    }
}

impl Default for Recorder {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder")
            .field("frame", &self.now().frame)
            .field("tracks", &lock(&self.0.tracks).all.len())
            .finish_non_exhaustive()
    }
}

/// All the tracks of a recorder, indexed so that opening or closing one looks at no other.
#[derive(Default)]
struct Tracks {
    /// In the order in which they were first opened.
    all: BTreeMap<TrackId, Arc<Mutex<Track>>>,
    /// How many entries had been written to the tracks that have been pushed out.
    removed_entries: u64,
    /// The closed tracks, and the place of each in `closed_in_order`.
    closed_by_name: BTreeMap<Key, u64>,
    closed_in_order: BTreeMap<u64, Key>,
    /// Numbers both new tracks and closings.
    counter: u64,
}

/// A track's name and its kind of part. Several may share those, so its id follows.
type Key = (Arc<str>, &'static str, TrackId);

impl Tracks {
    /// A closed track with this name and kind of part, or else a new one. Of namesakes it is the one that had this
    /// address, or else, but for a debugger, the first.
    fn open(&mut self, part: Part, name: &str, shared: &Shared) -> Arc<Mutex<Track>> {
        let name = Arc::<str>::from(name);
        let key = |id| (Arc::clone(&name), part.word(), TrackId(id));
        let mut namesakes =
            self.closed_by_name.range(key(0)..=key(u64::MAX)).map(|((.., id), _)| *id);
        let is_same = |id: &TrackId| lock(&self.all[id]).part.address() == part.address();
        if let Some(id) = namesakes
            .clone()
            .take(MOST_CLOSED)
            .find(is_same)
            .or(namesakes.next().filter(|_| !shared.is_debuggers))
            && let Some(place) = self.closed_by_name.remove(&key(id.0))
        {
            self.closed_in_order.remove(&place);
            let track = Arc::clone(&self.all[&id]);
            lock(&track).part = part;
            return track;
        }
        while self.closed_in_order.len() > MOST_CLOSED
            && let Some((_, oldest)) = self.closed_in_order.pop_first()
        {
            self.closed_by_name.remove(&oldest);
            self.removed_entries += self.all.remove(&oldest.2).map_or(0, |it| lock(&it).written());
        }
        self.counter += 1;
        let id = TrackId(self.counter);
        let track = Arc::new(Mutex::new(Track::new(id, name, part, shared.capacity)));
        self.all.insert(id, Arc::clone(&track));
        track
    }

    fn close(&mut self, track: &Track) {
        let key = (Arc::clone(&track.name), track.part.word(), track.id);
        self.counter += 1;
        self.closed_by_name.insert(key.clone(), self.counter);
        self.closed_in_order.insert(self.counter, key);
    }
}

/// Adds entries to one track, and closes it when dropped.
pub(crate) struct TrackWriter {
    track: Arc<Mutex<Track>>,
    recorder: Recorder,
    /// It stamps the entries until the host starts a frame.
    own_clock: Nanos,
    /// How far restores have put the part's clock back. A timeline only goes forwards.
    rewound: Nanos,
}

impl TrackWriter {
    #[cfg(feature = "live")]
    pub(crate) fn is_on(&self, recorder: &Recorder) -> bool {
        Arc::ptr_eq(&self.recorder.0, &recorder.0)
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
        &self.recorder.0.texts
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
        self.write(TraceEvent::End(span, ending, Text::default()));
    }

    pub(crate) fn mark(&self, kind: MarkKind, name: impl Into<Text>, detail: impl Into<Text>) {
        self.write(TraceEvent::Mark(Mark { kind, name: name.into(), detail: detail.into() }));
    }

    pub(crate) fn now(&self) -> Timestamp {
        let shared = self.recorder.now();
        if shared.frame == 0 { Timestamp { frame: 0, time: self.own_clock } } else { shared }
    }
}

impl Drop for TrackWriter {
    fn drop(&mut self) {
        self.write(TraceEvent::Closed);
        // Whoever holds both locks takes them in this order.
        let mut tracks = lock(&self.recorder.0.tracks);
        tracks.close(&lock(&self.track));
    }
}
