//! The report of a restore that dropped or replaced types.

use std::fmt;

use super::path::Place;

/// One saved task or state whose type no longer exists, and what became of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub(super) kind: &'static str,
    pub(super) name: String,
    pub(super) replaced_with: Option<&'static str>,
    pub(super) place: Place,
}

impl Change {
    /// `"task"` or `"state"`.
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
            None => write!(f, "dropped {kind} `{name}` at `{path}`"),
        }
    }
}
