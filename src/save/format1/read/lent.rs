//! Lending the decoder to a record, and the steps by which that reads itself.

use std::rc::Rc;

use super::Decoder;
use super::table::SavedType;
use super::walk::Reader;
use crate::save::bridge::{self, PEEK};
use crate::save::error::{SaveError, SaveErrorKind};
use crate::save::format1::VERSIONED_KIND;
use crate::save::format1::tag::Tag;
use crate::save::path::Step;

/// A decoder, as a record finds it: see `bridge.rs`.
pub(crate) struct LentDecoder {
    pub(crate) decoder: Rc<Decoder>,
    depth: usize,
    /// What was saved at the place that is being read.
    pub(crate) tag: Tag,
}

impl Reader<'_> {
    /// The reader for what a newtype called `name` holds.
    pub(super) fn newtype(self, name: &str) -> Result<Self, SaveError> {
        if name == bridge::MARK {
            self.expect(Tag::Record)?;
        }
        let inner = self.deeper()?;
        if name == bridge::MARK || name == PEEK {
            let (decoder, tag) = (Rc::clone(self.decoder), self.shape.tag);
            bridge::DECODER.set(Some(LentDecoder { decoder, depth: inner.depth, tag }));
        }
        Ok(inner)
    }
}

impl Decoder {
    /// The type of the next value, which has the shape `tag`, if it was saved with `versioned!`.
    pub(crate) fn peek_versioned(&self, tag: Tag) -> Option<&SavedType> {
        let start = self.cursor.offset();
        let saved =
            (tag == Tag::Record).then(|| self.cursor.take_from(&self.table.types, "type").ok());
        self.cursor.seek(start);
        saved.flatten().filter(|saved| *saved.kind == *VERSIONED_KIND)
    }
}

impl SavedType {
    /// The error for a versioned value, where today's type has no versions or has another name.
    pub(crate) fn unclaimed(&self) -> SaveError {
        let (name, version) = (&self.name, self.version);
        let cause = format_args!(
            "it was saved as version {version} of `{name}`, which today's type is not. Either a later \
             build saved it, or the type was renamed and its `versioned!` needs `formerly = [\"{name}\"]`"
        );
        SaveError::new(SaveErrorKind::Newer, cause)
    }
}

impl LentDecoder {
    /// The error of a record, which has left the cursor inside it.
    #[cold]
    pub(crate) fn fail<E: serde::de::Error>(&self, error: SaveError) -> E {
        bridge::pass_error(self.decoder.derail(error), E::custom)
    }

    #[inline]
    pub(crate) fn reader(&self) -> RecordReader<'_> {
        RecordReader { decoder: &self.decoder, depth: self.depth }
    }
}

/// Stands at the start of a record, whose shape is in the table and not at its place.
#[derive(Clone, Copy)]
pub(crate) struct RecordReader<'a> {
    pub(crate) decoder: &'a Rc<Decoder>,
    pub(super) depth: usize,
}

impl<'a> RecordReader<'a> {
    /// A record's type, and the offset at which it ends.
    #[inline]
    pub(crate) fn take_header(self) -> Result<(&'a SavedType, usize), SaveError> {
        let cursor = &self.decoder.cursor;
        let saved = cursor.take_from(&self.decoder.table.types, "type")?;
        let len = cursor.take_len()?;
        Ok((saved, cursor.offset() + len))
    }

    /// Hands `load` the payload of the record whose header has just been taken.
    #[inline]
    pub(crate) fn read_payload<T>(
        self,
        (saved, end): (&SavedType, usize),
        rust_type: &'static str,
        load: impl FnOnce(Reader<'_>) -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        let route = || (Step::record(&saved.kind, &saved.name), Some(rust_type));
        let value = Reader::new(self.decoder, &saved.shape, self.depth)?.read(load, route);
        let cursor = &self.decoder.cursor;
        if value.is_ok() && cursor.offset() != end {
            return Err(cursor.damaged(format_args!("a record should end at byte {end}")));
        }
        value
    }
}
