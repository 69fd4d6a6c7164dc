//! A save as a plain tree of text, read without the game's types.

use std::collections::BTreeSet;

use super::Decoder;
use super::number::Number;
use super::walk::Reader;
use crate::save::error::SaveError;
use crate::save::options::Options;
use crate::save::path::Step;
use crate::save::shape::Tag;

/// A saved value.
pub(in crate::save) struct Node {
    /// A primitive's value, or what sets this value apart before its parts are compared.
    pub(in crate::save) text: String,
    pub(in crate::save) tag: Tag,
    /// For a record, the position of its type in the save's table.
    pub(in crate::save) type_position: Option<usize>,
    parts: Vec<(Step, Node)>,
}

impl Node {
    fn new(text: impl ToString, parts: Vec<(Step, Node)>) -> Self {
        Self { text: text.to_string(), tag: Tag::Unseen, type_position: None, parts }
    }

    fn leaf(text: impl ToString) -> Self {
        Self::new(text, Vec::new())
    }

    pub(in crate::save) fn parts(&self) -> impl Iterator<Item = &(Step, Node)> {
        self.parts.iter()
    }

    pub(in crate::save) fn is_collection(&self) -> bool {
        matches!(self.tag, Tag::Seq | Tag::Map)
    }

    /// At every depth.
    pub(in crate::save) fn retain_parts(&mut self, keep: &dyn Fn(&Step, &Node) -> bool) {
        self.parts.retain(|(step, part)| keep(step, part));
        self.parts.iter_mut().for_each(|(_, part)| part.retain_parts(keep));
    }

    /// The names of the tasks and states within.
    pub(in crate::save) fn registered_names(&self) -> BTreeSet<&str> {
        let (mut names, mut unvisited) = (BTreeSet::new(), vec![self]);
        while let Some(node) = unvisited.pop() {
            for (step, part) in node.parts() {
                if let Step::Record { name, .. } = step
                    && !name.is_empty()
                {
                    names.insert(name.as_str());
                }
                unvisited.push(part);
            }
        }
        names
    }
}

pub(in crate::save) fn tree(bytes: &[u8], options: &Options) -> Result<Node, SaveError> {
    node(Reader::root(&Decoder::open(bytes, options)?)?)
}

fn node(reader: Reader<'_>) -> Result<Node, SaveError> {
    let (cursor, tag) = (&reader.decoder.cursor, reader.shape.tag);
    let node = match tag {
        Tag::Tuple | Tag::Struct => fields(reader.deeper()?),
        Tag::Seq | Tag::Map => collection(reader.deeper()?),
        Tag::Enum => variant(reader.deeper()?),
        Tag::Record => record(reader.deeper()?),
        Tag::Option if cursor.take()? => {
            let contents = node(reader.deeper()?.part(&reader.shape.parts[0])?)?;
            Ok(Node::new("Some", vec![(Step::Inner, contents)]))
        }
        _ => leaf(reader).map(Node::leaf),
    };
    Ok(Node { tag, ..node? })
}

fn leaf(reader: Reader<'_>) -> Result<String, SaveError> {
    let cursor = &reader.decoder.cursor;
    Ok(match reader.shape.tag {
        Tag::Option => "None".to_owned(),
        Tag::Unit | Tag::Absent => reader.shape.tag.words().to_owned(),
        Tag::Bool => cursor.take::<bool>()?.to_string(),
        Tag::Char => format!("{:?}", cursor.take::<char>()?),
        Tag::Str => format!("{:?}", cursor.take_str()?),
        Tag::Bytes => format!("{:?}", cursor.take_bytes()?),
        Tag::F32 => format!("{:?}", cursor.take::<f32>()?),
        _ => Number::take(reader)?.ok_or_else(|| reader.shapeless())?.to_string(),
    })
}

fn fields(reader: Reader<'_>) -> Result<Node, SaveError> {
    let mut parts = Vec::new();
    for (position, part) in reader.shape.parts.iter().enumerate() {
        parts.push((part.step(position), node(reader.part(part)?)?));
    }
    Ok(Node::new(format_args!("{} parts", parts.len()), parts))
}

fn collection(reader: Reader<'_>) -> Result<Node, SaveError> {
    let mut parts = Vec::new();
    for position in 0..reader.decoder.take_collection_len()? {
        let mut item = node(reader.part(&reader.shape.parts[0])?)?;
        if let Some(value) = reader.shape.parts.get(1) {
            let value = node(reader.part(value)?)?;
            item = Node::new("an entry", vec![(Step::Inner, item), (Step::Inner, value)]);
        }
        parts.push((Step::Item(position), item));
    }
    Ok(Node::new(format_args!("a list of {}", parts.len()), parts))
}

fn variant(reader: Reader<'_>) -> Result<Node, SaveError> {
    let variant = reader.take_variant()?;
    let contents = (Step::Variant(variant.name().to_owned()), node(reader.part(variant)?)?);
    Ok(Node::new(variant.name(), vec![contents]))
}

fn record(reader: Reader<'_>) -> Result<Node, SaveError> {
    let decoder = reader.decoder;
    let saved = decoder.cursor.take_from(&decoder.table.types, "type")?;
    decoder.cursor.take_len()?;
    let payload = node(Reader::new(decoder, &saved.shape, reader.depth)?)?;
    let text = format!("{} {}", saved.kind, saved.name);
    let type_position = decoder.table.types.element_offset(saved);
    let parts = vec![(Step::record(&saved.kind, &saved.name), payload)];
    Ok(Node { type_position, ..Node::new(text.trim_end(), parts) })
}
