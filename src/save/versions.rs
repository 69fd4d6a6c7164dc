//! A type's version, and how to load each older one.

use std::convert::Infallible;
use std::fmt::{self, Display};

use serde::de::DeserializeOwned;

use super::error::{SaveError, SaveErrorKind};
use super::read::Reader;

/// The version of a saved type `T`, with a chain of migrations from older ones.
///
/// Start from the oldest type that saves may hold, and add a step for each later version. The
/// registration macros build this from `version` and `migrate`. Memory and events get theirs from
/// [`Game::memory_versions`](crate::Game::memory_versions) and
/// [`Game::event_versions`](crate::Game::event_versions). Any other type takes
/// [`versioned!`](crate::versioned).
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
    numbers: Numbers,
    /// Takes only a version that is in `numbers`.
    load: Loader<T>,
}

type Loader<T> = Box<dyn Fn(u32, Source<'_, '_>) -> Result<T, SaveError> + Send + Sync>;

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
        Self { numbers: Numbers(vec![version]), load: Box::new(|_, source| load(source)) }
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
        let Self { mut numbers, load: load_older } = self;
        numbers.0.push(version);
        let load_any: Loader<U> = Box::new(move |saved, source| {
            if saved == version {
                return load(source);
            }
            migrate(load_older(saved, source)?).map_err(|cause| failed_migration(version, &cause))
        });
        Versions { numbers, load: load_any }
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
        let Self { numbers, load } = self;
        Versions { numbers, load: Box::new(move |saved, source| convert(load(saved, source)?)) }
    }

    pub(crate) fn current(&self) -> u32 {
        self.numbers.current()
    }

    /// What is wrong with the chain, if anything.
    pub(crate) fn problem(&self) -> Option<String> {
        self.numbers.problem()
    }

    #[inline]
    pub(crate) fn load(&self, version: u32, source: Source<'_, '_>) -> Result<T, SaveError> {
        if self.numbers.has(version) {
            (self.load)(version, source)
        } else {
            Err(no_migration(version, self.current()))
        }
    }
}

/// Oldest first, and never empty. Apart from the type, so that it is compiled once.
struct Numbers(Vec<u32>);

impl Numbers {
    #[inline]
    fn current(&self) -> u32 {
        self.0.last().copied().unwrap_or(0)
    }

    #[inline]
    fn has(&self, version: u32) -> bool {
        self.0.contains(&version)
    }

    fn problem(&self) -> Option<String> {
        let pair = self.0.windows(2).find(|pair| pair[0] >= pair[1])?;
        Some(format!("its versions must rise, but {} follows {}", pair[1], pair[0]))
    }
}

/// The error for a saved version that a type cannot load.
#[cold]
pub(super) fn no_migration(version: u32, current: u32) -> SaveError {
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

pub(super) fn failed_migration<E: serde::de::Error>(version: u32, cause: &dyn Display) -> E {
    E::custom(format_args!("the migration to version {version} failed: {cause}"))
}

impl<T> fmt::Debug for Versions<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Versions")?;
        f.debug_list().entries(&self.numbers.0).finish()
    }
}
