//! Reading the tables at the head of a save: names, types and shapes.

use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use super::cursor::Cursor;
use crate::save::SharedText;
use crate::save::error::SaveError;
use crate::save::format1::tag::Tag;
use crate::save::limits::Limits;
use crate::save::path::Step;

#[derive(Default)]
pub(crate) struct Table {
    pub(crate) types: Vec<SavedType>,
    pub(crate) root: Shape,
}

pub(crate) struct SavedType {
    pub(crate) kind: Rc<str>,
    pub(crate) name: Rc<str>,
    pub(crate) version: u32,
    pub(crate) count: u64,
    pub(crate) shape: Shape,
    /// Today's type for it once that is found, and the address of the catalogue's getter.
    pub(crate) found: Cell<Option<(usize, &'static dyn Any)>>,
    /// Its name, once a `SharedText` has been made of that.
    pub(crate) text: OnceCell<SharedText>,
}

#[derive(Default)]
pub(crate) struct Shape {
    pub(crate) tag: Tag,
    pub(crate) parts: Box<[Part]>,
    /// The field list that a struct was last found to agree with.
    pub(crate) agrees_with: Cell<Option<&'static [&'static str]>>,
    /// Whether it fits the layout of the one type that is read directly, once that is known.
    pub(super) fits_layout: Cell<Option<bool>>,
    /// For what may be the content beside an adjacent tag, the Rust type that holds both.
    pub(crate) content_of: Cell<Option<&'static str>>,
}

/// A field, a variant, an alternative, or what a container holds.
pub(crate) struct Part {
    name: Option<Rc<str>>,
    pub(crate) index: u32,
    pub(crate) shape: Shape,
}

impl Part {
    #[inline]
    pub(crate) fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    /// The step to this field of a struct, or item of a tuple.
    pub(crate) fn step(&self, position: usize) -> Step {
        self.name.as_deref().map_or(Step::Item(position), |name| Step::Field(name.to_owned()))
    }
}

impl Table {
    pub(crate) fn read(cursor: &Cursor, limits: &Limits) -> Result<Self, SaveError> {
        let mut parser = Parser { cursor, limits, names: Vec::new(), entries: 0 };
        for _ in 0..parser.take_count()? {
            parser.names.push(cursor.take_str()?.into());
        }
        let types = (0..parser.take_count()?).map(|_| parser.take_type());
        let types = types.collect::<Result<_, _>>()?;
        Ok(Self { types, root: parser.take_shape()? })
    }
}

struct Parser<'a> {
    cursor: &'a Cursor,
    limits: &'a Limits,
    names: Vec<Rc<str>>,
    entries: u64,
}

impl Parser<'_> {
    fn count_entries(&mut self, more: usize) -> Result<(), SaveError> {
        self.entries += more as u64;
        self.limits.check_table_entries(self.entries)
    }

    fn take_count(&mut self) -> Result<usize, SaveError> {
        let count = self.cursor.take_len()?;
        self.count_entries(count).map(|()| count)
    }

    fn take_name(&self) -> Result<Rc<str>, SaveError> {
        self.cursor.take_from(&self.names, "name").cloned()
    }

    fn take_type(&mut self) -> Result<SavedType, SaveError> {
        Ok(SavedType {
            kind: self.take_name()?,
            name: self.take_name()?,
            version: self.cursor.take()?,
            count: self.cursor.take()?,
            shape: self.take_shape()?,
            found: Cell::new(None),
            text: OnceCell::new(),
        })
    }

    fn take_shape(&mut self) -> Result<Shape, SaveError> {
        let tag = self.take_tag()?;
        self.take_parts(tag, 0)
    }

    fn take_tag(&mut self) -> Result<Tag, SaveError> {
        self.count_entries(1)?;
        let byte = self.cursor.take()?;
        Tag::from_byte(byte).ok_or_else(|| self.cursor.damaged(format_args!("no shape is {byte}")))
    }

    fn take_parts(&mut self, tag: Tag, depth: usize) -> Result<Shape, SaveError> {
        self.limits.check_depth(depth)?;
        let count = match tag {
            Tag::Option | Tag::Seq => 1,
            Tag::Map => 2,
            Tag::Tuple | Tag::Struct | Tag::Enum | Tag::OneOf => self.cursor.take_len()?,
            _ => 0,
        };
        let mut parts: Vec<Part> = Vec::new();
        for _ in 0..count {
            let index = if tag == Tag::Enum { self.cursor.take()? } else { 0 };
            if tag == Tag::Enum && parts.last().is_some_and(|last| last.index >= index) {
                return Err(self.cursor.damaged("an enum's variants are out of order"));
            }
            let named = matches!(tag, Tag::Struct | Tag::Enum);
            let name = if named { Some(self.take_name()?) } else { None };
            let inner = self.take_tag()?;
            if (tag, inner) == (Tag::OneOf, Tag::OneOf) {
                return Err(self.cursor.damaged("a choice of shapes holds another directly"));
            }
            let shape = self.take_parts(inner, depth + usize::from(tag != Tag::OneOf))?;
            parts.push(Part { name, index, shape });
        }
        Ok(Shape { tag, parts: parts.into(), ..Shape::default() })
    }
}
