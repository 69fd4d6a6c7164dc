//! Reading a value with no serde, for the one type whose speed needs that: a mind.

use serde::de::DeserializeOwned;

use super::lent::RecordReader;
use super::table::{Part, Shape};
use super::walk::Reader;
use crate::save::error::SaveError;
use crate::save::format1::codec::Primitive;
use crate::save::format1::tag::Tag;
use crate::save::path::{FieldPath, Step, steps_out};

/// The shapes that a direct reader can read.
pub(crate) enum Layout {
    Plain(Tag),
    /// In this order.
    Struct(&'static [(&'static str, Layout)]),
    List(&'static Layout),
    /// Any of these variants, each at its index here.
    Enum(&'static [(&'static str, Layout)]),
    /// Any unit variants, which are read by name.
    Names,
    /// A part that is left to serde.
    Any,
}

impl Layout {
    fn fits(&self, shape: &Shape) -> bool {
        let parts = &shape.parts;
        let is_part = |part: &Part, (name, layout): &(&str, Self)| {
            part.name() == *name && layout.fits(&part.shape)
        };
        match (self, shape.tag) {
            (Self::Any, tag) => tag != Tag::OneOf,
            (Self::Plain(wanted), tag) => tag == *wanted,
            (Self::Struct(fields), Tag::Struct) => {
                parts.len() == fields.len()
                    && parts.iter().zip(*fields).all(|(part, field)| is_part(part, field))
            }
            (Self::List(item), Tag::Seq) => {
                parts[0].shape.tag == Tag::Unseen || item.fits(&parts[0].shape)
            }
            (Self::Enum(variants), Tag::Enum) => parts.iter().all(|part| {
                variants.get(part.index as usize).is_some_and(|variant| is_part(part, variant))
            }),
            (Self::Names, Tag::Enum) => parts.iter().all(|part| part.shape.tag == Tag::Unit),
            _ => false,
        }
    }
}

/// Stands at one place of a shape that fits a [`Layout`]. Its caller reads the bytes in that
/// layout's order.
#[derive(Clone, Copy)]
pub(crate) struct DirectReader<'a>(Reader<'a>);

impl<'a> Reader<'a> {
    /// It is `None` if the value was saved in some other shape, and must be read through serde.
    #[inline]
    pub(crate) fn direct(self, layout: &Layout) -> Option<DirectReader<'a>> {
        let fits = self.shape.fits_layout.get().unwrap_or_else(|| layout.fits(self.shape));
        self.shape.fits_layout.set(Some(fits));
        fits.then_some(DirectReader(self))
    }
}

impl<'a> DirectReader<'a> {
    /// The place of a struct's field.
    #[inline(always)]
    pub(crate) fn field(self, position: usize) -> Self {
        Self(Reader {
            shape: &self.0.shape.parts[position].shape,
            depth: self.0.depth + 1,
            ..self.0
        })
    }

    #[inline(always)]
    pub(crate) fn take<T: Primitive>(self) -> Result<T, SaveError> {
        self.0.decoder.cursor.take()
    }

    /// The length of this list, and the place of its items.
    #[inline(always)]
    pub(crate) fn list(self) -> Result<(usize, Self), SaveError> {
        let (len, items) = (self.0.decoder.take_collection_len()?, self.field(0));
        if len > 0 && items.0.shape.tag == Tag::Unseen {
            Err(self.0.shapeless())
        } else {
            Ok((len, items))
        }
    }

    /// The index and the name of this enum's variant.
    #[inline(always)]
    pub(crate) fn variant(self) -> Result<(u32, &'a str), SaveError> {
        self.0.take_variant().map(|variant| (variant.index, variant.name()))
    }

    /// Reads the field `name` through serde.
    #[inline(always)]
    pub(crate) fn load<T: DeserializeOwned>(self, name: &'static str) -> Result<T, SaveError> {
        self.0.read(|reader| T::deserialize(reader), || (Step::Field(name.to_owned()), None))
    }

    /// Hands `read` the record here, to which `path` leads.
    #[inline(always)]
    pub(crate) fn record<T>(
        self,
        path: FieldPath<'_>,
        read: impl FnOnce(RecordReader<'a>) -> Result<T, SaveError>,
    ) -> Result<T, SaveError> {
        let (decoder, start) = (self.0.decoder, self.0.decoder.progress());
        match read(RecordReader { decoder, depth: self.0.deeper()?.depth }) {
            Ok(record) => {
                if decoder.trouble_before.get() > start {
                    self.locate_notes(start, path);
                }
                Ok(record)
            }
            Err(error) => Err(error.along(path)),
        }
    }

    #[cold]
    fn locate_notes(self, start: u64, path: FieldPath<'_>) {
        let report = &mut self.0.decoder.report.borrow_mut();
        steps_out(path).for_each(|step| report.enclose(start, &|| (step.clone(), None)));
    }
}
