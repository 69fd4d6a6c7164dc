//! What the live debugger does to a mind.

use std::sync::{Arc, Weak};

use super::mind_recorder::MindRecorder;
use crate::mind::observer::{MindEvent, Observer, Observers, TaskHook};
use crate::mind::store::task_run::{Period, TaskMut};
use crate::mind::{Game, Mind, Status, StoredTask, SubsystemIndex, TaskContext};
use crate::save::show::plain_name;
use crate::time::Moment;
use crate::trace::Recorder;

/// Waits for tasks' next turns, to end them then. As an observer it keeps the mind off the fast path, and is not saved.
#[derive(Default)]
struct Forcing(Vec<Force>);

struct Force {
    queue: usize,
    task: &'static str,
    status: Status,
    /// The debugger holds a weak pointer to it, to know that this still waits.
    _waiting: Arc<()>,
}

impl Forcing {
    fn take(&mut self, queue: usize, task: &str) -> Option<Status> {
        let position = self.0.iter().position(|it| (it.queue, it.task) == (queue, task))?;
        Some(self.0.remove(position).status)
    }
}

impl Observer for Forcing {
    fn observe(&mut self, event: MindEvent<'_>) {
        if let MindEvent::TaskHook {
            queue,
            task,
            hook: TaskHook::Finish(_) | TaskHook::Suspend,
            ..
        } = event
        {
            self.take(queue, task);
        }
    }
}

impl<G: Game> Mind<G> {
    pub(crate) fn is_recorded_on(&mut self, recorder: &Recorder) -> bool {
        self.backlog.is_observed()
            && self.observers().find::<MindRecorder>().is_some_and(|it| it.track.is_on(recorder))
    }

    pub(crate) fn record_input(&mut self, text: &str) {
        self.backlog.notify(MindEvent::Input(text));
    }

    /// Visits the task at the front of each queue, and the tasks that run within it: its subsystem, its name, and whether it has
    /// children.
    pub(crate) fn visit_running(&mut self, visit: &mut dyn FnMut(&str, &'static str, bool)) {
        fn within<G: Game>(task: &mut StoredTask<G>, visit: &mut dyn FnMut(&'static str, bool)) {
            visit(plain_name(task.name()), !task.children_mut().is_empty());
            task.children_mut()
                .iter_mut()
                .filter(|child| child.is_started())
                .for_each(|child| within(&mut child.task, visit));
        }
        for subsystem in self.queues.busy().iter() {
            let visit = &mut |task, has_children| visit(subsystem.name(), task, has_children);
            within(self.queues.front_task(subsystem).task, visit);
        }
    }

    /// Has the next turn of a running task that has no children give `status`, in place of its `perform`. The pointer lives until
    /// then. It is `None` if no such task runs. Unless it `wakes` the task, it changes nothing that is saved.
    pub(crate) fn force_outcome(
        &mut self,
        (subsystem, task): (&str, &str),
        status: Status,
        wakes: bool,
    ) -> Option<Weak<()>> {
        let subsystem =
            self.queues.busy().iter().find(|it: &SubsystemIndex<G>| it.name() == subsystem)?;
        let task = find(self.queues.front_task(subsystem), task, wakes.then_some(self.clock))?;
        let mut forcing = self.observers().remove::<Forcing>().unwrap_or_default();
        let (queue, waiting) = (subsystem.get(), Arc::new(()));
        forcing.take(queue, task);
        forcing.0.push(Force { queue, task, status, _waiting: waiting.clone() });
        self.observers().add(forcing);
        Some(Arc::downgrade(&waiting))
    }
}

/// The registered name of the first leaf that is called `name`. Given `now`, it wakes that leaf and all above it.
fn find<G: Game>(
    TaskMut { run, task }: TaskMut<'_, G>,
    name: &str,
    now: Option<Moment>,
) -> Option<&'static str> {
    let found = match task.children_mut() {
        [] => Some(task.name()).filter(|own| plain_name(own) == name),
        children => {
            let mut started = children.iter_mut().filter(|child| child.is_started());
            started.find_map(|child| find(child.task_mut(), name, now))
        }
    };
    // One that waits for its first turn, or to resume, is not asleep.
    if let Some(now) = now.filter(|_| found.is_some() && run.is_running()) {
        run.wake_up(Period::empty(now));
    }
    found
}

/// Every game compiles a task's turn, so what that needs is not generic.
impl Observers {
    fn has_force(&mut self, queue: usize, task: &str) -> bool {
        let is_it = |it: &Force| (it.queue, it.task) == (queue, task);
        self.find::<Forcing>().is_some_and(|all| all.0.iter().any(is_it))
    }

    fn take_force(&mut self, queue: usize, task: &str, is_leaf: bool) -> Option<Status> {
        let forcing = self.find::<Forcing>()?;
        let status = if is_leaf { forcing.take(queue, task) } else { None };
        if forcing.0.is_empty() {
            self.remove::<Forcing>();
        }
        status
    }
}

impl<G: Game> TaskContext<'_, '_, G> {
    #[cold]
    pub(in crate::mind) fn is_forced(&mut self, task: &StoredTask<G>) -> bool {
        self.backlog.observers().has_force(self.subsystem.get(), task.name())
    }

    /// What stands for this task's turn, if the debugger has forced that.
    #[cold]
    pub(in crate::mind) fn take_forced(&mut self, task: &mut StoredTask<G>) -> Option<Status> {
        let is_leaf = task.children_mut().is_empty();
        match self.backlog.observers().take_force(self.subsystem.get(), task.name(), is_leaf) {
            Some(Status::Failed) => Some(self.fail("the debugger has forced it")),
            other => other,
        }
    }
}
