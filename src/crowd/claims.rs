//! Settling the claims of a crowd's agents, and their squads.

use super::{Crowd, CrowdError, Group};
use crate::reserve::Reservations;
use crate::{Address, Game};

/// Reservations and squads: see [`reserve`](crate::reserve).
impl<G: Game, B> Crowd<G, B> {
    /// The resources that its agents share, with who holds each.
    pub fn reservations(&self) -> &Reservations {
        &self.reservations
    }

    /// The same, to add and remove resources. Agents hear of a change before they next think. Each update settles
    /// their claims, so never call [`settle`](Reservations::settle) on this.
    pub fn reservations_mut(&mut self) -> &mut Reservations {
        &mut self.reservations
    }

    /// Puts an agent in a group, and makes that its [squad](crate::Mind::set_squad) in place of any other. It stays
    /// in its other groups. To [`leave`](Self::leave) the group is to leave the squad.
    ///
    /// It fails if there is no such agent.
    pub fn join_squad(&mut self, id: Address, group: Group) -> Result<(), CrowdError> {
        self.join(id, group)?;
        self.mind_mut(id).into_iter().for_each(|mut mind| mind.set_squad(Some(group.into())));
        Ok(())
    }

    pub(super) fn leave_squad(&mut self, id: Address, group: Group) {
        if self.mind(id).is_some_and(|mind| mind.squad() == Some(group.into())) {
            self.mind_mut(id).into_iter().for_each(|mut mind| mind.set_squad(None));
        }
    }

    /// Has the next settlement look at an agent whose mind may have been changed in any way, or replaced.
    pub(super) fn note_claims(&mut self, id: Address) {
        if self.reservations.knows(id) || self.mind(id).is_some_and(|it| it.may_have_claim_news()) {
            self.claiming.push(id);
        }
    }

    /// Releases all that an agent holds, as it leaves or is set aside.
    pub(super) fn dismiss_claims(&mut self, id: Address) {
        if self.reservations.knows(id) || self.mind(id).is_some_and(|it| it.claims().is_some()) {
            self.blocks.change(id, self.now, |member| {
                member.pace.catch_up(&mut member.mind, self.now);
                self.reservations.dismiss(id, member.mind.claims());
                member.mind.lose_claims(false);
                member.mind.mark_claims_seen();
            });
        }
    }

    #[inline]
    pub(super) fn settle_claims(&mut self) {
        let mut has_work = !self.claiming.is_empty() || self.reservations.has_work();
        while has_work {
            self.settle_some_claims();
            // A verdict that has come too late is handed back.
            has_work = !self.claiming.is_empty();
        }
    }

    #[inline(never)]
    fn settle_some_claims(&mut self) {
        self.answer_claims();
        put_in_order(&mut self.claiming);
        for id in self.claiming.drain(..) {
            if let Some(member) = self.blocks.get_mut(id) {
                self.reservations.file(id, member.mind.claims());
                member.mind.mark_claims_seen();
            }
        }
        self.reservations.grant();
        self.answer_claims();
    }

    fn answer_claims(&mut self) {
        for verdict in self.reservations.take_verdicts() {
            self.blocks.change(verdict.agent, self.now, |member| {
                member.pace.catch_up(&mut member.mind, self.now);
                member.mind.answer_claim(verdict.number, verdict.standing);
                self.claiming.extend(member.mind.may_have_claim_news().then_some(verdict.agent));
            });
        }
    }
}

/// By slot, in which order an update has listed most of them already.
fn put_in_order(agents: &mut Vec<Address>) {
    agents.sort_unstable_by_key(|agent| agent.id().rotate_left(32));
    agents.dedup();
}
