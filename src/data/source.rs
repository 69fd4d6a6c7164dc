//! A data file's text, from its bytes as people save them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::error::{DataError, Problem};
use super::node::{Builder, Node, Value};
use super::{json, toml};

const MAX_BYTES: usize = 4 << 20;

#[derive(Clone, PartialEq)]
pub(super) struct Source {
    name: String,
    path: Option<PathBuf>,
    /// With no byte order mark, and with `\n` for every line ending.
    text: String,
}

pub(super) fn read_all(
    paths: impl IntoIterator<Item: AsRef<Path>>,
) -> Result<Vec<Source>, DataError> {
    let mut problems = Vec::new();
    let sources = paths.into_iter().map(|path| Source::read(path.as_ref()));
    let sources =
        sources.filter_map(|it| it.map_err(|problem| problems.push(problem)).ok()).collect();
    if problems.is_empty() { Ok(sources) } else { Err(DataError(problems)) }
}

impl Source {
    fn read(path: &Path) -> Result<Self, Problem> {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        let read =
            File::open(path).and_then(|it| it.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|error| in_file(&name, format_args!("it cannot be read: {error}")))?;
        check_size(&name, bytes.len())?;

        // A byte order mark for UTF-16 overrules the encoding named here.
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let source = Self { path: Some(path.to_owned()), ..Self::new(&name, &text) };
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

    pub(super) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Its values, or its faults of syntax. `file` is its place among the sources.
    pub(super) fn parse(&self, file: usize) -> Result<Node, Vec<Problem>> {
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
            return Err(vec![self.problem(0, cause)]);
        }
        let faults = builder.faults.into_iter().take(super::load::MAX_PROBLEMS);
        let mut problems: Vec<_> =
            faults.map(|(at, cause)| self.syntax_problem(at, cause)).collect();
        // What a parser says after its first complaint about a line is mostly the echo of that.
        problems.sort();
        problems.dedup_by_key(|problem| problem.line());
        Err(problems)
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

    pub(super) fn problem(&self, offset: usize, cause: impl ToString) -> Problem {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        let line = before.matches('\n').count() + 1;
        Problem { position: Some((line, column)), ..in_file(&self.name, cause) }
    }
}

fn in_file(name: &str, cause: impl ToString) -> Problem {
    Problem { file: Some(name.to_owned()), ..Problem::new(cause) }
}

fn check_size(name: &str, bytes: usize) -> Result<(), Problem> {
    if bytes <= MAX_BYTES { Ok(()) } else { Err(in_file(name, "it is over 4 MiB; split it")) }
}
