//! Writing a record: its type's place in the table, the length of its payload, and the payload.

use std::rc::Rc;

use super::shapes::NodeId;
use super::{Encoder, Root, Writer};
use crate::save::SharedText;
use crate::save::error::SaveError;
use crate::save::format1::TEXT_KIND;
use crate::save::format1::codec::{self, Primitive};
use crate::save::format1::tag::Tag;
use crate::save::path::{FieldPath, Step};

/// What a save's table says of a type.
#[derive(Clone, Copy)]
pub(crate) struct TypeRow {
    pub(crate) kind: &'static str,
    pub(crate) name: &'static str,
    pub(crate) version: u32,
    pub(crate) rust_type: &'static str,
    /// The same for all records of one type in one game, and for no others. It is not saved.
    pub(crate) identity: u64,
}

pub(super) struct WrittenType {
    pub(super) row: TypeRow,
    /// It stands for the row's name, which is then empty.
    pub(super) text: Option<SharedText>,
    pub(super) count: u64,
    pub(super) shape: NodeId,
    /// See [`DirectWriter`].
    pub(super) features: u64,
}

/// What a record knows of its type with no look-up. A type may go by several of these, but no two
/// types share one.
pub(crate) type TypeHandle = (usize, usize);

pub(super) struct Types {
    pub(super) listed: Vec<WrittenType>,
    /// Sorted, each with its position in `listed`.
    handles: Vec<(TypeHandle, usize)>,
}

impl Types {
    pub(super) fn new() -> Self {
        // Room for a usual mind.
        Self { listed: Vec::with_capacity(8), handles: Vec::with_capacity(8) }
    }
}

/// An encoder, as a record finds it: see `bridge.rs`.
pub(crate) struct LentEncoder {
    pub(super) encoder: Rc<Encoder>,
    /// As in [`Writer`].
    pub(super) position: u64,
}

type Describe<'a> = &'a dyn Fn() -> Result<TypeRow, SaveError>;

impl LentEncoder {
    /// The writer that lent it.
    pub(crate) fn writer(&self) -> Writer<'_> {
        Writer { encoder: &self.encoder, position: self.position }
    }
}

impl Writer<'_> {
    /// Writes a record where this writer has entered one. `describe` is called for a handle that is
    /// new to this save.
    #[inline]
    pub(crate) fn write_record(
        self,
        handle: TypeHandle,
        describe: Describe<'_>,
        payload: Root<'_>,
    ) -> Result<(), SaveError> {
        let position =
            self.find_type(handle).or_else(|at| self.add_type(handle, at, describe, None))?;
        self.write_listed(position, payload)
    }

    pub(crate) fn write_text(self, text: &SharedText) -> Result<(), SaveError> {
        let handle = (text.hash() as u32 as usize, (text.hash() >> 32) as usize);
        let describe = || {
            Ok(TypeRow { kind: TEXT_KIND, name: "", version: 1, rust_type: "text", identity: 0 })
        };
        let position = self
            .find_type(handle)
            .or_else(|at| self.add_type(handle, at, &describe, Some(text)))?;
        self.write_listed(position, &|payload| payload.empty(Tag::Unit))
    }

    /// The position of a type in the table, or else where its handle belongs among the others.
    #[inline]
    fn find_type(self, handle: TypeHandle) -> Result<usize, usize> {
        let handles = &self.encoder.output().types.handles;
        handles.binary_search_by_key(&handle, |&(handle, _)| handle).map(|at| handles[at].1)
    }

    #[inline]
    fn write_listed(self, position: usize, payload: Root<'_>) -> Result<(), SaveError> {
        let encoder = self.encoder;
        let (shape, reserved) = {
            let output = &mut *encoder.output();
            let written = &mut output.types.listed[position];
            written.count += 1;
            codec::put_len(&mut output.bytes, position);
            (written.shape, codec::reserve_len(&mut output.bytes))
        };
        payload(self.at(shape)).map_err(|error| {
            let row = encoder.output().types.listed[position].row;
            error.within(Step::record(row.kind, row.name), Some(row.rust_type))
        })?;
        let bytes = &mut encoder.output().bytes;
        let len = bytes.len() - reserved - 1;
        codec::fill_len(bytes, reserved, len);
        encoder.limits.check_bytes(bytes.len() as u64)
    }

    #[cold]
    fn add_type(
        self,
        handle: TypeHandle,
        at: usize,
        describe: Describe<'_>,
        text: Option<&SharedText>,
    ) -> Result<usize, SaveError> {
        let (row, output) = (describe()?, &mut *self.encoder.output());
        let Types { listed, handles } = &mut output.types;
        // A text has only one handle.
        let others = if text.is_some() { &[][..] } else { &listed[..] };
        let known = others.iter().position(|written| written.row.identity == row.identity);
        let position = known.unwrap_or(listed.len());
        if known.is_none() {
            let shape = output.shapes.add("", 0);
            listed.push(WrittenType { row, text: text.cloned(), count: 0, features: 0, shape });
        }
        handles.insert(at, (handle, position));
        Ok(position)
    }
}

/// Writes a record's payload with no check of its shape, which this save has learnt already. It is
/// for the one type whose speed needs that: a mind.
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
    pub(crate) fn record(self, levels: u32) -> Writer<'a> {
        Writer::new(self.0.encoder, self.0.place(), self.0.depth() + levels)
    }
}
