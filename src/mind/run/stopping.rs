//! Asking a task before it is stopped.
//!
//! Whoever wants to stop a task asks it. While it refuses, it gets its turns with `TaskContext::stopping`
//! set, under which no new task starts within it. So a loop of swings stops between two of them.

use super::life_cycle::call_hook;
use crate::mind::context::task::Timers;
use crate::mind::store::backlog::Backlog;
use crate::mind::store::task_run::{AWAKE, Running, TaskMut, TaskRun};
use crate::mind::{
    BoxedTask, Game, MindEvent, Status, Stop, StopWhen, StoredTask, Suspension, Task, TaskContext,
};
use crate::save::show::plain_name;

impl<G: Game> TaskMut<'_, G> {
    /// Asks it and the tasks within it, and starts any wind-down that they ask for.
    pub(in crate::mind) fn may_stop(mut self, cx: &mut TaskContext<G>, stop: Stop) -> bool {
        let last = match self.ask(cx, stop) {
            StopWhen::Now => None,
            StopWhen::NotYet => return false,
            StopWhen::After(last) => Some(last),
        };
        // A tree has asked those of its tasks that its nodes let it.
        if !self.task.children_mut().is_empty() && self.task.composed().is_none() {
            let (mut are_ready, mut has_woken) = (true, false);
            for child in self.task.children_mut() {
                let wake = child.run.wake();
                are_ready &= child.may_stop(cx, stop);
                has_woken |= child.run.wake() < wake;
            }
            if let TaskRun::Running(running) = self.run
                && has_woken
            {
                running.wake = { running.wake }.min(cx.now);
            }
            if !are_ready {
                return false;
            }
        }
        let Some(last) = last else { return true };
        let Self { run, task } = self;
        TaskMut { run, task }.interrupt(cx);
        *task = StoredTask::new(WindingDown { stopped: BoxedTask::unstarted(task.clone()), last });
        TaskMut { run, task }.start(cx, cx.now);
        if let TaskRun::Running(running) = run {
            // The time until now was the old task's.
            running.wake = cx.now;
        }
        false
    }

    /// Its own answer.
    fn ask(&mut self, cx: &mut TaskContext<G>, stop: Stop) -> StopWhen<G> {
        let (TaskRun::Running(running), now) = (&mut *self.run, cx.now) else {
            return StopWhen::Now;
        };
        let Running { holder, started, wake } = *running;
        cx.timers = Timers { dt_from: now, due: now, started, wake, holder };
        let asked_before = cx.follow_ups.as_ref().map_or(0, |asked| asked.len());
        let keep = |holder| running.holder = holder;
        let answer = call_hook(self.task, cx, keep, |task, cx| task.when_to_stop(cx, stop));
        if let Some(asked) = &mut cx.follow_ups {
            asked.truncate(asked_before);
        }
        // A sleep that is cut short ends now, which keeps it out of the next `dt`.
        running.wake = if cx.timers.wake == AWAKE { wake.min(now) } else { cx.timers.wake };
        running.holder = cx.timers.holder;
        answer
    }

    /// What `TaskContext::stopping` is to be in its turn, while `stop` waits for it. A task that holds the
    /// stop up itself may need to start its children.
    pub(in crate::mind) fn stop_for_children(
        mut self,
        cx: &mut TaskContext<G>,
        stop: Stop,
    ) -> Option<Stop> {
        let is_tree = self.task.composed().is_some();
        (is_tree || !matches!(self.ask(cx, stop), StopWhen::NotYet)).then_some(stop)
    }

    #[cold]
    pub(in crate::mind) fn warn_of_forced_stop(self, backlog: &mut Backlog<G>) {
        let winding_down = self.task.as_any().downcast_ref::<WindingDown<G>>();
        let (who, relation) = match winding_down {
            Some(it) => (plain_name(it.stopped.name()), "the wind-down of"),
            None => (plain_name(self.task.name()), "within"),
        };
        let mut names = Vec::new();
        self.add_innermost(&mut names);
        let place = if names == [who] && relation == "within" {
            String::new()
        } else {
            format!(", {relation} `{who}`,")
        };
        let text = format!("is stopped by force, after {:?}", G::LONGEST_STOP);
        log::warn!(
            "agent {}: the task `{}`{place} {text}. If it needs longer, raise `Game::LONGEST_STOP`",
            backlog.address,
            names.join("` with `"),
        );
        backlog.notify(MindEvent::Note { who, text: &text });
    }

    /// Adds the names of the innermost tasks that run in it, which are those that the game knows.
    fn add_innermost(self, names: &mut Vec<&'static str>) {
        let before = names.len();
        for child in self.task.children_mut().iter_mut().filter(|child| child.run.is_running()) {
            child.task_mut().add_innermost(names);
        }
        if names.len() == before {
            names.push(plain_name(self.task.name()));
        }
    }
}

/// Runs in the place of a task that has answered [`StopWhen::After`].
pub(in crate::mind) struct WindingDown<G: Game> {
    pub(in crate::mind) stopped: BoxedTask<G>,
    pub(in crate::mind) last: BoxedTask<G>,
}

impl<G: Game> WindingDown<G> {
    /// If `task` is one, puts back the task that it has stood in for.
    pub(super) fn unwrap(task: &mut StoredTask<G>) -> bool {
        let Some(this) = task.as_any().downcast_ref::<Self>() else { return false };
        *task = this.stopped.task.clone();
        true
    }
}

impl<G: Game> Task<G> for WindingDown<G> {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        let status = self.last.perform_and_spend(cx);
        cx.sleep(self.last.sleep_left(cx));
        status
    }

    fn when_to_stop(&mut self, _: &mut TaskContext<G>, _: Stop) -> StopWhen<G> {
        StopWhen::NotYet
    }

    /// Only force can suspend it, and that cuts it short.
    fn when_suspended(&self) -> Suspension {
        Suspension::Restart
    }

    fn children_mut(&mut self) -> &mut [BoxedTask<G>] {
        std::slice::from_mut(&mut self.last)
    }
}

impl<G: Game> Clone for WindingDown<G> {
    fn clone(&self) -> Self {
        Self { stopped: self.stopped.clone(), last: self.last.clone() }
    }
}
