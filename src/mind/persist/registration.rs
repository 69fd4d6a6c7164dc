//! What registering a task or a state means.

use super::records::{StoredEvent, StoredMemory};
use super::saved::SavedMind;
use super::stand_ins::{MissingState, MissingTask};
use crate::mind::{BoxedState, Game, Mind, State, StoredTask, Task};
use crate::registry::{Registry, RegistryError};
use crate::save::{UnknownName, Versions};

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

    /// A name in this value that the game does not have, for a restore to refuse or report.
    #[doc(hidden)]
    fn unknown_name(&self) -> Option<UnknownName> {
        None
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

    /// What views and logs call this value. A data state has a name of its own.
    #[doc(hidden)]
    #[inline]
    fn shown_name(&self) -> &'static str {
        Self::NAME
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
        self.catalog::<Versions<StoredTask<G>>>().names()
    }

    /// Each name that a task had once, with its name today.
    #[cfg(feature = "data")]
    pub(crate) fn task_renames(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.catalog::<Versions<StoredTask<G>>>().renames()
    }

    /// The names of the registered states, sorted. The library's start with `npc_mind::`.
    pub fn state_names(&self) -> impl Iterator<Item = &'static str> {
        self.catalog::<Versions<BoxedState<G>>>().names()
    }

    /// Adds a task, from [`Game::register`].
    #[track_caller]
    pub fn add_task<T: RegisteredTask<G>>(&mut self) -> &mut Self {
        self.add_record::<T, _>(T::NAME, T::FORMER_NAMES, T::versions().map(StoredTask::new))
    }

    /// Adds a state, from [`Game::register`].
    #[track_caller]
    pub fn add_state<S: RegisteredState<G>>(&mut self) -> &mut Self {
        self.add_record::<S, _>(S::NAME, S::FORMER_NAMES, S::versions().map(BoxedState::new))
    }

    fn add_library(&mut self) {
        let mind = Versions::<SavedMind<G>>::new(1).try_map(SavedMind::into_mind);
        self.add_record::<Mind<G>, _>("", &[], mind)
            .add_record::<G::Memory, _>("", &[], G::memory_versions().map(StoredMemory::<G>))
            .add_record::<G::Event, _>("", &[], G::event_versions().map(StoredEvent::<G>))
            .add_task::<MissingTask>()
            .add_state::<MissingState<G>>();
        crate::add_ready_made(self);
    }
}
