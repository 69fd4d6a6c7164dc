//! A task of any registered type, as a value that a composite can run.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize};

use super::context::task::Timers;
use super::erased::ErasedTask;
use super::{Game, Outcome, RegisteredTask, Status, StoredTask, Task, TaskContext};
use crate::save::Record;
use crate::time::Nanos;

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
    pub(super) progress: Progress,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) enum Progress {
    #[default]
    New,
    /// Both are moments on the mind's clock. `wake` is zero unless it has asked to sleep.
    Running {
        started: Nanos,
        wake: Nanos,
        /// What tells it from its siblings in a recording.
        #[serde(skip)]
        tag: u32,
    },
    Suspended {
        elapsed: Nanos,
        sleep: Nanos,
        with_parent: bool,
    },
}

impl<G: Game> BoxedTask<G> {
    /// Boxes `task`, which has not started.
    pub fn new(task: impl RegisteredTask<G>) -> Self {
        Self::unstarted(StoredTask::new(task))
    }

    pub(super) fn unstarted(task: StoredTask<G>) -> Self {
        Self { task, progress: Progress::New }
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
        !matches!(self.progress, Progress::New)
    }

    pub(super) fn is_running(&self) -> bool {
        matches!(self.progress, Progress::Running { .. })
    }

    /// Tags a task that is running, and says when it would have started, had it never been suspended.
    pub(super) fn retag(&mut self, new: u32) -> Option<Nanos> {
        let Progress::Running { started, tag, .. } = &mut self.progress else { return None };
        *tag = new;
        Some(*started)
    }

    pub(super) fn erased(&mut self) -> &mut dyn ErasedTask<G> {
        &mut *self.task
    }

    /// What its task gives as [`Task::children_mut`].
    pub(crate) fn listed_children(&mut self) -> &mut [Self] {
        self.task.offspring()
    }

    /// How much longer it sleeps. A parent with nothing else to do can sleep for as long.
    pub fn sleep_left(&self, cx: &TaskContext<G>) -> Duration {
        match self.progress {
            Progress::Running { wake, .. } => (wake - cx.now).into(),
            Progress::New | Progress::Suspended { .. } => Duration::ZERO,
        }
    }

    /// Like [`perform`](Task::perform), for a parent that goes on to another child in the same turn.
    ///
    /// If this task ends and has read its `dt`, the parent's `dt` becomes zero. So no time is
    /// used twice, and a task with no use for it, such as a wait, passes it on.
    pub fn perform_and_spend(&mut self, cx: &mut TaskContext<G>) -> Status {
        let read_before = std::mem::take(cx.dt_was_read.get_mut());
        let (status, dt) = self.take_turn(cx);
        if status != Status::Running {
            cx.timers.dt = if *cx.dt_was_read.get_mut() { Nanos::ZERO } else { dt };
        }
        *cx.dt_was_read.get_mut() |= read_before;
        status
    }

    /// Returns the `dt` that the task has left, too.
    fn take_turn(&mut self, cx: &mut TaskContext<G>) -> (Status, Nanos) {
        self.init(cx);
        self.on_resume(cx);
        let (started, dt, tag) = match self.progress {
            Progress::Running { started, wake, tag } if wake <= cx.now && !cx.is_despawning() => {
                (started, cx.timers.dt.min(cx.now - wake), tag)
            }
            _ => return (Status::Running, Nanos::ZERO),
        };
        let (status, dt) =
            self.call(cx, tag, Timers { dt, ..Timers::since(started) }, |task, cx| {
                (task.run(cx), cx.timers.dt)
            });
        if let Some(outcome) = status.outcome() {
            self.progress = Progress::New;
            cx.as_child(tag, Timers::since(started), |cx| self.task.finish(cx, outcome));
        }
        (status, dt)
    }

    /// Ends it with [`Outcome::Interrupted`], if it has started.
    pub fn interrupt(&mut self, cx: &mut TaskContext<G>) {
        let (started, tag) = match std::mem::take(&mut self.progress) {
            Progress::New => return,
            Progress::Running { started, tag, .. } => (started, tag),
            Progress::Suspended { elapsed, .. } => (cx.now - elapsed, cx.new_tag()),
        };
        cx.as_child(tag, Timers::since(started), |cx| cx.interrupt(&mut *self.task));
    }

    pub(super) fn suspend_with_parent(&mut self, cx: &mut TaskContext<G>) {
        self.suspend_child(cx, true);
    }

    /// Says whether it has cut its sleep short. A child that its parent had put aside stays so.
    pub(super) fn resume_with_parent(&mut self, cx: &mut TaskContext<G>) -> bool {
        let Progress::Suspended { with_parent: true, sleep, .. } = self.progress else {
            return false;
        };
        self.on_resume(cx);
        self.sleep_left(cx) < sleep.into()
    }

    fn suspend_child(&mut self, cx: &mut TaskContext<G>, with_parent: bool) {
        let Progress::Running { started, wake, tag } = self.progress else { return };
        let timers = Timers { wake, ..Timers::since(started) };
        let ((), wake) = cx.as_child(tag, timers, |cx| self.task.suspend(cx));
        let (elapsed, sleep) = (cx.now - started, wake - cx.now);
        self.progress = Progress::Suspended { elapsed, sleep, with_parent };
    }

    /// Calls a hook that leaves the task running.
    fn call<T>(
        &mut self,
        cx: &mut TaskContext<G>,
        tag: u32,
        timers: Timers,
        hook: impl FnOnce(&mut (dyn ErasedTask<G> + 'static), &mut TaskContext<G>) -> T,
    ) -> T {
        let started = timers.started;
        self.progress = Progress::Running { started, wake: Nanos::ZERO, tag };
        let (result, wake) = cx.as_child(tag, timers, |cx| hook(&mut *self.task, cx));
        if wake > cx.now {
            self.progress = Progress::Running { started, wake, tag };
        }
        result
    }
}

impl<G: Game> Task<G> for BoxedTask<G> {
    /// Gives the task a whole turn.
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        self.take_turn(cx).0
    }

    /// Lets the task hear the event, if it is running.
    fn hear(&mut self, event: &G::Event) -> bool {
        let Progress::Running { wake, .. } = &mut self.progress else { return false };
        let woke = self.task.overhear(event);
        if woke {
            *wake = Nanos::ZERO;
        }
        woke
    }

    /// Starts the task now, unless it has started.
    fn init(&mut self, cx: &mut TaskContext<G>) {
        if !self.is_started() && !cx.is_despawning() {
            let tag = cx.new_tag();
            self.call(cx, tag, Timers::since(cx.now), |task, cx| task.start(cx));
        }
    }

    /// Suspends the task, if it is running. It stays so until it is resumed or performed.
    fn on_suspend(&mut self, cx: &mut TaskContext<G>) {
        self.suspend_child(cx, false);
    }

    /// Resumes the task, if it is suspended.
    fn on_resume(&mut self, cx: &mut TaskContext<G>) {
        if let Progress::Suspended { elapsed, sleep, .. } = self.progress {
            let tag = cx.new_tag();
            self.call(cx, tag, Timers::resumed(cx.now, elapsed, sleep), |task, cx| task.resume(cx));
        }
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
        Self { task: self.task.clone(), progress: self.progress }
    }
}

impl<G: Game> fmt::Debug for BoxedTask<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BoxedTask").field(&self.name()).finish()
    }
}
