//! Calling states: the host's requests, events, `think`, and news of finished tasks.

use std::ops::ControlFlow::Continue;

use super::think::Flow;
use crate::mind::context::state::{Hook, Step};
use crate::mind::erased::ErasedState;
use crate::mind::store::order::{BoxedChange, Order, OrderOf};
use crate::mind::store::stack::{Stack, Top};
use crate::mind::store::waiting::{EditKind, Manner};
use crate::mind::{
    BoxedState, Delivery, FinishedTask, Game, Meanwhile, Mind, MindEvent, StateContext, StoredEvent,
};
use crate::time::Moment;

/// A mind, taken apart so that a state can be called with the rest of it.
pub(super) struct StateRunner<'a, 'o, G: Game> {
    pub(super) cx: StateContext<'a, 'o, G>,
    pub(super) stack: &'a mut Stack<G>,
    /// The change in hand has waited, and its tasks have just had their turn. So it may be overdue.
    pub(super) is_after_turn: bool,
}

impl<G: Game> Mind<G> {
    #[inline(always)]
    pub(super) fn state_runner<'a, 'o>(
        &'a mut self,
        owner: &'a mut G::Owner<'o>,
        step: &'a mut Step,
    ) -> StateRunner<'a, 'o, G> {
        let cx = StateContext {
            owner,
            memory: &mut self.memory.0,
            rng: &mut self.rng,
            queues: &mut self.queues,
            backlog: &mut self.backlog,
            now: self.clock,
            step,
            wake: None,
            change: None,
            hook: Hook::default(),
            top_name: None,
            leaving: false,
            default_think: None,
        };
        StateRunner { cx, stack: &mut self.stack, is_after_turn: false }
    }

    #[cold]
    pub(super) fn apply_requests(&mut self, owner: &mut G::Owner<'_>, step: &mut Step) -> Flow {
        let mut runner = self.state_runner(owner, step);
        if runner.cx.backlog.top == Top::Unstarted
            && let Some(first) = runner.stack.frames.pop()
        {
            runner.cx.backlog.top = Top::Thinkless;
            runner.change_state(BoxedChange::Push(first.state), false)?;
        }
        let mut is_forced = false;
        while let Some(order) = runner.cx.backlog.next_request() {
            runner.unless_despawned()?;
            let is_forced = std::mem::replace(&mut is_forced, matches!(order, OrderOf::Force));
            let can_wait =
                !matches!(order, OrderOf::State(_) | OrderOf::SetEnabled { .. } | OrderOf::Force);
            if can_wait && !is_forced && runner.must_hold() {
                runner.hold_order(order);
            } else {
                runner.carry_out(order, is_forced)?;
            }
        }
        if runner.cx.backlog.top == Top::Missing && runner.cx.waiting_change().is_none() {
            runner.call_top("on_resume", |state, cx| state.on_resume(cx));
        }
        runner.apply_changes()
    }

    #[inline(never)]
    pub(super) fn deliver_events(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
        count: usize,
    ) -> Flow {
        for delivered in 0..count {
            self.let_waits_catch_up(owner, step, delivered)?;
            if let Some(event) = self.backlog.next_event() {
                self.state_runner(owner, step).deliver(event)?;
            }
        }
        Continue(())
    }

    #[inline(never)]
    pub(super) fn let_state_think(&mut self, owner: &mut G::Owner<'_>, step: &mut Step) -> Flow {
        let (mut runner, mut thinks) = (self.state_runner(owner, step), false);
        if runner.cx.waiting_change().is_some() {
            return Continue(());
        }
        if runner.cx.backlog.is_nested() {
            return runner.let_path_think();
        }
        runner.with_top(|state, cx| thinks = state.try_think(cx));
        runner.cx.backlog.top = if thinks { Top::Thinking } else { Top::Thinkless };
        runner.after_think()
    }
}

impl<G: Game> StateRunner<'_, '_, G> {
    pub(super) fn carry_out(&mut self, order: Order<G>, is_forced: bool) -> Flow {
        self.speak_for_all();
        let cx = &mut self.cx;
        cx.hook.manner.is_forced = is_forced;
        match order {
            OrderOf::State(change) => return self.change_state(change, is_forced),
            OrderOf::Deliver(event) => {
                cx.backlog.notify(MindEvent::EventPassedOn(&event.0));
                return self.tell_state(&event.0);
            }
            OrderOf::Task { placement, subsystem, task } => cx.place(subsystem, placement, task),
            OrderOf::ClearTasks { subsystem } => cx.edit(subsystem, EditKind::Clear, None),
            OrderOf::SetEnabled { subsystem, enabled } => {
                cx.queues.disabled.set(subsystem, !enabled)
            }
            OrderOf::SetStanding { subsystem, standing } => cx.make_standing(subsystem, standing),
            OrderOf::Sleep(time) => self.with_top(|_, cx| cx.sleep(time.into())),
            OrderOf::Force
            | OrderOf::Dropped(_)
            | OrderOf::Place(..)
            | OrderOf::Extras(())
            | OrderOf::Variables(_)
            | OrderOf::Ties(_) => {}
        }
        Continue(())
    }

    #[inline]
    fn deliver(&mut self, event: StoredEvent<G>) -> Flow {
        self.cx.backlog.notify(MindEvent::EventDelivered(&event.0));
        self.cx.tell_tasks(&event.0);
        let mut delivery = Delivery::Pass;
        if !self.stack.frames.is_empty() {
            self.with_top(|_, cx| {
                cx.hook.speaks_for_all = true;
                delivery = G::on_event(cx, &event.0);
            });
        } else if self.cx.waiting_change().is_some() {
            // It would have had a state by now, but for a task.
            self.speak_for_all();
            delivery = G::on_event(&mut self.cx, &event.0);
        } else {
            if self.cx.backlog.is_just_resting() {
                self.warn_of_rest(&event.0);
            }
            return Continue(());
        }
        let flow = self.apply_changes();
        if delivery == Delivery::Consume {
            return flow;
        }
        if flow.is_break() {
            self.cx.backlog.requests().push_back(OrderOf::Deliver(event));
            return flow;
        }
        if self.must_hold() {
            if self.tell_meanwhile(None, Meanwhile::Event(&event.0)) {
                return self.apply_changes();
            }
            self.hold_order(OrderOf::Deliver(event));
            return Continue(());
        }
        self.tell_state(&event.0)
    }

    #[cold]
    fn warn_of_rest(&mut self, event: &G::Event) {
        self.cx.backlog.set_just_resting(false);
        log::warn!(
            "agent {}: dropped `{}`, and will drop every event until it has a state, because its last one \
             has ended. `Game::on_last_state_ended` can give it another",
            self.cx.address(),
            crate::mind::observer::event_word(G::event_name(event)),
        );
    }

    #[inline]
    fn tell_state(&mut self, event: &G::Event) -> Flow {
        self.tell(None, "on_event", |state, cx| state.on_event(cx, event))
    }

    /// Tells the state at `level` that its task has ended. With no level, the task was a standing one.
    #[inline(always)]
    pub(super) fn tell_of_task(&mut self, level: Option<u8>, task: &FinishedTask<G>) -> Flow {
        if self.cx.backlog.is_observed() {
            self.cx
                .backlog
                .notify(MindEvent::TaskFinished { task: task.name(), outcome: task.outcome });
        }
        self.tell(level, "on_task_finished", |state, cx| state.on_task_finished(cx, task))
    }

    /// Wakes a state with a hook, and then its parents, and applies the change that one asks for. With no
    /// `level`, it starts from the top.
    #[inline(always)]
    fn tell(
        &mut self,
        level: Option<u8>,
        name: &'static str,
        hook: impl Fn(&mut dyn ErasedState<G>, &mut StateContext<G>),
    ) -> Flow {
        if self.cx.backlog.is_nested() {
            self.tell_path(level, name, &hook);
        } else {
            self.call_top(name, |state, cx| {
                cx.wake = Some(Moment::START);
                hook(state, cx);
            });
        }
        self.apply_changes()
    }

    /// For what the host or the game does outside any state's hook.
    pub(super) fn speak_for_all(&mut self) {
        self.start_hook(self.stack.frames.len().saturating_sub(1));
        self.cx.hook.speaks_for_all = true;
    }

    #[inline(always)]
    pub(super) fn start_hook(&mut self, level: usize) {
        let manner = Manner { level: level as u8, ..Manner::default() };
        (self.cx.hook, self.cx.wake) = (Hook { manner, ..Hook::default() }, None);
        self.cx.top_name = self.stack.top_name();
    }

    /// Calls the hook `name` on the top state, if there is one.
    #[inline(always)]
    pub(super) fn call_top(
        &mut self,
        name: &'static str,
        hook: impl FnOnce(&mut dyn ErasedState<G>, &mut StateContext<G>),
    ) {
        self.with_top(|state, cx| hook(state.for_hook(cx, name), cx));
    }

    /// Runs `work` for the top state, if there is one, and lets that sleep if it asks to.
    #[inline(always)]
    fn with_top(&mut self, work: impl FnOnce(&mut BoxedState<G>, &mut StateContext<G>)) {
        if let Some(top) = self.stack.frames.len().checked_sub(1) {
            self.with_state(top, work);
        }
    }

    /// The same for any active state.
    #[inline(always)]
    pub(super) fn with_state(
        &mut self,
        level: usize,
        work: impl FnOnce(&mut BoxedState<G>, &mut StateContext<G>),
    ) {
        self.start_hook(level);
        work(&mut self.stack.frames[level].state, &mut self.cx);
        if self.cx.backlog.is_nested() {
            self.update_path(level);
        } else {
            self.stack.wake = self.cx.wake.unwrap_or(self.stack.wake);
        }
    }
}
