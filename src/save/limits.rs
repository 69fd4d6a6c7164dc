//! Bounds on what a save may ask of memory, time and the stack.

use super::error::{SaveError, SaveErrorKind};

/// Enough for a tile of one byte and many absent fields.
const EMPTY_VALUES_PER_BYTE: u64 = 16;

/// Bounds on a save, checked when it is written and when it is read.
///
/// ```
/// use npc_mind::save::{Limits, Options};
///
/// let mut limits = Limits::default();
/// limits.max_bytes = 16;
/// assert!(Options::new().with_limits(limits).save(&vec![0_u8; 100]).is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The size of the whole save. The default is 1 GiB.
    pub max_bytes: usize,
    /// The length of one sequence or map. The default is 2^28.
    pub max_items: usize,
    /// Values that take no bytes, such as `()`, beyond 16 for each byte of the save. The default
    /// is 2^22.
    pub max_empty_values: usize,
    /// Entries in the save's tables: names, types, and the fields and variants of their shapes.
    /// The default is 2^20.
    pub max_table_entries: usize,
    /// How deep values nest, where each struct, variant, option, collection and registered type
    /// is a level. The default is 256. Raise it only on a thread whose stack grows to match.
    pub max_depth: usize,
}

impl Default for Limits {
    #[inline]
    fn default() -> Self {
        Self {
            max_bytes: 1 << 30,
            max_items: 1 << 28,
            max_empty_values: 1 << 22,
            max_table_entries: 1 << 20,
            max_depth: 256,
        }
    }
}

impl Limits {
    #[inline]
    pub(super) fn check_bytes(&self, size: u64) -> Result<(), SaveError> {
        within(size, self.max_bytes, "the save's size", "max_bytes")
    }

    #[inline]
    pub(super) fn check_items(&self, len: u64) -> Result<(), SaveError> {
        within(len, self.max_items, "a collection's length", "max_items")
    }

    #[inline]
    pub(super) fn check_empty_values(&self, count: u64, size: usize) -> Result<(), SaveError> {
        let beyond = count.saturating_sub(EMPTY_VALUES_PER_BYTE.saturating_mul(size as u64));
        within(beyond, self.max_empty_values, "the count of empty values", "max_empty_values")
    }

    pub(super) fn check_table_entries(&self, count: u64) -> Result<(), SaveError> {
        within(count, self.max_table_entries, "the size of the tables", "max_table_entries")
    }

    #[inline]
    pub(super) fn check_depth(&self, depth: usize) -> Result<(), SaveError> {
        within(depth as u64, self.max_depth, "the depth of nesting", "max_depth")
    }
}

#[inline]
fn within(found: u64, limit: usize, what: &str, field: &str) -> Result<(), SaveError> {
    if found <= limit as u64 { Ok(()) } else { Err(exceeded(found, limit, what, field)) }
}

#[cold]
fn exceeded(found: u64, limit: usize, what: &str, field: &str) -> SaveError {
    SaveError::new(
        SaveErrorKind::Limit,
        format_args!("{what} reaches {found}, over the limit of {limit} (`Limits::{field}`)"),
    )
}
