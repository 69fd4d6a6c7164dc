//! Names to types, for each game apart. This module knows nothing of what it holds.

mod catalog;
mod error;
mod macros;

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{PoisonError, RwLock};

pub(crate) use catalog::{Catalog, Entry, LIBRARY_CURES};
pub use error::RegistryError;
pub use macros::{DefaultOf, NoDefault};

/// The types that game `G` has registered, by name.
///
/// The registration macros fill it, so most games never see it. [`Registry::get`] checks it at
/// start-up and lists it, and [`Game::register`](crate::Game::register) adds to it by hand.
pub struct Registry<G> {
    catalogs: BTreeMap<TypeId, Box<dyn AnyCatalog>>,
    /// Only the library may use the reserved prefix, and it goes first.
    open_to_game: bool,
    game: PhantomData<fn() -> G>,
}

/// What a registration macro submits. `inventory` collects one concrete type, so the function is
/// handed every game's registry and adds its type to the one that it recognises.
#[doc(hidden)]
#[derive(Debug)]
pub struct Submission(pub fn(&mut dyn Any));

inventory::collect!(Submission);

trait AnyCatalog: Any + Send + Sync {
    /// Indexes the entries and returns what is wrong with them.
    fn seal(&mut self) -> Vec<String>;
}

impl<V: Send + Sync + 'static> AnyCatalog for Catalog<V> {
    fn seal(&mut self) -> Vec<String> {
        Catalog::seal(self)
    }
}

type Built<G> = Result<Registry<G>, RegistryError>;

static BUILT: RwLock<BTreeMap<TypeId, &'static (dyn Any + Send + Sync)>> =
    RwLock::new(BTreeMap::new());

impl<G: 'static> Registry<G> {
    /// The game's registry, built on first use from `library`, the macros and `game`.
    pub(crate) fn get_or_build(
        library: fn(&mut Self),
        game: fn(&mut Self),
    ) -> Result<&'static Self, RegistryError> {
        let key = TypeId::of::<G>();
        let known = BUILT.read().unwrap_or_else(PoisonError::into_inner).get(&key).copied();
        let built = known.unwrap_or_else(|| {
            // Built outside the lock, because it runs the game's code.
            let built: Built<G> = Self::build(library, game);
            let mut all = BUILT.write().unwrap_or_else(PoisonError::into_inner);
            *all.entry(key).or_insert_with(|| Box::leak(Box::new(built)))
        });
        let built: &Built<G> = built.downcast_ref().expect("stored under its game's type");
        built.as_ref().map_err(Clone::clone)
    }

    fn build(library: fn(&mut Self), game: fn(&mut Self)) -> Built<G> {
        let mut registry =
            Self { catalogs: BTreeMap::new(), open_to_game: false, game: PhantomData };
        library(&mut registry);
        registry.open_to_game = true;
        for submission in inventory::iter::<Submission> {
            (submission.0)(&mut registry);
        }
        game(&mut registry);

        let catalogs = registry.catalogs.values_mut();
        let problems: Vec<String> = catalogs.flat_map(|catalog| catalog.seal()).collect();
        if problems.is_empty() { Ok(registry) } else { Err(RegistryError::new(problems)) }
    }

    /// Lets `add` use the reserved prefix, for types of the library that a game opts in to.
    #[cfg(feature = "data")]
    pub(crate) fn as_library(&mut self, add: impl FnOnce(&mut Self)) -> &mut Self {
        let was_open = std::mem::replace(&mut self.open_to_game, false);
        add(self);
        self.open_to_game = was_open;
        self
    }

    /// Adds to the catalog of `V`s. `kind` is what errors call them.
    pub(crate) fn add<V: Send + Sync + 'static>(&mut self, kind: &'static str, entry: Entry<V>) {
        let catalog = self.catalogs.entry(TypeId::of::<V>());
        let catalog: &mut dyn Any =
            &mut **catalog.or_insert_with(|| Box::new(Catalog::<V>::new(kind)));
        let catalog: &mut Catalog<V> = catalog.downcast_mut().expect("stored under its type");
        catalog.add(entry, self.open_to_game);
    }

    pub(crate) fn catalog<V: 'static>(&self) -> &Catalog<V> {
        let catalog = self.catalogs.get(&TypeId::of::<V>());
        let catalog = catalog.and_then(|catalog| (&**catalog as &dyn Any).downcast_ref());
        catalog.expect("the library adds an entry to each catalog that it reads")
    }
}

impl<G> fmt::Debug for Registry<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Registry")
            .field("game", &std::any::type_name::<G>())
            .finish_non_exhaustive()
    }
}

/// Declares the trait that a registration macro implements.
///
/// The code in a hint must not hold `{G}` or `{Self}`. The compiler prints them as it knows them
/// at the place of the error, which can be `_`, `Low<_>`, a type parameter, or a path that means
/// nothing beside the type.
macro_rules! registered_trait {
    ($(#[$doc:meta])* $name:ident<G: $game:path>: $base:ident, $hint:literal) => {
        $(#[$doc])*
        #[diagnostic::on_unimplemented(message = "`{Self}` is not registered with this game", note = $hint)]
        pub trait $name<G: $game>: $base<G> {
            /// The name in saves and data files.
            const NAME: &'static str;

            /// Names that older saves may hold.
            const FORMER_NAMES: &'static [&'static str] = &[];

            /// Its version, and its migrations. The default is version 1.
            fn versions() -> $crate::save::Versions<Self> {
                $crate::save::Versions::new(1)
            }
        }
    };
}
pub(crate) use registered_trait;
