//! Delivering events to agents and groups.

use std::time::Duration;

use super::{Crowd, Group};
use crate::time::Nanos;
use crate::{Address, Game, Mail};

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
        self.dispatch(Mail::new(Address::default(), to.into(), delay.into(), event));
    }

    /// How many letters have been dropped, in all, because the agent that they were for had left
    /// or was despawned before their time. Events that had reached its mind are not counted.
    pub fn dropped_mail(&self) -> u64 {
        self.dropped_mail
    }

    pub(super) fn count_dropped(&mut self, letters: usize) {
        self.dropped_mail = self.dropped_mail.saturating_add(letters as u64);
    }

    pub(super) fn can_receive(&self, to: Address) -> bool {
        Group::at(to).is_some() || self.contains(to)
    }

    pub(super) fn dispatch(&mut self, mail: Mail<G>) {
        if mail.delay > Nanos::ZERO && self.can_receive(mail.to) {
            self.post.hold(mail, self.now);
        } else {
            self.deliver(mail);
        }
    }

    pub(super) fn deliver(&mut self, mail: Mail<G>) {
        let (now, from, to, event) = (self.now, mail.from, mail.to, mail.into_event());
        match Group::at(to) {
            Some(group) => {
                for id in self.groups.members(group).filter(|&id| id != from) {
                    self.blocks.change(id, now, |member| member.receive(event.clone(), now));
                }
            }
            None if self.leaving.contains(&to) => self.count_dropped(1),
            None => {
                let received = self.blocks.change(to, now, |member| member.receive(event, now));
                self.count_dropped(received.is_none().into());
            }
        }
    }
}
