//! Pairing two agents who have asked to meet, and keeping each told of the other.

use std::cmp::Reverse;

use super::{Filed, Place, Refusal, Reservations};
use crate::Address;
use crate::mind::{ClaimRule, Standing};

impl Filed {
    fn would_meet(&self, other: &Self) -> bool {
        let ClaimRule::Meeting { with } = self.terms.rule else { return false };
        self.standing == Standing::Waiting
            && !self.is_suspended
            && self.agent != other.agent
            && with.is_none_or(|with| with == other.agent)
            && self.terms.wanted == other.terms.wanted
    }
}

impl Reservations {
    /// Says whether it has found a partner. The one who has waited leads.
    pub(super) fn try_to_meet(&mut self, place: Place) -> bool {
        let Some(other) = self.claim(place).and_then(|claim| self.find_partner(claim)) else {
            return false;
        };
        for (own, partner) in [(other, place), (place, other)] {
            let claims = self.agents.get_mut(&own.agent).into_iter().flatten();
            claims.filter(|it| it.turn == own.turn).for_each(|it| it.partner = partner.turn);
            let leads = own.turn < partner.turn;
            self.set_standing(
                own,
                Standing::Met { partner: partner.agent, leads, is_paused: false },
            );
        }
        true
    }

    fn find_partner(&self, claim: &Filed) -> Option<Place> {
        let suits =
            |other: &&Filed| !other.is_new && claim.would_meet(other) && other.would_meet(claim);
        let found = match claim.terms.rule {
            ClaimRule::Meeting { with: Some(with) } => self.claims_of(with).iter().find(suits),
            _ => {
                let queue = &self.resources.get(&claim.terms.wanted.first()?.resource)?.queue;
                queue.iter().filter_map(|&place| self.claim(place)).find(suits)
            }
        };
        found.map(Filed::place)
    }

    fn partner_of(&self, claim: &Filed) -> Option<(Place, Address, bool)> {
        let Standing::Met { partner, leads, .. } = claim.standing else { return None };
        let theirs = self.claims_of(partner).iter().find(|it| it.turn == claim.partner)?;
        Some((theirs.place(), claim.agent, !leads))
    }

    /// For a meeting's claim whose holder has been suspended or has resumed.
    pub(super) fn follow_suspension(&mut self, place: Place) {
        let Some(claim) = self.claim(place) else { return };
        let is_paused = claim.is_suspended;
        match self.partner_of(claim) {
            Some((theirs, partner, leads)) => {
                self.set_standing(theirs, Standing::Met { partner, leads, is_paused });
            }
            None => self.agenda.push(Reverse((place, None))),
        }
    }

    /// Tells the partner of a claim that has been withdrawn, if it had one.
    pub(super) fn end_meeting(&mut self, claim: &Filed, why: Refusal) {
        if let Some((theirs, ..)) = self.partner_of(claim) {
            self.refuse(theirs, why);
        }
    }
}
