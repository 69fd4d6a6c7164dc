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
    let items: Vec<T> = items.into_iter().collect();
    if items.len() < 2 {
        return Ok(items);
    }
    // Keys go to an encoder of their own, so that the save's tables grow in the sorted order.
    let scratch = Encoder::new(writer.encoder.limits);
    let mut keyed = Vec::with_capacity(items.len());
    for item in items {
        let start = scratch.out().len();
        key(&item).serialize(Writer::new(&scratch, &scratch.root, writer.depth))?;
        keyed.push((start..scratch.out().len(), item));
    }
    let out = &mut *scratch.out();
    // Tags for shapes and types are numbered as they are met, so they depend on the old order.
    if scratch.widened.get() || !scratch.types.borrow().listed.is_empty() {
        out.clear();
        for (range, item) in &mut keyed {
            let start = out.len();
            out.extend(super::encode(key(item), writer.encoder.limits)?);
            *range = start..out.len();
        }
    }
    keyed.sort_by_key(|(range, _)| &out[range.clone()]);
    Ok(keyed.into_iter().map(|(_, item)| item).collect())
}
