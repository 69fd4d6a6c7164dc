//! A safe point: the hooks that changes to the scene have called for.
//!
//! Which hook is due follows from each object's saved state, and that state changes before the
//! hook runs. So none is lost or repeated, across a save or a panic.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use super::node::{Fate, Node, Stage};
use super::object::Hook;
use super::{ObjectId, Order, Report, Scene, SceneGame};

/// Hooks may call for further hooks, for ever.
const MAX_ROUNDS: usize = 16;

impl<G: SceneGame> Scene<G> {
    /// A safe point with no update: asks after assets, runs the hooks that are waiting, and despawns
    /// what is to be despawned. No time passes.
    pub fn settle(&mut self, world: &mut G::World<'_>) -> Report {
        let mut report = Report::default();
        if self.in_hook.is_some() {
            log::error!("ignored an update of a scene from inside one of its own hooks");
            return report;
        }
        self.poll_assets(world, &mut report);
        if !self.assets.restoring.is_empty() {
            return report;
        }
        std::mem::take(&mut self.stalled).into_iter().for_each(|top| self.unsettle_branch(top));
        for _ in 0..MAX_ROUNDS {
            if self.unsettled.is_empty() {
                return report;
            }
            let unsettled = std::mem::take(&mut self.unsettled);
            let round = Round { batch: self.make_batch(unsettled), scene: self };
            if round.run(world, &mut report).is_break() {
                break;
            }
        }
        if let Some(name) = self.unsettled.first().and_then(|&id| self.name(id)) {
            log::warn!("hooks have led to others {MAX_ROUNDS} times over; those of `{name}` wait");
        }
        report
    }

    pub(super) fn unsettle(&mut self, id: ObjectId) {
        if let Some(node) = self.node_mut(id).filter(|node| !node.life.is_unsettled) {
            node.life.is_unsettled = true;
            self.unsettled.push(id);
        }
    }

    pub(super) fn unsettle_branch(&mut self, top: ObjectId) {
        Vec::from_iter(self.branch(top)).into_iter().for_each(|id| self.unsettle(id));
    }

    /// Moves a living object on to the stage `to`, and calls the hook for that, if it is ready.
    fn advance(&mut self, world: &mut G::World<'_>, id: ObjectId, to: Stage) -> bool {
        let Some(node) = self.living(id) else { return false };
        let parent = self.node(node.parent).map(|parent| parent.life.stage);
        let hook = match (node.life.stage, to) {
            (Stage::Joined, Stage::Initialised) if parent >= Some(Stage::Initialised) => Hook::Init,
            (Stage::Initialised, Stage::Dormant) => Hook::AfterInit,
            (Stage::Dormant, Stage::Begun) if self.can_begin(node) => Hook::BeginPlay,
            (Stage::Begun, Stage::AllBegun) if node.derived.unbegun_children == 0 => {
                Hook::AfterBeginPlay
            }
            _ => return false,
        };
        if to == Stage::Begun {
            self.leave_parent(id);
        }
        let now = self.now;
        self.change(id, |node| {
            (node.life.age, node.life.counted) = (node.age(now), now);
            node.life.stage = to;
            if to == Stage::AllBegun && node.derived.waits_for_children {
                node.life.last_ran = node.life.age;
            }
        });
        self.call(world, id, hook);
        true
    }

    pub(super) fn can_begin(&self, node: &Node<G>) -> bool {
        node.life.stage == Stage::Dormant
            && node.derived.missing_assets == 0
            && self.node(node.parent).is_some_and(Node::has_begun)
    }

    pub(super) fn is_top_of_doomed(&self, id: ObjectId) -> bool {
        let doomed = self.node(id).filter(|node| node.life.fate != Fate::Lives);
        doomed.is_some_and(|node| self.living(node.parent).is_some())
    }

    pub(super) fn living(&self, id: ObjectId) -> Option<&Node<G>> {
        self.node(id).filter(|node| node.life.fate == Fate::Lives)
    }

    /// Tells an object's old parent that it has left, and its new one that it has come.
    fn introduce(&mut self, world: &mut G::World<'_>, id: ObjectId) {
        if let Some(node) = self.node(id)
            && let Some(old) = node.life.known_to.filter(|&old| old != node.parent)
        {
            self.change(id, |node| node.life.known_to = None);
            self.call(world, old, Hook::ChildRemoved(id));
        }
        let is_ready = |node: &&Node<G>| node.life.stage >= Stage::Dormant;
        if let Some(node) = self.living(id).filter(is_ready).filter(|it| it.life.known_to.is_none())
            && let Some(parent) = self.node(node.parent).filter(is_ready).map(|parent| parent.id)
        {
            self.change(id, |node| node.life.known_to = Some(parent));
            self.call(world, parent, Hook::ChildAdded(id));
        }
    }

    fn tell_of_pause(&mut self, world: &mut G::World<'_>, id: ObjectId) {
        let Some(node) = self.living(id).filter(|node| node.has_begun()) else { return };
        let paused = node.derived.speed.paused;
        if paused != node.life.heard_pause {
            self.change(id, |node| node.life.heard_pause = paused);
            self.call(world, id, if paused { Hook::Pause } else { Hook::Resume });
        }
    }

    fn despawn_now(&mut self, world: &mut G::World<'_>, top: ObjectId) {
        let mut branch = Vec::from_iter(self.branch(top));
        for &id in &branch {
            let Some(node) = self.node_mut(id).filter(|node| node.life.fate != Fate::Warned) else {
                continue;
            };
            node.life.fate = Fate::Warned;
            if node.life.stage >= Stage::Initialised {
                self.call(world, id, Hook::BeforeDespawn);
            }
        }
        self.sort(&mut branch, Order::postorder);
        for id in branch {
            if let Some(parent) = self.node_mut(id).and_then(|node| node.life.known_to.take()) {
                self.call(world, parent, Hook::ChildRemoved(id));
            }
            let Some(node) = self.remove_node(id) else { continue };
            let (age, mut object) = (node.age(self.now), node.object);
            let mut ending = Ok(());
            if node.life.stage >= Stage::Initialised {
                ending = self.call_object(world, id, age, &mut object, Hook::AfterDespawn);
            }
            if let Some(place) = self.kept.get_mut(&id) {
                *place = Some(object);
            } else if let Some(pool) = node.pool.filter(|_| ending.is_ok()) {
                self.return_to(&pool, object);
            }
            ending.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    }

    /// Drops the ids of objects that are gone, and sorts the rest.
    fn sort(&self, ids: &mut Vec<ObjectId>, label: impl Fn(&Order, usize) -> u64) {
        ids.retain(|&id| self.node(id).is_some());
        ids.sort_unstable_by_key(|id| label(&self.order, id.slot()));
    }

    /// Puts objects that have been taken out of `unsettled` in preorder, and clears their flags.
    fn make_batch(&mut self, mut ids: Vec<ObjectId>) -> Vec<ObjectId> {
        self.sort(&mut ids, Order::preorder);
        ids.iter().for_each(|&id| self.change(id, |node| node.life.is_unsettled = false));
        ids
    }

    /// Takes the objects that have yet to get `init` out of `unsettled[from..]`, in preorder.
    fn take_joined(&mut self, from: usize) -> Vec<ObjectId> {
        // A hook may have put another scene, with a shorter list, in this one's place.
        let new = self.unsettled.split_off(from.min(self.unsettled.len()));
        // Deferred ones too, so that `Scene::init` in a later wave lists them as new again.
        let lacks_init = |id: &_| self.living(*id).is_some_and(|it| it.life.stage <= Stage::Joined);
        let (joined, others): (Vec<_>, Vec<_>) = new.into_iter().partition(lacks_init);
        self.unsettled.extend(others);
        self.make_batch(joined)
    }
}

/// One pass over the objects that were unsettled at its start. Objects that are spawned in
/// `init` join it. Any others that its hooks unsettle wait for the next.
struct Round<'a, G: SceneGame> {
    scene: &'a mut Scene<G>,
    batch: Vec<ObjectId>,
}

impl<G: SceneGame> Round<'_, G> {
    /// Breaks if `init` hooks were still spawning objects when their limit was reached. The safe
    /// point must then end, and the whole batch is looked at again in the next.
    fn run(mut self, world: &mut G::World<'_>, report: &mut Report) -> ControlFlow<()> {
        let held = self.init_all(world);
        let Self { scene, batch } = &mut self;
        for &id in batch.iter().filter(|id| !held.contains(id)) {
            scene.advance(world, id, Stage::Dormant);
            let node = scene.living(id).filter(|node| node.life.stage == Stage::Dormant);
            if node.is_some_and(|node| !node.derived.has_asked) {
                scene.ask_for_assets(id);
            }
        }
        batch.iter().for_each(|&id| scene.introduce(world, id));

        scene.poll_new_assets(world, report);
        for &id in &*batch {
            scene.advance(world, id, Stage::Begun);
        }
        let mut upwards = batch.clone();
        scene.sort(&mut upwards, Order::postorder);
        for id in upwards {
            scene.advance(world, id, Stage::AllBegun);
        }

        batch.iter().for_each(|&id| scene.tell_of_pause(world, id));
        for &id in &*batch {
            // One that this round has doomed waits for the next, after the hooks that it is owed.
            let waits = scene.node(id).is_some_and(|node| node.life.is_unsettled);
            if scene.is_top_of_doomed(id) && !waits {
                scene.despawn_now(world, id);
            }
        }
        if !held.is_empty() {
            return ControlFlow::Break(());
        }
        self.batch.clear();
        ControlFlow::Continue(())
    }

    /// Calls `init` on the batch, then on what those hooks spawn, and so on, in waves. Returns the
    /// objects whose `after_init` must wait because the waves did not end.
    fn init_all(&mut self, world: &mut G::World<'_>) -> BTreeSet<ObjectId> {
        let Self { scene, batch } = self;
        // For each object that was spawned here, the one in the first wave that led to it.
        let mut origins = BTreeMap::new();
        // An earlier safe point left these waiting for the `init` of others.
        let mut held = Vec::new();
        let first_size = batch.len();
        let (mut wave, mut next) = (0..first_size, Vec::new());
        for number in 1..=MAX_ROUNDS {
            let first_new = scene.unsettled.len();
            for &id in &batch[wave] {
                let (known, origin) = (scene.unsettled.len(), *origins.get(&id).unwrap_or(&id));
                if scene.advance(world, id, Stage::Initialised) {
                    origins.extend(scene.unsettled.iter().skip(known).map(|&new| (new, origin)));
                } else if scene.living(id).is_some_and(|it| it.life.stage == Stage::Initialised) {
                    held.push(id);
                }
            }
            next = scene.take_joined(first_new);
            if next.is_empty() || number == MAX_ROUNDS {
                break;
            }
            wave = batch.len()..batch.len() + next.len();
            batch.append(&mut next);
        }
        if batch.len() > first_size {
            scene.sort(batch, Order::preorder);
            batch.dedup();
        }
        if next.is_empty() {
            return BTreeSet::new();
        }

        // The chain may be endless, so objects that have no part in it are not made to wait.
        next.iter().for_each(|&id| scene.unsettle(id));
        let origin = |id: &ObjectId| *origins.get(id).unwrap_or(id);
        let unfinished = BTreeSet::from_iter(next.iter().map(origin));
        held.extend(batch.iter().filter(|id| unfinished.contains(&origin(id))));
        held.into_iter().collect()
    }
}

// The batch is empty unless a hook has panicked, or the round has broken off.
impl<G: SceneGame> Drop for Round<'_, G> {
    fn drop(&mut self) {
        self.batch.iter().for_each(|&id| self.scene.unsettle(id));
    }
}
