//! Writing a save: bincode's bytes, and beside them the shape of what was written.

mod compound;
mod hash_order;
mod serializer;
mod sketch;
mod table;

use std::any::{TypeId, type_name};
use std::cell::{Cell, RefCell, RefMut};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::rc::{Rc, Weak};

use serde::Serialize;

use super::error::SaveError;
use super::limits::Limits;
use super::path::Step;
use super::record::{Payload, Record};
use super::{codec, envelope};
pub(crate) use serializer::Writer;
use sketch::{Form, Node};
use table::WrittenType;

thread_local! {
    static LENT: Cell<Option<LentEncoder>> = const { Cell::new(None) };
}

/// A save, and the Rust name of each type in its table.
pub(super) fn encode_with_types<T: Serialize + ?Sized>(
    value: &T,
    limits: Limits,
) -> Result<(Vec<u8>, Vec<&'static str>), SaveError> {
    encode_root(&|writer| value.serialize(writer), Some(type_name::<T>()), limits)
}

pub(super) fn encode_payload(value: &dyn Payload, limits: Limits) -> Result<Vec<u8>, SaveError> {
    encode_root(&|writer| value.write(writer), None, limits).map(|(bytes, _)| bytes)
}

type Root<'a> = &'a dyn Fn(Writer<'_>) -> Result<(), SaveError>;

fn encode_root(
    root: Root<'_>,
    rust_type: Option<&'static str>,
    limits: Limits,
) -> Result<(Vec<u8>, Vec<&'static str>), SaveError> {
    let encoder = Encoder::new(limits);
    let bytes = encoder.write_root(root).and_then(|()| encoder.seal());
    let bytes = bytes.map_err(|error| error.within(Step::Root, rust_type).during("save"))?;
    let rust_types =
        encoder.types.borrow().listed.iter().map(|written| written.rust_type).collect();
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
    this: Weak<Self>,
    out: RefCell<Vec<u8>>,
    root: Node,
    types: RefCell<Types>,
    /// Some place got a second shape after values were written there without a tag.
    widened: Cell<bool>,
    empty_values: Cell<u64>,
    /// A record's error, on its way past serde's generic error type.
    failure: Cell<Option<SaveError>>,
}

#[derive(Default)]
struct Types {
    listed: Vec<Rc<WrittenType>>,
    /// By a record's wrapper and the type that it holds. Its order is never read.
    by_id: HashMap<(TypeId, TypeId), Rc<WrittenType>, BuildHasherDefault<TypeIdHasher>>,
}

/// A `TypeId` is a hash already.
#[derive(Default)]
struct TypeIdHasher(u64);

impl Hasher for TypeIdHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 = self.0.rotate_left(7) ^ word;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// An encoder, as a record finds it.
pub(super) struct LentEncoder {
    encoder: Rc<Encoder>,
    depth: usize,
}

impl Encoder {
    fn new(limits: Limits) -> Rc<Self> {
        Rc::new_cyclic(|this| {
            let (out, root, types, widened, empty_values, failure) = Default::default();
            Self { limits, this: this.clone(), out, root, types, widened, empty_values, failure }
        })
    }

    #[inline]
    fn out(&self) -> RefMut<'_, Vec<u8>> {
        self.out.borrow_mut()
    }

    #[inline]
    fn count_empty_value(&self) {
        self.empty_values.set(self.empty_values.get() + 1);
    }

    /// The shape for a value of `form` at `place`. Where there are several, it writes which.
    #[inline]
    fn enter<'a>(&self, place: &'a Node, form: Form) -> &'a Node {
        if place.is_only(form) { place } else { self.enter_rare(place, form) }
    }

    #[cold]
    #[inline(never)]
    fn enter_rare<'a>(&self, place: &'a Node, form: Form) -> &'a Node {
        let (node, choice) = place.choose(form, &self.widened);
        choice.into_iter().for_each(|choice| codec::put_len(&mut self.out(), choice));
        node
    }

    #[inline]
    fn lend(&self, depth: usize) {
        LENT.set(self.this.upgrade().map(|encoder| LentEncoder { encoder, depth }));
    }

    #[inline]
    pub(super) fn take_lent() -> Option<LentEncoder> {
        LENT.take()
    }

    fn write_root(&self, root: Root<'_>) -> Result<(), SaveError> {
        // A place that turns out to hold several shapes needs a tag on each of its values, the
        // earlier ones included. The first pass finds every such place, so two are enough.
        for _ in 0..2 {
            root(Writer::new(self, &self.root, 0))?;
            if !self.widened.take() {
                return Ok(());
            }
            self.out().clear();
            self.empty_values.set(0);
            self.types.borrow().listed.iter().for_each(|written| written.count.set(0));
        }
        Err(SaveError::unsaveable("it serializes differently each time"))
    }

    fn seal(&self) -> Result<Vec<u8>, SaveError> {
        let tables = table::write(&self.types.borrow().listed, &self.root, &self.limits)?;
        let bytes = envelope::seal(&tables, self.out.take());
        self.limits.check_bytes(bytes.len() as u64)?;
        self.limits.check_empty_values(self.empty_values.get(), bytes.len())?;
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
        let encoder = &*self.encoder;
        let key = (TypeId::of::<R>(), record.held_type().0);
        let known = encoder.types.borrow().by_id.get(&key).cloned();
        let written = known.map_or_else(|| self.add_type(key, record), Ok)?;
        written.count.set(written.count.get() + 1);

        let mut out = encoder.out();
        codec::put_len(&mut out, written.position);
        let reserved = codec::reserve_len(&mut out);
        drop(out);

        let writer = Writer::new(encoder, &written.shape, self.depth);
        record.with_payload(|payload| payload.write(writer)).map_err(|error| {
            error.within(Step::record(R::KIND, written.name), Some(written.rust_type))
        })?;

        let out = &mut *encoder.out();
        codec::fill_len(out, reserved, out.len() - reserved - 1);
        Ok(())
    }

    #[cold]
    fn add_type<R: Record>(
        &self,
        key: (TypeId, TypeId),
        record: &R,
    ) -> Result<Rc<WrittenType>, SaveError> {
        let (entry, types) = (record.entry()?, &mut *self.encoder.types.borrow_mut());
        let written = Rc::new(WrittenType {
            kind: R::KIND,
            name: entry.name,
            rust_type: entry.rust_type,
            version: entry.value.current(),
            position: types.listed.len(),
            count: Cell::new(0),
            shape: Node::default(),
        });
        types.listed.push(Rc::clone(&written));
        types.by_id.insert(key, Rc::clone(&written));
        Ok(written)
    }
}
