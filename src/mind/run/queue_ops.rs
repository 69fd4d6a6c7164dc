//! Operations on queues, with the hooks that they call: placing, suspending and interrupting.

use crate::mind::context::task::{FollowUps, Timers};
use crate::mind::observe::event::MindEvent;
use crate::mind::store::backlog::Placement;
use crate::mind::store::queues::{Phase, Queues, Slot, SlotId};
use crate::mind::{Game, Lane, StateContext, StoredTask, TaskContext};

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
            dt_was_read: false.into(),
            follow_ups: None,
        };
        (cx, self.queues)
    }

    /// Starts the count of `dt` for a lane that the last think left empty.
    #[inline]
    fn rouse(&mut self, lane: usize) {
        if self.step.idle.has(lane) {
            self.step.idle.set(lane, false);
            self.queues.set_since(lane, self.step.before);
        }
    }

    /// Ends a lane's sleep, which was its front task's.
    #[inline]
    fn stop_sleeping(&mut self, lane: usize) {
        self.queues.set_since(lane, self.queues.since(lane).min(self.now));
    }

    // Inlined, so that the task is built in its slot and not copied there.
    #[inline(always)]
    pub(in crate::mind) fn place(
        &mut self,
        lane: Lane<G>,
        placement: Placement,
        task: StoredTask<G>,
    ) {
        let slot = match placement {
            Placement::Queue => self.make_room_at_back(lane),
            Placement::Push | Placement::Switch => self.make_room_in_front(lane, placement),
        };
        slot.fill(task);
    }

    fn make_room_at_back(&mut self, lane: Lane<G>) -> &mut Slot<StoredTask<G>> {
        self.rouse(lane.index());
        self.queues.add_back(lane.index());
        self.linked(lane.index(), self.queues.busy_back(lane.index()), false)
    }

    fn make_room_in_front(
        &mut self,
        lane: Lane<G>,
        placement: Placement,
    ) -> &mut Slot<StoredTask<G>> {
        match placement {
            Placement::Switch => _ = self.interrupt_front(lane),
            Placement::Push | Placement::Queue => self.suspend_front(lane),
        }
        self.rouse(lane.index());
        self.queues.add_front(lane.index());
        self.linked(lane.index(), self.queues.busy_front(lane.index()), true)
    }

    #[inline]
    fn linked(&mut self, queue: usize, slot: SlotId, at_front: bool) -> &mut Slot<StoredTask<G>> {
        self.backlog.notify(MindEvent::TaskLinked { queue, slot, at_front });
        self.queues.slot_mut(slot)
    }

    /// Lets each running task hear an event.
    pub(in crate::mind) fn tell_tasks(&mut self, event: &G::Event) {
        for lane in self.queues.busy().starting_at(0) {
            let slot = self.queues.slot_mut(self.queues.busy_front(lane));
            if slot.phase == Phase::Running && slot.task_mut().overhear(event) {
                self.stop_sleeping(lane);
            }
        }
    }

    #[cold]
    pub(in crate::mind) fn place_follow_ups(&mut self, lane: Lane<G>, follow_ups: FollowUps<G>) {
        for (placement, task) in follow_ups.into_iter().flatten() {
            self.place(lane, placement, task);
        }
    }

    pub(in crate::mind) fn suspend_front(&mut self, lane: Lane<G>) {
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
        if cx.follow_ups.is_some() {
            let follow_ups = cx.follow_ups;
            self.place_follow_ups(lane, follow_ups);
        }
    }

    #[inline]
    pub(in crate::mind) fn clear(&mut self, lane: Lane<G>) {
        while self.interrupt_front(lane) {}
    }

    /// Says whether there was a task to interrupt.
    #[inline]
    fn interrupt_front(&mut self, lane: Lane<G>) -> bool {
        let Some(id) = self.queues.unlink_front(lane.index()) else { return false };
        self.backlog.notify(MindEvent::TaskUnlinked { queue: lane.index() });
        self.stop_sleeping(lane.index());
        self.interrupt(id);
        true
    }

    /// Ends a task that is in no list. It leaves its slot first, so a panic cannot end it twice.
    pub(in crate::mind) fn interrupt(&mut self, id: SlotId) {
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
    pub(in crate::mind) fn unpark(&mut self, level: usize) {
        while let Some(id) = self.queues.unpark(level) {
            let lane = self.queues.slot(id).lane();
            self.backlog.notify(MindEvent::TaskUnparked);
            self.rouse(lane);
            self.queues.relink(id);
            self.linked(lane, id, false);
        }
    }
}
