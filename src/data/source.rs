//! Data files: from their bytes as people save them to nodes, and from a node back to its line.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::error::{DataError, Faults, MAX_PROBLEMS, Problem};
use super::excerpt::Excerpt;
use super::node::{Builder, Node, Value};
use super::{json, toml};
use crate::names::nearest;

/// The size of the largest data file that loads: 4 MiB. A later release may raise it.
pub const MAX_FILE_BYTES: usize = 4 << 20;

#[derive(Clone, PartialEq)]
pub(super) struct Source {
    name: String,
    pub(super) path: Option<PathBuf>,
    /// With no byte order mark, and with `\n` for every line ending.
    text: String,
}

pub(super) fn read_all(
    paths: impl IntoIterator<Item: AsRef<Path>>,
) -> Result<Vec<Source>, DataError> {
    all_or_problems(paths.into_iter().map(|path| Ok(Source::read(path.as_ref())?)))
}

pub(super) fn decode_all<'a>(
    files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
) -> Result<Vec<Source>, DataError> {
    all_or_problems(files.into_iter().map(|(name, bytes)| Ok(Source::decode(name, bytes)?)))
}

/// Goes on after an error, so that the problems of every file are reported together.
fn all_or_problems<T>(
    results: impl Iterator<Item = Result<T, DataError>>,
) -> Result<Vec<T>, DataError> {
    let (mut values, mut problems) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(DataError(found)) => problems.extend(found),
        }
    }
    if problems.is_empty() { Ok(values) } else { Err(DataError(problems)) }
}

impl Source {
    fn read(path: &Path) -> Result<Self, Problem> {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        let read = File::open(path)
            .and_then(|it| it.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|error| in_file(&name, format_args!("it cannot be read: {error}")))?;
        Ok(Self { path: Some(path.to_owned()), ..Self::decode(&name, &bytes)? })
    }

    fn decode(name: &str, bytes: &[u8]) -> Result<Self, Problem> {
        check_size(name, bytes.len())?;

        // A byte order mark for UTF-16 overrules the encoding named here.
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let source = Self::new(name, &text);
        let is_bad =
            |letter| letter == '\0' || is_malformed && letter == char::REPLACEMENT_CHARACTER;
        match source.text.find(is_bad) {
            Some(at) => Err(source.problem(at, "this is not UTF-8 text; save the file as UTF-8")),
            None => Ok(source),
        }
    }

    pub(super) fn from_text(name: &str, text: &str) -> Result<Self, Problem> {
        check_size(name, text.len()).map(|()| Self::new(name, text))
    }

    fn new(name: &str, text: &str) -> Self {
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
        Self { name: name.to_owned(), path: None, text }
    }

    /// Its values, or its faults of syntax. `file` is its place among the sources.
    fn parse(&self, file: usize) -> Result<Node, DataError> {
        let is_json =
            Path::new(&self.name).extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        let mut builder = Builder::new(file);
        let mut root = if is_json { json::parse } else { toml::parse }(&self.text, &mut builder);
        if builder.faults.is_empty() {
            // It tells an editor where the file's schema is, and means nothing here.
            if let Value::Table(sections) = &mut root.value {
                sections.retain(|(key, it)| key.text() != Some("$schema") || it.text().is_none());
            }
            return Ok(root);
        }
        if !is_json && self.text.trim_start().starts_with('{') {
            let cause = "this looks like JSON, but only a file named `.json` is read as that";
            return Err(self.problem(0, cause).into());
        }
        let faults = builder.faults.into_iter().take(MAX_PROBLEMS);
        let mut problems: Vec<_> =
            faults.map(|(at, cause)| self.syntax_problem(at, cause)).collect();
        // What a parser says after its first complaint about a line is mostly the echo of that.
        problems.sort();
        problems.dedup_by_key(|problem| problem.line());
        Err(DataError(problems))
    }

    fn syntax_problem(&self, offset: usize, cause: String) -> Problem {
        let mut problem = self.problem(offset, cause);
        let line = self.text.lines().nth(problem.line().unwrap_or(1) - 1).unwrap_or_default();
        if line.contains(['“', '”', '„', '‘', '’']) {
            problem.cause += "; this line has curly quotes, where only straight ones count";
        } else if line.contains(['\u{A0}', '\u{200B}', '\u{FEFF}']) {
            problem.cause += "; this line has a no-break or invisible space";
        } else if line.starts_with("```") {
            problem.cause += "; this line is a Markdown code fence, so remove it";
        } else if line.trim_start().starts_with("$schema") {
            problem.cause += "; write `\"$schema\"`, in quotes";
        }
        problem
    }

    fn problem(&self, offset: usize, cause: impl ToString) -> Problem {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(offset));
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        let line = before.matches('\n').count() + 1;
        let excerpt = Some(Box::new(Excerpt::new(before, after)));
        Problem { position: Some((line, column)), excerpt, ..in_file(&self.name, cause) }
    }
}

fn in_file(name: &str, cause: impl ToString) -> Problem {
    Problem { file: Some(name.to_owned()), ..Problem::new(cause) }
}

fn check_size(name: &str, bytes: usize) -> Result<(), Problem> {
    if bytes <= MAX_FILE_BYTES { Ok(()) } else { Err(in_file(name, "it is over 4 MiB; split it")) }
}

/// The parsed files of one load.
pub(super) struct Files<'a> {
    sources: &'a [Source],
    pub(super) roots: Vec<Node>,
    /// For each file, the offset at which each line ends.
    line_ends: Vec<Vec<usize>>,
}

impl<'a> Files<'a> {
    pub(super) fn parse(sources: &'a [Source]) -> Result<Self, DataError> {
        let roots = all_or_problems(sources.iter().enumerate().map(|(file, it)| it.parse(file)))?;
        let line_ends = sources
            .iter()
            .map(|it| it.text.match_indices('\n').map(|(at, _)| at).collect())
            .collect();
        Ok(Self { sources, roots, line_ends })
    }

    /// Where a node was written, such as `guards.toml:12`.
    pub(super) fn origin(&self, node: &Node) -> String {
        node.spot.map_or(String::new(), |spot| {
            let line = 1 + self.line_ends[spot.file].partition_point(|&end| end < spot.offset);
            format!("{}:{line}", self.sources[spot.file].name)
        })
    }

    /// Each file may have the sections `tables`, and the sections `lists`.
    pub(super) fn check_sections(&self, tables: &[&str], lists: &[&str], faults: &mut Faults) {
        let known = [tables, lists].concat();
        for root in &self.roots {
            let sections = root.entries().unwrap_or_default();
            // An editor empties a file before it writes, and a reload must not take that for an edit.
            if sections.is_empty() {
                faults.push((root.spot, format!("the file has no `{}`", known.join("` and no `"))));
            }
            for (key, section) in sections {
                let name = &*key.key();
                let cause = if name == "$schema" {
                    "expected a string: the path or URL of a schema".to_owned()
                } else if !known.contains(&name) {
                    format!("there is no section `{name}`{}", nearest(name, known.iter().copied()))
                } else if tables.contains(&name) && section.entries().is_none() {
                    "expected a table, from names to definitions".to_owned()
                } else if lists.contains(&name) && section.items().is_none() {
                    format!("expected a list: in TOML, start each item with `[[{name}]]`")
                } else {
                    continue;
                };
                faults.push((key.spot, cause));
            }
        }
    }

    /// A section's definitions from every file, each with its key.
    pub(super) fn gather(
        &self,
        section: &str,
        faults: &mut Faults,
    ) -> BTreeMap<&str, &(Node, Node)> {
        let mut definitions = BTreeMap::new();
        for entry in self.roots.iter().filter_map(|root| root.get(section)?.entries()).flatten() {
            let name = entry.0.text().unwrap_or_default();
            if definitions.insert(name, entry).is_some() {
                faults.push((entry.0.spot, format!("an earlier file defines `{name}` too")));
            }
        }
        definitions
    }

    pub(super) fn archetypes(&self, faults: &mut Faults) -> BTreeMap<String, Node> {
        let written = self.gather("archetypes", faults).into_iter();
        written.map(|(name, (_, node))| (name.to_owned(), node.clone())).collect()
    }

    /// Logs what does not stop the files from loading, and returns it.
    pub(super) fn warn(&self, warnings: Faults) -> Vec<Problem> {
        let DataError(warnings) = self.describe(warnings);
        warnings.iter().for_each(|warning| log::warn!("{}", warning.with_source()));
        warnings
    }

    pub(super) fn describe(&self, mut faults: Faults) -> DataError {
        faults.sort();
        let is_cut = faults.len() >= MAX_PROBLEMS;
        let problems = faults.into_iter().take(MAX_PROBLEMS).map(|(spot, cause)| {
            let Some(spot) = spot else { return Problem::new(cause) };
            let mut problem = self.sources[spot.file].problem(spot.offset, cause);
            self.roots[spot.file].find(&|other| other == spot, &mut problem.key);
            problem
        });
        let note =
            is_cut.then(|| Problem::new(format_args!("the list stops at {MAX_PROBLEMS} problems")));
        DataError(problems.chain(note).collect())
    }
}
