//! Writing the parts of structs, tuples, sequences and maps.

use std::any::type_name;

use serde::ser::{self, Serialize};

use super::Output;
use super::serializer::Writer;
use super::shapes::{NONE, NodeId};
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

/// A struct or a tuple, whose items have empty names.
pub(crate) struct Fields<'a> {
    writer: Writer<'a>,
    variant: Option<&'static str>,
    /// The place of the part that was written last.
    last: NodeId,
}

impl<'a> Fields<'a> {
    pub(super) fn new(writer: Writer<'a>, variant: Option<&'static str>) -> Self {
        Self { writer, variant, last: NONE }
    }

    /// Moves `last` on to the next part.
    fn advance(&mut self, name: &'static str) -> Written {
        self.last =
            self.writer.encoder.output().shapes.field(self.writer.place(), self.last, name)?;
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
                self.write("", value)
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
