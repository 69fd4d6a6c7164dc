//! What a mind keeps by name for its composites, so that it outlasts their running copies.

use std::collections::BTreeMap;
use std::time::Duration;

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
}

impl Ledger {
    pub(in crate::mind) const EMPTY: &Self =
        &Self { cooldowns: BTreeMap::new(), places: BTreeMap::new(), variables: Variables::EMPTY };

    pub(in crate::mind) fn is_empty(&self) -> bool {
        self.cooldowns.is_empty()
            && self.variables.scopes.is_empty()
            && self.places.values().all(Option::is_none)
    }

    /// Not derived, since that would be inlined and compiled again in each game.
    pub(in crate::mind) fn duplicate(&self) -> Self {
        self.clone()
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
