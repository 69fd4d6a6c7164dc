//! Reading a save. Every byte is read as the saved shape says, never as today's type says, so a
//! changed type cannot shift what follows it.

mod access;
mod by_name;
mod cursor;
mod deserializer;
mod direct;
mod head;
mod keyed;
mod lent;
mod number;
mod report;
mod table;
mod walk;

use std::any::type_name;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::envelope;
use crate::save::change::Restored;
use crate::save::error::SaveError;
use crate::save::options::Options;
use crate::save::path::Step;
use by_name::Aliases;
use cursor::Cursor;
pub(crate) use head::{Head, Opened};
use keyed::KeyEdits;

pub(crate) use direct::{DirectReader, Layout};
pub(crate) use lent::{LentDecoder, RecordReader};
use report::Report;
pub(crate) use table::SavedType;
use table::Table;
pub(crate) use walk::Reader;

/// It says too whether some saved value was passed over and not read.
pub(crate) fn decode<T: DeserializeOwned>(
    bytes: &[u8],
    options: &Options,
) -> Result<(Restored<T>, bool), SaveError> {
    let mut learnt = Learnt::default();
    loop {
        let (decoder, known) = (Decoder::open(bytes, options)?, learnt.named_only.len());
        decoder.learnt.replace(learnt);
        let value = Reader::root(&decoder).and_then(|root| {
            root.read(|reader| T::deserialize(reader), || (Step::Root, Some(type_name::<T>())))
        });
        learnt = decoder.learnt.take();
        let is_unsure = learnt.aliases.needs_another_pass() && value.is_ok();
        if learnt.named_only.len() == known && !is_unsure {
            let value = value?;
            decoder.cursor.expect_end()?;
            return Ok((decoder.report.take().attach(value)?, decoder.has_discarded.get()));
        }
    }
}

/// What a restore finds out about today's types. serde gives a visitor one try, so some findings
/// start the restore again.
#[derive(Default)]
struct Learnt {
    /// The field lists of hand-written structs that refused to be read by position.
    named_only: Vec<&'static [&'static str]>,
    aliases: Aliases,
}

/// The state of one restore. It is shared, so that records can borrow it: see `bridge.rs`.
#[derive(Default)]
pub(crate) struct Decoder {
    pub(crate) table: Table,
    pub(crate) cursor: Cursor,
    pub(crate) options: Options,
    empty_values: Cell<u64>,
    pub(crate) keys: KeyEdits,
    report: RefCell<Report>,
    /// How many states have been dropped or replaced.
    pub(crate) lost_states: Cell<u32>,
    /// The version of the last `versioned!` record that needed a migration, and
    /// the progress at the start of its payload.
    pub(crate) last_version: Cell<Option<(u32, u64)>>,
    has_discarded: Cell<bool>,
    /// The progress at the start of the last value that a visitor chose to ignore.
    last_ignored: Cell<Option<u64>>,
    /// A value that starts before this progress holds something to report, or a failure.
    trouble_before: Cell<u64>,
    /// A read failed partway, so the cursor is in the middle of a value.
    derailed: Cell<bool>,
    learnt: RefCell<Learnt>,
}

impl Decoder {
    /// Checks the envelope and reads the tables.
    pub(crate) fn open(bytes: &[u8], options: &Options) -> Result<Rc<Self>, SaveError> {
        let contents = envelope::open(bytes, &options.limits)?;
        let cursor = Cursor::new(bytes[..contents.end].to_vec(), contents.start);
        let table = Table::read(&cursor, &options.limits)?;
        Ok(Rc::new(Self { table, cursor, options: options.clone(), ..Self::default() }))
    }

    /// A number that reading any value raises, even one that takes no bytes.
    #[inline]
    pub(crate) fn progress(&self) -> u64 {
        self.cursor.offset() as u64 + self.empty_values.get()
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

    /// Marks that `error` leaves the cursor inside a value.
    #[cold]
    fn derail(&self, error: SaveError) -> SaveError {
        self.derailed.set(true);
        self.note_trouble();
        error
    }

    #[cold]
    fn note_trouble(&self) {
        self.trouble_before.set(self.trouble_before.get().max(self.progress()));
    }
}
