//! The values of its owner that a game lets expressions read.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Scalar;
use super::pick::{self, Key};
use crate::data::node::Node;
use crate::data::types::Type;
use crate::{Game, Registry};

/// Lets data files read a value of the owner: `register_value!(Castle, health, |owner| owner.health)`.
///
/// An expression can then say `health < 0.3`, and a binding `"$owner.health"`. The value is of any type that has
/// serde's traits. It must follow from the owner alone, and may be read many times in a think.
#[macro_export]
macro_rules! register_value {
    ($game:ty, $name:ident, |$owner:pat_param| $value:expr $(,)?) => {
        $crate::__submit!($game, |registry| registry
            .add_value(::core::stringify!($name), |$owner| $value));
    };
}

pub(in crate::data) trait OwnerValue<G: Game>: Send + Sync {
    fn scalar(&self, owner: &G::Owner<'_>, path: &[Key]) -> Scalar;
    fn whole(&self, owner: &G::Owner<'_>, path: &[Key]) -> Option<Node>;
    fn kind(&self) -> Type;
}

struct Getter<G: Game, T>(fn(&G::Owner<'_>) -> T);

impl<G: Game, T: Serialize + DeserializeOwned> OwnerValue<G> for Getter<G, T> {
    fn scalar(&self, owner: &G::Owner<'_>, path: &[Key]) -> Scalar {
        pick::scalar(&self.0(owner), path)
    }

    fn whole(&self, owner: &G::Owner<'_>, path: &[Key]) -> Option<Node> {
        pick::whole(&self.0(owner), path)
    }

    fn kind(&self) -> Type {
        Type::of::<T>()
    }
}

/// Each value that has been registered under a name. A name with several is refused wherever it is used.
type Values<G> = BTreeMap<&'static str, Vec<Arc<dyn OwnerValue<G>>>>;

/// No tree can have this name, so the catalogue keeps the values under it.
const VALUES: &str = "@values";

impl<G: Game> Registry<G> {
    /// Adds a value of the owner, from [`Game::register`]. [`register_value!`](crate::register_value) calls this.
    pub fn add_value<T: Serialize + DeserializeOwned + 'static>(
        &mut self,
        name: &'static str,
        read: fn(&G::Owner<'_>) -> T,
    ) -> &mut Self {
        let values =
            self.catalog.extras.entry(VALUES).or_insert_with(|| Box::new(Values::<G>::new()));
        if let Some(values) = values.downcast_mut::<Values<G>>() {
            values.entry(name).or_default().push(Arc::new(Getter::<G, T>(read)));
        }
        self
    }

    pub(in crate::data) fn values(
        &self,
    ) -> impl Iterator<Item = (&'static str, &[Arc<dyn OwnerValue<G>>])> {
        let values = self.catalog.extras.get(VALUES).and_then(|it| it.downcast_ref::<Values<G>>());
        values.into_iter().flatten().map(|(&name, all)| (name, &all[..]))
    }
}
