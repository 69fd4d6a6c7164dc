//! Handing despawned objects back to the game.

use super::{BoxedObject, ObjectId, ObjectKey, Scene, SceneError, SceneGame};

/// Getting objects back.
impl<G: SceneGame> Scene<G> {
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
}
