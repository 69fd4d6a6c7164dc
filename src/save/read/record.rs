//! Reading a record: finding today's type for a saved name, or a stand-in for one that is gone.

use std::cell::Cell;
use std::rc::Rc;

use super::Decoder;
use super::table::SavedType;
use super::walk::Reader;
use crate::registry::Entry;
use crate::save::change::Change;
use crate::save::error::{SaveError, SaveErrorKind};
use crate::save::path::{Place, Step};
use crate::save::record::{Held, Record};
use crate::save::versions::{Source, Versions};

thread_local! {
    static LENT: Cell<Option<LentDecoder>> = const { Cell::new(None) };
}

/// A decoder, as a record finds it.
pub(in crate::save) struct LentDecoder {
    decoder: Rc<Decoder>,
    depth: usize,
}

impl Reader<'_> {
    /// Lends the decoder to the record that `visit` reaches.
    #[inline]
    pub(super) fn lend<T>(
        self,
        visit: impl FnOnce() -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        LENT.set(Some(LentDecoder { decoder: Rc::clone(self.decoder), depth: self.depth }));
        visit().map_err(|error| self.decoder.failure.take().unwrap_or(error))
    }
}

impl Decoder {
    #[inline]
    pub(in crate::save) fn take_lent() -> Option<LentDecoder> {
        LENT.take()
    }
}

impl LentDecoder {
    /// Reads a record. The reader that lent the decoder picks up any error.
    #[inline]
    pub(in crate::save) fn read_record<'a, R: Record>(self) -> Option<Held<'a, R>> {
        self.try_read_record().map_err(|error| self.decoder.failure.set(Some(error))).ok()
    }

    #[inline]
    fn try_read_record<'a, R: Record>(&self) -> Result<Held<'a, R>, SaveError> {
        let (decoder, cursor) = (&self.decoder, &self.decoder.cursor);
        let start = cursor.offset();
        let saved = cursor.take_from(&decoder.table.types, "type")?;
        let len = cursor.take_len()?;
        let end = cursor.offset() + len;

        let known = saved.entry.get().and_then(|entry| entry.downcast_ref());
        let Some(entry) = known.map_or_else(|| find::<R>(saved), |entry| Ok(Some(entry)))? else {
            cursor.seek(end);
            return self.stand_in(saved, start).map(Held::StandIn);
        };

        let record = Reader::new(decoder, &saved.shape, self.depth)?.read(
            |payload| entry.value.load(saved.version, Source::Save(payload)),
            || (Step::record(R::KIND, &saved.name), Some(entry.rust_type)),
        )?;
        if cursor.offset() != end {
            return Err(cursor.damaged(format_args!("a record should end at byte {end}")));
        }
        Ok(Held::Loaded(record))
    }

    #[cold]
    fn stand_in<R: Record>(&self, saved: &SavedType, offset: usize) -> Result<R, SaveError> {
        let options = &self.decoder.options;
        let replacement = options.replacement::<R>(&saved.name);
        let allowed = replacement.is_some() || options.drop_unknown;
        let Some(record) = allowed.then(|| R::stand_in(replacement)).flatten() else {
            let cause = format!(
                "{}. If it is gone for good, restore with `save::Options::drop_unknown`",
                R::catalog()?.explain_unknown(&saved.name),
            );
            let error = SaveError::new(SaveErrorKind::UnknownName, cause);
            return Err(error.within(Step::record(R::KIND, &saved.name), None));
        };

        let replaced_with = replacement.map(R::entry).transpose()?.map(|entry| entry.name);
        let name = saved.name.to_string();
        let change = Change { kind: R::KIND, name, replaced_with, place: Place::default() };
        self.decoder.changes.borrow_mut().push((offset, change));
        self.decoder.note_trouble();
        Ok(record)
    }
}

#[cold]
fn find<R: Record>(saved: &SavedType) -> Result<Option<&'static Entry<Versions<R>>>, SaveError> {
    if *saved.kind != *R::KIND {
        let cause = format_args!("the save holds a {} where a {} belongs", saved.kind, R::KIND);
        return Err(SaveError::incompatible(cause));
    }
    let entry = R::catalog()?.by_name(&saved.name);
    if let Some(entry) = entry {
        saved.entry.set(Some(entry));
    }
    Ok(entry)
}
