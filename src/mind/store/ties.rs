//! What a mind keeps about the world that it shares with others: claims, targets, and when perception next changes.

use std::any::Any;
use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::claims::Claims;
use crate::kept_name::KeptName;
use crate::mind::Resource;
use crate::save::Payload;
use crate::time::{Moment, Nanos};

/// These names are part of the save format.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Ties {
    pub(crate) claims: Claims,
    /// Until when each target is ruled out. Its kind is the name of its source.
    #[serde(with = "as_list")]
    bans: BTreeMap<Resource, Nanos>,
    /// When to call `Extras::ring`.
    pub(in crate::mind) alarm: Option<Nanos>,
    /// The targets of the tasks that a hook runs within, outermost first. Only the first `TaskContext::targets`
    /// count, so what a panic leaves here is harmless.
    #[serde(skip)]
    pub(in crate::mind) lent: Vec<NamedTarget>,
}

/// Text formats take only text as the key of a map.
mod as_list {
    use super::{BTreeMap, Deserialize, Nanos, Resource};

    type Bans = BTreeMap<Resource, Nanos>;

    pub(super) fn serialize<S: serde::Serializer>(bans: &Bans, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(bans)
    }

    pub(super) fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Bans, D::Error> {
        Vec::deserialize(from).map(Bans::from_iter)
    }
}

/// A value that a task has chosen, or is rating.
pub(crate) trait Target: Send + Sync {
    fn as_any(&self) -> &dyn Any;
    #[cfg_attr(not(feature = "data"), allow(dead_code, reason = "only expressions read it"))]
    fn fields(&self) -> &dyn Payload;
}

/// A target, with what data files call it.
pub(crate) struct NamedTarget {
    pub(crate) name: KeptName,
    /// The wrapper keeps the auto traits that `Facts` was released with.
    pub(crate) value: AssertUnwindSafe<Arc<dyn Target>>,
}

impl NamedTarget {
    pub(crate) fn new(name: KeptName, value: Arc<dyn Target>) -> Self {
        Self { name, value: AssertUnwindSafe(value) }
    }
}

impl Clone for NamedTarget {
    fn clone(&self) -> Self {
        Self::new(self.name.clone(), self.value.0.clone())
    }
}

impl Ties {
    pub(super) fn is_empty(&self) -> bool {
        self.claims == Claims::default() && self.bans.is_empty() && self.alarm.is_none()
    }

    pub(in crate::mind) fn first_deadline(&self) -> Option<Nanos> {
        self.claims.first_deadline().into_iter().chain(self.alarm).min()
    }

    pub(crate) fn is_banned(&self, target: &Resource, now: Moment) -> bool {
        self.bans.get(target).is_some_and(|&until| now.0 < until)
    }

    pub(crate) fn ban(&mut self, target: Resource, now: Moment, time: Nanos) {
        self.bans.retain(|_, until| now.0 < *until);
        self.bans.insert(target, (now + time).0);
    }

    /// Puts `target` within the first `count` that are lent, and gives the new count.
    pub(in crate::mind) fn lend(&mut self, count: u8, target: NamedTarget) -> u8 {
        self.lent.truncate(count.into());
        self.lent.push(target);
        count.saturating_add(1)
    }
}
