//! The times of one turn, as a composite hands them from child to child.

use super::task::TaskContext;
use crate::mind::Game;
use crate::mind::store::task_run::AWAKE;
use crate::time::Moment;

/// How many passes and timers the composites in one turn may catch up by, all together.
pub(super) const MOST_CATCHING_UP: u16 = 1000;

/// `dt_from <= due <= now`.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    /// It is earlier than the mind's clock where a deadline cuts the turn short.
    pub(crate) now: Moment,
    /// The time since then has not been used.
    pub(crate) dt_from: Moment,
    /// When the last step was due to end, and so when the next counts as starting.
    pub(crate) due: Moment,
    /// When the last step to run wants its next turn.
    pub(crate) wake: Moment,
}

impl Clock {
    pub(crate) const AWAKE: Moment = AWAKE;

    pub(crate) fn limit_to(&mut self, horizon: Moment) {
        (self.now, self.due) = (horizon, self.due.min(horizon));
    }

    /// Notes that some step has used the time until `moment`.
    #[inline]
    pub(crate) fn spend_until(&mut self, moment: Moment) {
        (self.dt_from, self.due) = (self.dt_from.max(moment), self.due.max(moment));
    }

    /// For the next part of a turn that was cut short at this clock's `now`.
    pub(crate) fn going_on(self) -> Self {
        Self { dt_from: self.now, due: Moment::NEVER, ..self }
    }

    pub(crate) fn wake_by(&mut self, moment: Moment) {
        self.wake = self.wake.min(if moment > self.now { moment } else { AWAKE });
    }
}

impl<G: Game> TaskContext<'_, '_, G> {
    #[inline(always)]
    pub(crate) fn clock(&self) -> Clock {
        Clock { now: self.now, dt_from: self.timers.dt_from, due: self.timers.due, wake: AWAKE }
    }

    /// Ends a composite's turn as its children have left the clock.
    #[inline(always)]
    pub(crate) fn set_clock(&mut self, clock: Clock) {
        self.note_spent(clock);
        let wake = if clock.wake > self.now { clock.wake } else { AWAKE };
        (self.timers.dt_from, self.timers.due, self.timers.wake) = (clock.dt_from, clock.due, wake);
    }

    /// Counts this task's `dt` as read, if a child has used the last of it.
    #[inline(always)]
    pub(in crate::mind) fn note_spent(&mut self, clock: Clock) {
        *self.dt_was_read.get_mut() |= clock.dt_from == self.now && self.timers.dt_from < self.now;
    }

    /// When this task would have started, had it never been suspended.
    #[inline(always)]
    pub(crate) fn started(&self) -> Moment {
        self.timers.started
    }

    /// Uses up one of this turn's passes for catching up, if any is left.
    pub(crate) fn may_catch_up(&mut self) -> bool {
        self.caught_up = self.caught_up.saturating_add(1);
        self.caught_up <= MOST_CATCHING_UP
    }
}
