//! Subsystems by name, and their places in a game's order of turns.

use std::fmt;
use std::marker::PhantomData;

use serde::de;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Game;

pub(super) const BUILT_IN_COUNT: usize = 4;
const MAX_SUBSYSTEMS: usize = u16::BITS as usize;
const LONGEST_NAME: usize = 24;
pub(super) const BUILT_IN_NAMES: [&str; BUILT_IN_COUNT] =
    ["senses", "movement", "communication", "action"];
const BUILT_IN: [Subsystem; BUILT_IN_COUNT] =
    [Subsystem::SENSES, Subsystem::MOVEMENT, Subsystem::COMMUNICATION, Subsystem::ACTION];

/// One of an agent's queues of tasks. An agent does one thing at a time in each.
///
/// A game may declare more than the four here:
///
/// ```
/// use npc_mind::prelude::*;
///
/// const GESTURE: Subsystem = Subsystem::named("gesture");
///
/// struct Castle;
/// impl Game for Castle {
///     type Owner<'a> = ();
///     type Memory = ();
///     type Event = ();
///     const EXTRA_SUBSYSTEMS: &[Subsystem] = &[GESTURE];
/// }
/// assert_eq!(Mind::<Castle>::subsystems().last(), Some(GESTURE));
/// ```
// It holds its name by value, so that one can be deserialized without knowing the game.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subsystem([u8; LONGEST_NAME]);

impl Subsystem {
    /// Looking and listening. It takes the first turn.
    pub const SENSES: Self = Self::named(BUILT_IN_NAMES[0]);
    /// Getting about.
    pub const MOVEMENT: Self = Self::named(BUILT_IN_NAMES[1]);
    /// Speaking and signalling.
    pub const COMMUNICATION: Self = Self::named(BUILT_IN_NAMES[2]);
    /// Using things, and fighting.
    pub const ACTION: Self = Self::named(BUILT_IN_NAMES[3]);

    /// A subsystem for [`Game::EXTRA_SUBSYSTEMS`].
    ///
    /// A mind ignores a request for one that its game has not declared, and logs an error.
    ///
    /// # Panics
    ///
    /// If the name is empty, over 24 bytes long or holds a NUL. In a `const` that is a compile
    /// error.
    pub const fn named(name: &'static str) -> Self {
        Self::try_named(name).expect("a subsystem's name is 1 to 24 bytes long, with no NUL")
    }

    const fn try_named(name: &str) -> Option<Self> {
        let (name, mut padded, mut at) = (name.as_bytes(), [0; LONGEST_NAME], 0);
        while at < name.len() {
            if at == LONGEST_NAME || name[at] == 0 {
                return None;
            }
            padded[at] = name[at];
            at += 1;
        }
        if at == 0 { None } else { Some(Self(padded)) }
    }

    /// The name that saves hold, such as `"movement"`.
    pub fn name(&self) -> &str {
        let name = self.0.split(|&byte| byte == 0).next().unwrap_or_default();
        str::from_utf8(name).expect("copied whole from a string")
    }

    const fn is_among(&self, others: &[Self]) -> bool {
        let [other, rest @ ..] = others else { return false };
        let mut at = 0;
        while at < LONGEST_NAME && self.0[at] == other.0[at] {
            at += 1;
        }
        at == LONGEST_NAME || self.is_among(rest)
    }
}

impl fmt::Debug for Subsystem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for Subsystem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Subsystem {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Subsystem {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::try_named(&name).ok_or_else(|| {
            de::Error::invalid_value(de::Unexpected::Str(&name), &"a name of 1 to 24 bytes")
        })
    }
}

/// A subsystem that game `G` has, as its place in the order of turns.
pub(super) struct SubsystemIndex<G>(u8, PhantomData<fn() -> G>);

impl<G: Game> SubsystemIndex<G> {
    pub(super) const COUNT: usize = {
        let mut extra = G::EXTRA_SUBSYSTEMS;
        let count = BUILT_IN_COUNT + extra.len();
        assert!(count <= MAX_SUBSYSTEMS, "`Game::EXTRA_SUBSYSTEMS` holds more than twelve");
        while let [first, rest @ ..] = extra {
            let repeated = first.is_among(rest) || first.is_among(&BUILT_IN);
            assert!(!repeated, "`Game::EXTRA_SUBSYSTEMS` repeats a subsystem's name");
            extra = rest;
        }
        count
    };

    #[inline]
    pub(super) fn at(index: usize) -> Self {
        Self(index as u8, PhantomData)
    }

    #[inline]
    pub(super) fn all() -> impl DoubleEndedIterator<Item = Self> + use<G> {
        (0..Self::COUNT).map(Self::at)
    }

    #[inline(always)]
    pub(super) fn of(subsystem: Subsystem) -> Option<Self> {
        let index = match subsystem {
            Subsystem::SENSES => 0,
            Subsystem::MOVEMENT => 1,
            Subsystem::COMMUNICATION => 2,
            Subsystem::ACTION => 3,
            _ => BUILT_IN_COUNT + G::EXTRA_SUBSYSTEMS.iter().position(|&it| it == subsystem)?,
        };
        Some(Self::at(index))
    }

    /// Like [`of`](Self::of), for a request that is lost if there is no such subsystem.
    #[inline(always)]
    pub(super) fn for_request(subsystem: Subsystem) -> Option<Self> {
        let index = Self::of(subsystem);
        if index.is_none() {
            report_undeclared(subsystem);
        }
        index
    }

    /// The remainder changes nothing, and spares the bounds checks.
    #[inline]
    pub(super) fn get(self) -> usize {
        if Self::COUNT == BUILT_IN_COUNT {
            usize::from(self.0) % BUILT_IN_COUNT
        } else {
            self.0.into()
        }
    }

    #[inline]
    pub(super) fn subsystem(self) -> Subsystem {
        let index = self.get();
        BUILT_IN.get(index).copied().unwrap_or_else(|| G::EXTRA_SUBSYSTEMS[index - BUILT_IN_COUNT])
    }

    #[inline]
    pub(super) fn name(self) -> &'static str {
        let index = self.get();
        let extra = || G::EXTRA_SUBSYSTEMS[index - BUILT_IN_COUNT].name();
        BUILT_IN_NAMES.get(index).copied().unwrap_or_else(extra)
    }
}

#[cold]
fn report_undeclared(subsystem: Subsystem) {
    log::error!(
        "ignored a request for the subsystem `{subsystem}`: add it to `Game::EXTRA_SUBSYSTEMS`"
    );
}

impl<G> Clone for SubsystemIndex<G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G> Copy for SubsystemIndex<G> {}

/// Some of a game's subsystems, as one bit for each.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct SubsystemSet(pub(super) u16);

impl SubsystemSet {
    pub(super) const EMPTY: Self = Self(0);

    #[inline]
    pub(super) fn only<G: Game>(subsystem: SubsystemIndex<G>) -> Self {
        Self(1 << subsystem.get())
    }

    #[inline]
    pub(super) fn has<G: Game>(self, subsystem: SubsystemIndex<G>) -> bool {
        self.0 & Self::only(subsystem).0 != 0
    }

    #[inline]
    pub(super) fn set<G: Game>(&mut self, subsystem: SubsystemIndex<G>, is_member: bool) {
        let bit = Self::only(subsystem).0;
        self.0 = if is_member { self.0 | bit } else { self.0 & !bit };
    }

    #[inline]
    pub(super) fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    #[inline]
    pub(super) fn iter<G: Game>(self) -> impl Iterator<Item = SubsystemIndex<G>> {
        self.positions_from(0).map(SubsystemIndex::at)
    }

    /// The members' positions in order, starting at `first` and wrapping round.
    #[inline]
    pub(super) fn positions_from(self, first: usize) -> impl Iterator<Item = usize> {
        let mut left = self.0.rotate_right(first as u32);
        std::iter::from_fn(move || {
            let offset = (left != 0).then(|| left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some((first + offset) % MAX_SUBSYSTEMS)
        })
    }
}
