//! A mind's queues of tasks: one for each subsystem, and one for the tasks of suspended states.
//!
//! Each is a list linked through the pool of [`Slots`].

use super::inline::StoredTask;
use super::slots::{End, ShortEnds, Slot, SlotId, Slots};
use super::task_run::{Period, TaskRun};
use crate::mind::subsystem::{BUILT_IN_COUNT, SubsystemSet};
use crate::mind::{Game, SubsystemIndex};
use crate::time::Moment;

// The order puts all that a plain think reads, up to the first slot, side by side.
#[repr(C)]
pub(in crate::mind) struct Queues<G: Game> {
    busy: SubsystemSet,
    pub(in crate::mind) disabled: SubsystemSet,
    pub(in crate::mind) standing: SubsystemSet,
    /// The search for the next turn starts after this subsystem.
    pub(in crate::mind) last_turn: SubsystemIndex<G>,
    ends: ShortEnds,
    counted: [Moment; BUILT_IN_COUNT],
    slots: Slots<G>,
}

impl<G: Game> Queues<G> {
    #[inline]
    pub(in crate::mind) fn new() -> Self {
        Self {
            busy: SubsystemSet::EMPTY,
            disabled: SubsystemSet::EMPTY,
            standing: SubsystemSet::EMPTY,
            last_turn: SubsystemIndex::at(SubsystemIndex::<G>::COUNT - 1),
            ends: ShortEnds::default(),
            counted: [Moment::START; BUILT_IN_COUNT],
            slots: Slots::new(),
        }
    }

    #[inline(always)]
    fn end(&self, end: End) -> SlotId {
        self.ends.get(end, &self.slots)
    }

    #[inline(always)]
    fn set_end(&mut self, end: End, id: SlotId) {
        self.ends.set(end, id, &mut self.slots);
    }

    #[inline(always)]
    pub(in crate::mind) fn slot(&self, id: SlotId) -> &Slot<G> {
        self.slots.get(id)
    }

    #[inline(always)]
    pub(in crate::mind) fn slot_mut(&mut self, id: SlotId) -> &mut Slot<G> {
        self.slots.get_mut(id)
    }

    /// The subsystems that hold a task.
    #[inline]
    pub(in crate::mind) fn busy(&self) -> SubsystemSet {
        self.busy
    }

    /// The busy subsystems that are enabled.
    #[inline]
    pub(in crate::mind) fn runnable(&self) -> SubsystemSet {
        self.busy.without(self.disabled)
    }

    /// The moment up to which a busy subsystem's time has been given to a task, or left out.
    #[inline(always)]
    pub(in crate::mind) fn counted(&self, subsystem: SubsystemIndex<G>) -> Moment {
        match subsystem.get().checked_sub(BUILT_IN_COUNT) {
            None => self.counted[subsystem.get()],
            Some(extra) => self.slots.spill().counted[extra],
        }
    }

    #[inline(always)]
    pub(in crate::mind) fn set_counted(&mut self, subsystem: SubsystemIndex<G>, counted: Moment) {
        match subsystem.get().checked_sub(BUILT_IN_COUNT) {
            None => self.counted[subsystem.get()] = counted,
            Some(extra) => self.slots.spill_mut().counted[extra] = counted,
        }
    }

    /// When the task at the front of a busy subsystem wakes.
    #[inline(always)]
    pub(in crate::mind) fn wake(&self, subsystem: SubsystemIndex<G>) -> Moment {
        self.slot(self.busy_front(subsystem)).run.wake()
    }

    /// The time that a busy subsystem's next `dt` has gathered by `now`.
    #[inline]
    pub(in crate::mind) fn owed(&self, subsystem: SubsystemIndex<G>, now: Moment) -> Period {
        Period { from: self.counted(subsystem), now }.after(self.wake(subsystem))
    }

    #[inline]
    pub(in crate::mind) fn front(&self, subsystem: SubsystemIndex<G>) -> Option<SlotId> {
        self.end(End::front(subsystem)).get()
    }

    /// The task at the front of a subsystem that is busy.
    #[inline(always)]
    fn busy_front(&self, subsystem: SubsystemIndex<G>) -> SlotId {
        debug_assert!(self.busy.has(subsystem));
        self.end(End::front(subsystem))
    }

    #[inline(always)]
    pub(in crate::mind) fn front_slot_mut(&mut self, subsystem: SubsystemIndex<G>) -> &mut Slot<G> {
        debug_assert!(self.busy.has(subsystem));
        self.ends.slot_mut(End::front(subsystem), &mut self.slots)
    }

    #[inline]
    fn list(&self, first: End) -> impl Iterator<Item = SlotId> {
        std::iter::successors(self.end(first).get(), |&id| self.slot(id).next.get())
    }

    /// A subsystem's tasks, front to back.
    #[inline]
    pub(in crate::mind) fn live(
        &self,
        subsystem: SubsystemIndex<G>,
    ) -> impl Iterator<Item = SlotId> {
        self.list(End::front(subsystem))
    }

    /// Every parked task with its state's level: highest state first, then by subsystem, then
    /// front to back.
    #[inline]
    pub(in crate::mind) fn parked(&self) -> impl Iterator<Item = (usize, SlotId)> {
        self.list(End::PARKED).map(|id| (self.slot(id).level.into(), id))
    }

    /// Adds a slot to the back of a queue. [`fill`](Slot::fill) it at once.
    #[inline(always)]
    pub(in crate::mind) fn add_back(&mut self, subsystem: SubsystemIndex<G>) -> SlotId {
        let id = self.slots.vacancy();
        self.link_back(subsystem, id);
        id
    }

    /// Adds a slot to the front of a queue. [`fill`](Slot::fill) it at once.
    pub(in crate::mind) fn add_front(&mut self, subsystem: SubsystemIndex<G>) -> SlotId {
        let Some(next) = self.front(subsystem) else { return self.add_back(subsystem) };
        debug_assert!(!self.slot(next).run.is_running(), "only a queue's front task runs");
        let id = self.slots.vacancy();
        let slot = self.slot_mut(id);
        (slot.subsystem, slot.next) = (subsystem, next);
        self.set_end(End::front(subsystem), id);
        id
    }

    /// Puts a slot that is in no list at the back of a queue.
    #[inline(always)]
    pub(in crate::mind) fn link_back(&mut self, subsystem: SubsystemIndex<G>, id: SlotId) {
        let slot = self.slot_mut(id);
        (slot.subsystem, slot.next) = (subsystem, SlotId::NONE);
        if self.busy.has(subsystem) {
            self.ends.slot_mut(End::back(subsystem), &mut self.slots).next = id;
        } else {
            self.set_end(End::front(subsystem), id);
            self.busy.set(subsystem, true);
        }
        self.set_end(End::back(subsystem), id);
    }

    /// Takes the task at the front of a busy subsystem out of the mind.
    #[inline(always)]
    pub(in crate::mind) fn pop_front(
        &mut self,
        subsystem: SubsystemIndex<G>,
    ) -> (TaskRun, StoredTask<G>) {
        let id = self.busy_front(subsystem);
        let next = self.slot(id).next;
        self.set_end(End::front(subsystem), next);
        if next == SlotId::NONE {
            self.busy.set(subsystem, false);
        }
        self.remove(id)
    }

    /// Empties a slot that is in no list.
    #[inline(always)]
    pub(in crate::mind) fn remove(&mut self, id: SlotId) -> (TaskRun, StoredTask<G>) {
        self.slots.remove(id)
    }

    /// Parks a queue for the state at `level`. Park from the last subsystem to the first.
    pub(in crate::mind) fn park(&mut self, subsystem: SubsystemIndex<G>, level: usize) {
        let Some(front) = self.front(subsystem) else { return };
        debug_assert!(!self.slot(front).run.is_running(), "a parked task does not run");
        let mut id = front;
        while id != SlotId::NONE {
            let slot = self.slot_mut(id);
            slot.level = level as u8;
            id = slot.next;
        }
        self.slot_mut(self.end(End::back(subsystem))).next = self.end(End::PARKED);
        self.set_end(End::PARKED, front);
        self.set_end(End::front(subsystem), SlotId::NONE);
        self.busy.set(subsystem, false);
    }

    /// Unlinks the next parked task of the state at `level`, which is the highest that has any.
    #[inline]
    pub(in crate::mind) fn unpark(&mut self, level: usize) -> Option<SlotId> {
        let first = self.end(End::PARKED).get();
        let id = first.filter(|&id| usize::from(self.slot(id).level) >= level)?;
        self.set_end(End::PARKED, self.slot(id).next);
        Some(id)
    }
}

impl<G: Game> Clone for Queues<G> {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), ..*self }
    }
}
