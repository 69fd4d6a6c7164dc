//! Groups of agents, which are mailed, paused and slowed as one.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Crowd, CrowdError};
use crate::ids;
use crate::time::{Scale, Speed};
use crate::{Address, Game};

/// A set of a crowd's agents, under a number of the game's choosing. An agent may be in several.
///
/// It converts to an [`Address`], so it can be mailed or paused wherever one agent can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Group(u32);

impl Group {
    /// The group with this number. It needs no other setting up.
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// The number that it was made from.
    pub const fn number(self) -> u32 {
        self.0
    }

    #[inline]
    pub(super) fn at(address: Address) -> Option<Self> {
        (ids::generation(address.id()) == ids::RESERVED_GENERATION)
            .then_some(Self(ids::number(address.id())))
    }
}

impl From<Group> for Address {
    fn from(group: Group) -> Self {
        Self::new(ids::compose(ids::RESERVED_GENERATION, group.0))
    }
}

#[derive(Clone, Default)]
pub(super) struct Groups {
    members: BTreeSet<(Group, Address)>,
    /// Only those that differ from the default.
    pub(super) speeds: BTreeMap<Group, Speed>,
}

impl Groups {
    pub(super) fn add(&mut self, group: Group, id: Address) {
        self.members.insert((group, id));
    }

    pub(super) fn remove(&mut self, group: Group, id: Address) {
        self.members.remove(&(group, id));
    }

    pub(super) fn members(&self, group: Group) -> impl Iterator<Item = Address> {
        let all = (group, Address::new(0))..=(group, Address::new(u64::MAX));
        self.members.range(all).map(|&(_, id)| id)
    }

    pub(super) fn has(&self, group: Group, id: Address) -> bool {
        self.members.contains(&(group, id))
    }

    pub(super) fn speed(&self, group: Group) -> Speed {
        self.speeds.get(&group).copied().unwrap_or_default()
    }

    pub(super) fn set_speed(&mut self, group: Group, speed: Speed) {
        if speed == Speed::default() {
            self.speeds.remove(&group);
        } else {
            self.speeds.insert(group, speed);
        }
    }

    /// An agent's own speed, within those of its groups.
    pub(super) fn combined(&self, own: Speed, groups: &[Group]) -> Speed {
        let all = groups.iter().map(|&group| self.speed(group)).chain([own]);
        let paused = all.clone().any(|speed| speed.paused);
        Speed { paused, scale: Scale::product(all.map(|speed| speed.scale)) }
    }
}

/// Groups.
impl<G: Game, B> Crowd<G, B> {
    /// Puts an agent in a group, whose pause and time scale hold for it from now on.
    pub fn join(&mut self, id: Address, group: Group) -> Result<(), CrowdError> {
        self.change_settings(id, |settings| settings.join(group))?;
        self.groups.add(group, id);
        Ok(())
    }

    /// Takes an agent out of a group, if it is in it.
    pub fn leave(&mut self, id: Address, group: Group) -> Result<(), CrowdError> {
        self.change_settings(id, |settings| settings.groups.retain(|&other| other != group))?;
        self.groups.remove(group, id);
        Ok(())
    }

    /// The agents in a group, in the order of their ids.
    pub fn members(&self, group: Group) -> impl Iterator<Item = Address> {
        self.groups.members(group)
    }

    /// The groups that an agent is in, in the order of their numbers.
    pub fn groups(&self, id: Address) -> Option<&[Group]> {
        self.blocks.get(id).map(|member| member.groups())
    }
}
