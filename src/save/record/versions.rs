//! A type's version, and how to load each older one.

use std::convert::Infallible;
use std::fmt::{self, Display};

use serde::de::DeserializeOwned;

use crate::any_box::AnyBox;
use crate::save::format1::read::Reader;
use crate::save::{SaveError, SaveErrorKind};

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
    /// Oldest first, and never empty.
    numbers: Vec<u32>,
    loader: Loader<T>,
}

enum Loader<T> {
    /// Most types have one version, and a plain function is less to compile than a closure.
    Only(fn(Source<'_, '_>) -> Result<T, SaveError>),
    /// It takes only a version that is in `numbers`.
    Chain(Box<Chain<T>>),
}

pub(crate) type Chain<T> = dyn Fn(u32, Source<'_, '_>) -> Result<T, SaveError> + Send + Sync;

impl<T> Loader<T> {
    fn load(&self, version: u32, source: Source<'_, '_>) -> Result<T, SaveError> {
        match self {
            Self::Only(load) => load(source),
            Self::Chain(load) => load(version, source),
        }
    }
}

/// Where a payload comes from. Saves have a path of their own, free of type erasure, for speed.
pub(crate) enum Source<'a, 'de> {
    Save(Reader<'a>),
    Foreign(&'a mut dyn erased_serde::Deserializer<'de>),
}

impl Source<'_, '_> {
    pub(crate) fn load<T: DeserializeOwned>(self) -> Result<T, SaveError> {
        match self {
            Self::Save(reader) => T::deserialize(reader),
            Self::Foreign(foreign) => T::deserialize(foreign).map_err(SaveError::incompatible),
        }
    }
}

impl<T: DeserializeOwned + 'static> Versions<T> {
    /// `T` is version `version`, and nothing older loads. A type that says nothing is version 1.
    pub fn new(version: u32) -> Self {
        Self { numbers: vec![version], loader: Loader::Only(|source| source.load()) }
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
        let Self { mut numbers, loader: older } = self;
        numbers.push(version);
        let chain: Box<Chain<U>> = Box::new(move |saved, source| {
            if saved == version {
                return source.load();
            }
            migrate(older.load(saved, source)?).map_err(|cause| failed_migration(version, &cause))
        });
        Versions { numbers, loader: Loader::Chain(chain) }
    }
}

impl<T: 'static> Versions<T> {
    /// Version 1, which `load` loads.
    pub(crate) fn only(load: fn(Source<'_, '_>) -> Result<T, SaveError>) -> Self {
        Self { numbers: vec![1], loader: Loader::Only(load) }
    }

    /// The same versions, loading as the box that `wrap` makes.
    pub(crate) fn boxed<R: 'static>(
        self,
        wrap: impl Fn(T) -> R + Send + Sync + 'static,
    ) -> Versions<AnyBox> {
        let Self { numbers, loader } = self;
        let chain: Box<Chain<AnyBox>> =
            Box::new(move |saved, source| match loader.load(saved, source) {
                Ok(value) => Ok(AnyBox::new(wrap(value))),
                Err(error) => Err(error),
            });
        Versions { numbers, loader: Loader::Chain(chain) }
    }
}

impl Versions<AnyBox> {
    /// Version 1, which `load` loads.
    pub(crate) fn by(load: Box<Chain<AnyBox>>) -> Self {
        Self { numbers: vec![1], loader: Loader::Chain(load) }
    }
    pub(super) fn current(&self) -> u32 {
        self.numbers.last().copied().unwrap_or(0)
    }

    /// What is wrong with the chain, if anything.
    pub(super) fn problem(&self) -> Option<String> {
        let [older, newer] = self.numbers.array_windows().find(|[older, newer]| older >= newer)?;
        Some(format!("its versions must rise, but {newer} follows {older}"))
    }

    #[inline]
    pub(super) fn load(&self, version: u32, source: Source<'_, '_>) -> Result<AnyBox, SaveError> {
        if self.numbers.last() == Some(&version) || self.numbers.contains(&version) {
            self.loader.load(version, source)
        } else {
            Err(no_migration(version, self.current()))
        }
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
        f.debug_list().entries(&self.numbers).finish()
    }
}
