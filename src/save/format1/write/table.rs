//! Writing the tables at the head of a save: names, types and shapes.

use rustc_hash::FxHashMap;

use super::records::WrittenType;
use super::shapes::{NONE, NodeId, ROOT, Shapes};
use crate::save::error::SaveError;
use crate::save::format1::codec;
use crate::save::format1::tag::Tag;
use crate::save::limits::Limits;

/// Appends the tables to `out`.
pub(super) fn write(
    out: &mut Vec<u8>,
    types: &[WrittenType],
    shapes: &Shapes,
    limits: &Limits,
) -> Result<(), SaveError> {
    let reserved = codec::reserve_len(out);
    let positions = FxHashMap::with_capacity_and_hasher(shapes.len().min(256), Default::default());
    let mut tables = Tables {
        shapes,
        names: out,
        positions,
        entries: 0,
        rest: Vec::with_capacity(4 * shapes.len()),
    };
    codec::put_len(&mut tables.rest, types.len());
    for written in types {
        tables.put_name(written.row.kind);
        tables.put_name(written.row.name);
        codec::put(&mut tables.rest, written.row.version);
        codec::put(&mut tables.rest, written.count);
        tables.put_place(written.shape);
    }
    tables.put_place(ROOT);

    let Tables { positions, entries, rest, .. } = tables;
    limits.check_table_entries((positions.len() + types.len() + entries) as u64)?;
    codec::fill_len(out, reserved, positions.len());
    out.extend_from_slice(&rest);
    Ok(())
}

/// Names come first in a save but are met along the way, so the rest waits in a buffer of its own.
struct Tables<'a> {
    shapes: &'a Shapes,
    names: &'a mut Vec<u8>,
    /// Its order is never read.
    positions: FxHashMap<&'static str, usize>,
    entries: usize,
    rest: Vec<u8>,
}

impl Tables<'_> {
    fn put_name(&mut self, name: &'static str) {
        let next = self.positions.len();
        let position = *self.positions.entry(name).or_insert(next);
        if position == next {
            codec::put_bytes(self.names, name.as_bytes());
        }
        codec::put_len(&mut self.rest, position);
    }

    #[inline]
    fn put_tag(&mut self, tag: Tag) {
        self.entries += 1;
        self.rest.push(tag as u8);
    }

    #[inline]
    fn put_place(&mut self, place: NodeId) {
        match (self.shapes[place].alternative, self.shapes[place].form.tag) {
            (NONE, tag) if !tag.has_parts() || tag == Tag::Record => self.put_tag(tag),
            (NONE, _) => self.put_shape(place),
            _ => self.put_choice(place),
        }
    }

    #[cold]
    fn put_choice(&mut self, place: NodeId) {
        let choices = self.shapes.alternatives(place);
        self.put_tag(Tag::OneOf);
        codec::put_len(&mut self.rest, choices.clone().count());
        choices.for_each(|shape| self.put_shape(shape));
    }

    fn put_shape(&mut self, shape: NodeId) {
        let (tag, parts) = (self.shapes[shape].form.tag, self.shapes.parts(shape));
        self.put_tag(tag);
        if matches!(tag, Tag::Tuple | Tag::Struct | Tag::Enum) {
            codec::put_len(&mut self.rest, parts.len());
        }
        for &part in &parts {
            if tag == Tag::Enum {
                codec::put(&mut self.rest, self.shapes[part].index);
            }
            if matches!(tag, Tag::Struct | Tag::Enum) {
                self.put_name(self.shapes[part].name);
            }
            self.put_place(part);
        }
    }
}
