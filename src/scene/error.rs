//! What a scene can refuse.

use crate::time::Scale;

/// Why a [`Scene`](super::Scene) refused a request. The scene is then unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// Nothing has this name or id. It may have been despawned.
    #[error("the scene has no object `{0}`")]
    NoSuchObject(String),
    /// Another object has this name.
    #[error("there is already an object called `{0}`")]
    DuplicateName(String),
    /// The name holds a `#` or a `/`, which mark generated names and children's.
    #[error("an object's name cannot hold a `#` or a `/`: `{0}`")]
    BadName(String),
    /// The object with this name is being despawned, so it cannot be moved or given children.
    #[error("the object `{0}` is being despawned")]
    BeingDespawned(String),
    /// The object with this name would be beneath itself.
    #[error("the object `{0}` cannot go beneath itself")]
    Cycle(String),
    /// The root can be paused, scaled and given children, and nothing else.
    #[error("the root can only be paused, scaled and given children")]
    Root,
    /// No pool has this name.
    #[error("the scene has no pool `{0}`; see `add_pool`")]
    NoSuchPool(String),
    /// A time scale was negative, over 4,000 or not a number.
    #[error("a time scale is from 0 to {max}, not {0}", max = Scale::MAX)]
    BadTimeScale(f32),
}
