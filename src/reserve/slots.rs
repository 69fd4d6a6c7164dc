//! One resource's slots and queue, and keeping them in step with the claims.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Filed, Place, Reservations, Resource};
use crate::Address;
use crate::mind::{ClaimRule, Standing, Wanted};
use crate::time::Nanos;

#[derive(Clone, Default)]
pub(super) struct Slots {
    /// It is `None` unless the game has added the resource.
    pub(super) capacity: Option<u32>,
    /// How many agents hold it. An agent takes one slot, however many of its claims hold that.
    pub(super) taken: u32,
    pub(super) spent: u32,
    /// The weakest first.
    pub(super) holders: BTreeSet<Holder>,
    pub(super) queue: BTreeSet<Place>,
    /// Those in the queue that want other resources too.
    pub(super) sets: BTreeSet<Place>,
    /// No claim in the queue gives a higher capacity.
    most_claimed: u32,
    pub(super) is_stirred: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Holder {
    pub(super) is_in_use: bool,
    pub(super) priority: i32,
    turn: Reverse<u64>,
    pub(super) agent: Address,
}

impl Holder {
    pub(super) fn place(&self) -> Place {
        Place { priority: Reverse(self.priority), turn: self.turn.0, agent: self.agent }
    }

    pub(super) fn yields_to(&self, priority: i32) -> bool {
        !self.is_in_use && self.priority < priority
    }
}

impl Slots {
    /// Whether a waiter of this priority, or of a lower one, may be able to get a slot.
    pub(super) fn may_serve(&self, priority: i32) -> bool {
        self.taken.saturating_add(self.spent) < self.capacity.unwrap_or(self.most_claimed)
            || self.holders.first().is_some_and(|weakest| weakest.yields_to(priority))
    }
}

impl Filed {
    pub(super) fn holder(&self) -> Holder {
        let Place { priority: Reverse(priority), turn, agent } = self.place();
        let is_in_use = self.is_in_use || self.terms.is_meeting();
        Holder { is_in_use, priority, turn: Reverse(turn), agent }
    }

    pub(super) fn held(&self) -> &[Wanted] {
        match self.standing {
            Standing::Held(choice) => self.terms.granted(choice),
            Standing::Met { .. } => self.terms.granted(0),
            _ => &[],
        }
    }

    /// The resources in whose queues it stands.
    pub(super) fn awaited(&self) -> &[Wanted] {
        match self.standing {
            _ if self.is_new => &[],
            Standing::Waiting => &self.terms.wanted,
            Standing::Held(choice) if self.terms.rule == ClaimRule::Role => {
                self.terms.wanted.get(..choice as usize).unwrap_or_default()
            }
            _ => &[],
        }
    }

    pub(super) fn takes_slot_of(&self, resource: &Resource) -> bool {
        !self.terms.is_meeting() && self.held().iter().any(|held| held.resource == *resource)
    }

    fn is_set(&self) -> bool {
        self.terms.rule == ClaimRule::All && self.terms.wanted.len() > 1
    }
}

impl Reservations {
    /// It is `None` if the resource is missing.
    pub(super) fn capacity_for(&self, wanted: &Wanted) -> Option<u32> {
        self.resources.get(&wanted.resource).and_then(|slots| slots.capacity).or(wanted.capacity)
    }

    pub(super) fn has_slot(&self, agent: Address, resource: &Resource) -> bool {
        self.claims_of(agent).iter().any(|claim| claim.takes_slot_of(resource))
    }

    /// Files a claim, as a holder of what it holds and in the queues of what it waits for.
    pub(super) fn enter(&mut self, claim: Filed) {
        for Wanted { resource, .. } in claim.held() {
            let takes_slot = !claim.terms.is_meeting() && !self.has_slot(claim.agent, resource);
            let slots = self.resources.entry(resource.clone()).or_default();
            slots.taken += u32::from(slots.holders.insert(claim.holder()) && takes_slot);
        }
        for Wanted { resource, capacity } in claim.awaited() {
            let slots = self.resources.entry(resource.clone()).or_default();
            slots.most_claimed = slots.most_claimed.max(capacity.unwrap_or(0));
            slots.queue.insert(claim.place());
            slots.sets.extend(claim.is_set().then(|| claim.place()));
        }
        let claims = self.agents.entry(claim.agent).or_default();
        claims.insert(claims.partition_point(|other| other.turn < claim.turn), claim);
    }

    /// Undoes [`enter`](Self::enter).
    pub(super) fn withdraw(&mut self, place: Place) -> Option<Filed> {
        let claims = self.agents.get_mut(&place.agent)?;
        let claim = claims.remove(claims.iter().position(|claim| claim.turn == place.turn)?);
        let has_others = !claims.is_empty();
        if !has_others {
            self.agents.remove(&place.agent);
        }
        for Wanted { resource, .. } in claim.held() {
            let frees_slot =
                !(claim.terms.is_meeting() || has_others && self.has_slot(claim.agent, resource));
            if let Some(slots) = self.resources.get_mut(resource) {
                slots.taken -= u32::from(slots.holders.remove(&claim.holder()) && frees_slot);
            }
            self.stir(resource);
        }
        for Wanted { resource, .. } in claim.awaited() {
            let Some(slots) = self.resources.get_mut(resource) else { continue };
            slots.queue.remove(&place);
            // A set keeps free slots from those behind it. Any other claim holds nobody up.
            if slots.sets.remove(&place) || slots.queue.is_empty() {
                self.stir(resource);
            }
        }
        Some(claim)
    }

    /// Has the next settlement go through a resource's queue. One that nothing refers to any more is forgotten.
    pub(super) fn stir(&mut self, resource: &Resource) {
        let Some(slots) = self.resources.get_mut(resource) else { return };
        if !slots.queue.is_empty() {
            if !std::mem::replace(&mut slots.is_stirred, true) {
                self.stirred.push(resource.clone());
            }
        } else if slots.capacity.is_none() && slots.holders.is_empty() && slots.spent == 0 {
            self.resources.remove(resource);
        }
    }

    /// Keeps the slots of a claim that has been withdrawn from being handed out again for its time.
    pub(super) fn spend(&mut self, claim: &Filed) {
        for Wanted { resource, .. } in claim.held() {
            self.add_spent(self.clock + claim.terms.once, claim.turn, resource.clone());
            self.stir_sets_of(resource);
        }
    }

    pub(super) fn add_spent(&mut self, until: Nanos, turn: u64, resource: Resource) {
        let is_new = self.spent.insert((until, turn, resource.clone()));
        self.resources.entry(resource).or_default().spent += u32::from(is_new);
    }

    pub(super) fn free_spent(&mut self, resource: &Resource) {
        self.resources.get_mut(resource).into_iter().for_each(|slots| slots.spent -= 1);
        self.stir(resource);
    }

    pub(crate) fn pass(&mut self, dt: Nanos) {
        if !self.spent.is_empty() {
            self.clock = self.clock + dt;
        }
        while self
            .spent
            .first()
            .is_some_and(|&(until, ..)| until <= self.clock && until < Nanos::NEVER)
            && let Some((.., resource)) = self.spent.pop_first()
        {
            self.free_spent(&resource);
        }
    }
}
