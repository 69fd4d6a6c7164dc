//! Tasks and states as trait objects, stored inside their mind so that a think follows few pointers.

use std::any::{Any, TypeId};
use std::ops::{Deref, DerefMut};

use smallbox::{SmallBox, smallbox};

use super::store::pool::{Holder, InPlace, Spilled};
use super::store::ties::NamedTarget;
use super::{
    BoxedState, BoxedTask, FinishedTask, Game, Listening, Meanwhile, Nesting, Outcome,
    RegisteredState, RegisteredTask, StateContext, Status, Stop, StopWhen, Suspension, Task,
    TaskContext,
};
use crate::save::{Contents, TypeKey};
use crate::time::Nanos;

type TaskSpace = [u64; 2];
type StateSpace = [u64; 1];

const fn fits<T, Space>() -> bool {
    size_of::<T>() <= size_of::<Space>() && align_of::<T>() <= align_of::<Space>()
}

/// A task of any registered type: inline up to 16 bytes, and on the heap beyond.
pub(crate) struct StoredTask<G: Game>(SmallBox<dyn ErasedTask<G>, TaskSpace>);

/// A state of any registered type: inline up to 8 bytes, and on the heap beyond.
pub(super) type StoredState<G> = SmallBox<dyn ErasedState<G>, StateSpace>;

impl<G: Game> StoredTask<G> {
    #[inline]
    pub(crate) fn new<T: RegisteredTask<G>>(task: T) -> Self {
        task.into_boxed().unbox()
    }

    #[inline]
    pub(super) fn plain<T: RegisteredTask<G>>(task: T) -> Self {
        if const { fits::<T, TaskSpace>() } {
            Self(smallbox!(InPlace(task)))
        } else {
            Self(smallbox!(Spilled::new(task)))
        }
    }

    #[inline]
    pub(crate) fn many_named(task: impl ManyNamed<G>) -> Self {
        Self(smallbox!(ByValue(Spilled::new(task))))
    }

    pub(super) fn target(&self) -> Option<NamedTarget> {
        self.composed()?.target()
    }

    /// How it or any task within it listens, whichever is more.
    pub(super) fn listening_within(&mut self) -> Listening {
        let mut most = self.listening();
        for child in self.children_mut() {
            most = most.max(child.task.listening_within());
        }
        most
    }
}

#[inline]
pub(super) fn store_state<G: Game, S: RegisteredState<G>>(state: S) -> StoredState<G> {
    if const { fits::<S, StateSpace>() } {
        smallbox!(InPlace(state))
    } else {
        smallbox!(Spilled::new(state))
    }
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
pub(crate) trait ErasedTask<G: Game>: Send + Sync {
    value_methods!(declare);
    fn duplicate(&self) -> StoredTask<G>;
    fn composed(&self) -> Option<&dyn Composed<G>>;
    fn listening(&self) -> Listening;
    fn children_mut(&mut self) -> &mut [BoxedTask<G>];
    fn init(&mut self, cx: &mut TaskContext<G>);
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status;
    fn hear(&mut self, event: &G::Event) -> bool;
    fn when_to_stop(&mut self, cx: &mut TaskContext<G>, stop: Stop) -> StopWhen<G>;
    fn when_suspended(&self) -> Suspension;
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

macro_rules! task_hooks {
    () => {
        fn listening(&self) -> Listening {
            self.get().listening()
        }

        fn when_suspended(&self) -> Suspension {
            self.get().when_suspended()
        }

        forward! {
            when_to_stop(cx: &mut TaskContext<G>, stop: Stop) -> StopWhen<G>;
            children_mut() -> &mut [BoxedTask<G>];
            init(cx: &mut TaskContext<G>);
            perform(cx: &mut TaskContext<G>) -> Status;
            hear(event: &G::Event) -> bool;
            on_suspend(cx: &mut TaskContext<G>);
            on_resume(cx: &mut TaskContext<G>);
            on_finish(cx: &mut TaskContext<G>, outcome: Outcome);
        }
    };
}

impl<G: Game, T: RegisteredTask<G>, H: Holder<Value = T>> ErasedTask<G> for H {
    value_methods!(define T);

    fn name(&self) -> &'static str {
        T::NAME
    }

    fn duplicate(&self) -> StoredTask<G> {
        StoredTask::plain(self.get().clone())
    }

    fn composed(&self) -> Option<&dyn Composed<G>> {
        None
    }

    task_hooks!();
}

/// A task type of the library whose values go by different names, and that runs a plan of steps.
pub(crate) trait ManyNamed<G: Game>: Task<G> {
    /// What views and logs call it.
    fn name(&self) -> &'static str;
    /// What it is saved as.
    fn key(&self) -> &'static TypeKey;
    /// What a game finds in its box.
    fn as_any(&self) -> &dyn Any;
    fn as_any_mut(&mut self) -> &mut dyn Any;
    fn composed(&self) -> &dyn Composed<G>;
}

/// What a mind can ask of such a task about the nodes between it and its children.
pub(crate) trait Composed<G: Game>: Any {
    /// The `elapsed` at which the first of their timers runs out.
    fn deadline(&self) -> Option<Nanos>;
    /// Those above the child at `position`, in words.
    fn path_to(&self, position: usize) -> Option<String>;
    /// For a named tree: where in its definition it starts, or where the child at a position is.
    fn place(&self, _child: Option<usize>) -> Option<crate::trace::TreePlace> {
        None
    }
    /// If it holds the name of a task as text: the hashes that it had as a step, while that task had a former name.
    fn former_hashes(&self) -> Vec<u64> {
        Vec::new()
    }
    /// What it has chosen, for the tasks within it to read in any of their hooks.
    fn target(&self) -> Option<NamedTarget> {
        None
    }
    /// Whether it will wait for an event, if it has yet to look its definition up through the owner.
    fn will_listen(&self, _owner: &G::Owner<'_>) -> Option<bool> {
        None
    }
}

/// Holds a task that says itself what it is.
struct ByValue<T: 'static>(Spilled<T>);

impl<T: Send + Sync> ByValue<T> {
    #[inline(always)]
    fn get(&self) -> &T {
        self.0.get()
    }

    #[inline(always)]
    fn get_mut(&mut self) -> &mut T {
        self.0.get_mut()
    }
}

impl<G: Game, T: ManyNamed<G>> ErasedTask<G> for ByValue<T> {
    fn name(&self) -> &'static str {
        self.get().name()
    }

    fn as_any(&self) -> &dyn Any {
        self.get().as_any()
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self.get_mut().as_any_mut()
    }

    fn contents(&self) -> Contents<'_> {
        Contents { key: self.get().key(), payload: self.get() }
    }

    fn duplicate(&self) -> StoredTask<G> {
        StoredTask::many_named(self.get().clone())
    }

    fn composed(&self) -> Option<&dyn Composed<G>> {
        Some(self.get().composed())
    }

    task_hooks!();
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
    fn nesting(&self, cx: &StateContext<G>) -> Nesting<G>;
    fn on_child_ended(&mut self, cx: &mut StateContext<G>, child: &BoxedState<G>);
    fn while_change_waits(&mut self, cx: &mut StateContext<G>, news: Meanwhile<'_, G>);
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
        BoxedState(store_state(self.get().clone()))
    }

    fn nesting(&self, cx: &StateContext<G>) -> Nesting<G> {
        self.get().nesting(cx)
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
        on_child_ended(cx: &mut StateContext<G>, child: &BoxedState<G>);
        while_change_waits(cx: &mut StateContext<G>, news: Meanwhile<'_, G>);
        on_suspend(cx: &mut StateContext<G>);
        on_resume(cx: &mut StateContext<G>);
        on_finish(cx: &mut StateContext<G>);
    }
}
