//! Writing the tables at the head of a save: names, types and shapes.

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
    let positions = Positions { names: Vec::with_capacity(40), buckets: [0; 128] };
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
        tables.put_name(written.text.as_deref().unwrap_or(written.row.name));
        codec::put(&mut tables.rest, written.row.version);
        codec::put(&mut tables.rest, written.count);
        tables.put_place(written.shape);
    }
    tables.put_place(ROOT);

    let Tables { positions, entries, rest, .. } = tables;
    limits.check_table_entries((positions.names.len() + types.len() + entries) as u64)?;
    codec::fill_len(out, reserved, positions.names.len());
    out.extend_from_slice(&rest);
    Ok(())
}

/// Names come first in a save but are met along the way, so the rest waits in a buffer of its own.
struct Tables<'a, 'o> {
    shapes: &'a Shapes,
    names: &'o mut Vec<u8>,
    positions: Positions<'a>,
    entries: usize,
    rest: Vec<u8>,
}

impl<'a> Tables<'a, '_> {
    fn put_name(&mut self, name: &'a str) {
        let next = self.positions.names.len();
        let position = self.positions.find_or_add(name);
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
        let (shapes, tag) = (self.shapes, self.shapes[shape].form.tag);
        self.put_tag(tag);
        let is_counted = matches!(tag, Tag::Tuple | Tag::Struct | Tag::Enum);
        let (reserved, mut count) = (is_counted.then(|| codec::reserve_len(&mut self.rest)), 0);
        shapes.for_each_part(shape, |part| {
            if tag == Tag::Enum {
                codec::put(&mut self.rest, shapes[part].index);
            }
            if matches!(tag, Tag::Struct | Tag::Enum) {
                self.put_name(shapes[part].name);
            }
            self.put_place(part);
            count += 1;
        });
        reserved.into_iter().for_each(|reserved| codec::fill_len(&mut self.rest, reserved, count));
    }
}

/// The position of each name, in the order met.
///
/// A digest looks up some fifty names, and a general hash map would be a third of its cost. Names
/// come from the game's source, so a crude hash will do.
struct Positions<'a> {
    /// Each name, with the one before it in its bucket.
    names: Vec<(&'a str, Link)>,
    /// The last name in each bucket.
    buckets: [Link; 128],
}

/// A position plus one, or zero for none.
type Link = u32;

impl<'a> Positions<'a> {
    /// The position of `name`, which is added if it is new.
    #[inline(always)]
    fn find_or_add(&mut self, name: &'a str) -> usize {
        let (first, last) = name.bytes().next().zip(name.bytes().next_back()).unwrap_or_default();
        let hash = name.len() * 29 + usize::from(first) * 7 + usize::from(last);
        let bucket = &mut self.buckets[hash % 128];
        let mut link = *bucket;
        while let Some(&(known, earlier)) = self.names.get((link as usize).wrapping_sub(1)) {
            if known == name {
                return link as usize - 1;
            }
            link = earlier;
        }
        self.names.push((name, *bucket));
        *bucket = self.names.len() as Link;
        self.names.len() - 1
    }
}
