//! Changing the tree: spawning, moving, detaching and despawning.

use std::collections::HashSet;

use super::blueprint::check_name;
use super::node::{Derived, Fate, Life, Node, Stage};
use super::{Blueprint, BoxedObject, ObjectId, ObjectKey, Scene, SceneError, SceneGame};

/// Changing the tree.
impl<G: SceneGame> Scene<G> {
    /// Adds an object and its children under the root. They can be looked up at once, and get
    /// `init` at the next safe point.
    pub fn spawn(&mut self, blueprint: Blueprint<G>) -> Result<ObjectId, SceneError> {
        self.spawn_under(ObjectId::ROOT, blueprint)
    }

    /// Like [`spawn`](Self::spawn), as the last child of `parent`.
    pub fn spawn_under(
        &mut self,
        parent: impl ObjectKey,
        blueprint: Blueprint<G>,
    ) -> Result<ObjectId, SceneError> {
        let parent = living(self.require(&parent)?)?;
        self.check(std::slice::from_ref(&blueprint))?;
        Ok(self.build(parent, blueprint))
    }

    /// Lets a [deferred](Blueprint::deferred) object have its `init` at the next safe point. It does
    /// nothing to any other.
    pub fn init(&mut self, object: impl ObjectKey) -> Result<(), SceneError> {
        let id = self.require(&object)?.id;
        if let Some(node) = self.node_mut(id).filter(|node| node.life.stage == Stage::Deferred) {
            node.life.stage = Stage::Joined;
            self.unsettle_branch(id);
        }
        Ok(())
    }

    /// Despawns an object and its branch at the next safe point. They get no further update.
    ///
    /// To get the object back afterwards, use [`despawn_and_keep`](Self::despawn_and_keep).
    pub fn despawn(&mut self, object: impl ObjectKey) -> Result<(), SceneError> {
        let node = self.require_not_root(&object)?;
        if let Ok(top) = living(node) {
            let mut left = vec![top];
            while let Some(id) = left.pop() {
                self.change(id, |node| node.life.fate = Fate::Doomed);
                left.extend(self.children(id).filter(|&child| self.living(child).is_some()));
            }
            self.unsettle(top);
        }
        Ok(())
    }

    /// Like [`despawn`](Self::despawn), but once the object has had its last hook the scene keeps
    /// it, and saves it, until [`take_kept`](Self::take_kept) is given the id that this
    /// returns. It does not go back to its pool.
    ///
    /// Its children are despawned as usual. To keep one of them too, call this for it as well,
    /// at any time before it has gone.
    pub fn despawn_and_keep(&mut self, object: impl ObjectKey) -> Result<ObjectId, SceneError> {
        let id = self.require_not_root(&object)?.id;
        self.despawn(id)?;
        self.kept.insert(id, None);
        Ok(id)
    }

    /// Hands back an object of [`despawn_and_keep`](Self::despawn_and_keep), as its `after_despawn`
    /// left it. It is `None` until the safe point that despawns it, and once it has been taken.
    pub fn take_kept(&mut self, id: ObjectId) -> Option<BoxedObject<G>> {
        let object = self.kept.get_mut(&id)?.take()?;
        self.kept.remove(&id);
        Some(object)
    }

    /// The ids of the objects that wait for [`take_kept`](Self::take_kept), in rising
    /// order.
    pub fn kept(&self) -> impl Iterator<Item = ObjectId> {
        self.kept.iter().filter(|(_, object)| object.is_some()).map(|(&id, _)| id)
    }

    /// Makes a branch the last child of `parent`, whose pause and time scale hold for it from now
    /// on. This also brings back a detached branch.
    pub fn move_under(
        &mut self,
        object: impl ObjectKey,
        parent: impl ObjectKey,
    ) -> Result<(), SceneError> {
        let (node, parent) = (self.require_not_root(&object)?, living(self.require(&parent)?)?);
        if self.order.holds(node.id.slot(), parent.slot()) {
            return Err(SceneError::Cycle(node.name.clone()));
        }
        self.reparent(living(node)?, parent);
        Ok(())
    }

    /// Takes a branch out of the tree and keeps it, paused, with its ids and names. It is saved
    /// with the scene.
    pub fn detach(&mut self, object: impl ObjectKey) -> Result<(), SceneError> {
        self.reparent(living(self.require_not_root(&object)?)?, ObjectId::DETACHED);
        Ok(())
    }

    fn reparent(&mut self, id: ObjectId, parent: ObjectId) {
        self.leave_parent(id);
        self.order.move_under(id.slot(), parent.slot());
        self.change(id, |node| node.parent = parent);
        self.join_parent(id);
        self.refresh_speeds(id);
        self.unsettle_branch(id);
    }

    /// Whether these can all be spawned. Names under a generated one can clash only with each other.
    pub(crate) fn check(&self, blueprints: &[Blueprint<G>]) -> Result<(), SceneError> {
        let mut left: Vec<_> =
            blueprints.iter().map(|blueprint| (String::new(), blueprint)).collect();
        let (mut seen, mut unnamed) = (HashSet::new(), 0);
        while let Some((prefix, blueprint)) = left.pop() {
            blueprint.settings()?;
            let name = match &blueprint.name {
                Some(name) => check_name(name).map(|()| prefix + name)?,
                None if blueprint.children.is_empty() => continue,
                None => {
                    unnamed += 1;
                    format!("#{unnamed}")
                }
            };
            left.extend(blueprint.children.iter().map(|child| (format!("{name}/"), child)));
            if self.names.contains_key(&name) || !seen.insert(name.clone()) {
                return Err(SceneError::DuplicateName(name));
            }
        }
        Ok(())
    }

    /// Spawns a blueprint that has been checked.
    pub(crate) fn build(&mut self, parent: ObjectId, blueprint: Blueprint<G>) -> ObjectId {
        let (mut left, mut top) = (vec![(parent, blueprint)], None);
        while let Some((parent, blueprint)) = left.pop() {
            let id = ObjectId(self.ids.take());
            let settings = blueprint.settings().unwrap_or_default();
            let Blueprint { object, name, deferred, children, .. } = blueprint;
            let mut name = match (name, self.name(parent).filter(|_| top.is_some())) {
                (Some(name), Some(prefix)) => format!("{prefix}/{name}"),
                (Some(name), None) => name,
                (None, _) => format!("{}{id}", object.name()),
            };
            // Only an edited save can hold a name that is yet to be generated.
            while self.names.contains_key(&name) {
                name.push('#');
            }
            let stage = if deferred { Stage::Deferred } else { Stage::Joined };
            let (life, derived) = (Life { stage, ..Life::default() }, Derived::default());
            self.insert_node(Node {
                id,
                parent,
                name,
                object,
                pool: None,
                settings,
                life,
                derived,
            });
            self.unsettle(id);
            top.get_or_insert(id);
            left.extend(children.into_iter().rev().map(|child| (id, child)));
        }
        top.expect("the loop has run once")
    }

    /// Puts a node in the tree, and works out what follows from its parent.
    pub(super) fn insert_node(&mut self, mut node: Node<G>) {
        let id = node.id;
        let outer = self.node(node.parent).map(|parent| parent.derived).unwrap_or_default();
        node.derived.speed = node.speed_within(&outer);
        node.derived.is_detached = outer.is_detached;
        node.derived.waits_for_children = node.object.0.waits_for_children();
        self.order.add(id.slot(), node.parent.slot());
        self.names.insert(node.name.clone(), id);
        if self.nodes.len() <= id.slot() {
            self.nodes.resize_with(id.slot() + 1, || None);
        }
        self.nodes[id.slot()] = Some(node);
        self.join_parent(id);
    }

    /// Takes out a node that has no children.
    pub(super) fn remove_node(&mut self, id: ObjectId) -> Option<Node<G>> {
        self.node(id)?;
        self.leave_parent(id);
        self.order.remove(id.slot());
        self.ids.give_back(id.0);
        self.assets.failed.remove(&id);
        self.nodes[id.slot()].take().inspect(|node| _ = self.names.remove(&node.name))
    }

    fn join_parent(&mut self, id: ObjectId) {
        let parent = self.node(id).filter(|node| !node.has_begun()).map(|node| node.parent);
        if let Some(parent) = parent.and_then(|parent| self.node_mut(parent)) {
            parent.derived.unbegun_children += 1;
        }
    }

    /// Its parent no longer waits for it to begin.
    pub(super) fn leave_parent(&mut self, id: ObjectId) {
        let parent = self.node(id).filter(|node| !node.has_begun()).map(|node| node.parent);
        let Some(parent) = parent.and_then(|parent| self.node_mut(parent)) else { return };
        parent.derived.unbegun_children -= 1;
        if parent.derived.unbegun_children == 0 && parent.life.stage == Stage::Begun {
            let parent = parent.id;
            self.unsettle(parent);
        }
    }
}

pub(super) fn living<G: SceneGame>(node: &Node<G>) -> Result<ObjectId, SceneError> {
    match node.life.fate {
        Fate::Lives => Ok(node.id),
        Fate::Doomed | Fate::Warned => Err(SceneError::BeingDespawned(node.name.clone())),
    }
}
