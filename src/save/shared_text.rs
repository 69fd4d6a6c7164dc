//! Text that many values in one save share, such as the name of a tree that a whole crowd runs.
//!
//! It is saved as a record with no payload, whose name is the text. So a save holds it once, in its
//! table, and each use takes two bytes. Other formats get a plain string.

use std::fmt;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, Visitor};
use serde::{Serialize, Serializer, ser};
use xxhash_rust::xxh64::xxh64;

use crate::save::SaveError;
use crate::save::bridge::{self, MARK};
use crate::save::format1::TEXT_KIND;
use crate::save::format1::read::RecordReader;

/// With its hash, by which a save knows it.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct SharedText(Arc<(u64, Box<str>)>);

impl SharedText {
    pub(crate) fn new(text: &str) -> Self {
        Self(Arc::new((xxh64(text.as_bytes(), 0), text.into())))
    }

    pub(in crate::save) fn hash(&self) -> u64 {
        self.0.0
    }

    fn read(at: RecordReader<'_>) -> Result<Self, SaveError> {
        let (saved, end) = at.take_header()?;
        if *saved.kind != *TEXT_KIND {
            return Err(SaveError::incompatible(format_args!(
                "the save holds a {} where text belongs",
                saved.kind
            )));
        }
        at.read_payload((saved, end), "text", |payload| <()>::deserialize(payload))?;
        Ok(saved.text.get_or_init(|| Self::new(&saved.name)).clone())
    }
}

impl std::ops::Deref for SharedText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.1
    }
}

impl fmt::Debug for SharedText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        str::fmt(self, f)
    }
}

impl Serialize for SharedText {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() {
            to.serialize_str(self)
        } else {
            to.serialize_newtype_struct(MARK, &Marked(self))
        }
    }
}

struct Marked<'a>(&'a SharedText);

impl Serialize for Marked<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Some(encoder) = bridge::ENCODER.take() else { return to.serialize_str(self.0) };
        encoder
            .writer()
            .write_text(self.0)
            .map_err(|error| bridge::pass_error(error, ser::Error::custom))?;
        to.serialize_unit_struct(MARK)
    }
}

impl<'de> Deserialize<'de> for SharedText {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if from.is_human_readable() {
            read_string(from)
        } else {
            from.deserialize_newtype_struct(MARK, TextVisitor)
        }
    }
}

fn read_string<'de, D: Deserializer<'de>>(from: D) -> Result<SharedText, D::Error> {
    String::deserialize(from).map(|text| SharedText::new(&text))
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = SharedText;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<SharedText, D::Error> {
        let Some(lent) = bridge::DECODER.take() else { return read_string(from) };
        SharedText::read(lent.reader()).map_err(|error| lent.fail(error))
    }
}
