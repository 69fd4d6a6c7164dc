//! Numbering values that repeat.

use std::collections::HashMap;
use std::hash::Hash;

/// Distinct values, numbered in the order in which they first came.
pub(super) struct Table<T> {
    pub(super) items: Vec<T>,
    /// Its order is never read.
    positions: HashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Table<T> {
    pub(super) fn add(&mut self, item: T) -> usize {
        *self.positions.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { items: Vec::new(), positions: HashMap::new() }
    }
}
