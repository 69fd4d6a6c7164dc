//! Any saveable value as a line of text, with no need for `Debug`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use crate::names::RESERVED_PREFIX;
use crate::save::bridge::Purpose;
use crate::save::format1::read::{Decoder, Head, Reader};
use crate::save::format1::tag::Tag;
use crate::save::format1::{envelope, write};
use crate::save::{Limits, Options, Payload, SaveError};

/// A line is cut off after this many bytes. `bridge::most_items` relies on it.
const LONGEST: usize = 300;
/// A struct or a list that is longer than this is split into its fields.
const LONGEST_FIELD: usize = 48;
const MOST_FIELDS: usize = 256;
const MOST_SPLIT_ITEMS: usize = 16;
/// The most for a collection that would otherwise be cut off.
const MOST_RESCUED_ITEMS: usize = 64;

/// A value as it would be saved, or why it cannot be. Equal values compare equal.
#[derive(PartialEq, Eq)]
pub(crate) struct Shown(Result<Vec<u8>, String>);

impl Shown {
    pub(crate) fn new(value: &dyn Payload) -> Self {
        Self::of_save(write::encode_payload(value, Limits::default(), Purpose::Save))
    }

    /// For [`fields`](Self::fields).
    pub(crate) fn for_view(value: &dyn Payload) -> Self {
        Self::of_save(write::encode_payload(value, Limits::default(), Purpose::View))
    }

    /// Only as much of `value` as [`parameters`](Self::parameters) shows, however large it is.
    pub(crate) fn for_parameters(value: &dyn Payload) -> Self {
        Self::of_save(write::encode_payload(value, Limits::default(), Purpose::Parameters))
    }

    pub(crate) fn of_save(save: Result<Vec<u8>, SaveError>) -> Self {
        Self(save.map_err(|error| error.to_string()))
    }

    /// A hash of its bytes, unless it could not be saved.
    pub(crate) fn checksum(&self) -> Option<u64> {
        self.0.as_deref().ok().map(envelope::stored_checksum)
    }

    pub(crate) fn size(&self) -> usize {
        self.0.as_ref().map_or(0, Vec::len)
    }

    /// All of it, such as `Noise { x: 3, y: 4 }`.
    pub(crate) fn text(&self) -> String {
        self.with_tree(|tree| line(&tree, LONGEST)).unwrap_or_else(|fault| fault)
    }

    /// What follows the name of a task or a state. Progress, absent options and child tasks are
    /// left out.
    pub(crate) fn parameters(&self) -> String {
        let shown = self.with_tree(|mut tree| {
            tree.keep_only_parameters();
            let mut line = Line { text: String::new(), enough: LONGEST };
            if !tree.holds_task() {
                line.attach(&tree);
            }
            clip(line.text)
        });
        shown.unwrap_or_else(|fault| format!(" {fault}"))
    }

    /// Its fields, by their paths.
    pub(crate) fn fields(&self) -> BTreeMap<String, String> {
        let mut fields = BTreeMap::new();
        let shown = self.with_tree(|tree| {
            if tree.tag != Tag::Unit {
                split(&tree, String::new(), &mut fields);
            }
        });
        fields.extend(shown.err().map(|fault| (String::new(), fault)));
        fields
    }

    /// The error is the text to show instead.
    fn with_tree<T>(&self, show: impl FnOnce(Node<'_>) -> T) -> Result<T, String> {
        let read = |bytes| {
            let decoder = Decoder::open(bytes, &Options::new())?;
            Node::read(Reader::root(&decoder)?, "").map(show)
        };
        let shown = self.0.as_deref().map_err(Clone::clone);
        let shown = shown.and_then(|bytes| read(bytes).map_err(|error| error.to_string()));
        shown.map_err(|fault| clip(format!("({fault})")))
    }
}

/// `Wait` for `npc_mind::Wait`, as data files have it.
pub(crate) fn plain_name(name: &str) -> &str {
    name.strip_prefix(RESERVED_PREFIX).unwrap_or(name)
}

/// A saved value with all its parts. A map's part is an entry, whose parts are a key and a value.
struct Node<'a> {
    tag: Tag,
    head: Head<'a>,
    /// Its name, if it is a field of a struct.
    field: &'a str,
    parts: Vec<Self>,
}

impl<'a> Node<'a> {
    fn read(reader: Reader<'a>, field: &'a str) -> Result<Self, SaveError> {
        let mut value = reader.open_head()?;
        let mut fields = value.field_names();
        let mut parts = Vec::with_capacity(fields.size_hint().0);
        while let Some(part) = value.next_part()? {
            let mut part = Self::read(part, fields.next().unwrap_or_default())?;
            if value.tag() == Tag::Map
                && let Some(entry) = value.next_part()?
            {
                let parts = vec![part, Self::read(entry, "")?];
                part = Self { tag: Tag::Unseen, head: Head::Word("an entry"), field: "", parts };
            }
            parts.push(part);
        }
        Ok(Self { tag: value.tag(), head: value.head, field, parts })
    }

    /// At every depth.
    fn keep_only_parameters(&mut self) {
        if self.tag == Tag::Struct {
            self.parts
                .retain(|it| !it.field.starts_with('_') && !it.is_nothing() && !it.holds_task());
        }
        self.parts.iter_mut().for_each(Self::keep_only_parameters);
    }

    fn is_nothing(&self) -> bool {
        self.tag == Tag::Absent || (self.tag == Tag::Option && self.parts.is_empty())
    }

    fn holds_task(&self) -> bool {
        matches!(self.head, Head::Record { kind: "task", .. })
            || self.parts.iter().any(Self::holds_task)
    }

    fn duration(&self) -> Option<Duration> {
        let number = |part: &Self, field| match part.head {
            Head::Unsigned(number) if part.field == field => u64::try_from(number).ok(),
            _ => None,
        };
        let [secs, nanos] = &self.parts[..] else { return None };
        Duration::from_secs(number(secs, "secs")?)
            .checked_add(Duration::from_nanos(number(nanos, "nanos")?))
    }

    fn head_text(&self) -> String {
        let Head::Bytes(bytes) = self.head else { return self.head.text(self.tag, usize::MAX) };
        // A `Uuid` is saved as 16 bytes, and people know it by these groups.
        let has_dash = |at| bytes.len() == 16 && [4, 6, 8, 10].contains(&at);
        let mut text = if bytes.len() == 16 { "" } else { "0x" }.to_owned();
        for (at, byte) in bytes.iter().enumerate() {
            let _ = write!(text, "{}{byte:02x}", if has_dash(at) { "-" } else { "" });
        }
        text
    }

    fn hash(&self, hasher: &mut DefaultHasher) {
        self.head_text().hash(hasher);
        self.parts.iter().for_each(|part| part.hash(hasher));
    }
}

/// Adds `node` to `fields` as one line or, if that would be long, part by part.
fn split(node: &Node<'_>, path: String, fields: &mut BTreeMap<String, String>) {
    if node.tag == Tag::Absent {
        return;
    }
    let has_room = fields.len() < MOST_FIELDS;
    let splits_if_long =
        node.tag == Tag::Option || node.tag == Tag::Struct && node.duration().is_none();
    let mut text = line(node, if splits_if_long && has_room { LONGEST_FIELD } else { LONGEST });
    let is_cut_off = text.len() > LONGEST;
    let can_split = match node.tag {
        Tag::Seq | Tag::Tuple | Tag::Map if is_cut_off => node.parts.len() <= MOST_RESCUED_ITEMS,
        Tag::Seq | Tag::Tuple => node.parts.len() <= MOST_SPLIT_ITEMS,
        _ => splits_if_long,
    };
    let must_split = text.len() > LONGEST_FIELD || (path.is_empty() && node.tag == Tag::Struct);
    if !(can_split && must_split && has_room) {
        if is_cut_off {
            // So that a change beyond the cut still shows.
            let mut hasher = DefaultHasher::new();
            node.hash(&mut hasher);
            let _ = write!(text, " #{:08x}", hasher.finish() as u32);
        }
        fields.insert(path, text);
        return;
    }
    for (index, part) in node.parts.iter().enumerate() {
        let (part, path) = match (node.tag, &part.parts[..]) {
            (Tag::Map, [key, value]) => (value, format!("{path}[{}]", line(key, LONGEST))),
            (Tag::Option, _) => (part, path.clone()),
            // The library's types keep their progress in one struct, whose name adds nothing.
            (Tag::Struct, _) if part.field == "_progress" && part.tag == Tag::Struct => {
                (part, path.clone())
            }
            (Tag::Struct, _) if path.is_empty() => (part, part.field.to_owned()),
            (Tag::Struct, _) => (part, [&path, ".", part.field].concat()),
            _ => (part, format!("{path}[{index}]")),
        };
        split(part, path, fields);
    }
}

/// The text of `node`. Once that is longer than `enough`, the rest may be missing.
fn line(node: &Node<'_>, enough: usize) -> String {
    let mut line = Line { text: String::with_capacity(LONGEST_FIELD), enough };
    line.value(node);
    clip(line.text)
}

fn clip(mut text: String) -> String {
    if text.len() > LONGEST {
        text.truncate(text.floor_char_boundary(LONGEST));
        text.push('…');
    }
    text
}

struct Line {
    text: String,
    enough: usize,
}

impl Line {
    fn value(&mut self, node: &Node<'_>) {
        if let Some(time) = node.duration() {
            let _ = write!(self.text, "{time:?}");
            return;
        }
        match (node.tag, node.head, node.parts.first()) {
            (Tag::Unit, ..) => self.text.push_str("()"),
            (Tag::Struct, ..) => self.list(node, "{ ", ", ", " }"),
            (Tag::Tuple, ..) => self.list(node, "(", ", ", ")"),
            (Tag::Seq | Tag::Map, ..) => self.list(node, "[", ", ", "]"),
            (_, Head::Variant(name) | Head::Record { name, .. }, Some(part))
                if !name.is_empty() =>
            {
                self.text.push_str(plain_name(name));
                self.attach(part);
            }
            // An option's contents, or a map's key and value.
            (.., Some(_)) => self.list(node, "", ": ", ""),
            (.., None) => self.text.push_str(&node.head_text()),
        }
    }

    /// Writes a value after the name of its variant or its type.
    fn attach(&mut self, node: &Node<'_>) {
        let (open, close) = match node.tag {
            Tag::Unit => return,
            Tag::Struct if node.parts.is_empty() => return,
            Tag::Struct if node.duration().is_none() => (" ", ""),
            Tag::Tuple => ("", ""),
            _ => ("(", ")"),
        };
        self.text.push_str(open);
        self.value(node);
        self.text.push_str(close);
    }

    fn list(&mut self, node: &Node<'_>, open: &str, between: &str, close: &str) {
        self.text.push_str(open);
        for (position, part) in node.parts.iter().enumerate() {
            if self.text.len() > self.enough {
                return;
            }
            self.text.push_str(if position == 0 { "" } else { between });
            if node.tag == Tag::Struct {
                self.text.extend([part.field, ": "]);
            }
            self.value(part);
        }
        self.text.push_str(close);
    }
}
