//! Reading maps and sets, where a patch that makes two keys equal would lose an entry unseen.

use std::any::type_name;
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::ops::Range;

use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess};

use super::access::{Items, all_read, value_before_key};
use super::walk::Reader;
use crate::save::error::{NEEDS_MIGRATION, SaveError};
use crate::save::shape::Tag;

/// Whether a sequence is being read as a well-known set. serde shows nothing but the type.
#[inline(always)]
pub(super) fn is_set<T>() -> bool {
    let name = type_name::<T>().as_bytes();
    let sets: [&[u8]; 4] = [
        b"std::collections::hash::set::",
        b"alloc::collections::btree::set::",
        b"hashbrown::set::",
        b"indexmap::set::",
    ];
    sets.iter().any(|set| name.starts_with(set))
}

/// The bytes of the keys being read that today's types have no place for.
#[derive(Default)]
pub(super) struct Discarded {
    open_keys: Cell<usize>,
    ranges: RefCell<Vec<Range<usize>>>,
}

impl Discarded {
    #[inline]
    pub(super) fn is_watched(&self) -> bool {
        self.open_keys.get() > 0
    }

    pub(super) fn note(&self, range: Range<usize>) {
        if self.is_watched() && !range.is_empty() {
            self.ranges.borrow_mut().push(range);
        }
    }
}

/// The entries of a map, or the items of a set.
pub(super) struct Keyed<'a> {
    reader: Reader<'a>,
    items: Items<'a>,
    /// A key has been read, and its value has not.
    value_is_next: bool,
    /// What is left of each key that may equal another.
    suspects: BTreeSet<Cow<'a, [u8]>>,
}

impl<'a> Keyed<'a> {
    pub(super) fn new(reader: Reader<'a>) -> Result<Self, SaveError> {
        let items = Items::new(reader)?;
        Ok(Self { reader, items, value_is_next: false, suspects: BTreeSet::new() })
    }

    pub(super) fn visit<T>(
        mut self,
        visit: impl FnOnce(&mut Self) -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        let value = visit(&mut self)?;
        all_read(self.value_is_next.into())?;
        self.items.finish().map(|()| value)
    }

    fn next_distinct<K: DeserializeSeed<'a>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, SaveError> {
        let (cursor, discarded) = (&self.reader.decoder.cursor, &self.reader.decoder.discarded);
        let (start, earlier) = (cursor.offset(), discarded.ranges.borrow().len());
        discarded.open_keys.update(|open| open + 1);
        let key = self.items.next_element_seed(seed);
        discarded.open_keys.update(|open| open - 1);
        let Some(key) = key? else { return Ok(None) };

        let mut gaps = discarded.ranges.borrow_mut();
        let left = without(cursor.bytes(), start..cursor.offset(), &gaps[earlier..]);
        if !discarded.is_watched() {
            gaps.clear();
        }
        // A map's whole keys were distinct when saved. A set may have been a list then.
        let is_suspect = matches!(left, Cow::Owned(_)) || self.reader.shape.tag == Tag::Seq;
        if is_suspect && !self.suspects.insert(left) {
            return Err(SaveError::incompatible(format_args!(
                "two of its saved keys or items are now equal, so one would be lost. \
                 {NEEDS_MIGRATION}"
            )));
        }
        Ok(Some(key))
    }
}

fn without<'a>(bytes: &'a [u8], whole: Range<usize>, gaps: &[Range<usize>]) -> Cow<'a, [u8]> {
    if gaps.is_empty() {
        return Cow::Borrowed(&bytes[whole]);
    }
    let starts = std::iter::once(whole.start).chain(gaps.iter().map(|gap| gap.end));
    let ends = gaps.iter().map(|gap| gap.start).chain([whole.end]);
    starts.zip(ends).filter_map(|(start, end)| bytes.get(start..end)).flatten().copied().collect()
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
