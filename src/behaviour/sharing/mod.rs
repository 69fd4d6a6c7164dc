//! Reservations, roles and meetings as steps of a tree.

mod meet;
mod reserve;
mod roles;
mod tell;

pub use meet::{Leads, Meet};
pub use reserve::{Holds, Reserve, StartUsing};
pub use roles::Roles;
pub use tell::TellSquad;

use crate::{Game, Registry};

/// What data files call the other side of a `Meet`.
pub(crate) const PARTNER: &str = "partner";

/// A game whose trees and data files can use [`Reserve`], [`Roles`] and [`Meet`].
/// [`register_reservations!`](crate::register_reservations) implements it.
///
/// Implement it only through that macro, which also registers types. It may gain items.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has not registered the ready-made tasks for reservations",
    note = "add a line like this beside your game: `register_reservations!(MyGame);`"
)]
pub trait ReservingGame: Game {}

/// Registers `Reserve`, `StartUsing`, `Holds`, `Roles`, `TellSquad`, `Meet` and `Leads` with a game:
/// `register_reservations!(Castle)`. Other games do not compile them. A task of your own needs none of this to call
/// [`reserve`](crate::TaskContext::reserve).
#[macro_export]
macro_rules! register_reservations {
    ($game:ty $(,)?) => {
        #[allow(non_local_definitions)]
        impl $crate::behaviour::ReservingGame for $game {}
        $crate::__submit!($game, |registry| registry.add_reservations());
    };
}

impl<G: ReservingGame> Registry<G> {
    /// Does the registering part of [`register_reservations!`](crate::register_reservations), from [`Game::register`].
    pub fn add_reservations(&mut self) -> &mut Self {
        self.as_library(|registry| {
            registry.add_task::<Reserve<G>>().add_task::<StartUsing>().add_condition::<Holds>();
            registry.add_task::<Roles<G>>().add_task::<Meet<G>>().add_condition::<Leads>();
            registry.add_task::<TellSquad<G>>();
        })
    }
}
