//! What a task or a state asks to reserve, and what comes of that.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use smallvec::SmallVec;

use super::{Address, Resource};
use crate::time::Nanos;

/// What to [reserve](crate::TaskContext::reserve), and on which terms. A [`Resource`] or a kind converts to one.
///
/// ```
/// use npc_mind::reserve::{Claim, Resource};
/// use std::time::Duration;
///
/// let bed = Claim::any([3, 8].map(|id| Resource::new("bed", id))).waiting(Duration::from_secs(10));
/// let attack_token = Claim::one("attack").with_capacity(2).give_up_if_suspended();
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Claim(pub(crate) Terms);

/// These names are part of the save format, as are those of the next two.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Terms {
    /// The best comes first.
    pub(crate) wanted: SmallVec<[Wanted; 1]>,
    pub(crate) rule: ClaimRule,
    pub(crate) priority: i32,
    pub(crate) wait: Nanos,
    /// How long a slot stays taken once its holder is done.
    pub(crate) once: Nanos,
    pub(crate) gives_up: bool,
    pub(crate) is_in_use: bool,
    pub(crate) is_optional: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Wanted {
    pub(crate) resource: Resource,
    /// It counts only if the game has not added the resource.
    pub(crate) capacity: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum ClaimRule {
    #[default]
    Any,
    All,
    /// Like `Any`, but it goes on waiting for a better one, and ends if its agent changes squad.
    Role,
    /// It takes no slot, and is granted together with another agent's.
    Meeting {
        with: Option<Address>,
    },
}

impl Claim {
    /// One slot of `resource`. It has priority 0, is refused at once if none is free, and is kept through a
    /// suspension.
    pub fn one(resource: impl Into<Resource>) -> Self {
        Self::any([resource.into()])
    }

    /// One slot of the first of `resources` that has one free.
    pub fn any(resources: impl IntoIterator<Item = Resource>) -> Self {
        let wanted = resources.into_iter().map(|resource| Wanted { resource, capacity: None });
        Self(Terms { wanted: wanted.collect(), ..Terms::default() })
    }

    /// One slot of each of `resources`, or none at all.
    pub fn all(resources: impl IntoIterator<Item = Resource>) -> Self {
        Self(Terms { rule: ClaimRule::All, ..Self::any(resources).0 })
    }

    /// Has a resource that the game has not [added](crate::reserve::Reservations::add) count as having so many
    /// slots. Otherwise such a resource is [missing](Refusal::Missing).
    #[must_use]
    pub fn with_capacity(mut self, capacity: u32) -> Self {
        self.0.wanted.iter_mut().for_each(|wanted| wanted.capacity = Some(capacity));
        self
    }

    /// Is served before claims of lower priority. If no slot is free it takes one of theirs, unless that is in use.
    #[must_use]
    pub fn with_priority(self, priority: i32) -> Self {
        Self(Terms { priority, ..self.0 })
    }

    /// Waits its turn for up to `time` on the mind's clock, if no slot is free.
    #[must_use]
    pub fn waiting(self, time: Duration) -> Self {
        Self(Terms { wait: time.into(), ..self.0 })
    }

    /// Is released when its holder is suspended, and asked for again when that resumes.
    #[must_use]
    pub fn give_up_if_suspended(self) -> Self {
        Self(Terms { gives_up: true, ..self.0 })
    }

    /// Is [in use](crate::TaskContext::start_using) from the start, so that no priority can take it.
    #[must_use]
    pub fn in_use(self) -> Self {
        Self(Terms { is_in_use: true, ..self.0 })
    }

    /// If its task ends as done, the slot is not handed out again for `time`, as for a spot that has been
    /// searched. After any other ending it is free at once.
    #[must_use]
    pub fn once_in(self, time: Duration) -> Self {
        Self(Terms { once: time.into(), ..self.0 })
    }

    /// Lets its task have turns without it, and not fail for the lack of it. The task then looks at its
    /// [`reservation`](crate::TaskContext::reservation) itself.
    #[must_use]
    pub fn optional(self) -> Self {
        Self(Terms { is_optional: true, ..self.0 })
    }
}

impl From<Resource> for Claim {
    fn from(resource: Resource) -> Self {
        Self::one(resource)
    }
}

impl From<&'static str> for Claim {
    fn from(kind: &'static str) -> Self {
        Self::one(kind)
    }
}

impl Terms {
    /// What it holds, if it has been granted by its option `choice`.
    pub(crate) fn granted(&self, choice: u32) -> &[Wanted] {
        match self.rule {
            ClaimRule::All => &self.wanted,
            _ => self.wanted.get(choice as usize).map_or(&[], std::slice::from_ref),
        }
    }

    pub(crate) fn is_meeting(&self) -> bool {
        matches!(self.rule, ClaimRule::Meeting { .. })
    }
}

/// Some resources, in words.
pub(crate) struct Listed<'a>(pub(crate) &'a [Wanted], pub(crate) ClaimRule);

impl fmt::Display for Listed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_SHOWN: usize = 4;
        let (word, (shown, rest)) = (
            if self.1 == ClaimRule::All { " and " } else { " or " },
            self.0.split_at(self.0.len().min(MOST_SHOWN)),
        );
        let mut names = Vec::from_iter(shown.iter().map(|wanted| wanted.resource.to_string()));
        names.extend((!rest.is_empty()).then(|| format!("{} more", rest.len())));
        f.write_str(&if names.is_empty() { "nothing".to_owned() } else { names.join(word) })
    }
}

/// A claim as a data file writes it, and as a task that holds one saves it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename = "Claim")]
struct Written {
    one: Option<Resource>,
    any: Option<Vec<Resource>>,
    all: Option<Vec<Resource>>,
    capacity: Option<u32>,
    priority: i32,
    wait: Duration,
    give_up_if_suspended: bool,
    in_use: bool,
    once_in: Duration,
    #[serde(rename = "_optional")]
    optional: bool,
}

impl Serialize for Claim {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let terms = &self.0;
        let mut written = Written {
            capacity: terms.wanted.first().and_then(|wanted| wanted.capacity),
            priority: terms.priority,
            wait: terms.wait.into(),
            give_up_if_suspended: terms.gives_up,
            in_use: terms.is_in_use,
            once_in: terms.once.into(),
            optional: terms.is_optional,
            ..Written::default()
        };
        let resources = || Some(terms.wanted.iter().map(|it| it.resource.clone()).collect());
        match (terms.rule, &terms.wanted[..]) {
            (ClaimRule::All, _) => written.all = resources(),
            (_, [only]) => written.one = Some(only.resource.clone()),
            _ => written.any = resources(),
        }
        written.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Claim {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let written = Written::deserialize(from)?;
        let claim = match (written.one, written.any, written.all) {
            (Some(one), None, None) => Self::one(one),
            (None, Some(any), None) => Self::any(any),
            (None, None, Some(all)) => Self::all(all),
            _ => {
                return Err(de::Error::custom("a claim has exactly one of `one`, `any` and `all`"));
            }
        };
        Ok(Self(Terms {
            priority: written.priority,
            wait: written.wait.into(),
            once: written.once_in.into(),
            gives_up: written.give_up_if_suspended,
            is_in_use: written.in_use,
            is_optional: written.optional,
            ..written.capacity.into_iter().fold(claim, Self::with_capacity).0
        }))
    }
}

/// What has come of a claim: see [`TaskContext::reservation`](crate::TaskContext::reservation).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reservation {
    /// It has made no claim, or has released it.
    None,
    /// The claim has yet to be settled, waits for a slot, or is given up during a suspension.
    Waiting,
    /// It holds this. For [`Claim::all`], this is the first of them.
    Held(Resource),
    /// The claim was refused, or what it held is lost.
    Refused(Refusal),
}

/// Why an agent does not have what it asked for.
// These names are part of the save format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Refusal {
    /// No slot was free, and the claim does not wait.
    Full,
    /// It has waited for as long as it would.
    TimedOut,
    /// The game has added no such resource, and the claim gives no capacity.
    Missing,
    /// This agent has taken the slot, with a claim of higher priority.
    TakenBy(Address),
    /// The game has removed the resource, or has lowered its capacity.
    Destroyed,
    /// The agent was removed from its crowd or set aside, or was left out when claims were settled.
    Left,
    /// The other side of a meeting was interrupted, has failed or has gone.
    PartnerLeft,
    /// The other side of a meeting is done.
    PartnerDone,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full => "no slot is free",
            Self::TimedOut => "its time has run out",
            Self::Missing => "there is no such resource: add it, or give the claim a capacity",
            Self::TakenBy(agent) => return write!(f, "{agent} has a higher priority"),
            Self::Destroyed => "the resource is gone",
            Self::Left => "the agent has left",
            Self::PartnerLeft => "its partner has left",
            Self::PartnerDone => "its partner is done",
        })
    }
}
