//! Finding where two saves differ, without the game's types.

use std::any::type_name;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;

use super::error::SaveError;
use super::limits::Limits;
use super::options::Options;
use super::path::{Place, Step};
use super::read::{self, Node};
use super::write;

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
    let (left, rust_types) = write::encode_with_types(left, limits)?;
    let found = between_saves(&left, right, order, limits, &rust_types)?;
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
    Ok(compare(&read::tree(left, &options)?, &read::tree(right, &options)?, order, rust_types))
}

fn compare(
    left: &Node,
    right: &Node,
    order: Order,
    rust_types: &[&'static str],
) -> Option<Difference> {
    let steps = |node| Node::parts(node).map(|(step, _)| step);
    if left.text != right.text || !steps(left).eq(steps(right)) {
        let (lefts, rights) = (left.registered_names(), right.registered_names());
        return Some(Difference {
            place: Place::default(),
            left: summary(left, &lefts),
            right: summary(right, &rights),
            odd_one_out: lefts.symmetric_difference(&rights).next().map(|name| name.to_string()),
        });
    }
    if order == Order::Ignored && left.is_collection() && unordered(left) == unordered(right) {
        return None;
    }
    let rust_type = left.type_position.and_then(|position| rust_types.get(position).copied());
    left.parts().zip(right.parts()).find_map(|((step, left), (_, right))| {
        let mut found = compare(left, right, order, rust_types)?;
        found.place.enclose(Step::clone(step), rust_type);
        Some(found)
    })
}

/// A value in a few words.
fn summary(node: &Node, names: &BTreeSet<&str>) -> String {
    const LONGEST: usize = 80;
    let mut text = node.text.clone();
    if node.is_collection() && !names.is_empty() {
        text += &format!(" (with {})", names.iter().copied().collect::<Vec<_>>().join(", "));
    }
    match text.char_indices().nth(LONGEST) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text,
    }
}

/// A hash that the order of no collection affects.
fn unordered(node: &Node) -> u64 {
    let mut parts: Vec<u64> = node.parts().map(|(_, part)| unordered(part)).collect();
    if node.is_collection() {
        parts.sort_unstable();
    }
    let mut hasher = DefaultHasher::new();
    (&node.text, parts).hash(&mut hasher);
    hasher.finish()
}
