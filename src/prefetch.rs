//! Asking the processor for memory before it is needed.
//!
//! Thinking through a large array of agents is bound by memory, and a think is too long for the
//! processor to see the next few coming.

const AHEAD: usize = 4096;
const CACHE_LINE: usize = 64;
const MOST_LINES: usize = 8;

/// Guesses that `item` is part of an element of an array that is being walked in order, and fetches
/// a little more than one item's worth of what lies further on. It reads nothing, so a wrong guess
/// does no harm.
#[inline(always)]
pub(crate) fn further_on<T>(item: &T) {
    fetch(item, size_of::<T>() / CACHE_LINE + 2);
}

/// Like [`further_on`], for an item that is the whole element.
#[inline(always)]
pub(crate) fn next_in_array<T>(item: &T) {
    fetch(item, size_of::<T>().div_ceil(CACHE_LINE));
}

#[inline(always)]
fn fetch<T>(item: &T, lines: usize) {
    const INTO_EVERY_CACHE: i32 = 0;
    let start = std::ptr::from_ref(item).cast::<u8>().wrapping_add(AHEAD);
    for line in 0..lines.min(MOST_LINES) {
        branches::prefetch_read_data::<_, INTO_EVERY_CACHE>(start.wrapping_add(line * CACHE_LINE));
    }
}
