//! Tasks and states as trait objects.

use std::any::{Any, TypeId};

use super::observe::event::{MindEvent, TaskHook};
use super::panics::{Caught, HeldPanic, Suspect};
use super::store::pool::Holder;
use super::{
    BoxedState, BoxedTask, FinishedTask, Game, Outcome, RegisteredState, RegisteredTask,
    StateContext, Status, StoredTask, Task, TaskContext,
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

/// A task's hooks, each of which sees to its children too.
pub(super) trait ErasedTask<G: Game>: Send + Sync {
    value_methods!(declare);
    fn duplicate(&self) -> StoredTask<G>;
    fn offspring(&mut self) -> &mut [BoxedTask<G>];
    fn start(&mut self, cx: &mut TaskContext<G>);
    fn run_unnoted(&mut self, cx: &mut TaskContext<G>) -> Status;
    fn overhear(&mut self, event: &G::Event) -> bool;
    fn suspend(&mut self, cx: &mut TaskContext<G>);
    fn resume(&mut self, cx: &mut TaskContext<G>);
    fn finish(&mut self, cx: &mut TaskContext<G>, outcome: Outcome);
    fn finish_alone(&mut self, cx: &mut TaskContext<G>, outcome: Outcome);
}

impl<G: Game> dyn ErasedTask<G> {
    /// Tells the observers outside the virtual call. The fast path has already checked that there
    /// are none, so the compiler can drop this check.
    #[inline(always)]
    pub(super) fn run(&mut self, cx: &mut TaskContext<G>) -> Status {
        cx.notify_hook(self, TaskHook::Perform);
        self.run_unnoted(cx)
    }
}

impl<G: Game, T: RegisteredTask<G>, H: Holder<Value = T>> ErasedTask<G> for H {
    value_methods!(define T);

    fn name(&self) -> &'static str {
        T::NAME
    }

    fn duplicate(&self) -> StoredTask<G> {
        StoredTask::new(self.get().clone())
    }

    fn offspring(&mut self) -> &mut [BoxedTask<G>] {
        self.get_mut().children_mut()
    }

    fn start(&mut self, cx: &mut TaskContext<G>) {
        cx.notify_hook(self, TaskHook::Init);
        let suspect = Suspect(T::NAME);
        self.get_mut().init(cx);
        suspect.acquit();
    }

    fn run_unnoted(&mut self, cx: &mut TaskContext<G>) -> Status {
        let suspect = Suspect(T::NAME);
        let status = self.get_mut().perform(cx);
        suspect.acquit();
        status
    }

    fn overhear(&mut self, event: &G::Event) -> bool {
        let suspect = Suspect(T::NAME);
        let children = self.get_mut().children_mut().iter_mut();
        let woke = children.fold(false, |woke, child| child.hear(event) | woke);
        let woke = woke | self.get_mut().hear(event);
        suspect.acquit();
        woke
    }

    fn suspend(&mut self, cx: &mut TaskContext<G>) {
        let suspect = Suspect(T::NAME);
        self.get_mut().children_mut().iter_mut().for_each(|child| child.suspend_with_parent(cx));
        cx.notify_hook(self, TaskHook::Suspend);
        self.get_mut().on_suspend(cx);
        suspect.acquit();
    }

    fn resume(&mut self, cx: &mut TaskContext<G>) {
        let suspect = Suspect(T::NAME);
        cx.notify_hook(self, TaskHook::Resume);
        self.get_mut().on_resume(cx);
        for child in self.get_mut().children_mut() {
            // A parent that sleeps along with its child must see that the child has changed its mind.
            if child.resume_with_parent(cx) {
                cx.timers.wake = cx.now;
            }
        }
        suspect.acquit();
    }

    fn finish(&mut self, cx: &mut TaskContext<G>, outcome: Outcome) {
        if self.get_mut().children_mut().is_empty() {
            self.finish_alone(cx, outcome);
        } else {
            finish_with_children(self, cx, outcome);
        }
    }

    fn finish_alone(&mut self, cx: &mut TaskContext<G>, outcome: Outcome) {
        cx.notify_hook(self, TaskHook::Finish(outcome));
        let suspect = Suspect(T::NAME);
        self.get_mut().on_finish(cx, outcome);
        suspect.acquit();
    }
}

/// A composite is dropped once it has finished, so a child's panic must not keep the others, or
/// the composite itself, from their `on_finish`.
fn finish_with_children<G: Game>(
    task: &mut dyn ErasedTask<G>,
    cx: &mut TaskContext<G>,
    outcome: Outcome,
) {
    let (suspect, mut held, timers) = (Suspect(task.name()), HeldPanic::default(), cx.timers);
    for child in task.offspring().iter_mut().filter(|child| child.is_started()) {
        if let Err(caught) = Caught::catch(|| child.interrupt(cx)) {
            held.hold(caught, cx.address);
            // The panic has left the context set up for the child.
            cx.timers = timers;
        }
    }
    if let Err(caught) = Caught::catch(|| task.finish_alone(cx, outcome)) {
        held.hold(caught, cx.address);
    }
    held.release();
    suspect.acquit();
}

pub(super) trait ErasedState<G: Game>: Send + Sync {
    value_methods!(declare);
    fn duplicate(&self) -> BoxedState<G>;
    fn start(&mut self, cx: &mut StateContext<G>);
    /// Thinks, and says whether the state has a `think` of its own.
    fn run(&mut self, cx: &mut StateContext<G>) -> bool;
    fn hear_event(&mut self, cx: &mut StateContext<G>, event: &G::Event);
    fn hear_task(&mut self, cx: &mut StateContext<G>, task: &FinishedTask<G>);
    fn suspend(&mut self, cx: &mut StateContext<G>);
    fn resume(&mut self, cx: &mut StateContext<G>);
    fn finish(&mut self, cx: &mut StateContext<G>);
}

impl<G: Game, S: RegisteredState<G>, H: Holder<Value = S>> ErasedState<G> for H {
    value_methods!(define S);

    fn name(&self) -> &'static str {
        self.get().shown_name()
    }

    fn duplicate(&self) -> BoxedState<G> {
        BoxedState::new(self.get().clone())
    }

    fn start(&mut self, cx: &mut StateContext<G>) {
        cx.notify_hook(self.get().shown_name(), "init");
        self.get_mut().init(cx);
    }

    fn run(&mut self, cx: &mut StateContext<G>) -> bool {
        cx.notify_hook(self.get().shown_name(), "think");
        self.get_mut().think(cx);
        // By type, because a state with a `think` may forward to one without.
        let is_own = cx.default_think != Some(TypeId::of::<S>());
        if !is_own {
            cx.backlog.notify(MindEvent::ThinkWasDefault);
        }
        is_own
    }

    fn hear_event(&mut self, cx: &mut StateContext<G>, event: &G::Event) {
        cx.notify_hook(self.get().shown_name(), "on_event");
        self.get_mut().on_event(cx, event);
    }

    fn hear_task(&mut self, cx: &mut StateContext<G>, task: &FinishedTask<G>) {
        cx.notify_hook(self.get().shown_name(), "on_task_finished");
        self.get_mut().on_task_finished(cx, task);
    }

    fn suspend(&mut self, cx: &mut StateContext<G>) {
        cx.notify_hook(self.get().shown_name(), "on_suspend");
        self.get_mut().on_suspend(cx);
    }

    fn resume(&mut self, cx: &mut StateContext<G>) {
        cx.notify_hook(self.get().shown_name(), "on_resume");
        self.get_mut().on_resume(cx);
    }

    fn finish(&mut self, cx: &mut StateContext<G>) {
        cx.notify_hook(self.get().shown_name(), "on_finish");
        self.get_mut().on_finish(cx);
    }
}
