//! The report of a restore that dropped or replaced types.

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
}

impl<T> Restored<T> {
    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Restored<U> {
        Restored { value: convert(self.value), changes: self.changes }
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
