//! Operations on queues, with the hooks that they call: placing, suspending and interrupting.

use crate::mind::context::task::FollowUps;
use crate::mind::panics::HeldPanic;
use crate::mind::store::order::Placement;
use crate::mind::store::queues::Queues;
use crate::mind::store::slots::{Slot, SlotId};
use crate::mind::store::task_run::{TaskMut, TaskRun};
use crate::mind::store::waiting::{EditKind, HowToEdit, QueueEdit};
use crate::mind::{
    Game, MindEvent, RegisteredTask, StateContext, Stop, StoredTask, Subsystem, SubsystemIndex,
    TaskContext,
};

/// Changes to queues.
///
/// Nested states share a queue, with a child's tasks in front of its parent's, and each changes only its own.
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
            self.edit(subsystem, EditKind::Clear, None);
        }
    }

    /// A task's context, and the queues to find the task in.
    #[inline(always)]
    pub(super) fn for_task(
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
        let kind = match placement {
            Placement::Queue if self.backlog.has_simple_queues() => {
                return self.make_room_at_back(subsystem, self.hook.manner.level).fill(task);
            }
            Placement::Queue => EditKind::Queue,
            Placement::Push => EditKind::Push,
            Placement::Switch => EditKind::Switch,
        };
        self.edit(subsystem, kind, Some(task));
    }

    /// Changes a queue now, or once the task in front allows it.
    #[inline(never)]
    pub(super) fn edit(
        &mut self,
        subsystem: SubsystemIndex<G>,
        kind: EditKind,
        task: Option<StoredTask<G>>,
    ) {
        let level = self.hook.manner.level;
        let lowest = if self.hook.speaks_for_all { self.backlog.base(level) } else { level };
        let how = HowToEdit { kind, level, lowest, since: self.now.0 };
        let mut held = HeldPanic::default();
        if self.hook.manner.is_forced {
            self.apply_waiting_edits(subsystem);
        } else if self.has_waiting_edits(subsystem) || !self.allows(subsystem, how, &mut held) {
            return self.put_edit_off(QueueEdit { subsystem, task, how });
        }
        self.apply(QueueEdit { subsystem, task, how });
        held.release();
    }

    /// Asks the task in front, if this edit would stop it. A panic counts as consent, or such a task could
    /// never be removed.
    pub(super) fn allows(
        &mut self,
        subsystem: SubsystemIndex<G>,
        how: HowToEdit,
        held: &mut HeldPanic,
    ) -> bool {
        let mut is_allowed = true;
        if let Some(stop) = self.stop_of(subsystem, how) {
            held.catch(self.address(), || is_allowed = self.front_may_stop(subsystem, stop));
        }
        is_allowed
    }

    /// How this edit would stop the task in front, if it would.
    pub(super) fn stop_of(&self, subsystem: SubsystemIndex<G>, how: HowToEdit) -> Option<Stop> {
        let front = self.queues.front(subsystem)?;
        let level =
            if self.is_shared(subsystem) { self.queues.slot(front).level } else { how.level };
        match how.kind {
            _ if level > how.level => None,
            EditKind::Switch | EditKind::Clear if level >= how.lowest => Some(Stop::Interrupt),
            EditKind::Clear => None,
            EditKind::Queue if level == how.level => None,
            _ => Some(Stop::Suspend),
        }
    }

    /// Asks the task at the front of a busy subsystem. One that gets no turns could never become ready.
    #[inline]
    pub(super) fn front_may_stop(&mut self, subsystem: SubsystemIndex<G>, stop: Stop) -> bool {
        let (mut cx, queues) = self.for_task(subsystem);
        queues.disabled.has(subsystem) || queues.front_task(subsystem).may_stop(&mut cx, stop)
    }

    pub(super) fn apply(&mut self, QueueEdit { subsystem, task, how }: QueueEdit<G>) {
        let is_shared = self.is_shared(subsystem);
        let above = i16::from(how.level) - i16::from(how.kind == EditKind::Queue);
        let last = if is_shared { self.queues.last_above(subsystem, above) } else { None };
        match how.kind {
            EditKind::Switch => _ = self.interrupt_next(subsystem, last, how.lowest),
            EditKind::Clear => while self.interrupt_next(subsystem, last, how.lowest) {},
            EditKind::Queue | EditKind::Push => {}
        }
        let Some(task) = task else { return };
        let slot = match last {
            Some(last) => {
                let id = self.queues.add_behind(last);
                self.backlog.notify(MindEvent::Rearranged);
                self.after_linking(subsystem, id, false, how.level)
            }
            None if how.kind == EditKind::Queue && !is_shared => {
                self.make_room_at_back(subsystem, how.level)
            }
            None => self.make_room_in_front(subsystem, how.level),
        };
        slot.fill(task);
    }

    /// Interrupts the task behind `last`, or with none the one in front, unless its state is below `lowest`.
    /// It says whether it has.
    pub(super) fn interrupt_next(
        &mut self,
        subsystem: SubsystemIndex<G>,
        last: Option<SlotId>,
        lowest: u8,
    ) -> bool {
        let next = if let Some(last) = last {
            self.queues.behind(last)
        } else {
            self.queues.front(subsystem)
        };
        match (next, last) {
            (None, _) => return false,
            (Some(next), _)
                if self.is_shared(subsystem) && self.queues.slot(next).level < lowest =>
            {
                return false;
            }
            (_, None) => self.interrupt_front(subsystem),
            (_, Some(last)) => {
                let removed = self.queues.remove_behind(last);
                self.backlog.notify(MindEvent::Rearranged);
                self.interrupt(subsystem, removed);
            }
        }
        true
    }

    fn make_room_at_back(&mut self, subsystem: SubsystemIndex<G>, level: u8) -> &mut Slot<G> {
        let id = self.queues.add_back(subsystem);
        self.after_linking(subsystem, id, false, level)
    }

    pub(super) fn make_room_in_front(
        &mut self,
        subsystem: SubsystemIndex<G>,
        level: u8,
    ) -> &mut Slot<G> {
        self.suspend_front(subsystem);
        let id = self.queues.add_front(subsystem);
        self.after_linking(subsystem, id, true, level)
    }

    #[inline(always)]
    fn after_linking(
        &mut self,
        subsystem: SubsystemIndex<G>,
        slot: SlotId,
        at_front: bool,
        level: u8,
    ) -> &mut Slot<G> {
        // In a subsystem that the last think left empty, `dt` counts from that think.
        if !self.step.counting.has(subsystem) {
            self.step.counting.set(subsystem, true);
            self.queues.set_counted(subsystem, self.step.before);
        }
        self.backlog.notify(MindEvent::TaskLinked { queue: subsystem.get(), slot, at_front });
        let slot = self.queues.slot_mut(slot);
        slot.level = level;
        slot
    }

    /// A task that has asked for these is not asked again, even if one suspends it. A composite is, because
    /// one of its children does not speak for the others.
    #[cold]
    pub(super) fn place_follow_ups(
        &mut self,
        subsystem: SubsystemIndex<G>,
        level: u8,
        follow_ups: FollowUps<G>,
    ) {
        let mut held = HeldPanic::default();
        for (placement, task) in follow_ups.into_iter().flatten() {
            let kind = if matches!(placement, Placement::Queue) {
                EditKind::Queue
            } else {
                EditKind::Push
            };
            let how = HowToEdit { kind, level, lowest: level, since: self.now.0 };
            let edit = QueueEdit { subsystem, task: Some(task), how };
            if self.runs_composite(subsystem) && !self.allows(subsystem, how, &mut held) {
                self.put_edit_off(edit);
            } else {
                self.apply(edit);
            }
        }
        held.release();
    }

    fn runs_composite(&mut self, subsystem: SubsystemIndex<G>) -> bool {
        self.queues.front(subsystem).is_some_and(|id| {
            let TaskMut { run, task } = self.queues.slot_mut(id).task_mut();
            run.is_running() && (task.composed().is_some() || !task.children_mut().is_empty())
        })
    }

    /// The tasks in a queue that are the running hook's state's own, front to back.
    #[cfg(feature = "data")]
    pub(in crate::mind) fn own_tasks(&self, subsystem: Subsystem) -> impl Iterator<Item = SlotId> {
        let is_own = |id| {
            let slot: &Slot<G> = self.queues.slot(id);
            !self.is_shared(slot.subsystem) || slot.level == self.hook.manner.level
        };
        let all = SubsystemIndex::of(subsystem).into_iter().flat_map(|it| self.queues.live(it));
        all.filter(move |&id| is_own(id))
    }

    /// Interrupts each of this state's tasks in a queue but the first.
    #[cfg(feature = "data")]
    pub(crate) fn keep_only_first(&mut self, subsystem: Subsystem) {
        let Some(first) = self.own_tasks(subsystem).next() else { return };
        let subsystem = self.queues.slot(first).subsystem;
        while self.interrupt_next(subsystem, Some(first), self.hook.manner.level) {}
    }

    /// Ends the sleep of this state's first task in a queue.
    #[cfg(feature = "data")]
    pub(crate) fn wake_first(&mut self, subsystem: Subsystem) {
        let Some(first) = self.own_tasks(subsystem).next() else { return };
        let dt = self.period(self.queues.slot(first).subsystem);
        self.queues.slot_mut(first).run.wake_up(dt);
    }

    /// Lends a task's context, for a state that runs a task outside any queue. Its follow-ups are dropped.
    #[cfg(feature = "data")]
    pub(crate) fn as_task<T>(&mut self, work: impl FnOnce(&mut TaskContext<G>) -> T) -> T {
        let (now, mut cx) = (
            self.now,
            self.for_task(SubsystemIndex::of(Subsystem::ACTION).expect("every game has it")).0,
        );
        (cx.timers.dt_from, cx.timers.due, cx.timers.started) = (now, now, now);
        work(&mut cx)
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
            self.place_follow_ups(subsystem, self.queues.slot(id).level, follow_ups);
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

    /// Brings back the queues of the states from `level` up. In a subsystem that has become standing
    /// meanwhile, they wait behind its tasks.
    #[inline]
    pub(super) fn unpark(&mut self, level: usize) {
        self.backlog.notify(MindEvent::Unparking);
        while let Some(id) = self.queues.unpark(level) {
            let subsystem = self.queues.slot(id).subsystem;
            self.queues.link_back(subsystem, id);
            self.after_linking(subsystem, id, false, self.queues.slot(id).level);
        }
    }
}
