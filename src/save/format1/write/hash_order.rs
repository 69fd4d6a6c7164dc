//! A fixed order for containers that have none, so that equal values save as equal bytes.

use super::{Encoder, Output, ROOT, Writer};
use crate::save::bridge::Purpose;
use crate::save::error::SaveError;

/// Writes the item, key or value at a position. Through this, the sort is compiled only once.
pub(super) type WriteNth<'a> = &'a dyn Fn(usize, Writer<'_>) -> Result<(), SaveError>;

/// Like `collect`, which would add several functions to a game for each type of list.
pub(super) fn gather<T>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut gathered = Vec::new();
    for item in items {
        gathered.push(item);
    }
    gathered
}

/// The positions of `count` keys, in the order of their bytes.
pub(super) fn order(
    writer: Writer<'_>,
    count: usize,
    write_key: WriteNth<'_>,
) -> Result<Vec<usize>, SaveError> {
    if count < 2 {
        return Ok((0..count).collect());
    }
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
    Ok(keys.into_iter().map(|(_, at)| at).collect())
}
