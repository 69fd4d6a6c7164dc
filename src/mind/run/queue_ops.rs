//! Operations on queues, with the hooks that they call: placing, suspending and interrupting.

use crate::mind::context::task::FollowUps;
use crate::mind::store::backlog::Placement;
use crate::mind::store::queues::Queues;
use crate::mind::store::slots::{Slot, SlotId};
use crate::mind::store::task_run::{TaskMut, TaskRun};
use crate::mind::{
    Game, MindEvent, RegisteredTask, StateContext, StoredTask, Subsystem, SubsystemIndex,
    TaskContext,
};

/// Changes to queues.
impl<'o, G: Game> StateContext<'_, 'o, G> {
    /// Adds a task to the back of a queue.
    #[inline]
    pub fn queue_task(&mut self, subsystem: Subsystem, task: impl RegisteredTask<G>) {
        if let Some(subsystem) = SubsystemIndex::for_request(subsystem) {
            self.place(subsystem, Placement::Queue, StoredTask::new(task));
        }
    }

    /// Puts a task at the front of a queue. The task there is suspended, if it has started.
    #[inline]
    pub fn push_task(&mut self, subsystem: Subsystem, task: impl RegisteredTask<G>) {
        if let Some(subsystem) = SubsystemIndex::for_request(subsystem) {
            self.place(subsystem, Placement::Push, StoredTask::new(task));
        }
    }

    /// Interrupts the task at the front of a queue, and takes its place.
    #[inline]
    pub fn switch_task(&mut self, subsystem: Subsystem, task: impl RegisteredTask<G>) {
        if let Some(subsystem) = SubsystemIndex::for_request(subsystem) {
            self.place(subsystem, Placement::Switch, StoredTask::new(task));
        }
    }

    /// Interrupts every task in a queue, front to back.
    #[inline]
    pub fn clear_tasks(&mut self, subsystem: Subsystem) {
        if let Some(subsystem) = SubsystemIndex::for_request(subsystem) {
            self.clear(subsystem);
        }
    }

    /// A task's context, and the queues to find the task in.
    #[inline(always)]
    fn for_task(
        &mut self,
        subsystem: SubsystemIndex<G>,
    ) -> (TaskContext<'_, 'o, G>, &mut Queues<G>) {
        let cx =
            TaskContext::new(self.owner, self.memory, self.rng, self.backlog, subsystem, self.now);
        (cx, self.queues)
    }

    // Inlined, so that the task is built in its slot and not copied there.
    #[inline(always)]
    pub(super) fn place(
        &mut self,
        subsystem: SubsystemIndex<G>,
        placement: Placement,
        task: StoredTask<G>,
    ) {
        let slot = match placement {
            Placement::Queue => self.make_room_at_back(subsystem),
            Placement::Push | Placement::Switch => self.make_room_in_front(subsystem, placement),
        };
        slot.fill(task);
    }

    fn make_room_at_back(&mut self, subsystem: SubsystemIndex<G>) -> &mut Slot<G> {
        let id = self.queues.add_back(subsystem);
        self.after_linking(subsystem, id, false)
    }

    fn make_room_in_front(
        &mut self,
        subsystem: SubsystemIndex<G>,
        placement: Placement,
    ) -> &mut Slot<G> {
        match placement {
            Placement::Switch if self.queues.busy().has(subsystem) => {
                self.interrupt_front(subsystem);
            }
            _ => self.suspend_front(subsystem),
        }
        let id = self.queues.add_front(subsystem);
        self.after_linking(subsystem, id, true)
    }

    #[inline(always)]
    fn after_linking(
        &mut self,
        subsystem: SubsystemIndex<G>,
        slot: SlotId,
        at_front: bool,
    ) -> &mut Slot<G> {
        // In a subsystem that the last think left empty, `dt` counts from that think.
        if !self.step.counting.has(subsystem) {
            self.step.counting.set(subsystem, true);
            self.queues.set_counted(subsystem, self.step.before);
        }
        self.backlog.notify(MindEvent::TaskLinked { queue: subsystem.get(), slot, at_front });
        self.queues.slot_mut(slot)
    }

    #[cold]
    pub(super) fn place_follow_ups(
        &mut self,
        subsystem: SubsystemIndex<G>,
        follow_ups: FollowUps<G>,
    ) {
        for (placement, task) in follow_ups.into_iter().flatten() {
            self.place(subsystem, placement, task);
        }
    }

    /// Interrupts every task in a queue but the first.
    #[cfg(feature = "data")]
    pub(crate) fn keep_only_front(&mut self, subsystem: Subsystem) {
        let Some(subsystem) =
            SubsystemIndex::of(subsystem).filter(|&it| self.queues.busy().has(it))
        else {
            return;
        };
        let (run, task) = self.queues.pop_front(subsystem);
        self.backlog.notify(MindEvent::TaskUnlinked { queue: subsystem.get() });
        let counted = self.queues.counted(subsystem);
        // The first goes back even if another's `on_finish` panics, or it would never get its own.
        let cleared = crate::mind::Caught::catch(|| self.clear(subsystem));
        let id = self.queues.add_front(subsystem);
        let slot = self.after_linking(subsystem, id, true);
        slot.fill(task);
        slot.run = run;
        self.queues.set_counted(subsystem, counted);
        if let Err(caught) = cleared {
            caught.resume();
        }
    }

    /// Ends the sleep of the task at the front of a queue.
    #[cfg(feature = "data")]
    pub(crate) fn wake_front(&mut self, subsystem: Subsystem) {
        if let Some(subsystem) =
            SubsystemIndex::of(subsystem).filter(|&it| self.queues.busy().has(it))
        {
            let dt = self.period(subsystem);
            self.queues.front_task(subsystem).run.wake_up(dt);
        }
    }

    /// Keeps the sleep of a task that is about to leave the front out of the next task's `dt`.
    #[inline]
    fn discount_sleep(&mut self, subsystem: SubsystemIndex<G>) {
        self.queues.set_counted(subsystem, self.queues.owed(subsystem, self.now).from);
    }

    /// Suspends the task at the front of a queue, if there is one and it is running.
    pub(super) fn suspend_front(&mut self, subsystem: SubsystemIndex<G>) {
        let Some(id) = self.queues.front(subsystem) else { return };
        self.discount_sleep(subsystem);
        let (mut cx, queues) = self.for_task(subsystem);
        queues.slot_mut(id).task_mut().suspend(&mut cx);
        if cx.follow_ups.is_some() {
            let follow_ups = cx.follow_ups;
            self.place_follow_ups(subsystem, follow_ups);
        }
    }

    #[inline]
    pub(super) fn clear(&mut self, subsystem: SubsystemIndex<G>) {
        while self.queues.busy().has(subsystem) {
            self.interrupt_front(subsystem);
        }
    }

    fn interrupt_front(&mut self, subsystem: SubsystemIndex<G>) {
        self.discount_sleep(subsystem);
        let removed = self.queues.pop_front(subsystem);
        self.backlog.notify(MindEvent::TaskUnlinked { queue: subsystem.get() });
        self.interrupt(subsystem, removed);
    }

    /// Interrupts a task that [`Queues::unpark`] has unlinked.
    pub(super) fn interrupt_unparked(&mut self, id: SlotId) {
        let (subsystem, removed) = (self.queues.slot(id).subsystem, self.queues.remove(id));
        self.interrupt(subsystem, removed);
    }

    #[inline]
    fn interrupt(
        &mut self,
        subsystem: SubsystemIndex<G>,
        (mut run, mut task): (TaskRun, StoredTask<G>),
    ) {
        if run.is_started() {
            TaskMut { run: &mut run, task: &mut task }.interrupt(&mut self.for_task(subsystem).0);
        }
    }

    /// Brings back the queues of the state at `level`. In a subsystem that has become standing
    /// meanwhile, they wait behind its tasks.
    #[inline]
    pub(super) fn unpark(&mut self, level: usize) {
        self.backlog.notify(MindEvent::Unparking);
        while let Some(id) = self.queues.unpark(level) {
            let subsystem = self.queues.slot(id).subsystem;
            self.queues.link_back(subsystem, id);
            self.after_linking(subsystem, id, false);
        }
    }
}
