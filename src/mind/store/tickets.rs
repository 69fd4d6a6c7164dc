//! The requests that a mind's tasks have made of the host.
//!
//! A task has at most one, which it knows by its *holder* number: see `Running::holder`. So the life cycle
//! can close it however the task ends, with no help from the task.

use serde::{Deserialize, Serialize};

use super::claims::Claimant;
use super::ledger::Ledger;
use crate::mind::{Address, Game, StoredEvent, Ticket};
use crate::time::Nanos;

pub(in crate::mind) struct Tickets<G: Game> {
    pub(in crate::mind) book: Book,
    /// For each of `book.open`: the question, or the reply once that has come.
    pub(in crate::mind) events: Vec<StoredEvent<G>>,
}

/// All that is the same in every game. These names are part of the save format.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::mind) struct Book {
    /// How many there have been.
    pub(in crate::mind) count: u64,
    /// Oldest first.
    pub(in crate::mind) open: Vec<Entry>,
    /// The numbers and checks of those that the host has taken, and has yet to learn are void.
    pub(in crate::mind) void: Vec<(u64, u32)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::mind) struct Entry {
    pub(in crate::mind) holder: u8,
    number: u64,
    check: u32,
    deadline: Option<Nanos>,
    pub(in crate::mind) stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(in crate::mind) enum Stage {
    Asked,
    /// By the host.
    Taken,
    Answered,
    TimedOut,
}

impl Entry {
    pub(in crate::mind) fn ticket(&self, agent: Address) -> Ticket {
        Ticket { agent, number: self.number, check: self.check }
    }

    pub(in crate::mind) fn wants_reply(&self) -> bool {
        matches!(self.stage, Stage::Asked | Stage::Taken)
    }
}

impl Book {
    pub(in crate::mind) fn of_holder(&self, holder: u8) -> Option<usize> {
        self.open.iter().position(|entry| entry.holder == holder)
    }

    /// The request that `ticket` is for, if that still wants a reply.
    pub(in crate::mind) fn of_ticket(&self, ticket: Ticket) -> Option<usize> {
        self.open
            .iter()
            .position(|entry| entry.ticket(ticket.agent) == ticket && entry.wants_reply())
    }

    pub(in crate::mind) fn first_untaken(&self) -> Option<usize> {
        self.open.iter().position(|entry| entry.stage == Stage::Asked)
    }

    /// Adds a request. With no holder number, it gives a ticket that nothing will answer.
    pub(in crate::mind) fn add(
        &mut self,
        holder: u8,
        check: u32,
        deadline: Option<Nanos>,
    ) -> Entry {
        self.count = self.count.wrapping_add(1);
        let entry = Entry { holder, number: self.count, check, deadline, stage: Stage::Asked };
        self.open.extend((holder != 0).then_some(entry));
        entry
    }

    /// Notes that the request at `position` will take no reply.
    pub(in crate::mind) fn give_up(&mut self, position: usize) {
        let entry = &mut self.open[position];
        self.void.extend((entry.stage == Stage::Taken).then_some((entry.number, entry.check)));
        entry.stage = Stage::TimedOut;
    }

    /// The first request to run out of time, and when it does.
    pub(in crate::mind) fn first_deadline(&self) -> Option<(Nanos, usize)> {
        let deadline = |(position, entry): (usize, &Entry)| {
            Some((entry.deadline.filter(|_| entry.wants_reply())?, position))
        };
        self.open.iter().enumerate().filter_map(deadline).min()
    }

    pub(in crate::mind) fn has_news(&self) -> bool {
        !self.void.is_empty() || self.first_untaken().is_some()
    }

    /// Not derived, since that would be inlined and compiled again in each game.
    pub(in crate::mind) fn duplicate(&self) -> Self {
        self.clone()
    }
}

impl<G: Game> Tickets<G> {
    /// Removes the request at `position`, and gives its event.
    pub(in crate::mind) fn close(&mut self, position: usize) -> G::Event {
        self.book.give_up(position);
        self.book.open.remove(position);
        self.events.remove(position).0
    }
}

/// Whether a request or a claim has this holder number.
pub(in crate::mind) fn is_held(book: Option<&Book>, ledger: &Ledger, holder: u8) -> bool {
    book.is_some_and(|book| book.of_holder(holder).is_some())
        || ledger.claim(Claimant::Task(holder)).is_some()
}

/// A holder number that no task has, or 0 if there is none.
pub(in crate::mind) fn free_holder(book: Option<&Book>, ledger: &Ledger) -> u8 {
    (1..=u8::MAX).find(|&holder| !is_held(book, ledger, holder)).unwrap_or(0)
}

pub(super) fn first_deadline(book: Option<&Book>, ledger: &Ledger) -> Option<Nanos> {
    let of_requests = book.and_then(Book::first_deadline).map(|(deadline, _)| deadline);
    of_requests.into_iter().chain(ledger.first_deadline()).min()
}
