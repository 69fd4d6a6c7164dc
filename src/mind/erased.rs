//! Tasks and states as trait objects, stored inside their mind so that a think follows few pointers.
//!
//! `smallbox!` expands to that crate's own unchecked call, under an `allow` that `forbid`
//! rejects. That is why this crate's lint is `deny` here.

use std::any::{Any, TypeId};
use std::ops::{Deref, DerefMut};

use smallbox::{SmallBox, smallbox};

use super::store::pool::{Holder, InPlace, Spilled};
use super::{
    BoxedState, BoxedTask, FinishedTask, Game, Outcome, RegisteredState, RegisteredTask,
    StateContext, Status, TaskContext,
};
use crate::save::{Contents, TypeKey};

type TaskSpace = [u64; 2];
type StateSpace = [u64; 1];

const fn fits<T, Space>() -> bool {
    size_of::<T>() <= size_of::<Space>() && align_of::<T>() <= align_of::<Space>()
}

/// A task of any registered type: inline up to 16 bytes, and on the heap beyond.
pub(super) struct StoredTask<G: Game>(SmallBox<dyn ErasedTask<G>, TaskSpace>);

/// A state of any registered type: inline up to 8 bytes, and on the heap beyond.
pub(super) type StoredState<G> = SmallBox<dyn ErasedState<G>, StateSpace>;

impl<G: Game> StoredTask<G> {
    #[inline]
    pub(super) fn new<T: RegisteredTask<G>>(task: T) -> Self {
        match cast::<T, BoxedTask<G>>(task) {
            Ok(boxed) => boxed.unbox(),
            Err(task) if const { fits::<T, TaskSpace>() } => Self(smallbox!(InPlace(task))),
            Err(task) => Self(smallbox!(Spilled::new(task))),
        }
    }
}

#[inline]
pub(super) fn store_state<G: Game, S: RegisteredState<G>>(state: S) -> StoredState<G> {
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

/// The methods that tasks and states share.
macro_rules! value_methods {
    (declare) => {
        fn name(&self) -> &'static str;
        fn as_any(&self) -> &dyn Any;
        fn as_any_mut(&mut self) -> &mut dyn Any;
        fn contents(&self) -> Contents<'_>;
    };
    (define $type:ident) => {
        fn as_any(&self) -> &dyn Any {
            self.get()
        }

        fn as_any_mut(&mut self) -> &mut dyn Any {
            self.get_mut()
        }

        fn contents(&self) -> Contents<'_> {
            Contents { key: &const { TypeKey::of::<$type>($type::NAME) }, payload: self.get() }
        }
    };
}

/// The hooks of [`Task`](super::Task), for a task of any type.
///
/// Each method is compiled for every task type in a game, so it only forwards. What happens around
/// a hook is in `run/life_cycle.rs`.
pub(super) trait ErasedTask<G: Game>: Send + Sync {
    value_methods!(declare);
    fn duplicate(&self) -> StoredTask<G>;
    fn children_mut(&mut self) -> &mut [BoxedTask<G>];
    fn init(&mut self, cx: &mut TaskContext<G>);
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status;
    fn hear(&mut self, event: &G::Event) -> bool;
    fn on_suspend(&mut self, cx: &mut TaskContext<G>);
    fn on_resume(&mut self, cx: &mut TaskContext<G>);
    fn on_finish(&mut self, cx: &mut TaskContext<G>, outcome: Outcome);
}

/// Defines each method as a call of the held value's own.
macro_rules! forward {
    ($($hook:ident($($name:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        fn $hook(&mut self, $($name: $type),*) $(-> $result)? {
            self.get_mut().$hook($($name),*)
        }
    )*};
}

impl<G: Game, T: RegisteredTask<G>, H: Holder<Value = T>> ErasedTask<G> for H {
    value_methods!(define T);

    fn name(&self) -> &'static str {
        T::NAME
    }

    fn duplicate(&self) -> StoredTask<G> {
        StoredTask::new(self.get().clone())
    }

    forward! {
        children_mut() -> &mut [BoxedTask<G>];
        init(cx: &mut TaskContext<G>);
        perform(cx: &mut TaskContext<G>) -> Status;
        hear(event: &G::Event) -> bool;
        on_suspend(cx: &mut TaskContext<G>);
        on_resume(cx: &mut TaskContext<G>);
        on_finish(cx: &mut TaskContext<G>, outcome: Outcome);
    }
}

/// The hooks of [`State`](super::State), for a state of any type.
pub(super) trait ErasedState<G: Game>: Send + Sync {
    value_methods!(declare);
    fn duplicate(&self) -> BoxedState<G>;
    fn init(&mut self, cx: &mut StateContext<G>);
    /// Says whether the state has a `think` of its own.
    fn think(&mut self, cx: &mut StateContext<G>) -> bool;
    fn on_event(&mut self, cx: &mut StateContext<G>, event: &G::Event);
    fn on_task_finished(&mut self, cx: &mut StateContext<G>, task: &FinishedTask<G>);
    fn on_suspend(&mut self, cx: &mut StateContext<G>);
    fn on_resume(&mut self, cx: &mut StateContext<G>);
    fn on_finish(&mut self, cx: &mut StateContext<G>);
}

impl<G: Game, S: RegisteredState<G>, H: Holder<Value = S>> ErasedState<G> for H {
    value_methods!(define S);

    fn name(&self) -> &'static str {
        self.get().shown_name()
    }

    fn duplicate(&self) -> BoxedState<G> {
        BoxedState::new(self.get().clone())
    }

    fn think(&mut self, cx: &mut StateContext<G>) -> bool {
        self.get_mut().think(cx);
        // By type, because a state with a `think` may forward to one without.
        cx.default_think != Some(TypeId::of::<S>())
    }

    forward! {
        init(cx: &mut StateContext<G>);
        on_event(cx: &mut StateContext<G>, event: &G::Event);
        on_task_finished(cx: &mut StateContext<G>, task: &FinishedTask<G>);
        on_suspend(cx: &mut StateContext<G>);
        on_resume(cx: &mut StateContext<G>);
        on_finish(cx: &mut StateContext<G>);
    }
}
