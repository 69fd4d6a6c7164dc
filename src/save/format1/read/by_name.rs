//! Reading a struct whose fields have changed, and reporting how.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{DeserializeSeed, MapAccess, Visitor};

use super::access::value_before_key;
use super::table::Part;
use super::walk::Reader;
use crate::names::short_type_name;
use crate::save::bridge::{derived_number, is_from_library};
use crate::save::error::SaveError;
use crate::save::format1::tag::Tag;
use crate::save::path::Step;

/// What a report calls a struct, or a variant of an enum.
#[derive(Clone, Copy)]
pub(super) struct Owner<'a> {
    pub(super) name: &'static str,
    pub(super) variant: Option<&'a str>,
}

impl Owner<'_> {
    #[inline]
    pub(super) fn named(name: &'static str) -> Self {
        Self { name, variant: None }
    }
}

impl fmt::Display for Owner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&short_type_name(self.name))?;
        self.variant.iter().try_for_each(|variant| write!(f, "::{variant}"))
    }
}

pub(super) struct ByName<'a> {
    reader: Reader<'a>,
    owner: Owner<'a>,
    /// The decoder's progress at the start.
    start: u64,
    saved: std::slice::Iter<'a, Part>,
    /// Today's names, with their aliases. It is `None` where serde does not say.
    wanted: Option<Names>,
    value: Option<(&'a Part, Reader<'a>)>,
    /// Kept only for a restore that lists fields.
    dropped: Vec<&'a str>,
    /// Fields that the save lacks are not reported. An adjacently tagged enum lacks one in each unit variant.
    ignores_defaults: bool,
}

impl<'a> ByName<'a> {
    pub(super) fn new(
        reader: Reader<'a>,
        owner: Owner<'a>,
        wanted: Option<Names>,
    ) -> Result<Self, SaveError> {
        let (start, saved) = (reader.decoder.progress(), reader.shape.parts.iter());
        reader.count_if_empty()?;
        let dropped = Vec::new();
        Ok(Self {
            reader,
            owner,
            start,
            saved,
            wanted,
            value: None,
            dropped,
            ignores_defaults: false,
        })
    }

    pub(super) fn visit<V: Visitor<'a>>(mut self, visitor: V) -> Result<V::Value, SaveError> {
        // What the library adds to its own types is no news to a game.
        self.ignores_defaults = is_from_library::<V::Value>();
        let value = visitor.visit_map(&mut self)?;
        self.finish().map(|()| value)
    }

    /// Moves past a struct that has lost all of its fields.
    pub(super) fn drop_all(reader: Reader<'a>, owner: Owner<'a>) -> Result<(), SaveError> {
        Self::new(reader.deeper()?, owner, Some(&[]))?.finish()
    }

    fn finish(mut self) -> Result<(), SaveError> {
        while self.advance()?.is_some() {}
        if self.reader.decoder.options.lists_fields {
            self.report();
        }
        Ok(())
    }

    /// Moves to the next field that today's type has. Removed ones are never shown to it, so
    /// `deny_unknown_fields` does not turn away old saves.
    fn advance(&mut self) -> Result<Option<&'a str>, SaveError> {
        let decoder = self.reader.decoder;
        if let Some((_, unread)) = self.value.take() {
            unread.skip()?;
        }
        while let Some(part) = self.saved.next() {
            let (name, start) = (part.name(), decoder.start_key_edit());
            let value = self.reader.part(part)?;
            if value.shape.tag == Tag::Absent {
                value.skip()?;
            } else if let Some(position) = self.position(name) {
                decoder.edit_key(decoder.start_key_edit(), Some(position as u64));
                self.value = Some((part, value));
                return Ok(Some(name));
            } else {
                value.discard()?;
                decoder.edit_key(start, None);
                self.note_dropped(name);
            }
        }
        Ok(None)
    }

    fn position(&self, name: &str) -> Option<usize> {
        match self.wanted {
            Some(wanted) => wanted.iter().position(|&known| known == name),
            None => Some(self.saved.len()),
        }
    }

    fn note_dropped(&mut self, name: &'a str) {
        if self.reader.decoder.options.lists_fields {
            self.dropped.push(name);
        }
    }

    /// Today's names, if the restore needs to know which are aliases.
    fn names_to_learn(&self) -> Option<Names> {
        self.wanted.filter(|_| self.reader.decoder.options.lists_fields)
    }

    fn name_to_try(&self) -> Option<&'static str> {
        self.reader.decoder.learnt.borrow_mut().aliases.unknown(self.names_to_learn()?)
    }

    fn learn(&self, name: &str, number: Option<u64>) {
        if let Some(names) = self.names_to_learn() {
            self.reader.decoder.learnt.borrow_mut().aliases.learn(names, name, number);
        }
    }

    fn report(&self) {
        let (decoder, owner) = (self.reader.decoder, self.owner);
        let is_saved = |name: &str| self.reader.shape.parts.iter().any(|part| part.name() == name);
        let defaulted = match self.wanted.filter(|_| !self.ignores_defaults) {
            Some(wanted) => decoder.learnt.borrow_mut().aliases.missing(wanted, is_saved),
            None => Vec::new(),
        };
        let dropped = self.dropped.iter().map(|&name| (name, true));
        for (name, is_dropped) in dropped.chain(defaulted.iter().map(|name| (&**name, false))) {
            decoder.note_field(self.start, format!("{owner}.{name}"), is_dropped);
        }
        if decoder.options.is_strict && !self.dropped.is_empty() && !defaulted.is_empty() {
            decoder.note_refusal(self.start, || {
                SaveError::incompatible(format_args!(
                    "`{owner}` has lost `{}` and gained `{}`, which a strict restore refuses. If \
                     a field was renamed, give it `#[serde(alias = \"{}\")]`; if not, give the \
                     type a new version",
                    self.dropped.join("`, `"),
                    defaulted.join("`, `"),
                    self.dropped[0],
                ))
            });
        }
    }
}

impl<'de> MapAccess<'de> for ByName<'de> {
    type Error = SaveError;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, SaveError> {
        let saved = self.advance()?;
        // After the last field the seed is spare, and can show which field some other name is.
        let Some(name) = saved.or_else(|| self.name_to_try()) else { return Ok(None) };
        let key = seed.deserialize(StrDeserializer::new(name));
        self.learn(name, key.as_ref().ok().and_then(derived_number));
        if saved.is_some() { key.map(Some) } else { Ok(None) }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, SaveError> {
        let (part, value) = self.value.take().ok_or_else(value_before_key)?;
        // A derived struct's seeds are empty. That of an adjacent tag holds the enum's variants.
        self.ignores_defaults |= size_of::<V>() > 0 && value.shape.tag == Tag::Enum;
        let start = self.reader.decoder.progress();
        let read = value.read_seed(seed, || Step::Field(part.name().to_owned()));
        if self.wanted.is_none() && self.reader.decoder.last_ignored.get() == Some(start) {
            self.note_dropped(part.name());
        }
        read
    }
}

type Names = &'static [&'static str];

/// For each struct, the number of each name's field, as far as it is known.
///
/// A name that the save lacks may be a field that got its default, or only an alias of one that
/// the save has. A visitor shows which field a name is by reading it as a key (see
/// [`derived_number`]), and each struct gives one spare try, when it asks for a key after its last.
/// One try settles a struct with no aliases. Where more are needed, the restore starts again.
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
    fn unknown(&mut self, names: Names) -> Option<&'static str> {
        self.numbers(names).iter().rposition(Option::is_none).map(|position| names[position])
    }

    /// `number` is `None` for a hand-written visitor, which is taken to have no aliases.
    fn learn(&mut self, names: Names, name: &str, number: Option<u64>) {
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
    fn missing(&mut self, names: Names, is_saved: impl Fn(&str) -> bool) -> Vec<String> {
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
