//! The host's side of the requests that tasks make, and waking a task when its reply comes.

use crate::mind::store::tickets::Stage;
use crate::mind::{Game, Mind, MindEvent, Request, StoredEvent, Ticket};

/// What tasks have asked of the host, with [`TaskContext::request`](crate::TaskContext::request).
impl<G: Game> Mind<G> {
    /// Takes the news of requests: first those that have become void, and then the new ones, oldest first.
    /// Whatever the iterator does not reach stays. One that is void before it is taken never shows.
    #[inline]
    pub fn take_requests(&mut self) -> impl Iterator<Item = Request<G>> {
        std::iter::from_fn(|| self.backlog.may_have_tickets().then(|| self.next_request())?)
    }

    fn next_request(&mut self) -> Option<Request<G>> {
        let (agent, tickets) = (self.address(), &mut self.backlog.extras_mut().tickets);
        let request = if !tickets.book.void.is_empty() {
            let (number, check) = tickets.book.void.remove(0);
            Some(Request::Cancelled(Ticket { agent, number, check }))
        } else {
            tickets.book.first_untaken().map(|position| {
                let entry = &mut tickets.book.open[position];
                entry.stage = Stage::Taken;
                Request::New(entry.ticket(agent), tickets.events[position].0.clone())
            })
        };
        let has_more = tickets.book.has_news();
        self.backlog.set_tickets(has_more);
        request
    }

    /// Whether [`take_requests`](Self::take_requests) may give anything.
    #[inline]
    pub(crate) fn may_have_requests(&self) -> bool {
        self.backlog.may_have_tickets()
    }

    /// The requests that the host has taken and that still want a reply. After a restore, start on these again.
    pub fn open_requests(&self) -> impl Iterator<Item = (Ticket, &G::Event)> {
        let tickets = self.backlog.extras().map(|extras| &extras.tickets);
        let all =
            tickets.into_iter().flat_map(|tickets| tickets.book.open.iter().zip(&tickets.events));
        all.filter(|(entry, _)| entry.stage == Stage::Taken)
            .map(|(entry, event)| (entry.ticket(self.address()), &event.0))
    }

    /// Answers a request, and wakes the task that made it. No state hears of the reply.
    ///
    /// It says whether the request wanted one. If it is void or has been answered, the reply is dropped.
    pub fn reply(&mut self, ticket: Ticket, reply: G::Event) -> bool {
        let position =
            self.backlog.extras().and_then(|extras| extras.tickets.book.of_ticket(ticket));
        let Some(position) = position.filter(|_| ticket.agent == self.address()) else {
            return false;
        };
        let text = &format_args!("is answered with {}", G::event_name(&reply));
        self.backlog.notify(MindEvent::Note { who: "request", text });
        let tickets = &mut self.backlog.extras_mut().tickets;
        tickets.book.open[position].stage = Stage::Answered;
        tickets.events[position] = StoredEvent(reply);
        let holder = tickets.book.open[position].holder;
        self.find_holder(holder, Some(self.clock));
        true
    }
}
