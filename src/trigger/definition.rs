//! One trigger as the game writes it, its id, and what can be wrong with either.

use std::error::Error;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::When;

/// Names a trigger. Ids rise in the order added, and none is given out twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TriggerId(pub(super) u64);

/// A condition and an action, to [`add`](super::Triggers::add). The action is the game's own data, or a
/// [`BoxedAction`](super::BoxedAction).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trigger<A> {
    pub(super) when: When,
    pub(super) action: A,
    #[serde(default)]
    pub(super) label: Option<String>,
    /// The conditions that come before `when`, first one first.
    #[serde(default)]
    pub(super) loaded_by: Vec<When>,
}

impl<A> Trigger<A> {
    /// Fires `action` `when`.
    pub fn new(when: When, action: A) -> Self {
        Self { when, action, label: None, loaded_by: Vec::new() }
    }

    /// Gives it a label, which several may share, for [`cancel_labelled`](super::Triggers::cancel_labelled).
    #[must_use]
    pub fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// A load trigger, which `when` it fires arms this one, with the same action and label under a
    /// new id.
    #[must_use]
    pub fn loaded_by(mut self, when: When) -> Self {
        self.loaded_by.insert(0, when);
        self
    }

    /// The condition that it waits on now.
    pub(super) fn condition(&self) -> &When {
        self.loaded_by.first().unwrap_or(&self.when)
    }
}

/// Why [`Triggers`](super::Triggers) refused a request. No trigger is then changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TriggerError {
    /// It has fired, has been cancelled, or was never among these.
    NoSuchTrigger(TriggerId),
    /// A [`When`] makes no sense.
    #[non_exhaustive]
    BadWhen {
        /// What is wrong with it.
        cause: String,
    },
    /// An action tried to add a trigger beyond [the limit](super::Triggers::with_limit). It is
    /// counted as [dropped](super::Triggers::dropped).
    #[non_exhaustive]
    TooMany {
        /// The limit.
        limit: usize,
    },
}

impl fmt::Display for TriggerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchTrigger(id) => {
                write!(f, "there is no trigger #{}: it has fired or been cancelled", id.0)
            }
            Self::BadWhen { cause } => f.write_str(cause),
            Self::TooMany { limit } => write!(
                f,
                "an action cannot add a trigger while {limit} wait: cancel some, or allow more \
                 with `Triggers::with_limit`"
            ),
        }
    }
}

impl Error for TriggerError {}
