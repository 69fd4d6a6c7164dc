//! Saving and restoring with other than the default settings.

use std::any::Any;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::change::Restored;
use super::difference::{self, Order};
use super::error::SaveError;
use super::limits::Limits;
use super::{envelope, file, read, write};

/// Settings for saving and restoring. The functions of [this module](super) use the defaults.
#[derive(Clone)]
#[must_use]
pub struct Options {
    pub(super) limits: Limits,
    pub(super) drop_unknown: bool,
    verifies: bool,
    replacements: Vec<(String, Arc<dyn Any + Send + Sync>)>,
}

impl Options {
    /// The defaults: [`Limits::default`], and an unknown name is an error.
    pub fn new() -> Self {
        Self {
            limits: Limits::default(),
            drop_unknown: false,
            verifies: cfg!(debug_assertions),
            replacements: Vec::new(),
        }
    }

    /// Sets the bounds on a save's size, counts and nesting.
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Loads each save back before returning it, as debug builds and files always do.
    pub fn always_verify(mut self) -> Self {
        self.verifies = true;
        self
    }

    pub(crate) fn never_verify(mut self) -> Self {
        self.verifies = false;
        self
    }

    pub(crate) fn drops_unknown(&self) -> bool {
        self.drop_unknown
    }

    /// Drops tasks, states and other types whose names are no longer registered, and reports each.
    ///
    /// A dropped task fails at its first turn, so that whatever waits for it goes on. A dropped
    /// state ends as soon as it is on top, which interrupts its tasks.
    pub fn drop_unknown(mut self) -> Self {
        self.drop_unknown = true;
        self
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
        let bytes = write::encode(view, self.limits)?;
        if self.verifies {
            verify::<T>(view, &bytes, self.limits).map_err(|error| error.during("save"))?;
        }
        Ok(bytes)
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
        read::decode(bytes, self).map_err(|error| error.during("restore"))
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
        write::encode(value, self.limits).map(|bytes| envelope::stored_checksum(&bytes))
    }

    pub(crate) fn replace<R: Send + Sync + 'static>(mut self, name: &str, with: R) -> Self {
        self.replacements.push((name.to_owned(), Arc::new(with)));
        self
    }

    pub(super) fn replacement<R: 'static>(&self, name: &str) -> Option<&R> {
        let named = self.replacements.iter().rev().filter(|(known, _)| known == name);
        named.into_iter().find_map(|(_, with)| with.downcast_ref())
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let replaced: Vec<&String> = self.replacements.iter().map(|(name, _)| name).collect();
        f.debug_struct("Options")
            .field("limits", &self.limits)
            .field("drop_unknown", &self.drop_unknown)
            .field("verifies", &self.verifies)
            .field("replaced", &replaced)
            .finish()
    }
}

/// Loads `bytes`, which are `view` saved, as a `T`, and checks that this is the same value.
fn verify<T: Serialize + DeserializeOwned>(
    view: &(impl Serialize + ?Sized),
    bytes: &[u8],
    limits: Limits,
) -> Result<(), SaveError> {
    let loaded = read::decode::<T>(bytes, &Options::new().with_limits(limits));
    let again = write::encode(&loaded.map_err(SaveError::into_unsaveable)?.value, limits)?;
    if again == bytes {
        return Ok(());
    }
    // Only well-known hash containers are saved in a fixed order, so order alone is no fault.
    let Some(found) = difference::first(view, &again, Order::Ignored, limits)? else {
        return Ok(());
    };
    let cause = format_args!("it is {} but would load back as {}", found.left, found.right);
    Err(SaveError::unsaveable(cause).at(found.place))
}
