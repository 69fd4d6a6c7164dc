//! The line of a file that a problem is on, with a caret beneath it.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// How many characters are kept on each side of the place. A tool may write 4 MiB on one line.
const REACH: usize = 60;
const CUT: &str = "...";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Excerpt {
    text: Box<str>,
    /// Where the carets start and end, in bytes of `text`.
    marked: (usize, usize),
}

impl Excerpt {
    /// The line around the place at which `before` ends and `after` starts.
    pub(super) fn new(before: &str, after: &str) -> Self {
        let within = |letter: &char| *letter != '\n';
        let left = Vec::from_iter(before.chars().rev().take_while(within).take(REACH + 1));
        let right = Vec::from_iter(after.chars().take_while(within).take(REACH + 1));

        let mut text = String::from(if left.len() > REACH { CUT } else { "" });
        text.extend(left.iter().take(REACH).rev().copied().map(visible));
        let start = text.len();
        text.extend(right.iter().take(REACH).copied().map(visible));
        let end = start + token_length(&text[start..]);
        if right.len() > REACH {
            text += CUT;
        }
        Self { text: text.into(), marked: (start, end) }
    }

    pub(super) fn render(&self, line: usize) -> String {
        let snippet = Snippet::source(&*self.text)
            .line_start(line)
            .annotation(AnnotationKind::Primary.span(self.marked.0..self.marked.1));
        // The text is short already, so the renderer need not cut it again.
        let renderer = Renderer::plain().term_width(16 * REACH);
        renderer.render(&[Group::with_level(Level::ERROR).element(snippet)])
    }
}

/// The bytes of the string, word or sign that `text` starts with.
fn token_length(text: &str) -> usize {
    match text.chars().next() {
        None => 0,
        Some(quote @ ('"' | '\'')) => {
            let mut is_escaped = false;
            let close = text[1..].find(|letter| {
                let closes = letter == quote && !is_escaped;
                is_escaped = quote == '"' && letter == '\\' && !is_escaped;
                closes
            });
            close.map_or(text.len(), |at| at + 2)
        }
        Some(first) => {
            let is_number = first.is_ascii_digit() || matches!(first, '-' | '+');
            let is_part = |letter: char| {
                letter.is_alphanumeric()
                    || matches!(letter, '_' | '-')
                    || is_number && matches!(letter, '.' | '+')
            };
            text.find(|letter| !is_part(letter)).unwrap_or(text.len()).max(first.len_utf8())
        }
    }
}

/// Whether a terminal would act on this character, by moving its cursor or reordering the line.
pub(super) fn is_control(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn visible(letter: char) -> char {
    if is_control(letter) && letter != '\t' { char::REPLACEMENT_CHARACTER } else { letter }
}
