//! Recording which fields of a mind's memory have changed.

use std::collections::BTreeMap;

use crate::save::Payload;
use crate::save::show::Shown;
use crate::trace::{FieldValue, TraceEvent, TrackWriter};

#[derive(Default)]
pub(super) struct MemoryFields {
    /// The text of each field as last recorded, by its path.
    fields: BTreeMap<String, String>,
}

impl MemoryFields {
    /// Unlike other values, memory is formatted as soon as it changes. Each field whose text
    /// differs is an entry of its own, and counts towards the track's capacity.
    pub(super) fn write_changes(&mut self, track: &TrackWriter, memory: &dyn Payload) {
        let mut old = std::mem::replace(&mut self.fields, Shown::new(memory).fields());
        for (path, value) in &self.fields {
            if old.remove(path).as_ref() != Some(value) {
                track.write(TraceEvent::Value(path.clone(), FieldValue::Now(value.clone())));
            }
        }
        for path in old.into_keys() {
            let is_regrouped =
                self.fields.keys().any(|new| is_within(new, &path) || is_within(&path, new));
            let value = if is_regrouped { FieldValue::Unlisted } else { FieldValue::Gone };
            track.write(TraceEvent::Value(path, value));
        }
    }
}

fn is_within(inner: &str, outer: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| outer.is_empty() || rest.starts_with(['.', '[']))
}
