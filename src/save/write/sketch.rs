//! Shapes as they are learnt from the values being written.
//!
//! Nothing is asked of a type but to serialize itself, so hand-written and validating impls need
//! no special care. The price is that only what was written is known: the inside of a `None` or
//! of an empty list stays unseen.

use std::cell::{Cell, OnceCell};

use xxhash_rust::xxh64::xxh64;

use crate::save::error::SaveError;
use crate::save::shape::Tag;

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

    #[inline]
    fn matches(self, other: Self) -> bool {
        self.tag == other.tag
            && (!matches!(other.tag, Tag::Tuple | Tag::Struct | Tag::Enum)
                || self.len == other.len && same(self.rust_name, other.rust_name))
    }
}

/// The shape at one place in a type. The tree only grows, so writers hold plain references into it.
pub(super) struct Node {
    pub(super) form: Cell<Form>,
    pub(super) first_part: Link,
    /// The next shape seen at the same place.
    pub(super) alternative: OnceCell<Box<Node>>,
    /// A value has been written to its end, so no field can be added.
    complete: Cell<bool>,
}

pub(super) type Link = OnceCell<Box<Part>>;

/// A field, a variant, or what a container holds.
pub(super) struct Part {
    pub(super) name: &'static str,
    /// A variant's index, or else the part's position.
    pub(super) index: u32,
    pub(super) node: Node,
    /// Fields are a list through the first. Variants are a tree, by the bits of their indices.
    next: [Link; 2],
}

impl Part {
    fn new(name: &'static str, index: u32) -> Box<Self> {
        Box::new(Self { name, index, node: Node::default(), next: Default::default() })
    }

    #[inline]
    pub(super) fn next_field(&self) -> &Link {
        &self.next[0]
    }
}

// A tuple may have more items than the stack has room for nested drops.
impl Drop for Part {
    fn drop(&mut self) {
        let mut next = self.next[0].take();
        while let Some(mut part) = next {
            next = part.next[0].take();
        }
    }
}

impl Default for Node {
    fn default() -> Self {
        let (first_part, alternative, complete) = Default::default();
        Self { form: Cell::new(Form::plain(Tag::Unseen)), first_part, alternative, complete }
    }
}

impl Node {
    /// Whether `form` is the one shape that this place has held.
    #[inline]
    pub(super) fn is_only(&self, form: Form) -> bool {
        self.form.get().matches(form) && self.alternative.get().is_none()
    }

    /// The shape for a value of `form` at this place, and which one that is if there are several.
    /// It sets `widened` when the place gets its second, and counts each new one in `shapes`.
    pub(super) fn choose(
        &self,
        form: Form,
        widened: &Cell<bool>,
        shapes: &Cell<u64>,
    ) -> (&Self, Option<usize>) {
        if self.form.get().tag == Tag::Unseen {
            shapes.update(|count| count + 1);
            self.form.set(form);
            return (self, None);
        }
        let (mut node, mut choice) = (self, 0);
        while !node.form.get().matches(form) {
            node = node.alternative.get_or_init(|| {
                widened.set(widened.get() || choice == 0);
                shapes.update(|count| count + 1);
                let added = Box::<Self>::default();
                added.form.set(form);
                added
            });
            choice += 1;
        }
        (node, Some(choice))
    }

    /// The place of what an option or a sequence holds, or of a map's keys.
    #[inline]
    pub(super) fn contents(&self) -> &Self {
        &self.first_part.get_or_init(|| Part::new("", 0)).node
    }

    pub(super) fn map_values(&self) -> &Self {
        let keys = self.first_part.get_or_init(|| Part::new("", 0));
        &keys.next_field().get_or_init(|| Part::new("", 1)).node
    }

    /// A struct's field or a tuple's item, which `link` leads to.
    #[inline]
    pub(super) fn field<'a>(
        &self,
        link: &'a Link,
        position: usize,
        name: &'static str,
    ) -> Result<&'a Part, SaveError> {
        match link.get() {
            Some(part) if same(part.name, name) => Ok(part),
            _ => self.add_field(link, position, name),
        }
    }

    #[cold]
    fn add_field<'a>(
        &self,
        link: &'a Link,
        position: usize,
        name: &'static str,
    ) -> Result<&'a Part, SaveError> {
        if self.complete.get() || link.get().is_some() {
            return Err(unsteady());
        }
        Ok(link.get_or_init(|| Part::new(name, position as u32)))
    }

    /// Ends a struct or tuple. `link` follows the last of its parts.
    #[inline]
    pub(super) fn finish(&self, link: &Link) -> Result<(), SaveError> {
        self.complete.set(true);
        if link.get().is_none() { Ok(()) } else { Err(unsteady()) }
    }

    /// The place of a variant's contents.
    #[inline]
    pub(super) fn variant(&self, index: u32, name: &'static str) -> Result<&Self, SaveError> {
        let (mut link, mut bits) = (&self.first_part, index);
        loop {
            let part = link.get_or_init(|| Part::new(name, index));
            if part.index == index {
                return if same(part.name, name) { Ok(&part.node) } else { Err(unsteady()) };
            }
            (link, bits) = (&part.next[bits as usize & 1], bits >> 1);
        }
    }

    /// Adds a hash for each shape here and within, of that shape and the way to it from `seed`.
    pub(super) fn hash_shapes(&self, seed: u64, hashes: &mut Vec<u64>) {
        // A choice of shapes is read in another way than one alone.
        let is_choice = self.alternative.get().is_some();
        for node in std::iter::successors(Some(self), |node| Some(node.alternative.get()?)) {
            let Form { tag, len, rust_name } = node.form.get();
            if tag == Tag::Unseen {
                continue;
            }
            let form = (len as u64) << 9 | u64::from(is_choice) << 8 | tag as u64;
            let hash = xxh64(rust_name.as_bytes(), seed ^ form);
            hashes.push(hash);
            for part in node.parts() {
                let seed = xxh64(part.name.as_bytes(), hash ^ u64::from(part.index));
                part.node.hash_shapes(seed, hashes);
            }
        }
    }

    /// Its parts, in the order of their indices.
    pub(super) fn parts(&self) -> Vec<&Part> {
        let mut parts: Vec<&Part> = self.first_part.get().into_iter().map(Box::as_ref).collect();
        let mut visited = 0;
        while let Some(&part) = parts.get(visited) {
            parts.extend(part.next.iter().filter_map(Link::get).map(Box::as_ref));
            visited += 1;
        }
        parts.sort_by_key(|part| part.index);
        parts
    }
}

/// Equal names are nearly always the same literal.
#[inline]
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
