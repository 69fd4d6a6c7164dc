//! A task of any type as a value, and its life cycle as the child of a composite.

use std::fmt;
use std::time::Duration;

use serde::Deserializer;

use super::context::clock::Clock;
use super::context::task::Timers;
use super::erased::Composed;
use super::panics::HeldPanic;
use super::store::task_run::{Period, TaskMut, TaskRun};
use super::{
    Game, Listening, MindEvent, Outcome, RegisteredTask, Status, Stop, StopWhen, StoredTask, Task,
    TaskContext,
};
use crate::save::Record;
use crate::save::record::DynRecord;
use crate::time::Moment;

/// A task of any registered type. It can be cloned, saved, handed to a mind, or run as the child
/// of a composite.
///
/// As a child it keeps its own life cycle. Each [`perform`](Task::perform) is a whole turn: `init`
/// or `on_resume` if due, `perform` unless it sleeps, and `on_finish` if it ends. The parent lists
/// it in [`Task::children_mut`], and the mind does the rest.
///
/// ```
/// use npc_mind::{BoxedTask, prelude::*};
/// # use serde::{Deserialize, Serialize};
/// # struct Castle;
/// # impl Game for Castle { type Owner<'a> = (); type Memory = (); type Event = (); }
///
/// /// Runs both, and ends with whichever ends first. The other is interrupted.
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Race([BoxedTask<Castle>; 2]);
/// register_task!(Castle, Race);
///
/// impl Task<Castle> for Race {
///     fn perform(&mut self, cx: &mut TaskContext<Castle>) -> Status {
///         let mut turns = self.0.iter_mut().map(|child| child.perform(cx));
///         turns.find(|&status| status != Status::Running).unwrap_or(Status::Running)
///     }
///
///     fn children_mut(&mut self) -> &mut [BoxedTask<Castle>] {
///         &mut self.0
///     }
/// }
/// ```
pub struct BoxedTask<G: Game> {
    pub(super) task: StoredTask<G>,
    pub(super) run: TaskRun,
    /// While it is suspended: whether that came with its parent's suspension, and so ends with it.
    pub(super) with_parent: bool,
    /// While it is running: what observers tell it from its siblings by.
    pub(super) tag: u32,
}

impl<G: Game> BoxedTask<G> {
    /// Boxes `task`, which has not started.
    pub fn new(task: impl RegisteredTask<G>) -> Self {
        Self::unstarted(StoredTask::new(task))
    }

    #[inline]
    pub(crate) fn unstarted(task: StoredTask<G>) -> Self {
        Self { task, run: TaskRun::New, with_parent: false, tag: 0 }
    }

    #[inline(always)]
    pub(super) fn task_mut(&mut self) -> TaskMut<'_, G> {
        TaskMut { run: &mut self.run, task: &mut self.task }
    }

    #[inline]
    pub(super) fn unbox(self) -> StoredTask<G> {
        if self.is_started() {
            log::warn!(
                "the boxed task `{}` has started, and will start again without `on_finish`; \
                 interrupt it before handing it on",
                self.name(),
            );
        }
        self.task
    }

    /// Builds the task registered as `name` from its fields, in any serde format.
    ///
    /// ```
    /// # use npc_mind::{BoxedTask, prelude::*};
    /// # struct Castle;
    /// # impl Game for Castle { type Owner<'a> = (); type Memory = (); type Event = (); }
    /// let fields = serde_json::json!({ "time": { "secs": 2, "nanos": 0 } });
    /// let task = BoxedTask::<Castle>::from_name("npc_mind::Wait", fields)?;
    /// assert!(task.get::<npc_mind::behaviour::Wait>().is_some());
    /// # Ok::<(), serde_json::Error>(())
    /// ```
    pub fn from_name<'de, D: Deserializer<'de>>(name: &str, fields: D) -> Result<Self, D::Error> {
        StoredTask::build(name, fields).map(Self::unstarted)
    }

    /// Its registered name.
    pub fn name(&self) -> &'static str {
        self.task.name()
    }

    /// The task, if it is a `T`.
    pub fn get<T: Task<G>>(&self) -> Option<&T> {
        self.task.as_any().downcast_ref()
    }

    /// The task to change, if it is a `T`.
    pub fn get_mut<T: Task<G>>(&mut self) -> Option<&mut T> {
        self.task.as_any_mut().downcast_mut()
    }

    /// Whether it has had `init` and not yet `on_finish`. Once it has ended, another `perform`
    /// starts it again, with its fields as it left them.
    pub fn is_started(&self) -> bool {
        self.run.is_started()
    }

    /// What its task gives as [`Task::children_mut`].
    pub(crate) fn listed_children(&mut self) -> &mut [Self] {
        self.task.children_mut()
    }

    pub(crate) fn composed(&self) -> Option<&dyn Composed<G>> {
        self.task.composed()
    }

    /// Its fields, as it saves them.
    #[cfg(feature = "data")]
    pub(crate) fn fields(&self) -> &dyn crate::save::Payload {
        self.task.contents().payload
    }

    pub(crate) fn as_record(&self) -> &dyn DynRecord {
        &self.task
    }

    pub(crate) fn wake(&mut self, now: Moment) {
        self.run.wake_up(Period::empty(now));
    }

    /// Ends the sleep of each running child that is a `T`, and its own with them.
    pub(crate) fn wake_children<T: Task<G>>(&mut self, now: Moment) {
        self.task_mut().visit_children(Period::empty(now), &mut |child, dt| {
            let is_it = child.run.is_running() && child.get::<T>().is_some();
            if is_it {
                child.run.wake_up(dt);
            }
            is_it
        });
    }

    /// Whether it or any task within it waits for an event.
    pub(crate) fn listens(&mut self) -> bool {
        self.task.listening_within() != Listening::No
    }

    /// When the first timer within it runs out. It is `None` if it has not started.
    pub(crate) fn deadline(&mut self) -> Option<Moment> {
        self.task_mut().deadline()
    }

    /// How much longer it sleeps. A parent with nothing else to do can sleep for as long.
    pub fn sleep_left(&self, cx: &TaskContext<G>) -> Duration {
        (self.run.wake() - cx.now).into()
    }

    /// Like [`perform`](Task::perform), for a parent that goes on to another child in the same turn.
    ///
    /// If this task ends and has read its `dt`, the parent's `dt` becomes zero. So no time is
    /// used twice, and a task with no use for it, such as a wait, passes it on. If a timer has ended
    /// it, the next child counts as starting when that ran out.
    pub fn perform_and_spend(&mut self, cx: &mut TaskContext<G>) -> Status {
        let mut clock = cx.clock();
        let status = self.run_at(cx, &mut clock);
        if status == Status::Running {
            cx.note_spent(clock);
        } else {
            (cx.timers.dt_from, cx.timers.due) = (clock.dt_from, clock.due);
        }
        status
    }

    /// Gives it a turn at the times in `clock`, and moves that on by what the task has used.
    #[inline(never)]
    pub(crate) fn run_at(&mut self, cx: &mut TaskContext<G>, clock: &mut Clock) -> Status {
        let Some(stop) = cx.stopping else { return self.run_at_inline(cx, clock) };
        if !self.run.is_running() {
            clock.wake = Clock::AWAKE;
            return Status::Running;
        }
        cx.stopping = {
            let child = self.enter(cx);
            self.task_mut().stop_for_children(child.cx, stop)
        };
        let status = self.run_at_inline(cx, clock);
        cx.stopping = Some(stop);
        status
    }

    /// The same while no stop waits, for the shortcut through a tree, where `clock` can then stay in registers.
    #[inline(always)]
    pub(crate) fn run_at_inline(&mut self, cx: &mut TaskContext<G>, clock: &mut Clock) -> Status {
        let read_before = std::mem::take(cx.dt_was_read.get_mut());
        let (status, left) = self.take_turn(cx, *clock);
        if std::mem::replace(cx.dt_was_read.get_mut(), read_before) {
            clock.spend_until(clock.now);
        } else if status != Status::Running {
            (clock.dt_from, clock.due) = (left.dt_from, left.due);
        }
        clock.wake = self.run.wake();
        status
    }

    /// Also returns the task's timers as its `perform` has left them.
    #[inline(always)]
    fn take_turn(&mut self, cx: &mut TaskContext<G>, clock: Clock) -> (Status, Timers) {
        let child = self.enter(cx);
        child.cx.now = clock.now;
        let status = match &mut self.run {
            TaskRun::Running(running)
                if { running.wake } <= clock.now && !child.cx.has_despawned() =>
            {
                running.perform(&mut self.task, child.cx, clock.dt_from, true)
            }
            _ => self.task_mut().take_turn_out_of_line(child.cx, clock.dt_from, Some(clock.due)),
        };
        let left = child.cx.timers;
        match status.outcome() {
            Some(outcome) if self.finish(child.cx, outcome) => (Status::Running, left),
            _ => (status, left),
        }
    }

    #[inline(never)]
    fn finish(&mut self, cx: &mut TaskContext<G>, outcome: Outcome) -> bool {
        self.task_mut().finish(cx, outcome)
    }

    /// Asks it, and the tasks within it, whether it may be stopped now.
    pub(super) fn may_stop(&mut self, cx: &mut TaskContext<G>, stop: Stop) -> bool {
        self.may_stop_at(cx, stop, cx.now)
    }

    pub(crate) fn may_stop_at(&mut self, cx: &mut TaskContext<G>, stop: Stop, now: Moment) -> bool {
        if !self.run.is_running() {
            return true;
        }
        let child = self.enter(cx);
        child.cx.now = now;
        self.task_mut().may_stop(child.cx, stop)
    }

    /// Gives it a turn in which no new task starts within it, and then interrupts it if it allows that.
    /// It says whether the task has now ended. A task that allows it at once gets no turn.
    ///
    /// A composite calls this in each turn until it says so. `waited` is how long that has been, for
    /// [`Game::LONGEST_STOP`].
    pub fn interrupt_politely(&mut self, cx: &mut TaskContext<G>, waited: Duration) -> bool {
        // A task that panics in each turn must still meet the limit.
        let mut held = HeldPanic::default();
        if !self.may_stop(cx, Stop::Interrupt) {
            let outer = cx.stopping.replace(Stop::Interrupt);
            held.catch(cx.address(), || _ = self.perform_and_spend(cx));
            cx.stopping = outer;
            if !self.may_stop(cx, Stop::Interrupt) {
                if waited < G::LONGEST_STOP {
                    held.release();
                    return false;
                }
                self.warn_of_forced_stop(cx);
            }
        }
        self.interrupt(cx);
        held.release();
        true
    }

    pub(crate) fn warn_of_forced_stop(&mut self, cx: &mut TaskContext<G>) {
        self.task_mut().warn_of_forced_stop(cx.backlog);
    }

    /// Its name, or that of the task which it is winding down.
    pub(crate) fn name_as_written(&self) -> &'static str {
        self.get::<super::run::stopping::WindingDown<G>>().map_or(self, |it| &it.stopped).name()
    }

    /// Ends it with [`Outcome::Interrupted`], if it has started. It does not ask the task first, as
    /// [`interrupt_politely`](Self::interrupt_politely) does.
    pub fn interrupt(&mut self, cx: &mut TaskContext<G>) {
        self.interrupt_at(cx, cx.now);
    }

    pub(crate) fn interrupt_at(&mut self, cx: &mut TaskContext<G>, now: Moment) {
        let child = self.enter(cx);
        child.cx.now = now;
        self.task_mut().interrupt(child.cx);
    }

    /// Says whether it has cut its sleep short.
    pub(super) fn suspend(&mut self, cx: &mut TaskContext<G>, with_parent: bool) -> bool {
        if !self.run.is_running() {
            return false;
        }
        self.with_parent = with_parent;
        let (sleep, child) = (self.run.sleep_left(cx.now), self.enter(cx));
        self.task_mut().suspend(child.cx);
        self.run.sleep_left(child.cx.now) < sleep
    }

    /// Says whether it has cut its sleep short.
    pub(super) fn resume(&mut self, cx: &mut TaskContext<G>) -> bool {
        let (sleep, child) = (self.run.sleep_left(cx.now), self.enter(cx));
        self.task_mut().resume(child.cx);
        self.run.sleep_left(child.cx.now) < sleep
    }

    #[inline(always)]
    fn enter<'c, 'a, 'o>(&mut self, cx: &'c mut TaskContext<'a, 'o, G>) -> InChild<'c, 'a, 'o, G> {
        if cx.backlog.is_observed() {
            if !self.run.is_running() {
                self.tag = cx.backlog.observers().new_tag();
            }
            cx.backlog.notify(MindEvent::ChildEntered { tag: self.tag });
        }
        InChild { parent_times: (cx.now, cx.timers), cx }
    }
}

/// A parent's context, on loan to a child. Dropping this hands it back, after a panic too.
struct InChild<'c, 'a, 'o, G: Game> {
    cx: &'c mut TaskContext<'a, 'o, G>,
    parent_times: (Moment, Timers),
}

impl<G: Game> Drop for InChild<'_, '_, '_, G> {
    #[inline(always)]
    fn drop(&mut self) {
        (self.cx.now, self.cx.timers) = self.parent_times;
        self.cx.backlog.notify(MindEvent::ChildLeft);
    }
}

impl<G: Game> Task<G> for BoxedTask<G> {
    /// Gives the task a whole turn.
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        let mut clock = cx.clock();
        let status = self.run_at(cx, &mut clock);
        cx.note_spent(clock);
        status
    }

    /// Lets the task hear the event, if it is running.
    fn hear(&mut self, event: &G::Event) -> bool {
        // With no clock to read, this cannot keep the sleep out of the task's next `dt`.
        self.task_mut().hear(event, Period::empty(Moment::START))
    }

    fn listening(&self) -> Listening {
        self.task.listening()
    }

    /// Asks the task, and those within it.
    fn when_to_stop(&mut self, cx: &mut TaskContext<G>, stop: Stop) -> StopWhen<G> {
        StopWhen::now_if(self.may_stop(cx, stop))
    }

    /// Starts the task now, unless it has started.
    fn init(&mut self, cx: &mut TaskContext<G>) {
        if !self.is_started() {
            let (due, child) = (cx.timers.due, self.enter(cx));
            self.task_mut().start(child.cx, due);
        }
    }

    /// Suspends the task, if it is running. It stays so until it is resumed or performed.
    fn on_suspend(&mut self, cx: &mut TaskContext<G>) {
        self.suspend(cx, false);
    }

    /// Resumes the task, if it is suspended.
    fn on_resume(&mut self, cx: &mut TaskContext<G>) {
        self.resume(cx);
    }

    /// Interrupts the task, if it has started and not ended.
    fn on_finish(&mut self, cx: &mut TaskContext<G>, _: Outcome) {
        self.interrupt(cx);
    }
}

/// A mind takes the task out of its box and starts it afresh, so this name is never saved.
impl<G: Game> RegisteredTask<G> for BoxedTask<G> {
    const NAME: &'static str = "npc_mind::BoxedTask";

    fn into_boxed(self) -> Self {
        self
    }
}

impl<G: Game> Clone for BoxedTask<G> {
    fn clone(&self) -> Self {
        Self { task: self.task.clone(), ..*self }
    }
}

impl<G: Game> fmt::Debug for BoxedTask<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BoxedTask").field(&self.name()).finish()
    }
}
