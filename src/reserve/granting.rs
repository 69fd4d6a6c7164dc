//! Deciding who gets what, once every mind's claims have been filed.

use std::cmp::Reverse;
use std::collections::binary_heap::PeekMut;
use std::ops::Bound::{Excluded, Unbounded};

use smallvec::SmallVec;
use xxhash_rust::xxh64::xxh64;

use super::{Filed, Place, Refusal, Reservations, Resource};
use crate::Address;
use crate::mind::{ClaimRule, Standing, Terms, Wanted};
use crate::time::Nanos;

/// How a claim can come by a slot.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Free,
    /// By taking that of this agent.
    From(Address),
}

/// The option that a claim can have, and whose slots it must take for that.
type Offer = (u32, SmallVec<[(Address, Resource); 1]>);

impl Reservations {
    /// Tries each new claim, and each waiting one that a change may have helped, best place first.
    pub(crate) fn grant(&mut self) {
        let (mut arrivals, mut order) =
            (std::mem::take(&mut self.arrivals), std::mem::take(&mut self.order));
        // Claims of one round draw lots, or the same agent would win every tie. The draw follows from saved values
        // alone. One agent's claims have one lot, and stay in the order that they were made.
        let lot = |claim: &Filed| xxh64(&claim.agent.id().to_le_bytes(), self.filed);
        order
            .extend((0..).zip(&arrivals).map(|(at, it)| (Reverse(it.terms.priority), lot(it), at)));
        order.sort_unstable();
        for (.., at) in order.drain(..) {
            self.filed = self.filed.wrapping_add(1);
            let claim = &mut arrivals[at as usize];
            claim.turn = self.filed;
            self.serve_waiters(Some(claim.place()));
            self.try_arrival(claim);
        }
        arrivals.clear();
        (self.arrivals, self.order) = (arrivals, order);
        self.serve_waiters(None);
    }

    fn try_arrival(&mut self, claim: &Filed) {
        // Under contention most are refused at once, and those need never be entered.
        let is_simple = claim.terms.wait == Nanos::ZERO
            && claim.replaces.is_none()
            && !claim.terms.is_meeting();
        if is_simple && self.offer(claim).is_none() {
            let why = if self.is_missing(&claim.terms) { Refusal::Missing } else { Refusal::Full };
            return self.tell(claim, Standing::Refused(why));
        }
        self.enter(claim.clone());
        self.try_claim(claim.place());
    }

    /// Tries those on the agenda and in stirred queues whose places are before `end`, if there is one.
    fn serve_waiters(&mut self, end: Option<Place>) {
        loop {
            while let Some(resource) = self.stirred.pop() {
                self.resources.get_mut(&resource).into_iter().for_each(|it| it.is_stirred = false);
                self.go_through_queue(resource, None);
            }
            let next = self.agenda.peek_mut().filter(|next| end.is_none_or(|end| next.0.0 < end));
            let Some(Reverse((place, queue))) = next.map(PeekMut::pop) else { return };
            self.try_claim(place);
            queue.into_iter().for_each(|resource| self.go_through_queue(resource, Some(place)));
        }
    }

    /// Puts the next waiter on the agenda, unless nothing is left for it. So those further back cost nothing.
    fn go_through_queue(&mut self, resource: Resource, after: Option<Place>) {
        if let Some(slots) = self.resources.get(&resource)
            && let Some(&next) =
                slots.queue.range((after.map_or(Unbounded, Excluded), Unbounded)).next()
            && slots.may_serve(next.priority.0)
        {
            self.agenda.push(Reverse((next, Some(resource))));
        }
    }

    fn try_claim(&mut self, place: Place) {
        let Some(claim) = self.claim(place) else { return };
        let (is_new, replaces) = (claim.is_new, claim.replaces);
        if !is_new && claim.awaited().is_empty() {
            return;
        }
        let is_granted = if claim.terms.is_meeting() {
            self.try_to_meet(place)
        } else {
            self.offer(claim).map(|offer| self.accept(place, offer)).is_some()
        };
        if is_new && !is_granted {
            self.queue_or_refuse(place);
        }
        replaces.into_iter().flatten().for_each(|old| self.close(old, false));
        if is_granted || is_new {
            self.see_to_other_claims(place.agent, is_granted);
        }
    }

    fn offer(&self, claim: &Filed) -> Option<Offer> {
        let wanted = if claim.is_new { &claim.terms.wanted[..] } else { claim.awaited() };
        let mut victims = SmallVec::new();
        if claim.terms.rule == ClaimRule::All && !wanted.is_empty() {
            for wanted in wanted {
                if let Way::From(victim) = self.way_to(wanted, claim.place())? {
                    victims.push((victim, wanted.resource.clone()));
                }
            }
            return Some((0, victims));
        }
        // A free one, however poor, comes before taking another agent's.
        let mut by_force = None;
        for (choice, wanted) in (0..).zip(wanted) {
            match self.way_to(wanted, claim.place()) {
                Some(Way::Free) => return Some((choice, victims)),
                Some(Way::From(victim)) => _ = by_force.get_or_insert((choice, victim, wanted)),
                None => {}
            }
        }
        let (choice, victim, wanted) = by_force?;
        victims.push((victim, wanted.resource.clone()));
        Some((choice, victims))
    }

    fn way_to(&self, wanted: &Wanted, place: Place) -> Option<Way> {
        let (resource, priority) = (&wanted.resource, place.priority.0);
        let Some(slots) = self.resources.get(resource) else {
            return (wanted.capacity? > 0).then_some(Way::Free);
        };
        if slots.taken > 0 && self.has_slot(place.agent, resource) {
            return Some(Way::Free);
        }
        let capacity = slots.capacity.or(wanted.capacity)?;
        let free = capacity.checked_sub(slots.taken.saturating_add(slots.spent))? as usize;
        let ahead = slots.sets.range(..place).filter(|set| set.agent != place.agent);
        if slots.sets.len() < free
            || ahead.filter(|&&set| self.keeps_slot(set, resource)).take(free).count() < free
        {
            return Some(Way::Free);
        }
        let mut weak = slots.holders.iter().take_while(|holder| holder.yields_to(priority));
        let victim = weak.find(|holder| {
            let mut theirs = self.claims_of(holder.agent).iter();
            theirs.all(|it| !it.takes_slot_of(resource) || it.holder().yields_to(priority))
        });
        victim.map(|holder| Way::From(holder.agent))
    }

    /// Whether a claim for a set keeps a free slot of `resource` from those behind it. Without that it would starve
    /// wherever its resources are never all free at once.
    ///
    /// It does not while an agent in its way waits for a slot too, since that may be this very one. Nor does it while
    /// something that it wants has no slot that could come free.
    fn keeps_slot(&self, set: Place, resource: &Resource) -> bool {
        let may_come_free = |wanted: &Wanted| {
            let Some(slots) = self.resources.get(&wanted.resource) else { return false };
            slots.capacity.or(wanted.capacity).is_some_and(|capacity| slots.spent < capacity)
                && !slots
                    .holders
                    .iter()
                    .any(|it| it.agent != set.agent && self.is_waiting(it.agent))
        };
        !self.has_slot(set.agent, resource)
            && self.claim(set).is_some_and(|claim| claim.terms.wanted.iter().all(may_come_free))
    }

    /// An agent can wait for a role or a partner for as long as it lives, and get on with its work meanwhile.
    fn is_waiting(&self, agent: Address) -> bool {
        self.claims_of(agent).iter().any(|it| {
            !it.is_new
                && it.standing == Standing::Waiting
                && matches!(it.terms.rule, ClaimRule::Any | ClaimRule::All)
        })
    }

    /// For when the sets that wait for `resource` may no longer keep their other slots.
    pub(super) fn stir_sets_of(&mut self, resource: &Resource) {
        let sets = self.resources.get(resource).into_iter().flat_map(|it| &it.sets);
        let kept = sets.filter_map(|&set| self.claim(set)).flat_map(|set| &set.terms.wanted);
        Vec::from_iter(kept.cloned()).iter().for_each(|wanted| self.stir(&wanted.resource));
    }

    fn accept(&mut self, place: Place, (choice, victims): Offer) {
        for (victim, resource) in victims {
            while let Some(lost) =
                self.claims_of(victim).iter().find(|it| it.takes_slot_of(&resource))
            {
                self.refuse(lost.place(), Refusal::TakenBy(place.agent));
            }
        }
        self.set_standing(place, Standing::Held(choice));
    }

    /// Changes a claim, and tells its holder.
    pub(super) fn set_standing(&mut self, place: Place, standing: Standing) {
        let Some(claim) = self.withdraw(place) else { return };
        // A mind takes a claim to be waiting, unless it has replaced one that held something.
        if standing != Standing::Waiting || claim.replaces.is_some() {
            self.tell(&claim, standing);
        }
        self.enter(Filed { standing, is_new: false, replaces: None, ..claim });
    }

    fn is_missing(&self, terms: &Terms) -> bool {
        let mut missing = terms.wanted.iter().map(|wanted| self.capacity_for(wanted).is_none());
        terms.wanted.is_empty()
            || match terms.rule {
                ClaimRule::All => missing.any(|it| it),
                ClaimRule::Any | ClaimRule::Role => missing.all(|it| it),
                ClaimRule::Meeting { .. } => false,
            }
    }

    fn queue_or_refuse(&mut self, place: Place) {
        let Some(Filed { terms, .. }) = self.claim(place) else { return };
        if self.is_missing(terms) {
            self.refuse(place, Refusal::Missing);
        } else if terms.wait == Nanos::ZERO {
            self.refuse(place, Refusal::Full);
        } else {
            self.set_standing(place, Standing::Waiting);
        }
    }

    /// For an agent that has just been granted something, or has begun to wait.
    fn see_to_other_claims(&mut self, agent: Address, is_granted: bool) {
        let Some(claims) = self.agents.get(&agent) else { return };
        if is_granted {
            // They may want what it now holds.
            let waiting = claims.iter().filter(|claim| !claim.awaited().is_empty());
            self.agenda.extend(waiting.map(|claim| Reverse((claim.place(), None))));
        }
        if claims.len() > 1 && self.is_waiting(agent) {
            let held = Vec::from_iter(claims.iter().flat_map(Filed::held).cloned());
            held.iter().for_each(|held| self.stir_sets_of(&held.resource));
        }
    }
}
