//! Reading maps and sets, where a patch that makes two keys equal would lose an entry unseen.
//!
//! serde shows a reader neither the keys that it has built nor the size of the collection. So a
//! key is compared by its saved bytes, edited: a dropped field is cut out, and a field or variant
//! is marked with its number in today's type.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess};

use super::Decoder;
use super::access::{Items, all_read, value_before_key};
use super::walk::Reader;
use crate::save::error::SaveError;
use crate::save::format1::codec;
use crate::save::format1::tag::Tag;

/// The entries of a map, or the items of a set.
pub(super) struct Keyed<'a> {
    items: Items<'a>,
    /// A key has been read, and its value has not.
    value_is_next: bool,
    /// It has two keys that could be equal.
    is_checked: bool,
    /// Each key as today's type reads it, one after another.
    edited: Vec<u8>,
    /// Where each key is in `edited`, and in the save.
    keys: Vec<(Range<usize>, Range<usize>)>,
}

impl<'a> Keyed<'a> {
    pub(super) fn new(reader: Reader<'a>) -> Result<Self, SaveError> {
        let items = Items::new(reader)?;
        let is_checked = items.left() > 1;
        Ok(Self { items, value_is_next: false, is_checked, edited: Vec::new(), keys: Vec::new() })
    }

    pub(super) fn visit<T>(
        mut self,
        visit: impl FnOnce(&mut Self) -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        let value = visit(&mut self)?;
        self.finish().map(|()| value)
    }

    fn finish(self) -> Result<(), SaveError> {
        let Self { items, value_is_next, edited, mut keys, .. } = self;
        let reader = items.reader;
        all_read(value_is_next.into())?;
        items.finish()?;
        let (saved, is_set) = (reader.decoder.cursor.bytes(), reader.shape.tag == Tag::Seq);
        keys.sort_unstable_by_key(|(key, _)| &edited[key.clone()]);
        // A hand-written map may have held a key twice all along, and is left to it.
        let is_merged = keys.array_windows().any(|[(a, saved_a), (b, saved_b)]| {
            edited[a.clone()] == edited[b.clone()]
                && (is_set || saved.get(saved_a.clone()) != saved.get(saved_b.clone()))
        });
        if is_merged {
            return Err(SaveError::needs_migration(
                "two of its saved keys or items are now equal, so one would be lost",
            ));
        }
        Ok(())
    }

    fn next_distinct<K: DeserializeSeed<'a>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, SaveError> {
        if !self.is_checked || self.items.left() == 0 {
            return self.items.next_element_seed(seed);
        }
        let decoder = self.items.reader.decoder;
        decoder.keys.open_keys.update(|open| open + 1);
        let start = decoder.start_key_edit();
        let key = self.items.next_element_seed(seed);
        self.close_key(start);
        key
    }

    fn close_key(&mut self, start: EditStart) {
        let Reader { decoder, shape, .. } = self.items.reader;
        let is_edited = decoder.keys.edits.borrow().len() > start.edits;
        // A map's keys were distinct when saved, and plain numbers and text stay so unless they
        // are migrated. A set may have been a list then.
        if shape.tag == Tag::Seq || shape.parts[0].shape.tag.has_parts() || is_edited {
            let first = self.edited.len();
            decoder.write_key(start, &mut self.edited);
            self.keys.push((first..self.edited.len(), start.offset..decoder.cursor.offset()));
        }
        decoder.keys.open_keys.update(|open| open - 1);
        if !decoder.keys.is_in_key() {
            decoder.keys.edits.borrow_mut().clear();
        }
    }
}

impl<'de> SeqAccess<'de> for Keyed<'de> {
    type Error = SaveError;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, SaveError> {
        self.next_distinct(seed)
    }

    fn size_hint(&self) -> Option<usize> {
        self.items.size_hint()
    }
}

impl<'de> MapAccess<'de> for Keyed<'de> {
    type Error = SaveError;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, SaveError> {
        if self.value_is_next {
            self.next_value::<IgnoredAny>()?;
        }
        let key = self.next_distinct(seed);
        self.value_is_next = !matches!(key, Ok(None));
        key
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, SaveError> {
        if !std::mem::take(&mut self.value_is_next) {
            return Err(value_before_key());
        }
        self.items.read(1, seed)
    }

    fn size_hint(&self) -> Option<usize> {
        self.items.size_hint()
    }
}

#[derive(Default)]
pub(crate) struct KeyEdits {
    /// A key may hold a map of its own.
    open_keys: Cell<usize>,
    /// Bytes of the save to leave out, each with the mark that stands for them.
    edits: RefCell<Vec<(Range<usize>, Option<u64>)>>,
}

/// The start of a key, or of a part of one.
#[derive(Clone, Copy)]
pub(crate) struct EditStart {
    offset: usize,
    edits: usize,
}

impl KeyEdits {
    #[inline]
    pub(crate) fn is_in_key(&self) -> bool {
        self.open_keys.get() > 0
    }

    pub(crate) fn replace(&self, bytes: Range<usize>, mark: Option<u64>) {
        self.edits.borrow_mut().push((bytes, mark));
    }
}

impl Decoder {
    pub(crate) fn start_key_edit(&self) -> EditStart {
        EditStart { offset: self.cursor.offset(), edits: self.keys.edits.borrow().len() }
    }

    /// If a key is being read, puts `mark` in the place of all that has been read since `start`.
    pub(crate) fn edit_key(&self, start: EditStart, mark: Option<u64>) {
        if self.keys.is_in_key() {
            self.keys.edits.borrow_mut().truncate(start.edits);
            self.keys.replace(start.offset..self.cursor.offset(), mark);
        }
    }

    /// Appends to `out` the edited key that has just been read.
    fn write_key(&self, start: EditStart, out: &mut Vec<u8>) {
        let (bytes, end, mut all) =
            (self.cursor.bytes(), self.cursor.offset(), self.keys.edits.borrow_mut());
        let edits = &mut all[start.edits..];
        edits.sort_by_key(|(range, _)| range.start);
        // Marks follow the bytes, each with its place among them, so neither passes for the other.
        let (first, mut offset, mut marks) = (out.len(), start.offset, Vec::new());
        for (range, mark) in edits {
            out.extend_from_slice(bytes.get(offset..range.start).unwrap_or_default());
            marks.extend(mark.iter().flat_map(|&mark| [(out.len() - first) as u64, mark]));
            offset = offset.max(range.end);
        }
        out.extend_from_slice(bytes.get(offset..end).unwrap_or_default());
        let kept = (out.len() - first) as u32;
        marks.into_iter().for_each(|number| codec::put(out, number));
        out.extend_from_slice(&kept.to_le_bytes());
    }
}
