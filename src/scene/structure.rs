//! Changing the tree: spawning, moving, detaching and despawning.

use std::collections::HashSet;

use super::blueprint::check_name;
use super::node::{Fate, Life, Node, Stage};
use super::{Blueprint, ObjectId, ObjectKey, Scene, SceneError, SceneGame};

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
        let (top, children) = self.build_one(parent, blueprint, false);
        let mut left = vec![(top, children.into_iter())];
        while let Some((parent, siblings)) = left.last_mut() {
            match siblings.next() {
                Some(child) => {
                    let (id, children) = self.build_one(*parent, child, true);
                    left.push((id, children.into_iter()));
                }
                None => _ = left.pop(),
            }
        }
        top
    }

    fn build_one(
        &mut self,
        parent: ObjectId,
        blueprint: Blueprint<G>,
        is_inline: bool,
    ) -> (ObjectId, Vec<Blueprint<G>>) {
        let (id, settings) = (ObjectId(self.ids.take()), blueprint.settings().unwrap_or_default());
        let Blueprint { object, name, deferred, children, .. } = blueprint;
        let mut name = match (name, self.name(parent).filter(|_| is_inline)) {
            (Some(name), Some(prefix)) => format!("{prefix}/{name}"),
            (Some(name), None) => name,
            (None, _) => format!("{}{id}", object.name()),
        };
        // Only an edited save can hold a name that is yet to be generated.
        while self.names.contains_key(&name) {
            name.push('#');
        }
        let stage = if deferred { Stage::Deferred } else { Stage::Joined };
        let (life, object, (pool, derived)) =
            (Life { stage, ..Life::default() }, Some(object), Default::default());
        self.seat(Node { id, parent, name, object, pool, settings, life, derived });
        self.unsettle(id);
        (id, children)
    }

    /// Puts a node in the tree, and works out what follows from its parent.
    pub(super) fn seat(&mut self, mut node: Node<G>) {
        let (id, outer) =
            (node.id, self.node(node.parent).map(|parent| parent.derived).unwrap_or_default());
        (node.derived.speed, node.derived.is_detached) =
            (node.speed_within(&outer), outer.is_detached);
        node.derived.waits_for_children =
            node.object.as_ref().is_some_and(|object| object.0.waits_for_children());
        self.order.add(id.slot(), node.parent.slot());
        self.names.insert(node.name.clone(), id);
        if self.nodes.len() <= id.slot() {
            self.nodes.resize_with(id.slot() + 1, || None);
        }
        self.nodes[id.slot()] = Some(node);
        self.join_parent(id);
    }

    /// Takes out a node that has no children.
    pub(super) fn unseat(&mut self, id: ObjectId) -> Option<Node<G>> {
        self.node(id)?;
        self.leave_parent(id);
        self.order.remove(id.slot());
        self.ids.give_back(id.0);
        self.assets.forget(id);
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
