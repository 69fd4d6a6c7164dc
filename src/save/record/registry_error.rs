//! What can be wrong with a game's registrations.

use std::fmt;

use crate::save::{SaveError, SaveErrorKind};

/// A game's registrations are at fault: two types share a name, say.
///
/// The message lists every fault, each with its types and the lines that register them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegistryError {
    problems: Vec<String>,
}

impl RegistryError {
    pub(super) fn new(mut problems: Vec<String>) -> Self {
        problems.sort();
        Self { problems }
    }
}

impl fmt::Display for RegistryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problems.join("\n"))
    }
}

impl std::error::Error for RegistryError {}

impl From<RegistryError> for SaveError {
    fn from(error: RegistryError) -> Self {
        Self::new(SaveErrorKind::Registry, error)
    }
}
