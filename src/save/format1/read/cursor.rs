//! A position in a save's bytes. No read goes past the end or trusts a length.

use std::cell::Cell;
use std::fmt::Display;

use crate::save::error::SaveError;
use crate::save::format1::codec::{self, Primitive};

#[derive(Default)]
pub(crate) struct Cursor {
    bytes: Vec<u8>,
    offset: Cell<usize>,
}

impl Cursor {
    pub(crate) fn new(bytes: Vec<u8>, offset: usize) -> Self {
        Self { bytes, offset: Cell::new(offset) }
    }

    #[inline]
    pub(crate) fn offset(&self) -> usize {
        self.offset.get()
    }

    #[inline]
    pub(crate) fn seek(&self, offset: usize) {
        self.offset.set(offset);
    }

    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub(crate) fn remaining(&self) -> usize {
        self.size() - self.offset()
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[cold]
    pub(crate) fn damaged(&self, cause: impl Display) -> SaveError {
        SaveError::damaged(self.offset(), cause)
    }

    #[inline]
    pub(crate) fn take<T: Primitive>(&self) -> Result<T, SaveError> {
        match self.bytes.get(self.offset()..).and_then(codec::take_short) {
            Some((value, size)) => {
                self.seek(self.offset() + size);
                Ok(value)
            }
            None => self.take_any(),
        }
    }

    #[inline(never)]
    fn take_any<T: Primitive>(&self) -> Result<T, SaveError> {
        match codec::take(&self.bytes[self.offset()..]) {
            Ok((value, size)) => {
                self.seek(self.offset() + size);
                Ok(value)
            }
            Err(cause) => Err(self.damaged(cause)),
        }
    }

    /// A count of things that each take at least one of the remaining bytes.
    #[inline]
    pub(crate) fn take_len(&self) -> Result<usize, SaveError> {
        let len: u64 = self.take()?;
        if len <= self.remaining() as u64 { Ok(len as usize) } else { Err(self.too_long(len)) }
    }

    #[cold]
    fn too_long(&self, len: u64) -> SaveError {
        self.damaged(format_args!("a length of {len}, with {} bytes left", self.remaining()))
    }

    /// The item of `table` whose position comes next.
    #[inline]
    pub(crate) fn take_from<'t, T>(&self, table: &'t [T], what: &str) -> Result<&'t T, SaveError> {
        let position: u64 = self.take()?;
        let item = usize::try_from(position).ok().and_then(|position| table.get(position));
        item.ok_or_else(|| self.no_such(what, position))
    }

    #[cold]
    pub(crate) fn no_such(&self, what: &str, position: u64) -> SaveError {
        self.damaged(format_args!("there is no {what} number {position}"))
    }

    #[inline]
    pub(crate) fn take_bytes(&self) -> Result<&[u8], SaveError> {
        let len = self.take_len()?;
        let start = self.offset();
        self.seek(start + len);
        Ok(&self.bytes[start..start + len])
    }

    pub(crate) fn take_str(&self) -> Result<&str, SaveError> {
        str::from_utf8(self.take_bytes()?).map_err(|_| self.damaged("a string is not UTF-8"))
    }

    pub(crate) fn expect_end(&self) -> Result<(), SaveError> {
        match self.remaining() {
            0 => Ok(()),
            left => Err(self.damaged(format_args!("{left} bytes follow the saved value"))),
        }
    }
}
