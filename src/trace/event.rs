//! One thing that has happened. Every kind of part is recorded in these terms.

use std::sync::Arc;

use super::{Shape, Text, TreePlace};
use crate::ids;
use crate::time::Nanos;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Timestamp {
    pub(crate) frame: u64,
    pub(crate) time: Nanos,
}

/// The position in its track of the entry that began a span.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SpanId(pub(crate) u64);

#[derive(Clone)]
pub(crate) enum TraceEvent {
    Begin(SpanId, Span),
    /// The text says why, if that is known: the reason for a failure, or what has stopped a task.
    End(SpanId, Ending, Text),
    /// What an open span stands for now has these fields.
    Detail(SpanId, Text),
    /// A step of a named tree has ended otherwise than it last did.
    Step(TreePlace, Ending, Text),
    /// What a task has drawn under this name is now this, or is gone.
    Drawing(&'static str, Option<Arc<Shape>>),
    Position([f32; 2]),
    /// What the mind's own clock shows. It keeps pace with the recording's until the next of these.
    Clock(Nanos),
    Mark(Mark),
    /// The field of memory at this path has changed.
    Value(String, FieldValue),
    /// The stack, or a queue, now looks like this.
    Outline(&'static str, Arc<[Row]>),
    /// The part is recorded no longer, which ends all that it had open.
    Closed,
}

#[derive(Clone)]
pub(crate) enum FieldValue {
    Now(String),
    Gone,
    /// It has no line of its own any more, and has not gone: its parts or its parent have one.
    Unlisted,
}

impl FieldValue {
    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Now(text) = self { Some(text) } else { None }
    }
}

/// Something that lasts: a state on the stack, or a task, an object or a job while it runs.
#[derive(Clone)]
pub(crate) struct Span {
    pub(crate) lane: Text,
    /// How many composites or states it is within.
    pub(crate) depth: usize,
    pub(crate) name: Text,
    pub(crate) detail: Text,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Done,
    Failed,
    Interrupted,
    Suspended,
    /// It has no outcome, as for a state.
    Ended,
    /// The recording stopped first.
    Running,
}

impl Ending {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Interrupted => "interrupted",
            Self::Suspended => "suspended",
            Self::Ended => "ended",
            Self::Running => "running",
        }
    }

    /// Such as `failed: there is no way`, or `interrupted by the host`.
    pub(crate) fn with_cause(self, why: &str) -> String {
        let link = match self {
            _ if why.is_empty() => "",
            Self::Failed => ": ",
            _ => " by ",
        };
        [self.word(), link, why].concat()
    }
}

/// Something that happens at one moment.
#[derive(Clone)]
pub(crate) struct Mark {
    pub(crate) kind: MarkKind,
    pub(crate) name: Text,
    pub(crate) detail: Text,
}

#[derive(Clone)]
pub(crate) enum MarkKind {
    /// From this agent, if it came as mail in a crowd.
    Event(Option<u64>),
    /// What the user of the live debugger has done to it.
    #[cfg_attr(not(feature = "live"), expect(dead_code, reason = "only the debugger gives inputs"))]
    Input,
    /// To this address.
    Mail(u64),
    /// Its name is the request, and its detail is the cause.
    Change(Box<Transition>),
    Note,
    Failure,
}

/// `#7`, or `group 1` for what a crowd's group converts to.
pub(crate) fn receiver(address: u64) -> String {
    match ids::generation(address) {
        ids::RESERVED_GENERATION => format!("group {}", ids::number(address)),
        _ => format!("#{address}"),
    }
}

impl MarkKind {
    pub(crate) fn word(&self) -> &'static str {
        match self {
            Self::Event(_) => "event",
            Self::Input => "input",
            Self::Mail(_) => "mail",
            Self::Change(_) => "change",
            Self::Note => "note",
            Self::Failure => "failure",
        }
    }
}

#[derive(Clone)]
pub(crate) struct Transition {
    pub(crate) from: Option<&'static str>,
    pub(crate) to: Option<&'static str>,
    /// The cause in a word or two, with none of its values.
    pub(crate) label: Text,
}

/// One line of a mind's tree.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Row {
    pub(crate) depth: usize,
    pub(crate) name: Text,
    pub(crate) parameters: Text,
    /// Empty for what simply runs.
    pub(crate) status: &'static str,
    /// For a named tree or one of its running tasks, where in the definition that is.
    pub(crate) place: Option<TreePlace>,
}

impl Row {
    /// Whether two lists read the same. Parameters come last, as comparing may format them.
    pub(crate) fn are_same(a: &[Self], b: &[Self]) -> bool {
        let pairs = || a.iter().zip(b);
        a.len() == b.len()
            && pairs().all(|(a, b)| (a.depth, &a.name, a.status) == (b.depth, &b.name, b.status))
            && pairs().all(|(a, b)| a.place == b.place && a.parameters == b.parameters)
    }
}
