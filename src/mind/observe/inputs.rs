//! What the live debugger does to a mind.

use std::sync::{Arc, Weak};

use super::mind_recorder::MindRecorder;
use crate::mind::observer::{MindEvent, Observer, TaskHook};
use crate::mind::store::task_run::{Period, TaskMut};
use crate::mind::{Game, Mind, Status, StoredTask, SubsystemIndex, TaskContext};
use crate::save::show::plain_name;
use crate::time::Moment;

/// Waits for a task's next turn, to end it then. As an observer it keeps the mind off the fast path, and is not saved.
struct Forcing {
    queue: usize,
    task: &'static str,
    /// With what the debugger holds a weak pointer to, to know that it still waits.
    status: Option<(Status, Arc<()>)>,
}

impl Observer for Forcing {
    fn observe(&mut self, event: MindEvent<'_>) {
        if let MindEvent::TaskHook {
            queue,
            task,
            hook: TaskHook::Finish(_) | TaskHook::Suspend,
            ..
        } = event
            && (queue, task) == (self.queue, self.task)
        {
            self.status = None;
        }
    }
}

impl<G: Game> Mind<G> {
    pub(crate) fn is_recorded(&mut self) -> bool {
        self.backlog.is_observed() && self.observers().find::<MindRecorder>().is_some()
    }

    pub(crate) fn record_input(&mut self, text: &str) {
        self.backlog.notify(MindEvent::Input(text));
    }

    /// Visits the task at the front of each queue, and the tasks that run within it: its name, and whether it has children.
    pub(crate) fn visit_running(&mut self, visit: &mut dyn FnMut(&'static str, bool)) {
        fn within<G: Game>(task: &mut StoredTask<G>, visit: &mut dyn FnMut(&'static str, bool)) {
            visit(plain_name(task.name()), !task.children_mut().is_empty());
            task.children_mut()
                .iter_mut()
                .filter(|child| child.is_started())
                .for_each(|child| within(&mut child.task, visit));
        }
        self.queues
            .busy()
            .iter()
            .for_each(|subsystem| within(self.queues.front_task(subsystem).task, visit));
    }

    /// Wakes a running task that has no children, and has its next turn give `status` in place of its `perform`. The
    /// pointer lives until then. It is `None` if no such task runs.
    pub(crate) fn force_outcome(
        &mut self,
        subsystem: &str,
        task: &str,
        status: Status,
    ) -> Option<Weak<()>> {
        let subsystem =
            self.queues.busy().iter().find(|it: &SubsystemIndex<G>| it.name() == subsystem)?;
        let task = wake(self.queues.front_task(subsystem), task, self.clock)?;
        let waiting = Arc::new(());
        self.observers().remove::<Forcing>();
        self.observers().add(Box::new(Forcing {
            queue: subsystem.get(),
            task,
            status: Some((status, waiting.clone())),
        }));
        Some(Arc::downgrade(&waiting))
    }
}

/// Wakes the first leaf that is called `name`, with all above it, and gives its registered name.
fn wake<G: Game>(
    TaskMut { run, task }: TaskMut<'_, G>,
    name: &str,
    now: Moment,
) -> Option<&'static str> {
    let found = match task.children_mut() {
        [] => Some(task.name()).filter(|own| plain_name(own) == name),
        children => {
            let mut started = children.iter_mut().filter(|child| child.is_started());
            started.find_map(|child| wake(child.task_mut(), name, now))
        }
    };
    // One that waits for its first turn, or to resume, is not asleep.
    if found.is_some() && run.is_running() {
        run.wake_up(Period::empty(now));
    }
    found
}

impl<G: Game> TaskContext<'_, '_, G> {
    /// What stands for this task's turn, if the debugger has forced that.
    #[cold]
    pub(in crate::mind) fn take_forced(&mut self, task: &mut StoredTask<G>) -> Option<Status> {
        let forcing = self.backlog.observers().find::<Forcing>()?;
        let is_it = (forcing.queue, forcing.task) == (self.subsystem.get(), task.name())
            && task.children_mut().is_empty();
        if !is_it && forcing.status.is_some() {
            return None;
        }
        let (status, _) = self.backlog.observers().remove::<Forcing>()?.status?;
        Some(if status == Status::Failed {
            self.fail("the debugger has forced it")
        } else {
            status
        })
    }
}
