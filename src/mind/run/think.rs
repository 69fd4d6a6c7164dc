//! One think, in its five steps.

use std::ops::ControlFlow;
use std::time::Duration;

use crate::mind::observe::event::MindEvent;
use crate::mind::panics::HeldPanic;
use crate::mind::store::backlog::RequestOf;
use crate::mind::store::queues::LaneSet;
use crate::mind::store::stack::Top;
use crate::mind::{Game, Lane, Mind};
use crate::prefetch;
use crate::time::Nanos;

/// Breaks when the think must end early: the agent has despawned, or has had all the changes of
/// state that it may.
pub(in crate::mind) type Flow = ControlFlow<()>;

/// What lasts for one think.
pub(in crate::mind) struct Step {
    /// The clock as the last think left it.
    pub(in crate::mind) before: Nanos,
    /// Lanes that the last think left empty, and that have had no task since.
    pub(in crate::mind) idle: LaneSet,
    pub(in crate::mind) changes: u8,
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
        prefetch::further_on(self);
        self.think_for(owner, dt.into());
    }

    #[inline(always)]
    pub(crate) fn think_for(&mut self, owner: &mut G::Owner<'_>, dt: Nanos) {
        let flow = if self.has_only_turns() {
            let step = &mut self.start_step(dt);
            self.take_turns(owner, step)
        } else {
            self.backlog.notify(MindEvent::ThinkStarted { now: self.clock + dt });
            let flow = self.run_steps(owner, dt);
            self.show_to_observers();
            flow
        };
        if flow.is_break() && self.has_despawned() {
            self.shut_down(owner);
        }
    }

    /// Whether steps 2 to 4 are sure to have nothing to do, as in most thinks.
    #[inline(always)]
    fn has_only_turns(&self) -> bool {
        self.top == Top::Thinkless
            && self.first_event.is_none()
            && self.backlog.get().is_none()
            && self.queues.disabled == LaneSet::EMPTY
    }

    #[inline(never)]
    fn run_steps(&mut self, owner: &mut G::Owner<'_>, dt: Nanos) -> Flow {
        let step = &mut self.advance_clock(dt);
        // Counted first: an event that a hook sends waits for the next think.
        let waiting = self.waiting_events();
        if self.has_requests() {
            self.apply_requests(owner, step)?;
        }
        if waiting > 0 {
            self.deliver_events(owner, step, waiting)?;
        }
        if self.top != Top::Thinkless {
            self.let_state_think(owner, step)?;
        }
        self.take_turns(owner, step)
    }

    /// Lets up to `time` pass with no think, for as long as the mind has nothing to do, and
    /// returns how much did.
    ///
    /// Call it before sending an event to a mind whose thinks have been skipped. A task that the
    /// event starts then gets none of the idle time in its `dt`.
    pub fn idle(&mut self, time: Duration) -> Duration {
        self.idle_for(time.into()).into()
    }

    #[inline]
    pub(crate) fn idle_for(&mut self, time: Nanos) -> Nanos {
        let passed = self.idle_time().map_or(time, |idle| idle.min(time));
        if passed > Nanos::ZERO {
            self.advance_clock(passed);
        }
        passed
    }

    /// Leaves every state from the top down, then interrupts the tasks of standing subsystems.
    ///
    /// Call it before dropping a mind, so that each `init` has its `on_finish`. Waiting requests
    /// and events are dropped. Mail that the agent has sent, in these last hooks too, stays for
    /// [`take_mail`](Self::take_mail). If a hook panics, the others still run before the panic
    /// goes on.
    #[inline(never)]
    pub fn shut_down(&mut self, owner: &mut G::Owner<'_>) {
        self.backlog.notify(MindEvent::ThinkStarted { now: self.clock });
        if self.top == Top::Unstarted {
            self.stack.clear();
        }
        self.backlog.notify(MindEvent::ShuttingDown);
        let step = &mut self.advance_clock(Nanos::ZERO);
        let (mut session, mut held) = (self.session(owner, step), HeldPanic::default());
        session.leave_all(&mut held);
        Lane::all().for_each(|lane| session.clear(lane, &mut held));
        drop(session);

        self.first_event = None;
        if let Some(pending) = self.backlog.get_mut() {
            pending.requests.clear();
            pending.events.clear();
        }
        held.release();
        self.show_to_observers();
    }

    /// Ends a think or a shut-down. The observers leave the mind while they look at it.
    #[inline]
    fn show_to_observers(&mut self) {
        if self.backlog.is_observed() {
            let mut observers = std::mem::take(self.observers());
            observers.after_think(self);
            *self.observers() = observers;
        }
    }

    /// Whether it has no state and no task, as after [`shut_down`](Self::shut_down).
    pub(crate) fn is_shut_down(&self) -> bool {
        self.frames().is_empty() && self.queues.busy() == LaneSet::EMPTY
    }

    #[inline(always)]
    pub(crate) fn clock(&self) -> Nanos {
        self.clock
    }

    #[inline(always)]
    pub(in crate::mind) fn has_requests(&self) -> bool {
        matches!(self.top, Top::Unstarted | Top::Missing) || self.backlog.has_requests()
    }

    #[inline(always)]
    pub(crate) fn waiting_events(&self) -> usize {
        usize::from(self.first_event.is_some()) + self.backlog.event_count()
    }

    #[inline(always)]
    fn advance_clock(&mut self, dt: Nanos) -> Step {
        let mut step = self.start_step(dt);
        if self.queues.disabled != LaneSet::EMPTY || self.backlog.has_requests() {
            step.idle = self.hold_disabled_lanes(step.before, step.idle);
        }
        step
    }

    #[inline(always)]
    fn start_step(&mut self, dt: Nanos) -> Step {
        let before = self.clock;
        self.clock = before + dt;
        Step { before, idle: self.queues.busy().complement(), changes: 0 }
    }

    /// Keeps the time since `before` out of what disabled lanes are owed, and returns the lanes
    /// of `idle` that this leaves untouched. The host spoke before that time passed, so what it
    /// asked for counts already.
    #[cold]
    fn hold_disabled_lanes(&mut self, before: Nanos, idle: LaneSet) -> LaneSet {
        let mut disabled = self.queues.disabled;
        for request in self.backlog.get().into_iter().flat_map(|pending| &pending.requests) {
            if let RequestOf::SetEnabled { subsystem, enabled } = request {
                disabled.set(subsystem.index(), !enabled);
            }
        }
        for lane in disabled.starting_at(0) {
            let since = if idle.has(lane) { before } else { self.queues.since(lane) };
            let owed = before - since;
            self.queues.set_since(lane, if since > self.clock { since } else { self.clock - owed });
        }
        idle.without(disabled)
    }
}
