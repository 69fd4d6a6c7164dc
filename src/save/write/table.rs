//! Writing the tables at the head of a save: names, types and shapes.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::sketch::Node;
use crate::save::codec;
use crate::save::error::SaveError;
use crate::save::limits::Limits;
use crate::save::shape::Tag;

pub(super) struct WrittenType {
    pub(super) kind: &'static str,
    pub(super) name: &'static str,
    pub(super) rust_type: &'static str,
    pub(super) version: u32,
    /// A hash of the Rust types behind it.
    pub(super) identity: u64,
    pub(super) position: usize,
    pub(super) count: Cell<u64>,
    pub(super) shape: Node,
}

pub(super) fn write(
    types: &[Rc<WrittenType>],
    root: &Node,
    limits: &Limits,
) -> Result<Vec<u8>, SaveError> {
    let mut tables = Tables::default();
    codec::put_len(&mut tables.out, types.len());
    for written in types {
        tables.put_name(written.kind);
        tables.put_name(written.name);
        codec::put(&mut tables.out, written.version);
        codec::put(&mut tables.out, written.count.get());
        tables.put_place(&written.shape);
    }
    tables.put_place(root);
    limits.check_table_entries((tables.names.len() + types.len() + tables.shapes) as u64)?;

    let mut out = Vec::new();
    codec::put_len(&mut out, tables.names.len());
    for name in tables.names {
        codec::put_bytes(&mut out, name.as_bytes());
    }
    out.append(&mut tables.out);
    Ok(out)
}

#[derive(Default)]
struct Tables {
    names: Vec<&'static str>,
    positions: BTreeMap<&'static str, usize>,
    shapes: usize,
    out: Vec<u8>,
}

impl Tables {
    fn put_name(&mut self, name: &'static str) {
        let position = *self.positions.entry(name).or_insert_with(|| {
            self.names.push(name);
            self.names.len() - 1
        });
        codec::put_len(&mut self.out, position);
    }

    fn put_tag(&mut self, tag: Tag) {
        self.shapes += 1;
        self.out.push(tag as u8);
    }

    fn put_place(&mut self, place: &Node) {
        let shapes = std::iter::successors(Some(place), |node| Some(node.alternative.get()?));
        if place.alternative.get().is_some() {
            self.put_tag(Tag::OneOf);
            codec::put_len(&mut self.out, shapes.clone().count());
        }
        shapes.for_each(|node| self.put_shape(node));
    }

    fn put_shape(&mut self, node: &Node) {
        let (tag, parts) = (node.form.get().tag, node.parts());
        self.put_tag(tag);
        if matches!(tag, Tag::Tuple | Tag::Struct | Tag::Enum) {
            codec::put_len(&mut self.out, parts.len());
        }
        for part in parts {
            if tag == Tag::Enum {
                codec::put(&mut self.out, part.index);
            }
            if matches!(tag, Tag::Struct | Tag::Enum) {
                self.put_name(part.name);
            }
            self.put_place(&part.node);
        }
    }
}
