//! Getting each event to the tasks that wait for it.
//!
//! Whether a wait hears an event must not depend on whose turn it is, or on two events sharing a
//! frame. So before each event, a subsystem with a wait in it takes the turn that it has missed.
//! Other subsystems never do, and take exactly one turn in their order.

use std::ops::ControlFlow::Continue;

use super::think::Flow;
use crate::mind::context::state::Step;
use crate::mind::store::task_run::{Period, TaskRun};
use crate::mind::{Game, Listening, Mind, StateContext, SubsystemIndex, Turns};

/// How far into a queue a wait counts, so that an event costs no more for a long one.
const LOOK_AHEAD: usize = 16;

// A turn may send several events, and each of those would bring a turn. These keep that from multiplying.
/// Before so many of a think's events, a wait that has heard the last one, or is new, gets its turn.
const MOST_EVENTS_FOR_WAITS: usize = 1000;
/// Before so many, so does any other task that is awake in a subsystem with a wait.
const MOST_EVENTS_FOR_OTHERS: usize = 16;

impl<G: Game> Mind<G> {
    /// Runs before each event. `delivered` says how many have come earlier in this think.
    pub(super) fn let_waits_catch_up(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
        delivered: usize,
    ) -> Flow {
        if delivered >= MOST_EVENTS_FOR_WAITS {
            return Continue(());
        }
        let woken = std::mem::take(&mut step.woken);
        for position in 0..SubsystemIndex::<G>::COUNT {
            let subsystem = SubsystemIndex::at(position);
            let is_owed = self.has_wait(owner, subsystem, LOOK_AHEAD)
                && match delivered {
                    0 => self.has_missed_turn(subsystem),
                    _ => delivered < MOST_EVENTS_FOR_OTHERS || woken.has(subsystem),
                };
            if is_owed && (woken.has(subsystem) || !self.would_time_out_a_hearer(subsystem)) {
                self.take_turn(owner, step, subsystem).unwrap_or(Continue(()))?;
            }
        }
        // Those turns may have brought new waits to the front, in a new state too.
        for _ in 0..if delivered < MOST_EVENTS_FOR_OTHERS { LOOK_AHEAD } else { 1 } {
            let mut has_started_one = false;
            for position in 0..SubsystemIndex::<G>::COUNT {
                let subsystem = SubsystemIndex::at(position);
                if self.has_wait(owner, subsystem, 1)
                    && !self.queues.front_task(subsystem).run.is_running()
                {
                    has_started_one = true;
                    self.take_turn(owner, step, subsystem).unwrap_or(Continue(()))?;
                }
            }
            if !has_started_one {
                break;
            }
        }
        Continue(())
    }

    /// Whether a subsystem may take turns, and one of its first `count` tasks waits for an event.
    #[inline]
    fn has_wait(
        &mut self,
        owner: &G::Owner<'_>,
        subsystem: SubsystemIndex<G>,
        count: usize,
    ) -> bool {
        let mut next =
            if self.queues.runnable().has(subsystem) { self.queues.front(subsystem) } else { None };
        for _ in 0..count {
            let Some(id) = next else { break };
            let task = &mut self.queues.slot_mut(id).task_mut().task;
            if task.listening_within() != Listening::No
                && task.composed().and_then(|it| it.will_listen(owner)) != Some(false)
            {
                return true;
            }
            next = self.queues.behind(id);
        }
        false
    }

    /// Whether a timer in it has run out, while a wait in it is about to hear its event. That was sent
    /// before this think's time passed, so it comes first.
    fn would_time_out_a_hearer(&mut self, subsystem: SubsystemIndex<G>) -> bool {
        let (now, queues) = (self.clock, &mut self.queues);
        let mut events = self.backlog.coming_events().take(MOST_EVENTS_FOR_OTHERS);
        queues.front_task(subsystem).deadline().is_some_and(|deadline| deadline <= now)
            && events.any(|event| queues.front_task(subsystem).would_hear(event, now))
    }

    /// Whether it would be further on, had it taken a turn in each think and whenever a timer ran out.
    fn has_missed_turn(&mut self, subsystem: SubsystemIndex<G>) -> bool {
        let took_last_turn =
            G::TURNS == Turns::All || self.queues.last_turn.get() == subsystem.get();
        !took_last_turn
            || !matches!(self.queues.front_task(subsystem).deadline(), Some(deadline) if deadline > self.clock)
    }
}

impl<G: Game> StateContext<'_, '_, G> {
    /// The time that a subsystem's next `dt` would cover, if its task had not slept.
    pub(super) fn period(&self, subsystem: SubsystemIndex<G>) -> Period {
        Period { from: self.queues.counted(subsystem), now: self.now }
    }

    /// Lets each running task hear an event, and each suspended one that still listens.
    pub(super) fn tell_tasks(&mut self, event: &G::Event) {
        for subsystem in self.queues.busy().iter() {
            let (mut dt, task) = (self.period(subsystem), self.queues.front_task(subsystem));
            if task.task.listening() != Listening::No
                && let Some(deadline) = task.deadline()
            {
                // So that a wait hears in time, if a timer has run out within this think.
                dt.now = deadline.max(dt.from).min(dt.now);
            }
            let task = self.queues.front_task(subsystem);
            if task.run.is_running() && task.hear(event, dt) {
                self.step.woken.set(subsystem, true);
            }
        }
        if self.backlog.may_have_suspended_listeners() {
            self.tell_suspended_tasks(event);
        }
    }

    #[cold]
    fn tell_suspended_tasks(&mut self, event: &G::Event) {
        let mut has_listeners = false;
        for position in 0..=SubsystemIndex::<G>::COUNT {
            let mut next = self.queues.first_of_list(position);
            while let Some(id) = next {
                let task = self.queues.slot_mut(id).task_mut();
                if matches!(task.run, TaskRun::Suspended(_))
                    && task.task.listening_within() == Listening::Always
                {
                    has_listeners = true;
                    task.hear(event, Period::empty(self.now));
                }
                next = self.queues.behind(id);
            }
        }
        self.backlog.set_suspended_listeners(has_listeners);
    }
}
