//! Writing the parts of structs, tuples, sequences and maps.

use std::any::type_name;

use serde::ser::{self, Serialize};

use super::serializer::Writer;
use super::shapes::{NONE, NodeId};
use super::{Encoder, Output, ROOT};
use crate::save::bridge::Purpose;
use crate::save::error::SaveError;
use crate::save::format1::codec;
use crate::save::format1::tag::Tag;
use crate::save::path::Step;

type Written = Result<(), SaveError>;

/// A sequence or a map. Its length is counted, not taken on trust.
pub(crate) struct Collection<'a> {
    /// Stands at the items, or at a map's keys.
    writer: Writer<'a>,
    values: NodeId,
    reserved: usize,
    len: usize,
}

impl<'a> Collection<'a> {
    pub(super) fn new(writer: Writer<'a>, values: NodeId, output: &mut Output) -> Self {
        Self { writer, values, reserved: codec::reserve_len(&mut output.bytes), len: 0 }
    }

    fn push<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        match value.serialize(self.writer.at(self.values)) {
            Ok(()) => self.count_item(),
            Err(error) => Err(self.locate(error, type_name::<T>())),
        }
    }

    #[inline]
    pub(super) fn has_enough(&self) -> bool {
        self.len == self.writer.encoder.most_items
    }

    /// Writes `count` items in a fixed order, and ends. Each closure comes with its Rust type.
    pub(super) fn write_sorted(
        mut self,
        count: usize,
        (value, value_type): (WriteNth<'_>, &'static str),
        key: Option<(WriteNth<'_>, &'static str)>,
    ) -> Written {
        for at in fixed_order(self.writer, count, key.map_or(value, |(key, _)| key))? {
            if let Some((key, key_type)) = key {
                key(at, self.writer).map_err(|error| self.locate(error, key_type))?;
            }
            value(at, self.writer.at(self.values))
                .map_err(|error| self.locate(error, value_type))?;
            self.count_item()?;
        }
        self.finish()
    }

    fn count_item(&mut self) -> Written {
        let encoder = self.writer.encoder;
        self.len += 1;
        encoder.limits.check_items(self.len as u64)?;
        encoder.output().check_size(0, &encoder.limits)
    }

    #[cold]
    fn locate(&self, error: SaveError, rust_type: &'static str) -> SaveError {
        error.within(Step::Item(self.len), Some(rust_type))
    }

    fn finish(self) -> Written {
        if self.len > 0 {
            codec::fill_len(&mut self.writer.encoder.output().bytes, self.reserved, self.len);
        }
        Ok(())
    }
}

impl ser::SerializeSeq for Collection<'_> {
    type Ok = ();
    type Error = SaveError;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Written {
        self.push(item)
    }

    fn end(self) -> Written {
        self.finish()
    }
}

impl ser::SerializeMap for Collection<'_> {
    type Ok = ();
    type Error = SaveError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        key.serialize(self.writer).map_err(|error| self.locate(error, type_name::<T>()))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        self.push(value)
    }

    fn end(self) -> Written {
        self.finish()
    }
}

/// The name of a tuple's items. It is a static so that it has one address, which is quick to compare.
static ITEM: &str = "";

/// A struct or a tuple, whose items have empty names.
pub(crate) struct Fields<'a> {
    writer: Writer<'a>,
    variant: Option<&'static str>,
    /// The place of the part that was written last.
    last: NodeId,
    /// The part that followed it in an earlier value, if any did.
    next: NodeId,
}

impl<'a> Fields<'a> {
    pub(super) fn new(writer: Writer<'a>, variant: Option<&'static str>, output: &Output) -> Self {
        Self { writer, variant, last: NONE, next: output.shapes[writer.place()].first_part }
    }

    /// Moves `last` on to the next part.
    fn advance(&mut self, name: &'static str) -> Written {
        let after = self.writer.encoder.output.borrow().shapes.step_over(self.next, name);
        let Some(after) = after else { return self.advance_to_new(name) };
        (self.last, self.next) = (self.next, after);
        Ok(())
    }

    #[inline(never)]
    fn advance_to_new(&mut self, name: &'static str) -> Written {
        let (shapes, shape) = (&mut self.writer.encoder.output().shapes, self.writer.place());
        self.last = shapes.field(shape, self.last, name)?;
        self.next = shapes.part_after(shape, self.last);
        Ok(())
    }

    fn write<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Written {
        self.advance(name)?;
        match value.serialize(self.writer.at(self.last)) {
            Ok(()) => Ok(()),
            Err(error) => Err(self.locate(error, type_name::<T>())),
        }
    }

    #[cold]
    fn locate(&self, error: SaveError, rust_type: &'static str) -> SaveError {
        let part = &self.writer.encoder.output().shapes[self.last];
        let step = if part.name.is_empty() {
            Step::Item(part.index as usize)
        } else {
            Step::Field(part.name.into())
        };
        let error = error.within(step, Some(rust_type));
        match self.variant {
            Some(variant) => error.in_variant(variant, None),
            None => error,
        }
    }

    fn finish(self) -> Written {
        let output = &mut *self.writer.encoder.output();
        output.empty_values += u64::from(self.last == NONE);
        output.shapes.finish(self.writer.place(), self.last)
    }
}

macro_rules! tuples {
    ($($trait:ident::$method:ident),*) => {$(
        impl ser::$trait for Fields<'_> {
            type Ok = ();
            type Error = SaveError;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
                self.write(ITEM, value)
            }

            fn end(self) -> Written {
                self.finish()
            }
        }
    )*};
}

tuples!(
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
);

macro_rules! structs {
    ($($trait:ident),*) => {$(
        impl ser::$trait for Fields<'_> {
            type Ok = ();
            type Error = SaveError;

            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                name: &'static str,
                value: &T,
            ) -> Written {
                self.write(name, value)
            }

            fn skip_field(&mut self, name: &'static str) -> Written {
                self.advance(name)?;
                self.writer.at(self.last).empty(Tag::Absent)
            }

            fn end(self) -> Written {
                self.finish()
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);

/// Writes the item, key or value at a position. Through this, the sort is compiled only once.
pub(super) type WriteNth<'a> = &'a dyn Fn(usize, Writer<'_>) -> Result<(), SaveError>;

/// Like `collect`, which would add several functions to a game for each type of list.
pub(super) fn gather<T>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut gathered = Vec::new();
    for item in items {
        gathered.push(item);
    }
    gathered
}

/// The positions of `count` keys in the order of their bytes, so that equal hash maps save alike.
fn fixed_order(
    writer: Writer<'_>,
    count: usize,
    write_key: WriteNth<'_>,
) -> Result<Vec<usize>, SaveError> {
    if count < 2 {
        return Ok((0..count).collect());
    }
    // Keys go to an encoder of their own, so that the save's tables grow in the sorted order.
    let limits = writer.encoder.limits;
    let scratch = Encoder::new(Output::new(), limits);
    let mut keys = Vec::with_capacity(count);
    for at in 0..count {
        let start = scratch.output().bytes.len();
        write_key(at, Writer::new(&scratch, ROOT, writer.depth()))?;
        keys.push((start..scratch.output().bytes.len(), at));
    }
    let Output { bytes: out, shapes, types, .. } = &mut *scratch.output();
    // Tags for shapes and types are numbered as they are met, so they depend on the old order.
    if shapes.has_widened || !types.listed.is_empty() {
        out.clear();
        for (range, at) in &mut keys {
            let (start, root) = (out.len(), |writer: Writer<'_>| write_key(*at, writer));
            out.extend(super::encode_root(&root, None, limits, Purpose::Save)?.bytes);
            *range = start..out.len();
        }
    }
    keys.sort_by_key(|(range, _)| &out[range.clone()]);
    Ok(keys.into_iter().map(|(_, at)| at).collect())
}
