//! Telling which names serde takes for the same field or variant.
//!
//! serde lists aliases among the names of a type, and does not say which belong together. But a
//! derived `Deserialize` turns each name into a variant of a private enum, and aliases give the
//! same variant.

use std::any::type_name;
use std::hash::{Hash, Hasher};

/// The number of the field or variant that a derived `Deserialize` has read as `identifier`.
/// It is `None` for a hand-written one, of which nothing can be told.
pub(crate) fn derived_number<T>(identifier: &T) -> Option<u64> {
    type_name::<T>().ends_with("::__Field").then(|| {
        // Hashing is the one way to see a discriminant's number.
        let mut number = Number(0);
        std::mem::discriminant(identifier).hash(&mut number);
        number.0
    })
}

struct Number(u64);

impl Hasher for Number {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.0 = self.0.rotate_left(8) ^ u64::from(byte));
    }

    fn write_isize(&mut self, number: isize) {
        self.0 = number as u64;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
