//! The host's side of the requests that tasks make, and waking a task when its reply comes.

use crate::mind::store::task_run::{Period, TaskMut};
use crate::mind::store::tickets::Stage;
use crate::mind::{BoxedTask, Game, Mind, MindEvent, Request, StoredEvent, SubsystemIndex, Ticket};
use crate::time::Moment;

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
            Some(Request::Void(Ticket { agent, number, check }))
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

    /// Gives up on each request whose time has run out.
    #[cold]
    pub(super) fn time_requests_out(&mut self) {
        loop {
            let book = &mut self.backlog.extras_mut().tickets.book;
            let Some((deadline, position)) = book.first_deadline() else {
                return self.backlog.set_deadlines(false);
            };
            if deadline > self.clock.0 {
                return;
            }
            book.give_up(position);
            let holder = book.open[position].holder;
            self.backlog.set_tickets(true);
            self.backlog.notify(MindEvent::Note { who: "request", text: &"has timed out" });
            self.find_holder(holder, Some(Moment(deadline)));
        }
    }

    /// Closes each request whose task is gone without having ended, as when a patch has removed its type.
    pub(in crate::mind) fn close_lost_requests(&mut self) {
        let count = self.backlog.extras().map_or(0, |extras| extras.tickets.events.len());
        for position in (0..count).rev() {
            let holder = self.backlog.extras_mut().tickets.book.open[position].holder;
            if !self.find_holder(holder, None) {
                self.backlog.extras_mut().tickets.close(position);
                self.backlog.set_tickets(true);
            }
        }
    }

    /// Whether some task has this holder number. With a `wake`, that task's sleep ends then.
    fn find_holder(&mut self, holder: u8, wake: Option<Moment>) -> bool {
        for position in 0..=SubsystemIndex::<G>::COUNT {
            let mut next = self.queues.first_of_list(position);
            while let Some(id) = next {
                let from = self.queues.counted(self.queues.slot(id).subsystem);
                let dt = wake.map(|wake| Period { from, now: wake.max(from) });
                if self.queues.slot_mut(id).task_mut().find_holder(holder, dt) {
                    return true;
                }
                next = self.queues.behind(id);
            }
        }
        false
    }
}

impl<G: Game> TaskMut<'_, G> {
    /// Looks in it and within it. With a `dt`, it wakes what it finds, and its parents.
    fn find_holder(self, holder: u8, dt: Option<Period>) -> bool {
        if self.run.holder() == holder {
            dt.into_iter().for_each(|dt| self.run.wake_up(dt));
            return true;
        }
        let mut is_found = false;
        if self.run.is_started() {
            let find = &mut |child: &mut BoxedTask<G>, offered| {
                is_found = is_found || child.task_mut().find_holder(holder, dt.map(|_| offered));
                is_found && dt.is_some()
            };
            self.visit_children(dt.unwrap_or(Period::empty(Moment::START)), find);
        }
        is_found
    }
}
