//! Calling states: the host's requests, events, `think`, and news of finished tasks.

use std::ops::ControlFlow::Continue;

use super::think::{Flow, Step};
use crate::mind::erased::ErasedState;
use crate::mind::observe::event::MindEvent;
use crate::mind::panics::Caught;
use crate::mind::store::backlog::{Request, RequestOf, StateChange};
use crate::mind::store::overflow::MAX_WAITING;
use crate::mind::store::stack::{Stack, Top};
use crate::mind::{Delivery, Game, Mind, StateContext, StoredEvent};
use crate::time::Nanos;

/// A mind, taken apart so that a state can be called with the rest of it.
pub(in crate::mind) struct StateRunner<'a, 'o, G: Game> {
    pub(in crate::mind) cx: StateContext<'a, 'o, G>,
    pub(in crate::mind) stack: &'a mut Stack<G>,
    pub(in crate::mind) top: &'a mut Top,
}

impl<G: Game> Mind<G> {
    #[inline(always)]
    pub(in crate::mind) fn session<'a, 'o>(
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
            address: self.address,
            now: self.clock,
            step,
            wake: None,
            change: None,
            leaving: false,
            default_think: None,
        };
        StateRunner { cx, stack: &mut self.stack, top: &mut self.top }
    }

    #[cold]
    pub(in crate::mind) fn apply_requests(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
    ) -> Flow {
        let was_within_limit = self.waiting_events() <= MAX_WAITING;
        let flow = Caught::catch(|| self.session(owner, step).apply_requests());
        if was_within_limit {
            self.drop_event_over_limit();
        }
        flow.unwrap_or_else(|caught| caught.resume())
    }

    #[inline(never)]
    pub(in crate::mind) fn deliver_events(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
        count: usize,
    ) -> Flow {
        for _ in 0..count {
            let next = || self.backlog.get_mut()?.events.pop_front();
            if let Some(event) = self.first_event.take().or_else(next) {
                self.session(owner, step).deliver(event)?;
            }
        }
        Continue(())
    }

    #[inline(never)]
    pub(in crate::mind) fn let_state_think(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
    ) -> Flow {
        if self.stack.last().is_none_or(|top| top.sleep > self.clock) {
            return Continue(());
        }
        let (mut session, mut thinks) = (self.session(owner, step), true);
        session.call_top(|state, cx| thinks = state.run(cx));
        *session.top = if thinks { Top::Thinking } else { Top::Thinkless };
        session.apply_changes()
    }
}

impl<G: Game> StateRunner<'_, '_, G> {
    fn apply_requests(&mut self) -> Flow {
        if *self.top == Top::Unstarted
            && let Some(first) = self.stack.pop()
        {
            *self.top = Top::Thinkless;
            self.change_state(StateChange::Push(first.state))?;
        }
        while let Some(request) = self.cx.backlog.get_mut().and_then(|it| it.requests.pop_front()) {
            self.unless_despawned()?;
            self.apply_request(request)?;
        }
        if *self.top == Top::Missing {
            self.call_top(|state, cx| state.resume(cx));
        }
        self.apply_changes()
    }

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
                cx.set_enabled(subsystem.subsystem(), enabled);
            }
            RequestOf::SetStanding { subsystem, standing } => {
                cx.set_standing(subsystem.subsystem(), standing);
            }
            RequestOf::Sleep(time) => self.call_top(|_, cx| cx.sleep(time.into())),
            RequestOf::Dropped(_) => {}
        }
        Continue(())
    }

    #[inline]
    fn deliver(&mut self, event: StoredEvent<G>) -> Flow {
        self.cx.backlog.notify(MindEvent::EventDelivered(&event.0));
        self.cx.tell_tasks(&event.0);
        if self.stack.is_empty() {
            return Continue(());
        }
        let mut delivery = Delivery::Pass;
        self.call_top(|_, cx| delivery = G::on_event(cx, &event.0));
        let flow = self.apply_changes();
        if delivery == Delivery::Consume {
            return flow;
        }
        if flow.is_break() {
            self.cx.backlog.open().requests.push_back(RequestOf::Deliver(event));
            return flow;
        }
        self.tell_state(&event.0)
    }

    #[inline]
    fn tell_state(&mut self, event: &G::Event) -> Flow {
        self.wake_top(|state, cx| state.hear_event(cx, event))
    }

    /// Wakes the top state with a hook, and applies the change that it asks for.
    #[inline]
    pub(in crate::mind) fn wake_top(
        &mut self,
        hook: impl FnOnce(&mut dyn ErasedState<G>, &mut StateContext<G>),
    ) -> Flow {
        self.call_top(|state, cx| {
            cx.wake = Some(Nanos::ZERO);
            hook(state, cx);
        });
        self.apply_changes()
    }

    /// Calls a hook on the top state, if there is one, and lets it sleep if it asks to.
    #[inline(always)]
    pub(in crate::mind) fn call_top(
        &mut self,
        hook: impl FnOnce(&mut dyn ErasedState<G>, &mut StateContext<G>),
    ) {
        let Some(frame) = self.stack.last_mut() else { return };
        self.cx.wake = None;
        hook(&mut *frame.state.0, &mut self.cx);
        frame.sleep = self.cx.wake.unwrap_or(frame.sleep);
    }
}
