//! The spans of a recorded mind's running tasks, inside composites too.

use std::collections::VecDeque;

use super::blame::Hook;
use super::event::TaskHook;
use crate::mind::Outcome;
use crate::save::Payload;
use crate::save::show::{Shown, plain_name};
use crate::time::Nanos;
use crate::trace::{Ending, SpanId, Tape};

/// A composite that drops its children with no `interrupt` would open spans for ever.
const MOST_OPEN: usize = 1024;

#[derive(Default)]
pub(in crate::mind) struct TaskSpans {
    /// The tag of each child that the running hook is within, outermost first.
    path: Vec<u32>,
    /// The last hook at each depth.
    hooks: Vec<Hook>,
    open: VecDeque<Open>,
}

struct Open {
    task: RunningTask,
    path: Vec<u32>,
    span: SpanId,
}

/// Only children have tags. This tells the task in front of a queue from a suspended one.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::mind) struct RunningTask {
    pub(in crate::mind) lane: &'static str,
    pub(in crate::mind) name: &'static str,
    pub(in crate::mind) started: Nanos,
}

impl TaskSpans {
    pub(in crate::mind) fn enter_child(&mut self, tag: u32) {
        self.path.push(tag);
    }

    pub(in crate::mind) fn leave_child(&mut self) {
        self.path.pop();
    }

    pub(in crate::mind) fn running_hook(&self) -> Hook {
        self.hooks.get(self.path.len()).copied().unwrap_or_default()
    }

    pub(in crate::mind) fn hook(
        &mut self,
        tape: &Tape,
        task: RunningTask,
        hook: TaskHook,
        fields: &dyn Payload,
    ) {
        let depth = self.path.len();
        self.hooks.resize(depth, Hook::default());
        self.hooks.push((task.name, hook.name()));
        let begin = |note: &str| {
            let detail = Shown::new(fields).parameters() + note;
            tape.begin(task.lane, depth, plain_name(task.name), detail)
        };
        let ending = match hook {
            TaskHook::Perform => return,
            TaskHook::Init => return self.keep_open(tape, task, begin("")),
            TaskHook::Resume => return self.keep_open(tape, task, begin(" (goes on)")),
            TaskHook::Suspend => Ending::Suspended,
            TaskHook::Finish(outcome) => ending(outcome),
        };
        let is_it = |open: &Open| open.task == task && open.path.last() == self.path.last();
        let Some(open) = self.open.iter().position(is_it).and_then(|at| self.open.remove(at))
        else {
            return tape.end(begin(" (suspended)"), ending);
        };
        self.open.retain(|other| {
            let is_orphan = other.task.lane == task.lane && other.path.starts_with(&open.path);
            is_orphan.then(|| tape.end(other.span, Ending::Ended)).is_none()
        });
        tape.end(open.span, ending);
    }

    fn keep_open(&mut self, tape: &Tape, task: RunningTask, span: SpanId) {
        if self.open.len() >= MOST_OPEN {
            let depth = self.open.iter().map(|open| open.path.len()).max();
            let oldest = self.open.iter().position(|open| Some(open.path.len()) == depth);
            oldest
                .and_then(|at| self.open.remove(at))
                .inspect(|it| tape.end(it.span, Ending::Ended));
        }
        self.open.push_back(Open { task, path: self.path.clone(), span });
    }
}

pub(in crate::mind) fn ending(outcome: Outcome) -> Ending {
    match outcome {
        Outcome::Done => Ending::Done,
        Outcome::Failed => Ending::Failed,
        Outcome::Interrupted => Ending::Interrupted,
    }
}
