//! Many minds with their bodies: think rates, sleep, a budget, pause, mail and threads.
//!
//! ```
//! use npc_mind::{Crowd, prelude::*};
//! # use serde::{Deserialize, Serialize};
//! # use std::time::Duration;
//! # struct Castle;
//! # impl Game for Castle { type Owner<'a> = i32; type Memory = (); type Event = (); }
//! # #[derive(Clone, Serialize, Deserialize)]
//! # struct March;
//! # register_state!(Castle, March);
//! # impl State<Castle> for March {
//! #     fn think(&mut self, cx: &mut StateContext<Castle>) { *cx.owner += 1; }
//! # }
//!
//! let mut crowd = Crowd::<Castle, i32>::new();
//! let guard = crowd.spawn(Mind::new(March, 42), 0);
//! crowd.update(Duration::from_millis(16), |thinker, x, _| thinker.think(x));
//! assert_eq!(crowd.body(guard), Some(&1));
//! ```

mod agent;
mod batch;
mod block;
mod budget;
mod claims;
mod control;
mod limit;
mod mail;
mod moving;
mod pace;
mod panics;
mod requests;
mod saved;
mod think;
mod update;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

pub use agent::Agent;
use agent::Member;
pub use batch::Batch;
use block::Blocks;
pub use budget::Budget;
use budget::Round;
use control::Groups;
pub use control::{Group, ThinkRates};
use mail::{DelayedMail, Deliveries};
use pace::Pace;
use panics::{During, Incident};
pub use panics::{OnPanic, Panicked};
pub use think::{Thinker, Thought};
pub use update::{Commands, Despawned, Report, Spawned};

use crate::ids::{self, Ids};
use crate::mind::{Caught, Culprit};
use crate::reserve::Reservations;
use crate::time::{Nanos, Scale};
use crate::{Address, Game, Mind};

/// Many agents, each a [`Mind`] with a body of type `B`.
///
/// An agent's id is its mind's [`Address`]. An id is never given out twice, and a restored or
/// cloned crowd gives out the same ones as the original. If `B` has serde's traits, so does the
/// crowd: store it with [`save`](crate::save).
pub struct Crowd<G: Game, B = ()> {
    now: Nanos,
    ids: Ids,
    blocks: Blocks<G, B>,
    groups: Groups,
    delayed: DelayedMail<G>,
    /// Agents that wait for their clean-up.
    leaving: BTreeSet<Address>,
    /// Agents that may have news of requests, for the host to take.
    asking: BTreeSet<Address>,
    reservations: Reservations,
    /// Agents whose claims may have changed since they were last settled.
    claiming: Vec<Address>,
    budget: Budget,
    round: Round,
    dropped_mail: u64,
    mail_limit: u32,
    mail_over_limit: u64,
    on_panic: OnPanic,
    set_aside: BTreeMap<Address, Panicked>,
    /// The spawns and despawns of updates that ended in a panic, and so returned no report.
    unreported: Report<B>,
    /// Room for an update to list the blocks that hold commands.
    busy_blocks: Vec<usize>,
}

impl<G: Game, B> Crowd<G, B> {
    /// A crowd with no agents and no budget.
    pub fn new() -> Self {
        Self {
            now: Nanos::ZERO,
            ids: Ids::default(),
            blocks: Blocks::default(),
            groups: Groups::default(),
            delayed: DelayedMail::default(),
            leaving: BTreeSet::new(),
            asking: BTreeSet::new(),
            reservations: Reservations::new(),
            claiming: Vec::new(),
            budget: Budget::Unlimited,
            round: Round::default(),
            dropped_mail: 0,
            mail_limit: limit::DEFAULT_LIMIT,
            mail_over_limit: 0,
            on_panic: OnPanic::Propagate,
            set_aside: BTreeMap::new(),
            unreported: Report::empty(),
            busy_blocks: Vec::new(),
        }
    }

    /// Adds an agent that thinks in every update, and returns its id.
    pub fn spawn(&mut self, mind: Mind<G>, body: B) -> Address {
        self.insert(Agent::new(mind, body))
    }

    /// Adds an agent with its settings and its mail, and returns its id in this crowd.
    ///
    /// Ids that it holds of agents in another crowd are not translated. [`insert_together`](Self::insert_together) does that.
    pub fn insert(&mut self, agent: Agent<G, B>) -> Address {
        self.for_host(|crowd, deliveries| crowd.add_member(agent, deliveries))
    }

    fn add_member(&mut self, agent: Agent<G, B>, deliveries: &mut Deliveries) -> Address {
        let Agent { mut mind, body, interval, settings, owed, urgent, mail } = agent;
        let id = Address::new(self.ids.take());
        mind.set_address(id);
        // What it dropped before it came is not this crowd's to count.
        mind.take_newly_dropped();
        settings.groups.iter().for_each(|&group| self.groups.add(group, id));
        let mut pace = Pace { owed, urgent, ..Pace::plain(self.now) };
        pace.set_interval(interval, id, self.now);
        self.blocks.put(Member { pace, mind, body, settings: settings.boxed() });
        self.blocks.change(id, self.now, |member| member.follow(&self.groups, self.now));
        for mut letter in mail {
            letter.to = id;
            self.dispatch(letter, deliveries);
        }
        self.flush_outbox_and_reschedule(id, deliveries);
        id
    }

    /// Ends an agent. It thinks no more: the next update shuts its mind down, removes it, and
    /// hands back its body in the [`Report`].
    ///
    /// If its body will be gone by then, use [`despawn_now`](Self::despawn_now).
    pub fn despawn(&mut self, id: Address) -> Result<(), CrowdError> {
        self.blocks.get(id).ok_or(CrowdError::NoSuchAgent(id))?;
        self.leaving.insert(id);
        Ok(())
    }

    /// Like [`despawn`](Self::despawn), but shuts the mind down now, for a host that will have no `owner` to lend later.
    ///
    /// The agent's reservations are released at once. Its last mail goes out when the next update removes it, so the order of
    /// several such calls does not matter. It fails if there is no such agent.
    ///
    /// # Panics
    ///
    /// If a hook does, once the others have run. Under [`OnPanic::SetAside`] that is only logged.
    pub fn despawn_now(&mut self, id: Address, owner: &mut G::Owner<'_>) -> Result<(), CrowdError> {
        self.despawn(id)?;
        let ended = self.blocks.change(id, self.now, |Member { pace, mind, .. }| {
            pace.catch_up(mind, self.now);
            let state = mind.state_name();
            Culprit::forget();
            Caught::catch(|| mind.shut_down(owner)).map_err(|caught| caught.in_state(state))
        });
        self.dismiss_claims(id);
        if let Some(Err(caught)) = ended {
            let incident = Incident { agent: id, during: During::CleanUp, caught };
            match self.on_panic {
                OnPanic::Propagate => panics::propagate(vec![incident]),
                OnPanic::SetAside => incident.log(),
            }
        }
        Ok(())
    }

    /// Takes an agent out as it is, with the mail on its way to it, to [`insert`](Self::insert)
    /// elsewhere. No hook runs, and a [`despawn`](Self::despawn) that was waiting is called off.
    /// It loses its reservations. An agent that was set aside thinks again once it is inserted.
    pub fn remove(&mut self, id: Address) -> Option<Agent<G, B>> {
        self.dismiss_claims(id);
        let Member { mut pace, mut mind, body, settings } = self.blocks.take(id)?;
        let settings = settings.map(|settings| *settings).unwrap_or_default();
        self.ids.give_back(id.id());
        self.leaving.remove(&id);
        self.asking.remove(&id);
        self.set_aside.remove(&id);
        settings.groups.iter().for_each(|&group| self.groups.remove(group, id));
        pace.catch_up(&mut mind, self.now);
        let mail = self.delayed.take_all_for(id, self.now);
        let Pace { interval, owed, urgent, .. } = pace;
        Some(Agent { mind, body, interval, settings, owed, urgent, mail })
    }

    /// The crowd's clock: the sum of the `dt` of every update so far.
    pub fn now(&self) -> Duration {
        self.now.into()
    }

    /// How many agents there are.
    pub fn len(&self) -> usize {
        self.blocks.agents
    }

    /// Whether there are no agents.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `id` is an agent of this crowd.
    pub fn contains(&self, id: Address) -> bool {
        self.blocks.get(id).is_some()
    }

    /// An agent's mind. Its clock lags by the time that its next think will bring.
    pub fn mind(&self, id: Address) -> Option<&Mind<G>> {
        self.blocks.get(id).map(|member| &member.mind)
    }

    /// An agent's mind, to give orders to or to change. They wait for its next think, which
    /// [`hurry`](Self::hurry) brings forward.
    pub fn mind_mut(&mut self, id: Address) -> Option<MindMut<'_, G, B>> {
        let member = self.blocks.get_mut(id)?;
        member.pace.catch_up(&mut member.mind, self.now);
        Some(MindMut { crowd: self, id })
    }

    /// An agent's body.
    pub fn body(&self, id: Address) -> Option<&B> {
        self.blocks.get(id).map(|member| &member.body)
    }

    /// An agent's body, to change.
    pub fn body_mut(&mut self, id: Address) -> Option<&mut B> {
        self.blocks.get_mut(id).map(|member| &mut member.body)
    }

    /// Every agent, in an order that is the same after a restore. A new agent takes the place of
    /// the last one that left, or else the end.
    pub fn iter(&self) -> impl Iterator<Item = (Address, &Mind<G>, &B)> {
        self.blocks.slots().flatten().map(|member| (member.id(), &member.mind, &member.body))
    }

    /// Like [`iter`](Self::iter), with the bodies to change.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Address, &Mind<G>, &mut B)> {
        self.blocks.members_mut().map(|member| (member.id(), &member.mind, &mut member.body))
    }

    /// Sees to whatever an agent's mind was left with, outside a think.
    fn flush_outbox_and_reschedule(&mut self, id: Address, deliveries: &mut Deliveries) {
        while let Some(mut letter) =
            self.blocks.get_mut(id).and_then(|it| it.mind.take_mail().next())
        {
            letter.from = id;
            self.dispatch(letter, deliveries);
        }
        if self.mind(id).is_some_and(Mind::may_have_requests) {
            self.asking.insert(id);
        }
        self.note_claims(id);
        if self.mind(id).is_some_and(Mind::has_despawned) {
            self.leaving.insert(id);
        }
        let dropped = self.blocks.change(id, self.now, |member| member.mind.take_newly_dropped());
        self.count_over_limit(dropped.unwrap_or(0));
    }
}

impl<G: Game, B> Default for Crowd<G, B> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game, B: Clone> Clone for Crowd<G, B> {
    fn clone(&self) -> Self {
        Self {
            ids: self.ids.clone(),
            blocks: self.blocks.clone(),
            groups: self.groups.clone(),
            delayed: self.delayed.clone(),
            leaving: self.leaving.clone(),
            asking: self.asking.clone(),
            reservations: self.reservations.clone(),
            claiming: self.claiming.clone(),
            set_aside: self.set_aside.clone(),
            unreported: self.unreported.clone(),
            busy_blocks: Vec::new(),
            ..*self
        }
    }
}

impl<G: Game, B> fmt::Debug for Crowd<G, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crowd")
            .field("len", &self.len())
            .field("now", &self.now())
            .field("budget", &self.budget)
            .finish_non_exhaustive()
    }
}

/// An agent's mind, from [`Crowd::mind_mut`].
///
/// When this is dropped, the crowd delivers the mind's mail, and wakes the agent if it now has work.
/// The mind keeps its address, even if it is replaced whole.
pub struct MindMut<'a, G: Game, B> {
    crowd: &'a mut Crowd<G, B>,
    id: Address,
}

const SEATED: &str = "an agent cannot leave while its crowd is borrowed";

impl<G: Game, B> Deref for MindMut<'_, G, B> {
    type Target = Mind<G>;

    fn deref(&self) -> &Mind<G> {
        &self.crowd.blocks.at(ids::slot(self.id.id())).expect(SEATED).mind
    }
}

impl<G: Game, B> DerefMut for MindMut<'_, G, B> {
    fn deref_mut(&mut self) -> &mut Mind<G> {
        &mut self.crowd.blocks.at_mut(ids::slot(self.id.id())).expect(SEATED).mind
    }
}

impl<G: Game, B> Drop for MindMut<'_, G, B> {
    fn drop(&mut self) {
        let id = self.id;
        self.set_address(id);
        self.crowd.for_host(|crowd, deliveries| crowd.flush_outbox_and_reschedule(id, deliveries));
    }
}

impl<G: Game, B> fmt::Debug for MindMut<'_, G, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// Why a [`Crowd`] refused a request. The crowd is then unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CrowdError {
    /// The agent has left this crowd, or was never in it.
    #[error("the crowd has no agent {0}: it has left, or was never in this crowd")]
    NoSuchAgent(Address),
    /// A time scale was negative, over 4,000 or not a number.
    #[error("a time scale is from 0 to {max}, not {0}", max = Scale::MAX)]
    BadTimeScale(f32),
}
