//! Bringing the copy of each agent's claims up to date with its mind.
//!
//! The two lists are compared whole, and no messages are counted. So nothing leaks if a mind is replaced, restored
//! alone or dropped.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Refusal, Reservations, Verdict};
use crate::Address;
use crate::mind::{Claims, OpenClaim, Standing, Terms};
use crate::names::nearest;
use crate::time::Nanos;

/// A claim that waits or is granted. These names are part of the save format.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Filed {
    pub(super) agent: Address,
    /// Among its agent's claims.
    pub(super) number: u64,
    /// Among all claims. No other has it.
    pub(super) turn: u64,
    pub(super) terms: Terms,
    pub(super) standing: Standing,
    pub(super) is_in_use: bool,
    pub(super) is_suspended: bool,
    /// For a meeting: the turn of the partner's claim.
    pub(super) partner: u64,
    /// It has not been tried, and so stands in no queue.
    #[serde(skip)]
    pub(super) is_new: bool,
    /// If it replaces a claim: that one, unless it is lost already. It keeps its slots until this has been tried.
    #[serde(skip)]
    pub(super) replaces: Option<Option<Place>>,
}

/// Claims are served in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub(super) priority: Reverse<i32>,
    pub(super) turn: u64,
    pub(super) agent: Address,
}

impl Filed {
    pub(super) fn place(&self) -> Place {
        Place { priority: Reverse(self.terms.priority), turn: self.turn, agent: self.agent }
    }

    fn is(&self, claim: &OpenClaim) -> bool {
        claim.number == self.number && claim.standing.is_live() && claim.terms == self.terms
    }
}

impl Reservations {
    pub(super) fn claims_of(&self, agent: Address) -> &[Filed] {
        self.agents.get(&agent).map_or(&[], |claims| claims)
    }

    pub(super) fn claim(&self, place: Place) -> Option<&Filed> {
        self.claims_of(place.agent).iter().find(|claim| claim.turn == place.turn)
    }

    /// One that is missing among others of its kind has been destroyed. With none, the name is probably wrong.
    #[cold]
    fn warn_of_unknown_kinds(&mut self, claim: &Filed) {
        for kind in claim
            .terms
            .wanted
            .iter()
            .filter(|it| it.capacity.is_none())
            .map(|it| it.resource.kind())
        {
            let added = || {
                self.resources
                    .iter()
                    .filter(|(_, it)| it.capacity.is_some())
                    .map(|(it, _)| it.kind())
            };
            if !self.missed.contains(kind)
                && self.missed.insert(kind.to_owned())
                && added().all(|it| it != kind)
            {
                log::warn!(
                    "agent {}: its claim is refused, because the game has added no `{kind}`{}. Add one to the \
                     `Reservations`, or give the claim a `capacity`",
                    claim.agent,
                    nearest(kind, BTreeSet::from_iter(added())),
                );
            }
        }
    }

    pub(super) fn tell(&mut self, claim: &Filed, standing: Standing) {
        if standing == Standing::Refused(Refusal::Missing) {
            self.warn_of_unknown_kinds(claim);
        }
        self.verdicts.push(Verdict { agent: claim.agent, number: claim.number, standing });
    }

    /// Takes up what has changed in an agent's claims. Every verdict must have reached it first, and
    /// [`grant`](Self::grant) must follow before any other call for the same agent.
    pub(crate) fn file(&mut self, agent: Address, claims: Option<&Claims>) {
        let (open, done) = claims.map_or((&[][..], &[][..]), |it| (&it.open[..], &it.done[..]));
        let is_replaced_by = |filed: &Filed, claim: &OpenClaim| {
            claim.standing == Standing::Waiting
                && claim.replaces.as_ref().is_some_and(|(number, _)| *number == filed.number)
        };
        let mut position = self.claims_of(agent).len();
        while position > 0 {
            position -= 1;
            let Some(filed) = self.claims_of(agent).get(position) else { continue };
            match open.iter().find(|claim| filed.is(claim)) {
                Some(claim) => self.follow(filed.place(), claim),
                None if open.iter().any(|claim| is_replaced_by(filed, claim)) => {}
                None => self.close(filed.place(), done.contains(&filed.number)),
            }
        }
        for claim in open.iter().filter(|claim| claim.standing.is_live()) {
            let filed = self.claims_of(agent);
            if filed.iter().any(|filed| filed.is(claim)) {
                continue;
            }
            if claim.standing != Standing::Waiting {
                let standing = Standing::Refused(Refusal::Left);
                self.verdicts.push(Verdict { agent, number: claim.number, standing });
                continue;
            }
            let new = Filed {
                agent,
                number: claim.number,
                turn: 0,
                terms: claim.terms.clone(),
                standing: Standing::Waiting,
                is_in_use: claim.is_in_use,
                is_suspended: claim.is_suspended,
                partner: 0,
                is_new: true,
                replaces: claim.replaces.as_ref().map(|_| {
                    filed.iter().find(|filed| is_replaced_by(filed, claim)).map(Filed::place)
                }),
            };
            self.arrivals.push(new);
        }
    }

    /// For a claim that both lists have.
    fn follow(&mut self, place: Place, claim: &OpenClaim) {
        let Some(filed) = self.claim(place) else { return };
        let (standing, was_suspended) = (filed.standing, filed.is_suspended);
        if (filed.is_in_use, was_suspended) != (claim.is_in_use, claim.is_suspended)
            && let Some(filed) = self.withdraw(place)
        {
            self.enter(Filed {
                is_in_use: claim.is_in_use,
                is_suspended: claim.is_suspended,
                ..filed
            });
            if claim.terms.is_meeting() && was_suspended != claim.is_suspended {
                self.follow_suspension(place);
            }
        }
        // Only a mind that was put back to an earlier time can differ, or one that the partner has just paused.
        if standing != claim.standing {
            self.verdicts.push(Verdict { agent: place.agent, number: claim.number, standing });
        }
    }

    /// Drops a claim that its holder has let go.
    pub(super) fn close(&mut self, place: Place, is_done: bool) {
        let Some(claim) = self.withdraw(place) else { return };
        if claim.terms.is_meeting() {
            self.end_meeting(
                &claim,
                if is_done { Refusal::PartnerDone } else { Refusal::PartnerLeft },
            );
        } else if is_done && claim.terms.once > Nanos::ZERO {
            self.spend(&claim);
        }
    }

    /// Drops a claim, and tells its holder why.
    pub(super) fn refuse(&mut self, place: Place, why: Refusal) {
        let Some(claim) = self.withdraw(place) else { return };
        self.tell(&claim, Standing::Refused(why));
        self.end_meeting(&claim, why);
    }

    /// Drops all the claims of an agent that has gone. `claims` are its own, if they are at hand.
    pub(crate) fn dismiss(&mut self, agent: Address, claims: Option<&Claims>) {
        while let Some(filed) = self.claims_of(agent).last() {
            let is_done = claims.is_some_and(|claims| claims.done.contains(&filed.number));
            self.close(filed.place(), is_done);
        }
    }
}
