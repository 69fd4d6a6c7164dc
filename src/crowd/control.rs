//! The host's say in when agents think and how their time flows.

use std::time::Duration;

use super::member::{Member, Settings};
use super::{Crowd, CrowdError, Group};
use crate::time::{Nanos, Scale, Speed};
use crate::{Address, Game, Recorder};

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
    /// [`ThinkRates`](super::ThinkRates). It visits sleepers too, so call it now and then.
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

    pub(super) fn change_settings(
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
