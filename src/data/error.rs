//! What is wrong with a data file.

use std::fmt::{self, Write};

use super::excerpt::{Excerpt, is_control};
use super::node::Spot;

pub(super) const MAX_PROBLEMS: usize = 200;

/// Causes with their spots, before those are turned into lines and keys.
pub(super) type Faults = Vec<(Option<Spot>, String)>;

/// Everything that is wrong with a set of data files, or with a request for an archetype. Its
/// message shows each [`Problem`] [with its source line](Problem::with_source).
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.iter().map(Problem::with_source).collect::<Vec<_>>().join("\n"))]
pub struct DataError(pub(super) Vec<Problem>);

/// One thing that is wrong, and where: an error, or a [warning](super::Definitions::warnings).
/// It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub(super) file: Option<String>,
    pub(super) position: Option<(usize, usize)>,
    pub(super) key: String,
    pub(super) cause: String,
    pub(super) excerpt: Option<Box<Excerpt>>,
}

impl DataError {
    /// The problems, by file and line. There is at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.0
    }
}

impl Problem {
    pub(super) fn new(cause: impl ToString) -> Self {
        Self {
            cause: cause.to_string(),
            file: None,
            position: None,
            key: String::new(),
            excerpt: None,
        }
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

    /// Its message, and beneath that its line of the file with carets under the place.
    ///
    /// ```text
    /// inn.toml:2:24: at `states.Doze.rules[0].event`: no event is called `Nock` (nearest: `Knock`)
    ///   |
    /// 2 |     rules = [{ event = "Nock", push = "Answer" }]
    ///   |                        ^^^^^^
    /// ```
    pub fn with_source(&self) -> String {
        match self.excerpt.as_ref().zip(self.line()) {
            Some((excerpt, line)) => format!("{self}\n{}", excerpt.render(line)),
            None => self.to_string(),
        }
    }
}

impl From<Problem> for DataError {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(file) = &self.file else { return f.write_str(&self.cause) };
        let mut f = OneLine(f);
        match self.position {
            Some((line, column)) => write!(f, "{file}:{line}:{column}: ")?,
            None => write!(f, "{file}: ")?,
        }
        if !self.key.is_empty() {
            write!(f, "at `{}`: ", self.key)?;
        }
        f.write_str(&self.cause)
    }
}

/// Escapes control characters, which a name in a file can hold.
struct OneLine<'a, 'f>(&'a mut fmt::Formatter<'f>);

impl Write for OneLine<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|letter| match is_control(letter) {
            true => write!(self.0, "{}", letter.escape_default()),
            false => self.0.write_char(letter),
        })
    }
}

/// The message, so that `unwrap` and `main` print something that a designer can read.
impl fmt::Debug for DataError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
