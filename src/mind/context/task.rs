//! What a task can see and do.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use smallvec::SmallVec;

use crate::generator::Generator;
use crate::mind::observer::MindEvent;
use crate::mind::store::backlog::Backlog;
use crate::mind::store::ledger::Ledger;
use crate::mind::store::order::Placement;
use crate::mind::store::task_run::wake_after;
use crate::mind::store::ties::NamedTarget;
use crate::mind::{
    Address, Game, NO_SCOPE, RegisteredTask, ScopeId, Stop, StoredTask, Subsystem, SubsystemIndex,
};
use crate::time::Moment;

/// What a task can see and do in its hooks.
///
/// It cannot change state or touch another subsystem. To ask for that, finish, or
/// [`send`](Self::send) an event.
pub struct TaskContext<'a, 'o, G: Game> {
    /// What the host lent for this think.
    pub owner: &'a mut G::Owner<'o>,
    /// What this agent's states and tasks share.
    pub memory: &'a mut G::Memory,
    /// This agent's own generator, which is saved with it.
    pub rng: &'a mut Generator,
    pub(in crate::mind) backlog: &'a mut Backlog<G>,
    pub(in crate::mind) subsystem: SubsystemIndex<G>,
    pub(in crate::mind) now: Moment,
    pub(in crate::mind) timers: Timers,
    /// Atomic only so that the context stays `Sync`.
    pub(in crate::mind) dt_was_read: AtomicBool,
    /// See [`may_catch_up`](Self::may_catch_up).
    pub(super) caught_up: u16,
    /// How many named trees this hook runs within.
    pub(crate) open_trees: u8,
    /// The stop that waits for this task. Until it comes, no new task may start within this one.
    pub(crate) stopping: Option<Stop>,
    /// Where a name in this task is looked up.
    pub(crate) scope: ScopeId,
    /// How many tasks with a target this hook runs within.
    pub(crate) targets: u8,
    /// They wait for the end of the turn, because the task is borrowed from the queue.
    pub(in crate::mind) follow_ups: FollowUps<G>,
}

/// An option, so that the usual turn, which has none, neither sets up nor drops a list.
pub(in crate::mind) type FollowUps<G> = Option<SmallVec<[(Placement, StoredTask<G>); 2]>>;

/// The times of the task whose hook is running. A composite's children each have theirs.
#[derive(Clone, Copy, Default)]
pub(in crate::mind) struct Timers {
    /// Its `dt` lasts from then until now.
    pub(in crate::mind) dt_from: Moment,
    /// See [`Clock::due`](super::clock::Clock::due).
    pub(in crate::mind) due: Moment,
    pub(in crate::mind) started: Moment,
    pub(in crate::mind) wake: Moment,
    /// See `Running::holder`.
    pub(in crate::mind) holder: u8,
}

impl<'a, 'o, G: Game> TaskContext<'a, 'o, G> {
    /// The timers are set just before each hook.
    #[inline(always)]
    pub(in crate::mind) fn new(
        owner: &'a mut G::Owner<'o>,
        memory: &'a mut G::Memory,
        rng: &'a mut Generator,
        backlog: &'a mut Backlog<G>,
        subsystem: SubsystemIndex<G>,
        now: Moment,
    ) -> Self {
        let (timers, dt_was_read) = (Timers::default(), false.into());
        Self {
            owner,
            memory,
            rng,
            backlog,
            subsystem,
            now,
            timers,
            dt_was_read,
            caught_up: 0,
            open_trees: 0,
            stopping: None,
            scope: NO_SCOPE,
            targets: 0,
            follow_ups: None,
        }
    }
}

impl<G: Game> TaskContext<'_, '_, G> {
    /// In `perform`, the time since this subsystem's last turn, or since it was last empty at the
    /// end of a think. Time asleep or disabled is left out. In other hooks it is zero.
    ///
    /// Use it for motion: an agent then covers the same ground however many subsystems are busy.
    /// For timers, use [`sleep`](Self::sleep).
    #[inline]
    pub fn dt(&self) -> Duration {
        if self.timers.dt_from < self.now {
            self.dt_was_read.store(true, Ordering::Relaxed);
        }
        (self.now - self.timers.dt_from).into()
    }

    /// The mind's clock.
    #[inline]
    pub fn now(&self) -> Duration {
        self.now.0.into()
    }

    /// The time since this task started, less the time that it was suspended.
    ///
    /// In a tree, a task that follows a timer starts when that ran out, which may be before its `init`.
    #[inline]
    pub fn elapsed(&self) -> Duration {
        (self.now - self.timers.started).into()
    }

    /// Takes no turn until `time` has passed on the mind's clock. A later call replaces this one.
    ///
    /// Called in `init` or `on_resume`, it puts off that turn's `perform` too. The count stands
    /// still from `on_suspend` to `on_resume`.
    ///
    /// In a tree, [`sleep_until_elapsed`](Self::sleep_until_elapsed) keeps a timer alike at any think rate.
    #[inline]
    pub fn sleep(&mut self, time: Duration) {
        self.timers.wake = wake_after(self.now, time.into());
    }

    /// Like [`sleep`](Self::sleep), until its [`elapsed`](Self::elapsed) time is `time`.
    ///
    /// A timer that is set this way keeps its rate in a loop, however seldom the agent thinks.
    #[inline]
    pub fn sleep_until_elapsed(&mut self, time: Duration) {
        let wake = self.timers.started + time.into();
        // A wake in the past tells the step after this one how late it is.
        self.timers.wake =
            if self.timers.started < self.now { wake } else { wake_after(self.now, time.into()) };
    }

    /// Cuts short the sleep that this hook has asked for.
    #[inline]
    pub(crate) fn sleep_at_most(&mut self, time: Duration) {
        self.timers.wake = self.timers.wake.min(wake_after(self.now, time.into()));
    }

    /// The subsystem that this task runs in.
    pub fn subsystem(&self) -> Subsystem {
        self.subsystem.subsystem()
    }

    /// Adds a task to the back of this subsystem's queue when the turn ends.
    ///
    /// It is dropped if this task is being interrupted.
    pub fn queue_task(&mut self, task: impl RegisteredTask<G>) {
        self.follow_ups.get_or_insert_default().push((Placement::Queue, StoredTask::new(task)));
    }

    /// Puts a task at the front of this subsystem's queue when the turn ends. This task is then
    /// suspended, unless it has finished. In a composite, the push waits until the whole of that
    /// [allows it](crate::Task::when_to_stop).
    ///
    /// It is dropped if this task is being interrupted.
    pub fn push_task(&mut self, task: impl RegisteredTask<G>) {
        self.follow_ups.get_or_insert_default().push((Placement::Push, StoredTask::new(task)));
    }

    /// Sends an event to this agent's own mind, for its next think.
    pub fn send(&mut self, event: G::Event) {
        self.backlog.send(event);
    }

    /// This agent's address.
    pub fn address(&self) -> Address {
        self.backlog.address
    }

    /// Leaves an event for another agent in the outbox, for the host to collect.
    pub fn mail(&mut self, to: impl Into<Address>, event: G::Event) {
        self.mail_after(to, Duration::ZERO, event);
    }

    /// Like [`mail`](Self::mail), for delivery once `delay` has passed on the host's clock.
    pub fn mail_after(&mut self, to: impl Into<Address>, delay: Duration, event: G::Event) {
        self.backlog.mail(to.into(), delay.into(), event);
    }

    /// Ends this agent. When the hook returns, the think stops and the mind shuts down, so no
    /// waiting task starts. A [`Crowd`](crate::Crowd) then removes it, and any other host can
    /// ask [`Mind::has_despawned`](crate::Mind::has_despawned).
    pub fn despawn(&mut self) {
        self.backlog.despawn();
        self.backlog.notify(MindEvent::DespawnedByTask);
    }

    #[inline]
    pub(in crate::mind) fn has_despawned(&self) -> bool {
        self.backlog.has_despawned()
    }

    /// The target of the innermost [`Choose`](crate::behaviour::Choose) round this task whose source lists `T`s.
    /// Within a [`Meet`](crate::behaviour::Meet), the partner is a target of the type [`Address`].
    ///
    /// It is `None` if nothing round this task has a target of the type `T`.
    pub fn target<T: 'static>(&self) -> Option<&T> {
        self.ledger().targets(self.targets).find_map(|it| it.value.as_any().downcast_ref())
    }

    /// Shows `target` to the hooks that run from here, until `targets` is set back to what this gives.
    pub(crate) fn lend(&mut self, target: Option<NamedTarget>) -> u8 {
        let outer = self.targets;
        if let Some(target) = target {
            self.targets = self.ledger_mut().ties_mut().lend(outer, target);
        }
        outer
    }

    /// Ends the agent's [`Cooldown`](crate::behaviour::Cooldown) that is called `name`.
    pub fn clear_cooldown(&mut self, name: &str) {
        self.ledger_mut().clear_cooldown(name);
    }

    #[inline]
    pub(crate) fn ledger(&self) -> &Ledger {
        self.backlog.ledger()
    }

    pub(crate) fn ledger_mut(&mut self) -> &mut Ledger {
        self.backlog.ledger_mut()
    }
}

impl<G: Game> fmt::Debug for TaskContext<'_, '_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TaskContext")
            .field("address", &self.address())
            .field("subsystem", &self.subsystem())
            .field("now", &self.now())
            .finish_non_exhaustive()
    }
}
