//! Heap cells for tasks and states too large to store inline, reused so that a game in steady
//! state allocates nothing.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut, Range};

use smallvec::SmallVec;

/// Each thread keeps this many bytes of empty cells for each type, and frees the rest.
const KEPT_BYTES: usize = 1 << 20;

type Spares = Vec<Box<dyn Any>>;

thread_local! {
    static SPARES: RefCell<BTreeMap<TypeId, Spares>> = const { RefCell::new(BTreeMap::new()) };
}

/// Gives nothing while the thread is shutting down.
fn with_spares<R>(key: TypeId, visit: impl FnOnce(&mut Spares) -> R) -> Option<R> {
    SPARES.try_with(|all| visit(all.borrow_mut().entry(key).or_default())).ok()
}

// These two take the type as a value, so that they are compiled once and not for each task.
fn take_spare(key: TypeId) -> Option<Box<dyn Any>> {
    with_spares(key, Vec::pop).flatten()
}

fn keep_spare(key: TypeId, cell: Box<dyn Any>) {
    with_spares(key, |spares| {
        if spares.len() * size_of_val(&*cell) < KEPT_BYTES {
            spares.push(cell);
        }
    });
}

/// How a trait object holds its value.
pub(in crate::mind) trait Holder: Send + Sync + 'static {
    type Value;

    fn get(&self) -> &Self::Value;
    fn get_mut(&mut self) -> &mut Self::Value;
}

pub(in crate::mind) struct InPlace<T>(pub(in crate::mind) T);

impl<T: Send + Sync + 'static> Holder for InPlace<T> {
    type Value = T;

    #[inline(always)]
    fn get(&self) -> &T {
        &self.0
    }

    #[inline(always)]
    fn get_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// Both options are `Some` until it is dropped. Its methods use no combinators, each of which would
/// be one more function to compile for each type of task.
pub(in crate::mind) struct Spilled<T: 'static>(Option<Box<Option<T>>>);

impl<T> Spilled<T> {
    #[inline]
    pub(in crate::mind) fn new(value: T) -> Self {
        if let Some(spare) = take_spare(TypeId::of::<T>())
            && let Ok(mut cell) = spare.downcast()
        {
            *cell = Some(value);
            return Self(Some(cell));
        }
        Self(Some(Box::new(Some(value))))
    }
}

impl<T: Send + Sync> Holder for Spilled<T> {
    type Value = T;

    #[inline(always)]
    fn get(&self) -> &T {
        if let Some(cell) = &self.0
            && let Some(value) = &**cell
        {
            value
        } else {
            dropped()
        }
    }

    #[inline(always)]
    fn get_mut(&mut self) -> &mut T {
        if let Some(cell) = &mut self.0
            && let Some(value) = &mut **cell
        {
            value
        } else {
            dropped()
        }
    }
}

#[cold]
fn dropped() -> ! {
    unreachable!("a cell is full until it is dropped")
}

impl<T> Drop for Spilled<T> {
    fn drop(&mut self) {
        let Some(mut cell) = self.0.take() else { return };
        // Emptied first, because the value may hold cells of its own.
        *cell = None;
        keep_spare(TypeId::of::<T>(), cell);
    }
}

/// A list that holds `N` items itself. When a longer one is dropped, its heap block is kept for the next.
pub(crate) struct PooledList<T: 'static, const N: usize>(SmallVec<[T; N]>);

/// Lends this thread's empty blocks for lists of `T`.
fn with_blocks<T: 'static>(visit: &mut dyn FnMut(&mut Vec<Vec<T>>)) {
    let key = TypeId::of::<Vec<Vec<T>>>();
    let mut blocks = take_spare(key).unwrap_or_else(|| Box::new(Vec::<Vec<T>>::new()));
    if let Some(blocks) = blocks.downcast_mut() {
        visit(blocks);
    }
    keep_spare(key, blocks);
}

impl<T, const N: usize> PooledList<T, N> {
    #[inline]
    pub(crate) fn insert(&mut self, position: usize, item: T) {
        if self.0.len() == N && !self.0.spilled() {
            self.spill();
        }
        if position == self.0.len() { self.0.push(item) } else { self.0.insert(position, item) }
    }

    #[inline(never)]
    fn spill(&mut self) {
        with_blocks(&mut |blocks| {
            if let Some(mut block) = blocks.pop() {
                while let Some(item) = self.0.pop() {
                    block.insert(0, item);
                }
                self.0 = SmallVec::from_vec(block);
            }
        });
    }

    #[inline]
    pub(crate) fn remove_range(&mut self, positions: Range<usize>) {
        let len = self.0.len() - positions.len();
        for position in positions.start..len {
            self.0.swap(position, position + positions.len());
        }
        self.0.truncate(len);
    }

    pub(crate) fn clear(&mut self) {
        self.0.truncate(0);
    }

    /// Gives its block back if it can hold its items itself again, which spares a cache miss at each use.
    #[inline]
    pub(crate) fn shrink(&mut self) {
        if self.0.spilled() && self.0.len() <= N {
            let items = self.0.drain(..).collect();
            *self = Self(items);
        }
    }

    #[inline(never)]
    fn give_block_back(&mut self) {
        // Emptied first, because the items may hold lists of their own.
        self.clear();
        let mut block = std::mem::take(&mut self.0).into_vec();
        with_blocks(&mut |blocks| {
            if (blocks.len() + 1) * block.capacity() * size_of::<T>() <= KEPT_BYTES {
                blocks.push(std::mem::take(&mut block));
            }
        });
    }
}

impl<T, const N: usize> Drop for PooledList<T, N> {
    #[inline]
    fn drop(&mut self) {
        if self.0.spilled() {
            self.give_block_back();
        }
    }
}

impl<T, const N: usize> Default for PooledList<T, N> {
    #[inline]
    fn default() -> Self {
        Self(SmallVec::new())
    }
}

impl<T: Clone, const N: usize> Clone for PooledList<T, N> {
    #[inline]
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        for item in &**self {
            copy.insert(copy.len(), item.clone());
        }
        copy
    }
}

impl<T, const N: usize> Deref for PooledList<T, N> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T, const N: usize> DerefMut for PooledList<T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}
