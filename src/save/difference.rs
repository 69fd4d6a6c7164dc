//! Finding where two saves differ, without the game's types.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::error::SaveError;
use super::limits::Limits;
use super::options::Options;
use super::path::{Place, Step};
use super::read::{self, Node};

/// Whether two collections with the same items in another order differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    #[expect(dead_code)]
    Matters,
    Ignored,
}

/// A place where two saves differ, and what each holds there.
pub(crate) struct Difference {
    pub(crate) place: Place,
    pub(crate) left: String,
    pub(crate) right: String,
}

/// The first difference, in the order of saving.
pub(crate) fn first(
    left: &[u8],
    right: &[u8],
    order: Order,
    limits: Limits,
) -> Result<Option<Difference>, SaveError> {
    if left == right {
        return Ok(None);
    }
    let options = Options::new().limits(limits);
    Ok(compare(&read::tree(left, &options)?, &read::tree(right, &options)?, order))
}

fn compare(left: &Node, right: &Node, order: Order) -> Option<Difference> {
    let steps = |node| Node::parts(node).map(|(step, _)| step);
    if left.text != right.text || !steps(left).eq(steps(right)) {
        let (left, right) = (left.summary(), right.summary());
        return Some(Difference { place: Place::default(), left, right });
    }
    if order == Order::Ignored && left.is_collection && unordered(left) == unordered(right) {
        return None;
    }
    left.parts().zip(right.parts()).find_map(|((step, left), (_, right))| {
        let mut found = compare(left, right, order)?;
        found.place.enclose(Step::clone(step), None);
        Some(found)
    })
}

/// A hash that the order of no collection affects.
fn unordered(node: &Node) -> u64 {
    let mut parts: Vec<u64> = node.parts().map(|(_, part)| unordered(part)).collect();
    if node.is_collection {
        parts.sort_unstable();
    }
    let mut hasher = DefaultHasher::new();
    (&node.text, parts).hash(&mut hasher);
    hasher.finish()
}
