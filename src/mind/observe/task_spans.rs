//! The spans of a recorded mind's running tasks, inside composites too.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::causes::Hook;
use crate::mind::Outcome;
use crate::mind::observer::TaskHook;
use crate::save::Payload;
use crate::save::show::plain_name;
use crate::time::Nanos;
use crate::trace::{Ending, Span, SpanId, Style, Text, TrackWriter};

/// A composite that drops its children with no `interrupt` would open spans for ever.
const MOST_OPEN: usize = 1024;

type Path = SmallVec<[u32; 4]>;

#[derive(Default)]
pub(super) struct TaskSpans {
    /// The tag of each child that the running hook is within, outermost first.
    path: Path,
    /// The last hook at each depth.
    hooks: SmallVec<[Hook; 4]>,
    open: VecDeque<Open>,
}

struct Open {
    task: RunningTask,
    path: Path,
    span: SpanId,
}

/// Only children have tags. This tells the task in front of a queue from a suspended one.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct RunningTask {
    pub(super) subsystem: &'static str,
    pub(super) name: &'static str,
    pub(super) started: Nanos,
}

impl TaskSpans {
    pub(super) fn enter_child(&mut self, tag: u32) {
        self.path.push(tag);
    }

    pub(super) fn leave_child(&mut self) {
        self.path.pop();
    }

    pub(super) fn running_hook(&self) -> Hook {
        self.hooks.get(self.path.len()).copied().unwrap_or_default()
    }

    pub(super) fn hook(
        &mut self,
        track: &TrackWriter,
        task: RunningTask,
        hook: TaskHook,
        fields: &dyn Payload,
    ) {
        let depth = self.path.len();
        if self.hooks.len() <= depth {
            self.hooks.resize(depth + 1, Hook::default());
        }
        self.hooks[depth] = (task.name, hook.name());
        let begin = |note: &'static str| {
            let mut detail = track.texts().text(fields, Style::Parameters);
            if !note.is_empty() {
                detail = Text::join([detail, note.into()]);
            }
            let (lane, name) = (task.subsystem.into(), plain_name(task.name).into());
            track.begin(Span { lane, depth, name, detail })
        };
        let ending = match hook {
            TaskHook::Perform => return,
            TaskHook::Init => return self.keep_open(track, task, begin("")),
            TaskHook::Resume => return self.keep_open(track, task, begin(" (goes on)")),
            TaskHook::Suspend => Ending::Suspended,
            TaskHook::Finish(outcome) => ending(outcome),
        };
        let is_it = |open: &Open| open.path.last() == self.path.last() && open.task == task;
        let Some(open) = self.open.iter().position(is_it).and_then(|at| self.open.remove(at))
        else {
            return track.end(begin(" (suspended)"), ending);
        };
        // Children that are still open were dropped with no `on_finish`. They end with their parent.
        self.open.retain(|other| {
            let is_orphan =
                other.task.subsystem == task.subsystem && other.path.starts_with(&open.path);
            is_orphan.then(|| track.end(other.span, Ending::Ended)).is_none()
        });
        track.end(open.span, ending);
    }

    /// At the limit it ends the oldest of the deepest spans, which is the likeliest to be dropped.
    fn keep_open(&mut self, track: &TrackWriter, task: RunningTask, span: SpanId) {
        if self.open.len() >= MOST_OPEN {
            let depth = self.open.iter().map(|open| open.path.len()).max();
            let oldest = self.open.iter().position(|open| Some(open.path.len()) == depth);
            oldest
                .and_then(|at| self.open.remove(at))
                .inspect(|it| track.end(it.span, Ending::Ended));
        }
        self.open.push_back(Open { task, path: self.path.clone(), span });
    }
}

pub(super) fn ending(outcome: Outcome) -> Ending {
    match outcome {
        Outcome::Done => Ending::Done,
        Outcome::Failed => Ending::Failed,
        Outcome::Interrupted => Ending::Interrupted,
    }
}
