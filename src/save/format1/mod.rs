//! Format 1, as `docs/save-format.md` specifies it: bytes, and the shapes that describe them.
//! It knows a record only as an entry in a table and a payload.

pub(crate) mod codec;
pub(super) mod envelope;
pub(super) mod read;
pub(super) mod tag;
pub(super) mod write;

/// The kind of the record that holds a type with `versioned!`.
pub(super) const VERSIONED_KIND: &str = "value";

/// The kind of the record that stands for a `SharedText`.
pub(super) const TEXT_KIND: &str = "text";
