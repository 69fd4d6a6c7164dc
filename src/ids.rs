//! Generational ids: a slot's number, from 1, in the low half, and its generation in the high.
//!
//! The order of the free list decides which ids come next, so it is saved. The usual slot-map
//! crates rebuild theirs on load, and would give out other ids after a restore.

/// No slot has this generation, which leaves it to other uses.
pub(crate) const RESERVED_GENERATION: u32 = u32::MAX;

pub(crate) const fn compose(generation: u32, number: u32) -> u64 {
    (generation as u64) << 32 | number as u64
}

#[inline]
pub(crate) const fn generation(id: u64) -> u32 {
    (id >> 32) as u32
}

#[inline]
pub(crate) const fn number(id: u64) -> u32 {
    id as u32
}

/// The slot that `id` names, from 0. The id 0 names one that never exists.
#[inline]
pub(crate) const fn slot(id: u64) -> usize {
    number(id).wrapping_sub(1) as usize
}

/// Checks that a saved id can be in the slot where it was found.
pub(crate) fn check_place(id: u64, found_in: usize) -> Result<(), String> {
    let fits = slot(id) == found_in && generation(id) != RESERVED_GENERATION;
    if fits { Ok(()) } else { Err(format!("slot {found_in} cannot have the id #{id}")) }
}

#[derive(Clone, Default)]
pub(crate) struct Ids {
    /// The next id of each vacant slot. The last is taken first.
    free: Vec<u64>,
    slots: u32,
}

impl Ids {
    /// The ids of a save, if its free ones are each in a vacant slot of their own.
    pub(crate) fn restore(
        slots: usize,
        free: Vec<u64>,
        is_taken: impl Fn(usize) -> bool,
    ) -> Result<Self, String> {
        let mut listed = vec![false; slots];
        for &id in &free {
            let is_first = listed.get_mut(slot(id)).is_some_and(|it| !std::mem::replace(it, true));
            if !is_first || is_taken(slot(id)) || generation(id) == RESERVED_GENERATION {
                return Err(format!("the id #{id} is listed as free, but is not"));
            }
        }
        Ok(Self { free, slots: slots.try_into().map_err(|_| "it has too many slots")? })
    }

    pub(crate) fn free(&self) -> &[u64] {
        &self.free
    }

    pub(crate) fn take(&mut self) -> u64 {
        self.free.pop().unwrap_or_else(|| {
            self.slots = self.slots.checked_add(1).expect("2^32 slots would fill a terabyte");
            compose(0, self.slots)
        })
    }

    /// A slot that has used up its generations stays vacant for good.
    pub(crate) fn give_back(&mut self, id: u64) {
        let next = generation(id) + 1;
        if next != RESERVED_GENERATION {
            self.free.push(compose(next, number(id)));
        }
    }
}
