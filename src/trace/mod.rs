//! What the parts write while they are recorded. `inspect` reads it.
//!
//! A [`Recorder`] holds a [`Track`] for each part: a bounded list of entries, each a [`TraceEvent`]
//! with its [`Timestamp`]. The part adds to it through a [`TrackWriter`], and a reader goes through
//! it with a [`Cursor`].
#![cfg_attr(not(feature = "inspect"), allow(dead_code, reason = "only `inspect` reads it all"))]

mod drift;
mod event;
mod recorder;
mod shape;
mod text;
mod track;
mod tree;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use drift::Drift;
#[cfg(feature = "inspect")]
pub(crate) use event::receiver;
pub(crate) use event::{
    Ending, FieldValue, Mark, MarkKind, Row, Span, SpanId, Timestamp, TraceEvent, Transition,
};
pub use recorder::Recorder;
pub(crate) use recorder::TrackWriter;
#[cfg(feature = "inspect")]
pub(crate) use shape::Figure;
pub use shape::Shape;
pub(crate) use text::{Style, Text, TextCache};
#[cfg(feature = "inspect")]
pub(crate) use track::Cursor;
pub(crate) use track::{Part, Track, TrackId};
pub(crate) use tree::{StepText, TreePlace, TreeText};

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
