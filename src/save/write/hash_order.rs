//! A fixed order for containers that have none, so that equal values save as equal bytes.

use std::any::type_name;

use serde::Serialize;

use super::{Encoder, Writer};
use crate::save::error::SaveError;

/// Whether `I` is a hash map or set, or an iterator over one.
///
/// serde shows a serializer nothing but the type. Sorting every map instead would lose the order
/// of those that keep one, such as `IndexMap`.
#[inline]
pub(super) fn is_unordered<I>() -> bool {
    let mut name = type_name::<I>().trim_start_matches('&');
    // Look through adapters, such as `Map<Iter<..>, _>`, to their source.
    while name.starts_with("core::iter::") {
        name = name.split_once('<').map_or("", |(_, source)| source);
    }
    name.starts_with("std::collections::hash::") || name.starts_with("hashbrown::")
}

/// `items` in the order of the bytes of their keys.
pub(super) fn sorted<T, K: Serialize>(
    writer: Writer<'_>,
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> &K,
) -> Result<Vec<T>, SaveError> {
    let mut items: Vec<T> = items.into_iter().collect();
    if items.len() < 2 {
        return Ok(items);
    }
    let write_key = |at: usize, writer: Writer<'_>| key(&items[at]).serialize(writer);
    let mut places = places(writer, items.len(), &write_key)?;
    for at in 0..items.len() {
        while places[at] != at {
            let place = places[at];
            items.swap(at, place);
            places.swap(at, place);
        }
    }
    Ok(items)
}

/// Where each of `count` keys belongs. It is not generic, or every list in a game would compile a sort.
fn places(
    writer: Writer<'_>,
    count: usize,
    write_key: &dyn Fn(usize, Writer<'_>) -> Result<(), SaveError>,
) -> Result<Vec<usize>, SaveError> {
    // Keys go to an encoder of their own, so that the save's tables grow in the sorted order.
    let scratch = Encoder::new(writer.encoder.limits);
    let mut keys = Vec::with_capacity(count);
    for at in 0..count {
        let start = scratch.out().len();
        write_key(at, Writer::new(&scratch, &scratch.root, writer.depth))?;
        keys.push((start..scratch.out().len(), at));
    }
    let out = &mut *scratch.out();
    // Tags for shapes and types are numbered as they are met, so they depend on the old order.
    if scratch.widened.get() || !scratch.types.borrow().listed.is_empty() {
        out.clear();
        for (range, at) in &mut keys {
            let (start, root) = (out.len(), |writer: Writer<'_>| write_key(*at, writer));
            out.extend(super::encode_root(&root, None, writer.encoder.limits)?.bytes);
            *range = start..out.len();
        }
    }
    keys.sort_by_key(|(range, _)| &out[range.clone()]);
    let mut places = vec![0; count];
    keys.iter().enumerate().for_each(|(place, &(_, at))| places[at] = place);
    Ok(places)
}
