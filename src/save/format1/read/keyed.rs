//! Reading maps and sets, where a patch that makes two keys equal would lose an entry unseen.

use std::ops::Range;

use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess};

use super::access::{Items, all_read, value_before_key};
use super::key_edits::EditStart;
use super::walk::Reader;
use crate::save::error::SaveError;
use crate::save::format1::tag::Tag;

/// The entries of a map, or the items of a set.
pub(super) struct Keyed<'a> {
    reader: Reader<'a>,
    items: Items<'a>,
    /// A key has been read, and its value has not.
    value_is_next: bool,
    /// It has two keys that could be equal.
    is_checked: bool,
    /// Each key as today's type reads it, one after another: see `key_edits.rs`.
    edited: Vec<u8>,
    /// Where each key is in `edited`, and in the save.
    keys: Vec<(Range<usize>, Range<usize>)>,
}

impl<'a> Keyed<'a> {
    pub(super) fn new(reader: Reader<'a>) -> Result<Self, SaveError> {
        let items = Items::new(reader)?;
        let is_checked = items.left() > 1;
        Ok(Self {
            reader,
            items,
            value_is_next: false,
            is_checked,
            edited: Vec::new(),
            keys: Vec::new(),
        })
    }

    pub(super) fn visit<T>(
        mut self,
        visit: impl FnOnce(&mut Self) -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        let value = visit(&mut self)?;
        self.finish().map(|()| value)
    }

    fn finish(self) -> Result<(), SaveError> {
        let Self { reader, items, value_is_next, edited, mut keys, .. } = self;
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
        let start =
            (self.is_checked && self.items.left() > 0).then(|| self.reader.decoder.open_key());
        let key = self.items.next_element_seed(seed);
        if let Some(start) = start {
            self.close_key(start);
        }
        key
    }

    fn close_key(&mut self, start: EditStart) {
        let (decoder, first) = (self.reader.decoder, self.edited.len());
        // A map's keys were distinct when saved, and plain numbers and text stay so unless they
        // are migrated. A set may have been a list then.
        let shape = self.reader.shape;
        if shape.tag == Tag::Seq || shape.parts[0].shape.tag.has_parts() || decoder.is_edited(start)
        {
            decoder.write_key(start, &mut self.edited);
            self.keys.push((first..self.edited.len(), start.offset..decoder.cursor.offset()));
        }
        decoder.close_key();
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
