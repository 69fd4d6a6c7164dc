//! A trigger's condition.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::time::Nanos;

/// When a trigger fires. Times are on the clock of its [`Triggers`](super::Triggers), and stand
/// still while the trigger is paused.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Fields", into = "Fields")]
pub struct When(Fields);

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

impl TryFrom<Fields> for When {
    type Error = &'static str;

    fn try_from(fields: Fields) -> Result<Self, Self::Error> {
        let when = Self(fields);
        when.check().map(|()| when)
    }
}

impl From<When> for Fields {
    fn from(when: When) -> Self {
        when.0
    }
}
