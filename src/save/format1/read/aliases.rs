//! Which of a struct's names belong to one field.
//!
//! A name that the save lacks may be a field that got its default, or only an alias of one that
//! the save has. A visitor shows which field a name is by reading it as a key (see
//! `identifier.rs`), and each struct gives one spare try, when it asks for a key after its last.
//! One try settles a struct with no aliases. Where more are needed, the restore starts again.

use std::collections::BTreeMap;

type Names = &'static [&'static str];

/// For each struct, the number of each name's field, as far as it is known.
#[derive(Default)]
pub(super) struct Aliases {
    structs: BTreeMap<(usize, usize), Vec<Option<u64>>>,
    /// Since [`Self::needs_another_pass`]: something was found out, and something was guessed.
    has_learnt: bool,
    has_guessed: bool,
}

impl Aliases {
    fn numbers(&mut self, names: Names) -> &mut [Option<u64>] {
        let key = (names.as_ptr().addr(), names.len());
        self.structs.entry(key).or_insert_with(|| vec![None; names.len()])
    }

    /// The name to spend a spare try on: the last unknown one, which says most about the others.
    pub(super) fn unknown(&mut self, names: Names) -> Option<&'static str> {
        self.numbers(names).iter().rposition(Option::is_none).map(|position| names[position])
    }

    /// `number` is `None` for a hand-written visitor, which is taken to have no aliases.
    pub(super) fn learn(&mut self, names: Names, name: &str, number: Option<u64>) {
        let numbers = self.numbers(names);
        let position = names.iter().position(|&known| known == name);
        let Some(position) = position.filter(|&at| numbers[at].is_none()) else { return };
        match number {
            Some(number) => numbers[position] = Some(number),
            None => numbers.iter_mut().zip(0..).for_each(|(number, own)| *number = Some(own)),
        }
        fill_gaps(numbers);
        self.has_learnt = true;
    }

    /// The fields that have none of their names among those saved. serde does not say which name
    /// is the real one, so a field with aliases is given as all of them, such as `health/hp`.
    pub(super) fn missing(&mut self, names: Names, is_saved: impl Fn(&str) -> bool) -> Vec<String> {
        let numbers = self.numbers(names);
        let is_unsure = numbers.contains(&None);
        let (mut missing, mut first) = (Vec::new(), 0);
        for field in numbers.chunk_by(|a, b| a.is_some() && a == b) {
            let names = &names[first..][..field.len()];
            first += field.len();
            if !names.iter().any(|name| is_saved(name)) {
                missing.push(names.join("/"));
            }
        }
        self.has_guessed |= is_unsure && !missing.is_empty();
        missing
    }

    pub(super) fn needs_another_pass(&mut self) -> bool {
        std::mem::take(&mut self.has_learnt) & std::mem::take(&mut self.has_guessed)
    }
}

/// Names come in the order of their fields. So where two known ones are as far apart as their
/// fields, each name between them is a field of its own.
fn fill_gaps(numbers: &mut [Option<u64>]) {
    let (mut gap_start, mut next_number) = (0, 0);
    for position in 0..numbers.len() {
        let Some(number) = numbers[position] else { continue };
        if number == next_number + (position - gap_start) as u64 {
            numbers[gap_start..position]
                .iter_mut()
                .zip(next_number..)
                .for_each(|(it, own)| *it = Some(own));
        }
        (gap_start, next_number) = (position + 1, number + 1);
    }
}
