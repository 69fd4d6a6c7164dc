//! Saving and restoring any serde value that holds minds.
//!
//! Beside its bincode payloads, a save records the shape of what it wrote. So a patched game reads
//! changed types by field and variant name, and refuses by name what does not fit.
//!
//! ```
//! use npc_mind::save;
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Serialize, Deserialize)]
//! struct Shipped { hp: u32, ammo: u32 }
//!
//! #[derive(Serialize, Deserialize)]
//! struct Patched { ammo: u8, hp: i32, #[serde(default)] armour: u8 }
//!
//! let bytes = save::to_bytes(&Shipped { hp: 100, ammo: 7 })?;
//! let guard: Patched = save::from_bytes(&bytes)?;
//! assert_eq!((guard.hp, guard.ammo, guard.armour), (100, 7, 0));
//! # Ok::<(), npc_mind::SaveError>(())
//! ```

pub(crate) mod bridge;
mod by_name;
mod change;
mod describe;
mod error;
mod file;
mod format1;
mod limits;
mod options;
mod path;
pub(crate) mod record;
mod shared_text;
mod value;
mod verify;

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use bridge::Purpose;
pub use by_name::{map_by_name, set_by_name};
pub use change::{Change, FieldChange, Restored};
pub use describe::{Description, TypeDescription, describe};
pub use error::{SaveError, SaveErrorKind};
pub(crate) use format1::codec;
pub(crate) use format1::read::{DirectReader, Layout};
pub(crate) use format1::tag::Tag;
pub(crate) use format1::write::{DirectWriter, Payload, Writer};
pub use limits::Limits;
pub use options::Options;
pub(crate) use path::FieldPath;
pub use record::Versions;
pub(crate) use record::{
    AnyRecord, CatalogOf, Contents, Kind, Origin, Record, Source, TypeKey, UnknownName, Wired,
    serde_as_record, serde_as_wire, wire_versions,
};
pub(crate) use shared_text::SharedText;
pub(crate) use value::change_detector::ChangeDetector;
pub(crate) use value::hash::{comparison_hash, value_hash};
pub(crate) use value::{difference, show};

/// Saves `value`, with one table of names for all the minds in it.
///
/// It loads the result back, and refuses a value that does not survive that: a debug build always,
/// and a release build when the save holds a shape that it has not tried before.
pub fn to_bytes<T: Serialize + DeserializeOwned>(value: &T) -> Result<Vec<u8>, SaveError> {
    Options::new().save(value)
}

/// Restores what [`to_bytes`] saved. It calls no hook.
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, SaveError> {
    Options::new().restore(bytes).map(|restored| restored.value)
}

/// Saves `value` to a file, after checking that it loads back.
///
/// The write is atomic and synced: wherever it fails or is killed, the file holds the old save
/// or the new one, whole.
pub fn to_file<T: Serialize + DeserializeOwned>(
    path: impl AsRef<Path>,
    value: &T,
) -> Result<(), SaveError> {
    Options::new().save_file(path, value)
}

/// Restores what [`to_file`] saved. It calls no hook.
pub fn from_file<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<T, SaveError> {
    Options::new().restore_file(path).map(|restored| restored.value)
}

/// A hash of everything that a save of `value` would hold, the same on every platform.
///
/// Compare digests to find a desync. They cover field names too, so compare them only between
/// builds of the same source.
pub fn digest<T: Serialize + ?Sized>(value: &T) -> Result<u64, SaveError> {
    Options::new().digest(value)
}
