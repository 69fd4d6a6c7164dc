//! What today's types make of a saved key, so that two which a patch has made equal can be found.
//!
//! serde shows a reader neither the keys that it has built nor the size of the collection. So a
//! key is compared by its saved bytes, edited: a dropped field is cut out, and a field or variant
//! is marked with its number in today's type.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use super::Decoder;
use crate::save::format1::codec;

#[derive(Default)]
pub(in crate::save) struct KeyEdits {
    /// A key may hold a map of its own.
    open_keys: Cell<usize>,
    /// Bytes of the save to leave out, each with the mark that stands for them.
    edits: RefCell<Vec<(Range<usize>, Option<u64>)>>,
}

/// The start of a key, or of a part of one.
#[derive(Clone, Copy)]
pub(in crate::save) struct EditStart {
    pub(in crate::save) offset: usize,
    edits: usize,
}

impl KeyEdits {
    #[inline]
    pub(in crate::save) fn is_in_key(&self) -> bool {
        self.open_keys.get() > 0
    }

    pub(in crate::save) fn replace(&self, bytes: Range<usize>, mark: Option<u64>) {
        self.edits.borrow_mut().push((bytes, mark));
    }
}

impl Decoder {
    pub(in crate::save) fn start_key_edit(&self) -> EditStart {
        EditStart { offset: self.cursor.offset(), edits: self.keys.edits.borrow().len() }
    }

    /// If a key is being read, puts `mark` in the place of all that has been read since `start`.
    pub(in crate::save) fn edit_key(&self, start: EditStart, mark: Option<u64>) {
        if self.keys.is_in_key() {
            self.keys.edits.borrow_mut().truncate(start.edits);
            self.keys.replace(start.offset..self.cursor.offset(), mark);
        }
    }

    pub(in crate::save) fn open_key(&self) -> EditStart {
        self.keys.open_keys.update(|open| open + 1);
        self.start_key_edit()
    }

    pub(in crate::save) fn close_key(&self) {
        self.keys.open_keys.update(|open| open - 1);
        if !self.keys.is_in_key() {
            self.keys.edits.borrow_mut().clear();
        }
    }

    pub(in crate::save) fn is_edited(&self, start: EditStart) -> bool {
        self.keys.edits.borrow().len() > start.edits
    }

    /// Appends to `out` the edited key that has just been read.
    pub(in crate::save) fn write_key(&self, start: EditStart, out: &mut Vec<u8>) {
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
