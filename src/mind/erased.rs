//! Tasks and states as trait objects.

use std::any::{Any, TypeId};

use super::store::pool::Holder;
use super::{
    BoxedState, BoxedTask, FinishedTask, Game, Outcome, RegisteredState, RegisteredTask,
    StateContext, Status, StoredTask, TaskContext,
};
use crate::save::{Contents, TypeKey};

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
