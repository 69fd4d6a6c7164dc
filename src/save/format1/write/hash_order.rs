//! A fixed order for containers that have none, so that equal values save as equal bytes.

use serde::Serialize;

use super::{Encoder, Output, ROOT, Writer};
use crate::save::bridge::Purpose;
use crate::save::error::SaveError;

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
    let mut places = vec![0; count];
    keys.iter().enumerate().for_each(|(place, &(_, at))| places[at] = place);
    Ok(places)
}
