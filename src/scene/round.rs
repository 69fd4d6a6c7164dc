//! One round of a safe point: a batch of objects goes through the steps of the life cycle together.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use super::boxed::Hook;
use super::life_cycle::MAX_ROUNDS;
use super::node::Stage;
use super::{ObjectId, Report, Scene, SceneGame};

/// One pass over the objects that were unsettled at its start. Objects that are spawned in
/// `init` join it. Any others that its hooks unsettle wait for the next.
pub(super) struct Round<'a, G: SceneGame> {
    scene: &'a mut Scene<G>,
    batch: Vec<ObjectId>,
}

impl<'a, G: SceneGame> Round<'a, G> {
    pub(super) fn start(scene: &'a mut Scene<G>) -> Self {
        let mut batch = std::mem::take(&mut scene.unsettled);
        scene.sort(&mut batch, |order, slot| order.preorder(slot));
        batch.iter().for_each(|&id| scene.change(id, |node| node.life.is_unsettled = false));
        Self { scene, batch }
    }

    /// Breaks if `init` hooks were still spawning objects when their limit was reached. The safe
    /// point must then end, and the whole batch is looked at again in the next.
    pub(super) fn run(mut self, world: &mut G::World<'_>, report: &mut Report) -> ControlFlow<()> {
        let held = self.init_all(world);
        self.run_later_steps(world, report, &held);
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
                if scene.advance(id, Stage::Joined, Stage::Initialised, Stage::Initialised) {
                    let (known, origin) = (scene.unsettled.len(), *origins.get(&id).unwrap_or(&id));
                    scene.call(world, id, Hook::Init);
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
            scene.sort(batch, |order, slot| order.preorder(slot));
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

    fn run_later_steps(
        &mut self,
        world: &mut G::World<'_>,
        report: &mut Report,
        held: &BTreeSet<ObjectId>,
    ) {
        let Self { scene, batch } = self;
        for &id in batch.iter().filter(|id| !held.contains(id)) {
            if scene.advance(id, Stage::Initialised, Stage::Deferred, Stage::Dormant) {
                scene.call(world, id, Hook::AfterInit);
            }
            if scene
                .living(id)
                .is_some_and(|it| it.life.stage == Stage::Dormant && !it.derived.has_asked)
            {
                scene.ask_for_assets(id);
            }
        }
        batch.iter().for_each(|&id| scene.introduce(world, id));

        scene.poll_new_assets(world, report);
        for &id in &*batch {
            let has_assets = scene.node(id).is_some_and(|node| node.derived.missing_assets == 0);
            if has_assets && scene.advance(id, Stage::Dormant, Stage::Begun, Stage::Begun) {
                scene.call(world, id, Hook::BeginPlay);
            }
        }
        let mut upwards = batch.clone();
        scene.sort(&mut upwards, |order, slot| order.postorder(slot));
        for id in upwards {
            let is_whole = scene.node(id).is_some_and(|node| node.derived.unbegun_children == 0);
            if is_whole && scene.advance(id, Stage::Begun, Stage::Deferred, Stage::AllBegun) {
                scene.call(world, id, Hook::AfterBeginPlay);
            }
        }

        batch.iter().for_each(|&id| scene.tell_of_pause(world, id));
        for &id in &*batch {
            // One that this round has doomed waits for the next, after the hooks that it is owed.
            if scene.is_top_of_doomed(id) && scene.node(id).is_some_and(|it| !it.life.is_unsettled)
            {
                scene.despawn_now(world, id);
            }
        }
    }
}

impl<G: SceneGame> Scene<G> {
    /// Takes the objects that have yet to get `init` out of `unsettled[from..]`, in preorder.
    fn take_joined(&mut self, from: usize) -> Vec<ObjectId> {
        // A hook may have put another scene, with a shorter list, in this one's place.
        let new = self.unsettled.split_off(from.min(self.unsettled.len()));
        // Deferred ones too, so that `Scene::init` in a later wave lists them as new again.
        let lacks_init = |id: &_| self.living(*id).is_some_and(|it| it.life.stage <= Stage::Joined);
        let (mut joined, others): (Vec<_>, Vec<_>) = new.into_iter().partition(lacks_init);
        self.unsettled.extend(others);
        self.sort(&mut joined, |order, slot| order.preorder(slot));
        joined.iter().for_each(|&id| self.change(id, |node| node.life.is_unsettled = false));
        joined
    }
}

// The batch is empty unless a hook has panicked, or the round has broken off.
impl<G: SceneGame> Drop for Round<'_, G> {
    fn drop(&mut self) {
        self.batch.iter().for_each(|&id| self.scene.unsettle(id));
    }
}
