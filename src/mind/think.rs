//! One think, in its five steps.

use std::ops::ControlFlow::{self, Continue};
use std::time::Duration;

use super::backlog::{Request, RequestOf, StateChange};
use super::erased::ErasedState;
use super::queues::LaneSet;
use super::stack::{Stack, Top};
use super::{Delivery, FinishedTask, Game, Lane, Mind, StateContext, StoredEvent, Turns};
use crate::time::Nanos;

/// Breaks when the think has had all the changes of state that it may.
pub(super) type Flow = ControlFlow<()>;

/// A mind, taken apart for the length of one think.
pub(super) struct Think<'a, 'o, G: Game> {
    pub(super) cx: StateContext<'a, 'o, G>,
    pub(super) stack: &'a mut Stack<G>,
    pub(super) top: &'a mut Top,
    first_event: &'a mut Option<StoredEvent<G>>,
    pub(super) changes: usize,
    /// The states seen once the changes start to look like a loop.
    pub(super) suspects: Vec<&'static str>,
}

impl<G: Game> Mind<G> {
    /// Lets the agent act, `dt` after its last think.
    ///
    /// 1. The clock advances by `dt`.
    /// 2. What the host has asked for is applied, in order.
    /// 3. Each waiting event goes to the top state, oldest first.
    /// 4. The top state thinks.
    /// 5. The next subsystem that has work takes a turn.
    #[inline]
    pub fn think(&mut self, owner: &mut G::Owner<'_>, dt: Duration) {
        let _cut_short = Think::advance_clock(self, owner, dt).run();
    }

    /// Leaves every state from the top down, then interrupts the tasks of standing subsystems.
    ///
    /// Call it before dropping a mind, so that each `init` has its `on_finish`. Waiting requests
    /// and events are dropped. Mail that the agent has sent, in these last hooks too, stays for
    /// [`take_mail`](Self::take_mail).
    pub fn shut_down(&mut self, owner: &mut G::Owner<'_>) {
        if self.top == Top::Unstarted {
            self.stack.clear();
        }
        let mut think = Think::advance_clock(self, owner, Duration::ZERO);
        think.leave_all();
        Lane::all().for_each(|lane| think.cx.clear(lane));
        drop(think);

        self.first_event = None;
        if let Some(pending) = self.backlog.get_mut() {
            pending.requests.clear();
            pending.events.clear();
        }
    }
}

impl<'a, 'o, G: Game> Think<'a, 'o, G> {
    #[inline(always)]
    fn advance_clock(mind: &'a mut Mind<G>, owner: &'a mut G::Owner<'o>, dt: Duration) -> Self {
        let before = mind.clock;
        mind.clock = before + dt.into();
        let mut cx = StateContext {
            owner,
            memory: &mut mind.memory.0,
            rng: &mut mind.rng,
            idle: mind.queues.busy().complement(),
            queues: &mut mind.queues,
            backlog: &mut mind.backlog,
            address: mind.address,
            dt,
            now: mind.clock,
            before,
            wake: None,
            change: None,
            leaving: false,
            default_think: None,
        };
        if cx.queues.disabled != LaneSet::EMPTY || cx.backlog.has_requests() {
            cx.hold_disabled_lanes();
        }
        let (stack, top, first_event) = (&mut mind.stack, &mut mind.top, &mut mind.first_event);
        Self { cx, stack, top, first_event, changes: 0, suspects: Vec::new() }
    }

    #[inline(always)]
    fn run(&mut self) -> Flow {
        // Counted first: an event that a hook sends waits for the next think.
        let waiting = usize::from(self.first_event.is_some()) + self.cx.backlog.event_count();
        self.apply_requests()?;
        self.deliver_events(waiting)?;
        self.let_state_think()?;
        self.take_turns()
    }

    #[inline(always)]
    fn apply_requests(&mut self) -> Flow {
        if matches!(*self.top, Top::Unstarted | Top::Missing) || self.cx.backlog.has_requests() {
            return self.apply_each_request();
        }
        Continue(())
    }

    #[cold]
    fn apply_each_request(&mut self) -> Flow {
        if *self.top == Top::Unstarted
            && let Some(first) = self.stack.pop()
        {
            *self.top = Top::Thinkless;
            self.change_state(StateChange::Push(first.state))?;
        }
        while let Some(request) = self.cx.backlog.get_mut().and_then(|it| it.requests.pop_front()) {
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
            RequestOf::Deliver(event) => return self.tell_state(&event.0),
            RequestOf::Task { placement, subsystem, task } => cx.place(subsystem, placement, task),
            RequestOf::ClearTasks { subsystem } => cx.clear(subsystem),
            RequestOf::SetEnabled { subsystem, enabled } => {
                cx.set_enabled(subsystem.subsystem(), enabled);
            }
            RequestOf::SetStanding { subsystem, standing } => {
                cx.set_standing(subsystem.subsystem(), standing);
            }
            RequestOf::Sleep(time) => self.call_top(|_, cx| cx.sleep(time.into())),
        }
        Continue(())
    }

    #[inline(always)]
    fn deliver_events(&mut self, waiting: usize) -> Flow {
        (0..waiting).try_for_each(|_| self.deliver_next_event())
    }

    #[inline(never)]
    fn deliver_next_event(&mut self) -> Flow {
        let next = || self.cx.backlog.get_mut()?.events.pop_front();
        let event = self.first_event.take().or_else(next);
        let Some(event) = event.filter(|_| !self.stack.is_empty()) else { return Continue(()) };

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

    #[inline(always)]
    fn let_state_think(&mut self) -> Flow {
        if *self.top == Top::Thinkless || self.stack.last().is_none_or(|it| it.sleep > self.cx.now)
        {
            return Continue(());
        }
        let mut thinks = true;
        self.call_top(|state, cx| thinks = state.run(cx));
        *self.top = if thinks { Top::Thinking } else { Top::Thinkless };
        self.apply_changes()
    }

    #[inline(always)]
    fn take_turns(&mut self) -> Flow {
        if G::TURNS == Turns::All {
            return Lane::all().try_for_each(|lane| self.take_turn_if_ready(lane));
        }
        let (busy, cursor) = (self.cx.queues.busy(), self.cx.queues.cursor);
        let Some(lane) = self.cx.next_ready(busy, cursor.into()) else { return Continue(()) };
        self.cx.queues.cursor = ((lane.index() + 1) % Lane::<G>::COUNT) as u8;
        self.take_turn(lane)
    }

    #[inline]
    fn take_turn_if_ready(&mut self, lane: Lane<G>) -> Flow {
        let mut alone = LaneSet::EMPTY;
        alone.set(lane.index(), self.cx.queues.busy().has(lane.index()));
        self.cx.next_ready(alone, 0).map_or(Continue(()), |lane| self.take_turn(lane))
    }

    #[inline(always)]
    fn take_turn(&mut self, lane: Lane<G>) -> Flow {
        self.cx.take_turn(lane).map_or(Continue(()), |finished| self.report(finished))
    }

    #[inline(never)]
    fn report(&mut self, finished: FinishedTask<G>) -> Flow {
        self.wake_top(|state, cx| state.hear_task(cx, &finished))
    }

    /// Wakes the top state with a hook, and applies the change that it asks for.
    #[inline]
    fn wake_top(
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
    pub(super) fn call_top(
        &mut self,
        hook: impl FnOnce(&mut dyn ErasedState<G>, &mut StateContext<G>),
    ) {
        let Some(frame) = self.stack.last_mut() else { return };
        self.cx.wake = None;
        hook(&mut *frame.state.0, &mut self.cx);
        frame.sleep = self.cx.wake.unwrap_or(frame.sleep);
    }
}
