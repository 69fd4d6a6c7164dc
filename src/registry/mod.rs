//! Gathering each game's registered types into its catalogue.

mod macros;

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::{PoisonError, RwLock};

pub use macros::{DefaultOf, NoDefault};

use crate::save::record::{BoxInfo, Catalog, RegistryError, TypeInfo};
use crate::save::{Record, TypeKey, Versions};

/// The types that game `G` has registered, by name.
///
/// The registration macros fill it, so most games never see it. [`Registry::get`] checks it at
/// start-up and lists it, and [`Game::register`](crate::Game::register) adds to it by hand.
pub struct Registry<G> {
    pub(crate) catalog: Catalog,
    game: PhantomData<fn() -> G>,
}

/// What a registration macro submits. `inventory` collects one concrete type, so the function is
/// handed every game's registry and adds its type to the one that it recognises.
#[doc(hidden)]
#[derive(Debug)]
pub struct Submission(pub fn(&mut dyn Any));

inventory::collect!(Submission);

type Built = Result<&'static (dyn Any + Send + Sync), RegistryError>;

/// The registry that is stored under `key`, which `build` makes on first use.
fn get_or_build(key: TypeId, build: &dyn Fn() -> Built) -> Built {
    static BUILT: RwLock<BTreeMap<TypeId, Built>> = RwLock::new(BTreeMap::new());
    let known = BUILT.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
    known.unwrap_or_else(|| {
        // Built outside the lock, because it runs the game's code.
        let built = build();
        BUILT.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(built).clone()
    })
}

fn add_submissions(registry: &mut dyn Any) {
    inventory::iter::<Submission>.into_iter().for_each(|submission| (submission.0)(registry));
}

impl<G: 'static> Registry<G> {
    /// The game's registry, built on first use from `library`, the macros and `game`.
    pub(crate) fn get_or_build(
        library: fn(&mut Self),
        game: fn(&mut Self),
    ) -> Result<&'static Self, RegistryError> {
        let built: &dyn Any = get_or_build(TypeId::of::<G>(), &|| {
            let mut registry = Self { catalog: Catalog::default(), game: PhantomData };
            library(&mut registry);
            registry.catalog.is_open_to_game = true;
            add_submissions(&mut registry);
            game(&mut registry);
            registry.catalog.seal()?;
            Ok(Box::leak(Box::new(registry)))
        })?;
        Ok(built.downcast_ref().expect("stored under its game's type"))
    }

    /// Lets `add` use the reserved prefix, for types of the library that a game opts in to.
    pub(crate) fn as_library(&mut self, add: impl FnOnce(&mut Self)) -> &mut Self {
        let was_open = std::mem::replace(&mut self.catalog.is_open_to_game, false);
        add(self);
        self.catalog.is_open_to_game = was_open;
        self
    }
}

/// The descriptor of the type `T`, which `wrap` puts in the box of its kind.
#[track_caller]
pub(crate) fn describe<T: 'static, R: Record>(
    name: &'static str,
    former_names: &'static [&'static str],
    versions: Versions<T>,
    wrap: impl Fn(T) -> R + Send + Sync + 'static,
) -> TypeInfo {
    TypeInfo::new(
        TypeKey::of::<T>(name),
        former_names,
        versions.boxed(wrap),
        &const { BoxInfo::of::<R>() },
    )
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
