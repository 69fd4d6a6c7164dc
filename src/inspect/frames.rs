//! The frame that each entry is shown in.

use std::collections::{BTreeMap, BTreeSet};

use crate::Recorder;
use crate::time::Nanos;
use crate::trace::{Cursor, Timestamp, TraceEvent};

pub(super) struct Frames {
    /// With no frames from the host, each moment at which something happened is one.
    moments: Option<Vec<Nanos>>,
    /// The time of each frame that has been asked about, and of the last.
    pub(super) times: BTreeMap<u64, Nanos>,
    pub(super) last: u64,
}

impl Frames {
    pub(super) fn of(recorder: &Recorder) -> Self {
        if recorder.now().frame > 0 {
            return Self::up_to(recorder.now());
        }
        let mut moments = BTreeSet::new();
        recorder.for_each_track(|track| {
            let entries = track.read(&mut Cursor::default()).1;
            let shown = entries.filter(|(_, event)| !matches!(event, TraceEvent::Clock(_)));
            moments.extend(shown.map(|(stamp, _)| stamp.time));
            // The frame after its last must be no later in time, or what it had open would last until then.
            moments.extend([track.latest, track.latest + Nanos::saturating(1)]);
        });
        let mut times = BTreeMap::from_iter((0..).zip(moments.iter().copied()));
        times.entry(0).or_insert(Nanos::ZERO);
        Self { last: times.len() as u64 - 1, moments: Some(Vec::from_iter(moments)), times }
    }

    /// For a host that counts frames.
    pub(super) fn up_to(now: Timestamp) -> Self {
        Self { moments: None, times: BTreeMap::from([(now.frame, now.time)]), last: now.frame }
    }

    pub(super) fn number(&mut self, stamp: Timestamp) -> u64 {
        if let Some(moments) = &self.moments {
            return moments.partition_point(|&moment| moment < stamp.time) as u64;
        }
        // Before the first frame, an entry has its part's own time, which may be far ahead.
        self.times.insert(stamp.frame, if stamp.frame == 0 { Nanos::ZERO } else { stamp.time });
        stamp.frame
    }
}
