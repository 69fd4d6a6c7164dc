//! Writing a value with no check of its shape, for the one type whose speed needs that: a mind.

use super::Writer;
use crate::save::format1::codec::{self, Primitive};
use crate::save::{FieldPath, SaveError};

/// Writes the bytes of a record's payload, whose shape this save has learnt already.
///
/// A shape holds only the variants, and the insides of lists, that have been written. So the type
/// gives each of those a bit among its **features**, and a value with a new one goes through serde.
#[derive(Clone, Copy)]
pub(crate) struct DirectWriter<'a>(Writer<'a>);

impl<'a> Writer<'a> {
    /// For the writer of a record's payload, which nests `depth` levels deep. If it gives `None`,
    /// the payload must be written through serde, which adds its features to the shape.
    #[inline]
    pub(crate) fn direct(self, features: u64, depth: usize) -> Option<DirectWriter<'a>> {
        let listed = &mut self.encoder.output().types.listed;
        let known = &mut listed.iter_mut().find(|written| written.shape == self.place())?.features;
        let is_known = *known != 0 && features & !*known == 0;
        *known |= features;
        (is_known && self.depth() as usize + depth <= self.encoder.limits.max_depth)
            .then_some(DirectWriter(self))
    }
}

impl<'a> DirectWriter<'a> {
    #[inline(always)]
    pub(crate) fn put(self, value: impl Primitive) {
        codec::put(&mut self.0.encoder.output().bytes, value);
    }

    #[inline(always)]
    pub(crate) fn put_len(self, len: usize, path: FieldPath<'_>) -> Result<(), SaveError> {
        self.put(len as u64);
        self.0.encoder.limits.check_items(len as u64).map_err(|error| error.along(path))
    }

    #[inline(always)]
    pub(crate) fn put_unit_variant(self, index: u8) {
        self.put(u32::from(index));
        self.0.encoder.output().empty_values += 1;
    }

    /// The writer for a record that is `levels` deep in the payload, counting itself.
    #[inline(always)]
    pub(in crate::save) fn record(self, levels: u32) -> Writer<'a> {
        Writer::new(self.0.encoder, self.0.place(), self.0.depth() + levels)
    }
}
