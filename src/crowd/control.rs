//! The host's say in when agents think and how their time flows, one by one or in groups.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::agent::{Member, Settings};
use super::{Crowd, CrowdError};
use crate::time::{Nanos, Scale, Speed};
use crate::{Address, Game, Recorder, ids};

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
    ///
    /// To share roles with the group too, use [`join_squad`](Self::join_squad).
    pub fn join(&mut self, id: Address, group: Group) -> Result<(), CrowdError> {
        self.change_settings(id, |settings| settings.join(group))?;
        self.groups.add(group, id);
        Ok(())
    }

    /// Takes an agent out of a group, if it is in it.
    pub fn leave(&mut self, id: Address, group: Group) -> Result<(), CrowdError> {
        self.change_settings(id, |settings| settings.groups.retain(|&other| other != group))?;
        self.groups.remove(group, id);
        self.leave_squad(id, group);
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

/// Think rates.
impl<G: Game, B> Crowd<G, B> {
    /// Lets an agent think once in each `interval` of the crowd's clock, with all the time that it
    /// missed. Zero, the default, is every update.
    ///
    /// Agents with the same interval are spread evenly over it.
    pub fn set_interval(&mut self, id: Address, interval: Duration) -> Result<(), CrowdError> {
        let now = self.now;
        self.change(id, |member| member.set_interval(interval.into(), now))
    }

    /// Sets every agent's interval to what `choose` says, perhaps from
    /// [`ThinkRates`]. It visits sleepers too, so call it now and then.
    pub fn set_intervals(&mut self, mut choose: impl FnMut(Address, &B) -> Duration) {
        for slot in 0..self.blocks.slot_count() {
            let Some(member) = self.blocks.at(slot) else { continue };
            let interval = Nanos::from(choose(member.id(), &member.body));
            if interval != member.pace.interval {
                self.blocks.change(member.id(), self.now, |it| it.set_interval(interval, self.now));
            }
        }
    }

    /// An agent's think interval.
    pub fn interval(&self, id: Address) -> Option<Duration> {
        self.blocks.get(id).map(|member| member.pace.interval.into())
    }

    /// Lets an agent think at the next update whatever its interval, as an
    /// [urgent](Game::is_urgent) event does. A sleeping task or state sleeps on.
    pub fn hurry(&mut self, id: Address) -> Result<(), CrowdError> {
        self.change(id, |member| member.pace.urgent = true)
    }
}

/// Recording.
impl<G: Game, B> Crowd<G, B> {
    /// Does [`Mind::record`](crate::Mind::record) for one agent.
    pub fn record(
        &mut self,
        id: Address,
        recorder: &Recorder,
        name: impl Into<String>,
    ) -> Result<(), CrowdError> {
        let member = self.blocks.get_mut(id).ok_or(CrowdError::NoSuchAgent(id))?;
        member.mind.record(recorder, name);
        Ok(())
    }

    /// Does [`record`](Self::record) for each agent that is here now, under the name that its body gives.
    pub fn record_all(&mut self, recorder: &Recorder, mut name: impl FnMut(&B) -> String) {
        self.blocks
            .members_mut()
            .for_each(|member| member.mind.record(recorder, name(&member.body)));
    }

    /// Does [`Mind::record_position`](crate::Mind::record_position) for one agent, with the position that its body gives.
    ///
    /// It fails if there is no such agent.
    pub fn record_position(
        &mut self,
        id: Address,
        position: impl FnOnce(&B) -> [f32; 2],
    ) -> Result<(), CrowdError> {
        let member = self.blocks.get_mut(id).ok_or(CrowdError::NoSuchAgent(id))?;
        member.mind.record_position(position(&member.body));
        Ok(())
    }

    /// Lends a mind for recording. Unlike [`mind_mut`](Self::mind_mut), this changes nothing that is saved.
    #[cfg(feature = "live")]
    pub(crate) fn mind_to_record(&mut self, id: Address) -> Option<(&mut crate::Mind<G>, &B)> {
        self.blocks.get_mut(id).map(|member| (&mut member.mind, &member.body))
    }

    /// Undoes [`record`](Self::record).
    pub fn stop_recording(&mut self, id: Address) -> Result<(), CrowdError> {
        self.blocks.get_mut(id).ok_or(CrowdError::NoSuchAgent(id))?.mind.stop_recording();
        Ok(())
    }
}

/// Pause and time scale. `who` is an agent's id or a [`Group`].
impl<G: Game, B> Crowd<G, B> {
    /// Stops thinks and stops time, so that every timer goes on later from where it was. Events
    /// wait meanwhile.
    pub fn pause(&mut self, who: impl Into<Address>) -> Result<(), CrowdError> {
        self.change_speed(who.into(), |speed| speed.paused = true)
    }

    /// Undoes [`pause`](Self::pause). An agent runs once neither it nor any of its groups is paused.
    pub fn resume(&mut self, who: impl Into<Address>) -> Result<(), CrowdError> {
        self.change_speed(who.into(), |speed| speed.paused = false)
    }

    /// Whether a group is paused, or an agent is, itself or through a group.
    pub fn is_paused(&self, who: impl Into<Address>) -> Option<bool> {
        let who = who.into();
        match Group::at(who) {
            Some(group) => Some(self.groups.speed(group).paused),
            None => self
                .blocks
                .get(who)
                .map(|member| self.groups.combined(member.own_speed(), member.groups()).paused),
        }
    }

    /// Makes time pass `scale` times as fast: from 0 to 4,000, to the nearest millionth.
    ///
    /// An agent's scale and those of its groups multiply, up to 4,000. Its think interval is not affected, and
    /// at 0 it still thinks, with no `dt`.
    pub fn set_time_scale(
        &mut self,
        who: impl Into<Address>,
        scale: f32,
    ) -> Result<(), CrowdError> {
        let scale = Scale::new(scale).ok_or(CrowdError::BadTimeScale(scale))?;
        self.change_speed(who.into(), |speed| speed.scale = scale)
    }

    /// The time scale that a group or an agent was given, without those of the agent's groups.
    pub fn time_scale(&self, who: impl Into<Address>) -> Option<f32> {
        let who = who.into();
        let of_group = Group::at(who).map(|group| self.groups.speed(group));
        let speed = of_group.or_else(|| self.blocks.get(who).map(Member::own_speed))?;
        Some(speed.scale.factor())
    }

    fn change_speed(
        &mut self,
        who: Address,
        edit: impl FnOnce(&mut Speed),
    ) -> Result<(), CrowdError> {
        let Some(group) = Group::at(who) else {
            return self.change_settings(who, |settings| edit(&mut settings.speed));
        };
        let mut speed = self.groups.speed(group);
        edit(&mut speed);
        if speed != self.groups.speed(group) {
            self.groups.set_speed(group, speed);
            for id in self.groups.members(group) {
                self.blocks.change(id, self.now, |member| member.follow(&self.groups, self.now));
            }
        }
        Ok(())
    }

    fn change_settings(
        &mut self,
        id: Address,
        edit: impl FnOnce(&mut Settings),
    ) -> Result<(), CrowdError> {
        let changed = self.blocks.change(id, self.now, |member| {
            edit(member.settings.get_or_insert_default());
            member.settings.take_if(|settings| **settings == Settings::default());
            member.follow(&self.groups, self.now);
        });
        changed.ok_or(CrowdError::NoSuchAgent(id))
    }

    fn change(
        &mut self,
        id: Address,
        edit: impl FnOnce(&mut Member<G, B>),
    ) -> Result<(), CrowdError> {
        self.blocks.change(id, self.now, edit).ok_or(CrowdError::NoSuchAgent(id))
    }
}

/// Think intervals by distance, from the player or the camera.
///
/// ```
/// use npc_mind::crowd::ThinkRates;
/// use std::time::Duration;
///
/// let rates = ThinkRates::new(Duration::from_secs(1))
///     .within(20.0, Duration::ZERO)
///     .within(80.0, Duration::from_millis(200));
/// assert_eq!(rates.interval_at(50.0), Duration::from_millis(200));
/// assert_eq!(rates.interval_at(500.0), Duration::from_secs(1));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ThinkRates {
    /// Nearest first.
    rings: Vec<(f32, Duration)>,
    beyond: Duration,
}

impl ThinkRates {
    /// Rates under which an agent beyond every ring thinks once in each `interval`.
    pub fn new(interval: Duration) -> Self {
        Self { rings: Vec::new(), beyond: interval }
    }

    /// Adds a ring, in any order: an agent at most `distance` away has this `interval`, unless a
    /// nearer ring holds it.
    #[must_use]
    pub fn within(mut self, distance: f32, interval: Duration) -> Self {
        self.rings.push((distance, interval));
        self.rings.sort_by(|a, b| a.0.total_cmp(&b.0));
        self
    }

    /// The interval for an agent at `distance`. One that is not a number is beyond every ring.
    pub fn interval_at(&self, distance: f32) -> Duration {
        let ring = self.rings.iter().find(|&&(radius, _)| distance <= radius);
        ring.map_or(self.beyond, |&(_, interval)| interval)
    }
}
