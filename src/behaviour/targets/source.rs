//! Sources of candidates, and a candidate of any type as a value that can be saved.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{BestTarget, Choose};
use crate::behaviour::Facts;
use crate::behaviour::parts::plain_ready_made;
use crate::mind::{Target, catalog};
use crate::registry::{describe, registered_trait};
use crate::save::{
    CatalogOf, Contents, Kind, Payload, Record, TypeKey, Versions, bridge, serde_as_record,
};
use crate::{Address, Game, Registry};

/// Lists what an agent could choose among, for a [`Choose`]. Its fields are its parameters.
///
/// ```
/// use npc_mind::behaviour::{Facts, Source};
/// # use npc_mind::{prelude::*, register_source};
/// # use serde::{Deserialize, Serialize};
/// # struct Inn;
/// # impl Game for Inn { type Owner<'a> = Vec<Bed>; type Memory = (); type Event = (); }
///
/// #[derive(Clone, Serialize, Deserialize)]
/// struct Bed { number: u64, comfort: f32 }
///
/// #[derive(Serialize, Deserialize)]
/// struct Beds;
/// register_source!(Inn, Beds);
///
/// impl Source<Inn> for Beds {
///     type Target = Bed;
///
///     fn candidates(&self, facts: &Facts<Inn>) -> impl Iterator<Item = (u64, Bed)> {
///         facts.owner.iter().map(|bed| (bed.number, bed.clone()))
///     }
/// }
/// ```
pub trait Source<G: Game>: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// What scorers and tasks read of a candidate. The one that is chosen is saved with the agent.
    type Target: Serialize + DeserializeOwned + Send + Sync + 'static;

    /// The candidates now, in any order. Each has an id that stays the same for as long as it is listed. Ties,
    /// bans and reservations go by that.
    fn candidates(&self, facts: &Facts<G>) -> impl Iterator<Item = (u64, Self::Target)>;

    /// For a source whose ids are those of addresses: that address. A choice then follows its target when both
    /// [move to another crowd](crate::Crowd::insert_together).
    #[expect(unused_variables, reason = "the name shows in the docs")]
    fn address_of(target: &Self::Target) -> Option<Address> {
        None
    }

    /// The version of [`Target`](Self::Target), and its migrations. The default is version 1.
    fn target_versions() -> Versions<Self::Target> {
        Versions::new(1)
    }
}

registered_trait! {
    /// A source that game `G` can save by name. [`register_source!`](crate::register_source) implements it.
    RegisteredSource<G: Game>: Source,
    "add a line like this beside the type, with your own game and type: `register_source!(MyGame, MySource);`"
}

/// Registers a [`Source`](crate::behaviour::Source) with a game, and with it `Choose` and `BestTarget`. It takes the
/// options of [`register_task!`](crate::register_task).
#[macro_export]
macro_rules! register_source {
    ($game:ty, $source:ty $(, $($options:tt)*)?) => {
        $crate::__register!(RegisteredSource, add_source, $game, $source, [] [] $($($options)*)?);
    };
}

/// A candidate of the source `S`. It is saved under that one's name.
struct Listed<G: Game, S: Source<G>>(S::Target, PhantomData<fn() -> G>);

trait SavedTarget: Target {
    fn contents(&self) -> Contents<'_>;
    fn address(&self) -> Option<Address>;
}

impl<G: Game, S: Source<G>> Target for Listed<G, S> {
    fn as_any(&self) -> &dyn Any {
        &self.0
    }

    fn fields(&self) -> &dyn Payload {
        &self.0
    }
}

impl<G: Game, S: RegisteredSource<G>> SavedTarget for Listed<G, S> {
    fn address(&self) -> Option<Address> {
        S::address_of(&self.0)
    }

    fn contents(&self) -> Contents<'_> {
        Contents { key: &const { TypeKey::of::<S::Target>(S::NAME) }, payload: &self.0 }
    }
}

pub(crate) struct BoxedTarget<G>(Arc<dyn SavedTarget>, PhantomData<fn() -> G>);

impl<G: Game> BoxedTarget<G> {
    fn new<S: RegisteredSource<G>>(target: S::Target) -> Self {
        Self(Arc::new(Listed::<G, S>(target, PhantomData)), PhantomData)
    }

    pub(super) fn shared(&self) -> Arc<dyn Target> {
        self.0.clone()
    }

    pub(super) fn address(&self) -> Option<Address> {
        self.0.address()
    }

    /// Whether a restore has dropped its source.
    pub(super) fn is_dropped(&self) -> bool {
        self.0.as_any().is::<NoTargets>()
    }
}

trait ErasedSource<G: Game>: Send + Sync {
    fn visit(&self, facts: &Facts<G>, visit: &mut dyn FnMut(u64, &dyn Target));
    fn find(&self, facts: &Facts<G>, id: u64) -> Option<BoxedTarget<G>>;
    fn contents(&self) -> Contents<'_>;
}

impl<G: Game, S: RegisteredSource<G>> ErasedSource<G> for S {
    fn visit(&self, facts: &Facts<G>, visit: &mut dyn FnMut(u64, &dyn Target)) {
        for (id, target) in self.candidates(facts) {
            visit(id, &Listed::<G, S>(target, PhantomData));
        }
    }

    fn find(&self, facts: &Facts<G>, id: u64) -> Option<BoxedTarget<G>> {
        self.candidates(facts)
            .find(|it| it.0 == id)
            .map(|(_, target)| BoxedTarget::new::<S>(target))
    }

    fn contents(&self) -> Contents<'_> {
        Contents { key: &const { TypeKey::of::<S>(S::NAME) }, payload: self }
    }
}

/// A source of any registered type, as a value that can be cloned and saved.
pub(in crate::behaviour) struct BoxedSource<G: Game>(Arc<dyn ErasedSource<G>>);

impl<G: Game> BoxedSource<G> {
    pub(super) fn new(source: impl RegisteredSource<G>) -> Self {
        Self(Arc::new(source))
    }

    pub(super) fn name(&self) -> &'static str {
        self.0.contents().key.name
    }

    pub(super) fn visit(&self, facts: &Facts<G>, visit: &mut dyn FnMut(u64, &dyn Target)) {
        self.0.visit(facts, visit);
    }

    pub(super) fn find(&self, facts: &Facts<G>, id: u64) -> Option<BoxedTarget<G>> {
        self.0.find(facts, id)
    }
}

/// Lists nothing. It stands in for a source that a restore has dropped, and for that one's target.
#[derive(Serialize, Deserialize)]
struct NoTargets;

impl<G: Game> Source<G> for NoTargets {
    type Target = Self;

    fn candidates(&self, _: &Facts<G>) -> impl Iterator<Item = (u64, Self)> {
        std::iter::empty()
    }
}

plain_ready_made!(RegisteredSource NoTargets);

impl<G: Game> Record for BoxedSource<G> {
    const KIND: Kind = Kind::Source;
    const CATALOG: CatalogOf = catalog::<G>;

    fn with_contents(&self, visit: impl FnOnce(Contents<'_>)) {
        visit(self.0.contents());
    }

    fn stand_in(_: Option<&Self>) -> Option<Self> {
        Some(Self::new(NoTargets))
    }
}
serde_as_record!(BoxedSource<G: Game>, Source);

impl<G: Game> Record for BoxedTarget<G> {
    const KIND: Kind = Kind::Target;
    const CATALOG: CatalogOf = catalog::<G>;

    fn with_contents(&self, visit: impl FnOnce(Contents<'_>)) {
        visit(self.0.contents());
    }

    fn stand_in(_: Option<&Self>) -> Option<Self> {
        // Its `Choose` may be asleep with a task that now has no target.
        bridge::wake_loaded_task();
        Some(Self::new::<NoTargets>(NoTargets))
    }
}
serde_as_record!(BoxedTarget<G: Game>, Target);

impl<G: Game> Registry<G> {
    /// Adds a source, from [`Game::register`].
    #[track_caller]
    pub fn add_source<S: RegisteredSource<G>>(&mut self) -> &mut Self {
        self.add_source_alone::<S>();
        self.as_library(|registry| {
            registry.add_source_alone::<NoTargets>();
            registry.add_task::<Choose<G>>().add_scorer::<BestTarget<G>>();
        })
    }

    #[track_caller]
    fn add_source_alone<S: RegisteredSource<G>>(&mut self) {
        let (name, former) = (S::NAME, S::FORMER_NAMES);
        self.catalog.add(describe(name, former, S::versions(), BoxedSource::<G>::new));
        self.catalog.add(describe(name, former, S::target_versions(), BoxedTarget::<G>::new::<S>));
    }
}

impl<G: Game> Clone for BoxedSource<G> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<G> Clone for BoxedTarget<G> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<G: Game> fmt::Debug for BoxedSource<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BoxedSource").field(&self.name()).finish()
    }
}

impl<G> fmt::Debug for BoxedTarget<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BoxedTarget").field(&self.0.contents().key.name).finish()
    }
}
