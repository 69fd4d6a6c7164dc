//! Writing a save: bincode's bytes, and beside them the shape of what was written.

mod compound;
mod hash_order;
mod serializer;
mod sketch;
mod table;

use std::any::{TypeId, type_name};
use std::cell::{Cell, RefCell, RefMut};
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};
use std::rc::{Rc, Weak};

use serde::Serialize;

use super::error::SaveError;
use super::limits::Limits;
use super::path::Step;
use super::record::{Payload, Record};
use super::versioned::{self, Versioned};
use super::{codec, envelope};
pub(crate) use serializer::Writer;
use sketch::{Form, Node};
use table::WrittenType;

thread_local! {
    static LENT: Cell<Option<LentEncoder>> = const { Cell::new(None) };
}

/// A save, with what its encoder knows of the types in it.
pub(super) struct Encoded {
    pub(super) bytes: Vec<u8>,
    encoder: Rc<Encoder>,
}

impl Encoded {
    /// The Rust name of each type in its table.
    pub(super) fn rust_types(&self) -> Vec<&'static str> {
        self.encoder.types.borrow().listed.iter().map(|written| written.rust_type).collect()
    }

    /// A hash for each shape at each place in it, which does not depend on what else it holds.
    pub(super) fn shape_hashes(&self, seed: u64) -> Vec<u64> {
        let mut hashes = Vec::new();
        self.encoder.root.hash_shapes(seed, &mut hashes);
        for written in &self.encoder.types.borrow().listed {
            written.shape.hash_shapes(seed ^ written.identity, &mut hashes);
        }
        hashes
    }
}

pub(super) fn encode_whole<T: Serialize + ?Sized>(
    value: &T,
    limits: Limits,
) -> Result<Encoded, SaveError> {
    encode_root(&|writer| value.serialize(writer), Some(type_name::<T>()), limits)
}

pub(super) fn encode<T: Serialize + ?Sized>(
    value: &T,
    limits: Limits,
) -> Result<Vec<u8>, SaveError> {
    encode_whole(value, limits).map(|encoded| encoded.bytes)
}

pub(super) fn encode_payload(value: &dyn Payload, limits: Limits) -> Result<Vec<u8>, SaveError> {
    encode_root(&|writer| value.write(writer), None, limits).map(|encoded| encoded.bytes)
}

type Root<'a> = &'a dyn Fn(Writer<'_>) -> Result<(), SaveError>;

fn encode_root(
    root: Root<'_>,
    rust_type: Option<&'static str>,
    limits: Limits,
) -> Result<Encoded, SaveError> {
    let encoder = Encoder::new(limits);
    let bytes = encoder.write_root(root).and_then(|()| encoder.seal());
    let bytes = bytes.map_err(|error| error.within(Step::Root, rust_type).during("save"))?;
    Ok(Encoded { bytes, encoder })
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
    /// How many shapes have been met, each of which takes an entry in the tables.
    shapes: Cell<u64>,
    /// A record's error, on its way past serde's generic error type.
    failure: Cell<Option<SaveError>>,
}

#[derive(Default)]
struct Types {
    listed: Vec<Rc<WrittenType>>,
    /// Its order is never read.
    by_id: HashMap<TypeKey, Rc<WrittenType>, BuildHasherDefault<TypeIdHasher>>,
}

/// A record's wrapper, and the type that it holds.
type TypeKey = (TypeId, TypeId);
type Describe<'a> = &'a dyn Fn() -> Result<TypeRow, SaveError>;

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
        Rc::new_cyclic(|this| Self {
            limits,
            this: this.clone(),
            out: RefCell::default(),
            root: Node::default(),
            types: RefCell::default(),
            widened: Cell::new(false),
            empty_values: Cell::new(0),
            shapes: Cell::new(0),
            failure: Cell::new(None),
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

    /// Stops a save that is sure to end beyond a limit, if `more` bytes are about to be written.
    #[inline]
    fn check_size(&self, more: usize) -> Result<(), SaveError> {
        self.limits.check_bytes(self.out.borrow().len() as u64 + more as u64)?;
        // The allowance for empty values depends on the final size, which is at most this.
        self.limits.check_empty_values(self.empty_values.get(), self.limits.max_bytes)
    }

    /// Like [`enter`](Self::enter), for a value with parts, through which the tables can grow
    /// without bound.
    #[inline]
    fn open<'a>(&self, place: &'a Node, form: Form) -> Result<&'a Node, SaveError> {
        if place.is_only(form) {
            return Ok(place);
        }
        let node = self.enter_rare(place, form);
        self.limits.check_table_entries(self.shapes.get()).map(|()| node)
    }

    /// The shape for a value of `form` at `place`. Where there are several, it writes which.
    #[inline]
    fn enter<'a>(&self, place: &'a Node, form: Form) -> &'a Node {
        if place.is_only(form) { place } else { self.enter_rare(place, form) }
    }

    #[cold]
    #[inline(never)]
    fn enter_rare<'a>(&self, place: &'a Node, form: Form) -> &'a Node {
        let (node, choice) = place.choose(form, &self.widened, &self.shapes);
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

/// What a save's table says of a type.
struct TypeRow {
    kind: &'static str,
    name: &'static str,
    rust_type: &'static str,
    version: u32,
}

/// Each writes a record. The writer that lent the encoder picks up any error.
impl LentEncoder {
    #[inline]
    pub(super) fn write_record<R: Record>(self, record: &R) {
        let describe = || {
            let entry = record.entry()?;
            let (name, rust_type) = (entry.name, entry.rust_type);
            Ok(TypeRow { kind: R::KIND, name, rust_type, version: entry.value.current() })
        };
        let key = (TypeId::of::<R>(), record.held_type().0);
        self.write(key, &describe, &|writer| record.with_payload(|payload| payload.write(writer)));
    }

    pub(super) fn write_versioned<T: Versioned>(self, value: &T) {
        let (kind, rust_type) = (versioned::KIND, type_name::<T>());
        let describe = || Ok(TypeRow { kind, name: T::NAME, rust_type, version: T::VERSION });
        self.write((TypeId::of::<T>(), TypeId::of::<T>()), &describe, &|writer| value.save(writer));
    }

    fn write(self, key: TypeKey, describe: Describe<'_>, payload: Root<'_>) {
        if let Err(error) = self.try_write(key, describe, payload) {
            self.encoder.failure.set(Some(error));
        }
    }

    #[inline]
    fn try_write(
        &self,
        key: TypeKey,
        describe: Describe<'_>,
        payload: Root<'_>,
    ) -> Result<(), SaveError> {
        let encoder = &*self.encoder;
        let known = encoder.types.borrow().by_id.get(&key).cloned();
        let written = known.map_or_else(|| self.add_type(key, describe), Ok)?;
        written.count.set(written.count.get() + 1);

        let mut out = encoder.out();
        codec::put_len(&mut out, written.position);
        let reserved = codec::reserve_len(&mut out);
        drop(out);
        payload(Writer::new(encoder, &written.shape, self.depth)).map_err(|error| {
            error.within(Step::record(written.kind, written.name), Some(written.rust_type))
        })?;
        let out = &mut *encoder.out();
        codec::fill_len(out, reserved, out.len() - reserved - 1);
        encoder.limits.check_bytes(out.len() as u64)
    }

    #[cold]
    fn add_type(&self, key: TypeKey, describe: Describe<'_>) -> Result<Rc<WrittenType>, SaveError> {
        let TypeRow { kind, name, rust_type, version } = describe()?;
        let types = &mut *self.encoder.types.borrow_mut();
        let written = Rc::new(WrittenType {
            kind,
            name,
            rust_type,
            version,
            identity: types.by_id.hasher().hash_one(key),
            position: types.listed.len(),
            count: Cell::new(0),
            shape: Node::default(),
        });
        types.listed.push(Rc::clone(&written));
        types.by_id.insert(key, Rc::clone(&written));
        Ok(written)
    }
}
