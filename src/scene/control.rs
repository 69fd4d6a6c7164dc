//! When objects run and how their time flows.

use std::time::Duration;

use super::node::Node;
use super::{ObjectId, ObjectKey, Scene, SceneError, SceneGame};
use crate::time::{Nanos, Scale};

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
        if moment.is_some()
            && alarm.is_none()
            && !std::mem::replace(&mut node.derived.is_listed, true)
        {
            self.due.push(id);
        }
    }
}
