//! The planner. Its public face is [`plan`](crate::plan).

mod definition;
mod facts;
mod problem;
mod progress;
mod saved;
mod search;
mod task;

pub use definition::{Action, Goal, PlannerError};
pub use facts::Need;
pub use progress::NoPlan;
pub use task::Planner;
pub(crate) use task::{share_definition, take_definition};

use crate::{Game, Registry};

/// A game that can run a [`Planner`]. [`register_planner!`](crate::register_planner) implements it.
///
/// Implement it only through that macro, which also registers types. It may gain items.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has not registered the planner",
    note = "add a line like this beside your game: `register_planner!(MyGame);`"
)]
pub trait PlanningGame: Game {}

/// Registers the [`Planner`](crate::plan::Planner) with a game: `register_planner!(Castle)`. Other games do not
/// compile it.
#[macro_export]
macro_rules! register_planner {
    ($game:ty $(,)?) => {
        #[allow(non_local_definitions)]
        impl $crate::plan::PlanningGame for $game {}
        $crate::__submit!($game, |registry| registry.add_planner());
    };
}

impl<G: PlanningGame> Registry<G> {
    /// Does the registering part of [`register_planner!`](crate::register_planner), from [`Game::register`].
    pub fn add_planner(&mut self) -> &mut Self {
        self.as_library(|registry| _ = registry.add_task::<Planner<G>>())
    }
}
