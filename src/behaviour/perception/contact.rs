//! What goes into a perception, and what comes out of it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Address;

/// One subject that a sense detects.
#[derive(Clone, Debug, PartialEq)]
pub struct Detection<P> {
    pub(super) subject: Address,
    pub(super) place: P,
    pub(super) strength: f32,
}

impl<P> Detection<P> {
    /// `subject` is an agent's address, or any other id of the game's. A `strength` of 1 is the usual, and one that is
    /// not above 0 detects nothing.
    pub fn new(subject: impl Into<Address>, place: P, strength: f32) -> Self {
        let strength = if strength > 0.0 { strength.min(f32::MAX) } else { 0.0 };
        Self { subject: subject.into(), place, strength }
    }
}

/// What an agent knows of one subject at some moment. Mail it to another agent, which can
/// [`hear_of`](crate::TaskContext::hear_of) it.
// The names of its fields are read by data files, and are part of the save format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contact<P> {
    /// Whom it is about.
    pub subject: Address,
    /// The last known place.
    pub place: P,
    /// From 0 to 1.
    pub awareness: f32,
    /// Whether it has been gained, and not lost since.
    pub is_aware: bool,
    /// Whether a sense detects it now.
    pub is_sensed: bool,
    /// That of the strongest sense, now or when it was last sensed.
    pub strength: f32,
    /// How long ago it was at that place. Agents have clocks of their own, so one that mails it with a delay
    /// must add that.
    pub age: Duration,
    /// The agent that sensed it there: this one, unless it is hearsay.
    pub source: Address,
    /// When that was, on the source's clock.
    pub time: Duration,
    /// How many times it has been passed on. It is 0 unless it is hearsay.
    pub retold: u8,
}
