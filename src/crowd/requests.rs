//! Passing the requests of a crowd's tasks to the host, and its replies back.

use super::Crowd;
use crate::{Game, Request, Ticket};

/// What tasks have asked of the host, with [`TaskContext::request`](crate::TaskContext::request).
///
/// The tickets of an agent that has been despawned or removed are void, and no [`Request::Cancelled`] says so.
impl<G: Game, B> Crowd<G, B> {
    /// Does [`Mind::take_requests`](crate::Mind::take_requests) for each agent, in the order of their ids. It
    /// visits only those that have news.
    pub fn take_requests(&mut self) -> impl Iterator<Item = Request<G>> {
        std::iter::from_fn(|| {
            loop {
                let member = self.blocks.get_mut(*self.asking.first()?);
                match member.and_then(|member| member.mind.take_requests().next()) {
                    Some(request) => return Some(request),
                    None => self.asking.pop_first(),
                };
            }
        })
    }

    /// Does [`Mind::open_requests`](crate::Mind::open_requests) for each agent.
    pub fn open_requests(&self) -> impl Iterator<Item = (Ticket, &G::Event)> {
        self.iter().flat_map(|(_, mind, _)| mind.open_requests())
    }

    /// Does [`Mind::reply`](crate::Mind::reply) for the agent that asked, and wakes it. With a think interval, it
    /// waits for its next think unless the reply [is urgent](Game::is_urgent).
    pub fn reply(&mut self, ticket: Ticket, reply: G::Event) -> bool {
        let (now, is_urgent) = (self.now, G::is_urgent(&reply));
        let is_wanted = self.blocks.change(ticket.agent(), now, |member| {
            member.pace.catch_up(&mut member.mind, now);
            let is_wanted = member.mind.reply(ticket, reply);
            member.pace.urgent |= is_wanted && is_urgent;
            is_wanted
        });
        is_wanted == Some(true)
    }
}
