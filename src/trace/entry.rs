//! One thing that has happened. Every part tells its story in these terms.

use std::borrow::Cow;

use crate::ids;
use crate::time::Nanos;

pub(crate) type Text = Cow<'static, str>;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub(crate) frame: u64,
    pub(crate) time: Nanos,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SpanId(pub(super) u64);

#[derive(Clone)]
pub(crate) enum What {
    Begin(SpanId, Span),
    End(SpanId, Ending),
    Mark(Mark),
    /// The field of memory at this path has changed.
    Value(String, Content),
    /// The stack, or a queue, now looks like this.
    Outline(&'static str, Vec<Row>),
    /// The part is recorded no longer, which ends all that it had open.
    Closed,
}

#[derive(Clone)]
pub(crate) enum Content {
    Now(String),
    Gone,
    /// It has no line of its own any more, and has not gone: its parts or its parent have one.
    Unlisted,
}

impl Content {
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
    pub(crate) detail: String,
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
}

/// Something that happens at one moment.
#[derive(Clone)]
pub(crate) struct Mark {
    pub(crate) kind: MarkKind,
    pub(crate) name: Text,
    pub(crate) detail: String,
}

#[derive(Clone)]
pub(crate) enum MarkKind {
    Event,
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
            Self::Event => "event",
            Self::Mail(_) => "mail",
            Self::Change(_) => "change",
            Self::Note => "note",
            Self::Failure => "failure",
        }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Transition {
    pub(crate) from: Option<&'static str>,
    pub(crate) to: Option<&'static str>,
    /// The cause in a word or two, with none of its values.
    pub(crate) label: String,
}

/// One line of a mind's tree.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Row {
    pub(crate) depth: usize,
    pub(crate) name: Text,
    pub(crate) parameters: String,
    /// Empty for what simply runs.
    pub(crate) status: &'static str,
}
