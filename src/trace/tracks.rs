//! All the tracks of a recorder, indexed so that opening or closing one looks at no other.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::{Part, Track, TrackId, lock};

/// Agents come and go for as long as a game runs, so each new track pushes out all but this many
/// of those that are closed.
const MOST_CLOSED: usize = 255;

#[derive(Default)]
pub(super) struct Tracks {
    /// In the order in which they were first opened.
    pub(super) all: BTreeMap<TrackId, Arc<Mutex<Track>>>,
    /// How many entries had been written to the tracks that have been pushed out.
    pub(super) removed_entries: u64,
    /// The closed tracks, and the place of each in `closed_in_order`.
    closed_by_name: BTreeMap<Key, u64>,
    closed_in_order: BTreeMap<u64, Key>,
    /// Numbers both new tracks and closings.
    counter: u64,
}

/// A track's name and its kind of part. Several may share those, so its id follows.
type Key = (Arc<str>, &'static str, TrackId);

impl Tracks {
    /// The first closed track with this name and kind of part, or else a new one.
    pub(super) fn open(&mut self, part: Part, name: &str, capacity: usize) -> Arc<Mutex<Track>> {
        let name = Arc::<str>::from(name);
        let key = |id| (Arc::clone(&name), part.word(), TrackId(id));
        if let Some((key, &place)) = self.closed_by_name.range(key(0)..=key(u64::MAX)).next() {
            let track = Arc::clone(&self.all[&key.2]);
            lock(&track).part = part;
            self.forget_closed(place);
            return track;
        }
        while self.closed_in_order.len() > MOST_CLOSED {
            self.remove_oldest_closed();
        }
        self.counter += 1;
        let id = TrackId(self.counter);
        let track = Arc::new(Mutex::new(Track::new(id, name, part, capacity)));
        self.all.insert(id, Arc::clone(&track));
        track
    }

    pub(super) fn close(&mut self, track: &Track) {
        let key = (Arc::clone(&track.name), track.part.word(), track.id);
        self.counter += 1;
        self.closed_by_name.insert(key.clone(), self.counter);
        self.closed_in_order.insert(self.counter, key);
    }

    fn remove_oldest_closed(&mut self) {
        let Some((&place, &(.., id))) = self.closed_in_order.first_key_value() else { return };
        self.forget_closed(place);
        self.removed_entries += self.all.remove(&id).map_or(0, |track| lock(&track).written());
    }

    fn forget_closed(&mut self, place: u64) {
        if let Some(key) = self.closed_in_order.remove(&place) {
            self.closed_by_name.remove(&key);
        }
    }
}
