//! Warning of text that looks the same as other text and is not, because `é` can be one character
//! or two.
//!
//! A name that is looked up gets an error that says so. This is for those that are only compared,
//! such as the keys of a map, or a trigger's name and the `Raise` that is meant for it.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

use super::error::Faults;
use super::node::{Node, Value};
use crate::names::nearest;

/// Compares every key and string under `roots`. The first spelling of each counts as the right one.
pub(super) fn check<'a>(roots: impl IntoIterator<Item = &'a Node>) -> Faults {
    let mut warnings = Faults::new();
    let (mut first_spellings, mut first_split) = (BTreeMap::new(), None);
    let mut left = Vec::from_iter(roots);
    left.reverse();
    while let Some(node) = left.pop() {
        match &node.value {
            Value::Text(text) if !text.is_ascii() => {
                let composed = String::from_iter(text.nfc());
                if node.spot.is_some() && composed.chars().count() < text.chars().count() {
                    first_split.get_or_insert((node.spot, text));
                }
                let first = *first_spellings.entry(composed).or_insert(text);
                if first != text && node.spot.is_some() {
                    let difference = nearest(text, [first.as_str()]);
                    let cause = format!("`{text}` is spelt in two ways{difference}");
                    warnings.push((node.spot, cause));
                }
            }
            Value::List(items) => left.extend(items.iter().rev()),
            Value::Table(entries) => {
                left.extend(entries.iter().rev().flat_map(|it| [&it.1, &it.0]))
            }
            _ => {}
        }
    }
    // The other spelling may be in the game's code, where accents are nearly always composed.
    if let Some((spot, text)) = first_split.filter(|_| warnings.is_empty()) {
        let cause = format!(
            "an accent in `{text}` is encoded apart from its letter, so it will not match the same \
             name as it is usually typed; save the file in Unicode's composed form, NFC"
        );
        warnings.push((spot, cause));
    }
    warnings
}
