//! What the parts write while they are recorded. `inspect` reads it.
//!
//! A [`Recorder`] holds a [`Track`] for each part: a bounded list of entries, each a [`TraceEvent`]
//! with its [`Timestamp`]. The part adds to it through a [`TrackWriter`], and a reader goes through
//! it with a [`Cursor`].
#![cfg_attr(not(feature = "inspect"), allow(dead_code, reason = "only `inspect` reads it all"))]

mod event;
mod recorder;
mod text;
mod track;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(feature = "inspect")]
pub(crate) use event::receiver;
pub(crate) use event::{
    Ending, FieldValue, Mark, MarkKind, Row, Span, SpanId, Timestamp, TraceEvent, Transition,
};
pub use recorder::Recorder;
pub(crate) use recorder::TrackWriter;
pub(crate) use text::{Style, Text, TextCache};
#[cfg(feature = "inspect")]
pub(crate) use track::Cursor;
pub(crate) use track::{Part, Track, TrackId};

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
