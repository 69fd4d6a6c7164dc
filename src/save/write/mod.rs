//! Writing a save: bincode's bytes, and beside them the shape of what was written.

mod compound;
mod hash_order;
mod serializer;
mod sketch;
mod table;

use std::any::{TypeId, type_name};
use std::cell::{Cell, RefCell, RefMut};
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;

use super::error::SaveError;
use super::limits::Limits;
use super::path::Step;
use super::record::Record;
use super::{codec, envelope};
pub(crate) use serializer::Writer;
use sketch::{NodeId, Sketch};
use table::WrittenType;

thread_local! {
    static LENT: Cell<Option<LentEncoder>> = const { Cell::new(None) };
}

/// A save, and the Rust name of each type in its table.
pub(super) fn encode_with_types<T: Serialize + ?Sized>(
    value: &T,
    limits: Limits,
) -> Result<(Vec<u8>, Vec<&'static str>), SaveError> {
    let encoder = Encoder::new(limits);
    let bytes = encoder.write_root(value).and_then(|()| encoder.seal());
    let bytes =
        bytes.map_err(|error| error.within(Step::Root, Some(type_name::<T>())).during("save"))?;
    let rust_types = encoder.draft().types.iter().map(|written| written.rust_type).collect();
    Ok((bytes, rust_types))
}

pub(super) fn encode<T: Serialize + ?Sized>(
    value: &T,
    limits: Limits,
) -> Result<Vec<u8>, SaveError> {
    encode_with_types(value, limits).map(|(bytes, _)| bytes)
}

/// The state of one save. It is shared, so that records can borrow it: see `record.rs`.
pub(super) struct Encoder {
    limits: Limits,
    draft: RefCell<Draft>,
    /// A record's error, on its way past serde's generic error type.
    failure: Cell<Option<SaveError>>,
}

#[derive(Default)]
struct Draft {
    out: Vec<u8>,
    sketch: Sketch,
    types: Vec<WrittenType>,
    /// From a record's wrapper and the type that it holds, to the position in `types`.
    positions: BTreeMap<(TypeId, TypeId), usize>,
    empty_values: u64,
}

/// An encoder, as a record finds it.
pub(super) struct LentEncoder {
    encoder: Rc<Encoder>,
    depth: usize,
}

impl Encoder {
    fn new(limits: Limits) -> Rc<Self> {
        Rc::new(Self { limits, draft: RefCell::default(), failure: Cell::new(None) })
    }

    #[inline]
    fn draft(&self) -> RefMut<'_, Draft> {
        self.draft.borrow_mut()
    }

    #[inline]
    pub(super) fn take_lent() -> Option<LentEncoder> {
        LENT.take()
    }

    fn write_root<T: Serialize + ?Sized>(self: &Rc<Self>, value: &T) -> Result<(), SaveError> {
        // A place that turns out to hold several shapes needs a tag on each of its values, the
        // earlier ones included. The first pass finds every such place, so two are enough.
        for _ in 0..2 {
            value.serialize(Writer::new(self, NodeId::ROOT, 0))?;
            let draft = &mut *self.draft();
            if !draft.sketch.take_widened() {
                return Ok(());
            }
            draft.out.clear();
            draft.empty_values = 0;
            draft.types.iter_mut().for_each(|written| written.count = 0);
        }
        Err(SaveError::unsaveable("it serializes differently each time"))
    }

    fn seal(&self) -> Result<Vec<u8>, SaveError> {
        let draft = self.draft();
        let tables = table::write(&draft.types, &draft.sketch, &self.limits)?;
        let bytes = envelope::seal(&[&tables, &draft.out]);
        self.limits.check_bytes(bytes.len() as u64)?;
        self.limits.check_empty_values(draft.empty_values, bytes.len())?;
        Ok(bytes)
    }
}

impl LentEncoder {
    /// Writes `record`. The writer that lent the encoder picks up any error.
    #[inline]
    pub(super) fn write_record<R: Record>(self, record: &R) {
        if let Err(error) = self.try_write_record(record) {
            self.encoder.failure.set(Some(error));
        }
    }

    #[inline]
    fn try_write_record<R: Record>(&self, record: &R) -> Result<(), SaveError> {
        let (type_id, rust_type) = record.held_type();
        let key = (TypeId::of::<R>(), type_id);
        let known = self.encoder.draft().positions.get(&key).copied();
        let position = match known {
            Some(position) => position,
            None => self.add_type(key, record)?,
        };

        let mut draft = self.encoder.draft();
        let written = &mut draft.types[position];
        written.count += 1;
        let (name, shape) = (written.name, written.shape);
        codec::put_len(&mut draft.out, position);
        let reserved = codec::reserve_len(&mut draft.out);
        drop(draft);

        let writer = Writer::new(&self.encoder, shape, self.depth);
        let payload = record.with_payload(|payload| payload.write(writer));
        payload.map_err(|error| error.within(Step::record(R::KIND, name), Some(rust_type)))?;

        let out = &mut self.encoder.draft().out;
        codec::fill_len(out, reserved, out.len() - reserved - 1);
        Ok(())
    }

    #[cold]
    fn add_type<R: Record>(&self, key: (TypeId, TypeId), record: &R) -> Result<usize, SaveError> {
        let entry = record.entry()?;
        let draft = &mut *self.encoder.draft();
        let (name, version, shape) = (entry.name, entry.value.current(), draft.sketch.add_node());
        draft.positions.insert(key, draft.types.len());
        let rust_type = entry.rust_type;
        draft.types.push(WrittenType { kind: R::KIND, name, rust_type, version, count: 0, shape });
        Ok(draft.types.len() - 1)
    }
}
