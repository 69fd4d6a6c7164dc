//! An agent, outside a crowd and in one.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize};

use super::control::{Group, Groups};
use super::pace::Pace;
use crate::time::{Nanos, Speed};
use crate::{Address, Game, Mail, Mind};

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
        Self {
            mind,
            body,
            interval: Nanos::ZERO,
            settings: Settings::default(),
            owed: Nanos::ZERO,
            urgent: false,
            mail: Vec::new(),
        }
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

    /// Its mind, to change. Ids in its memory mean nothing in another crowd: see
    /// [`insert_together`](super::Crowd::insert_together).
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

/// An agent as a crowd holds it.
pub(super) struct Member<G: Game, B> {
    pub(super) pace: Pace,
    pub(super) mind: Mind<G>,
    pub(super) body: B,
    pub(super) settings: Option<Box<Settings>>,
}

impl<G: Game, B> Member<G, B> {
    #[inline]
    pub(super) fn id(&self) -> Address {
        self.mind.address()
    }

    pub(super) fn own_speed(&self) -> Speed {
        self.settings.as_ref().map(|settings| settings.speed).unwrap_or_default()
    }

    pub(super) fn groups(&self) -> &[Group] {
        self.settings.as_ref().map_or(&[], |settings| &settings.groups)
    }

    /// Takes up the speed that its settings and its groups now give it.
    pub(super) fn follow(&mut self, groups: &Groups, now: Nanos) {
        let Speed { paused, scale } = groups.combined(self.own_speed(), self.groups());
        self.pace.catch_up(&mut self.mind, now);
        (self.pace.paused, self.pace.scale) = (paused || self.pace.is_set_aside, scale);
    }

    pub(super) fn set_interval(&mut self, interval: Nanos, now: Nanos) {
        self.pace.catch_up(&mut self.mind, now);
        self.pace.set_interval(interval, self.mind.address(), now);
    }

    pub(super) fn receive(&mut self, event: G::Event, is_urgent: bool, now: Nanos) {
        self.pace.catch_up(&mut self.mind, now);
        self.pace.urgent |= is_urgent;
        self.mind.send(event);
    }
}

impl<G: Game, B: Clone> Clone for Member<G, B> {
    fn clone(&self) -> Self {
        let Self { pace, mind, body, settings } = self;
        Self { pace: *pace, mind: mind.clone(), body: body.clone(), settings: settings.clone() }
    }
}

/// What no think reads, kept out of its way.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Settings {
    pub(super) speed: Speed,
    /// Sorted, so that scales multiply in a fixed order.
    #[serde(deserialize_with = "sorted")]
    pub(super) groups: Vec<Group>,
}

fn sorted<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Group>, D::Error> {
    BTreeSet::deserialize(deserializer).map(Vec::from_iter)
}

impl Settings {
    pub(super) fn boxed(self) -> Option<Box<Self>> {
        (self != Self::default()).then(|| Box::new(self))
    }

    pub(super) fn join(&mut self, group: Group) {
        if let Err(position) = self.groups.binary_search(&group) {
            self.groups.insert(position, group);
        }
    }
}
