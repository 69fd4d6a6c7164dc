//! What the parts write while they are recorded. `inspect` reads it.
#![cfg_attr(not(feature = "inspect"), allow(dead_code, reason = "only `inspect` reads it all"))]

mod entry;
mod recorder;
mod track;

#[cfg(feature = "inspect")]
pub(crate) use entry::receiver;
pub(crate) use entry::{
    Content, Ending, Mark, MarkKind, Row, Span, SpanId, Stamp, Transition, What,
};
pub use recorder::Recorder;
pub(crate) use track::{Part, Tape, Track};
