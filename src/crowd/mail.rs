//! Delivering events to agents and groups.

use std::collections::BTreeMap;
use std::time::Duration;

use super::block::Blocks;
use super::limit::OWN_ROOM;
use super::panics::{self, During, Incident};
use super::{Crowd, Group};
use crate::mind::Caught;
use crate::time::Nanos;
use crate::{Address, Game, Mail};

/// The sender of the host's letters. No agent has this id.
const HOST: Address = Address::new(0);

/// A run of deliveries with no think between them, so that no agent gains room.
pub(super) struct Deliveries<'a> {
    is_for_host: bool,
    /// What is left of the shared room for events. It is counted when the first letter needs it.
    room: Option<usize>,
    /// The groups that have been mailed since the shared room ran out. Without this, each of a
    /// million letters that nobody has room for would visit every member.
    full_groups: BTreeMap<Group, FullGroup>,
    panics: &'a mut Vec<Incident>,
}

struct FullGroup {
    size: u64,
    /// The members that may have room of their own left.
    with_room: Vec<Address>,
}

impl<'a> Deliveries<'a> {
    pub(super) fn within_limit(panics: &'a mut Vec<Incident>) -> Self {
        Self { is_for_host: false, room: None, full_groups: BTreeMap::new(), panics }
    }

    /// The crowd's limit refuses none of these.
    pub(super) fn for_host(panics: &'a mut Vec<Incident>) -> Self {
        Self { is_for_host: true, room: Some(0), ..Self::within_limit(panics) }
    }
}

/// One letter on its way into the minds of its receivers.
struct Handover<'a> {
    now: Nanos,
    is_from_host: bool,
    /// The game is asked once for each letter, when there proves to be a receiver.
    is_urgent: Option<bool>,
    room: &'a mut usize,
    dropped: u64,
    panics: &'a mut Vec<Incident>,
}

impl Handover<'_> {
    /// Gives an agent the event, and says whether the crowd had room for it.
    fn give<G: Game, B>(
        &mut self,
        blocks: &mut Blocks<G, B>,
        id: Address,
        event: impl FnOnce() -> G::Event,
    ) -> bool {
        if blocks.get(id).is_some_and(|member| member.mind.waiting_events() >= OWN_ROOM) {
            if *self.room == 0 && !self.is_from_host {
                self.dropped += 1;
                return false;
            }
            *self.room = self.room.saturating_sub(1);
        }
        let event = event();
        let is_urgent =
            *self.is_urgent.get_or_insert_with(|| is_urgent::<G>(&event, id, self.panics));
        blocks.change(id, self.now, |member| {
            member.receive(event, is_urgent, self.now);
            self.dropped += member.mind.take_newly_dropped();
        });
        true
    }
}

/// If the game panics on an event, that is still delivered, as not urgent.
#[inline]
fn is_urgent<G: Game>(event: &G::Event, agent: Address, panics: &mut Vec<Incident>) -> bool {
    Caught::catch(|| G::is_urgent(event)).unwrap_or_else(|caught| {
        panics.push(Incident { agent, during: During::Delivery, caught });
        false
    })
}

/// Mail. `to` is an agent's id or a [`Group`].
impl<G: Game, B> Crowd<G, B> {
    /// Leaves an event for an agent's next think, or for that of each agent in a group.
    ///
    /// It ends a sleep. It does not shorten a think interval unless it is
    /// [urgent](Game::is_urgent).
    pub fn send(&mut self, to: impl Into<Address>, event: G::Event) {
        self.send_after(to, Duration::ZERO, event);
    }

    /// Like [`send`](Self::send), in the update in which `delay` has passed on the crowd's clock.
    /// A group's letter goes to whoever is in it then.
    pub fn send_after(&mut self, to: impl Into<Address>, delay: Duration, event: G::Event) {
        let mail = Mail::new(HOST, to.into(), delay.into(), event);
        self.for_host(|crowd, delivery| crowd.dispatch(mail, delivery));
    }

    /// How many letters have been dropped, in all, because the agent that they were for had left
    /// or was despawned before their time, or [for lack of room](Self::mail_over_limit). Events
    /// that were waiting in an agent's mind when it left are not counted.
    pub fn dropped_mail(&self) -> u64 {
        self.dropped_mail
    }

    pub(super) fn count_dropped(&mut self, letters: usize) {
        self.dropped_mail = self.dropped_mail.saturating_add(letters as u64);
    }

    pub(super) fn can_receive(&self, to: Address) -> bool {
        Group::at(to).is_some() || self.contains(to)
    }

    /// Does work that delivers mail outside an update. A panic goes on when the work is done.
    pub(super) fn for_host<T>(&mut self, work: impl FnOnce(&mut Self, &mut Deliveries) -> T) -> T {
        let (mut panics, over_limit_before) = (Vec::new(), self.mail_over_limit);
        let result = work(self, &mut Deliveries::for_host(&mut panics));
        self.warn_of_limit(over_limit_before);
        if !panics.is_empty() {
            panics::propagate(panics);
        }
        result
    }

    pub(super) fn dispatch(&mut self, mail: Mail<G>, delivery: &mut Deliveries) {
        if mail.delay == Nanos::ZERO || !self.can_receive(mail.to) {
            self.deliver(mail, delivery);
        } else if delivery.is_for_host || self.delayed.has_room(mail.to, self.mail_limit) {
            self.delayed.hold(mail, self.now);
        } else {
            self.count_over_limit(1);
        }
    }

    pub(super) fn deliver(&mut self, mail: Mail<G>, delivery: &mut Deliveries) {
        let (agent, now) = (mail.to, self.now);
        // Most letters are for one agent with room of its own, and need no counting.
        if self.blocks.get(agent).is_some_and(|member| member.mind.waiting_events() < OWN_ROOM)
            && !self.leaving.contains(&agent)
        {
            let is_urgent = is_urgent::<G>(mail.event(), agent, delivery.panics);
            self.blocks.change(agent, now, |it| it.receive(mail.into_event(), is_urgent, now));
        } else if let Err(caught) = Caught::catch(|| self.hand_over(mail, delivery)) {
            delivery.panics.push(Incident { agent, during: During::Delivery, caught });
        }
    }

    #[inline(never)]
    fn hand_over(&mut self, mail: Mail<G>, delivery: &mut Deliveries) {
        let (from, to, event) = (mail.from, mail.to, mail.into_event());
        let mut handover = Handover {
            now: self.now,
            is_from_host: delivery.is_for_host || from == HOST,
            is_urgent: None,
            room: delivery.room.get_or_insert_with(|| self.room_for_events()),
            dropped: 0,
            panics: delivery.panics,
        };
        let Self { blocks, groups, .. } = self;
        match Group::at(to) {
            Some(group) if *handover.room > 0 || handover.is_from_host => {
                for id in groups.members(group).filter(|&id| id != from) {
                    handover.give(blocks, id, || event.clone());
                }
            }
            Some(group) => {
                let full = delivery.full_groups.entry(group).or_insert_with(|| {
                    let with_room = Vec::from_iter(groups.members(group));
                    FullGroup { size: with_room.len() as u64, with_room }
                });
                let mut tried = 0;
                full.with_room.retain(|&id| {
                    tried += u64::from(id != from);
                    id == from || handover.give(blocks, id, || event.clone())
                });
                handover.dropped += full.size - u64::from(groups.has(group, from)) - tried;
            }
            None if blocks.get(to).is_none() || self.leaving.contains(&to) => self.count_dropped(1),
            None => _ = handover.give(blocks, to, || event),
        }
        self.count_over_limit(handover.dropped);
    }
}
