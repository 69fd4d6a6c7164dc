//! Writing a record: its type's place in the table, the length of its payload, and the payload.

use std::rc::Rc;

use super::shapes::NodeId;
use super::{Encoder, Root, Writer};
use crate::save::error::SaveError;
use crate::save::format1::codec;
use crate::save::path::Step;

/// What a save's table says of a type.
#[derive(Clone, Copy)]
pub(in crate::save) struct TypeRow {
    pub(in crate::save) kind: &'static str,
    pub(in crate::save) name: &'static str,
    pub(in crate::save) version: u32,
    pub(in crate::save) rust_type: &'static str,
    /// The same for all records of one type in one game, and for no others. It is not saved.
    pub(in crate::save) identity: u64,
}

pub(super) struct WrittenType {
    pub(super) row: TypeRow,
    pub(super) count: u64,
    pub(super) shape: NodeId,
    /// See [`DirectWriter`](super::DirectWriter).
    pub(super) features: u64,
}

/// What a record knows of its type with no look-up. A type may go by several of these, but no two
/// types share one.
pub(in crate::save) type TypeHandle = (usize, usize);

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
pub(in crate::save) struct LentEncoder {
    pub(super) encoder: Rc<Encoder>,
    /// As in [`Writer`].
    pub(super) position: u64,
}

type Describe<'a> = &'a dyn Fn() -> Result<TypeRow, SaveError>;

impl LentEncoder {
    /// The writer that lent it.
    pub(in crate::save) fn writer(&self) -> Writer<'_> {
        Writer { encoder: &self.encoder, position: self.position }
    }
}

impl Writer<'_> {
    /// Writes a record where this writer has entered one. `describe` is called for a handle that is new to this save.
    #[inline]
    pub(in crate::save) fn write_record(
        self,
        handle: TypeHandle,
        describe: Describe<'_>,
        payload: Root<'_>,
    ) -> Result<(), SaveError> {
        let encoder = self.encoder;
        let known = {
            let handles = &encoder.output().types.handles;
            handles.binary_search_by_key(&handle, |&(handle, _)| handle).map(|at| handles[at].1)
        };
        let position = known.or_else(|at| self.add_type(handle, at, describe))?;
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
    ) -> Result<usize, SaveError> {
        let (row, output) = (describe()?, &mut *self.encoder.output());
        let Types { listed, handles } = &mut output.types;
        let known = listed.iter().position(|written| written.row.identity == row.identity);
        let position = known.unwrap_or(listed.len());
        if known.is_none() {
            listed.push(WrittenType {
                row,
                count: 0,
                features: 0,
                shape: output.shapes.add("", 0),
            });
        }
        handles.insert(at, (handle, position));
        Ok(position)
    }
}
