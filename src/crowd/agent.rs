//! An agent outside any crowd.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Group;
use super::member::Settings;
use crate::time::Nanos;
use crate::{Game, Mail, Mind};

/// An agent outside any crowd: one about to be spawned, or one on its way to another crowd.
///
/// It keeps its interval, pause, time scale and groups, the time that it is owed, and the mail on
/// its way to it. It can be stored with [`save`](crate::save). No time passes for it meanwhile.
pub struct Agent<G: Game, B = ()> {
    pub(super) mind: Mind<G>,
    pub(super) body: B,
    pub(super) interval: Nanos,
    pub(super) settings: Settings,
    pub(super) owed: Nanos,
    pub(super) urgent: bool,
    /// In the order of delivery, each with the delay that it has left.
    pub(super) mail: Vec<Mail<G>>,
}

impl<G: Game, B> Agent<G, B> {
    /// An agent that thinks in every update, and is in no group.
    pub fn new(mind: Mind<G>, body: B) -> Self {
        let (interval, settings, owed, urgent, mail) = Default::default();
        Self { mind, body, interval, settings, owed, urgent, mail }
    }

    /// Sets its think interval: see [`Crowd::set_interval`](super::Crowd::set_interval).
    #[must_use]
    pub fn with_interval(mut self, interval: Duration) -> Self {
        self.interval = interval.into();
        self
    }

    /// Puts it in a group: see [`Crowd::join`](super::Crowd::join).
    #[must_use]
    pub fn with_group(mut self, group: Group) -> Self {
        self.settings.join(group);
        self
    }

    /// Takes it out of its groups, whose numbers may mean something else in another crowd.
    #[must_use]
    pub fn without_groups(mut self) -> Self {
        self.settings.groups.clear();
        self
    }

    /// The groups that it is in.
    pub fn groups(&self) -> &[Group] {
        &self.settings.groups
    }

    /// Its mind, whose address is the id that it had in its last crowd.
    pub fn mind(&self) -> &Mind<G> {
        &self.mind
    }

    /// Its mind, to change. Ids in its memory mean nothing in another crowd, so map them here.
    pub fn mind_mut(&mut self) -> &mut Mind<G> {
        &mut self.mind
    }

    /// Its body.
    pub fn body(&self) -> &B {
        &self.body
    }

    /// Its body, to change.
    pub fn body_mut(&mut self) -> &mut B {
        &mut self.body
    }

    /// Its mind and its body, without the rest.
    pub fn into_parts(self) -> (Mind<G>, B) {
        (self.mind, self.body)
    }
}

impl<G: Game, B: Clone> Clone for Agent<G, B> {
    fn clone(&self) -> Self {
        Self {
            mind: self.mind.clone(),
            body: self.body.clone(),
            settings: self.settings.clone(),
            mail: self.mail.clone(),
            ..*self
        }
    }
}

impl<G: Game, B: fmt::Debug> fmt::Debug for Agent<G, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agent")
            .field("mind", &self.mind)
            .field("body", &self.body)
            .finish_non_exhaustive()
    }
}

/// These names are part of the save format. The parameters are borrowed to save and owned to load.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Agent")]
enum SavedAgent<M, B, S, L> {
    V1 { mind: M, body: B, interval: Nanos, settings: S, owed: Nanos, urgent: bool, mail: L },
}

impl<G: Game, B: Serialize> Serialize for Agent<G, B> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self { ref mind, ref body, interval, ref settings, owed, urgent, ref mail } = self;
        SavedAgent::V1 { mind, body, interval, settings, owed, urgent, mail }.serialize(serializer)
    }
}

impl<'de, G: Game, B: Deserialize<'de>> Deserialize<'de> for Agent<G, B> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let SavedAgent::V1 { mind, body, interval, settings, owed, urgent, mail } =
            SavedAgent::deserialize(deserializer)?;
        Ok(Self { mind, body, interval, settings, owed, urgent, mail })
    }
}
