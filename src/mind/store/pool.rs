//! Heap cells for tasks and states too large to store inline, reused so that a game in steady
//! state allocates nothing.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::BTreeMap;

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

/// Both options are `Some` until it is dropped.
pub(in crate::mind) struct Spilled<T: 'static>(Option<Box<Option<T>>>);

impl<T> Spilled<T> {
    #[inline]
    pub(in crate::mind) fn new(value: T) -> Self {
        let spare = take_spare(TypeId::of::<T>()).and_then(|cell| cell.downcast().ok());
        let mut cell: Box<Option<T>> = spare.unwrap_or_default();
        *cell = Some(value);
        Self(Some(cell))
    }
}

impl<T: Send + Sync> Holder for Spilled<T> {
    type Value = T;

    #[inline(always)]
    fn get(&self) -> &T {
        self.0.as_deref().and_then(Option::as_ref).expect("full until dropped")
    }

    #[inline(always)]
    fn get_mut(&mut self) -> &mut T {
        self.0.as_deref_mut().and_then(Option::as_mut).expect("full until dropped")
    }
}

impl<T> Drop for Spilled<T> {
    fn drop(&mut self) {
        let Some(mut cell) = self.0.take() else { return };
        // Emptied first, because the value may hold cells of its own.
        *cell = None;
        keep_spare(TypeId::of::<T>(), cell);
    }
}
