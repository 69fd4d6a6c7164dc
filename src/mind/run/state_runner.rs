//! Calling states: the host's requests, events, `think`, and news of finished tasks.

use std::ops::ControlFlow::Continue;

use super::think::Flow;
use crate::mind::context::state::Step;
use crate::mind::erased::ErasedState;
use crate::mind::store::backlog::{Request, RequestOf, StateChange};
use crate::mind::store::stack::{Stack, Top};
use crate::mind::{BoxedState, Delivery, Game, Mind, MindEvent, StateContext, StoredEvent};
use crate::time::Moment;

/// A mind, taken apart so that a state can be called with the rest of it.
pub(super) struct StateRunner<'a, 'o, G: Game> {
    pub(super) cx: StateContext<'a, 'o, G>,
    pub(super) stack: &'a mut Stack<G>,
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
            leaving: false,
            default_think: None,
        };
        StateRunner { cx, stack: &mut self.stack }
    }

    #[cold]
    pub(super) fn apply_requests(&mut self, owner: &mut G::Owner<'_>, step: &mut Step) -> Flow {
        let mut runner = self.state_runner(owner, step);
        if runner.cx.backlog.top == Top::Unstarted
            && let Some(first) = runner.stack.frames.pop()
        {
            runner.cx.backlog.top = Top::Thinkless;
            runner.change_state(StateChange::Push(first.state))?;
        }
        while let Some(request) = runner.cx.backlog.next_request() {
            runner.unless_despawned()?;
            runner.apply_request(request)?;
        }
        if runner.cx.backlog.top == Top::Missing {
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
        runner.with_top(|state, cx| thinks = state.try_think(cx));
        runner.cx.backlog.top = if thinks { Top::Thinking } else { Top::Thinkless };
        runner.apply_changes()
    }
}

impl<G: Game> StateRunner<'_, '_, G> {
    fn apply_request(&mut self, request: Request<G>) -> Flow {
        let cx = &mut self.cx;
        match request {
            RequestOf::State(change) => return self.change_state(change),
            RequestOf::Deliver(event) => {
                cx.backlog.notify(MindEvent::EventPassedOn(&event.0));
                return self.tell_state(&event.0);
            }
            RequestOf::Task { placement, subsystem, task } => cx.place(subsystem, placement, task),
            RequestOf::ClearTasks { subsystem } => cx.clear(subsystem),
            RequestOf::SetEnabled { subsystem, enabled } => {
                cx.queues.disabled.set(subsystem, !enabled)
            }
            RequestOf::SetStanding { subsystem, standing } => {
                cx.queues.standing.set(subsystem, standing)
            }
            RequestOf::Sleep(time) => self.with_top(|_, cx| cx.sleep(time.into())),
            RequestOf::Dropped(_) | RequestOf::Place(..) => {}
        }
        Continue(())
    }

    #[inline]
    fn deliver(&mut self, event: StoredEvent<G>) -> Flow {
        self.cx.backlog.notify(MindEvent::EventDelivered(&event.0));
        self.cx.tell_tasks(&event.0);
        if self.stack.frames.is_empty() {
            return Continue(());
        }
        let mut delivery = Delivery::Pass;
        self.with_top(|_, cx| delivery = G::on_event(cx, &event.0));
        let flow = self.apply_changes();
        if delivery == Delivery::Consume {
            return flow;
        }
        if flow.is_break() {
            self.cx.backlog.requests().push_back(RequestOf::Deliver(event));
            return flow;
        }
        self.tell_state(&event.0)
    }

    #[inline]
    fn tell_state(&mut self, event: &G::Event) -> Flow {
        self.wake_top("on_event", |state, cx| state.on_event(cx, event))
    }

    /// Wakes the top state with a hook, and applies the change that it asks for.
    #[inline(always)]
    pub(super) fn wake_top(
        &mut self,
        name: &'static str,
        hook: impl FnOnce(&mut dyn ErasedState<G>, &mut StateContext<G>),
    ) -> Flow {
        self.call_top(name, |state, cx| {
            cx.wake = Some(Moment::START);
            hook(state, cx);
        });
        self.apply_changes()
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
        let Some(frame) = self.stack.frames.last_mut() else { return };
        self.cx.wake = None;
        work(&mut frame.state, &mut self.cx);
        self.stack.wake = self.cx.wake.unwrap_or(self.stack.wake);
    }
}
