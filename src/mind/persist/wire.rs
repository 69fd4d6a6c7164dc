//! A mind as a save holds it: what it means, and nothing of how it is laid out in memory.
//!
//! These names are part of the save format. The structs are the same in every game, so their serde
//! code is compiled once: see `save/record/wire.rs`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

use crate::generator::Generator;
use crate::kept_name::KeptName;
use crate::mind::store::order::{BoxedChange, OrderOf};
use crate::mind::store::tickets::Book;
use crate::mind::store::waiting::{HowToEdit, Manner};
use crate::mind::subsystem::BUILT_IN_NAMES;
use crate::mind::{Address, Outcome};
use crate::save::bridge::pass_error;
use crate::save::{AnyRecord, Kind, Origin};
use crate::time::Nanos;

pub(super) type AnyTask<'a> = AnyRecord<'a, { Kind::Task as usize }>;
pub(super) type AnyState<'a> = AnyRecord<'a, { Kind::State as usize }>;
pub(super) type AnyEvent<'a> = AnyRecord<'a, { Kind::Event as usize }>;

#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "Mind")]
pub(super) struct SavedMind<'a> {
    pub(super) address: Address,
    pub(super) clock: Nanos,
    pub(super) rng: Generator,
    pub(super) memory: AnyRecord<'a, { Kind::Memory as usize }>,
    /// Bottom first.
    pub(super) states: SmallVec<[SavedState<'a>; 1]>,
    pub(super) top_state_thinks: bool,
    /// Only those that hold a task or have a setting.
    pub(super) subsystems: SmallVec<[SavedSubsystem<'a>; 1]>,
    pub(super) next_turn: SubsystemName,
    pub(super) pending: Option<Box<SavedPending<'a>>>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "State")]
pub(super) struct SavedState<'a> {
    pub(super) state: AnyState<'a>,
    pub(super) sleep: Nanos,
    pub(super) parked: Vec<ParkedTask<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) struct ParkedTask<'a> {
    pub(super) subsystem: SubsystemName,
    pub(super) task: AnyTask<'a>,
    pub(super) progress: Progress,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "Subsystem")]
pub(super) struct SavedSubsystem<'a> {
    pub(super) name: SubsystemName,
    pub(super) enabled: bool,
    pub(super) standing: bool,
    /// What its next `dt` has gathered so far.
    pub(super) owed: Nanos,
    pub(super) tasks: SmallVec<[QueuedTask<'a>; 2]>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) struct QueuedTask<'a> {
    pub(super) task: AnyTask<'a>,
    pub(super) progress: Progress,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Progress {
    New,
    Running {
        elapsed: Nanos,
    },
    Asleep {
        elapsed: Nanos,
        sleep: Nanos,
    },
    Suspended {
        elapsed: Nanos,
        sleep: Nanos,
    },
    /// Either of the last two, for a task that has a request or a claim.
    Asking {
        holder: u8,
        elapsed: Nanos,
        sleep: Nanos,
        is_suspended: bool,
    },
}

pub(super) type SavedOrder<'a> =
    OrderOf<SubsystemName, AnyTask<'a>, AnyState<'a>, AnyEvent<'a>, Box<SavedExtras<'a>>>;

#[derive(Default, Serialize, Deserialize)]
#[serde(bound = "", rename = "Pending")]
pub(super) struct SavedPending<'a> {
    pub(super) requests: Vec<SavedOrder<'a>>,
    pub(super) events: Vec<AnyEvent<'a>>,
    pub(super) outbox: Vec<SavedMail<'a>>,
    #[serde(default)]
    pub(super) despawned: bool,
    #[serde(default)]
    pub(super) cooldowns: Cow<'a, BTreeMap<String, Nanos>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(bound = "", default, rename = "Extras")]
pub(super) struct SavedExtras<'a> {
    pub(super) change: Option<(BoxedChange<AnyState<'a>>, Manner)>,
    pub(super) since: Option<Nanos>,
    pub(super) refusing: Vec<SubsystemName>,
    pub(super) edits: Vec<(SubsystemName, HowToEdit, Option<AnyTask<'a>>)>,
    pub(super) held: Vec<SavedOrder<'a>>,
    pub(super) news: Vec<(Option<u8>, SubsystemName, Outcome, AnyTask<'a>)>,
    /// The places in the stack that hold a child.
    pub(super) children: Vec<u8>,
    /// While the top state is a child: for each task in a queue, the place of its state.
    pub(super) owners: Vec<(SubsystemName, Vec<u8>)>,
    pub(super) last_children: Vec<(KeptName, AnyState<'a>)>,
    pub(super) tickets: Book,
    pub(super) ticket_events: Vec<AnyEvent<'a>>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "", rename = "Mail")]
pub(crate) struct SavedMail<'a> {
    pub(super) from: Address,
    pub(super) to: Address,
    #[serde(default)]
    pub(super) delay: Nanos,
    pub(super) event: AnyEvent<'a>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename = "Progress")]
pub(super) enum ChildProgress {
    #[default]
    New,
    /// Both are moments on the mind's clock. `wake` is zero unless it has asked to sleep.
    Running {
        started: Nanos,
        wake: Nanos,
    },
    Suspended {
        elapsed: Nanos,
        sleep: Nanos,
        with_parent: bool,
    },
    // The same two, for a task that has a request or a claim.
    Asking {
        holder: u8,
        started: Nanos,
        wake: Nanos,
    },
    AskingSuspended {
        holder: u8,
        elapsed: Nanos,
        sleep: Nanos,
        with_parent: bool,
    },
}

/// A `BoxedTask`.
#[derive(Serialize, Deserialize)]
#[serde(bound = "", remote = "Self", rename = "BoxedTask")]
pub(crate) struct SavedChild<'a> {
    pub(super) task: AnyTask<'a>,
    #[serde(default)]
    pub(super) progress: ChildProgress,
}

impl Serialize for SavedChild<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, to)
    }
}

/// A stand-in starts afresh, and a task that has lost a child wakes.
impl<'de> Deserialize<'de> for SavedChild<'_> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut child = Self::deserialize(from)?;
        if let ChildProgress::Running { wake: sleep, .. }
        | ChildProgress::Suspended { sleep, .. }
        | ChildProgress::Asking { wake: sleep, .. }
        | ChildProgress::AskingSuspended { sleep, .. } = &mut child.progress
        {
            match child
                .task
                .origin_of_started()
                .map_err(|error| pass_error(error, de::Error::custom))?
            {
                Origin::StandIn => child.progress = ChildProgress::New,
                Origin::LostChild => *sleep = Nanos::ZERO,
                Origin::Saved | Origin::UnknownName | Origin::Restarted => {}
            }
        }
        Ok(child)
    }
}

/// It is saved as a variant of an enum, so that a save holds each name once, in its table.
pub(super) enum SubsystemName {
    /// With its place in the order of turns.
    Known(u8, &'static str),
    /// A loaded name that is not one of the usual four. Only the game can say which it is.
    Extra(Box<str>),
}

impl SubsystemName {
    #[inline]
    pub(super) fn of(name: &str) -> Self {
        match BUILT_IN_NAMES.iter().position(|&known| known == name) {
            Some(index) => Self::Known(index as u8, BUILT_IN_NAMES[index]),
            None => Self::Extra(name.into()),
        }
    }

    pub(super) fn index(&self) -> u8 {
        let Self::Known(index, _) = *self else {
            unreachable!("a loaded wire struct is never saved")
        };
        index
    }
}

impl Serialize for SubsystemName {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self::Known(index, name) = *self else {
            unreachable!("a loaded wire struct is never saved")
        };
        to.serialize_unit_variant("Subsystem", index.into(), name)
    }
}

impl<'de> Deserialize<'de> for SubsystemName {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_enum("Subsystem", &BUILT_IN_NAMES, NameVisitor)
    }
}

struct NameVisitor;

impl<'de> DeserializeSeed<'de> for NameVisitor {
    type Value = SubsystemName;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<SubsystemName, D::Error> {
        from.deserialize_identifier(self)
    }
}

impl<'de> Visitor<'de> for NameVisitor {
    type Value = SubsystemName;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a subsystem's name")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<SubsystemName, A::Error> {
        let (name, contents) = data.variant_seed(self)?;
        contents.unit_variant().map(|()| name)
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<SubsystemName, E> {
        Ok(SubsystemName::of(name))
    }
}
