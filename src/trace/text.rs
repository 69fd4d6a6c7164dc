//! The text in a recording. A game's value is kept as its saved bytes, and formatted when it is
//! first read, which is usually on export.

use std::collections::HashMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock};

use super::lock;
use crate::save::Payload;
use crate::save::show::Shown;

/// A value of more bytes than this is formatted at once, because its text is cut far shorter.
const MOST_KEPT_BYTES: usize = 2048;
const MOST_CACHED: usize = 4096;

/// A string that is cheap to clone, and may not have been formatted yet.
#[derive(Clone)]
pub(crate) enum Text {
    Static(&'static str),
    Shared(Arc<Lazy>),
}

pub(crate) struct Lazy {
    source: Source,
    formatted: OnceLock<String>,
}

enum Source {
    Value(Shown, Style),
    Joined(Vec<Text>),
}

/// How much of a value its text shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Style {
    Whole,
    /// What follows the name of a task or an object.
    Parameters,
    /// What follows the name of the state that is called this.
    StateParameters(&'static str),
}

impl Text {
    pub(crate) fn join(parts: impl Into<Vec<Self>>) -> Self {
        Self::lazy(Source::Joined(parts.into()), OnceLock::new())
    }

    fn lazy(source: Source, formatted: OnceLock<String>) -> Self {
        Self::Shared(Arc::new(Lazy { source, formatted }))
    }

    fn is_of(&self, value: &Shown) -> bool {
        let Self::Shared(lazy) = self else { return false };
        matches!(&lazy.source, Source::Value(own, _) if own == value)
    }
}

impl Source {
    fn format(&self) -> String {
        match self {
            Self::Value(value, Style::Whole) => value.text(),
            Self::Value(value, Style::Parameters) => value.parameters(),
            Self::Value(value, Style::StateParameters(name)) => {
                // A data state's one parameter is the name that it is shown by.
                let text = value.parameters();
                if text == format!(" {{ name: {name:?} }}") { String::new() } else { text }
            }
            Self::Joined(parts) => parts.iter().map(Deref::deref).collect(),
        }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Static(text) => text,
            Self::Shared(lazy) => lazy.formatted.get_or_init(|| lazy.source.format()),
        }
    }
}

impl From<&'static str> for Text {
    fn from(text: &'static str) -> Self {
        Self::Static(text)
    }
}

impl Default for Text {
    fn default() -> Self {
        Self::Static("")
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self::lazy(Source::Joined(Vec::new()), text.into())
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            // Equal values are usually one `Arc`, from the cache, and then neither is formatted.
            (Self::Shared(a), Self::Shared(b)) if Arc::ptr_eq(a, b) => true,
            (Self::Static(a), Self::Static(b)) if std::ptr::eq(*a, *b) => true,
            _ => **self == **other,
        }
    }
}

impl Eq for Text {}

impl Hash for Text {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        str::hash(self, hasher);
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

/// The values that were seen lately, by their checksums. Agents do much the same things over and
/// over, so each value is stored and formatted once for all of them.
#[derive(Default)]
pub(crate) struct TextCache(Mutex<HashMap<(u64, Style), Text>>);

impl TextCache {
    pub(crate) fn text(&self, value: &dyn Payload, style: Style) -> Text {
        let shown =
            if style == Style::Whole { Shown::new(value) } else { Shown::for_parameters(value) };
        self.text_of_save(shown, style)
    }

    pub(crate) fn text_of_save(&self, value: Shown, style: Style) -> Text {
        let Some(checksum) = value.checksum().filter(|_| value.size() <= MOST_KEPT_BYTES) else {
            return Source::Value(value, style).format().into();
        };
        let mut cache = lock(&self.0);
        if let Some(known) = cache.get(&(checksum, style)).filter(|known| known.is_of(&value)) {
            return known.clone();
        }
        if cache.len() == MOST_CACHED {
            cache.clear();
        }
        let text = Text::lazy(Source::Value(value, style), OnceLock::new());
        cache.insert((checksum, style), text.clone());
        text
    }
}
