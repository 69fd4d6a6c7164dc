//! Saves that survive patches, damage and rollback, through the public API.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/forge.rs"]
mod forge;
#[path = "../common/frozen.rs"]
mod frozen;
#[path = "../common/frozen_crowd.rs"]
mod frozen_crowd;

mod alike_minds;
mod by_name;
mod changed_fields;
mod changed_types;
mod custom_serde;
mod files;
mod golden;
#[cfg(feature = "data")]
mod golden_parts;
mod golden_second_forms;
mod golden_trees;
mod hostile;
mod memory;
mod patches;
mod testing;
mod unloadable;
mod versioned;
mod whole_games;

use npc_mind::{SaveError, save};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Saves `old`, and loads it as a patched game would.
fn patch<New: DeserializeOwned>(
    old: &(impl Serialize + DeserializeOwned),
) -> Result<New, SaveError> {
    save::from_bytes(&save::to_bytes(old).unwrap())
}

/// Declares types that serde can save and a test can compare.
macro_rules! types {
    ($($item:item)*) => {
        $(#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)] $item)*
    };
}
use types;
