//! Walking through a save without the game's types, one value at a time.

use super::number::Number;
use super::table::{Part, Shape};
use super::walk::Reader;
use crate::save::error::SaveError;
use crate::save::format1::VERSIONED_KIND;
use crate::save::format1::tag::Tag;
use crate::save::path::Step;

/// A primitive, or what sets a larger value apart before its parts are compared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Head<'a> {
    /// `Some`, `None`, a unit or a field left out.
    Word(&'static str),
    Bool(bool),
    Char(char),
    Text(&'a str),
    Bytes(&'a [u8]),
    Unsigned(u128),
    Negative(i128),
    /// The bits of an `f64`, with one pattern for every NaN.
    Float(u64),
    Parts(usize),
    List(usize),
    Variant(&'a str),
    Record {
        kind: &'a str,
        name: &'a str,
    },
}

/// A value whose head has been read. Read each of its parts to the end before taking the next.
#[derive(Clone, Copy)]
pub(crate) struct Opened<'a> {
    pub(crate) head: Head<'a>,
    /// For a record, the position of its type in the save's table.
    pub(crate) type_position: Option<usize>,
    reader: Reader<'a>,
    /// The shape of a variant's or a record's one part.
    only: Option<&'a Shape>,
    /// A map has two parts for each entry.
    count: usize,
    taken: usize,
}

impl<'a> Reader<'a> {
    pub(crate) fn open_head(self) -> Result<Opened<'a>, SaveError> {
        let (decoder, cursor, parts) = (self.decoder, &self.decoder.cursor, &self.shape.parts);
        let reader = if self.shape.tag.has_parts() { self.deeper()? } else { self };
        let (mut only, mut type_position) = (None, None);
        let (head, count) = match self.shape.tag {
            Tag::Tuple | Tag::Struct => (Head::Parts(parts.len()), parts.len()),
            Tag::Seq | Tag::Map => {
                let len = decoder.take_collection_len()?;
                (Head::List(len), len * parts.len())
            }
            Tag::Enum => {
                let variant = self.take_variant()?;
                only = Some(&variant.shape);
                (Head::Variant(variant.name()), 1)
            }
            Tag::Record => {
                let saved = cursor.take_from(&decoder.table.types, "type")?;
                cursor.take_len()?;
                if *saved.kind == *VERSIONED_KIND {
                    // Its version is no part of its value.
                    return Reader::new(decoder, &saved.shape, reader.depth)?.open_head();
                }
                (only, type_position) =
                    (Some(&saved.shape), decoder.table.types.element_offset(saved));
                (Head::Record { kind: &saved.kind, name: &saved.name }, 1)
            }
            Tag::Option if cursor.take()? => (Head::Word("Some"), 1),
            _ => (self.take_primitive()?, 0),
        };
        Ok(Opened { head, type_position, reader, only, count, taken: 0 })
    }

    fn take_primitive(self) -> Result<Head<'a>, SaveError> {
        let cursor = &self.decoder.cursor;
        Ok(match self.shape.tag {
            Tag::Option => Head::Word("None"),
            Tag::Unit | Tag::Absent => Head::Word(self.shape.tag.words()),
            Tag::Bool => Head::Bool(cursor.take()?),
            Tag::Char => Head::Char(cursor.take()?),
            Tag::Str => Head::Text(cursor.take_str()?),
            Tag::Bytes => Head::Bytes(cursor.take_bytes()?),
            _ => match Number::take(self)?.ok_or_else(|| self.shapeless())? {
                Number::Unsigned(number) => Head::Unsigned(number),
                Number::Negative(number) => Head::Negative(number),
                Number::Float(number) if number.is_nan() => Head::Float(f64::NAN.to_bits()),
                Number::Float(number) => Head::Float(number.to_bits()),
            },
        })
    }
}

impl<'a> Opened<'a> {
    pub(crate) fn tag(&self) -> Tag {
        self.reader.shape.tag
    }

    pub(crate) fn is_collection(&self) -> bool {
        matches!(self.head, Head::List(_))
    }

    /// The names of a struct's fields. A tuple's are empty.
    pub(crate) fn field_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let count = if matches!(self.head, Head::Parts(_)) { self.count } else { 0 };
        self.reader.shape.parts.iter().take(count).map(Part::name)
    }

    pub(crate) fn next_part(&mut self) -> Result<Option<Reader<'a>>, SaveError> {
        if self.taken == self.count {
            return Ok(None);
        }
        let parts = &self.reader.shape.parts;
        let shape = self.only.unwrap_or_else(|| &parts[self.taken % parts.len()].shape);
        self.taken += 1;
        Reader::new(self.reader.decoder, shape, self.reader.depth).map(Some)
    }

    /// The step to the part that was taken last.
    pub(crate) fn step(&self) -> Step {
        let (position, parts) = (self.taken - 1, &self.reader.shape.parts);
        match self.head {
            Head::Parts(_) => parts[position].step(position),
            Head::List(_) => Step::Item(position / parts.len()),
            Head::Variant(name) => Step::Variant(name.to_owned()),
            Head::Record { kind, name } => Step::record(kind, name),
            _ => Step::Inner,
        }
    }
}

impl Head<'_> {
    /// The head in words. Of text and bytes it shows the first `longest`.
    pub(crate) fn text(self, tag: Tag, longest: usize) -> String {
        match self {
            Head::Word(word) | Head::Variant(word) => word.to_owned(),
            Head::Bool(flag) => flag.to_string(),
            Head::Char(letter) => format!("{letter:?}"),
            Head::Text(text) => format!("{:?}", &text[..text.ceil_char_boundary(longest)]),
            Head::Bytes(bytes) => format!("{:?}", &bytes[..bytes.len().min(longest)]),
            Head::Unsigned(number) => number.to_string(),
            Head::Negative(number) => number.to_string(),
            Head::Float(bits) if tag == Tag::F32 => {
                format!("{:?}", f64::from_bits(bits) as f32)
            }
            Head::Float(bits) => format!("{:?}", f64::from_bits(bits)),
            Head::Parts(count) => format!("{count} parts"),
            Head::List(len) => format!("a list of {len}"),
            Head::Record { kind, name } => format!("{kind} {name}").trim_end().to_owned(),
        }
    }
}
