//! One trigger as the game writes it: its condition, its id, and what can be wrong with them.

use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::time::Nanos;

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

/// When a trigger fires. Times are on the clock of its [`Triggers`](super::Triggers), and stand
/// still while the trigger is paused.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct When(#[serde(deserialize_with = "checked")] Fields);

fn checked<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Fields, D::Error> {
    let when = When(Fields::deserialize(deserializer)?);
    when.check().map_err(de::Error::custom)?;
    Ok(when.0)
}

/// These are also the keys in level files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename = "When")]
struct Fields {
    at: Option<Duration>,
    after: Option<Duration>,
    every: Option<Duration>,
    named: Option<String>,
    delay: Duration,
    repeat: bool,
}

impl When {
    /// Once the clock has reached `time`. Zero is [`start`](super::Triggers::start), or else the
    /// first update.
    pub fn at(time: Duration) -> Self {
        Self(Fields { at: Some(time), ..Fields::default() })
    }

    /// Once `time` has passed since the trigger was armed.
    pub fn after(time: Duration) -> Self {
        Self(Fields { after: Some(time), ..Fields::default() })
    }

    /// Each time that `period` has passed, from when the trigger was armed.
    pub fn every(period: Duration) -> Self {
        Self(Fields::default()).then_every(period)
    }

    /// When `name` is raised.
    pub fn named(name: impl Into<String>) -> Self {
        Self(Fields { named: Some(name.into()), ..Fields::default() })
    }

    /// For a timed one: again each time that `period` has passed since.
    #[must_use]
    pub fn then_every(self, period: Duration) -> Self {
        Self(Fields { every: Some(period), ..self.0 })
    }

    /// For a named one: `delay` after the update in which the name arrives.
    #[must_use]
    pub fn with_delay(self, delay: Duration) -> Self {
        Self(Fields { delay, ..self.0 })
    }

    /// For a named one: each time that the name is raised, and not only the first.
    #[must_use]
    pub fn repeating(self) -> Self {
        Self(Fields { repeat: true, ..self.0 })
    }

    pub(super) fn check(&self) -> Result<(), &'static str> {
        let Fields { at, after, every, ref named, delay, repeat } = self.0;
        let starts = [at.is_some(), after.is_some(), named.is_some()].map(usize::from);
        match starts.iter().sum() {
            0 if every.is_none() => {
                Err("a condition needs one of `at`, `after`, `every` and `named`")
            }
            2.. => Err("a condition has only one of `at`, `after` and `named`"),
            _ if every == Some(Duration::ZERO) => {
                Err("a trigger cannot repeat with a period of zero")
            }
            _ if named.is_some() && every.is_some() => {
                Err("a named trigger has no period; let it load one that has")
            }
            _ if named.is_none() && (repeat || !delay.is_zero()) => {
                Err("only a named trigger has a `delay` or can `repeat`; a timed one uses `every`")
            }
            _ => Ok(()),
        }
    }

    /// Such as `named alarm, after 3s`.
    pub(super) fn words(&self) -> String {
        let Fields { at, after, every, ref named, delay, .. } = self.0;
        let times = [
            ("at", at),
            ("after", after.or(Some(delay).filter(|it| !it.is_zero()))),
            ("every", every),
        ];
        let times =
            times.into_iter().filter_map(|(word, time)| Some(format!("{word} {:?}", time?)));
        Vec::from_iter(named.iter().map(|name| format!("named {name}")).chain(times)).join(", ")
    }

    /// `None` for a named one.
    pub(super) fn first_moment(&self, now: Nanos) -> Option<Nanos> {
        let Fields { at, after, every, .. } = self.0;
        at.map(Nanos::from).or(after.or(every).map(|time| now + time.into()))
    }

    pub(super) fn period(&self) -> Option<Nanos> {
        self.0.every.map(Nanos::from)
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.0.named.as_deref()
    }

    pub(super) fn delay(&self) -> Nanos {
        self.0.delay.into()
    }

    pub(super) fn repeats(&self) -> bool {
        self.0.repeat
    }
}

/// Why [`Triggers`](super::Triggers) refused a request. No trigger is then changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum TriggerError {
    /// It has fired, has been cancelled, or was never among these.
    #[error("there is no trigger #{id}: it has fired or been cancelled", id = .0.0)]
    NoSuchTrigger(TriggerId),
    /// A [`When`] makes no sense.
    #[error("{cause}")]
    #[non_exhaustive]
    BadWhen {
        /// What is wrong with it.
        cause: String,
    },
    /// An action tried to add a trigger beyond [the limit](super::Triggers::with_limit). It is
    /// counted as [dropped](super::Triggers::dropped).
    #[error(
        "an action cannot add a trigger while {limit} wait: cancel some, or allow more with \
         `Triggers::with_limit`"
    )]
    #[non_exhaustive]
    TooMany {
        /// The limit.
        limit: u32,
    },
}
