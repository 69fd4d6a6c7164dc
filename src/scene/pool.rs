//! Reusing objects that come and go often.

use serde::{Deserialize, Serialize};

use super::structure::living;
use super::{Blueprint, BoxedObject, ObjectId, ObjectKey, Scene, SceneError, SceneGame};

/// These names are part of the save format.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) struct Pool<G: SceneGame> {
    prototype: Blueprint<G>,
    capacity: u32,
    /// Saved, because `reset` may leave something in them.
    spares: Vec<BoxedObject<G>>,
}

impl<G: SceneGame> Clone for Pool<G> {
    fn clone(&self) -> Self {
        Self { prototype: self.prototype.clone(), spares: self.spares.clone(), ..*self }
    }
}

/// Pools.
impl<G: SceneGame> Scene<G> {
    /// Sets up a pool, in place of any of that name, that keeps up to `capacity` despawned objects
    /// for reuse. Its objects get generated names, and the blueprint's children are made afresh.
    pub fn add_pool(
        &mut self,
        name: impl Into<String>,
        mut prototype: Blueprint<G>,
        capacity: usize,
    ) -> Result<(), SceneError> {
        // Saves are the same on every platform.
        let capacity = u32::try_from(capacity).unwrap_or(u32::MAX);
        prototype.name = None;
        self.check(std::slice::from_ref(&prototype))?;
        self.pools.insert(name.into(), Pool { prototype, capacity, spares: Vec::new() });
        Ok(())
    }

    /// Spawns an object from a pool: a spare one, or else a copy of the prototype. It has a new
    /// id and a whole life cycle. When despawned, it is [`reset`](super::Object::reset) and goes back.
    pub fn spawn_from_pool(
        &mut self,
        pool: &str,
        parent: impl ObjectKey,
    ) -> Result<ObjectId, SceneError> {
        let parent = living(self.require(&parent)?)?;
        let Pool { prototype, spares, .. } =
            self.pools.get_mut(pool).ok_or_else(|| SceneError::NoSuchPool(pool.to_owned()))?;
        let blueprint = prototype.around(spares.pop().unwrap_or_else(|| prototype.object.clone()));
        let id = self.build(parent, blueprint);
        self.change(id, |node| node.pool = Some(pool.to_owned()));
        Ok(id)
    }

    /// How many objects wait in a pool.
    pub fn spares(&self, pool: &str) -> Option<usize> {
        self.pools.get(pool).map(|pool| pool.spares.len())
    }

    pub(super) fn return_to(&mut self, pool: &str, mut object: BoxedObject<G>) {
        let Some(Pool { prototype, capacity, spares }) = self.pools.get_mut(pool) else { return };
        if spares.len() < *capacity as usize && object.name() == prototype.object.name() {
            object.0.renew(&prototype.object);
            spares.push(object);
        }
    }
}
