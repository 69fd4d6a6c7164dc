//! An object that is yet to be spawned, with its settings and its children.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize};

use super::node::Settings;
use super::{BoxedObject, Object, RegisteredObject, SceneError, SceneGame};
use crate::time::{Scale, Speed};

/// An object that is yet to be [spawned](super::Scene::spawn), with its settings and children.
///
/// It can be cloned and saved, so an object or an action can hold one to spawn later.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Blueprint<G: SceneGame> {
    pub(super) object: BoxedObject<G>,
    #[serde(default, deserialize_with = "checked_name")]
    pub(crate) name: Option<String>,
    #[serde(default)]
    interval: Duration,
    #[serde(default)]
    updates: Option<bool>,
    #[serde(default)]
    paused: bool,
    #[serde(default)]
    unpausable: bool,
    #[serde(default = "normal", deserialize_with = "checked_scale")]
    time_scale: f32,
    #[serde(default)]
    lifetime: Option<Duration>,
    #[serde(default)]
    pub(super) deferred: bool,
    #[serde(default)]
    pub(super) children: Vec<Self>,
}

fn normal() -> f32 {
    1.0
}

fn checked_scale<'de, D: Deserializer<'de>>(from: D) -> Result<f32, D::Error> {
    let scale = f32::deserialize(from)?;
    Scale::new(scale)
        .map(|_| scale)
        .ok_or_else(|| serde::de::Error::custom(SceneError::BadTimeScale(scale)))
}

fn checked_name<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    let name = Option::<String>::deserialize(from)?.filter(|name| !name.is_empty());
    name.as_deref().map_or(Ok(()), check_name).map(|()| name).map_err(serde::de::Error::custom)
}

pub(super) fn check_name(name: &str) -> Result<(), SceneError> {
    if name.contains(['#', '/']) { Err(SceneError::BadName(name.into())) } else { Ok(()) }
}

impl<G: SceneGame> Blueprint<G> {
    /// One for `object`, with a generated name, which runs in every update.
    pub fn new(object: impl RegisteredObject<G>) -> Self {
        BoxedObject::new(object).into()
    }

    /// Gives it a name, which no other object in the scene may have. That of a
    /// [child](Self::with_child) follows its parent's, as in `gate/lock`, so that a blueprint can be
    /// used more than once. An empty name asks for a generated one, such as `Door#7`.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()).filter(|name| !name.is_empty()), ..self }
    }

    /// As [`Scene::set_interval`](super::Scene::set_interval).
    #[must_use]
    pub fn with_interval(self, interval: Duration) -> Self {
        Self { interval, ..self }
    }

    /// As [`Scene::set_updates`](super::Scene::set_updates).
    #[must_use]
    pub fn with_updates(self, updates: bool) -> Self {
        Self { updates: Some(updates), ..self }
    }

    /// As [`Scene::set_time_scale`](super::Scene::set_time_scale).
    #[must_use]
    pub fn with_time_scale(self, time_scale: f32) -> Self {
        Self { time_scale, ..self }
    }

    /// As [`Scene::set_lifetime`](super::Scene::set_lifetime).
    #[must_use]
    pub fn with_lifetime(self, lifetime: Duration) -> Self {
        Self { lifetime: Some(lifetime), ..self }
    }

    /// Adds a child, which is spawned with it.
    #[must_use]
    pub fn with_child(mut self, child: Self) -> Self {
        self.children.push(child);
        self
    }

    /// As [`Scene::pause`](super::Scene::pause).
    #[must_use]
    pub fn paused(self) -> Self {
        Self { paused: true, ..self }
    }

    /// As [`Scene::set_unpausable`](super::Scene::set_unpausable).
    #[must_use]
    pub fn unpausable(self) -> Self {
        Self { unpausable: true, ..self }
    }

    /// Holds back its `init`, and its children's, until [`Scene::init`](super::Scene::init).
    #[must_use]
    pub fn deferred(self) -> Self {
        Self { deferred: true, ..self }
    }

    /// The object, to change, if it is a `T`.
    pub fn get_mut<T: Object<G>>(&mut self) -> Option<&mut T> {
        self.object.get_mut()
    }

    /// The assets that it and its children declare, to [`preload`](super::Scene::preload).
    pub fn assets(&self) -> Vec<String> {
        let (mut assets, mut left) = (Vec::new(), vec![self]);
        while let Some(blueprint) = left.pop() {
            assets.extend(blueprint.object.0.needs());
            left.extend(&blueprint.children);
        }
        assets
    }

    pub(super) fn settings(&self) -> Result<Settings, SceneError> {
        let scale = Scale::new(self.time_scale).ok_or(SceneError::BadTimeScale(self.time_scale))?;
        Ok(Settings {
            interval: self.interval.into(),
            updates: self.updates.unwrap_or(self.object.0.updates()),
            speed: Speed { paused: self.paused, scale },
            unpausable: self.unpausable,
            expires: self.lifetime.map(Into::into),
        })
    }

    /// A copy, around another object.
    pub(super) fn around(&self, object: BoxedObject<G>) -> Self {
        Self { object, name: self.name.clone(), children: self.children.clone(), ..*self }
    }
}

impl<G: SceneGame> From<BoxedObject<G>> for Blueprint<G> {
    fn from(object: BoxedObject<G>) -> Self {
        Self {
            object,
            name: None,
            interval: Duration::ZERO,
            updates: None,
            paused: false,
            unpausable: false,
            time_scale: normal(),
            lifetime: None,
            deferred: false,
            children: Vec::new(),
        }
    }
}

impl<G: SceneGame> Clone for Blueprint<G> {
    fn clone(&self) -> Self {
        self.around(self.object.clone())
    }
}

impl<G: SceneGame> fmt::Debug for Blueprint<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blueprint")
            .field("object", &self.object.name())
            .field("name", &self.name)
            .field("children", &self.children)
            .finish_non_exhaustive()
    }
}
