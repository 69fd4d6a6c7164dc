//! The life cycle of a task: which hook runs when, and what that does to its times.
//!
//! A queue runs its front task through these functions, and a composite runs a [`BoxedTask`]
//! through the same ones. In each, the phase changes before the hook runs. So a task whose hook
//! panics still gets its `on_finish`, and never gets it twice.

use crate::mind::observer::TaskHook;
use crate::mind::panics::{Caught, HeldPanic, blame};
use crate::mind::store::task_run::{AWAKE, Period, Running, Suspended, TaskRun};
use crate::mind::{BoxedTask, Game, Outcome, Status, StoredTask, TaskContext};
use crate::time::{Moment, Nanos};

impl TaskRun {
    /// Calls `init` or `on_resume` if one is due, and then `perform` unless the task sleeps.
    ///
    /// Its `dt` counts from `counted`, or from its wake if that is later. If it ends, the caller
    /// must [`finish`](Self::finish) it.
    #[inline(always)]
    pub(in crate::mind) fn take_turn<G: Game>(
        &mut self,
        task: &mut StoredTask<G>,
        cx: &mut TaskContext<G>,
        counted: Moment,
    ) -> Status {
        match *self {
            Self::New => self.start(task, cx),
            Self::Suspended(_) => self.resume(task, cx),
            Self::Running(_) => {}
        }
        match self {
            Self::Running(running) if { running.wake } <= cx.now && !cx.backlog.has_despawned() => {
                running.perform(task, cx, counted)
            }
            _ => Status::Running,
        }
    }

    /// [`take_turn`](Self::take_turn), for the fast path, which is inlined into the game's loop.
    #[inline(never)]
    pub(super) fn take_turn_out_of_line<G: Game>(
        &mut self,
        task: &mut StoredTask<G>,
        cx: &mut TaskContext<G>,
        counted: Moment,
    ) -> Status {
        self.take_turn(task, cx, counted)
    }

    /// Starts a task that is new, unless its agent has despawned.
    #[inline(always)]
    pub(in crate::mind) fn start<G: Game>(
        &mut self,
        task: &mut StoredTask<G>,
        cx: &mut TaskContext<G>,
    ) {
        debug_assert!(!self.is_started());
        if !cx.backlog.has_despawned() {
            let running = Running::since(cx.now);
            *self = Self::Running(running);
            *self = Self::Running(running.call(task, cx, TaskHook::Init));
        }
    }

    /// Suspends a task that is running, after its children.
    pub(in crate::mind) fn suspend<G: Game>(
        &mut self,
        task: &mut StoredTask<G>,
        cx: &mut TaskContext<G>,
    ) {
        let (Self::Running(running), now) = (*self, cx.now) else { return };
        // If a hook panics, the sleep is lost. That is safer than sleeping past a child's wake.
        *self = Self::Suspended(Suspended { sleep: Nanos::ZERO, ..running.suspend(now) });
        let mut run = Self::Running(running);
        run.visit_children(task, Period::empty(now), &mut |child, _| child.suspend(cx, true));
        let running = Running { wake: run.wake(), ..running }.call(task, cx, TaskHook::Suspend);
        *self = Self::Suspended(running.suspend(now));
    }

    /// Resumes a task that is suspended, and then the children that were suspended with it.
    pub(in crate::mind) fn resume<G: Game>(
        &mut self,
        task: &mut StoredTask<G>,
        cx: &mut TaskContext<G>,
    ) {
        let (Self::Suspended(suspended), now) = (*self, cx.now) else { return };
        let running = suspended.resume(now);
        *self = Self::Running(Running { wake: AWAKE, ..running });
        let mut run = Self::Running(running.call(task, cx, TaskHook::Resume));
        // A child that its parent had put aside stays so.
        let resume = &mut |child: &mut BoxedTask<G>, _| child.with_parent && child.resume(cx);
        run.visit_children(task, Period::empty(now), resume);
        *self = run;
    }

    /// Lets a running task hear an event, after its children, and says whether it has woken.
    pub(in crate::mind) fn hear<G: Game>(
        &mut self,
        task: &mut StoredTask<G>,
        event: &G::Event,
        dt: Period,
    ) -> bool {
        if !self.is_running() {
            return false;
        }
        let hear = &mut |child: &mut BoxedTask<G>, dt| child.run.hear(&mut child.task, event, dt);
        let child_woke = self.visit_children(task, dt, hear);
        let woke = blame_on_panic(task, |task| task.hear(event));
        if woke {
            self.wake_up(dt);
        }
        woke || child_woke
    }

    /// Calls `visit` on each child, and wakes this task if that moves a child's wake earlier.
    ///
    /// A parent usually copies its child's sleep, so it would otherwise sleep through that child's
    /// turn. `visit` gets the `dt` that the child would be offered, and says whether it has woken.
    fn visit_children<G: Game>(
        &mut self,
        task: &mut StoredTask<G>,
        dt: Period,
        visit: &mut dyn FnMut(&mut BoxedTask<G>, Period) -> bool,
    ) -> bool {
        let offered = dt.after(self.wake());
        let woke = blame_on_panic(task, |task| {
            task.children_mut().iter_mut().fold(false, |woke, child| visit(child, offered) | woke)
        });
        if woke {
            self.wake_up(dt);
        }
        woke
    }

    /// Keeps the time for which its subsystem was `disabled` out of the next `dt` of a task that
    /// has woken since `counted`, and out of those of its children.
    pub(in crate::mind) fn skip_disabled<G: Game>(
        &mut self,
        task: &mut StoredTask<G>,
        counted: Moment,
        disabled: Period,
    ) {
        let wake = self.wake();
        let Self::Running(running) = self else { return };
        if wake > disabled.now {
            return;
        }
        if wake > counted {
            running.wake = disabled.skip(wake);
        }
        for child in task.children_mut() {
            child.run.skip_disabled(&mut child.task, counted.max(wake), disabled);
        }
    }

    /// Ends a task that has started, after interrupting its children.
    #[inline(always)]
    pub(in crate::mind) fn finish<G: Game>(
        &mut self,
        task: &mut StoredTask<G>,
        cx: &mut TaskContext<G>,
        outcome: Outcome,
    ) {
        let running = Running::since(match std::mem::take(self) {
            Self::New => return,
            Self::Running(running) => running.started,
            Self::Suspended(suspended) => cx.now - suspended.elapsed,
        });
        if task.children_mut().is_empty() {
            running.call(task, cx, TaskHook::Finish(outcome));
        } else {
            running.finish_with_children(task, cx, outcome);
        }
    }

    /// Ends a task that has started, and drops the follow-ups that it asks for meanwhile.
    pub(in crate::mind) fn interrupt<G: Game>(
        &mut self,
        task: &mut StoredTask<G>,
        cx: &mut TaskContext<G>,
    ) {
        let asked_before = cx.follow_ups.as_ref().map_or(0, |asked| asked.len());
        self.finish(task, cx, Outcome::Interrupted);
        if let Some(asked) = &mut cx.follow_ups {
            asked.truncate(asked_before);
        }
    }
}

impl Running {
    /// The turn of a task that is running and awake.
    #[inline(always)]
    pub(super) fn perform<G: Game>(
        &mut self,
        task: &mut StoredTask<G>,
        cx: &mut TaskContext<G>,
        counted: Moment,
    ) -> Status {
        let Self { started, wake } = *self;
        debug_assert!(wake <= cx.now);
        (cx.timers.dt_from, cx.timers.started, cx.timers.wake) =
            (counted.max(wake), started, AWAKE);
        // Observers are told outside the virtual call. The fast path has already checked that
        // there are none, so the compiler can drop this check.
        cx.notify_hook(task, TaskHook::Perform);
        let status = blame_on_panic(task, |task| task.perform(cx));
        self.wake = cx.timers.wake;
        status
    }

    /// Calls a hook other than `perform`, and gives back these times as it leaves them.
    #[inline(always)]
    fn call<G: Game>(
        self,
        task: &mut StoredTask<G>,
        cx: &mut TaskContext<G>,
        hook: TaskHook,
    ) -> Self {
        (cx.timers.dt_from, cx.timers.started, cx.timers.wake) = (cx.now, self.started, self.wake);
        cx.notify_hook(task, hook);
        blame_on_panic(task, |task| match hook {
            TaskHook::Init => task.init(cx),
            TaskHook::Suspend => task.on_suspend(cx),
            TaskHook::Resume => task.on_resume(cx),
            TaskHook::Finish(outcome) => task.on_finish(cx, outcome),
            TaskHook::Perform => unreachable!("`perform` has a `dt`, and its own function"),
        });
        Self { wake: cx.timers.wake, ..self }
    }

    /// A composite is dropped once it has finished, so a child's panic must not keep the others, or
    /// the composite itself, from their `on_finish`.
    #[inline(never)]
    fn finish_with_children<G: Game>(
        self,
        task: &mut StoredTask<G>,
        cx: &mut TaskContext<G>,
        outcome: Outcome,
    ) {
        let (mut held, agent) = (HeldPanic::default(), cx.address());
        for child in task.children_mut().iter_mut().filter(|child| child.is_started()) {
            held.catch(agent, || child.interrupt(cx));
        }
        held.catch(agent, || _ = self.call(task, cx, TaskHook::Finish(outcome)));
        blame_on_panic(task, |_| held.release());
    }
}

impl<G: Game> BoxedTask<G> {
    /// Gives a turn to a child that [`Task::children_mut`](crate::Task::children_mut) does not list.
    /// A shut-down could not find it after a panic, so it is then interrupted at once.
    pub(crate) fn perform_unlisted(&mut self, cx: &mut TaskContext<G>) -> Status {
        Caught::catch(|| self.take_turn(cx).0).unwrap_or_else(|first| {
            if let Err(second) = Caught::catch(|| self.interrupt(cx)) {
                second.log_as_later(cx.address());
            }
            first.resume()
        })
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

/// It is dropped only by a panic, so hooks that return pay nothing for it.
struct Suspect<'a, G: Game>(&'a mut StoredTask<G>);

impl<G: Game> Drop for Suspect<'_, G> {
    #[inline(always)]
    fn drop(&mut self) {
        blame(self.0.name());
    }
}
