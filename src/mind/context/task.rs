//! What a task can see and do.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use smallvec::SmallVec;

use crate::generator::Generator;
use crate::mind::erased::ErasedTask;
use crate::mind::observe::event::{MindEvent, TaskHook};
use crate::mind::store::backlog::{Backlog, Placement};
use crate::mind::{Address, Game, Lane, Outcome, RegisteredTask, StoredTask, Subsystem};
use crate::time::Nanos;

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
    pub(in crate::mind) address: Address,
    pub(in crate::mind) lane: Lane<G>,
    pub(in crate::mind) now: Nanos,
    pub(in crate::mind) timers: Timers,
    /// Atomic only so that the context stays `Sync`.
    pub(in crate::mind) dt_was_read: AtomicBool,
    /// They wait for the end of the turn, because the task is borrowed from the queue.
    pub(in crate::mind) follow_ups: FollowUps<G>,
}

/// An option, so that the usual turn, which has none, neither sets up nor drops a list.
pub(in crate::mind) type FollowUps<G> = Option<SmallVec<[(Placement, StoredTask<G>); 2]>>;

/// The times that are one task's own. A composite's children each have theirs.
#[derive(Clone, Copy)]
pub(in crate::mind) struct Timers {
    pub(in crate::mind) dt: Nanos,
    /// When it would have started, had it never been suspended.
    pub(in crate::mind) started: Nanos,
    /// It sleeps while this is later than now.
    pub(in crate::mind) wake: Nanos,
}

impl Timers {
    #[inline]
    pub(in crate::mind) fn since(started: Nanos) -> Self {
        Self { dt: Nanos::ZERO, started, wake: Nanos::ZERO }
    }

    pub(in crate::mind) fn resumed(now: Nanos, elapsed: Nanos, sleep: Nanos) -> Self {
        Self { wake: now + sleep, ..Self::since(now - elapsed) }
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
        if self.timers.dt > Nanos::ZERO {
            self.dt_was_read.store(true, Ordering::Relaxed);
        }
        self.timers.dt.into()
    }

    /// The mind's clock.
    #[inline]
    pub fn now(&self) -> Duration {
        self.now.into()
    }

    /// The time since this task's `init`, less the time that it was suspended.
    #[inline]
    pub fn elapsed(&self) -> Duration {
        (self.now - self.timers.started).into()
    }

    /// Takes no turn until `time` has passed on the mind's clock. A later call replaces this one.
    ///
    /// Called in `init` or `on_resume`, it puts off that turn's `perform` too. The count stands
    /// still from `on_suspend` to `on_resume`.
    #[inline]
    pub fn sleep(&mut self, time: Duration) {
        self.timers.wake = self.now + time.into();
    }

    /// The subsystem that this task runs in.
    pub fn subsystem(&self) -> Subsystem {
        self.lane.subsystem()
    }

    /// Adds a task to the back of this subsystem's queue when the turn ends.
    ///
    /// It is dropped if this task is being interrupted.
    pub fn queue_task(&mut self, task: impl RegisteredTask<G>) {
        self.follow_ups.get_or_insert_default().push((Placement::Queue, StoredTask::new(task)));
    }

    /// Puts a task at the front of this subsystem's queue when the turn ends. This task is then
    /// suspended, unless it has finished.
    ///
    /// It is dropped if this task is being interrupted.
    pub fn push_task(&mut self, task: impl RegisteredTask<G>) {
        self.follow_ups.get_or_insert_default().push((Placement::Push, StoredTask::new(task)));
    }

    /// Sends an event to this agent's own mind, for its next think.
    pub fn send(&mut self, event: G::Event) {
        self.backlog.send(self.address, event);
    }

    /// This agent's address.
    pub fn address(&self) -> Address {
        self.address
    }

    /// Leaves an event for another agent in the outbox, for the host to collect.
    pub fn mail(&mut self, to: impl Into<Address>, event: G::Event) {
        self.mail_after(to, Duration::ZERO, event);
    }

    /// Like [`mail`](Self::mail), for delivery once `delay` has passed on the host's clock.
    pub fn mail_after(&mut self, to: impl Into<Address>, delay: Duration, event: G::Event) {
        self.backlog.mail(self.address, to.into(), delay.into(), event);
    }

    /// Ends this agent. When the hook returns, the think stops and the mind shuts down, so no
    /// waiting task starts. A [`Crowd`](crate::Crowd) then removes it, and any other host can
    /// ask [`Mind::has_despawned`](crate::Mind::has_despawned).
    pub fn despawn(&mut self) {
        self.backlog.open().despawned = true;
        self.backlog.notify(MindEvent::DespawnedByTask);
    }

    pub(crate) fn is_observed(&self) -> bool {
        self.backlog.is_observed()
    }

    /// Lets a ready-made task tell the observers why it does something.
    pub(crate) fn note(&mut self, who: &'static str, text: &dyn fmt::Display) {
        self.backlog.notify(MindEvent::Note { who, text });
    }

    /// Tells the observers that a task's hook is about to run.
    #[inline]
    pub(in crate::mind) fn notify_hook(&mut self, task: &dyn ErasedTask<G>, hook: TaskHook) {
        if self.backlog.is_observed() {
            self.describe_hook(task, hook);
        }
    }

    #[cold]
    #[inline(never)]
    fn describe_hook(&mut self, task: &dyn ErasedTask<G>, hook: TaskHook) {
        let (subsystem, started) = (self.lane.name(), self.timers.started);
        let (task, fields) = (task.name(), task.contents().payload);
        self.backlog.notify(MindEvent::TaskHook { subsystem, task, fields, started, hook });
    }

    pub(in crate::mind) fn is_despawning(&self) -> bool {
        self.backlog.has_despawned()
    }

    /// How long ago the mind's cooldown `name` last started, if it ever has.
    pub(crate) fn since_cooldown(&self, name: &str) -> Option<Duration> {
        Some((self.now - *self.backlog.get()?.cooldowns.get(name)?).into())
    }

    pub(crate) fn start_cooldown(&mut self, name: &str) {
        let cooldowns = &mut self.backlog.open().cooldowns;
        match cooldowns.get_mut(name) {
            Some(started) => *started = self.now,
            None => _ = cooldowns.insert(name.to_owned(), self.now),
        }
    }

    /// A number for a child that starts or resumes. Only observers read it.
    #[inline]
    pub(in crate::mind) fn new_tag(&mut self) -> u32 {
        self.backlog.get_mut().map_or(0, |pending| pending.observers.new_tag())
    }

    /// Calls `hook` with a child's timers, and gives back when the child is to wake.
    pub(in crate::mind) fn as_child<T>(
        &mut self,
        tag: u32,
        timers: Timers,
        hook: impl FnOnce(&mut Self) -> T,
    ) -> (T, Nanos) {
        let own = std::mem::replace(&mut self.timers, timers);
        self.backlog.notify(MindEvent::ChildEntered { tag });
        let result = hook(InChild(self).0);
        (result, std::mem::replace(&mut self.timers, own).wake)
    }

    /// Ends `task`, and drops the follow-ups that it asks for meanwhile.
    #[inline]
    pub(in crate::mind) fn interrupt(&mut self, task: &mut dyn ErasedTask<G>) {
        let asked_before = self.follow_ups.as_ref().map_or(0, SmallVec::len);
        task.finish(self, Outcome::Interrupted);
        if let Some(follow_ups) = &mut self.follow_ups {
            follow_ups.truncate(asked_before);
        }
    }
}

/// Tells the observers when a child's hook is over, even if it has panicked.
struct InChild<'c, 'a, 'o, G: Game>(&'c mut TaskContext<'a, 'o, G>);

impl<G: Game> Drop for InChild<'_, '_, '_, G> {
    #[inline]
    fn drop(&mut self) {
        self.0.backlog.notify(MindEvent::ChildLeft);
    }
}

impl<G: Game> fmt::Debug for TaskContext<'_, '_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TaskContext")
            .field("address", &self.address)
            .field("subsystem", &self.subsystem())
            .field("now", &self.now())
            .finish_non_exhaustive()
    }
}
