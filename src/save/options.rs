//! Saving and restoring with other than the default settings.

use std::any::{Any, TypeId, type_name_of_val};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::change::Restored;
use super::error::SaveError;
use super::file;
use super::format1::{read, write};
use super::limits::Limits;
use super::verify::{Verify, reload};

/// Settings for saving and restoring. The functions of [this module](super) use the defaults.
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(super) limits: Limits,
    pub(super) drop_unknown: bool,
    pub(super) lists_fields: bool,
    pub(super) is_strict: bool,
    pub(crate) restarted_states: Vec<String>,
    verify: Verify,
    replacements: Vec<(String, Arc<dyn Any + Send + Sync>)>,
}

impl Options {
    /// The defaults: [`Limits::default`], and an unknown name is an error.
    pub fn new() -> Self {
        Self {
            limits: Limits::default(),
            drop_unknown: false,
            lists_fields: false,
            is_strict: false,
            verify: if cfg!(debug_assertions) { Verify::Always } else { Verify::NewShapes },
            replacements: Vec::new(),
            restarted_states: Vec::new(),
        }
    }

    /// Sets the bounds on a save's size, counts and nesting.
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Loads each save back before returning it, as debug builds and files always do. Otherwise a
    /// release build does so only for a save that holds a shape which it has not tried before.
    pub fn always_verify(mut self) -> Self {
        self.verify = Verify::Always;
        self
    }

    pub(crate) fn never_verify(mut self) -> Self {
        self.verify = Verify::Never;
        self
    }

    pub(crate) fn drops_unknown(&self) -> bool {
        self.drop_unknown
    }

    /// Drops tasks, states and other types whose names are no longer registered, and waits for
    /// events that no longer exist, and reports each.
    ///
    /// A dropped task fails at its first turn, so that whatever waits for it goes on. A dropped
    /// state ends as soon as it is on top, which interrupts its tasks.
    pub fn drop_unknown(mut self) -> Self {
        self.drop_unknown = true;
        self
    }

    /// Lists in [`Restored::fields`] each field that a restore drops or gives its default.
    ///
    /// To tell an alias from a new field, the restore may read the save more than once.
    ///
    /// ```
    /// # use npc_mind::save::{self, Options};
    /// # use serde::{Deserialize, Serialize};
    /// #[derive(Serialize, Deserialize)]
    /// struct Shipped { hp: u32 }
    /// #[derive(Deserialize)]
    /// struct Guard { #[serde(default)] health: u32 }
    ///
    /// let bytes = save::to_bytes(&Shipped { hp: 80 })?;
    /// let fields = Options::new().list_fields().restore::<Guard>(&bytes)?.fields;
    /// assert_eq!(fields[0].to_string(), "dropped `Guard.hp`");
    /// assert_eq!(fields[1].to_string(), "defaulted `Guard.health`");
    /// assert!(Options::new().strict().restore::<Guard>(&bytes).is_err());
    /// # Ok::<(), npc_mind::SaveError>(())
    /// ```
    pub fn list_fields(mut self) -> Self {
        self.lists_fields = true;
        self
    }

    /// Refuses a struct that has both lost and gained fields, which is how a rename with no
    /// `alias` looks. It turns on [`list_fields`](Self::list_fields).
    ///
    /// It also refuses a wait that has not started, if the game has no event of its name.
    pub fn strict(mut self) -> Self {
        self.is_strict = true;
        self.list_fields()
    }

    /// Saves `value`, as [`to_bytes`](super::to_bytes) does.
    pub fn save<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<Vec<u8>, SaveError> {
        self.save_view::<T>(value)
    }

    /// Saves a borrowed view of the game that will be restored as a `T`.
    ///
    /// ```
    /// let (level, doors) = (String::from("keep"), vec![true, false]);
    /// let bytes = npc_mind::save::Options::new().save_view::<(String, Vec<bool>)>(&(&level, &doors))?;
    /// assert_eq!(npc_mind::save::from_bytes::<(String, Vec<bool>)>(&bytes)?, (level, doors));
    /// # Ok::<(), npc_mind::SaveError>(())
    /// ```
    pub fn save_view<T: Serialize + DeserializeOwned>(
        &self,
        view: &(impl Serialize + ?Sized),
    ) -> Result<Vec<u8>, SaveError> {
        let saved = write::encode_whole(view, self.limits)?;
        let checked = self.verify.check(&saved, type_name_of_val(view), self.limits, reload::<T>);
        checked.map_err(|error| error.during("save"))?;
        Ok(saved.bytes)
    }

    /// Saves `value` to a file, as [`to_file`](super::to_file) does.
    pub fn save_file<T: Serialize + DeserializeOwned>(
        &self,
        path: impl AsRef<Path>,
        value: &T,
    ) -> Result<(), SaveError> {
        self.save_view_file::<T>(path, value)
    }

    /// Saves to a file a borrowed view of the game that will be restored as a `T`.
    pub fn save_view_file<T: Serialize + DeserializeOwned>(
        &self,
        path: impl AsRef<Path>,
        view: &(impl Serialize + ?Sized),
    ) -> Result<(), SaveError> {
        let path = path.as_ref();
        let bytes = self.clone().always_verify().save_view::<T>(view);
        let written = bytes.and_then(|bytes| file::replace(path, &bytes));
        written.map_err(|error| error.during("save").in_file(path))
    }

    /// Restores a value, with a report of each task or state that was dropped or replaced.
    pub fn restore<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<Restored<T>, SaveError> {
        let (restored, _) = read::decode(bytes, self).map_err(|error| error.during("restore"))?;
        Ok(restored)
    }

    /// Restores a value from a file, with the report of [`restore`](Self::restore).
    pub fn restore_file<T: DeserializeOwned>(
        &self,
        path: impl AsRef<Path>,
    ) -> Result<Restored<T>, SaveError> {
        let path = path.as_ref();
        let restored = file::read(path, &self.limits).and_then(|bytes| self.restore(&bytes));
        restored.map_err(|error| error.during("restore").in_file(path))
    }

    /// Hashes `value`, as [`digest`](super::digest) does.
    pub fn digest<T: Serialize + ?Sized>(&self, value: &T) -> Result<u64, SaveError> {
        write::digest(value, self.limits)
    }

    pub(crate) fn replace<R: Send + Sync + 'static>(mut self, name: &str, with: R) -> Self {
        self.replacements.push((name.to_owned(), Arc::new(with)));
        self
    }

    /// What replaces the saved `name`, in a box of the type `box_type`.
    pub(super) fn replacement(&self, name: &str, box_type: TypeId) -> Option<&dyn Any> {
        let named = self.replacements.iter().rev().filter(|(known, _)| known == name);
        named.map(|(_, with)| &**with as &dyn Any).find(|&with| with.type_id() == box_type)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}
