//! Shapes as they are learnt from the values being written.
//!
//! Nothing is asked of a type but to serialize itself, so hand-written and validating impls need
//! no special care. The price is that only what was written is known: the inside of a `None` or
//! of an empty list stays unseen.

use crate::save::codec;
use crate::save::error::SaveError;
use crate::save::shape::Tag;

/// A place in a type, where values are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct NodeId(u32);

impl NodeId {
    pub(super) const ROOT: Self = Self(0);
}

/// What must agree for two values to share a shape.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub(super) tag: Tag,
    len: usize,
    /// Tells apart structs and enums that meet at one place. It is not saved.
    rust_name: &'static str,
}

impl Form {
    #[inline]
    pub(super) const fn plain(tag: Tag) -> Self {
        Self::named(tag, "", 0)
    }

    #[inline]
    pub(super) const fn named(tag: Tag, rust_name: &'static str, len: usize) -> Self {
        Self { tag, len, rust_name }
    }

    #[inline(always)]
    fn matches(&self, other: Self) -> bool {
        self.tag == other.tag
            && (!matches!(other.tag, Tag::Tuple | Tag::Struct | Tag::Enum)
                || self.len == other.len && same(self.rust_name, other.rust_name))
    }
}

pub(super) struct Node {
    pub(super) form: Form,
    pub(super) parts: Vec<Part>,
    /// The next shape seen at the same place.
    pub(super) alternative: Option<NodeId>,
    /// A value has been written to its end, so no field can be added.
    complete: bool,
}

/// A field, a variant, or what a container holds.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) name: &'static str,
    pub(super) index: u32,
    pub(super) node: NodeId,
}

pub(super) struct Sketch {
    nodes: Vec<Node>,
    /// Some place got a second shape after values were written there without a tag.
    widened: bool,
}

impl Default for Sketch {
    fn default() -> Self {
        let mut sketch = Self { nodes: Vec::new(), widened: false };
        sketch.add_node();
        sketch
    }
}

impl Sketch {
    #[inline]
    pub(super) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    #[inline]
    fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }

    pub(super) fn add_node(&mut self) -> NodeId {
        let form = Form::plain(Tag::Unseen);
        self.nodes.push(Node { form, parts: Vec::new(), alternative: None, complete: false });
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub(super) fn take_widened(&mut self) -> bool {
        std::mem::take(&mut self.widened)
    }

    /// The shape for a value of `form` at `place`. Where there are several, it writes which.
    #[inline(always)]
    pub(super) fn enter(&mut self, place: NodeId, form: Form, out: &mut Vec<u8>) -> NodeId {
        let node = self.node(place);
        if node.form.matches(form) && node.alternative.is_none() {
            place
        } else {
            self.enter_rare(place, form, out)
        }
    }

    #[cold]
    fn enter_rare(&mut self, place: NodeId, form: Form, out: &mut Vec<u8>) -> NodeId {
        if self.node(place).form.tag == Tag::Unseen {
            self.node_mut(place).form = form;
            return place;
        }
        let (mut id, mut choice) = (place, 0);
        while !self.node(id).form.matches(form) {
            id = self.node(id).alternative.unwrap_or_else(|| {
                let added = self.add_node();
                self.node_mut(added).form = form;
                self.node_mut(id).alternative = Some(added);
                self.widened |= id == place;
                added
            });
            choice += 1;
        }
        codec::put_len(out, choice);
        id
    }

    /// The place of a struct's field, a tuple's item or a container's contents.
    #[inline(always)]
    pub(super) fn part(
        &mut self,
        id: NodeId,
        position: usize,
        name: &'static str,
    ) -> Result<NodeId, SaveError> {
        match self.node(id).parts.get(position) {
            Some(part) if same(part.name, name) => Ok(part.node),
            _ => self.add_part(id, position, name),
        }
    }

    #[cold]
    fn add_part(
        &mut self,
        id: NodeId,
        position: usize,
        name: &'static str,
    ) -> Result<NodeId, SaveError> {
        if self.node(id).complete || position != self.node(id).parts.len() {
            return Err(unsteady());
        }
        let node = self.add_node();
        self.node_mut(id).parts.push(Part { name, index: 0, node });
        Ok(node)
    }

    /// Ends a struct or tuple that had `count` parts.
    #[inline]
    pub(super) fn finish(&mut self, id: NodeId, count: usize) -> Result<(), SaveError> {
        let node = self.node_mut(id);
        node.complete = true;
        if node.parts.len() == count { Ok(()) } else { Err(unsteady()) }
    }

    /// The place of a variant's contents. Variants are kept in the order of their indices.
    #[inline]
    pub(super) fn variant(
        &mut self,
        id: NodeId,
        index: u32,
        name: &'static str,
    ) -> Result<NodeId, SaveError> {
        let parts = &self.node(id).parts;
        match parts.binary_search_by_key(&index, |part| part.index) {
            Ok(found) if same(parts[found].name, name) => Ok(parts[found].node),
            Ok(_) => Err(unsteady()),
            Err(position) => {
                let node = self.add_node();
                self.node_mut(id).parts.insert(position, Part { name, index, node });
                Ok(node)
            }
        }
    }
}

/// Equal names are nearly always the same literal.
#[inline(always)]
fn same(a: &'static str, b: &'static str) -> bool {
    std::ptr::eq(a, b) || a == b
}

#[cold]
fn unsteady() -> SaveError {
    SaveError::unsaveable(
        "its field or variant names change from one value to the next, as with `#[serde(tag)]` or \
         `#[serde(untagged)]`. Use a plain enum",
    )
}
