//! The report of a restore: the types and fields that it dropped, replaced or defaulted.

use std::fmt;

use super::path::Place;

/// What [`Options::restore`](super::Options::restore) gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Restored<T> {
    /// What was saved.
    pub value: T,
    /// Each task, state or other thing that was dropped or replaced.
    pub changes: Vec<Change>,
    /// Each field that was dropped or defaulted. It is filled only under
    /// [`Options::list_fields`](super::Options::list_fields).
    pub fields: Vec<FieldChange>,
}

impl<T> Restored<T> {
    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Restored<U> {
        Restored { value: convert(self.value), changes: self.changes, fields: self.fields }
    }
}

impl Restored<()> {
    pub(crate) fn empty() -> Self {
        Self { value: (), changes: Vec::new(), fields: Vec::new() }
    }

    /// Adds the report of one part of a larger restore, and returns that part.
    pub(crate) fn absorb<T>(&mut self, part: Restored<T>) -> T {
        self.changes.extend(part.changes);
        self.fields.extend(part.fields);
        part.value
    }
}

/// One saved thing that the game no longer has, such as a task, and what became of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub(super) kind: &'static str,
    pub(super) name: String,
    pub(super) replaced_with: Option<&'static str>,
    pub(super) place: Place,
}

impl Change {
    pub(crate) fn dropped(kind: &'static str, name: &str) -> Self {
        Self { kind, name: name.to_owned(), replaced_with: None, place: Place::default() }
    }

    /// What it was, such as `"task"`, `"state"`, `"object"` or `"job"`.
    pub fn kind(&self) -> &str {
        self.kind
    }

    /// The name in the save.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of what took its place, or `None` if it was dropped.
    pub fn replaced_with(&self) -> Option<&str> {
        self.replaced_with
    }

    /// Where it was in the saved value, such as `guards[3].mind.states[0].state`.
    pub fn path(&self) -> String {
        self.place.whole()
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, name, path) = (self.kind, &self.name, self.path());
        match self.replaced_with {
            Some(with) => write!(f, "replaced {kind} `{name}` with `{with}` at `{path}`"),
            None if path.is_empty() => write!(f, "dropped {kind} `{name}`"),
            None => write!(f, "dropped {kind} `{name}` at `{path}`"),
        }
    }
}

/// A field that the save has and today's type lacks, or the reverse: see
/// [`Options::list_fields`](super::Options::list_fields).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldChange {
    pub(super) name: String,
    pub(super) is_dropped: bool,
    pub(super) count: u64,
    pub(super) place: Place,
}

impl FieldChange {
    /// Today's type and the field, such as `Guard.ammo` or `Mood::Angry.since`. A saved variant
    /// that `#[serde(other)]` took is dropped too, and is named like `Loot::Tin`. A defaulted
    /// field that has aliases has all of its names, as in `Guard.health/hp`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether its saved value was thrown away. If not, the save had none, and it got its default.
    pub fn is_dropped(&self) -> bool {
        self.is_dropped
    }

    /// How many values of the type this happened to.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Where the first of them was in the saved value, such as `guards[3].body`.
    pub fn path(&self) -> String {
        self.place.whole()
    }
}

impl fmt::Display for FieldChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.is_dropped { "dropped" } else { "defaulted" };
        write!(f, "{verb} `{}`", self.name)?;
        let path = self.path();
        if !path.is_empty() {
            write!(f, " at `{path}`")?;
        }
        if self.count > 1 {
            write!(f, " and in {} more", self.count - 1)?;
        }
        Ok(())
    }
}
