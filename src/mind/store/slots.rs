//! The pool of slots that holds a mind's tasks, and the ends of the lists that run through it.
//!
//! Two slots and four queues are inline, so a typical mind needs no heap. A mind that outgrows
//! those gets heap blocks for the rest, and keeps them. Queues change by their links alone.

use super::queues::Queues;
use super::task_run::{TaskMut, TaskRun};
use crate::mind::subsystem::BUILT_IN_COUNT;
use crate::mind::{Game, StoredTask, SubsystemIndex};
use crate::time::Moment;

pub(super) const INLINE_SLOTS: usize = 2;
pub(super) const INLINE_ENDS: usize = End::count(BUILT_IN_COUNT);
/// In place of an inline end whose id needs more than a byte.
const IN_SPILL: u8 = u8::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::mind) struct SlotId(u32);

impl SlotId {
    pub(super) const NONE: Self = Self(0);

    #[inline]
    fn at(position: usize) -> Self {
        Self(u32::try_from(position + 1).expect("a mind holds fewer than 2^32 tasks"))
    }

    #[inline]
    fn position(self) -> usize {
        (self.0 as usize).wrapping_sub(1)
    }

    #[inline]
    pub(super) fn get(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

// In this order the times in `run` are aligned, although its type is packed.
#[repr(C)]
pub(in crate::mind) struct Slot<G: Game> {
    task: Option<StoredTask<G>>,
    pub(super) next: SlotId,
    pub(in crate::mind) subsystem: SubsystemIndex<G>,
    /// The place in the stack of the state that owns it. It means nothing in a standing subsystem.
    pub(in crate::mind) level: u8,
    pub(in crate::mind) run: TaskRun,
}

impl<G: Game> Slot<G> {
    pub(super) fn vacant() -> Self {
        let subsystem = SubsystemIndex::at(0);
        Self { task: None, next: SlotId::NONE, subsystem, level: 0, run: TaskRun::New }
    }

    #[inline(always)]
    pub(in crate::mind) fn fill(&mut self, task: StoredTask<G>) {
        debug_assert!(self.task.is_none());
        // Unlike an assignment, this lets the compiler build the task in place.
        self.task.get_or_insert(task);
    }

    #[inline]
    pub(in crate::mind) fn task(&self) -> &StoredTask<G> {
        self.task.as_ref().expect("a linked slot holds a task")
    }

    #[inline(always)]
    pub(in crate::mind) fn task_mut(&mut self) -> TaskMut<'_, G> {
        TaskMut {
            run: &mut self.run,
            task: self.task.as_mut().expect("a linked slot holds a task"),
        }
    }
}

/// One end of a list: the front of the parked tasks, or the front or the back of a queue.
#[derive(Clone, Copy)]
pub(super) struct End(usize);

impl End {
    pub(super) const PARKED: Self = Self(0);

    #[inline]
    pub(super) fn front<G: Game>(subsystem: SubsystemIndex<G>) -> Self {
        Self(1 + 2 * subsystem.get())
    }

    #[inline]
    pub(super) fn back<G: Game>(subsystem: SubsystemIndex<G>) -> Self {
        Self(2 + 2 * subsystem.get())
    }

    const fn count(subsystems: usize) -> usize {
        1 + 2 * subsystems
    }
}

/// What a mind needs once it has outgrown its inline slots or queues.
#[derive(Clone)]
pub(super) struct Spill {
    /// The first of a list of the spilled slots that are vacant.
    vacant: SlotId,
    /// The ends of a game's extra queues, and any other whose id needs more than a byte.
    ends: Vec<SlotId>,
    /// [`Queues::counted`] for the extra queues.
    counted: Vec<Moment>,
}

/// Reaching slots, ends and times, whether they are inline or have spilled.
impl<G: Game> Queues<G> {
    #[inline]
    fn spill(&self) -> &Spill {
        self.spill.as_ref().expect("what is not inline has spilled")
    }

    #[inline]
    fn spill_mut(&mut self) -> &mut Spill {
        self.spill.as_mut().expect("what is not inline has spilled")
    }

    #[inline(always)]
    pub(in crate::mind) fn slot(&self, id: SlotId) -> &Slot<G> {
        match id.position() {
            position @ ..INLINE_SLOTS => &self.inline[position],
            position => &self.spilled[position - INLINE_SLOTS],
        }
    }

    #[inline(always)]
    pub(in crate::mind) fn slot_mut(&mut self, id: SlotId) -> &mut Slot<G> {
        match id.position() {
            position @ ..INLINE_SLOTS => &mut self.inline[position],
            position => &mut self.spilled[position - INLINE_SLOTS],
        }
    }

    #[inline(always)]
    pub(super) fn end(&self, end: End) -> SlotId {
        match self.ends.get(end.0) {
            Some(&id) if id != IN_SPILL => SlotId(id.into()),
            _ => self.spill().ends.get(end.0).copied().unwrap_or(SlotId::NONE),
        }
    }

    /// The slot at an end of a list that is not empty. An inline one takes a single comparison.
    #[inline(always)]
    pub(super) fn end_slot_mut(&mut self, end: End) -> &mut Slot<G> {
        match self.ends.get(end.0).map(|&id| SlotId(id.into()).position()) {
            Some(position @ ..INLINE_SLOTS) => &mut self.inline[position],
            _ => self.slot_mut(self.end(end)),
        }
    }

    #[inline(always)]
    pub(super) fn set_end(&mut self, end: End, id: SlotId) {
        let short = u8::try_from(id.0).unwrap_or(IN_SPILL);
        match self.ends.get_mut(end.0) {
            Some(byte) if short != IN_SPILL => return *byte = short,
            Some(byte) => *byte = IN_SPILL,
            None => {}
        }
        self.set_spilled_end(end, id);
    }

    #[inline(never)]
    fn set_spilled_end(&mut self, end: End, id: SlotId) {
        let ends = &mut self.spill_mut().ends;
        ends.resize(End::count(SubsystemIndex::<G>::COUNT), SlotId::NONE);
        ends[end.0] = id;
    }

    /// The moment up to which a busy subsystem's time has been given to a task, or left out.
    #[inline(always)]
    pub(in crate::mind) fn counted(&self, subsystem: SubsystemIndex<G>) -> Moment {
        match subsystem.get().checked_sub(BUILT_IN_COUNT) {
            None => self.counted[subsystem.get()],
            Some(extra) => self.spill().counted[extra],
        }
    }

    #[inline(always)]
    pub(in crate::mind) fn set_counted(&mut self, subsystem: SubsystemIndex<G>, counted: Moment) {
        match subsystem.get().checked_sub(BUILT_IN_COUNT) {
            None => self.counted[subsystem.get()] = counted,
            Some(extra) => self.spill_mut().counted[extra] = counted,
        }
    }

    /// A vacant slot, inline if possible. [`fill`](Slot::fill) it before asking for another.
    #[inline(always)]
    pub(super) fn vacancy(&mut self) -> SlotId {
        match self.inline.iter().position(|slot| slot.task.is_none()) {
            Some(position) => SlotId::at(position),
            None => self.spilled_vacancy(),
        }
    }

    #[inline(never)]
    fn spilled_vacancy(&mut self) -> SlotId {
        let spill = self.spill.get_or_insert_with(Spill::new::<G>);
        if spill.vacant == SlotId::NONE {
            // Growing by half keeps the cost of a long queue linear.
            let mut slots = std::mem::take(&mut self.spilled).into_vec();
            let (old_len, added) = (slots.len(), slots.len() / 2 + 2);
            slots.reserve_exact(added);
            slots.resize_with(old_len + added, Slot::vacant);
            for (position, slot) in slots.iter_mut().enumerate().skip(old_len).rev() {
                slot.next =
                    std::mem::replace(&mut spill.vacant, SlotId::at(INLINE_SLOTS + position));
            }
            self.spilled = slots.into_boxed_slice();
        }
        let id = spill.vacant;
        spill.vacant = self.spilled[id.position() - INLINE_SLOTS].next;
        id
    }

    /// Empties a slot that is in no list.
    #[inline(always)]
    pub(in crate::mind) fn remove(&mut self, id: SlotId) -> (TaskRun, StoredTask<G>) {
        if id.position() >= INLINE_SLOTS {
            self.slot_mut(id).next = std::mem::replace(&mut self.spill_mut().vacant, id);
        }
        let slot = self.slot_mut(id);
        (std::mem::take(&mut slot.run), slot.task.take().expect("a linked slot holds a task"))
    }
}

impl Spill {
    #[cold]
    pub(super) fn new<G: Game>() -> Box<Self> {
        let counted = vec![Moment::START; SubsystemIndex::<G>::COUNT - BUILT_IN_COUNT];
        Box::new(Self { vacant: SlotId::NONE, ends: Vec::new(), counted })
    }
}

impl<G: Game> Clone for Slot<G> {
    fn clone(&self) -> Self {
        Self { task: self.task.clone(), ..*self }
    }
}
