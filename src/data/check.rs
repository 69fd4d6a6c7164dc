//! A check of a game's files, for its own CI.

use std::fmt;
use std::io::Write;
use std::path::Path;
use std::process::{ExitCode, Termination};

use serde::de::DeserializeOwned;

use super::node::Node;
use super::source::Files;
use super::{DataError, Definitions, Level, Problem, unreached};
use crate::Game;
use crate::names::nearest;
use crate::scene::SceneGame;

/// What [`Definitions::check`] or [`Level::check`] has found.
///
/// Return it from `main` or from a test. It is then printed to standard error, and the exit code
/// is 1 unless it [`passes`](Self::passes).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use = "return it from `main` or from a test, or ask whether it `passes`"]
pub struct Report {
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
    allows_warnings: bool,
}

impl<G: Game> Definitions<G> {
    /// Loads the files as one, and reports their errors or their warnings. It also warns of each
    /// state that nothing reaches. `entered_by_code` names the data states that Rust code enters.
    ///
    /// ```no_run
    /// use npc_mind::data::{Definitions, Report};
    /// # struct Castle;
    /// # impl npc_mind::Game for Castle { type Owner<'a> = (); type Memory = (); type Event = (); }
    ///
    /// fn main() -> Report {
    ///     Definitions::<Castle>::check(std::env::args().skip(1), &["Stunned"])
    /// }
    /// ```
    pub fn check(paths: impl IntoIterator<Item: AsRef<Path>>, entered_by_code: &[&str]) -> Report {
        Report::on(paths, |paths| {
            let definitions = Self::from_files(paths)?;
            let unreached = definitions.unreached(entered_by_code)?;
            Ok([definitions.warnings, unreached].concat())
        })
    }

    fn unreached(&self, entered_by_code: &[&str]) -> Result<Vec<Problem>, DataError> {
        let unknown = entered_by_code.iter().filter(|name| self.script(name).is_none());
        let unknown = Vec::from_iter(unknown.map(|name| {
            let nearest = nearest(name, self.state_names());
            Problem::new(format!("there is no data state `{name}` for Rust code to enter{nearest}"))
        }));
        if !unknown.is_empty() {
            return Err(DataError(unknown));
        }
        let entered = Vec::from_iter(entered_by_code.iter().copied().map(Node::of_text));
        // The default memory's bands of alertness can name data states.
        let starts = entered.iter().chain(&self.archetypes.default_memory);
        let files = Files::parse(&self.sources)?;
        Ok(files.describe(unreached::check(&files, &self.names, starts)).0)
    }
}

impl<G: SceneGame, A: DeserializeOwned> Level<G, A> {
    /// Loads the files as one level, and reports their errors or their warnings.
    pub fn check(paths: impl IntoIterator<Item: AsRef<Path>>) -> Report {
        Report::on(paths, |paths| Ok(Self::from_files(paths)?.warnings().to_vec()))
    }
}

impl Report {
    fn on<P>(
        paths: impl IntoIterator<Item = P>,
        warnings_of: impl FnOnce(Vec<P>) -> Result<Vec<Problem>, DataError>,
    ) -> Self {
        let paths = Vec::from_iter(paths);
        // A pattern that matches no file must not pass for a clean check.
        let found = match paths.is_empty() {
            true => Err(Problem::new("there are no files to check").into()),
            false => warnings_of(paths),
        };
        match found {
            Ok(warnings) => Self { warnings, ..Self::default() },
            Err(DataError(errors)) => Self { errors, ..Self::default() },
        }
    }

    /// Lets it pass in spite of warnings, which are still printed.
    pub fn allow_warnings(self) -> Self {
        Self { allows_warnings: true, ..self }
    }

    /// Adds what another check has found. Warnings are allowed only if both allow them.
    pub fn and(mut self, other: Self) -> Self {
        self.errors.extend(other.errors);
        self.warnings.extend(other.warnings);
        self.allows_warnings &= other.allows_warnings;
        self
    }

    /// Whether there is no error, and no warning unless [those are allowed](Self::allow_warnings).
    pub fn passes(&self) -> bool {
        self.errors.is_empty() && (self.allows_warnings || self.warnings.is_empty())
    }

    /// What stops the files from loading.
    pub fn errors(&self) -> &[Problem] {
        &self.errors
    }

    /// What is probably a mistake. Files that have an error are not searched for these.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }
}

/// Each problem with its source line, and then how many there are.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lists = [("error", &self.errors), ("warning", &self.warnings)];
        for (level, problems) in lists {
            problems.iter().try_for_each(|it| writeln!(f, "{level}: {}\n", it.with_source()))?;
        }
        let [errors, warnings] = lists.map(|(level, problems)| match problems.len() {
            1 => format!("1 {level}"),
            count => format!("{count} {level}s"),
        });
        write!(f, "{errors}, {warnings}")
    }
}

impl Termination for Report {
    fn report(self) -> ExitCode {
        // The exit code must come through even if nobody reads the other end of a pipe.
        _ = writeln!(std::io::stderr(), "{self}");
        if self.passes() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
