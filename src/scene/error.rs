//! What a scene can refuse.

use std::error::Error;
use std::fmt;

use crate::time::Scale;

/// Why a [`Scene`](super::Scene) refused a request. The scene is then unchanged.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SceneError {
    /// Nothing has this name or id. It may have been despawned.
    NoSuchObject(String),
    /// Another object has this name.
    DuplicateName(String),
    /// The name holds a `#` or a `/`, which mark generated names and children's.
    BadName(String),
    /// The object with this name is being despawned, so it cannot be moved or given children.
    BeingDespawned(String),
    /// The object with this name would be beneath itself.
    Cycle(String),
    /// The root can be paused, scaled and given children, and nothing else.
    Root,
    /// No pool has this name.
    NoSuchPool(String),
    /// A time scale was negative, over 4,000 or not a number.
    BadTimeScale(f32),
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchObject(key) => write!(f, "the scene has no object `{key}`"),
            Self::DuplicateName(name) => write!(f, "there is already an object called `{name}`"),
            Self::BadName(name) => {
                write!(f, "an object's name cannot hold a `#` or a `/`: `{name}`")
            }
            Self::BeingDespawned(name) => write!(f, "the object `{name}` is being despawned"),
            Self::Cycle(name) => write!(f, "the object `{name}` cannot go beneath itself"),
            Self::Root => f.write_str("the root can only be paused, scaled and given children"),
            Self::NoSuchPool(name) => write!(f, "the scene has no pool `{name}`; see `add_pool`"),
            Self::BadTimeScale(scale) => {
                write!(f, "a time scale is from 0 to {}, not {scale}", Scale::MAX)
            }
        }
    }
}

impl Error for SceneError {}
