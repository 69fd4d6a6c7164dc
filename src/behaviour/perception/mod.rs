//! What an agent knows of others: whom it has sensed, where and when, and how sure it is.

mod contact;
mod memory;
mod questions;
mod reports;
mod tasks;
mod trace;

use std::time::Duration;

pub use contact::{Contact, Detection};
pub use questions::{Aware, Awareness, Contacts, Remembers, Sensed, Staleness};
pub use reports::PerceivingGame;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
pub use tasks::{Forget, HearOf};
use trace::Trace;

use crate::Address;
use crate::save::Purpose;

/// An agent's memory of those whom it has sensed. `P` is the game's own type for a place.
///
/// Keep it in the agent's memory, name it in [`register_perception!`](crate::register_perception), and report to
/// it with [`sense`](crate::TaskContext::sense). It needs no update: awareness is worked out from the mind's clock,
/// so it builds and decays alike at any think rate.
///
/// ```
/// # use npc_mind::prelude::*;
/// # use std::time::Duration;
/// use npc_mind::behaviour::{Contact, Detection, Perception};
/// # use serde::{Deserialize, Serialize};
/// # struct Castle;
/// # impl Game for Castle { type Owner<'a> = (); type Memory = Memory; type Event = Spotted; }
///
/// #[derive(Clone, Default, Serialize, Deserialize)]
/// struct Memory { seen: Perception<[i32; 2]> }
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Spotted(Contact<[i32; 2]>);
/// npc_mind::register_perception!(Castle, seen: [i32; 2], gained = Spotted);
///
/// let mut guard = Mind::<Castle>::empty(1);
/// guard.sense("sight", [Detection::new(7, [3, 4], 1.0)]);
/// guard.think(&mut (), Duration::from_secs(1));
/// assert_eq!(guard.memory().seen.strongest(guard.now()).unwrap().place, [3, 4]);
/// ```
#[doc(alias("sensor", "sight", "hearing"))]
// The names of its fields are its keys in data files, and are part of the save format.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "P: Deserialize<'de>"))]
pub struct Perception<P> {
    build: Duration,
    decay: Duration,
    gain: f32,
    lose: f32,
    forget_after: Duration,
    capacity: u8,
    retellings: u8,
    /// In the order that they were first sensed.
    #[serde(rename = "_contacts")]
    traces: Vec<Trace<P>>,
    /// A report has changed the alertness's band, and the states have yet to be woken for that.
    #[serde(rename = "_is_roused")]
    is_roused: bool,
}

/// Why a pair of thresholds makes no [`Perception`].
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error(
    "`gain` must be at most 1, and `lose` at least 0 and below it, but they are {gain} and {lose}"
)]
pub struct PerceptionError {
    gain: f32,
    lose: f32,
}

/// Awareness builds in 1 second and decays in 5. It is gained at 0.8 and lost at 0.2. A subject is forgotten after
/// 30 seconds, 16 are kept, and hearsay is retold 8 times.
impl<P> Default for Perception<P> {
    fn default() -> Self {
        Self {
            build: Duration::from_secs(1),
            decay: Duration::from_secs(5),
            gain: 0.8,
            lose: 0.2,
            forget_after: Duration::from_secs(30),
            capacity: 16,
            retellings: 8,
            traces: Vec::new(),
            is_roused: false,
        }
    }
}

impl<P> Perception<P> {
    /// Awareness rises from 0 to 1 in `build` while a subject is sensed at strength 1, and at other strengths in
    /// proportion. Otherwise it falls from 1 to 0 in `decay`. Zero is at once, and [`Duration::MAX`] is never.
    #[must_use]
    pub fn with_times(self, build: Duration, decay: Duration) -> Self {
        Self { build, decay, ..self }
    }

    /// A subject is gained when awareness rises to `gain`, and lost when it falls to `lose`. It fails unless
    /// `0 <= lose < gain <= 1`.
    pub fn with_thresholds(self, gain: f32, lose: f32) -> Result<Self, PerceptionError> {
        if 0.0 <= lose && lose < gain && gain <= 1.0 {
            return Ok(Self { gain, lose, ..self });
        }
        Err(PerceptionError { gain, lose })
    }

    /// Forgets a subject this long after it was last sensed. [`Duration::MAX`] is never.
    #[must_use]
    pub fn forget_after(self, time: Duration) -> Self {
        Self { forget_after: time, ..self }
    }

    /// Keeps at most so many subjects.
    ///
    /// When it is full, a new subject takes the place of the least of them, if it ranks above that one. Those that
    /// are sensed now rank above the rest, and among themselves by strength. The rest rank by awareness, and then by
    /// how lately they were sensed.
    #[must_use]
    pub fn with_capacity(self, capacity: u8) -> Self {
        Self { capacity, ..self }
    }

    /// Ignores hearsay that has been passed on more than so many times.
    #[must_use]
    pub fn with_retellings(self, retellings: u8) -> Self {
        Self { retellings, ..self }
    }

    /// Takes the settings of `other`, as after a reload, and keeps its own contacts with the awareness that they have.
    pub fn retune(&mut self, other: &Self, now: Duration) {
        let mut traces = std::mem::take(&mut self.traces);
        traces.iter_mut().for_each(|trace| trace.anchor(self, now.into()));
        *self = Self { traces, is_roused: self.is_roused, ..*other };
    }
}

/// Reading it. `now` is the mind's clock.
impl<P: Clone> Perception<P> {
    /// What the agent knows of `subject`, unless it has never sensed that or has forgotten it.
    pub fn contact(&self, subject: impl Into<Address>, now: Duration) -> Option<Contact<P>> {
        let subject = subject.into();
        self.contacts(now).find(|contact| contact.subject == subject)
    }

    /// All that it remembers, in the order that it came to know of them.
    pub fn contacts(&self, now: Duration) -> impl Iterator<Item = Contact<P>> {
        let known = self.traces.iter().filter(move |trace| !trace.is_forgotten(self, now.into()));
        known.map(move |trace| trace.contact(self, now.into()))
    }

    /// The contact that it is most aware of. Of equals it is the one sensed last, and then the lowest address.
    ///
    /// It is `None` if it remembers nobody.
    pub fn strongest(&self, now: Duration) -> Option<Contact<P>> {
        self.contacts(now).min_by(|a, b| {
            b.awareness.total_cmp(&a.awareness).then((a.age, a.subject).cmp(&(b.age, b.subject)))
        })
    }
}

impl<P: Serialize> Serialize for Perception<P> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if Purpose::current() == Purpose::View {
            return to.collect_seq(self.traces.iter().map(|trace| trace.viewed(self)));
        }
        Self::serialize(self, to)
    }
}

impl<'de, P: Deserialize<'de>> Deserialize<'de> for Perception<P> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let read = Self::deserialize(from)?;
        let (gain, lose) = (read.gain, read.lose);
        read.with_thresholds(gain, lose).map_err(de::Error::custom)
    }
}
