//! Gathering what a restore has dropped, replaced or defaulted, and where.

use std::collections::BTreeMap;

use super::Decoder;
use super::walk::Route;
use crate::save::change::{Change, FieldChange, Restored};
use crate::save::error::SaveError;
use crate::save::path::Place;

#[derive(Default)]
pub(crate) struct Report {
    /// Each with the [`Decoder::progress`] at the start of its value. Nothing keeps a path while
    /// reading, so each enclosing value adds its step to the place when it ends.
    notes: Vec<(u64, Place, Note)>,
    /// Where in `notes` each field is, by its name and whether it was dropped.
    fields: BTreeMap<(String, bool), usize>,
    has_refusal: bool,
}

enum Note {
    Change(Change),
    Field(FieldChange),
    /// It waits for the end of the restore, because a later pass may take it back.
    Refusal(SaveError),
}

impl Report {
    /// Adds a step to the notes about the value that started at `start`.
    pub(super) fn enclose(&mut self, start: u64, route: &dyn Fn() -> Route) {
        for (_, place, _) in self.notes.iter_mut().rev().take_while(|(at, ..)| *at >= start) {
            let (step, rust_type) = route();
            place.enclose(step, rust_type);
        }
    }

    pub(crate) fn attach<T>(self, value: T) -> Result<Restored<T>, SaveError> {
        let mut restored = Restored::empty();
        for (_, place, note) in self.notes {
            match note {
                Note::Change(change) => restored.changes.push(Change { place, ..change }),
                Note::Field(field) => restored.fields.push(FieldChange { place, ..field }),
                Note::Refusal(error) => return Err(error.at(place)),
            }
        }
        Ok(restored.map(|()| value))
    }
}

/// Each is called once the value that started at `start` has been read.
impl Decoder {
    pub(crate) fn note_change(&self, start: u64, change: Change) {
        self.note(start, Note::Change(change));
    }

    pub(crate) fn note_field(&self, start: u64, name: String, is_dropped: bool) {
        let mut report = self.report.borrow_mut();
        let (key, next) = ((name, is_dropped), report.notes.len());
        if let Some(&known) = report.fields.get(&key) {
            if let (.., Note::Field(field)) = &mut report.notes[known] {
                field.count += 1;
            }
            return;
        }
        let field =
            FieldChange { name: key.0.clone(), is_dropped, count: 1, place: Place::default() };
        report.fields.insert(key, next);
        drop(report);
        self.note(start, Note::Field(field));
    }

    pub(crate) fn note_refusal(&self, start: u64, error: impl FnOnce() -> SaveError) {
        let is_first = !std::mem::replace(&mut self.report.borrow_mut().has_refusal, true);
        if is_first {
            self.note(start, Note::Refusal(error()));
        }
    }

    fn note(&self, start: u64, note: Note) {
        self.report.borrow_mut().notes.push((start, Place::default(), note));
        self.note_trouble();
    }
}
