//! Finding and waking the task or state that holds a request or a claim, and ending those whose time has run out.

use crate::mind::store::claims::Claimant;
use crate::mind::store::family::is_stand_in;
use crate::mind::store::task_run::{Period, TaskMut};
use crate::mind::{BoxedTask, Game, Mind, MindEvent, SubsystemIndex};
use crate::time::{Moment, Nanos};

impl<G: Game> Mind<G> {
    /// Gives up on each request and claim whose time has run out.
    #[cold]
    pub(super) fn see_to_deadlines(&mut self) {
        while let Some(book) = self.backlog.book()
            && let Some((deadline, position)) = book.first_deadline()
            && deadline <= self.clock.0
        {
            let book = &mut self.backlog.extras_mut().tickets.book;
            book.give_up(position);
            let holder = book.open[position].holder;
            self.backlog.set_tickets(true);
            self.backlog.notify(MindEvent::Note { who: "request", text: &"has timed out" });
            self.find_holder(holder, Some(Moment(deadline)));
        }
        while self.backlog.ledger().ties.is_some()
            && let Some((holder, deadline)) = { self.backlog.claims_mut().time_one_out(self.clock) }
        {
            self.wake(holder, deadline);
        }
        self.backlog.set_deadlines(self.backlog.first_deadline().is_some());
    }

    /// Closes each request and claim whose holder is gone without having ended, as when a patch has removed its type.
    pub(in crate::mind) fn close_orphans(&mut self) {
        let mut position = self.backlog.book().map_or(0, |book| book.open.len());
        while position > 0 {
            position -= 1;
            let holder = self.backlog.extras_mut().tickets.book.open[position].holder;
            if !self.find_holder(holder, None) {
                self.backlog.extras_mut().tickets.close(position);
                self.backlog.set_tickets(true);
            }
        }
        while let Some(holder) = self.backlog.ledger().claimant(position) {
            let is_there = match holder {
                Claimant::Task(holder) | Claimant::Former(holder) => self.find_holder(holder, None),
                Claimant::State(level) => {
                    matches!(self.frames().get(usize::from(level)), Some(it) if !is_stand_in(&it.state))
                }
            };
            if is_there {
                position += 1;
            } else {
                // That may close an earlier one too.
                self.backlog.claims_mut().close(holder, false);
                position = 0;
            }
        }
    }

    /// Ends the sleep of a task or a state, as of the moment `at`.
    pub(super) fn wake(&mut self, holder: Claimant, at: Moment) {
        match holder {
            Claimant::Task(holder) | Claimant::Former(holder) => {
                _ = self.find_holder(holder, Some(at))
            }
            Claimant::State(level) => self.wake_state(level.into()),
        }
    }

    pub(super) fn wake_state(&mut self, level: usize) {
        if level < self.base() {
            self.stack.frames[level].sleep_left = Nanos::ZERO;
        } else if level < self.frames().len() {
            self.stack.wake = Moment::START;
            if self.backlog.is_nested() {
                self.backlog.extras_mut().family.active(level).wake = Moment::START;
            }
        }
    }

    /// Whether some task has this holder number. With a `wake`, that task's sleep ends then.
    pub(super) fn find_holder(&mut self, holder: u8, wake: Option<Moment>) -> bool {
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
