//! What a task tells a recording.

use std::fmt::Display;

use crate::mind::observer::{MindEvent, TaskHook};
use crate::mind::{Game, Status, StoredTask, SubsystemIndex, TaskContext};
use crate::time::Moment;
use crate::trace::Shape;

/// Explaining a task to whoever [records](crate::Mind::record) its agent. For any other agent these do nothing but test a
/// flag, and none of them changes a result.
impl<G: Game> TaskContext<'_, '_, G> {
    /// Gives [`Status::Failed`] for `perform` to return, and records the reason with that failure.
    ///
    /// ```
    /// # use npc_mind::prelude::*;
    /// fn open<G: Game>(cx: &mut TaskContext<G>, door: u32, is_locked: bool) -> Status {
    ///     if is_locked { cx.fail(format_args!("door {door} is locked")) } else { Status::Done }
    /// }
    /// ```
    #[must_use = "the task fails only if `perform` returns this"]
    #[inline]
    pub fn fail(&mut self, reason: impl Display) -> Status {
        self.tell(MindEvent::Failing(&reason));
        Status::Failed
    }

    /// Leaves a line in the recording, under this task's name.
    #[inline]
    pub fn note(&mut self, text: impl Display) {
        self.tell(MindEvent::TaskNote(&text));
    }

    /// Shows a shape on the inspector's map, until this task stops or the agent draws or [erases](Self::erase) `name` again.
    ///
    /// Only a recorded agent calls `shape`, so it must change nothing.
    #[doc(alias("gizmo", "debug_draw"))]
    #[inline]
    pub fn draw(&mut self, name: &'static str, shape: impl FnOnce(&Self) -> Shape) {
        if self.is_observed() {
            self.tell(MindEvent::Drawn(name, Some(&shape(self))));
        }
    }

    /// Undoes [`draw`](Self::draw).
    #[inline]
    pub fn erase(&mut self, name: &'static str) {
        self.tell(MindEvent::Drawn(name, None));
    }

    #[inline]
    pub(crate) fn is_observed(&self) -> bool {
        self.backlog.is_observed()
    }

    #[inline]
    pub(crate) fn tell(&mut self, event: MindEvent<'_>) {
        self.backlog.notify(event);
    }

    /// Like [`note`](Self::note), under another name.
    pub(crate) fn note_as(&mut self, who: &'static str, text: &dyn Display) {
        self.tell(MindEvent::Note { who, text });
    }

    /// Tells the observers that a task's hook is about to run.
    #[inline]
    pub(in crate::mind) fn notify_hook(&mut self, task: &StoredTask<G>, hook: TaskHook) {
        if self.is_observed() {
            self.describe_hook(task, hook);
        }
    }

    #[cold]
    #[inline(never)]
    fn describe_hook(&mut self, task: &StoredTask<G>, hook: TaskHook) {
        self.tell(task.hook_event(self.subsystem, self.timers.started, hook));
    }
}

impl<G: Game> StoredTask<G> {
    pub(in crate::mind) fn hook_event(
        &self,
        subsystem: SubsystemIndex<G>,
        Moment(started): Moment,
        hook: TaskHook,
    ) -> MindEvent<'_> {
        let (subsystem, queue) = (subsystem.name(), subsystem.get());
        let (task, fields) = (self.name(), self.contents().payload);
        MindEvent::TaskHook { subsystem, queue, task, fields, started, hook }
    }
}
