//! A task's side of a request of the host.

use std::time::Duration;

use super::task::TaskContext;
use crate::mind::store::task_run::AWAKE;
use crate::mind::store::tickets::{Stage, free_holder, is_held};
use crate::mind::{Game, Reply, StoredEvent, Ticket};
use crate::time::{Moment, Nanos};

/// Requests, for answers that take frames: a path, a line of sight, the end of an animation.
impl<G: Game> TaskContext<'_, '_, G> {
    /// Asks the host something, and sleeps until [the reply](Self::take_reply) comes. To go on working
    /// meanwhile, call `sleep(Duration::ZERO)` after it.
    ///
    /// A task has one request at a time. Its earlier one becomes void, and so does this one when the task
    /// ends. If 255 of the agent's tasks have a request or a claim, it logs a warning, and the reply is missing.
    ///
    /// [`Request`](crate::Request) shows the host's side.
    #[doc(alias("async"))]
    pub fn request(&mut self, question: G::Event) -> Ticket {
        self.open_request(question, None)
    }

    /// Like [`request`](Self::request), but it gives up after `time`. That counts on the mind's clock,
    /// and goes on while the task is suspended.
    pub fn request_within(&mut self, time: Duration, question: G::Event) -> Ticket {
        self.backlog.set_deadlines(true);
        self.open_request(question, Some((self.now + time.into()).0))
    }

    fn open_request(&mut self, question: G::Event, deadline: Option<Nanos>) -> Ticket {
        self.close_request();
        self.note_as("request", &format_args!("asks {}", G::event_name(&question)));
        let (agent, check) = (self.address(), crate::save::value_hash(&question) as u32);
        let (holder, tickets) = (self.take_holder(), &mut self.backlog.extras_mut().tickets);
        let entry = tickets.book.add(holder, check, deadline);
        if entry.holder == 0 {
            log::warn!("agent {agent}: dropped a request, because 255 of its tasks have one open");
        } else {
            tickets.events.push(StoredEvent(question));
            self.backlog.set_tickets(true);
        }
        (self.timers.holder, self.timers.wake) =
            (entry.holder, if entry.holder == 0 { AWAKE } else { Moment::NEVER });
        entry.ticket(agent)
    }

    /// The reply to this task's request. It is given once, and is kept until then, through a suspension too.
    ///
    /// It does not put the task back to sleep, so one that is awake can look in each turn.
    pub fn take_reply(&mut self) -> Reply<G::Event> {
        let holder = self.timers.holder;
        match self.backlog.book().and_then(|book| Some(book.open[book.of_holder(holder)?].stage)) {
            Some(Stage::Asked | Stage::Taken) => Reply::Waiting,
            stage => match self.close_request() {
                Some(event) if stage == Some(Stage::Answered) => Reply::Answered(event),
                _ => Reply::Missing,
            },
        }
    }

    /// This task's holder number, which it gets now if it has none. It is 0 if none is left.
    pub(super) fn take_holder(&mut self) -> u8 {
        if self.timers.holder == 0 {
            self.timers.holder = free_holder(self.backlog.book(), self.backlog.ledger());
        }
        self.timers.holder
    }

    /// Frees that number for other tasks, unless a request or a claim still has it.
    pub(super) fn give_holder_back(&mut self) {
        if !is_held(self.backlog.book(), self.backlog.ledger(), self.timers.holder) {
            self.timers.holder = 0;
        }
    }

    /// Removes this task's request, if it has one, and gives its event.
    #[cold]
    pub(in crate::mind) fn close_request(&mut self) -> Option<G::Event> {
        let position = self.backlog.book()?.of_holder(self.timers.holder)?;
        let tickets = &mut self.backlog.extras_mut().tickets;
        let (is_void, event) = (tickets.book.open[position].wants_reply(), tickets.close(position));
        self.give_holder_back();
        if is_void {
            self.backlog.set_tickets(true);
            self.note_as("request", &format_args!("{} is void", G::event_name(&event)));
        }
        Some(event)
    }
}
