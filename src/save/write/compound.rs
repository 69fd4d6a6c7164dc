//! Writing the parts of structs, tuples, sequences and maps.

use std::any::type_name;

use serde::ser::{self, Serialize};

use super::serializer::Writer;
use super::sketch::{Link, Node};
use crate::save::codec;
use crate::save::error::SaveError;
use crate::save::path::Step;
use crate::save::shape::Tag;

type Written = Result<(), SaveError>;

/// A sequence or a map. Its length is counted, not taken on trust.
pub(crate) struct Collection<'a> {
    /// Stands at the items, or at a map's keys.
    writer: Writer<'a>,
    values: &'a Node,
    reserved: usize,
    len: usize,
}

impl<'a> Collection<'a> {
    #[inline]
    pub(super) fn new(writer: Writer<'a>, values: &'a Node) -> Self {
        let reserved = codec::reserve_len(&mut writer.encoder.out());
        Self { writer, values, reserved, len: 0 }
    }

    #[inline]
    fn write<T: Serialize + ?Sized>(&self, writer: Writer<'_>, value: &T) -> Written {
        let written = value.serialize(writer);
        written.map_err(|error| error.within(Step::Item(self.len), Some(type_name::<T>())))
    }

    #[inline]
    fn push<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        self.write(self.writer.at(self.values), value)?;
        self.len += 1;
        self.writer.encoder.limits.check_items(self.len as u64)?;
        self.writer.encoder.check_size(0)
    }

    #[inline]
    fn finish(self) -> Written {
        if self.len > 0 {
            codec::fill_len(&mut self.writer.encoder.out(), self.reserved, self.len);
        }
        Ok(())
    }
}

impl ser::SerializeSeq for Collection<'_> {
    type Ok = ();
    type Error = SaveError;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Written {
        self.push(item)
    }

    #[inline]
    fn end(self) -> Written {
        self.finish()
    }
}

impl ser::SerializeMap for Collection<'_> {
    type Ok = ();
    type Error = SaveError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        self.write(self.writer, key)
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
    count: usize,
    /// Leads to the next part.
    link: &'a Link,
}

impl<'a> Fields<'a> {
    #[inline]
    pub(super) fn new(writer: Writer<'a>, variant: Option<&'static str>) -> Self {
        Self { writer, variant, count: 0, link: &writer.place.first_part }
    }

    #[inline]
    fn next(&mut self, name: &'static str) -> Result<Writer<'a>, SaveError> {
        let part = self.writer.place.field(self.link, self.count, name)?;
        (self.link, self.count) = (part.next_field(), self.count + 1);
        Ok(self.writer.at(&part.node))
    }

    #[inline]
    fn write<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Written {
        let written = value.serialize(self.next(name)?);
        written.map_err(|error| self.locate(error, name, type_name::<T>()))
    }

    #[cold]
    fn locate(&self, error: SaveError, name: &str, rust_type: &'static str) -> SaveError {
        let step =
            if name.is_empty() { Step::Item(self.count - 1) } else { Step::Field(name.into()) };
        let error = error.within(step, Some(rust_type));
        match self.variant {
            Some(variant) => error.within(Step::Variant(variant.to_owned()), None),
            None => error,
        }
    }

    #[inline]
    fn finish(self) -> Written {
        if self.count == 0 {
            self.writer.encoder.count_empty_value();
        }
        self.writer.place.finish(self.link)
    }
}

macro_rules! tuples {
    ($($trait:ident::$method:ident),*) => {$(
        impl ser::$trait for Fields<'_> {
            type Ok = ();
            type Error = SaveError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
                self.write("", value)
            }

            #[inline]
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

            #[inline]
            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                name: &'static str,
                value: &T,
            ) -> Written {
                self.write(name, value)
            }

            fn skip_field(&mut self, name: &'static str) -> Written {
                self.next(name)?.empty(Tag::Absent)
            }

            #[inline]
            fn end(self) -> Written {
                self.finish()
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);
