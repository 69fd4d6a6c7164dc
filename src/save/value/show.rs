//! Any saveable value as a line of text, with no need for `Debug`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use crate::names::RESERVED_PREFIX;
use crate::save::format1::read::{self, Node};
use crate::save::format1::tag::Tag;
use crate::save::format1::{envelope, write};
use crate::save::path::Step;
use crate::save::{Limits, Options, Payload};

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
        Self::of_save(write::encode_payload(value, Limits::default()))
    }

    pub(crate) fn of_save(save: Result<Vec<u8>, crate::save::SaveError>) -> Self {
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
        self.tree().map_or_else(|fault| fault, |tree| line(&tree))
    }

    /// What follows the name of a task or a state. Progress, absent options and child tasks are
    /// left out.
    pub(crate) fn parameters(&self) -> String {
        let shown = |mut tree: Node| {
            tree.retain_parts(&|step, part| match step {
                Step::Field(name) => {
                    !name.starts_with('_') && !is_nothing(part) && !holds_task(part)
                }
                _ => true,
            });
            if holds_task(&tree) { String::new() } else { clipped(|out| attach(out, &tree)) }
        };
        self.tree().map_or_else(|fault| format!(" {fault}"), shown)
    }

    /// Its fields, by their paths.
    pub(crate) fn fields(&self) -> BTreeMap<String, String> {
        let mut fields = BTreeMap::new();
        match self.tree() {
            Ok(tree) if tree.tag == Tag::Unit => {}
            Ok(tree) => split(&tree, String::new(), &mut fields),
            Err(fault) => _ = fields.insert(String::new(), fault),
        }
        fields
    }

    fn tree(&self) -> Result<Node, String> {
        let bytes = self.0.as_ref().map_err(Clone::clone);
        let tree =
            bytes.and_then(|it| read::tree(it, &Options::new()).map_err(|it| it.to_string()));
        tree.map_err(|fault| clipped(|out| *out = format!("({fault})")))
    }
}

/// `Wait` for `npc_mind::Wait`, as data files have it.
pub(crate) fn plain_name(name: &str) -> &str {
    name.strip_prefix(RESERVED_PREFIX).unwrap_or(name)
}

fn split(node: &Node, path: String, fields: &mut BTreeMap<String, String>) {
    if node.tag == Tag::Absent {
        return;
    }
    let mut text = line(node);
    let is_cut_off = text.len() > LONGEST;
    let can_split = match node.tag {
        Tag::Struct => duration(node).is_none(),
        Tag::Option => true,
        Tag::Seq | Tag::Tuple | Tag::Map if is_cut_off => {
            node.parts().count() <= MOST_RESCUED_ITEMS
        }
        Tag::Seq | Tag::Tuple => node.parts().count() <= MOST_SPLIT_ITEMS,
        _ => false,
    };
    let must_split = text.len() > LONGEST_FIELD || (path.is_empty() && node.tag == Tag::Struct);
    if !(can_split && must_split) || fields.len() >= MOST_FIELDS {
        if is_cut_off {
            // So that a change beyond the cut still shows.
            let mut hasher = DefaultHasher::new();
            hash(node, &mut hasher);
            let _ = write!(text, " #{:08x}", hasher.finish() as u32);
        }
        fields.insert(path, text);
        return;
    }
    for (step, part) in node.parts() {
        if node.tag == Tag::Map
            && let [(_, key), (_, value)] = Vec::from_iter(part.parts())[..]
        {
            split(value, format!("{path}[{}]", line(key)), fields);
            continue;
        }
        let path = match step {
            // The library's types keep their progress in one struct, whose name adds nothing.
            Step::Field(name) if name == "_progress" && part.tag == Tag::Struct => path.clone(),
            Step::Field(name) if path.is_empty() => name.clone(),
            Step::Field(name) => format!("{path}.{name}"),
            Step::Item(index) => format!("{path}[{index}]"),
            _ => path.clone(),
        };
        split(part, path, fields);
    }
}

fn hash(node: &Node, hasher: &mut DefaultHasher) {
    node.text.hash(hasher);
    node.parts().for_each(|(_, part)| hash(part, hasher));
}

fn is_nothing(node: &Node) -> bool {
    node.tag == Tag::Absent || (node.tag == Tag::Option && node.parts().next().is_none())
}

fn holds_task(node: &Node) -> bool {
    let is_task = |step: &Step| matches!(step, Step::Record { kind, .. } if kind == "task");
    node.parts().any(|(step, part)| is_task(step) || holds_task(part))
}

fn duration(node: &Node) -> Option<Duration> {
    let mut parts = node.parts();
    let mut field = |wanted: &str| match parts.next()? {
        (Step::Field(name), part) if name == wanted => part.text.parse::<u64>().ok(),
        _ => None,
    };
    let time =
        Duration::from_secs(field("secs")?).checked_add(Duration::from_nanos(field("nanos")?));
    time.filter(|_| parts.next().is_none())
}

fn line(node: &Node) -> String {
    clipped(|out| value(out, node))
}

fn clipped(write: impl FnOnce(&mut String)) -> String {
    let mut text = String::new();
    write(&mut text);
    if text.len() > LONGEST {
        text.truncate(text.floor_char_boundary(LONGEST));
        text.push('…');
    }
    text
}

fn value(out: &mut String, node: &Node) {
    if let Some(time) = duration(node) {
        let _ = write!(out, "{time:?}");
        return;
    }
    match (node.tag, node.parts().next()) {
        (Tag::Unit, _) => out.push_str("()"),
        (Tag::Struct, _) => list(out, node, "{ ", ", ", " }"),
        (Tag::Tuple, _) => list(out, node, "(", ", ", ")"),
        (Tag::Seq | Tag::Map, _) => list(out, node, "[", ", ", "]"),
        (_, Some((Step::Variant(name) | Step::Record { name, .. }, part))) if !name.is_empty() => {
            out.push_str(plain_name(name));
            attach(out, part);
        }
        // An option's contents, or a map's key and value.
        (_, Some(_)) => list(out, node, "", ": ", ""),
        (_, None) => out.push_str(&node.text),
    }
}

/// Writes a value after the name of its variant or its type.
fn attach(out: &mut String, node: &Node) {
    let (open, close) = match node.tag {
        Tag::Unit => return,
        Tag::Struct if node.parts().next().is_none() => return,
        Tag::Struct if duration(node).is_none() => (" ", ""),
        Tag::Tuple => ("", ""),
        _ => ("(", ")"),
    };
    out.push_str(open);
    value(out, node);
    out.push_str(close);
}

fn list(out: &mut String, node: &Node, open: &str, between: &str, close: &str) {
    out.push_str(open);
    for (position, (step, part)) in node.parts().enumerate() {
        if out.len() > LONGEST {
            return;
        }
        out.push_str(if position == 0 { "" } else { between });
        if let Step::Field(name) = step {
            let _ = write!(out, "{name}: ");
        }
        value(out, part);
    }
    out.push_str(close);
}
