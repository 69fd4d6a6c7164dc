//! Where a mind keeps its tasks. Nothing here calls a hook.
//!
//! Every task, waiting or parked, lives in one small pool of slots, and each queue is a list
//! linked through it. So a typical mind needs no heap, and no operation moves a task.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::time::Nanos;

pub(in crate::mind) const INLINE_LANES: usize = 4;
pub(in crate::mind) const MAX_LANES: usize = u16::BITS as usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::mind) struct LaneSet(u16);

impl LaneSet {
    pub(in crate::mind) const EMPTY: Self = Self(0);

    #[inline]
    pub(in crate::mind) fn only(lane: usize) -> Self {
        Self(1 << lane)
    }

    #[inline]
    pub(in crate::mind) fn has(self, lane: usize) -> bool {
        self.0 >> lane & 1 == 1
    }

    #[inline]
    pub(in crate::mind) fn set(&mut self, lane: usize, member: bool) {
        self.0 = self.0 & !(1 << lane) | u16::from(member) << lane;
    }

    #[inline]
    pub(in crate::mind) fn complement(self) -> Self {
        Self(!self.0)
    }

    #[inline]
    pub(in crate::mind) fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// The members in order, starting at `first` and wrapping round.
    #[inline]
    pub(in crate::mind) fn starting_at(self, first: usize) -> impl Iterator<Item = usize> {
        let mut left = self.0.rotate_right(first as u32);
        std::iter::from_fn(move || {
            let offset = (left != 0).then(|| left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some((first + offset) % MAX_LANES)
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::mind) struct SlotId(u32);

impl SlotId {
    const NONE: Self = Self(u32::MAX);

    #[inline]
    fn get(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::mind) enum Phase {
    New,
    Running,
    Suspended,
}

#[derive(Clone)]
pub(in crate::mind) struct Slot<T> {
    task: Option<T>,
    /// When a running task started, or how long a suspended one has run.
    pub(in crate::mind) clock: Nanos,
    pub(in crate::mind) phase: Phase,
    next: SlotId,
    lane: u8,
    /// For a parked task, the place of its state in the stack.
    level: u8,
}

impl<T> Slot<T> {
    #[inline(always)]
    pub(in crate::mind) fn fill(&mut self, task: T) {
        self.task.get_or_insert(task);
    }

    #[inline]
    pub(in crate::mind) fn task(&self) -> &T {
        self.task.as_ref().expect("a linked slot holds a task")
    }

    #[inline]
    pub(in crate::mind) fn task_mut(&mut self) -> &mut T {
        self.task.as_mut().expect("a linked slot holds a task")
    }

    #[inline]
    pub(in crate::mind) fn lane(&self) -> usize {
        self.lane.into()
    }
}

#[derive(Clone, Copy)]
struct Queue {
    front: SlotId,
    back: SlotId,
    since: Nanos,
}

impl Queue {
    const EMPTY: Self = Self { front: SlotId::NONE, back: SlotId::NONE, since: Nanos::ZERO };
}

/// What most minds never need.
#[derive(Clone, Default)]
struct Rare {
    extra_queues: Vec<Queue>,
    /// The sleep left to tasks that were suspended in the middle of one.
    paused_sleeps: BTreeMap<SlotId, Nanos>,
}

#[derive(Clone)]
pub(in crate::mind) struct Queues<T> {
    slots: SmallVec<[Slot<T>; 2]>,
    queues: [Queue; INLINE_LANES],
    free: SlotId,
    /// The tasks of suspended states: highest state first, then by lane, then front to back.
    parked: SlotId,
    busy: LaneSet,
    pub(in crate::mind) disabled: LaneSet,
    pub(in crate::mind) standing: LaneSet,
    /// The search for the next turn starts after this lane.
    pub(in crate::mind) last_turn: u8,
    rare: Option<Box<Rare>>,
}

impl<T> Queues<T> {
    #[inline]
    pub(in crate::mind) fn new(lanes: usize) -> Self {
        let extra_queues = vec![Queue::EMPTY; lanes - INLINE_LANES];
        Self {
            slots: SmallVec::new(),
            queues: [Queue::EMPTY; INLINE_LANES],
            free: SlotId::NONE,
            parked: SlotId::NONE,
            busy: LaneSet::EMPTY,
            disabled: LaneSet::EMPTY,
            standing: LaneSet::EMPTY,
            last_turn: lanes as u8 - 1,
            rare: (lanes > INLINE_LANES)
                .then(|| Box::new(Rare { extra_queues, ..Rare::default() })),
        }
    }

    #[inline]
    fn queue(&self, lane: usize) -> &Queue {
        match lane.checked_sub(INLINE_LANES) {
            None => &self.queues[lane],
            Some(extra) => &self.rare.as_ref().expect("made with its lanes").extra_queues[extra],
        }
    }

    #[inline]
    fn queue_mut(&mut self, lane: usize) -> &mut Queue {
        match lane.checked_sub(INLINE_LANES) {
            None => &mut self.queues[lane],
            Some(extra) => {
                &mut self.rare.as_mut().expect("made with its lanes").extra_queues[extra]
            }
        }
    }

    #[inline]
    pub(in crate::mind) fn slot(&self, id: SlotId) -> &Slot<T> {
        &self.slots[id.0 as usize]
    }

    #[inline]
    pub(in crate::mind) fn slot_mut(&mut self, id: SlotId) -> &mut Slot<T> {
        &mut self.slots[id.0 as usize]
    }

    /// The lanes that hold a task.
    #[inline]
    pub(in crate::mind) fn busy(&self) -> LaneSet {
        self.busy
    }

    /// The busy lanes that are enabled.
    #[inline]
    pub(in crate::mind) fn runnable(&self) -> LaneSet {
        self.busy.without(self.disabled)
    }

    /// The moment from which a busy lane's next `dt` counts. While that is still to come, the
    /// lane is asleep.
    #[inline]
    pub(in crate::mind) fn since(&self, lane: usize) -> Nanos {
        self.queue(lane).since
    }

    #[inline]
    pub(in crate::mind) fn set_since(&mut self, lane: usize, since: Nanos) {
        self.queue_mut(lane).since = since;
    }

    #[inline]
    pub(in crate::mind) fn front(&self, lane: usize) -> Option<SlotId> {
        self.queue(lane).front.get()
    }

    #[inline]
    fn list(&self, first: SlotId) -> impl Iterator<Item = SlotId> {
        std::iter::successors(first.get(), |&id| self.slot(id).next.get())
    }

    /// A lane's tasks, front to back.
    #[inline]
    pub(in crate::mind) fn live(&self, lane: usize) -> impl Iterator<Item = SlotId> {
        self.list(self.queue(lane).front)
    }

    /// Every parked task with its state's level, in the order of [`unpark`](Self::unpark).
    #[inline]
    pub(in crate::mind) fn parked(&self) -> impl Iterator<Item = (usize, SlotId)> {
        self.list(self.parked).map(|id| (self.slot(id).level.into(), id))
    }

    /// A slot for a new task, in no list yet.
    #[inline(always)]
    fn vacancy(&mut self, lane: usize, next: SlotId) -> SlotId {
        let id = self.free.get().unwrap_or_else(|| self.grow());
        let slot = &mut self.slots[id.0 as usize];
        self.free = std::mem::replace(&mut slot.next, next);
        (slot.phase, slot.lane) = (Phase::New, lane as u8);
        id
    }

    #[inline]
    fn grow(&mut self) -> SlotId {
        let (clock, phase, next) = (Nanos::ZERO, Phase::New, SlotId::NONE);
        self.slots.push(Slot { task: None, clock, phase, next, lane: 0, level: 0 });
        SlotId(self.slots.len() as u32 - 1)
    }

    /// Adds a slot to the back of a lane. [`fill`](Slot::fill) it at once.
    #[inline(always)]
    pub(in crate::mind) fn add_back(&mut self, lane: usize) -> &mut Slot<T> {
        let id = self.vacancy(lane, SlotId::NONE);
        self.link_back(lane, id);
        self.slot_mut(id)
    }

    /// Adds a slot to the front of a lane. [`fill`](Slot::fill) it at once.
    #[inline]
    pub(in crate::mind) fn add_front(&mut self, lane: usize) -> &mut Slot<T> {
        let next = self.queue(lane).front;
        let id = self.vacancy(lane, next);
        let queue = self.queue_mut(lane);
        queue.front = id;
        if next == SlotId::NONE {
            queue.back = id;
        }
        self.busy.set(lane, true);
        self.slot_mut(id)
    }

    /// Frees a slot that is in no list.
    #[inline]
    pub(in crate::mind) fn remove(&mut self, id: SlotId) -> T {
        if self.slot(id).phase == Phase::Suspended {
            self.take_paused_sleep(id);
        }
        let next = std::mem::replace(&mut self.free, id);
        let slot = self.slot_mut(id);
        slot.next = next;
        slot.task.take().expect("a linked slot holds a task")
    }

    /// Puts a task that is in no list at the back of its lane.
    #[inline]
    pub(in crate::mind) fn relink(&mut self, id: SlotId) {
        let slot = self.slot_mut(id);
        slot.next = SlotId::NONE;
        let lane = slot.lane();
        self.link_back(lane, id);
    }

    #[inline(always)]
    fn link_back(&mut self, lane: usize, id: SlotId) {
        let queue = self.queue_mut(lane);
        let back = std::mem::replace(&mut queue.back, id);
        match queue.front.get() {
            Some(_) => self.slot_mut(back).next = id,
            None => queue.front = id,
        }
        self.busy.set(lane, true);
    }

    /// The task at the front of a lane that is busy.
    #[inline(always)]
    pub(in crate::mind) fn busy_front(&self, lane: usize) -> SlotId {
        self.queue(lane).front
    }

    /// The task at the back of a lane that is busy.
    #[inline]
    pub(in crate::mind) fn busy_back(&self, lane: usize) -> SlotId {
        self.queue(lane).back
    }

    #[inline]
    pub(in crate::mind) fn unlink_front(&mut self, lane: usize) -> Option<SlotId> {
        let id = self.front(lane)?;
        let next = self.slot(id).next;
        self.queue_mut(lane).front = next;
        self.busy.set(lane, next != SlotId::NONE);
        Some(id)
    }

    /// Parks a lane's tasks for the state at `level`. Park from the last lane to the first.
    pub(in crate::mind) fn park(&mut self, lane: usize, level: usize) {
        let Some(front) = self.front(lane) else { return };
        let (mut id, back) = (front, self.queue(lane).back);
        while id != SlotId::NONE {
            let slot = self.slot_mut(id);
            slot.level = level as u8;
            id = slot.next;
        }
        self.slot_mut(back).next = std::mem::replace(&mut self.parked, front);
        self.queue_mut(lane).front = SlotId::NONE;
        self.busy.set(lane, false);
    }

    /// Unlinks the next parked task of the state at `level`, which is the highest that has any.
    #[inline]
    pub(in crate::mind) fn unpark(&mut self, level: usize) -> Option<SlotId> {
        let id = self.parked.get().filter(|&id| usize::from(self.slot(id).level) >= level)?;
        self.parked = self.slot(id).next;
        Some(id)
    }

    pub(in crate::mind) fn paused_sleep(&self, id: SlotId) -> Nanos {
        self.rare.as_ref().and_then(|rare| rare.paused_sleeps.get(&id).copied()).unwrap_or_default()
    }

    #[inline]
    pub(in crate::mind) fn pause_sleep(&mut self, id: SlotId, left: Nanos) {
        if left > Nanos::ZERO {
            self.rare.get_or_insert_default().paused_sleeps.insert(id, left);
        }
    }

    pub(in crate::mind) fn take_paused_sleep(&mut self, id: SlotId) -> Nanos {
        self.rare.as_mut().and_then(|rare| rare.paused_sleeps.remove(&id)).unwrap_or_default()
    }
}
