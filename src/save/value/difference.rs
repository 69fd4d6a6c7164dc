//! Finding where two saves differ, without the game's types.

use std::any::type_name;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;
use xxhash_rust::xxh64::xxh64;

use crate::save::error::SaveError;
use crate::save::format1::TEXT_KIND;
use crate::save::format1::read::{Decoder, Head, Opened, Reader};
use crate::save::format1::tag::Tag;
use crate::save::format1::write;
use crate::save::limits::Limits;
use crate::save::options::Options;
use crate::save::path::{Place, Step};

/// Whether two collections with the same items in another order differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    Matters,
    Ignored,
}

/// A place where two saves differ, and what each holds there.
pub(crate) struct Difference {
    pub(crate) place: Place,
    pub(crate) left: String,
    pub(crate) right: String,
    /// A task or state that only one side has there.
    pub(crate) odd_one_out: Option<String>,
}

/// The first difference between a value and a save, in the order of saving.
pub(crate) fn first<T: Serialize + ?Sized>(
    left: &T,
    right: &[u8],
    order: Order,
    limits: Limits,
) -> Result<Option<Difference>, SaveError> {
    let left = write::encode_whole(left, limits)?;
    let found = between_saves(&left.bytes, right, order, limits, &left.rust_types())?;
    Ok(found.map(|mut found| {
        found.place.enclose(Step::Root, Some(type_name::<T>()));
        found
    }))
}

/// `rust_types` are those of the left one's table, as far as they are known.
pub(crate) fn between_saves(
    left: &[u8],
    right: &[u8],
    order: Order,
    limits: Limits,
    rust_types: &[&'static str],
) -> Result<Option<Difference>, SaveError> {
    if left == right {
        return Ok(None);
    }
    let options = Options::new().with_limits(limits);
    let (left, right) = (Decoder::open(left, &options)?, Decoder::open(right, &options)?);
    compare(Reader::root(&left)?, Reader::root(&right)?, order, rust_types)
}

/// It reads both values side by side and keeps nothing, so a save of any size fits in memory.
fn compare(
    left: Reader<'_>,
    right: Reader<'_>,
    order: Order,
    rust_types: &[&'static str],
) -> Result<Option<Difference>, SaveError> {
    let (mut lefts, mut rights) = (left.open_head()?, right.open_head()?);
    if lefts.head != rights.head || !lefts.field_names().eq(rights.field_names()) {
        return describe(lefts, rights).map(Some);
    }
    if order == Order::Ignored && lefts.is_collection() {
        let starts = (left.decoder.cursor.offset(), right.decoder.cursor.offset());
        if unordered_hash(lefts)? == unordered_hash(rights)? {
            return Ok(None);
        }
        left.decoder.cursor.seek(starts.0);
        right.decoder.cursor.seek(starts.1);
    }
    while let (Some(left), Some(right)) = (lefts.next_part()?, rights.next_part()?) {
        if let Some(mut found) = compare(left, right, order, rust_types)? {
            let rust_type = lefts.type_position.and_then(|position| rust_types.get(position));
            found.place.enclose(lefts.step(), rust_type.copied());
            return Ok(Some(found));
        }
    }
    Ok(None)
}

fn describe(left: Opened<'_>, right: Opened<'_>) -> Result<Difference, SaveError> {
    let (mut lefts, mut rights) = (BTreeSet::new(), BTreeSet::new());
    gather_names(left, &mut lefts)?;
    gather_names(right, &mut rights)?;
    Ok(Difference {
        place: Place::default(),
        left: summary(&left, &lefts),
        right: summary(&right, &rights),
        odd_one_out: lefts.symmetric_difference(&rights).next().map(|name| name.to_string()),
    })
}

/// Adds the names of the tasks and states within `value`.
fn gather_names<'a>(mut value: Opened<'a>, names: &mut BTreeSet<&'a str>) -> Result<(), SaveError> {
    if let Head::Record { kind, name } = value.head
        && !name.is_empty()
        && kind != TEXT_KIND
    {
        names.insert(name);
    }
    while let Some(part) = value.next_part()? {
        gather_names(part.open_head()?, names)?;
    }
    Ok(())
}

/// A value in a few words.
fn summary(value: &Opened<'_>, names: &BTreeSet<&str>) -> String {
    const LONGEST: usize = 80;
    // A character takes up to four bytes.
    let mut text = value.head.text(value.tag(), 4 * LONGEST);
    if value.is_collection() && !names.is_empty() {
        text += &format!(" (with {})", names.iter().copied().collect::<Vec<_>>().join(", "));
    }
    match text.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text,
    }
}

/// A hash that the order of no collection affects.
fn unordered_hash(mut value: Opened<'_>) -> Result<u64, SaveError> {
    let (mut hasher, mut sum) = (DefaultHasher::new(), 0_u64);
    value.head.hash(&mut hasher);
    while let Some(part) = value.next_part()? {
        let mut hash = unordered_hash(part.open_head()?)?;
        if value.tag() == Tag::Map
            && let Some(entry) = value.next_part()?
        {
            hash = xxh64(&unordered_hash(entry.open_head()?)?.to_le_bytes(), hash);
        }
        if value.is_collection() {
            sum = sum.wrapping_add(hash);
        } else {
            hasher.write_u64(hash);
        }
    }
    hasher.write_u64(sum);
    Ok(hasher.finish())
}
