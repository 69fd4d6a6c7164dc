//! The map file: a map, the guards' rounds and the thief's script.

use std::collections::BTreeMap;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;
use std::{fmt, fs};

use serde::{Deserialize, Serialize};

use crate::grid::{Cell, Grid, Tile};

const LARGEST_SIDE: usize = 1000;

/// A checked level. It is saved as its text, so a save needs no map file.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Level {
    pub grid: Grid,
    pub rounds: Vec<Round>,
    pub script: Vec<Move>,
    /// The lines that matter, so that comments and line endings change no digest.
    text: String,
}

#[derive(Clone)]
pub struct Round {
    /// Its line in the file.
    pub line: usize,
    pub archetype: String,
    pub name: String,
    pub places: Vec<Cell>,
}

#[derive(Clone, Copy)]
pub enum Move {
    GoTo(Cell),
    Wait(Duration),
}

#[derive(Debug)]
pub struct LevelError {
    line: usize,
    column: usize,
    cause: String,
}

impl Level {
    pub fn read(path: &Path) -> Result<Self, String> {
        let file = path.display();
        let bytes = fs::read(path).map_err(|error| format!("{file}: {error}"))?;
        decode(&bytes).and_then(|text| text.parse()).map_err(|error| format!("{file}:{error}"))
    }
}

/// Reads UTF-8, and the UTF-16 that Notepad writes.
fn decode(bytes: &[u8]) -> Result<String, LevelError> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units = bytes.as_chunks().0.iter().copied().map(unit);
        String::from_utf16_lossy(&units.collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xFF, 0xFE, ..] => utf16(u16::from_le_bytes),
        [0xFE, 0xFF, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    for (index, text) in text.lines().enumerate() {
        if let Some(at) = text.find([char::REPLACEMENT_CHARACTER, '\0']) {
            let line = Line { number: index + 1, text };
            return Err(line.error(&text[at..], "this is not UTF-8 text; save the file as UTF-8"));
        }
    }
    Ok(text)
}

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
}

impl Line<'_> {
    /// An error at `part`, which is a slice of this line.
    fn error(self, part: &str, cause: impl ToString) -> LevelError {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        let column = self.text[..offset].chars().count() + 1;
        LevelError { line: self.number, column, cause: cause.to_string() }
    }
}

impl FromStr for Level {
    type Err = LevelError;

    fn from_str(text: &str) -> Result<Self, LevelError> {
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
        let mut parser = Parser::default();
        let mut routes = Vec::new();
        for (index, text) in text.lines().enumerate() {
            let line = Line { number: index + 1, text };
            let content = text.split("//").next().unwrap_or_default().trim();
            if content.is_empty() {
                continue;
            }
            parser.level.text += &content.split_whitespace().collect::<Vec<_>>().join(" ");
            parser.level.text.push('\n');
            if content.starts_with('#') {
                parser.add_row(line, content)?;
            } else {
                routes.push((line, content));
            }
        }
        routes.into_iter().try_for_each(|(line, content)| parser.add_route(line, content))?;

        let missing = match &parser.level {
            level if level.grid.rows.is_empty() => "the file has no map: rows that start with `#`",
            level if level.rounds.is_empty() => "the file has no line like `guard Hall: a b c`",
            level if level.script.is_empty() => "the file has no line like `thief: S 2s V`",
            _ => return Ok(parser.level),
        };
        Err(LevelError { line: text.lines().count().max(1), column: 1, cause: missing.into() })
    }
}

#[derive(Default)]
struct Parser {
    level: Level,
    places: BTreeMap<String, Cell>,
}

impl Parser {
    fn add_row(&mut self, line: Line<'_>, row: &str) -> Result<(), LevelError> {
        let rows = &mut self.level.grid.rows;
        let mut tiles = Vec::new();
        for (offset, symbol) in row.char_indices() {
            let fail = |cause: String| Err(line.error(&row[offset..], cause));
            if tiles.len() == LARGEST_SIDE || rows.len() == LARGEST_SIDE {
                return fail(format!("a map is at most {LARGEST_SIDE} cells each way"));
            }
            let cell = Cell { x: tiles.len() as i16, y: rows.len() as i16 };
            tiles.push(match symbol {
                '#' => Tile::Wall,
                '.' => Tile::Floor,
                '+' => Tile::Door,
                ':' => Tile::Shadow,
                _ if !symbol.is_alphanumeric() => {
                    return fail(format!("{symbol:?} is no tile; use # . + : or a letter"));
                }
                _ if self.places.insert(symbol.into(), cell).is_none() => Tile::Floor,
                _ => return fail(format!("the place `{symbol}` is on the map twice")),
            });
        }
        if let Some(first) = rows.first().filter(|first| first.len() != tiles.len()) {
            let cause =
                format!("this row has {} cells, and the first {}", tiles.len(), first.len());
            return Err(line.error(&row[row.len()..], cause));
        }
        rows.push(tiles);
        Ok(())
    }

    fn add_route(&mut self, line: Line<'_>, content: &str) -> Result<(), LevelError> {
        let (head, words) = content.split_once(':').unwrap_or(("", content));
        match head.split_whitespace().collect::<Vec<_>>()[..] {
            ["thief"] if self.level.script.is_empty() => {
                self.level.script = self.moves(line, words, true)?;
            }
            ["thief"] => return Err(line.error(content, "there is one thief, and he has a script")),
            [archetype, ref name @ ..] if archetype != "thief" && !name.is_empty() => {
                let places = self.moves(line, words, false)?.into_iter().filter_map(Move::place);
                self.level.rounds.push(Round {
                    line: line.number,
                    archetype: archetype.into(),
                    name: name.join(" "),
                    places: places.collect(),
                });
            }
            _ => {
                let cause =
                    "expected a row that starts with `#`, `ARCHETYPE NAME: ...` or `thief: ...`";
                return Err(line.error(content, cause));
            }
        }
        Ok(())
    }

    fn moves(&self, line: Line<'_>, words: &str, may_wait: bool) -> Result<Vec<Move>, LevelError> {
        let mut moves: Vec<Move> = Vec::new();
        for word in words.split_whitespace() {
            let start = moves.first().and_then(|first| first.place());
            let seconds = word.strip_suffix('s').and_then(|number| number.parse().ok());
            let wait = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            moves.push(match (self.places.get(word), wait, start) {
                (Some(&cell), _, Some(start)) if self.level.grid.path(start, cell).is_none() => {
                    return Err(line.error(word, format!("walls cut `{word}` off from the start")));
                }
                (Some(&cell), ..) => Move::GoTo(cell),
                (None, Some(time), Some(_)) if may_wait => Move::Wait(time),
                (None, Some(_), _) => {
                    return Err(line.error(word, "only the thief waits, and after his first place"));
                }
                (None, None, _) => {
                    return Err(line.error(word, format!("there is no place `{word}` on the map")));
                }
            });
        }
        if moves.is_empty() { Err(line.error(words, "name at least one place")) } else { Ok(moves) }
    }
}

impl Move {
    pub fn place(self) -> Option<Cell> {
        match self {
            Self::GoTo(cell) => Some(cell),
            Self::Wait(_) => None,
        }
    }
}

impl TryFrom<String> for Level {
    type Error = LevelError;

    fn try_from(text: String) -> Result<Self, LevelError> {
        text.parse()
    }
}

impl From<Level> for String {
    fn from(level: Level) -> Self {
        level.text
    }
}

impl fmt::Display for LevelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.cause)
    }
}

impl std::error::Error for LevelError {}
