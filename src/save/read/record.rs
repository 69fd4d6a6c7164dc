//! Reading a record: finding today's type for a saved name, or a stand-in for one that is gone.

use std::any::type_name;
use std::cell::Cell;
use std::rc::Rc;

use super::Decoder;
use super::table::SavedType;
use super::walk::Reader;
use crate::registry::Entry;
use crate::save::change::Change;
use crate::save::error::{SaveError, SaveErrorKind};
use crate::save::path::Step;
use crate::save::record::{Held, PEEK, Record};
use crate::save::shape::Tag;
use crate::save::versioned::{self, Versioned};
use crate::save::versions::{Source, Versions, no_migration};

thread_local! {
    static LENT: Cell<Option<LentDecoder>> = const { Cell::new(None) };
}

/// A decoder, as a record finds it.
pub(in crate::save) struct LentDecoder {
    decoder: Rc<Decoder>,
    depth: usize,
    /// What was saved at the place that is being read.
    pub(in crate::save) tag: Tag,
}

impl Reader<'_> {
    /// Lends the decoder to the record that `visit` reaches.
    #[inline]
    pub(super) fn lend<T>(
        self,
        visit: impl FnOnce() -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        self.lend_decoder();
        visit().map_err(|error| self.decoder.failure.take().unwrap_or(error))
    }

    #[inline]
    pub(super) fn lend_decoder(self) {
        let (decoder, depth) = (Rc::clone(self.decoder), self.depth);
        LENT.set(Some(LentDecoder { decoder, depth, tag: self.shape.tag }));
    }

    /// The true error of a newtype called `name`, which may have read through a lent decoder.
    #[cold]
    pub(super) fn take_failure(self, name: &str, error: SaveError) -> SaveError {
        let failure = (name == PEEK).then(|| self.decoder.failure.take()).flatten();
        failure.map_or(error, |failure| self.derail(failure))
    }
}

impl Decoder {
    #[inline]
    pub(in crate::save) fn take_lent() -> Option<LentDecoder> {
        LENT.take()
    }

    /// The type of the next value, which has the shape `tag`, if it was saved with `versioned!`.
    pub(super) fn peek_versioned(&self, tag: Tag) -> Option<&SavedType> {
        let start = self.cursor.offset();
        let saved =
            (tag == Tag::Record).then(|| self.cursor.take_from(&self.table.types, "type").ok());
        self.cursor.seek(start);
        saved.flatten().filter(|saved| *saved.kind == *versioned::KIND)
    }
}

impl SavedType {
    /// The error for a versioned value, where today's type has no versions or has another name.
    pub(super) fn unclaimed(&self) -> SaveError {
        let (name, version) = (&self.name, self.version);
        let cause = format_args!(
            "it was saved as version {version} of `{name}`, which today's type is not. Either a later \
 build saved it, or the type was renamed and its `versioned!` needs `formerly = [\"{name}\"]`"
        );
        SaveError::new(SaveErrorKind::Newer, cause)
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
        let (decoder, options) = (&self.decoder, &self.decoder.options);
        let (start, stand_ins) = (decoder.progress(), decoder.stand_ins.get());
        let (saved, end) = self.take_header()?;
        let known = saved.entry.get().and_then(|entry| entry.downcast_ref());
        let Some(entry) = known.map_or_else(|| find::<R>(saved), |entry| Ok(Some(entry)))? else {
            decoder.cursor.seek(end);
            let cause = || Ok(R::catalog()?.explain_unknown(&saved.name));
            let (change, replacement) =
                (Change::dropped(R::KIND, &saved.name), options.replacement(&saved.name));
            return self.stand_in(saved, start, change, replacement, &cause);
        };
        let record = Reader::new(decoder, &saved.shape, self.depth)?.read(
            |payload| entry.value.load(saved.version, Source::Save(payload)),
            || (Step::record(R::KIND, &saved.name), Some(entry.rust_type)),
        )?;
        self.expect_end(end)?;
        if (options.drop_unknown || options.is_strict)
            && let Some(unknown) = record.unknown_name()
        {
            let change = Change::dropped(unknown.kind, &unknown.name);
            return self.stand_in(saved, start, change, None, &|| Ok(unknown.cause.clone()));
        }
        Ok(if decoder.stand_ins.get() == stand_ins {
            Held::Loaded(record)
        } else {
            Held::Patched(record)
        })
    }

    /// A record's type, and the offset at which it ends.
    #[inline]
    fn take_header(&self) -> Result<(&SavedType, usize), SaveError> {
        let cursor = &self.decoder.cursor;
        let saved = cursor.take_from(&self.decoder.table.types, "type")?;
        let len = cursor.take_len()?;
        Ok((saved, cursor.offset() + len))
    }

    #[inline]
    fn expect_end(&self, end: usize) -> Result<(), SaveError> {
        let cursor = &self.decoder.cursor;
        if cursor.offset() == end {
            return Ok(());
        }
        Err(cursor.damaged(format_args!("a record should end at byte {end}")))
    }

    /// What takes the place of a record, or else why it is refused.
    #[cold]
    fn stand_in<'a, R: Record>(
        &self,
        saved: &SavedType,
        start: u64,
        change: Change,
        replacement: Option<&R>,
        cause: &dyn Fn() -> Result<String, SaveError>,
    ) -> Result<Held<'a, R>, SaveError> {
        let allowed = replacement.is_some() || self.decoder.options.drop_unknown;
        let Some(record) = allowed.then(|| R::stand_in(replacement)).flatten() else {
            return Err(
                SaveError::unknown_name(&cause()?).within(Step::record(R::KIND, &saved.name), None)
            );
        };
        let replaced_with = replacement.map(R::entry).transpose()?.map(|entry| entry.name);
        self.decoder.note_change(start, Change { replaced_with, ..change });
        Ok(Held::StandIn(record))
    }

    /// Reads a `T` that was saved with its version. If it was saved before it had one, this calls
    /// `read_plain`. The reader that lent the decoder picks up an error that is given as `None`.
    pub(in crate::save) fn read_versioned<T: Versioned, E>(
        self,
        read_plain: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, Option<E>> {
        let decoder = &self.decoder;
        let fail = |error| {
            decoder.failure.set(Some(error));
            None
        };
        let is_own =
            |saved: &&SavedType| *saved.name == *T::NAME || T::FORMER_NAMES.contains(&&*saved.name);
        let (saved, start) = (decoder.peek_versioned(self.tag), decoder.start_key_edit());
        let value = match (saved.filter(is_own), saved) {
            (Some(_), _) => self.read_own().map_err(fail)?,
            // Version 1 may be a newtype round some other versioned type.
            _ if T::VERSIONS.contains(&1) => read_plain()?,
            (None, Some(other)) => return Err(fail(other.unclaimed())),
            (None, None) => return Err(fail(no_migration(1, T::VERSION))),
        };
        // A migration can make two keys equal, which only the migrated values show.
        if decoder.keys.is_in_key() {
            decoder.edit_key(start, Some(decoder.options.digest(&value).map_err(fail)?));
        }
        Ok(value)
    }

    fn read_own<T: Versioned>(&self) -> Result<T, SaveError> {
        let (saved, end) = self.take_header()?;
        let value = Reader::new(&self.decoder, &saved.shape, self.depth)?.read(
            |payload| match saved.version {
                version if T::VERSIONS.contains(&version) => T::load(version, payload),
                version => Err(no_migration(version, T::VERSION)),
            },
            || (Step::record(versioned::KIND, T::NAME), Some(type_name::<T>())),
        )?;
        self.expect_end(end).map(|()| value)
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
