//! One update of a scene.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use super::boxed::Hook;
use super::{AssetError, BoxedObject, ObjectContext, ObjectId, Scene, SceneGame};
use crate::time::Nanos;

/// What happened in one [`Scene::update`] or [`Scene::settle`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How many objects got `update`.
    pub updates: usize,
    /// The assets that failed to load. Each is also logged as an error.
    pub failed: Vec<AssetError>,
}

impl<G: SceneGame> Scene<G> {
    /// Lets `dt` pass, between two safe points, and runs each object that is due, in preorder.
    ///
    /// Which objects are due, and their order, is fixed before the first runs. One that is
    /// paused or despawned by the time of its turn is left out, and one that comes to be due
    /// meanwhile waits for the next update. The others are not visited at all.
    pub fn update(&mut self, world: &mut G::World<'_>, dt: Duration) -> Report {
        let mut report = self.settle(world);
        if self.is_in_hook {
            return report;
        }
        self.now = self.now + dt.into();
        self.recording.iter_mut().for_each(|recording| recording.track.set_own_clock(self.now));
        let count = self.list_due();
        for position in 0..count {
            let Some(&id) = self.due.get(position) else { break };
            report.updates += usize::from(self.run(world, id));
        }
        self.prune_due();
        report.failed.extend(self.settle(world).failed);
        report
    }

    /// Puts the objects that are due in `due`, in preorder, and says how many there are.
    fn list_due(&mut self) -> usize {
        while let Some(&(moment, id)) = self.alarms.first()
            && moment <= self.now
        {
            self.alarms.pop_first();
            self.change(id, |node| node.derived.alarm = None);
        }
        self.prune_due();
        let place = |id: &ObjectId| self.order.preorder(id.slot());
        if !self.due.is_sorted_by_key(place) {
            // It is mostly in order, which a stable sort makes use of.
            self.due.sort_by_key(place);
        }
        self.due.len()
    }

    fn prune_due(&mut self) {
        self.due.retain(|id| {
            let node = self.nodes[id.slot()].as_mut().filter(|node| node.id == *id);
            node.is_some_and(|node| {
                node.derived.is_listed =
                    node.next_moment().is_some_and(|moment| moment <= self.now);
                node.derived.is_listed
            })
        });
    }

    /// Says whether the object got `update`.
    fn run(&mut self, world: &mut G::World<'_>, id: ObjectId) -> bool {
        let Some(node) = self.node(id).filter(|node| node.can_run()) else { return false };
        let age = node.age(self.now);
        let (is_due, dt) =
            (node.next_update().is_some_and(|due| due <= age), age - node.life.last_ran);
        if is_due {
            self.change(id, |node| node.life.last_ran = age);
            self.call_for(world, id, Hook::Update, dt);
        }

        let has_expired = |scene: &Self| {
            scene.node(id).and_then(|node| node.settings.expires).is_some_and(|end| end <= age)
        };
        if has_expired(self) && self.node(id).is_some_and(|node| node.can_run()) {
            self.call(world, id, Hook::Expired);
            if has_expired(self) {
                let _ = self.despawn(id);
            }
        }
        is_due
    }

    pub(super) fn call(&mut self, world: &mut G::World<'_>, id: ObjectId, hook: Hook) {
        self.call_for(world, id, hook, Nanos::ZERO);
    }

    /// The object leaves its node for the call, so that it can be lent the whole scene.
    fn call_for(&mut self, world: &mut G::World<'_>, id: ObjectId, hook: Hook, dt: Nanos) {
        let now = self.now;
        let Some(node) = self.node_mut(id) else { return };
        let (age, Some(mut object)) = (node.age(now), node.object.take()) else { return };
        let ending = self.call_object(world, &mut object, hook, Turn { id, dt, age });
        // The hook may have put another scene in this one's place, with an object of its own here.
        if let Some(node) = self.node_mut(id) {
            node.object.get_or_insert(object);
        }
        ending.unwrap_or_else(|panic| resume_unwind(panic));
    }

    /// Calls a hook of an object that is out of its node. It holds back a panic, so that the caller
    /// can put the object away first.
    pub(super) fn call_object(
        &mut self,
        world: &mut G::World<'_>,
        object: &mut BoxedObject<G>,
        hook: Hook,
        Turn { id, dt, age }: Turn,
    ) -> std::thread::Result<()> {
        if self.recording.is_some() {
            self.record_hook(id, object, hook);
        }
        self.is_in_hook = true;
        let mut rng = self.rng.clone();
        let mut cx = ObjectContext { world, scene: self, rng: &mut rng, id, dt, age };
        let ending = catch_unwind(AssertUnwindSafe(|| object.0.call(hook, &mut cx)));
        // A scene that the hook has put in this one's place is in no hook, and keeps its generator.
        if std::mem::take(&mut self.is_in_hook) {
            self.rng = rng;
        }
        ending
    }
}

/// Whose hook is called, and the times that its context shows.
pub(super) struct Turn {
    pub(super) id: ObjectId,
    pub(super) dt: Nanos,
    pub(super) age: Nanos,
}
