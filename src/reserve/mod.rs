//! Reservations: beds, workbenches, items, cover spots, attack tokens and roles, each shared without conflict.
//!
//! A task or a state [claims](crate::TaskContext::reserve) a [`Resource`], and the claims of all agents are
//! settled after their thinks. A [`Crowd`](crate::Crowd) does that by itself. For bare minds, keep a
//! [`Reservations`].
//!
//! ```
//! use npc_mind::reserve::Resource;
//! use npc_mind::{Crowd, prelude::*};
//! # use serde::{Deserialize, Serialize};
//! # use std::time::Duration;
//! # struct Inn;
//! # impl Game for Inn { type Owner<'a> = u32; type Memory = (); type Event = (); }
//! # #[derive(Clone, Serialize, Deserialize)]
//! # struct Tired;
//! # register_state!(Inn, Tired);
//! # impl State<Inn> for Tired {
//! #     fn init(&mut self, cx: &mut StateContext<Inn>) { cx.queue_task(Subsystem::ACTION, Sleep); }
//! # }
//!
//! #[derive(Clone, Serialize, Deserialize)]
//! struct Sleep;
//! register_task!(Inn, Sleep);
//!
//! impl Task<Inn> for Sleep {
//!     fn init(&mut self, cx: &mut TaskContext<Inn>) {
//!         cx.reserve(Resource::new("bed", 7));
//!     }
//!
//!     // This runs only while the task holds the bed.
//!     fn perform(&mut self, cx: &mut TaskContext<Inn>) -> Status {
//!         *cx.owner += 1;
//!         Status::Running
//!     }
//! }
//!
//! let mut crowd = Crowd::<Inn, u32>::new();
//! crowd.reservations_mut().add(Resource::new("bed", 7), 1);
//! let guests = [1, 2].map(|seed| crowd.spawn(Mind::new(Tired, seed), 0));
//! for _ in 0..5 {
//!     crowd.update(Duration::from_millis(16), |thinker, rest, _| thinker.think(rest));
//! }
//! assert_eq!(guests.iter().filter(|&&guest| crowd.body(guest) != Some(&0)).count(), 1);
//! ```

mod bare;
mod filing;
mod granting;
mod meetings;
mod saved;
mod slots;

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::fmt;

pub use bare::SharedAddress;
use filing::{Filed, Place};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use slots::Slots;
use smallvec::SmallVec;

use crate::Address;
pub use crate::mind::{Claim, Refusal, Reservation, Resource};
use crate::mind::{ClaimRule, Standing};
use crate::time::Nanos;

/// The resources of one world, with who holds and who waits for each.
///
/// It is a serde value. Save it together with the minds that it serves.
// No result follows from the order of either map.
#[derive(Clone, Default)]
pub struct Reservations {
    /// Each resource that has been added, is held or is waited for.
    resources: FxHashMap<Resource, Slots>,
    /// Each agent's claims that wait or are granted, oldest first.
    agents: FxHashMap<Address, SmallVec<[Filed; 1]>>,
    /// How many claims have been filed. The count gives each its place in the queue.
    filed: u64,
    /// It runs only while a slot is spent.
    clock: Nanos,
    /// The slots that were claimed [once](Claim::once_in): when each is free again, and its claim's place.
    spent: BTreeSet<(Nanos, u64, Resource)>,
    /// The resources whose waiters may now be served.
    stirred: Vec<Resource>,
    /// Answers that have yet to reach their minds.
    verdicts: Vec<Verdict>,
    /// The kinds that a claim has found missing. It is not saved, since it only keeps a warning from repeating.
    missed: BTreeSet<String>,
    // The rest are empty between settlements, and keep their room.
    arrivals: Vec<Filed>,
    /// The priority, the lot and the position of each of those.
    order: Vec<(Reverse<i32>, u64, u32)>,
    /// The claims to try, each with the resource whose queue has led to it.
    agenda: BinaryHeap<Reverse<(Place, Option<Resource>)>>,
}

/// These names are part of the save format.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Verdict {
    pub(crate) agent: Address,
    pub(crate) number: u64,
    pub(crate) standing: Standing,
}

impl Reservations {
    /// One with no resources.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a resource that `capacity` agents can hold at once, or changes its capacity. If it has too many
    /// holders for that, those of the lowest priority lose it, and those that use it last of all.
    pub fn add(&mut self, resource: impl Into<Resource>, capacity: u32) {
        let resource = resource.into();
        self.resources.entry(resource.clone()).or_default().capacity = Some(capacity);
        while let slots = &self.resources[&resource]
            && slots.taken > capacity
            && let Some(weakest) = slots.holders.first()
        {
            self.refuse(weakest.place(), Refusal::Destroyed);
        }
        self.stir(&resource);
        if self.resources[&resource].spent >= capacity {
            self.stir_sets_of(&resource);
        }
    }

    /// Destroys a resource. Its holders lose it, and those who wait for it and have no other choice are refused.
    pub fn remove(&mut self, resource: impl Into<Resource>) {
        let resource = resource.into();
        let Some(slots) = self.resources.get_mut(&resource) else { return };
        slots.capacity = None;
        let (holders, waiters) = (slots.holders.clone(), slots.queue.clone());
        if std::mem::take(&mut slots.spent) > 0 {
            self.spent.retain(|(.., spent)| *spent != resource);
        }
        holders.iter().for_each(|holder| self.refuse(holder.place(), Refusal::Destroyed));
        for place in waiters {
            let Some(Filed { terms, standing, .. }) = self.claim(place) else { continue };
            let mut others = terms.wanted.iter().filter(|wanted| wanted.resource != resource);
            let has_choice =
                terms.rule != ClaimRule::All && others.any(|it| self.capacity_for(it).is_some());
            if *standing == Standing::Waiting && !has_choice {
                self.refuse(place, Refusal::Destroyed);
            }
        }
        self.stir(&resource);
    }

    /// Frees the slots of this kind that have been claimed [once](Claim::once_in), as for a new search.
    pub fn renew(&mut self, kind: &str) {
        let renewed = Vec::from_iter(self.spent.extract_if(.., |(.., it)| it.kind() == kind));
        renewed.iter().for_each(|(.., resource)| self.free_spent(resource));
    }

    /// The capacity of a resource, if it has been added.
    pub fn capacity(&self, resource: impl Into<Resource>) -> Option<u32> {
        self.resources.get(&resource.into())?.capacity
    }

    /// The agents that hold a resource, in the order of their addresses.
    pub fn holders(&self, resource: impl Into<Resource>) -> Vec<Address> {
        let holders = self.resources.get(&resource.into()).into_iter().flat_map(|it| &it.holders);
        let holders =
            holders.filter(|it| self.claim(it.place()).is_some_and(|it| !it.terms.is_meeting()));
        Vec::from_iter(BTreeSet::from_iter(holders.map(|holder| holder.agent)))
    }

    /// The agents that wait for a resource, in the order that they are served.
    pub fn waiters(&self, resource: impl Into<Resource>) -> Vec<Address> {
        let queue = self.resources.get(&resource.into()).into_iter().flat_map(|it| &it.queue);
        queue.map(|place| place.agent).collect()
    }

    /// How many claims wait or are granted.
    pub fn claim_count(&self) -> usize {
        self.agents.values().map(SmallVec::len).sum()
    }

    /// Whether a settlement would do something, even if no mind has news.
    pub(crate) fn has_work(&self) -> bool {
        !(self.stirred.is_empty() && self.verdicts.is_empty() && self.spent.is_empty())
    }

    /// Whether it has never been used, and so need not be saved.
    pub(crate) fn is_blank(&self) -> bool {
        self.filed == 0 && self.resources.is_empty() && !self.has_work()
    }

    pub(crate) fn knows(&self, agent: Address) -> bool {
        !self.agents.is_empty() && self.agents.contains_key(&agent)
    }

    pub(crate) fn take_verdicts(&mut self) -> std::vec::Drain<'_, Verdict> {
        self.verdicts.drain(..)
    }
}

impl fmt::Debug for Reservations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reservations")
            .field("resources", &self.resources.len())
            .field("claims", &self.claim_count())
            .finish_non_exhaustive()
    }
}
