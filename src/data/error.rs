//! What is wrong with a data file.

use std::fmt;

use super::node::Spot;

pub(super) const MAX_PROBLEMS: usize = 200;

/// Causes with their spots, before those are turned into lines and keys.
pub(super) type Faults = Vec<(Option<Spot>, String)>;

/// Everything that is wrong with a set of data files, or with a request for an archetype. Its
/// message has one line for each [`Problem`].
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
pub struct DataError(pub(super) Vec<Problem>);

/// One thing that is wrong, and where: an error, or a [warning](super::Definitions::warnings).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub(super) file: Option<String>,
    pub(super) position: Option<(usize, usize)>,
    pub(super) key: String,
    pub(super) cause: String,
}

impl DataError {
    /// The problems, by file and line. There is at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.0
    }
}

impl Problem {
    pub(super) fn new(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), file: None, position: None, key: String::new() }
    }

    /// The file, unless the problem is in none.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The line, from 1.
    pub fn line(&self) -> Option<usize> {
        self.position.map(|(line, _)| line)
    }

    /// The column, in characters from 1.
    pub fn column(&self) -> Option<usize> {
        self.position.map(|(_, column)| column)
    }

    /// The path to the value, such as `states.Doze.rules[0].push`. It is `None` for bad syntax.
    pub fn key(&self) -> Option<&str> {
        Some(self.key.as_str()).filter(|key| !key.is_empty())
    }

    /// What is wrong, with the nearest valid names where a name is.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl From<Problem> for DataError {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.position) {
            (Some(file), Some((line, column))) => write!(f, "{file}:{line}:{column}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        if !self.key.is_empty() {
            write!(f, "at `{}`: ", self.key)?;
        }
        f.write_str(&self.cause)
    }
}

/// The message, so that `unwrap` and `main` print something that a designer can read.
impl fmt::Debug for DataError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
