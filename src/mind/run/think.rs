//! One think, in its five steps.

use std::ops::ControlFlow::{self, Continue};
use std::time::Duration;

use super::state_runner::StateRunner;
use crate::mind::context::state::Step;
use crate::mind::context::task::FollowUps;
use crate::mind::panics::HeldPanic;
use crate::mind::store::order::OrderOf;
use crate::mind::store::stack::Top;
use crate::mind::store::task_run::{AWAKE, Period, TaskMut, TaskRun};
use crate::mind::subsystem::SubsystemSet;
use crate::mind::{
    FinishedTask, Game, Meanwhile, Mind, MindEvent, Status, Stop, SubsystemIndex, TaskContext,
    Turns,
};
use crate::prefetch;
use crate::time::{Moment, Nanos};

/// Breaks when the think must end early: the agent has despawned, or has had all the changes of
/// state that it may.
pub(super) type Flow = ControlFlow<()>;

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

    /// Thinks, and returns `true` only if a task is sure to want the next think too.
    #[inline(always)]
    pub(crate) fn think_for(&mut self, owner: &mut G::Owner<'_>, dt: Nanos) -> bool {
        if !self.backlog.allows_fast_path() {
            self.think_in_full(owner, dt);
            return false;
        }
        // The fast path. In most thinks steps 2 to 4 have nothing to do, and the subsystem that took
        // the last turn takes this one too.
        let (before, now, subsystem) = (self.clock, self.clock + dt, self.queues.last_turn);
        self.clock = now;
        let counted = self.queues.counted(subsystem);
        let TaskMut { run, task } = self.queues.front_task(subsystem);
        let (memory, rng, backlog) = (&mut self.memory.0, &mut self.rng, &mut self.backlog);
        // With a context made in each arm, the usual one sets its timers only once.
        let mut cx;
        let status = match run {
            TaskRun::Running(running) if { running.wake } > now => return false,
            TaskRun::Running(running) => {
                cx = TaskContext::new(owner, memory, rng, backlog, subsystem, now);
                running.perform(task, &mut cx, counted, false)
            }
            TaskRun::New | TaskRun::Suspended(_) => {
                cx = TaskContext::new(owner, memory, rng, backlog, subsystem, now);
                TaskMut { run, task }.take_turn_out_of_line(&mut cx, counted, None)
            }
        };
        // Read back from the context, so that neither needs a register during the hook.
        self.queues.set_counted(cx.subsystem, cx.now);
        if cx.needs_no_ending(status) {
            return cx.timers.wake == AWAKE;
        }
        let follow_ups = &mut cx.follow_ups;
        self.leave_fast_path(owner, before, status, follow_ups);
        false
    }

    #[inline(never)]
    fn leave_fast_path(
        &mut self,
        owner: &mut G::Owner<'_>,
        before: Moment,
        status: Status,
        follow_ups: &mut FollowUps<G>,
    ) {
        let step = &mut self.start_step(before);
        let flow = self.end_turn(owner, step, self.queues.last_turn, status, follow_ups);
        let flow = self.after_turns(owner, step, flow);
        self.end_think(owner, flow);
    }

    #[inline(never)]
    fn think_in_full(&mut self, owner: &mut G::Owner<'_>, dt: Nanos) {
        if self.backlog.is_quiet() && self.queues.disabled == SubsystemSet::EMPTY {
            let step = &mut self.start_step(self.clock);
            self.clock = self.clock + dt;
            let flow = self.take_turns(owner, step);
            let flow = self.after_turns(owner, step, flow);
            return self.end_think(owner, flow);
        }
        self.backlog.notify(MindEvent::ThinkStarted { now: (self.clock + dt).0 });
        let step = &mut self.advance_clock(dt);
        let flow = self.run_steps(owner, step);
        self.show_to_observers();
        self.end_think(owner, flow);
    }

    /// Decides whether the next think may take the fast path.
    #[inline(always)]
    fn end_think(&mut self, owner: &mut G::Owner<'_>, flow: Flow) {
        if flow.is_break() && self.has_despawned() {
            self.shut_down(owner);
        }
        let (queues, last) = (&self.queues, self.queues.last_turn);
        self.backlog.set_plain(
            G::TURNS == Turns::One
                && queues.busy() == SubsystemSet::only(last)
                && queues.disabled == SubsystemSet::EMPTY
                && self.backlog.top == Top::Thinkless,
        );
    }

    #[inline(always)]
    fn run_steps(&mut self, owner: &mut G::Owner<'_>, step: &mut Step) -> Flow {
        if self.backlog.may_have_deadlines() {
            self.ring_alarm();
        }
        // Counted first: an event that a hook sends waits for the next think.
        let waiting = self.waiting_events();
        if self.backlog.has_requests() {
            self.apply_requests(owner, step)?;
        }
        if self.backlog.may_have_moved_states() {
            self.state_runner(owner, step).see_to_moved_states()?;
        }
        if self.backlog.may_have_deadlines() {
            self.see_to_deadlines();
        }
        if waiting > 0 {
            self.deliver_events(owner, step, waiting)?;
        }
        self.backlog.update_flags();
        if self.backlog.may_be_stopping() {
            self.see_to_waiting(owner, step, false)?;
        }
        if self.backlog.top != Top::Thinkless && self.stack.wake <= self.clock {
            self.let_state_think(owner, step)?;
        }
        let flow = self.take_turns(owner, step);
        self.after_turns(owner, step, flow)
    }

    /// A turn may have made a task ready for a stop that waits for it.
    #[inline(always)]
    fn after_turns(&mut self, owner: &mut G::Owner<'_>, step: &mut Step, flow: Flow) -> Flow {
        if flow.is_continue() && self.backlog.may_be_stopping() {
            return self.see_to_waiting(owner, step, true);
        }
        flow
    }

    #[cold]
    fn see_to_waiting(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
        is_after_turn: bool,
    ) -> Flow {
        self.state_runner(owner, step).see_to_waiting(is_after_turn)
    }

    /// The last step of a think.
    #[inline(always)]
    fn take_turns(&mut self, owner: &mut G::Owner<'_>, step: &mut Step) -> Flow {
        if G::TURNS == Turns::All {
            for subsystem in SubsystemIndex::all() {
                if self.queues.runnable().has(subsystem) {
                    self.take_turn(owner, step, subsystem).unwrap_or(Continue(()))?;
                }
            }
            return Continue(());
        }
        let mut served = SubsystemSet::EMPTY;
        if self.backlog.may_be_stopping() {
            served = self.serve_stops(owner, step)?;
        }
        let last = self.queues.last_turn;
        for position in self.queues.runnable().without(served).positions_from(last.get() + 1) {
            let subsystem = SubsystemIndex::at(position);
            // The cursor moves first, so that a task which panics has still had its turn.
            self.queues.last_turn = subsystem;
            if let Some(flow) = self.take_turn(owner, step, subsystem) {
                return flow;
            }
        }
        self.queues.last_turn = last;
        Continue(())
    }

    /// Gives a turn to each subsystem that holds a stop up, and says which those are. Their time is limited,
    /// so they must not spend it in waiting for the others.
    #[cold]
    fn serve_stops(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
    ) -> ControlFlow<(), SubsystemSet> {
        let mut served = SubsystemSet::EMPTY;
        for subsystem in SubsystemIndex::all() {
            if self.queues.runnable().has(subsystem) && self.stop_in(subsystem).is_some() {
                served.set(subsystem, true);
                self.take_turn(owner, step, subsystem).unwrap_or(Continue(()))?;
            }
        }
        Continue(served)
    }

    /// The stop that the task at the front of a subsystem is holding up, if it is.
    #[cold]
    fn stop_in(&self, subsystem: SubsystemIndex<G>) -> Option<Stop> {
        let waiting = &self.backlog.extras()?.waiting;
        let stop = waiting.stop_in(subsystem)?;
        // With no state, a push has nothing to park tasks with.
        let is_lost = self.stack.frames.is_empty() && waiting.first_edit(subsystem).is_none();
        Some(if is_lost { Stop::Interrupt } else { stop })
    }

    /// Gives a turn to a busy subsystem. It is `None` if that sleeps, or if a stop waits to replace its next task.
    #[inline(always)]
    pub(super) fn take_turn(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
        subsystem: SubsystemIndex<G>,
    ) -> Option<Flow> {
        let (now, counted) = (self.clock, self.queues.counted(subsystem));
        let stop = if self.backlog.may_be_stopping() { self.stop_in(subsystem) } else { None };
        let TaskMut { run, task } = self.queues.front_task(subsystem);
        if run.wake() > now || stop.is_some() && !run.is_running() {
            return None;
        }
        let (memory, rng, backlog) = (&mut self.memory.0, &mut self.rng, &mut self.backlog);
        let mut cx = TaskContext::new(owner, memory, rng, backlog, subsystem, now);
        if let Some(stop) = stop {
            cx.stopping = TaskMut { run, task }.stop_for_children(&mut cx, stop);
        }
        let status = TaskMut { run, task }.take_turn(&mut cx, counted, None);
        self.queues.set_counted(subsystem, now);
        if cx.needs_no_ending(status) {
            return Some(Continue(()));
        }
        let follow_ups = &mut cx.follow_ups;
        Some(self.end_turn(owner, step, subsystem, status, follow_ups))
    }

    #[inline(never)]
    fn end_turn(
        &mut self,
        owner: &mut G::Owner<'_>,
        step: &mut Step,
        subsystem: SubsystemIndex<G>,
        status: Status,
        follow_ups: &mut FollowUps<G>,
    ) -> Flow {
        let level = self.queues.front_level(subsystem);
        let Some(outcome) = status.outcome() else {
            let mut runner = self.state_runner(owner, step);
            runner.follow_up(subsystem, level, follow_ups)?;
            return runner.unless_despawned();
        };

        // The task leaves its queue first, so a panic cannot leave it there to start again.
        let (mut run, task) = self.queues.pop_front(subsystem);
        let mut finished = FinishedTask { task, subsystem, outcome };
        let (memory, rng, backlog) = (&mut self.memory.0, &mut self.rng, &mut self.backlog);
        let mut cx = TaskContext::new(owner, memory, rng, backlog, subsystem, self.clock);
        cx.backlog.notify(MindEvent::TaskUnlinked { queue: subsystem.get() });
        if follow_ups.is_some() {
            cx.follow_ups = follow_ups.take();
        }
        let was_winding_down =
            TaskMut { run: &mut run, task: &mut finished.task }.finish(&mut cx, outcome);

        let follow_ups = &mut cx.follow_ups;
        let mut runner = self.state_runner(owner, step);
        if was_winding_down {
            runner.cx.make_room_in_front(subsystem, level).fill(finished.task);
            return runner.follow_up(subsystem, level, follow_ups);
        }
        runner.follow_up(subsystem, level, follow_ups)?;
        let level = (!runner.cx.queues.standing.has(subsystem)).then_some(level);
        if runner.cx.backlog.may_be_stopping() {
            runner.cx.apply_edits_after_ending(subsystem);
            if runner.cx.waiting_change().is_some() {
                if runner.tell_meanwhile(level, Meanwhile::TaskFinished(&finished)) {
                    return runner.apply_changes();
                }
                runner.cx.waiting().news.push((level, finished));
                return Continue(());
            }
        }
        runner.tell_of_task(level, &finished)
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
        self.backlog.notify(MindEvent::ThinkStarted { now: self.clock.0 });
        if self.backlog.top == Top::Unstarted {
            self.stack.frames.clear();
        }
        self.backlog.notify(MindEvent::ShuttingDown);
        let step = &mut self.advance_clock(Nanos::ZERO);
        let (mut runner, mut held) = (self.state_runner(owner, step), HeldPanic::default());
        runner.leave_until(0, &mut held);
        runner.clear(runner.cx.queues.busy(), 0, &mut held);
        drop(runner);

        self.backlog.drop_input();
        self.close_orphans();
        held.release();
        self.show_to_observers();
    }

    /// Ends a think or a shut-down. The observers leave the mind while they look at it.
    #[inline]
    fn show_to_observers(&mut self) {
        if self.backlog.is_observed()
            && let Some(mut observers) = self.backlog.take_observers()
        {
            for observer in &mut observers.all {
                observer.after_think(self);
            }
            *self.observers() = observers;
        }
    }

    /// Whether it has no state and no task, as after [`shut_down`](Self::shut_down).
    pub(crate) fn is_shut_down(&self) -> bool {
        self.frames().is_empty() && self.queues.busy() == SubsystemSet::EMPTY
    }

    #[inline(always)]
    fn advance_clock(&mut self, dt: Nanos) -> Step {
        let mut step = self.start_step(self.clock);
        self.clock = self.clock + dt;
        if self.queues.disabled != SubsystemSet::EMPTY || self.backlog.has_requests() {
            self.skip_disabled_time(&mut step);
        }
        step
    }

    /// From here hooks may change anything, and a panic may keep the think from its end.
    #[inline(always)]
    fn start_step(&mut self, before: Moment) -> Step {
        self.backlog.set_plain(false);
        Step {
            before,
            counting: self.queues.busy(),
            woken: SubsystemSet::EMPTY,
            undisturbed: 0,
            changes: 0,
        }
    }

    /// Keeps this step's time out of the next `dt` of disabled subsystems. The host spoke before
    /// that time passed, so what it asked for counts already.
    #[cold]
    fn skip_disabled_time(&mut self, step: &mut Step) {
        let mut disabled = self.queues.disabled;
        for request in self.backlog.get().into_iter().flat_map(|pending| &pending.requests) {
            if let &OrderOf::SetEnabled { subsystem, enabled } = request {
                disabled.set(subsystem, !enabled);
            }
        }
        let period = Period { from: step.before, now: self.clock };
        for subsystem in disabled.iter() {
            let mut counted = step.before;
            if self.queues.busy().has(subsystem) {
                counted = self.queues.counted(subsystem);
                self.queues.front_task(subsystem).skip_disabled(counted, period);
            }
            self.queues.set_counted(subsystem, period.skip(counted));
            step.counting.set(subsystem, true);
        }
    }
}

impl<G: Game> TaskContext<'_, '_, G> {
    /// Whether a turn has left nothing for [`Mind::end_turn`] to do.
    #[inline(always)]
    fn needs_no_ending(&self, status: Status) -> bool {
        status == Status::Running && self.follow_ups.is_none() && !self.backlog.has_despawned()
    }
}

impl<G: Game> StateRunner<'_, '_, G> {
    #[inline(always)]
    fn follow_up(
        &mut self,
        subsystem: SubsystemIndex<G>,
        level: u8,
        follow_ups: &mut FollowUps<G>,
    ) -> Flow {
        self.unless_despawned()?;
        if follow_ups.is_some() {
            self.cx.place_follow_ups(subsystem, level, follow_ups.take());
        }
        Continue(())
    }
}
