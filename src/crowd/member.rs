//! An agent as a crowd holds it.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize};

use super::Group;
use super::group::Groups;
use super::pace::Pace;
use crate::time::{Nanos, Speed};
use crate::{Address, Game, Mind};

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
