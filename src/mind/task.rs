//! Tasks: their trait, how their turns end, and a task of any type as a value that a composite runs.

use std::fmt;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::context::task::Timers;
use super::store::task_run::{Period, TaskMut, TaskRun};
use super::{Game, MindEvent, RegisteredTask, StoredTask, TaskContext};
use crate::save::Record;
use crate::time::Moment;

/// One thing that an agent does, over as many turns as it needs, in one subsystem.
///
/// Its fields are its parameters and its progress, and all are saved. Register it with
/// [`register_task!`](crate::register_task).
#[expect(unused_variables, reason = "the names show in the docs")]
pub trait Task<G: Game>: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Runs in each turn of its subsystem while the task is in front and awake.
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status;

    /// Runs once, at the start of its first turn. Exactly one
    /// [`on_finish`](Self::on_finish) will follow, across saves too.
    fn init(&mut self, cx: &mut TaskContext<G>) {}

    /// Runs when it has started and is put aside, by a task pushed in front of it or by a state
    /// pushed over its own.
    fn on_suspend(&mut self, cx: &mut TaskContext<G>) {}

    /// Runs at the start of its first turn after a suspension.
    fn on_resume(&mut self, cx: &mut TaskContext<G>) {}

    /// Runs when it is done, has failed, or is interrupted, suspended or not. A task that never
    /// got [`init`](Self::init) never gets this.
    fn on_finish(&mut self, cx: &mut TaskContext<G>, outcome: Outcome) {}

    /// Sees each event before any state does, while it is running: started, and not suspended.
    /// Returning `true` ends its sleep, and that of its parents.
    fn hear(&mut self, event: &G::Event) -> bool {
        false
    }

    /// The tasks that a composite holds.
    ///
    /// Those that have started are suspended and interrupted just before their parent, and
    /// resumed just after it, and they hear events. So a composite only has to `perform` them: see [`BoxedTask`].
    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        &mut []
    }
}

/// What [`Task::perform`] says of its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Status {
    /// It wants another turn.
    Running,
    /// It did what it set out to do.
    Done,
    /// It gives up. The next task in the queue still starts.
    Failed,
}

impl Status {
    #[inline]
    pub(super) fn outcome(self) -> Option<Outcome> {
        match self {
            Self::Running => None,
            Self::Done => Some(Outcome::Done),
            Self::Failed => Some(Outcome::Failed),
        }
    }
}

/// How a task ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Outcome {
    /// It returned [`Status::Done`].
    Done,
    /// It returned [`Status::Failed`].
    Failed,
    /// It was switched out or cleared, or its state was left.
    Interrupted,
}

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

    pub(super) fn unstarted(task: StoredTask<G>) -> Self {
        Self { task, run: TaskRun::New, with_parent: false, tag: 0 }
    }

    #[inline(always)]
    pub(super) fn task_mut(&mut self) -> TaskMut<'_, G> {
        TaskMut { run: &mut self.run, task: &mut self.task }
    }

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

    /// How much longer it sleeps. A parent with nothing else to do can sleep for as long.
    pub fn sleep_left(&self, cx: &TaskContext<G>) -> Duration {
        (self.run.wake() - cx.now).into()
    }

    /// Like [`perform`](Task::perform), for a parent that goes on to another child in the same turn.
    ///
    /// If this task ends and has read its `dt`, the parent's `dt` becomes zero. So no time is
    /// used twice, and a task with no use for it, such as a wait, passes it on.
    pub fn perform_and_spend(&mut self, cx: &mut TaskContext<G>) -> Status {
        let read_before = std::mem::take(cx.dt_was_read.get_mut());
        let (status, unspent_from) = self.take_turn(cx);
        if status != Status::Running {
            cx.timers.dt_from = if *cx.dt_was_read.get_mut() { cx.now } else { unspent_from };
        }
        *cx.dt_was_read.get_mut() |= read_before;
        status
    }

    /// Also returns the start of the `dt` that the task has left.
    pub(super) fn take_turn(&mut self, cx: &mut TaskContext<G>) -> (Status, Moment) {
        let (counted, child) = (cx.timers.dt_from, self.enter(cx));
        let status = self.task_mut().take_turn(child.cx, counted);
        let unspent_from = child.cx.timers.dt_from;
        if let Some(outcome) = status.outcome() {
            self.task_mut().finish(child.cx, outcome);
        }
        (status, unspent_from)
    }

    /// Ends it with [`Outcome::Interrupted`], if it has started.
    pub fn interrupt(&mut self, cx: &mut TaskContext<G>) {
        let child = self.enter(cx);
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
        InChild { parent_timers: cx.timers, cx }
    }
}

/// A parent's context, on loan to a child. Dropping this hands it back, after a panic too.
struct InChild<'c, 'a, 'o, G: Game> {
    cx: &'c mut TaskContext<'a, 'o, G>,
    parent_timers: Timers,
}

impl<G: Game> Drop for InChild<'_, '_, '_, G> {
    #[inline(always)]
    fn drop(&mut self) {
        self.cx.timers = self.parent_timers;
        self.cx.backlog.notify(MindEvent::ChildLeft);
    }
}

impl<G: Game> Task<G> for BoxedTask<G> {
    /// Gives the task a whole turn.
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        self.take_turn(cx).0
    }

    /// Lets the task hear the event, if it is running.
    fn hear(&mut self, event: &G::Event) -> bool {
        // With no clock to read, this cannot keep the sleep out of the task's next `dt`.
        self.task_mut().hear(event, Period::empty(Moment::START))
    }

    /// Starts the task now, unless it has started.
    fn init(&mut self, cx: &mut TaskContext<G>) {
        if !self.is_started() {
            let child = self.enter(cx);
            self.task_mut().start(child.cx);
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
