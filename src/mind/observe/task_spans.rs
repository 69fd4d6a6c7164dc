//! The spans of a recorded mind's running tasks, inside composites too.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::causes::Causes;
use super::endings::Endings;
use super::map::Map;
use crate::mind::Outcome;
use crate::mind::observer::{MindEvent, TaskHook};
use crate::save::Payload;
use crate::save::show::plain_name;
use crate::time::Nanos;
use crate::trace::{Ending, MarkKind, Span, SpanId, Style, Text, TraceEvent, TrackWriter};

/// A composite that drops its children with no `interrupt` would open spans for ever.
const MOST_OPEN: usize = 1024;

type Path = SmallVec<[u32; 4]>;

#[derive(Default)]
pub(super) struct TaskSpans {
    /// The tag of each child that the running hook is within, outermost first.
    path: Path,
    open: VecDeque<Open>,
    /// For the next span to begin: see [`MindEvent::ChildPath`].
    place: Option<String>,
    /// The task that has had the last hook, at each depth.
    hooked: SmallVec<[RunningTask; 4]>,
    pub(super) endings: Endings,
    pub(super) map: Map,
}

struct Open {
    task: RunningTask,
    path: Path,
    span: SpanId,
}

/// Only children have tags. This tells the task in front of a queue from a suspended one.
#[derive(Clone, Copy, PartialEq)]
struct RunningTask {
    subsystem: &'static str,
    name: &'static str,
    started: Nanos,
}

impl TaskSpans {
    pub(super) fn observe(&mut self, event: MindEvent<'_>, track: &TrackWriter, causes: &Causes) {
        self.endings.observe(event);
        match event {
            MindEvent::ChildEntered { tag } => self.path.push(tag),
            MindEvent::ChildLeft => _ = self.path.pop(),
            MindEvent::ChildPath(path) => self.place = Some(format!(" at {path}")),
            MindEvent::TaskHook { subsystem, task, fields, started, hook, .. } => {
                let task = RunningTask { subsystem, name: task, started };
                self.hooked.resize(self.path.len(), task);
                self.hooked.push(task);
                self.hook(track, task, hook, fields, causes);
            }
            MindEvent::TaskNote(text) => {
                let who =
                    self.hooked.get(self.path.len()).map_or("a task", |task| plain_name(task.name));
                track.mark(MarkKind::Note, who, text.to_string());
            }
            MindEvent::Drawn(name, shape) => {
                let task =
                    self.hooked.get(self.path.len()).and_then(|&task| self.position_of(task));
                // A task that draws as it stops has no span any more.
                self.map.draw(name, task.map(|at| self.open[at].span).zip(shape), track);
            }
            MindEvent::Position(position) => self.map.place(position, track),
            _ => {}
        }
    }

    fn hook(
        &mut self,
        track: &TrackWriter,
        task: RunningTask,
        hook: TaskHook,
        fields: &dyn Payload,
        causes: &Causes,
    ) {
        let (depth, place) = (self.path.len(), self.place.take());
        let begin = |note: &'static str| {
            let mut detail = track.texts().text(fields, Style::Parameters);
            if let Some(place) = place {
                detail = Text::join([detail, place.into()]);
            }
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
            TaskHook::Finish(outcome) => outcome.into(),
        };
        let why = self.endings.why(task.name, hook, causes);
        let Some(open) = self.position_of(task).and_then(|at| self.open.remove(at)) else {
            return track.write(TraceEvent::End(begin(" (suspended)"), ending, why));
        };
        self.map.erase_all_of(open.span, track);
        // Children that are still open were dropped with no `on_finish`. They end with their parent.
        self.open.retain(|other| {
            let is_orphan =
                other.task.subsystem == task.subsystem && other.path.starts_with(&open.path);
            is_orphan.then(|| track.end(other.span, Ending::Ended)).is_none()
        });
        track.write(TraceEvent::End(open.span, ending, why));
    }

    /// Its place among the open spans, for the task whose hook is running.
    fn position_of(&self, task: RunningTask) -> Option<usize> {
        self.open.iter().position(|open| open.path.last() == self.path.last() && open.task == task)
    }

    /// At the limit it ends the oldest of the deepest spans, which is the likeliest to be dropped.
    fn keep_open(&mut self, track: &TrackWriter, task: RunningTask, span: SpanId) {
        if self.open.len() >= MOST_OPEN {
            let depth = self.open.iter().map(|open| open.path.len()).max();
            let oldest = self.open.iter().position(|open| Some(open.path.len()) == depth);
            if let Some(oldest) = oldest.and_then(|at| self.open.remove(at)) {
                track.end(oldest.span, Ending::Ended);
            }
        }
        self.open.push_back(Open { task, path: self.path.clone(), span });
    }
}

impl From<Outcome> for Ending {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Done => Self::Done,
            Outcome::Failed => Self::Failed,
            Outcome::Interrupted => Self::Interrupted,
        }
    }
}
