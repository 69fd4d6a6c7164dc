//! What a mind keeps by name for its composites, so that it outlasts their running copies.

use std::collections::BTreeMap;
use std::time::Duration;

use super::claims::{Claimant, Claims, OpenClaim};
use super::ties::{NamedTarget, Ties};
use super::variables::Variables;
use crate::save::SharedText;
use crate::time::{Moment, Nanos};

#[derive(Clone)]
pub(crate) struct Ledger {
    /// When each last started.
    pub(in crate::mind) cooldowns: BTreeMap<String, Nanos>,
    /// The mark of the step at which a node stands. A name stays when its place is cleared, so that
    /// keeping the next allocates nothing.
    pub(in crate::mind) places: BTreeMap<String, Option<SharedText>>,
    pub(crate) variables: Variables,
    pub(crate) ties: Option<Box<Ties>>,
}

impl Ledger {
    pub(in crate::mind) const EMPTY: &Self = &Self {
        cooldowns: BTreeMap::new(),
        places: BTreeMap::new(),
        variables: Variables::EMPTY,
        ties: None,
    };

    pub(in crate::mind) fn is_empty(&self) -> bool {
        self.cooldowns.is_empty()
            && self.variables.scopes.is_empty()
            && self.ties_to_save().is_none()
            && self.places.values().all(Option::is_none)
    }

    /// Not derived, since that would be inlined and compiled again in each game.
    pub(in crate::mind) fn duplicate(&self) -> Self {
        self.clone()
    }

    pub(in crate::mind) fn ties_to_save(&self) -> Option<&Ties> {
        self.ties.as_deref().filter(|ties| !ties.is_empty())
    }

    pub(crate) fn ties_mut(&mut self) -> &mut Ties {
        self.ties.get_or_insert_default()
    }

    /// Clears the alarm if it is due, and says whether it was.
    pub(in crate::mind) fn take_alarm(&mut self, now: Moment) -> bool {
        self.ties.as_mut().is_some_and(|ties| ties.alarm.take_if(|at| *at <= now.0).is_some())
    }

    /// When a claim's time next runs out, or the alarm rings.
    pub(in crate::mind) fn first_deadline(&self) -> Option<Nanos> {
        self.ties.as_ref()?.first_deadline()
    }

    pub(crate) fn claims(&self) -> Option<&Claims> {
        Some(&self.ties.as_ref()?.claims)
    }

    pub(crate) fn claim(&self, holder: Claimant) -> Option<&OpenClaim> {
        self.claims()?.of(holder)
    }

    /// The holder of the claim at `position`, oldest first.
    pub(in crate::mind) fn claimant(&self, position: usize) -> Option<Claimant> {
        Some(self.claims()?.open.get(position)?.holder)
    }

    /// The first `count` targets that are lent, innermost first.
    pub(crate) fn targets(&self, count: u8) -> impl Iterator<Item = &NamedTarget> {
        let lent = self.ties.as_ref().map_or(&[][..], |ties| &ties.lent);
        lent.iter().take(count.into()).rev()
    }

    pub(crate) fn cooldown_start(&self, name: &str) -> Option<Moment> {
        self.cooldowns.get(name).copied().map(Moment)
    }

    pub(crate) fn since_cooldown(&self, name: &str, now: Moment) -> Option<Duration> {
        Some((now - self.cooldown_start(name)?).into())
    }

    pub(crate) fn is_cooling(&self, name: &str, time: Duration, now: Moment) -> bool {
        self.since_cooldown(name, now).is_some_and(|since| since < time)
    }

    pub(crate) fn start_cooldown(&mut self, name: &str, now: Moment) {
        set(&mut self.cooldowns, name, now.0);
    }

    pub(crate) fn clear_cooldown(&mut self, name: &str) {
        self.cooldowns.remove(name);
    }

    pub(crate) fn place(&self, name: &str) -> Option<&SharedText> {
        self.places.get(name)?.as_ref()
    }

    pub(crate) fn keep_place(&mut self, name: &str, mark: Option<SharedText>) {
        set(&mut self.places, name, mark);
    }
}

fn set<T>(map: &mut BTreeMap<String, T>, name: &str, value: T) {
    match map.get_mut(name) {
        Some(known) => *known = value,
        None => _ = map.insert(name.to_owned(), value),
    }
}
