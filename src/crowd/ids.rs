//! Generational ids: a slot's number, from 1, in the low half, and its generation in the high.
//!
//! The order of the free list decides which ids come next, so it is saved. The usual slot-map
//! crates rebuild theirs on load, and would give out other ids after a restore.

use crate::Address;

/// No agent has this generation, which leaves it to groups.
pub(super) const RESERVED_GENERATION: u32 = u32::MAX;

pub(super) const fn compose(generation: u32, number: u32) -> Address {
    Address::new((generation as u64) << 32 | number as u64)
}

#[inline]
pub(super) const fn generation(id: Address) -> u32 {
    (id.id() >> 32) as u32
}

#[inline]
pub(super) const fn number(id: Address) -> u32 {
    id.id() as u32
}

/// The slot that `id` names, from 0. The default address names one that no crowd has.
#[inline]
pub(super) const fn slot(id: Address) -> usize {
    number(id).wrapping_sub(1) as usize
}

#[derive(Clone, Default)]
pub(super) struct Ids {
    /// The next id of each vacant slot. The last is taken first.
    pub(super) free: Vec<Address>,
    pub(super) slots: u32,
}

impl Ids {
    pub(super) fn take(&mut self) -> Address {
        self.free.pop().unwrap_or_else(|| {
            self.slots = self.slots.checked_add(1).expect("2^32 minds would fill a terabyte");
            compose(0, self.slots)
        })
    }

    /// A slot that has used up its generations stays vacant for good.
    pub(super) fn give_back(&mut self, id: Address) {
        let next = generation(id) + 1;
        if next != RESERVED_GENERATION {
            self.free.push(compose(next, number(id)));
        }
    }
}
