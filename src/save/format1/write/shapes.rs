//! Shapes as they are learnt from the values being written.
//!
//! Nothing is asked of a type but to serialize itself, so hand-written and validating impls need
//! no special care. The price is that only what was written is known: the inside of a `None` or
//! of an empty list stays unseen.

use xxhash_rust::xxh64::xxh64;

use crate::save::error::SaveError;
use crate::save::format1::tag::Tag;

/// What must agree for two values to share a shape.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub(super) tag: Tag,
    len: u32,
    /// Tells apart structs and enums that meet at one place. It is not saved.
    rust_name: &'static str,
}

impl Form {
    pub(super) const fn plain(tag: Tag) -> Self {
        Self::named(tag, "", 0)
    }

    pub(super) const fn named(tag: Tag, rust_name: &'static str, len: usize) -> Self {
        Self { tag, len: len as u32, rust_name }
    }

    #[inline(always)]
    fn matches(self, other: Self) -> bool {
        self.tag == other.tag
            && (!matches!(other.tag, Tag::Tuple | Tag::Struct | Tag::Enum)
                || self.len == other.len && same(self.rust_name, other.rust_name))
    }
}

/// A node's position in [`Shapes`].
pub(super) type NodeId = u32;

/// The place of the whole value.
pub(super) const ROOT: NodeId = 0;

/// A link that leads nowhere. The root is no part of any node, so its id is free for this.
pub(super) const NONE: NodeId = ROOT;

/// The name of the root, which no field has. So a link to [`NONE`] matches no field.
const NO_NAME: &str = "\0";

/// A place in a type, such as a field, a variant or what a list holds, with its first shape.
pub(super) struct Node {
    pub(super) form: Form,
    pub(super) name: &'static str,
    /// A variant's index, or else the part's position.
    pub(super) index: u32,
    pub(super) first_part: NodeId,
    /// Fields are a list through the first. Variants are a tree, by the bits of their indices.
    next: [NodeId; 2],
    /// The next shape seen at the same place.
    pub(super) alternative: NodeId,
    /// The tag of its shape while it has only one, so that a primitive needs one comparison.
    only: Tag,
    /// A value has been written to its end, so no field can be added.
    is_complete: bool,
}

/// The shapes of one save. Nodes are only ever added, so a writer can hold their ids.
pub(super) struct Shapes {
    nodes: Vec<Node>,
    /// Some place got a second shape after values were written there without a tag.
    pub(super) has_widened: bool,
}

impl std::ops::Index<NodeId> for Shapes {
    type Output = Node;

    #[inline(always)]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}

impl Shapes {
    pub(super) fn new() -> Self {
        // Room for a usual mind.
        let mut shapes = Self { nodes: Vec::with_capacity(64), has_widened: false };
        shapes.add(NO_NAME, 0);
        shapes
    }

    /// Each takes an entry in the tables.
    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// A place where nothing has been written yet.
    #[inline]
    pub(super) fn add(&mut self, name: &'static str, index: u32) -> NodeId {
        let form = Form::plain(Tag::Unseen);
        self.nodes.push(Node {
            form,
            name,
            index,
            first_part: NONE,
            next: [NONE; 2],
            alternative: NONE,
            only: Tag::Unseen,
            is_complete: false,
        });
        self.nodes.len() as NodeId - 1
    }

    #[inline(always)]
    fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id as usize]
    }

    /// Whether `form` is the one shape that this place has held.
    #[inline(always)]
    pub(super) fn is_only(&self, place: NodeId, form: Form) -> bool {
        let node = &self[place];
        node.only == form.tag && Form { tag: form.tag, ..node.form }.matches(form)
    }

    /// The shape for a value of `form` at `place`, and which one that is if there are several.
    #[inline]
    pub(super) fn choose(&mut self, place: NodeId, form: Form) -> (NodeId, Option<usize>) {
        if self[place].form.tag == Tag::Unseen {
            let node = self.node_mut(place);
            (node.form, node.only) = (form, form.tag);
            return (place, None);
        }
        let (mut id, mut choice) = (place, 0);
        while !self[id].form.matches(form) {
            if self[id].alternative == NONE {
                self.has_widened |= choice == 0;
                self.node_mut(place).only = Tag::OneOf;
                let added = self.add("", 0);
                (self.node_mut(added).form, self.node_mut(id).alternative) = (form, added);
            }
            (id, choice) = (self[id].alternative, choice + 1);
        }
        (id, Some(choice))
    }

    /// The place of what an option or a sequence holds, or of a map's keys.
    #[inline(always)]
    pub(super) fn contents(&mut self, shape: NodeId) -> NodeId {
        match self[shape].first_part {
            NONE => self.add_part(shape, NONE, "", 0),
            known => known,
        }
    }

    pub(super) fn map_values(&mut self, shape: NodeId) -> NodeId {
        let keys = self.contents(shape);
        match self[keys].next[0] {
            NONE => self.add_part(shape, keys, "", 1),
            known => known,
        }
    }

    /// The part of `shape` that follows the part `last`, or its first if that is [`NONE`].
    #[inline(always)]
    pub(super) fn part_after(&self, shape: NodeId, last: NodeId) -> NodeId {
        if last == NONE { self[shape].first_part } else { self[last].next[0] }
    }

    /// The part that follows `place`, if that is the field `name` and this is quick to see.
    #[inline(always)]
    pub(super) fn step_over(&self, place: NodeId, name: &'static str) -> Option<NodeId> {
        let node = self.nodes.get(place as usize)?;
        std::ptr::eq(node.name, name).then_some(node.next[0])
    }

    /// The place of the next field of a struct, or item of a tuple.
    #[inline(always)]
    pub(super) fn field(
        &mut self,
        shape: NodeId,
        last: NodeId,
        name: &'static str,
    ) -> Result<NodeId, SaveError> {
        match self.part_after(shape, last) {
            NONE if !self[shape].is_complete => {
                let position = if last == NONE { 0 } else { self[last].index + 1 };
                Ok(self.add_part(shape, last, name, position))
            }
            known if known != NONE && same(self[known].name, name) => Ok(known),
            _ => Err(unsteady()),
        }
    }

    #[inline(never)]
    fn add_part(&mut self, shape: NodeId, last: NodeId, name: &'static str, index: u32) -> NodeId {
        let added = self.add(name, index);
        match last {
            NONE => self.node_mut(shape).first_part = added,
            _ => self.node_mut(last).next[0] = added,
        }
        added
    }

    /// Ends a struct or tuple, whose last part was `last`.
    #[inline(always)]
    pub(super) fn finish(&mut self, shape: NodeId, last: NodeId) -> Result<(), SaveError> {
        self.node_mut(shape).is_complete = true;
        if self.part_after(shape, last) == NONE { Ok(()) } else { Err(unsteady()) }
    }

    /// The place of a variant's contents.
    #[inline(always)]
    pub(super) fn variant(
        &mut self,
        shape: NodeId,
        index: u32,
        name: &'static str,
    ) -> Result<NodeId, SaveError> {
        let (mut id, mut bits) = (self[shape].first_part, index);
        if id == NONE {
            return Ok(self.add_part(shape, NONE, name, index));
        }
        while self[id].index != index {
            let side = bits as usize & 1;
            if self[id].next[side] == NONE {
                self.node_mut(id).next[side] = self.add(name, index);
            }
            (id, bits) = (self[id].next[side], bits >> 1);
        }
        if same(self[id].name, name) { Ok(id) } else { Err(unsteady()) }
    }

    /// The shapes that have been seen at a place.
    pub(super) fn alternatives(&self, place: NodeId) -> impl Iterator<Item = NodeId> + Clone {
        std::iter::successors(Some(place), |&id| {
            Some(self[id].alternative).filter(|&id| id != NONE)
        })
    }

    /// Visits the parts of a shape, in the order of their indices.
    #[inline(always)]
    pub(super) fn for_each_part(&self, shape: NodeId, mut visit: impl FnMut(NodeId)) {
        let mut part = self[shape].first_part;
        if self[shape].form.tag == Tag::Enum && self[part].next != [NONE; 2] {
            return self.variants(part).into_iter().for_each(visit);
        }
        while part != NONE {
            visit(part);
            part = self[part].next[0];
        }
    }

    fn variants(&self, first: NodeId) -> Vec<NodeId> {
        let (mut variants, mut visited) = (vec![first], 0);
        while let Some(&variant) = variants.get(visited) {
            variants.extend(self[variant].next.into_iter().filter(|&id| id != NONE));
            visited += 1;
        }
        variants.sort_unstable_by_key(|&variant| self[variant].index);
        variants
    }

    /// Adds a hash for each shape at `place` and within, of that shape and the way to it from `seed`.
    pub(super) fn hash(&self, place: NodeId, seed: u64, hashes: &mut Vec<u64>) {
        // A choice of shapes is read in another way than one alone.
        let is_choice = self[place].alternative != NONE;
        for shape in self.alternatives(place).filter(|&id| self[id].form.tag != Tag::Unseen) {
            let Form { tag, len, rust_name } = self[shape].form;
            let form = u64::from(len) << 9 | u64::from(is_choice) << 8 | tag as u64;
            let hash = xxh64(rust_name.as_bytes(), seed ^ form);
            hashes.push(hash);
            self.for_each_part(shape, |part| {
                let Node { name, index, .. } = self[part];
                self.hash(part, xxh64(name.as_bytes(), hash ^ u64::from(index)), hashes);
            });
        }
    }
}

/// Equal names are nearly always the same literal.
#[inline(always)]
fn same(a: &'static str, b: &'static str) -> bool {
    #[cold]
    #[inline(never)]
    fn same_text(a: &str, b: &str) -> bool {
        a == b
    }
    a.len() == b.len() && (b.is_empty() || a.as_ptr() == b.as_ptr() || same_text(a, b))
}

#[cold]
fn unsteady() -> SaveError {
    SaveError::unsaveable(
        "its field or variant names change from one value to the next, as with `#[serde(tag)]` or \
         `#[serde(untagged)]`. Use a plain enum",
    )
}
