//! A type's version, and how to load each older one.

use std::convert::Infallible;
use std::fmt::{self, Display};
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::error::{SaveError, SaveErrorKind};
use super::read::Reader;

/// The version of a saved type `T`, with a chain of migrations from older ones.
///
/// Start from the oldest type that saves may hold, and add a step for each later version. The
/// registration macros build this from `version` and `migrate`. Memory and events get theirs from
/// [`Game::memory_versions`](crate::Game::memory_versions) and
/// [`Game::event_versions`](crate::Game::event_versions).
///
/// ```
/// use npc_mind::save::Versions;
/// # use serde::Deserialize;
///
/// #[derive(Deserialize)]
/// struct CluesV1 { alarmed: bool }
/// #[derive(Deserialize)]
/// struct Clues { alarm: f32 }
///
/// let versions: Versions<Clues> =
///     Versions::new(1).then(2, |old: CluesV1| Clues { alarm: f32::from(old.alarmed) });
/// ```
#[must_use]
pub struct Versions<T> {
    /// Oldest first, and never empty.
    loaders: Vec<(u32, Loader<T>)>,
}

type Loader<T> = Box<dyn Fn(Source<'_, '_>) -> Result<T, SaveError> + Send + Sync>;

/// Where a payload comes from. Saves have a path of their own, free of type erasure, for speed.
pub(crate) enum Source<'a, 'de> {
    Save(Reader<'a>),
    Foreign(&'a mut dyn erased_serde::Deserializer<'de>),
}

fn load<T: DeserializeOwned>(source: Source<'_, '_>) -> Result<T, SaveError> {
    match source {
        Source::Save(reader) => T::deserialize(reader),
        Source::Foreign(foreign) => T::deserialize(foreign).map_err(SaveError::incompatible),
    }
}

impl<T: DeserializeOwned + 'static> Versions<T> {
    /// `T` is version `version`, and nothing older loads. A type that says nothing is version 1.
    pub fn new(version: u32) -> Self {
        Self { loaders: vec![(version, Box::new(load::<T>))] }
    }

    /// Adds a later version, of type `U`, made from the one before by `migrate`.
    pub fn then<U: DeserializeOwned + 'static>(
        self,
        version: u32,
        migrate: impl Fn(T) -> U + Send + Sync + 'static,
    ) -> Versions<U> {
        self.try_then(version, move |old| Ok::<U, Infallible>(migrate(old)))
    }

    /// Like [`then`](Self::then), for a migration that may refuse a value.
    pub fn try_then<U: DeserializeOwned + 'static, E: Display>(
        self,
        version: u32,
        migrate: impl Fn(T) -> Result<U, E> + Send + Sync + 'static,
    ) -> Versions<U> {
        let mut versions = self.try_map(move |old| {
            migrate(old).map_err(|cause| {
                let cause = format_args!("the migration to version {version} failed: {cause}");
                SaveError::incompatible(cause)
            })
        });
        versions.loaders.push((version, Box::new(load::<U>)));
        versions
    }
}

impl<T: 'static> Versions<T> {
    /// The same versions, loading as the wrapper that the library stores.
    pub(crate) fn map<U>(self, wrap: impl Fn(T) -> U + Send + Sync + 'static) -> Versions<U> {
        self.try_map(move |value| Ok(wrap(value)))
    }

    pub(crate) fn try_map<U>(
        self,
        convert: impl Fn(T) -> Result<U, SaveError> + Send + Sync + 'static,
    ) -> Versions<U> {
        // A plain loop: each registered type compiles this, and `collect` is far more code.
        let (convert, mut loaders) = (Arc::new(convert), Vec::<(u32, Loader<U>)>::new());
        for (version, load) in self.loaders {
            let convert = Arc::clone(&convert);
            loaders.push((version, Box::new(move |source| convert(load(source)?))));
        }
        Versions { loaders }
    }

    pub(crate) fn current(&self) -> u32 {
        self.loaders.last().map_or(0, |&(version, _)| version)
    }

    /// What is wrong with the chain, if anything.
    pub(crate) fn problem(&self) -> Option<String> {
        let pair = self.loaders.windows(2).find(|pair| pair[0].0 >= pair[1].0)?;
        Some(format!("its versions must rise, but {} follows {}", pair[1].0, pair[0].0))
    }

    #[inline]
    pub(crate) fn load(&self, version: u32, source: Source<'_, '_>) -> Result<T, SaveError> {
        match self.loaders.iter().rfind(|&&(known, _)| known == version) {
            Some((_, load)) => load(source),
            None => Err(self.refuse(version)),
        }
    }

    #[cold]
    fn refuse(&self, version: u32) -> SaveError {
        let current = self.current();
        if version > current {
            let cause = format_args!(
                "it was saved at version {version}, newer than this build's version {current}"
            );
            SaveError::new(SaveErrorKind::Newer, cause)
        } else {
            SaveError::incompatible(format_args!(
                "it was saved at version {version}, and there is no migration from that to \
                 version {current}"
            ))
        }
    }
}

impl<T> fmt::Debug for Versions<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Versions")?;
        f.debug_list().entries(self.loaders.iter().map(|(version, _)| version)).finish()
    }
}
