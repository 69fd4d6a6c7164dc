//! The life cycle of a task: which hook runs when, and what that does to its times.
//!
//! A queue runs its front task through these functions, and a composite runs a [`BoxedTask`]
//! through the same ones. In each, the phase changes before the hook runs. So a task whose hook
//! panics still gets its `on_finish`, and never gets it twice.

use super::stopping::WindingDown;
use crate::mind::context::task::Timers;
use crate::mind::observer::TaskHook;
use crate::mind::panics::{HeldPanic, blame};
use crate::mind::store::task_run::{AWAKE, Period, Running, Suspended, TaskMut, TaskRun};
use crate::mind::{
    BoxedTask, Game, Listening, Outcome, Status, StoredTask, Suspension, TaskContext,
};
use crate::time::{Moment, Nanos};

// The methods that are not inlined take `self` by value, which passes it in two registers.
impl<G: Game> TaskMut<'_, G> {
    /// Calls `init` or `on_resume` if one is due, and then `perform` unless the task sleeps.
    ///
    /// Its `dt` counts from `counted`, or from its wake if that is later. If it ends, the caller must
    /// [`finish`](Self::finish) it.
    ///
    /// A composite's child has a `due`, at which it counts as starting if it is new. A queue's task has none,
    /// and is never late: a save does not hold how long ago it woke.
    #[inline(always)]
    pub(in crate::mind) fn take_turn(
        self,
        cx: &mut TaskContext<G>,
        counted: Moment,
        due: Option<Moment>,
    ) -> Status {
        let Self { run, task } = self;
        match run {
            TaskRun::New => TaskMut { run, task }.start(cx, due.unwrap_or(cx.now)),
            TaskRun::Suspended(_) if task.when_suspended() == Suspension::Fail => {
                return cx.fail("it was suspended");
            }
            TaskRun::Suspended(_) => TaskMut { run, task }.resume(cx),
            TaskRun::Running(_) => {}
        }
        match run {
            TaskRun::Running(running)
                if { running.wake } <= cx.now && !cx.backlog.has_despawned() =>
            {
                running.perform(task, cx, counted, due.is_some())
            }
            _ => Status::Running,
        }
    }

    /// [`take_turn`](Self::take_turn), for the fast path, which is inlined into the game's loop.
    #[inline(never)]
    pub(in crate::mind) fn take_turn_out_of_line(
        self,
        cx: &mut TaskContext<G>,
        counted: Moment,
        due: Option<Moment>,
    ) -> Status {
        self.take_turn(cx, counted, due)
    }

    /// Starts a task that is new, unless its agent has despawned.
    #[inline(always)]
    pub(in crate::mind) fn start(mut self, cx: &mut TaskContext<G>, due: Moment) {
        debug_assert!(!self.run.is_started());
        if !cx.backlog.has_despawned() {
            // One that starts late is as if it had slept until then, so what follows it is as late.
            let running =
                Running { holder: 0, started: due, wake: if due < cx.now { due } else { AWAKE } };
            *self.run = TaskRun::Running(running);
            *self.run = TaskRun::Running(self.call(running, cx, TaskHook::Init));
        }
    }

    /// Suspends a task that is running, after its children.
    pub(in crate::mind) fn suspend(mut self, cx: &mut TaskContext<G>) {
        let (TaskRun::Running(running), now) = (*self.run, cx.now) else { return };
        if self.task.listening() == Listening::Always {
            cx.backlog.set_suspended_listeners(true);
        }
        // If a hook panics, the sleep is lost. That is safer than sleeping past a child's wake.
        *self.run = TaskRun::Suspended(Suspended { sleep: Nanos::ZERO, ..running.suspend(now) });
        if running.holder != 0 {
            cx.suspend_claim(running.holder, true);
        }
        let mut run = TaskRun::Running(running);
        let outer = cx.lend(self.task.target());
        let parent = TaskMut { run: &mut run, task: self.task };
        parent.visit_children(Period::empty(now), &mut |child, _| child.suspend(cx, true));
        cx.targets = outer;
        let running = self.call(Running { wake: run.wake(), ..running }, cx, TaskHook::Suspend);
        *self.run = TaskRun::Suspended(running.suspend(now));
        match self.task.when_suspended() {
            Suspension::Resume => {}
            Suspension::Restart => self.interrupt(cx),
            Suspension::Fail => self.run.wake_up(Period::empty(now)),
        }
    }

    /// Resumes a task that is suspended, and then the children that were suspended with it.
    pub(in crate::mind) fn resume(mut self, cx: &mut TaskContext<G>) {
        let (TaskRun::Suspended(suspended), now) = (*self.run, cx.now) else { return };
        if self.task.when_suspended() == Suspension::Fail {
            // It stays suspended until its turn, in which it can fail.
            return;
        }
        let running = suspended.resume(now);
        *self.run = TaskRun::Running(Running { wake: AWAKE, ..running });
        let mut has_given_up = false;
        if running.holder != 0 {
            let was_waiting = cx.is_claim_waiting(running.holder);
            cx.suspend_claim(running.holder, false);
            has_given_up = !was_waiting && cx.is_claim_waiting(running.holder);
        }
        let mut run = TaskRun::Running(self.call(running, cx, TaskHook::Resume));
        let outer = cx.lend(self.task.target());
        // A child that its parent had put aside stays so. So do all, until their parent has its reservation back.
        let resume = &mut |child: &mut BoxedTask<G>, _| {
            child.with_parent && !has_given_up && child.resume(cx)
        };
        TaskMut { run: &mut run, task: self.task }.visit_children(Period::empty(now), resume);
        cx.targets = outer;
        *self.run = run;
    }

    /// Lets a task hear an event, after its children, and says whether it has woken.
    pub(in crate::mind) fn hear(self, event: &G::Event, dt: Period) -> bool {
        let Self { run, task } = self;
        if !run.is_started() {
            return false;
        }
        let hear = &mut |child: &mut BoxedTask<G>, dt| child.task_mut().hear(event, dt);
        let child_woke = TaskMut { run, task }.visit_children(dt, hear);
        let hears = run.is_running() || task.listening() == Listening::Always;
        let woke = hears && blame_on_panic(task, |task| task.hear(event));
        if woke {
            run.wake_up(dt);
        }
        woke || child_woke
    }

    /// When the first timer within it runs out. A wait that has heard its event counts as one that has.
    /// It is `None` if it has not started.
    pub(in crate::mind) fn deadline(self) -> Option<Moment> {
        let TaskRun::Running(Running { started, wake, .. }) = *self.run else { return None };
        let has_heard = wake == AWAKE
            && self.task.children_mut().is_empty()
            && self.task.listening() != Listening::No;
        let mut first = match wake {
            _ if has_heard => Moment::START,
            AWAKE => Moment::NEVER,
            wake => wake,
        };
        if let Some(composed) = self.task.composed()
            && let Some(elapsed) = composed.deadline()
        {
            first = first.min(started + elapsed);
        }
        for child in self.task.children_mut() {
            first = first.min(child.deadline().unwrap_or(Moment::NEVER));
        }
        Some(first)
    }

    /// Whether `event` would wake a wait within it. It asks a copy, so nothing changes.
    pub(in crate::mind) fn would_hear(self, event: &G::Event, now: Moment) -> bool {
        if !self.run.is_running() {
            return false;
        }
        if self.task.children_mut().is_empty() {
            let is_waiting = self.run.wake() > now && self.task.listening() != Listening::No;
            return is_waiting && self.task.clone().hear(event);
        }
        self.task.children_mut().iter_mut().any(|child| child.task_mut().would_hear(event, now))
    }

    /// Calls `visit` on each child, and wakes this task if that moves a child's wake earlier.
    ///
    /// A parent usually copies its child's sleep, so it would otherwise sleep through that child's
    /// turn. `visit` gets the `dt` that the child would be offered, and says whether it has woken.
    pub(in crate::mind) fn visit_children(
        self,
        dt: Period,
        visit: &mut dyn FnMut(&mut BoxedTask<G>, Period) -> bool,
    ) -> bool {
        let offered = dt.after(self.run.wake());
        let woke = blame_on_panic(self.task, |task| {
            task.children_mut().iter_mut().fold(false, |woke, child| visit(child, offered) | woke)
        });
        if woke {
            self.run.wake_up(dt);
        }
        woke
    }

    /// Keeps the time for which its subsystem was `disabled` out of the next `dt` of a task that
    /// has woken since `counted`, and out of those of its children.
    pub(in crate::mind) fn skip_disabled(self, counted: Moment, disabled: Period) {
        let wake = self.run.wake();
        let TaskRun::Running(running) = self.run else { return };
        if wake > disabled.now {
            return;
        }
        if wake > counted {
            running.wake = disabled.skip(wake);
        }
        for child in self.task.children_mut() {
            child.task_mut().skip_disabled(counted.max(wake), disabled);
        }
    }

    /// Ends a task that has started, after interrupting its children.
    ///
    /// It says whether that was only winding another down. The other is then back in its place, as new.
    #[inline(always)]
    pub(in crate::mind) fn finish(mut self, cx: &mut TaskContext<G>, outcome: Outcome) -> bool {
        let running = match std::mem::take(self.run) {
            TaskRun::New => return false,
            TaskRun::Running(running) => Running { wake: AWAKE, ..running },
            TaskRun::Suspended(suspended) => Running { wake: AWAKE, ..suspended.resume(cx.now) },
        };
        if !self.task.children_mut().is_empty() {
            return self.finish_with_children(running, cx, outcome);
        }
        self.call_on_finish(running, cx, outcome);
        false
    }

    #[inline(always)]
    fn call_on_finish(&mut self, running: Running, cx: &mut TaskContext<G>, outcome: Outcome) {
        // Made first, so that a panic in the hook cannot leave a request or a claim open.
        let closing = Closes(cx, outcome);
        self.call(running, closing.0, TaskHook::Finish(outcome));
    }

    /// A composite is dropped once it has finished, so a child's panic must not keep the others, or
    /// the composite itself, from their `on_finish`.
    #[inline(never)]
    fn finish_with_children(
        mut self,
        running: Running,
        cx: &mut TaskContext<G>,
        outcome: Outcome,
    ) -> bool {
        let (mut held, agent) = (HeldPanic::default(), cx.address());
        let outer = cx.lend(self.task.target());
        for child in self.task.children_mut().iter_mut().filter(|child| child.is_started()) {
            held.catch(agent, || child.interrupt(cx));
        }
        cx.targets = outer;
        held.catch(agent, || self.call_on_finish(running, cx, outcome));
        let was_winding_down = WindingDown::unwrap(self.task);
        blame_on_panic(self.task, |_| held.release());
        was_winding_down
    }

    /// Ends a task that has started, and drops the follow-ups that it asks for meanwhile.
    pub(in crate::mind) fn interrupt(self, cx: &mut TaskContext<G>) {
        let asked_before = cx.follow_ups.as_ref().map_or(0, |asked| asked.len());
        // A clean-up may start tasks, even within a task that waits to be stopped.
        let stopping = cx.stopping.take();
        self.finish(cx, Outcome::Interrupted);
        cx.stopping = stopping;
        if let Some(asked) = &mut cx.follow_ups {
            asked.truncate(asked_before);
        }
    }

    /// Calls a hook other than `perform`, and gives back `times` as it leaves them.
    #[inline(always)]
    fn call(&mut self, times: Running, cx: &mut TaskContext<G>, hook: TaskHook) -> Running {
        let due = if matches!(hook, TaskHook::Init) { times.started } else { cx.now };
        cx.timers = Timers {
            dt_from: cx.now,
            due,
            started: times.started,
            wake: times.wake,
            holder: times.holder,
        };
        cx.notify_hook(self.task, hook);
        let keep = |holder| self.run.set_holder(holder);
        call_hook(self.task, cx, keep, |task, cx| match hook {
            TaskHook::Init => task.init(cx),
            TaskHook::Suspend => task.on_suspend(cx),
            TaskHook::Resume => task.on_resume(cx),
            TaskHook::Finish(outcome) => task.on_finish(cx, outcome),
            TaskHook::Perform => unreachable!("`perform` has a `dt`, and its own function"),
        });
        // A task that is forced before it starts or resumes must not sleep through that.
        #[cfg(feature = "live")]
        if cx.is_observed() && cx.is_forced(self.task) {
            cx.timers.wake = AWAKE;
        }
        Running { wake: cx.timers.wake, holder: cx.timers.holder, ..times }
    }
}

impl Running {
    /// The turn of a task that is running and awake.
    #[inline(always)]
    pub(in crate::mind) fn perform<G: Game>(
        &mut self,
        task: &mut StoredTask<G>,
        cx: &mut TaskContext<G>,
        counted: Moment,
        is_child: bool,
    ) -> Status {
        let Self { holder, started, wake } = *self;
        debug_assert!(wake <= cx.now);
        let dt_from = counted.max(wake);
        cx.timers = Timers {
            dt_from,
            due: if is_child && wake != AWAKE { dt_from } else { cx.now },
            started,
            wake: AWAKE,
            holder,
        };
        #[cfg(feature = "live")]
        if cx.is_observed()
            && let Some(status) = cx.take_forced(task)
        {
            return status;
        }
        if cx.backlog.may_have_barred_tasks()
            && let Some(status) = cx.bar()
        {
            self.wake = cx.timers.wake;
            return status;
        }
        // Observers are told outside the virtual call. The fast path has already checked that
        // there are none, so the compiler can drop this check.
        cx.notify_hook(task, TaskHook::Perform);
        let status =
            call_hook(task, cx, |holder| self.holder = holder, |task, cx| task.perform(cx));
        (self.wake, self.holder) = (cx.timers.wake, cx.timers.holder);
        status
    }
}

/// Calls a hook that may open or close the task's request or claim. If it panics, `keep` gets the holder number as the
/// hook has left it, since the old one may go to another task.
#[inline(always)]
pub(super) fn call_hook<G: Game, T>(
    task: &mut StoredTask<G>,
    cx: &mut TaskContext<G>,
    keep: impl FnMut(u8),
    hook: impl FnOnce(&mut StoredTask<G>, &mut TaskContext<G>) -> T,
) -> T {
    let guard = KeepsHolder(cx, keep);
    let result = blame_on_panic(task, |task| hook(task, guard.0));
    std::mem::forget(guard);
    result
}

/// It is dropped only by a panic, so hooks that return pay nothing for it.
struct KeepsHolder<'c, 'a, 'o, G: Game, F: FnMut(u8)>(&'c mut TaskContext<'a, 'o, G>, F);

impl<G: Game, F: FnMut(u8)> Drop for KeepsHolder<'_, '_, '_, G, F> {
    #[inline(always)]
    fn drop(&mut self) {
        self.1(self.0.timers.holder);
    }
}

/// Runs `work`, and names the task as the culprit of a panic that unwinds out of it.
#[inline(always)]
fn blame_on_panic<G: Game, T>(
    task: &mut StoredTask<G>,
    work: impl FnOnce(&mut StoredTask<G>) -> T,
) -> T {
    let suspect = Suspect(task);
    let result = work(suspect.0);
    std::mem::forget(suspect);
    result
}

/// Closes the request and the claim of a task that is ending.
struct Closes<'c, 'a, 'o, G: Game>(&'c mut TaskContext<'a, 'o, G>, Outcome);

impl<G: Game> Drop for Closes<'_, '_, '_, G> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.0.timers.holder != 0 {
            self.0.close_claim(matches!(self.1, Outcome::Done));
            self.0.close_request();
        }
    }
}

/// It is dropped only by a panic, so hooks that return pay nothing for it.
struct Suspect<'a, G: Game>(&'a mut StoredTask<G>);

impl<G: Game> Drop for Suspect<'_, G> {
    #[inline(always)]
    fn drop(&mut self) {
        blame(self.0.name());
    }
}
