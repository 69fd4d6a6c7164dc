//! The shape of the tree, as a list in which each object opens and later closes, like brackets.
//!
//! Walking it needs no recursion. Each mark has a label that rises along the list, so the objects
//! that are due can be sorted into preorder without visiting the others. When two labels have no
//! room between them, the smallest sparse enough range around them is spread out evenly, which
//! costs a logarithm for each insertion on average.

const NONE: usize = usize::MAX;
const BITS: u32 = 62;
/// How many more marks a range may hold than one of half its width.
const GROWTH: f64 = 1.45;

#[derive(Clone, Copy)]
struct Mark {
    label: u64,
    previous: usize,
    next: usize,
}

/// Slot `n` opens at mark `2n` and closes at mark `2n + 1`.
#[derive(Clone)]
pub(super) struct Order {
    marks: Vec<Mark>,
}

impl Order {
    /// Slots 0 and 1, one after the other.
    pub(super) fn new() -> Self {
        let mark = |at: usize| Mark {
            label: (at as u64) << (BITS - 2),
            previous: at.checked_sub(1).unwrap_or(NONE),
            next: if at == 3 { NONE } else { at + 1 },
        };
        Self { marks: (0..4).map(mark).collect() }
    }

    pub(super) fn preorder(&self, slot: usize) -> u64 {
        self.marks[slot * 2].label
    }

    pub(super) fn postorder(&self, slot: usize) -> u64 {
        self.marks[slot * 2 + 1].label
    }

    /// Whether `inner` is `outer` or beneath it.
    pub(super) fn holds(&self, outer: usize, inner: usize) -> bool {
        (self.preorder(outer)..self.postorder(outer)).contains(&self.preorder(inner))
    }

    pub(super) fn branch(&self, slot: usize) -> impl Iterator<Item = usize> {
        self.marks_of(slot).filter(|mark| mark % 2 == 0).map(|mark| mark / 2)
    }

    pub(super) fn children(&self, slot: usize) -> impl Iterator<Item = usize> {
        let opening_after = |mark: usize| Some(self.marks[mark].next).filter(|next| next % 2 == 0);
        let opens =
            std::iter::successors(opening_after(slot * 2), move |open| opening_after(open + 1));
        opens.map(|mark| mark / 2)
    }

    /// Adds `slot` as the last child of `parent`.
    pub(super) fn add(&mut self, slot: usize, parent: usize) {
        if self.marks.len() < slot * 2 + 2 {
            self.marks.resize(slot * 2 + 2, Mark { label: 0, previous: NONE, next: NONE });
        }
        self.insert(slot * 2, parent * 2 + 1);
        self.insert(slot * 2 + 1, parent * 2 + 1);
    }

    /// Takes out the branch at `slot`.
    pub(super) fn remove(&mut self, slot: usize) {
        let (previous, next) = (self.marks[slot * 2].previous, self.marks[slot * 2 + 1].next);
        (self.marks[previous].next, self.marks[next].previous) = (next, previous);
    }

    pub(super) fn move_under(&mut self, slot: usize, parent: usize) {
        let marks: Vec<usize> = self.marks_of(slot).collect();
        self.remove(slot);
        marks.into_iter().for_each(|mark| self.insert(mark, parent * 2 + 1));
    }

    fn marks_of(&self, slot: usize) -> impl Iterator<Item = usize> {
        let next = move |&mark: &usize| (mark != slot * 2 + 1).then(|| self.marks[mark].next);
        std::iter::successors(Some(slot * 2), next)
    }

    fn insert(&mut self, mark: usize, next: usize) {
        let previous = self.marks[next].previous;
        let (low, high) = (self.marks[previous].label, self.marks[next].label);
        self.marks[mark] = Mark { label: low.midpoint(high), previous, next };
        (self.marks[previous].next, self.marks[next].previous) = (mark, mark);
        if high - low < 2 {
            self.spread_around(mark);
        }
    }

    fn spread_around(&mut self, mark: usize) {
        let (label, mut first, mut last) = (self.marks[mark].label, mark, mark);
        let (mut count, mut room) = (1, 1.0);
        for bits in 1..=BITS {
            let is_near = |other: usize| {
                self.marks.get(other).is_some_and(|it| it.label >> bits == label >> bits)
            };
            while is_near(self.marks[first].previous) {
                (first, count) = (self.marks[first].previous, count + 1);
            }
            while is_near(self.marks[last].next) {
                (last, count) = (self.marks[last].next, count + 1);
            }
            room *= GROWTH;
            if count as f64 <= room || bits == BITS {
                for position in 0..count {
                    self.marks[first].label =
                        (label >> bits << bits) + position * ((1 << bits) / count);
                    first = self.marks[first].next;
                }
                return;
            }
        }
    }
}
