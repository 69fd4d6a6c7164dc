//! Actions that are registered types, and so can be named in level files.

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Actions, Cancel, Firing, Raise, Report, TriggerId, Triggers};
use crate::generator::Generator;
use crate::registry::{Registry, describe};
use crate::save::record::RegistryError;
use crate::save::{CatalogOf, Contents, Kind, Record, TypeKey, serde_as_record};

/// A game whose triggers have registered actions. Implement it on an empty struct.
pub trait TriggerGame: Sized + 'static {
    /// What the host lends to actions for one update: its scene and its crowd, for example. It may
    /// borrow for `'a`.
    type World<'a>: ?Sized;

    /// Adds actions by hand, where `inventory` cannot run or no macro registers them.
    #[expect(unused_variables, reason = "the name shows in the docs")]
    fn register(registry: &mut Registry<BoxedAction<Self>>) {}
}

/// What a trigger does. Its fields are its parameters. Register it with
/// [`register_action!`](crate::register_action).
pub trait Action<G: TriggerGame>: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Runs each time that its trigger fires.
    fn fire(&self, cx: &mut ActionContext<G>);
}

/// What an action can see and do.
pub struct ActionContext<'a, 'w, G: TriggerGame> {
    /// What the host lent for this update.
    pub world: &'a mut G::World<'w>,
    /// As [`Firing::triggers`].
    pub triggers: &'a mut Triggers<BoxedAction<G>>,
    /// As [`Firing::rng`].
    pub rng: &'a mut Generator,
    id: TriggerId,
    count: u64,
}

impl<G: TriggerGame> ActionContext<'_, '_, G> {
    /// The trigger's id.
    pub fn id(&self) -> TriggerId {
        self.id
    }

    /// The clock, which is the same for every firing of an update.
    pub fn now(&self) -> Duration {
        self.triggers.now()
    }

    /// As [`Firing::count`].
    pub fn count(&self) -> u64 {
        self.count
    }
}

impl<G: TriggerGame> Triggers<BoxedAction<G>> {
    /// Like [`update`](Self::update), where each action knows what to do.
    pub fn run(&mut self, world: &mut G::World<'_>, dt: Duration) -> Report {
        self.update(dt, |action, firing| fire(action, world, firing))
    }

    /// Like [`start`](Self::start), where each action knows what to do.
    pub fn run_start(&mut self, world: &mut G::World<'_>) -> Report {
        self.start(|action, firing| fire(action, world, firing))
    }
}

fn fire<G: TriggerGame>(
    action: &BoxedAction<G>,
    world: &mut G::World<'_>,
    firing: &mut Firing<'_, BoxedAction<G>>,
) {
    let Firing { ref mut triggers, ref mut rng, id, count } = *firing;
    action.fire(&mut ActionContext { world, triggers, rng, id, count });
}

crate::registry::registered_trait! {
    /// An action that game `G` can save by name. [`register_action!`](crate::register_action)
    /// implements it.
    RegisteredAction<G: TriggerGame>: Action,
    "add a line like this beside the type, with your own game and type: `register_action!(MyGame, MyAction);`"
}

trait Erased<G: TriggerGame>: Any + Send + Sync {
    fn run(&self, cx: &mut ActionContext<G>);
    fn contents(&self) -> Contents<'_>;
}

impl<G: TriggerGame, T: RegisteredAction<G>> Erased<G> for T {
    fn run(&self, cx: &mut ActionContext<G>) {
        self.fire(cx);
    }

    fn contents(&self) -> Contents<'_> {
        Contents { key: &const { TypeKey::of::<T>(T::NAME) }, payload: self }
    }
}

/// An action of any registered type, as a value that can be cloned and saved.
pub struct BoxedAction<G: TriggerGame>(Arc<dyn Erased<G>>);

impl<G: TriggerGame> BoxedAction<G> {
    /// Boxes `action`, unless it is such a box already.
    pub fn new(action: impl RegisteredAction<G>) -> Self {
        let boxed = (&action as &dyn Any).downcast_ref::<Self>().cloned();
        boxed.unwrap_or_else(|| Self(Arc::new(action)))
    }

    /// Its registered name.
    pub fn name(&self) -> &'static str {
        Erased::contents(&*self.0).key.name
    }

    /// The action, if it is a `T`.
    pub fn get<T: Action<G>>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

impl<G: TriggerGame> Action<G> for BoxedAction<G> {
    fn fire(&self, cx: &mut ActionContext<G>) {
        Erased::run(&*self.0, cx);
    }
}

/// A box is never put in another, so this name is never saved.
impl<G: TriggerGame> RegisteredAction<G> for BoxedAction<G> {
    const NAME: &'static str = "npc_mind::BoxedAction";
}

impl<G: TriggerGame> Registry<BoxedAction<G>> {
    /// The game's actions, or everything that is wrong with their registrations.
    pub fn actions() -> Result<&'static Self, RegistryError> {
        let library = |registry: &mut Self| {
            registry.add_action::<Raise>().add_action::<Cancel>().add_action::<Actions<G>>();
        };
        Self::get_or_build(library, G::register)
    }

    /// The names of the registered actions, sorted.
    pub fn action_names(&self) -> impl Iterator<Item = &'static str> {
        self.catalog.names(Kind::Action)
    }

    /// Adds an action, from [`TriggerGame::register`].
    #[track_caller]
    pub fn add_action<T: RegisteredAction<G>>(&mut self) -> &mut Self {
        self.catalog.add(describe(T::NAME, T::FORMER_NAMES, T::versions(), BoxedAction::<G>::new));
        self
    }
}

impl<G: TriggerGame> Record for BoxedAction<G> {
    const KIND: Kind = Kind::Action;
    const CATALOG: CatalogOf = || Ok(&Registry::<Self>::actions()?.catalog);

    fn with_contents(&self, visit: impl FnOnce(Contents<'_>)) {
        visit(Erased::contents(&*self.0));
    }

    fn stand_in(_: Option<&Self>) -> Option<Self> {
        Some(Self::new(Actions::new()))
    }
}

serde_as_record!(BoxedAction<G: TriggerGame>, Action);

impl<G: TriggerGame> Clone for BoxedAction<G> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<G: TriggerGame> fmt::Debug for BoxedAction<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BoxedAction").field(&self.name()).finish()
    }
}

impl<G: TriggerGame> fmt::Debug for ActionContext<'_, '_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ActionContext").field("id", &self.id).finish_non_exhaustive()
    }
}
