//! The host's side of a mind's claims: what it holds, its squad, and taking the answers of a settlement.

use crate::mind::store::claims::{Claims, Standing};
use crate::mind::{Address, Game, Mind, Resource};

/// Reservations: see [`reserve`](crate::reserve).
impl<G: Game> Mind<G> {
    /// What its tasks and states hold, in the order that they asked.
    pub fn reserved(&self) -> impl Iterator<Item = &Resource> {
        self.claims().into_iter().flat_map(Claims::held)
    }

    /// Its squad, if it has one.
    pub fn squad(&self) -> Option<Address> {
        self.claims()?.squad
    }

    /// Says with whom it shares [`Roles`](crate::behaviour::Roles): the agents that have the same `squad`. It gives
    /// up any role in its last one. In a crowd, use [`Crowd::join_squad`](crate::Crowd::join_squad).
    pub fn set_squad(&mut self, squad: Option<Address>) {
        if squad != self.squad() {
            self.backlog.claims_mut().set_squad(squad);
            self.lose_claims(true);
        }
    }

    pub(crate) fn claims(&self) -> Option<&Claims> {
        self.backlog.ledger().claims()
    }

    /// Whether its claims may have changed since [`mark_claims_seen`](Self::mark_claims_seen).
    #[inline]
    pub(crate) fn may_have_claim_news(&self) -> bool {
        self.backlog.may_have_claim_news()
    }

    pub(crate) fn mark_claims_seen(&mut self) {
        if self.may_have_claim_news() {
            self.backlog.claims_mut().mark_seen();
        }
    }

    /// Takes the answer to the claim `number`, and wakes its holder.
    pub(crate) fn answer_claim(&mut self, number: u64, standing: Standing) {
        let holder = self.backlog.claims_mut().answer(number, standing, self.clock);
        if let Some(holder) = holder {
            self.wake(holder, self.clock);
        }
    }

    /// Refuses every claim, or with `only_roles` those for a role, because the agent has left.
    pub(crate) fn lose_claims(&mut self, only_roles: bool) {
        while self.claims().is_some()
            && let Some(holder) = { self.backlog.claims_mut().lose_one(only_roles) }
        {
            self.wake(holder, self.clock);
        }
    }
}
