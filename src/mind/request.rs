//! Questions that a task puts to the host, and the answers that come frames later.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Address, Game};

/// What the host answers a request by: see [`TaskContext::request`](crate::TaskContext::request).
///
/// It stands for one request of one agent, and for what that asked. So a reply that was worked out
/// before an earlier save was loaded is never taken for the answer to another question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Ticket {
    pub(super) agent: Address,
    pub(super) number: u64,
    /// A hash of the question.
    pub(super) check: u32,
}

impl Ticket {
    /// The agent that asked.
    pub fn agent(self) -> Address {
        self.agent
    }
}

/// News for the host, from [`Mind::take_requests`](crate::Mind::take_requests).
///
/// ```
/// # use npc_mind::prelude::*;
/// # use std::time::Duration;
/// # use npc_mind::Request;
/// fn answer<G: Game>(mind: &mut Mind<G>, work_out: impl Fn(G::Event) -> G::Event) {
///     for request in Vec::from_iter(mind.take_requests()) {
///         if let Request::New(ticket, question) = request {
///             mind.reply(ticket, work_out(question));
///         }
///     }
/// }
/// ```
#[non_exhaustive]
pub enum Request<G: Game> {
    /// A task asks this. Answer with [`Mind::reply`](crate::Mind::reply).
    New(Ticket, G::Event),
    /// A request that the host has taken needs no reply any more: its task has ended or has asked again,
    /// or its time has run out.
    Cancelled(Ticket),
}

impl<G: Game> fmt::Debug for Request<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::New(ticket, event) => {
                f.debug_tuple("New").field(ticket).field(&G::event_name(event)).finish()
            }
            Self::Cancelled(ticket) => f.debug_tuple("Cancelled").field(ticket).finish(),
        }
    }
}

/// What has come of a task's request: see [`TaskContext::take_reply`](crate::TaskContext::take_reply).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reply<E> {
    /// The host has answered with this.
    Answered(E),
    /// It has not answered yet.
    Waiting,
    /// No reply will come: the request's time has run out, or the task has none open.
    Missing,
}
