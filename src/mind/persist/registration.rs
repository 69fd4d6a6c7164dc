//! What registering a task or a state means.

use std::any::Any;

use super::records::catalog;
use super::stand_ins::{MissingState, MissingTask};
use super::{direct, saved};
use crate::any_box::AnyBox;
use crate::mind::erased::store_state;
use crate::mind::run::stopping::WindingDown;
use crate::mind::{
    BoxedState, BoxedTask, Game, State, StoredEvent, StoredMemory, StoredTask, Task,
};
use crate::registry::{Registry, describe};
use crate::save::record::{BoxInfo, RegistryError, TypeInfo};
use crate::save::{Kind, SaveError, Source, TypeKey, UnknownName, Versions, bridge};

/// A task that game `G` can save by name. [`register_task!`](crate::register_task) implements it.
///
/// A library of tasks for any game can implement it by hand instead. Each game then adds those
/// tasks in [`Game::register`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not registered as a task of this game",
    label = "a mind could not save this task",
    note = "add a line like this beside the type, with your own game and type: `register_task!(MyGame, MyTask);`",
    note = "or, in code that is generic over a game `G`: `where MyTask: npc_mind::RegisteredTask<G>`"
)]
pub trait RegisteredTask<G: Game>: Task<G> {
    /// The name in saves.
    const NAME: &'static str;

    /// Names that older saves may hold.
    const FORMER_NAMES: &'static [&'static str] = &[];

    /// Its version, and its migrations. The default is version 1.
    fn versions() -> Versions<Self> {
        Versions::new(1)
    }

    /// Boxes it. Some of the library's own tasks are stored in another way.
    #[doc(hidden)]
    #[inline]
    fn into_boxed(self) -> BoxedTask<G> {
        BoxedTask::unstarted(StoredTask::plain(self))
    }
}

/// A state that game `G` can save by name. [`register_state!`](crate::register_state) implements
/// it, or see [`RegisteredTask`] for doing so by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not registered as a state of this game",
    label = "a mind could not save this state",
    note = "add a line like this beside the type, with your own game and type: `register_state!(MyGame, MyState);`",
    note = "or, in code that is generic over a game `G`: `where MyState: npc_mind::RegisteredState<G>`"
)]
pub trait RegisteredState<G: Game>: State<G> {
    /// The name in saves.
    const NAME: &'static str;

    /// Names that older saves may hold.
    const FORMER_NAMES: &'static [&'static str] = &[];

    /// Its version, and its migrations. The default is version 1.
    fn versions() -> Versions<Self> {
        Versions::new(1)
    }

    /// What views and logs call this value. One type may stand for many states, each with a name.
    #[doc(hidden)]
    #[inline]
    fn shown_name(&self) -> &'static str {
        Self::NAME
    }

    /// Boxes it, unless it is a box already.
    #[doc(hidden)]
    #[inline]
    fn into_boxed_state(self) -> BoxedState<G> {
        BoxedState(store_state(self))
    }
}

impl<G: Game> Registry<G> {
    /// The game's registry, or everything that is wrong with it.
    ///
    /// Call it at start-up to hear of a clash of names then. Otherwise the first save or restore
    /// reports it.
    pub fn get() -> Result<&'static Self, RegistryError> {
        Self::get_or_build(Self::add_library, G::register)
    }

    /// The names of the registered tasks, sorted. The library's start with `npc_mind::`.
    pub fn task_names(&self) -> impl Iterator<Item = &'static str> {
        self.catalog.names(Kind::Task)
    }

    /// The names of the registered states, sorted. The library's start with `npc_mind::`.
    pub fn state_names(&self) -> impl Iterator<Item = &'static str> {
        self.catalog.names(Kind::State)
    }

    /// Adds a task, from [`Game::register`].
    #[track_caller]
    pub fn add_task<T: RegisteredTask<G>>(&mut self) -> &mut Self {
        self.catalog.add(describe(T::NAME, T::FORMER_NAMES, T::versions(), StoredTask::<G>::new));
        self
    }

    /// Adds a task whose values name other things, which a restore checks with `find`.
    pub(crate) fn add_task_with_names<T: RegisteredTask<G>>(
        &mut self,
        find: fn(&dyn Any) -> Option<UnknownName>,
    ) {
        let mut info = describe(T::NAME, T::FORMER_NAMES, T::versions(), StoredTask::<G>::new);
        info.find_unknown_name = Some(find);
        self.catalog.add(info);
    }

    /// Adds a state, from [`Game::register`].
    #[track_caller]
    pub fn add_state<S: RegisteredState<G>>(&mut self) -> &mut Self {
        self.catalog.add(describe(S::NAME, S::FORMER_NAMES, S::versions(), BoxedState::<G>::new));
        self
    }

    /// Adds a name that loads as a task of some other type. It has only version 1.
    #[track_caller]
    pub(crate) fn add_loader(
        &mut self,
        key: TypeKey,
        former_names: &'static [&'static str],
        load: impl Fn(Source<'_, '_>) -> Result<StoredTask<G>, SaveError> + Send + Sync + 'static,
    ) {
        let versions = Versions::by(Box::new(move |_, source| Ok(AnyBox::new(load(source)?))));
        self.catalog.add(TypeInfo::new(
            key,
            former_names,
            versions,
            &const { BoxInfo::of::<StoredTask<G>>() },
        ));
    }

    fn add_library(&mut self) {
        let mind = Versions::only(|source| {
            let _game = bridge::enter_game(catalog::<G>);
            saved::restore::<G>(direct::load(catalog::<G>, source)?)
        });
        self.catalog.add(describe("", &[], mind, |mind| mind));
        self.catalog.add(describe("", &[], G::memory_versions(), StoredMemory::<G>));
        self.catalog.add(describe("", &[], G::event_versions(), StoredEvent::<G>));
        self.add_task::<WindingDown<G>>().add_task::<MissingTask>().add_state::<MissingState<G>>();
        crate::add_ready_made(self);
    }
}
