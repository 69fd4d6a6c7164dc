//! Reading a save. Every byte is read as the saved shape says, never as today's type says, so a
//! changed type cannot shift what follows it.

mod access;
mod cursor;
mod deserializer;
mod keyed;
mod number;
mod record;
mod table;
mod tree;
mod walk;

use std::any::type_name;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::change::{Change, Restored};
use super::envelope;
use super::error::SaveError;
use super::options::Options;
use super::path::Step;
use cursor::Cursor;
use keyed::Discarded;
pub(super) use table::SavedType;
use table::Table;
pub(super) use tree::{Node, tree};
pub(crate) use walk::Reader;

pub(super) fn decode<T: DeserializeOwned>(
    bytes: &[u8],
    options: &Options,
) -> Result<Restored<T>, SaveError> {
    let mut named_only = Vec::new();
    loop {
        let decoder = Decoder::open(bytes, options)?;
        let known = named_only.len();
        decoder.named_only.replace(named_only);
        let value = Reader::root(&decoder).and_then(|root| {
            root.read(|reader| T::deserialize(reader), || (Step::Root, Some(type_name::<T>())))
        });
        named_only = decoder.named_only.take();
        if named_only.len() == known {
            let value = value?;
            decoder.cursor.expect_end()?;
            let changes = decoder.changes.take().into_iter().map(|(_, change)| change);
            return Ok(Restored { value, changes: changes.collect() });
        }
    }
}

/// The state of one restore. It is shared, so that records can borrow it: see `record.rs`.
pub(super) struct Decoder {
    pub(super) table: Table,
    cursor: Cursor,
    options: Options,
    empty_values: Cell<u64>,
    discarded: Discarded,
    /// What was dropped or replaced, each with its offset.
    changes: RefCell<Vec<(usize, Change)>>,
    /// A value that starts before this offset holds a change or a failure.
    trouble_before: Cell<usize>,
    /// A read failed partway, so the cursor is in the middle of a value.
    derailed: Cell<bool>,
    /// A record's error, on its way past serde's generic error type.
    failure: Cell<Option<SaveError>>,
    /// The field lists of hand-written structs that refused to be read by position. serde gives
    /// a visitor one try, so finding one starts the restore again.
    named_only: RefCell<Vec<&'static [&'static str]>>,
}

impl Decoder {
    /// Checks the envelope and reads the tables.
    pub(super) fn open(bytes: &[u8], options: &Options) -> Result<Rc<Self>, SaveError> {
        let contents = envelope::open(bytes, &options.limits)?;
        let cursor = Cursor::new(bytes[..contents.end].to_vec(), contents.start);
        Ok(Rc::new(Self {
            table: Table::read(&cursor, &options.limits)?,
            cursor,
            options: options.clone(),
            empty_values: Cell::new(0),
            discarded: Discarded::default(),
            changes: RefCell::default(),
            trouble_before: Cell::new(0),
            derailed: Cell::new(false),
            failure: Cell::new(None),
            named_only: RefCell::default(),
        }))
    }

    /// Values without bytes are the one thing that the size of a save does not bound.
    #[inline]
    fn count_empty_value(&self) -> Result<(), SaveError> {
        self.empty_values.set(self.empty_values.get() + 1);
        self.check_empty_values(0)
    }

    #[inline]
    fn check_empty_values(&self, more: u64) -> Result<(), SaveError> {
        let size = self.cursor.size() + envelope::CHECKSUM;
        self.options.limits.check_empty_values(self.empty_values.get() + more, size)
    }

    /// The length of a sequence or map, refused at once if the save cannot hold that much.
    #[inline]
    fn take_collection_len(&self) -> Result<usize, SaveError> {
        let len: u64 = self.cursor.take()?;
        self.options.limits.check_items(len)?;
        self.check_empty_values(len.saturating_sub(self.cursor.remaining() as u64))?;
        Ok(len as usize)
    }

    #[cold]
    fn note_trouble(&self) {
        self.trouble_before.set(self.trouble_before.get().max(self.cursor.offset()));
    }
}
