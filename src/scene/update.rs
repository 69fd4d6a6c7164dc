//! When objects run: one update of a scene, and the settings that decide how their time flows.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use super::node::Node;
use super::object::Hook;
use super::{
    AssetError, BoxedObject, Folder, ObjectContext, ObjectId, ObjectKey, Scene, SceneError,
    SceneGame,
};
use crate::time::{Nanos, Scale};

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
        if self.in_hook.is_some() {
            return report;
        }
        self.now = self.now + dt.into();
        self.recording.iter_mut().for_each(|recording| recording.track.set_own_clock(self.now));
        self.list_due();
        for position in 0..self.due.len() {
            let Some(&id) = self.due.get(position) else { break };
            report.updates += usize::from(self.run(world, id));
        }
        self.prune_due();
        report.failed.extend(self.settle(world).failed);
        report
    }

    /// Changes a node, and works out afresh when it runs.
    pub(super) fn change(&mut self, id: ObjectId, edit: impl FnOnce(&mut Node<G>)) {
        let node = self.nodes.get_mut(id.slot()).and_then(Option::as_mut);
        let Some(node) = node.filter(|node| node.id == id) else { return };
        edit(node);
        let moment = node.next_moment();
        let alarm = moment.filter(|&moment| moment > self.now);
        if alarm != node.derived.alarm {
            node.derived.alarm.inspect(|&old| _ = self.alarms.remove(&(old, id)));
            self.alarms.extend(alarm.map(|alarm| (alarm, id)));
            node.derived.alarm = alarm;
        }
        if moment.is_some() && alarm.is_none() && !node.derived.is_listed {
            node.derived.is_listed = true;
            self.due.push(id);
        }
    }

    /// Puts the objects that are due in `due`, in preorder.
    fn list_due(&mut self) {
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
        let is_due = node.next_update().is_some_and(|due| due <= age);
        if is_due {
            let dt = age - node.life.last_ran;
            self.change(id, |node| node.life.last_ran = age);
            self.call(world, id, Hook::Update(dt));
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

    /// The object leaves its node for the call, so that it can be lent the whole scene.
    pub(super) fn call(&mut self, world: &mut G::World<'_>, id: ObjectId, hook: Hook) {
        let now = self.now;
        let Some(node) = self.node_mut(id) else { return };
        let mut object = std::mem::replace(&mut node.object, BoxedObject::new(Folder));
        let age = node.age(now);
        let ending = self.call_object(world, id, age, &mut object, hook);
        ending.unwrap_or_else(|panic| resume_unwind(panic));
    }

    /// Calls a hook of an object that is out of its node, and puts it back if it still has one.
    /// It returns a panic, so that the caller can put away an object that has none.
    pub(super) fn call_object(
        &mut self,
        world: &mut G::World<'_>,
        id: ObjectId,
        age: Nanos,
        object: &mut BoxedObject<G>,
        hook: Hook,
    ) -> std::thread::Result<()> {
        if self.recording.is_some() {
            self.record_hook(id, object, hook);
        }
        self.in_hook = Some(id);
        let mut rng = self.rng.clone();
        let dt = if let Hook::Update(dt) = hook { dt } else { Nanos::ZERO };
        let mut cx = ObjectContext { world, scene: self, rng: &mut rng, id, dt, age };
        let ending = catch_unwind(AssertUnwindSafe(|| object.0.call(hook, &mut cx)));
        // The hook may have put another scene in this one's place, which keeps its own generator
        // and objects.
        if self.in_hook.take() == Some(id) {
            self.rng = rng;
            if self.recording.is_some() {
                self.record_fields(id, object);
            }
            if let Some(node) = self.node_mut(id) {
                std::mem::swap(&mut node.object, object);
            }
        }
        ending
    }
}

/// Time. An object's own clock starts when it begins play, stands still while it is paused, and
/// runs at its time scale.
impl<G: SceneGame> Scene<G> {
    /// Lets an object run only once `interval` has passed on its own clock since it last did. Zero
    /// is every update.
    pub fn set_interval(
        &mut self,
        object: impl ObjectKey,
        interval: Duration,
    ) -> Result<(), SceneError> {
        self.set(object, |node, _| node.settings.interval = interval.into())
    }

    /// Stops or starts an object's updates, and not its children's. Its count starts again from
    /// zero when they start.
    pub fn set_updates(&mut self, object: impl ObjectKey, updates: bool) -> Result<(), SceneError> {
        self.set(object, |node, age| {
            if std::mem::replace(&mut node.settings.updates, updates) != updates {
                node.life.last_ran = age;
            }
        })
    }

    /// Despawns an object once `lifetime` has passed on its own clock from now, or never.
    pub fn set_lifetime(
        &mut self,
        object: impl ObjectKey,
        lifetime: Option<Duration>,
    ) -> Result<(), SceneError> {
        self.set(object, |node, age| node.settings.expires = lifetime.map(|time| age + time.into()))
    }

    /// Pauses a branch: it gets no updates, and its time stands still. [`ObjectId::ROOT`] is the
    /// whole game.
    pub fn pause(&mut self, object: impl ObjectKey) -> Result<(), SceneError> {
        self.set_speed(self.require(&object)?.id, |node| node.settings.speed.paused = true);
        Ok(())
    }

    /// Undoes [`pause`](Self::pause). Anything beneath that was paused on its own stays so.
    pub fn resume(&mut self, object: impl ObjectKey) -> Result<(), SceneError> {
        self.set_speed(self.require(&object)?.id, |node| node.settings.speed.paused = false);
        Ok(())
    }

    /// Resumes an object and everything beneath it.
    pub fn resume_branch(&mut self, object: impl ObjectKey) -> Result<(), SceneError> {
        let top = self.require(&object)?.id;
        for id in Vec::from_iter(self.branch(top)) {
            self.change(id, |node| node.settings.speed.paused = false);
        }
        self.refresh_speeds(top);
        Ok(())
    }

    /// Whether an object is paused, by itself, from above or by being detached.
    pub fn is_paused(&self, object: impl ObjectKey) -> Option<bool> {
        self.lookup(&object).map(|node| node.derived.speed.paused)
    }

    /// Lets a branch run on while anything above it is paused, as a pause menu must. It can still
    /// be paused itself.
    pub fn set_unpausable(
        &mut self,
        object: impl ObjectKey,
        unpausable: bool,
    ) -> Result<(), SceneError> {
        self.set_speed(self.require_not_root(&object)?.id, |node| {
            node.settings.unpausable = unpausable
        });
        Ok(())
    }

    /// Makes a branch's time pass `scale` times as fast as its parent's: from 0 to 4,000, to the
    /// nearest millionth.
    pub fn set_time_scale(&mut self, object: impl ObjectKey, scale: f32) -> Result<(), SceneError> {
        let scale = Scale::new(scale).ok_or(SceneError::BadTimeScale(scale))?;
        self.set_speed(self.require(&object)?.id, |node| node.settings.speed.scale = scale);
        Ok(())
    }

    /// The time scale that an object was given, without those above it.
    pub fn time_scale(&self, object: impl ObjectKey) -> Option<f32> {
        self.lookup(&object).map(|node| node.settings.speed.scale.factor())
    }

    fn set(
        &mut self,
        object: impl ObjectKey,
        edit: impl FnOnce(&mut Node<G>, Nanos),
    ) -> Result<(), SceneError> {
        let node = self.require_not_root(&object)?;
        let age = node.age(self.now);
        self.change(node.id, |node| edit(node, age));
        Ok(())
    }

    fn set_speed(&mut self, id: ObjectId, edit: impl FnOnce(&mut Node<G>)) {
        let Some(node) = self.node_mut(id) else { return };
        let before = (node.settings.speed, node.settings.unpausable);
        edit(node);
        if before != (node.settings.speed, node.settings.unpausable) {
            self.refresh_speeds(id);
        }
    }

    /// Lets each object of a branch take up the speed that it now has from its parent.
    pub(super) fn refresh_speeds(&mut self, top: ObjectId) {
        let now = self.now;
        for id in Vec::from_iter(self.branch(top)) {
            let Some(node) = self.node(id) else { continue };
            let parent = self.node(node.parent).filter(|parent| parent.id != id);
            let outer = parent.map(|parent| parent.derived).unwrap_or_default();
            let (old, speed) = (node.derived.speed, node.speed_within(&outer));
            self.change(id, |node| {
                if speed != old {
                    (node.life.age, node.life.counted) = (node.age(now), now);
                }
                (node.derived.speed, node.derived.is_detached) = (speed, outer.is_detached);
            });
            if speed.paused != old.paused && id != ObjectId::ROOT {
                self.unsettle(id);
            }
        }
    }
}
