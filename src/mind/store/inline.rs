//! Tasks and states stored inside their mind, so that a think follows few pointers.
//!
//! `smallbox!` expands to that crate's own unchecked call, under an `allow` that `forbid`
//! rejects. That is why this crate's lint is `deny` here.

use std::any::Any;
use std::ops::{Deref, DerefMut};

use smallbox::{SmallBox, smallbox};

use super::pool::{InPlace, Spilled};
use crate::mind::erased::{ErasedState, ErasedTask};
use crate::mind::{BoxedState, BoxedTask, Game, RegisteredState, RegisteredTask};

type TaskSpace = [u64; 2];
type StateSpace = [u64; 1];

const fn fits<T, Space>() -> bool {
    size_of::<T>() <= size_of::<Space>() && align_of::<T>() <= align_of::<Space>()
}

/// A task of any registered type: inline up to 16 bytes, and on the heap beyond.
pub(in crate::mind) struct StoredTask<G: Game>(SmallBox<dyn ErasedTask<G>, TaskSpace>);

/// A state of any registered type: inline up to 8 bytes, and on the heap beyond.
pub(in crate::mind) type StoredState<G> = SmallBox<dyn ErasedState<G>, StateSpace>;

impl<G: Game> StoredTask<G> {
    #[inline]
    pub(in crate::mind) fn new<T: RegisteredTask<G>>(task: T) -> Self {
        match cast::<T, BoxedTask<G>>(task) {
            Ok(boxed) => boxed.unbox(),
            Err(task) if const { fits::<T, TaskSpace>() } => Self(smallbox!(InPlace(task))),
            Err(task) => Self(smallbox!(Spilled::new(task))),
        }
    }
}

#[inline]
pub(in crate::mind) fn store_state<G: Game, S: RegisteredState<G>>(state: S) -> StoredState<G> {
    match cast::<S, BoxedState<G>>(state) {
        Ok(boxed) => boxed.0,
        Err(state) if const { fits::<S, StateSpace>() } => smallbox!(InPlace(state)),
        Err(state) => smallbox!(Spilled::new(state)),
    }
}

/// `value`, if it is a `U`. The compiler settles which, and leaves no trace of this.
#[inline(always)]
fn cast<T: 'static, U: 'static>(value: T) -> Result<U, T> {
    let mut value = Some(value);
    let as_u = (&mut value as &mut dyn Any).downcast_mut::<Option<U>>().and_then(Option::take);
    as_u.ok_or_else(|| value.expect("taken only as a `U`"))
}

impl<G: Game> Deref for StoredTask<G> {
    type Target = dyn ErasedTask<G>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl<G: Game> DerefMut for StoredTask<G> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.0
    }
}

impl<G: Game> Clone for StoredTask<G> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}

/// A game's event. As a type of this crate, it can be saved under a version.
pub(crate) struct StoredEvent<G: Game>(pub(crate) G::Event);

/// A game's memory, for the same reason.
pub(crate) struct StoredMemory<G: Game>(pub(crate) G::Memory);

impl<G: Game> Clone for StoredEvent<G> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<G: Game> Clone for StoredMemory<G> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
