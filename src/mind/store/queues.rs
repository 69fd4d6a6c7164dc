//! A mind's queues of tasks: one for each subsystem, and one for the tasks of suspended states.
//!
//! Each is a list linked through the pool of slots: see `slots.rs`.

use super::slots::{End, INLINE_ENDS, INLINE_SLOTS, Slot, SlotId, Spill};
use super::task_run::{Period, TaskMut, TaskRun};
use crate::mind::subsystem::{BUILT_IN_COUNT, SubsystemSet};
use crate::mind::{Game, StoredTask, SubsystemIndex};
use crate::time::Moment;

// The order puts all that a plain think reads, up to the first slot, side by side.
#[repr(C)]
pub(in crate::mind) struct Queues<G: Game> {
    busy: SubsystemSet,
    pub(in crate::mind) disabled: SubsystemSet,
    pub(in crate::mind) standing: SubsystemSet,
    /// The search for the next turn starts after this subsystem.
    pub(in crate::mind) last_turn: SubsystemIndex<G>,
    /// The id of the slot at each [`End`], if that fits in a byte.
    pub(super) ends: [u8; INLINE_ENDS],
    pub(super) counted: [Moment; BUILT_IN_COUNT],
    pub(super) inline: [Slot<G>; INLINE_SLOTS],
    /// Not in the [`Spill`], where each turn of a busy mind would wait for one more pointer.
    pub(super) spilled: Box<[Slot<G>]>,
    pub(super) spill: Option<Box<Spill>>,
}

impl<G: Game> Queues<G> {
    #[inline]
    pub(in crate::mind) fn new() -> Self {
        Self {
            busy: SubsystemSet::EMPTY,
            disabled: SubsystemSet::EMPTY,
            standing: SubsystemSet::EMPTY,
            last_turn: SubsystemIndex::at(SubsystemIndex::<G>::COUNT - 1),
            ends: [0; INLINE_ENDS],
            counted: [Moment::START; BUILT_IN_COUNT],
            inline: [Slot::vacant(), Slot::vacant()],
            spilled: Box::default(),
            spill: (SubsystemIndex::<G>::COUNT > BUILT_IN_COUNT).then(Spill::new::<G>),
        }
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
    pub(in crate::mind) fn front_task(&mut self, subsystem: SubsystemIndex<G>) -> TaskMut<'_, G> {
        debug_assert!(self.busy.has(subsystem));
        self.end_slot_mut(End::front(subsystem)).task_mut()
    }

    /// The place in the stack of the state that owns the task at the front of a busy subsystem.
    #[inline(always)]
    pub(in crate::mind) fn front_level(&self, subsystem: SubsystemIndex<G>) -> u8 {
        self.slot(self.busy_front(subsystem)).level
    }

    /// The next task in the same queue, or the next parked one.
    #[inline]
    pub(in crate::mind) fn behind(&self, id: SlotId) -> Option<SlotId> {
        self.slot(id).next.get()
    }

    pub(in crate::mind) fn first_parked(&self) -> Option<SlotId> {
        self.end(End::PARKED).get()
    }

    /// The front of the subsystem's queue at `position`, or at `SubsystemIndex::COUNT` the first parked task.
    pub(in crate::mind) fn first_of_list(&self, position: usize) -> Option<SlotId> {
        if position < SubsystemIndex::<G>::COUNT {
            self.front(SubsystemIndex::at(position))
        } else {
            self.first_parked()
        }
    }

    #[inline]
    fn list(&self, first: End) -> impl Iterator<Item = SlotId> {
        std::iter::successors(self.end(first).get(), |&id| self.behind(id))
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
        let id = self.vacancy();
        self.link_back(subsystem, id);
        id
    }

    /// Adds a slot to the front of a queue. [`fill`](Slot::fill) it at once.
    pub(in crate::mind) fn add_front(&mut self, subsystem: SubsystemIndex<G>) -> SlotId {
        let Some(next) = self.front(subsystem) else { return self.add_back(subsystem) };
        debug_assert!(!self.slot(next).run.is_running(), "only a queue's front task runs");
        let id = self.vacancy();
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
            self.end_slot_mut(End::back(subsystem)).next = id;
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

    /// The last task in a queue whose state is above `level`. A child's tasks come before its parent's.
    pub(in crate::mind) fn last_above(
        &self,
        subsystem: SubsystemIndex<G>,
        level: i16,
    ) -> Option<SlotId> {
        let is_above = |id: SlotId| i16::from(self.slot(id).level) > level;
        let (mut last, mut next) = (None, self.front(subsystem));
        if next.is_some() && is_above(self.end(End::back(subsystem))) {
            return Some(self.end(End::back(subsystem)));
        }
        while let Some(id) = next
            && is_above(id)
        {
            (last, next) = (next, self.behind(id));
        }
        last
    }

    /// Adds a slot behind the task `last`. [`fill`](Slot::fill) it at once.
    pub(in crate::mind) fn add_behind(&mut self, last: SlotId) -> SlotId {
        let (subsystem, Some(next)) = (self.slot(last).subsystem, self.behind(last)) else {
            return self.add_back(self.slot(last).subsystem);
        };
        let id = self.vacancy();
        (self.slot_mut(id).subsystem, self.slot_mut(id).next) = (subsystem, next);
        self.slot_mut(last).next = id;
        id
    }

    /// Takes the task behind `last` out of the mind. There must be one.
    pub(in crate::mind) fn remove_behind(&mut self, last: SlotId) -> (TaskRun, StoredTask<G>) {
        let (id, subsystem) = (self.slot(last).next, self.slot(last).subsystem);
        self.slot_mut(last).next = self.slot(id).next;
        if self.behind(last).is_none() {
            self.set_end(End::back(subsystem), last);
        }
        self.remove(id)
    }

    /// Gives every task in a queue to the state at `level`.
    pub(in crate::mind) fn hand_over(&mut self, subsystem: SubsystemIndex<G>, level: u8) {
        let mut next = self.front(subsystem);
        while let Some(id) = next {
            (self.slot_mut(id).level, next) = (level, self.behind(id));
        }
    }

    /// Parks the queues of several nested states, each task with its own.
    pub(in crate::mind) fn park_nested(
        &mut self,
        subsystems: SubsystemSet,
        levels: std::ops::Range<usize>,
    ) {
        let mut ids = smallvec::SmallVec::<[SlotId; 16]>::new();
        for subsystem in subsystems.iter() {
            let mut next = self.front(subsystem);
            while let Some(id) = next {
                ids.push(id);
                next = self.behind(id);
            }
            self.set_end(End::front(subsystem), SlotId::NONE);
            self.busy.set(subsystem, false);
        }
        for level in levels.clone() {
            for &id in ids.iter().rev() {
                if usize::from(self.slot(id).level).clamp(levels.start, levels.end - 1) == level {
                    (self.slot_mut(id).level, self.slot_mut(id).next) =
                        (level as u8, self.end(End::PARKED));
                    self.set_end(End::PARKED, id);
                }
            }
        }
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
        self.end_slot_mut(End::back(subsystem)).next = self.end(End::PARKED);
        self.set_end(End::PARKED, front);
        self.set_end(End::front(subsystem), SlotId::NONE);
        self.busy.set(subsystem, false);
    }

    /// Unlinks the next parked task of the state at `level`, which is the highest that has any.
    #[inline]
    pub(in crate::mind) fn unpark(&mut self, level: usize) -> Option<SlotId> {
        let id = self.first_parked().filter(|&id| usize::from(self.slot(id).level) >= level)?;
        self.set_end(End::PARKED, self.slot(id).next);
        Some(id)
    }
}

impl<G: Game> Clone for Queues<G> {
    fn clone(&self) -> Self {
        let (inline, spilled) = (self.inline.clone(), self.spilled.clone());
        Self { inline, spilled, spill: self.spill.clone(), ..*self }
    }
}
