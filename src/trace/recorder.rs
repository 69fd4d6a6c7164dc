//! What a game holds to record its parts.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::tracks::Tracks;
use super::{Part, TextCache, Timestamp, Track, TrackWriter, lock};
use crate::time::Nanos;

const DEFAULT_CAPACITY: usize = 1 << 14;

/// Keeps the recent history of the parts that are given to it, each on a track of its own.
///
/// Start one with [`Mind::record`](crate::Mind::record), or the `record` of a crowd, a scene,
/// triggers or a schedule. A clone is the same recorder. Recording changes no result and no digest,
/// and is neither saved nor cloned with a part.
#[derive(Clone)]
pub struct Recorder(Arc<Shared>);

#[derive(Default)]
pub(super) struct Shared {
    capacity: usize,
    /// The host's frame, and its time in nanoseconds.
    frame: AtomicU64,
    time: AtomicU64,
    pub(super) tracks: Mutex<Tracks>,
    pub(super) texts: TextCache,
}

impl Shared {
    pub(super) fn now(&self) -> Timestamp {
        let time = Nanos::saturating(self.time.load(Relaxed).into());
        Timestamp { frame: self.frame.load(Relaxed), time }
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
        Self(Arc::new(Shared { capacity: entries.max(1), ..Shared::default() }))
    }

    /// Starts the next frame, `dt` after the last. Call it before each frame's updates, so that all
    /// tracks share one timeline. If it is never called, each part is placed by its own clock.
    pub fn next_frame(&self, dt: Duration) {
        let Shared { frame, time, .. } = &*self.0;
        frame.fetch_add(1, Relaxed);
        time.store((self.now().time + dt.into()).count(), Relaxed);
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.0.now()
    }

    /// A track to write on. It goes on with one of that name whose part is gone, as after a restore.
    pub(crate) fn open(&self, part: Part, name: &str, own_clock: Nanos) -> TrackWriter {
        let track = lock(&self.0.tracks).open(part, name, self.0.capacity);
        TrackWriter::new(track, Arc::clone(&self.0), own_clock)
    }

    /// Visits each track, in the order opened. It returns how many entries there have been in
    /// tracks that the recorder holds no longer.
    pub(crate) fn for_each_track(&self, mut visit: impl FnMut(&Track)) -> u64 {
        let tracks = lock(&self.0.tracks);
        tracks.all.values().for_each(|track| visit(&lock(track)));
        tracks.removed_entries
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
