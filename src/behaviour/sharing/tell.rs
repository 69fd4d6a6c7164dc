//! Mailing the agent's squad, as a step.

use super::ReservingGame;
use crate::behaviour::parts::wired_struct;
use crate::mind::{AnyGame, StoredEvent, catalog};
use crate::save::{Versions, Wired, serde_as_wire, wire_versions};
use crate::{Game, RegisteredTask, Status, Task, TaskContext};

wired_struct! {
    /// Mails an event to the agent's [squad](TaskContext::squad), if it has one, and is done.
    pub struct TellSquad {
        event: StoredEvent<G>,
    }
}
serde_as_wire!(TellSquad<G: Game>, <TellSquad<AnyGame> as Wired>::Wire<'_>, catalog::<G>);

impl<G: Game> TellSquad<G> {
    /// Mails `event`.
    pub fn new(event: G::Event) -> Self {
        Self { event: StoredEvent(event) }
    }
}

impl<G: Game> Task<G> for TellSquad<G> {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        cx.squad().into_iter().for_each(|squad| cx.mail(squad, self.event.0.clone()));
        Status::Done
    }
}

impl<G: ReservingGame> RegisteredTask<G> for TellSquad<G> {
    const NAME: &'static str = "npc_mind::TellSquad";

    fn versions() -> Versions<Self> {
        wire_versions!(<TellSquad<AnyGame> as Wired>::Wire<'static>, catalog::<G>)
    }
}
