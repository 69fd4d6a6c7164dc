//! Finding objects, by id or by name.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::node::Node;
use super::{Object, Scene, SceneError, SceneGame};
use crate::ids;

/// Names an object. No id is given out twice, and a restored scene gives out the same ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ObjectId(pub(super) u64);

impl ObjectId {
    /// The root of every scene. Pausing it pauses the whole game.
    pub const ROOT: Self = Self(ids::compose(0, 1));
    /// The hidden parent of detached branches.
    pub(super) const DETACHED: Self = Self(ids::compose(0, 2));

    pub(super) fn slot(self) -> usize {
        ids::slot(self.0)
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// An object's id, or its name. Either finds it in constant time.
pub trait ObjectKey: sealed::Key {}

impl<K: sealed::Key> ObjectKey for K {}

mod sealed {
    use super::ObjectId;

    pub trait Key: std::fmt::Display {
        fn id_or_name(&self) -> Result<ObjectId, &str>;
    }

    impl Key for ObjectId {
        fn id_or_name(&self) -> Result<ObjectId, &str> {
            Ok(*self)
        }
    }

    impl<S: AsRef<str> + std::fmt::Display + ?Sized> Key for &S {
        fn id_or_name(&self) -> Result<ObjectId, &str> {
            Err(self.as_ref())
        }
    }
}

/// Looking up. Each gives `None`, or nothing, for an object that is gone.
impl<G: SceneGame> Scene<G> {
    /// The id of an object that is in the scene.
    pub fn find(&self, object: impl ObjectKey) -> Option<ObjectId> {
        self.lookup(&object).map(|node| node.id)
    }

    /// The object, if it is a `T`.
    pub fn get<T: Object<G>>(&self, object: impl ObjectKey) -> Option<&T> {
        self.lookup(&object).filter(|node| self.in_hook != Some(node.id))?.object.get()
    }

    /// The object to change, if it is a `T`.
    pub fn get_mut<T: Object<G>>(&mut self, object: impl ObjectKey) -> Option<&mut T> {
        let id = self.find(object).filter(|&id| self.in_hook != Some(id))?;
        self.node_mut(id)?.object.get_mut()
    }

    /// Its name, given or generated. The root's is empty.
    pub fn name(&self, object: ObjectId) -> Option<&str> {
        self.lookup(&object).map(|node| &*node.name)
    }

    /// Its parent. The root has none, and neither has the top of a detached branch.
    pub fn parent(&self, object: impl ObjectKey) -> Option<ObjectId> {
        let node = self.lookup(&object)?;
        Some(node.parent).filter(|&parent| parent != node.id && parent != ObjectId::DETACHED)
    }

    /// Its children, in the order added.
    pub fn children(&self, object: impl ObjectKey) -> impl Iterator<Item = ObjectId> {
        self.find(object).into_iter().flat_map(|id| self.children_of(id))
    }

    /// All that is beneath it, in preorder. For the root, that is the order of updates.
    pub fn descendants(&self, object: impl ObjectKey) -> impl Iterator<Item = ObjectId> {
        self.find(object).into_iter().flat_map(|id| self.branch(id).skip(1))
    }

    /// The tops of the detached branches.
    pub fn detached(&self) -> impl Iterator<Item = ObjectId> {
        self.children_of(ObjectId::DETACHED)
    }

    /// Whether it has had `begin_play`.
    pub fn has_begun(&self, object: impl ObjectKey) -> Option<bool> {
        self.lookup(&object).map(Node::has_begun)
    }

    fn children_of(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        self.order.children(id.slot()).filter_map(|slot| Some(self.nodes[slot].as_ref()?.id))
    }

    pub(super) fn lookup(&self, object: &impl ObjectKey) -> Option<&Node<G>> {
        let id = object.id_or_name().map_or_else(|name| self.names.get(name).copied(), Some)?;
        self.node(id).filter(|_| id != ObjectId::DETACHED)
    }

    pub(super) fn require(&self, object: &impl ObjectKey) -> Result<&Node<G>, SceneError> {
        self.lookup(object).ok_or_else(|| SceneError::NoSuchObject(object.to_string()))
    }

    pub(super) fn require_not_root(&self, object: &impl ObjectKey) -> Result<&Node<G>, SceneError> {
        let node = self.require(object)?;
        if node.id == ObjectId::ROOT { Err(SceneError::Root) } else { Ok(node) }
    }
}
