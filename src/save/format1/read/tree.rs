//! A save as a plain tree of text, for showing small values.

use super::Decoder;
use super::walk::Reader;
use crate::save::error::SaveError;
use crate::save::format1::tag::Tag;
use crate::save::options::Options;
use crate::save::path::Step;

/// A saved value.
pub(in crate::save) struct Node {
    /// A primitive's value, or the head of a larger one.
    pub(in crate::save) text: String,
    pub(in crate::save) tag: Tag,
    parts: Vec<(Step, Node)>,
}

impl Node {
    pub(in crate::save) fn parts(&self) -> impl Iterator<Item = &(Step, Node)> {
        self.parts.iter()
    }

    /// At every depth.
    pub(in crate::save) fn retain_parts(&mut self, keep: &dyn Fn(&Step, &Node) -> bool) {
        self.parts.retain(|(step, part)| keep(step, part));
        self.parts.iter_mut().for_each(|(_, part)| part.retain_parts(keep));
    }
}

pub(in crate::save) fn tree(bytes: &[u8], options: &Options) -> Result<Node, SaveError> {
    node(Reader::root(&Decoder::open(bytes, options)?)?)
}

fn node(reader: Reader<'_>) -> Result<Node, SaveError> {
    let (mut value, mut parts) = (reader.open_head()?, Vec::new());
    while let Some(part) = value.next_part()? {
        let mut part = node(part)?;
        if value.tag() == Tag::Map
            && let Some(entry) = value.next_part()?
        {
            let parts = vec![(Step::Inner, part), (Step::Inner, node(entry)?)];
            part = Node { text: "an entry".to_owned(), tag: Tag::Unseen, parts };
        }
        parts.push((value.step(), part));
    }
    Ok(Node { text: value.text(usize::MAX), tag: value.tag(), parts })
}
