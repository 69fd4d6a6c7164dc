//! The life cycle of a task in a queue: placing it, its turns, suspension and interruption.

use super::backlog::{Placement, RequestOf};
use super::queues::{LaneSet, Phase, Queues, SlotId};
use super::task_context::{FollowUps, Timers};
use super::{FinishedTask, Game, Lane, StateContext, StoredTask, TaskContext};
use crate::time::Nanos;

impl<'o, G: Game> StateContext<'_, 'o, G> {
    /// A task's context, and the queues to find the task in.
    #[inline(always)]
    fn for_task(
        &mut self,
        lane: Lane<G>,
        timers: Timers,
    ) -> (TaskContext<'_, 'o, G>, &mut Queues<StoredTask<G>>) {
        let cx = TaskContext {
            owner: &mut *self.owner,
            memory: &mut *self.memory,
            rng: &mut *self.rng,
            backlog: &mut *self.backlog,
            address: self.address,
            lane,
            now: self.now,
            timers,
            follow_ups: FollowUps::new(),
        };
        (cx, self.queues)
    }

    /// Keeps this think's `dt` out of what disabled lanes are owed. The host spoke before that
    /// time passed, so what it asked for counts already.
    #[cold]
    pub(super) fn hold_disabled_lanes(&mut self) {
        let mut disabled = self.queues.disabled;
        for request in self.backlog.get().into_iter().flat_map(|pending| &pending.requests) {
            if let RequestOf::SetEnabled { subsystem, enabled } = request {
                disabled.set(subsystem.index(), !enabled);
            }
        }
        for lane in disabled.starting_at(0) {
            self.rouse(lane);
            let since = self.queues.since(lane);
            let owed = self.before - since;
            self.queues.set_since(lane, if since > self.now { since } else { self.now - owed });
        }
    }

    /// Starts the count of `dt` for a lane that the last think left empty.
    #[inline]
    fn rouse(&mut self, lane: usize) {
        if self.idle.has(lane) {
            self.idle.set(lane, false);
            self.queues.set_since(lane, self.before);
        }
    }

    /// Ends a lane's sleep, which was its front task's.
    #[inline]
    fn stop_sleeping(&mut self, lane: usize) {
        self.queues.set_since(lane, self.queues.since(lane).min(self.now));
    }

    /// The next lane from `first` on whose task can take a turn.
    #[inline(always)]
    pub(super) fn next_ready(&self, among: LaneSet, first: usize) -> Option<Lane<G>> {
        let lanes = among.without(self.queues.disabled).starting_at(first);
        lanes.map(Lane::at).find(|lane| self.queues.since(lane.index()) <= self.now)
    }

    #[inline]
    pub(super) fn place(&mut self, lane: Lane<G>, placement: Placement, task: StoredTask<G>) {
        match placement {
            Placement::Queue => {}
            Placement::Push => self.suspend_front(lane),
            Placement::Switch => _ = self.interrupt_front(lane),
        }
        self.rouse(lane.index());
        let id = self.queues.insert(lane.index(), task);
        match placement {
            Placement::Queue => self.queues.link_back(id),
            Placement::Push | Placement::Switch => self.queues.link_front(id),
        }
    }

    #[cold]
    fn place_follow_ups(&mut self, lane: Lane<G>, follow_ups: FollowUps<G>) {
        for (placement, task) in follow_ups {
            self.place(lane, placement, task);
        }
    }

    /// Gives the front task of a ready lane its turn, and returns the task if that ended it.
    #[inline(always)]
    pub(super) fn take_turn(&mut self, lane: Lane<G>) -> Option<FinishedTask<G>> {
        let (now, index) = (self.now, lane.index());
        let id = self.queues.front(index)?;
        let owed = now - self.queues.since(index);
        let (mut cx, queues) = self.for_task(lane, Timers::since(self.queues.slot(id).clock));

        if queues.slot(id).phase != Phase::Running {
            start_or_resume(queues, id, &mut cx);
        }
        let mut outcome = None;
        if cx.timers.wake <= now {
            cx.timers.dt = owed;
            outcome = queues.slot_mut(id).task_mut().run(&mut cx).outcome();
        }

        let finished = outcome.map(|outcome| {
            queues.unlink_front(index);
            let mut task = queues.remove(id);
            cx.timers.dt = Nanos::ZERO;
            task.finish(&mut cx, outcome);
            FinishedTask { task, lane, outcome }
        });
        queues.set_since(index, if finished.is_some() { now } else { cx.timers.wake.max(now) });
        if !cx.follow_ups.is_empty() {
            let follow_ups = cx.follow_ups;
            self.place_follow_ups(lane, follow_ups);
        }
        finished
    }

    pub(super) fn suspend_front(&mut self, lane: Lane<G>) {
        let (now, index) = (self.now, lane.index());
        let front = self.queues.front(index);
        let Some(id) = front.filter(|&id| self.queues.slot(id).phase == Phase::Running) else {
            return;
        };
        let (started, wake) = (self.queues.slot(id).clock, self.queues.since(index));
        self.stop_sleeping(index);

        let (mut cx, queues) = self.for_task(lane, Timers { wake, ..Timers::since(started) });
        let slot = queues.slot_mut(id);
        (slot.phase, slot.clock) = (Phase::Suspended, now - started);
        slot.task_mut().suspend(&mut cx);
        queues.pause_sleep(id, cx.timers.wake - now);
        let follow_ups = cx.follow_ups;
        self.place_follow_ups(lane, follow_ups);
    }

    #[inline]
    pub(super) fn clear(&mut self, lane: Lane<G>) {
        while self.interrupt_front(lane) {}
    }

    /// Says whether there was a task to interrupt.
    #[inline]
    fn interrupt_front(&mut self, lane: Lane<G>) -> bool {
        let Some(id) = self.queues.unlink_front(lane.index()) else { return false };
        self.stop_sleeping(lane.index());
        self.interrupt(id);
        true
    }

    /// Ends a task that is in no list. It leaves its slot first, so a panic cannot end it twice.
    pub(super) fn interrupt(&mut self, id: SlotId) {
        let slot = self.queues.slot(id);
        let (lane, phase, clock) = (Lane::at(slot.lane()), slot.phase, slot.clock);
        let mut task = self.queues.remove(id);
        let started = match phase {
            Phase::New => return,
            Phase::Running => clock,
            Phase::Suspended => self.now - clock,
        };
        self.for_task(lane, Timers::since(started)).0.interrupt(&mut *task);
    }

    /// Brings back the queues of the state at `level`. In a lane that has become standing
    /// meanwhile, they wait behind its tasks.
    #[inline]
    pub(super) fn unpark(&mut self, level: usize) {
        while let Some(id) = self.queues.unpark(level) {
            self.rouse(self.queues.slot(id).lane());
            self.queues.link_back(id);
        }
    }
}

/// The phase changes before the hook runs, so one that panics still gets its `on_finish`.
fn start_or_resume<G: Game>(
    queues: &mut Queues<StoredTask<G>>,
    id: SlotId,
    cx: &mut TaskContext<G>,
) {
    let is_new = queues.slot(id).phase == Phase::New;
    cx.timers = if is_new {
        Timers::since(cx.now)
    } else {
        Timers::resumed(cx.now, queues.slot(id).clock, queues.take_paused_sleep(id))
    };
    let slot = queues.slot_mut(id);
    (slot.phase, slot.clock) = (Phase::Running, cx.timers.started);
    if is_new { slot.task_mut().start(cx) } else { slot.task_mut().resume(cx) }
}
