//! Checking that a save from a shipped build still loads, and loses only what was meant.

use std::path::Path;

use serde::de::DeserializeOwned;

use crate::save::{Options, Restored, SaveError};
use crate::schedule::{SavedSchedule, Schedule};

/// Loads a save from a shipped build, and fails if it has lost anything that `lost` does not name.
///
/// Name a removed field like `"Guard.ammo"`, and a removed task, state or event as the save does.
/// The error lists each other loss under the name to use. New fields need no mention.
///
/// ```
/// # use npc_mind::{save, testing::check_old_save};
/// # use serde::{Deserialize, Serialize};
/// # #[derive(Serialize, Deserialize)]
/// # struct Shipped { hp: u32, ammo: u32 }
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("1.0.save");
/// # save::to_file(&path, &Shipped { hp: 80, ammo: 7 })?;
/// #[derive(Deserialize)]
/// struct Guard { hp: u32 }
///
/// let guard: Guard = check_old_save(&path, &["Guard.ammo"])?;
/// assert_eq!(guard.hp, 80);
/// assert!(check_old_save::<Guard>(&path, &[]).is_err());
/// # Ok::<(), npc_mind::SaveError>(())
/// ```
///
/// It does not look inside a [`SavedSchedule`]: pass that on to [`check_old_schedule`].
pub fn check_old_save<T: DeserializeOwned>(
    path: impl AsRef<Path>,
    lost: &[&str],
) -> Result<T, SaveError> {
    let path = path.as_ref();
    let restored = reporting().restore_file(path)?;
    check_losses(restored, lost).map_err(|error| error.in_file(path))
}

/// Like [`check_old_save`], for restoring a shipped save's systems and jobs into `schedule`.
pub fn check_old_schedule(
    schedule: &mut Schedule,
    saved: &SavedSchedule,
    lost: &[&str],
) -> Result<(), SaveError> {
    check_losses(schedule.restore_with(saved, &reporting())?, lost)
}

fn reporting() -> Options {
    Options::new().drop_unknown().list_fields()
}

fn check_losses<T>(restored: Restored<T>, expected: &[&str]) -> Result<T, SaveError> {
    let Restored { value, changes, fields } = restored;
    let types = changes.iter().map(|change| (change.name(), change.to_string()));
    let fields = fields.iter().filter(|field| field.is_dropped());
    let mut losses: Vec<_> =
        types.chain(fields.map(|field| (field.name(), field.to_string()))).collect();
    losses.retain(|(name, _)| !expected.contains(name));
    // A crowd reports a dropped task once for each agent.
    losses.sort_by_key(|&(name, _)| name);
    losses.dedup_by_key(|&mut (name, _)| name);
    if losses.is_empty() {
        return Ok(value);
    }
    let lines: Vec<String> = losses.into_iter().map(|(_, line)| line).collect();
    Err(SaveError::incompatible(format_args!(
        "the restore {}. Name each loss that is meant, and keep the rest with an `alias`, \
         `formerly` or a migration",
        lines.join("; "),
    )))
}
