//! Writing a save: bincode's bytes, and beside them the shape of what was written.

mod compound;
mod records;
mod serializer;
mod shapes;
mod table;

use std::any::type_name;
use std::cell::{RefCell, RefMut};
use std::rc::{Rc, Weak};

use serde::Serialize;

use super::{codec, envelope};
use crate::save::bridge::{self, PURPOSE, Purpose, Scope};
use crate::save::error::SaveError;
use crate::save::limits::Limits;
use crate::save::path::Step;
use records::Types;
pub(crate) use records::{DirectWriter, LentEncoder, TypeRow};
pub(crate) use serializer::Writer;
use shapes::{Form, NodeId, ROOT, Shapes};

/// Any value that can be saved, with its type erased.
///
/// A save has a method of its own, so only other formats pay for `erased_serde`'s calls.
pub(crate) trait Payload {
    fn write(&self, writer: Writer<'_>) -> Result<(), SaveError>;
    fn for_other_formats(&self) -> &dyn erased_serde::Serialize;
}

impl<T: Serialize> Payload for T {
    fn write(&self, writer: Writer<'_>) -> Result<(), SaveError> {
        self.serialize(writer)
    }

    fn for_other_formats(&self) -> &dyn erased_serde::Serialize {
        self
    }
}

/// Writes a whole value. It may be called twice: see [`Encoder::write_root`].
type Root<'a> = &'a dyn Fn(Writer<'_>) -> Result<(), SaveError>;

/// A save, with what was learnt of the types in it.
pub(crate) struct Encoded {
    pub(crate) bytes: Vec<u8>,
    output: Output,
}

impl Encoded {
    /// The Rust name of each type in its table.
    pub(crate) fn rust_types(&self) -> Vec<&'static str> {
        self.output.types.listed.iter().map(|written| written.row.rust_type).collect()
    }

    /// A hash for each shape at each place in it, which does not depend on what else it holds.
    pub(crate) fn shape_hashes(&self, seed: u64) -> Vec<u64> {
        let Output { shapes, types, .. } = &self.output;
        let mut hashes = Vec::with_capacity(shapes.len());
        shapes.hash(ROOT, seed, &mut hashes);
        for written in &types.listed {
            shapes.hash(written.shape, seed ^ written.row.identity, &mut hashes);
        }
        hashes
    }
}

pub(crate) fn encode_whole<T: Serialize + ?Sized>(
    value: &T,
    limits: Limits,
) -> Result<Encoded, SaveError> {
    encode_root(&|writer| value.serialize(writer), Some(type_name::<T>()), limits, Purpose::Save)
}

pub(crate) fn encode_payload(
    value: &dyn Payload,
    limits: Limits,
    purpose: Purpose,
) -> Result<Vec<u8>, SaveError> {
    encode_root(&|writer| value.write(writer), None, limits, purpose).map(|encoded| encoded.bytes)
}

/// The checksum that a save of `value` would end with.
pub(crate) fn digest<T: Serialize + ?Sized>(value: &T, limits: Limits) -> Result<u64, SaveError> {
    digest_root(&|writer| value.serialize(writer), type_name::<T>(), limits)
}

fn encode_root(
    root: Root<'_>,
    rust_type: Option<&'static str>,
    limits: Limits,
    purpose: Purpose,
) -> Result<Encoded, SaveError> {
    let (head, mut output) = head_and_value(root, rust_type, limits, purpose)?;
    Ok(Encoded { bytes: envelope::seal(head, std::mem::take(&mut output.bytes)), output })
}

fn digest_root(root: Root<'_>, rust_type: &'static str, limits: Limits) -> Result<u64, SaveError> {
    head_and_value(root, Some(rust_type), limits, Purpose::Save)
        .map(|(head, output)| envelope::checksum(head, &output.bytes))
}

/// All that comes before the value in a save, and the value.
fn head_and_value(
    root: Root<'_>,
    rust_type: Option<&'static str>,
    limits: Limits,
    purpose: Purpose,
) -> Result<(Vec<u8>, Output), SaveError> {
    let written = Output::new().write(root, limits, purpose).and_then(|output| {
        let mut head = envelope::start();
        table::write(&mut head, &output.types.listed, &output.shapes, &limits)?;
        let size = envelope::set_size(&mut head, output.bytes.len());
        limits.check_bytes(size as u64)?;
        limits.check_empty_values(output.empty_values, size)?;
        Ok((head, output))
    });
    written.map_err(|error| error.within(Step::Root, rust_type).during("save"))
}

/// What has been written so far.
pub(crate) struct Output {
    /// The value alone, with no tables.
    pub(crate) bytes: Vec<u8>,
    shapes: Shapes,
    types: Types,
    empty_values: u64,
}

impl Output {
    pub(crate) fn new() -> Self {
        Self {
            bytes: Vec::with_capacity(128),
            shapes: Shapes::new(),
            types: Types::new(),
            empty_values: 0,
        }
    }

    /// Writes a value in the place of the last, and keeps the shapes and types that are known.
    pub(crate) fn write(
        self,
        root: Root<'_>,
        limits: Limits,
        purpose: Purpose,
    ) -> Result<Self, SaveError> {
        let _purpose = Scope::enter(&PURPOSE, purpose);
        let encoder = Encoder::new(self, limits);
        encoder.write_root(root)?;
        let encoder =
            Rc::into_inner(encoder).expect("a record gives back the encoder that it is lent");
        Ok(encoder.output.into_inner())
    }

    /// The shape for a value of `form` at `place`. Where there are several, it writes which.
    #[inline(always)]
    fn enter(&mut self, place: NodeId, form: Form) -> NodeId {
        if self.shapes.is_only(place, form) { place } else { self.enter_new(place, form) }
    }

    #[inline(never)]
    fn enter_new(&mut self, place: NodeId, form: Form) -> NodeId {
        let (shape, choice) = self.shapes.choose(place, form);
        choice.into_iter().for_each(|choice| codec::put_len(&mut self.bytes, choice));
        shape
    }

    /// Stops a save that is sure to end beyond a limit, if `more` bytes are about to be written.
    #[inline]
    fn check_size(&self, more: usize, limits: &Limits) -> Result<(), SaveError> {
        limits.check_bytes(self.bytes.len() as u64 + more as u64)?;
        // The allowance for empty values depends on the final size, which is at most this.
        limits.check_empty_values(self.empty_values, limits.max_bytes)
    }
}

/// The state of one save. It is shared, so that records can borrow it: see `bridge.rs`.
pub(crate) struct Encoder {
    limits: Limits,
    /// See [`bridge::most_items`].
    most_items: usize,
    this: Weak<Self>,
    output: RefCell<Output>,
}

impl Encoder {
    fn new(output: Output, limits: Limits) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            limits,
            most_items: bridge::most_items(),
            this: this.clone(),
            output: RefCell::new(output),
        })
    }

    #[inline(always)]
    fn output(&self) -> RefMut<'_, Output> {
        self.output.borrow_mut()
    }

    fn write_root(&self, root: Root<'_>) -> Result<(), SaveError> {
        // A place that turns out to hold several shapes needs a tag on each of its values, the
        // earlier ones included. The first pass finds every such place, so two are enough.
        for _ in 0..2 {
            let mut output = self.output();
            output.bytes.clear();
            output.empty_values = 0;
            output.types.listed.iter_mut().for_each(|written| written.count = 0);
            drop(output);
            root(Writer::new(self, ROOT, 0))?;
            if !std::mem::take(&mut self.output().shapes.has_widened) {
                return Ok(());
            }
        }
        Err(SaveError::unsaveable("it serializes differently each time"))
    }
}
