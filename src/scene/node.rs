//! An object as its scene holds it.

use serde::{Deserialize, Serialize};

use super::{BoxedObject, Folder, ObjectId, SceneGame};
use crate::time::{Nanos, Scale, Speed};

/// These names, and those of the types below, are part of the save format.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Object", bound = "")]
pub(super) struct Node<G: SceneGame> {
    pub(super) id: ObjectId,
    /// A root is its own.
    pub(super) parent: ObjectId,
    pub(super) name: String,
    /// A [`Folder`] takes its place while one of its hooks runs.
    pub(super) object: BoxedObject<G>,
    pub(super) pool: Option<String>,
    pub(super) settings: Settings,
    pub(super) life: Life,
    #[serde(skip)]
    pub(super) derived: Derived,
}

/// What the game has chosen.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Settings {
    pub(super) interval: Nanos,
    pub(super) updates: bool,
    pub(super) speed: Speed,
    pub(super) unpausable: bool,
    /// The age at which its lifetime ends.
    pub(super) expires: Option<Nanos>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Life {
    pub(super) stage: Stage,
    /// Its own time since it began play, as of the moment `counted` on the scene's clock.
    pub(super) age: Nanos,
    pub(super) counted: Nanos,
    /// Its age when it last ran.
    pub(super) last_ran: Nanos,
    /// The parent that has heard of it as a child.
    pub(super) known_to: Option<ObjectId>,
    pub(super) heard_pause: bool,
    pub(super) is_unsettled: bool,
    pub(super) fate: Fate,
}

/// Each is named for the last hook that it has had.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Stage {
    Deferred,
    #[default]
    Joined,
    Initialised,
    Dormant,
    Begun,
    AllBegun,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Fate {
    #[default]
    Lives,
    Doomed,
    /// It has had `before_despawn`.
    Warned,
}

/// What follows from the rest of the scene, and so is not saved.
#[derive(Clone, Copy, Default)]
pub(super) struct Derived {
    /// Its own, within that of its parent.
    pub(super) speed: Speed,
    pub(super) is_detached: bool,
    pub(super) unbegun_children: usize,
    /// Its type's `WAITS_FOR_CHILDREN`, which is needed while a hook has the object too.
    pub(super) waits_for_children: bool,
    pub(super) has_asked: bool,
    pub(super) missing_assets: usize,
    /// Its entries in the scene's `due` and `alarms`.
    pub(super) is_listed: bool,
    pub(super) alarm: Option<Nanos>,
}

impl<G: SceneGame> Node<G> {
    pub(super) fn root(id: ObjectId) -> Self {
        Self {
            id,
            parent: id,
            name: String::new(),
            object: BoxedObject::new(Folder),
            pool: None,
            settings: Settings::default(),
            life: Life { stage: Stage::AllBegun, ..Life::default() },
            derived: Derived { is_detached: id == ObjectId::DETACHED, ..Derived::default() },
        }
    }

    pub(super) fn has_begun(&self) -> bool {
        self.life.stage >= Stage::Begun
    }

    pub(super) fn age(&self, now: Nanos) -> Nanos {
        let (Life { age, counted, .. }, Speed { paused, scale }) = (self.life, self.derived.speed);
        if paused || !self.has_begun() { age } else { age + scale.between(counted, now) }
    }

    /// Its speed, under a parent that has `outer`.
    pub(super) fn speed_within(&self, outer: &Derived) -> Speed {
        let Settings { speed, unpausable, .. } = self.settings;
        Speed {
            paused: speed.paused || outer.is_detached || outer.speed.paused && !unpausable,
            scale: Scale::product([outer.speed.scale, speed.scale].into_iter()),
        }
    }

    pub(super) fn can_run(&self) -> bool {
        self.has_begun()
            && self.life.fate == Fate::Lives
            && !self.derived.speed.paused
            && self.derived.missing_assets == 0
    }

    /// The age at which it next updates.
    pub(super) fn next_update(&self) -> Option<Nanos> {
        let is_held = self.derived.waits_for_children && self.life.stage < Stage::AllBegun;
        (self.settings.updates && !is_held).then(|| self.life.last_ran + self.settings.interval)
    }

    /// The moment at which it next updates or expires.
    pub(super) fn next_moment(&self) -> Option<Nanos> {
        let age = self.next_update().into_iter().chain(self.settings.expires).min();
        let left = age.filter(|_| self.can_run())? - self.life.age;
        self.derived.speed.scale.moment_after(self.life.counted, left)
    }
}

impl<G: SceneGame> Clone for Node<G> {
    fn clone(&self) -> Self {
        let (name, object, pool) = (self.name.clone(), self.object.clone(), self.pool.clone());
        Self { name, object, pool, ..*self }
    }
}
