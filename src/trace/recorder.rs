//! What a game holds to record its parts.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::track::lock;
use super::{Part, Stamp, Tape, Track};
use crate::time::Nanos;

const DEFAULT_CAPACITY: usize = 1 << 14;
/// Agents come and go for as long as a game runs.
const MAX_CLOSED_TRACKS: usize = 256;

/// Keeps the recent history of the parts that are given to it, each on a track of its own.
///
/// Start one with [`Mind::record`](crate::Mind::record), or the `record` of a crowd, a scene,
/// triggers or a schedule. A clone is the same recorder. Recording changes no result and no digest,
/// and is neither saved nor cloned with a part.
#[derive(Clone)]
pub struct Recorder(Arc<Shared>);

struct Shared {
    capacity: usize,
    clock: Arc<Clock>,
    tracks: Mutex<Vec<Arc<Mutex<Track>>>>,
}

#[derive(Default)]
pub(super) struct Clock {
    frame: AtomicU64,
    time: AtomicU64,
    closings: AtomicU64,
}

impl Clock {
    pub(super) fn count_closing(&self) -> u64 {
        self.closings.fetch_add(1, Relaxed)
    }

    pub(super) fn read(&self) -> Stamp {
        let time = Nanos::saturating(self.time.load(Relaxed).into());
        Stamp { frame: self.frame.load(Relaxed), time }
    }
}

impl Recorder {
    /// A recorder that keeps the last 16,384 entries of each track.
    pub fn new() -> Self {
        Self::with_capacity(DEFAULT_CAPACITY)
    }

    /// A recorder that keeps the last `entries` of each track, and at least one. Each new track
    /// pushes out those of parts that are gone, but for the last 255 to go.
    pub fn with_capacity(entries: usize) -> Self {
        let (clock, tracks) = Default::default();
        Self(Arc::new(Shared { capacity: entries.max(1), clock, tracks }))
    }

    /// Starts the next frame, `dt` after the last. Call it before each frame's updates, so that all
    /// tracks share one timeline. If it is never called, each part is placed by its own clock.
    pub fn next_frame(&self, dt: Duration) {
        let Clock { frame, time, .. } = &*self.0.clock;
        frame.fetch_add(1, Relaxed);
        time.store((self.now().time + dt.into()).count(), Relaxed);
    }

    pub(crate) fn now(&self) -> Stamp {
        self.0.clock.read()
    }

    /// A track to write on. It goes on with one of that name whose part is gone, as after a restore.
    pub(crate) fn open(&self, part: Part, name: String, own_clock: Nanos) -> Tape {
        let mut tracks = lock(&self.0.tracks);
        let is_closed = |track: &Arc<Mutex<Track>>| Arc::strong_count(track) == 1;
        let mut closed = tracks.iter().filter(|track| is_closed(track));
        let track = closed.find(|track| lock(track).is_for(part, &name)).cloned();
        let track = track.unwrap_or_else(|| {
            let closing =
                |track: &Arc<Mutex<Track>>| is_closed(track).then(|| lock(track).closed_after);
            let closings = BTreeSet::from_iter(tracks.iter().filter_map(closing));
            if let Some(&oldest_kept) = closings.iter().nth_back(MAX_CLOSED_TRACKS - 2) {
                tracks.retain(|track| closing(track).is_none_or(|closing| closing >= oldest_kept));
            }
            let track = Arc::new(Mutex::new(Track::new(name, part, self.0.capacity)));
            Arc::clone(tracks.push_mut(track))
        });
        lock(&track).part = part;
        Tape::new(track, Arc::clone(&self.0.clock), own_clock)
    }

    /// Each track in turn, in the order opened.
    pub(crate) fn map_tracks<T>(&self, mut visit: impl FnMut(&Track) -> T) -> Vec<T> {
        lock(&self.0.tracks).iter().map(|track| visit(&lock(track))).collect()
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
            .field("tracks", &lock(&self.0.tracks).len())
            .finish_non_exhaustive()
    }
}
