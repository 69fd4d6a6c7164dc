//! What waits between thinks: the host's requests, events, outgoing mail and cooldowns.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::overflow::MAX_WAITING;
use crate::mind::observe::event::MindEvent;
use crate::mind::observe::observers::Observers;
use crate::mind::{Address, BoxedState, Game, Lane, Mail, StoredEvent, StoredTask};
use crate::time::Nanos;

/// A change to the stack of states.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::mind) enum StateChange<S> {
    Push(S),
    Switch(S),
    Reset(S),
    End,
}

/// Where a task enters its queue.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::mind) enum Placement {
    Queue,
    Push,
    Switch,
}

/// Something to do at the start of the next think. The parameters let `Clone` be derived.
#[derive(Clone, Serialize, Deserialize)]
pub(in crate::mind) enum RequestOf<L, T, S, E> {
    State(StateChange<S>),
    Task {
        placement: Placement,
        subsystem: L,
        task: T,
    },
    ClearTasks {
        subsystem: L,
    },
    SetEnabled {
        subsystem: L,
        enabled: bool,
    },
    SetStanding {
        subsystem: L,
        standing: bool,
    },
    Sleep(Nanos),
    /// An event that the game's own hook had passed on when the think was cut short.
    Deliver(E),
    /// Only in a save, as the last request: the count of dropped events. As a field, it would
    /// change the save of every mind.
    Dropped(u64),
}

pub(in crate::mind) type Request<G> =
    RequestOf<Lane<G>, StoredTask<G>, BoxedState<G>, StoredEvent<G>>;

pub(in crate::mind) struct Pending<G: Game> {
    pub(in crate::mind) requests: VecDeque<Request<G>>,
    pub(in crate::mind) events: VecDeque<StoredEvent<G>>,
    pub(in crate::mind) outbox: VecDeque<Mail<G>>,
    pub(in crate::mind) despawned: bool,
    /// When each last started.
    pub(in crate::mind) cooldowns: BTreeMap<String, Nanos>,
    /// How many events and letters there has been no room for.
    pub(in crate::mind) dropped: u64,
    /// Those of them that a crowd has yet to count. It does so before it can be saved.
    pub(in crate::mind) newly_dropped: u64,
    /// The states seen once a think's changes start to look like a loop.
    pub(in crate::mind) suspects: Vec<&'static str>,
    /// They are neither saved nor cloned.
    pub(in crate::mind) observers: Observers,
}

/// [`Pending`] behind one pointer, because most minds never have any.
pub(in crate::mind) struct Backlog<G: Game>(Option<Box<Pending<G>>>);

impl<G: Game> Backlog<G> {
    #[inline]
    pub(in crate::mind) fn get(&self) -> Option<&Pending<G>> {
        self.0.as_deref()
    }

    #[inline]
    pub(in crate::mind) fn get_mut(&mut self) -> Option<&mut Pending<G>> {
        self.0.as_deref_mut()
    }

    pub(in crate::mind) fn open(&mut self) -> &mut Pending<G> {
        self.0.get_or_insert_with(|| {
            Box::new(Pending {
                requests: VecDeque::new(),
                events: VecDeque::new(),
                outbox: VecDeque::new(),
                despawned: false,
                cooldowns: BTreeMap::new(),
                dropped: 0,
                newly_dropped: 0,
                suspects: Vec::new(),
                observers: Observers::default(),
            })
        })
    }

    /// Check this first where an event takes work to make, such as a virtual call for a name.
    #[inline(always)]
    pub(in crate::mind) fn is_observed(&self) -> bool {
        self.get().is_some_and(|pending| !pending.observers.is_empty())
    }

    #[inline]
    pub(in crate::mind) fn notify(&mut self, event: MindEvent<'_>) {
        if let Some(pending) = self.get_mut() {
            pending.observers.notify(event);
        }
    }

    #[inline]
    pub(in crate::mind) fn event_count(&self) -> usize {
        self.get().map_or(0, |pending| pending.events.len())
    }

    #[inline]
    pub(in crate::mind) fn has_requests(&self) -> bool {
        self.get().is_some_and(|pending| !pending.requests.is_empty())
    }

    #[inline]
    pub(in crate::mind) fn has_despawned(&self) -> bool {
        self.get().is_some_and(|pending| pending.despawned)
    }

    pub(in crate::mind) fn is_empty(&self) -> bool {
        self.get().is_none_or(
            |Pending { requests, events, outbox, despawned, cooldowns, dropped, .. }| {
                requests.is_empty()
                    && events.is_empty()
                    && outbox.is_empty()
                    && cooldowns.is_empty()
                    && !despawned
                    && *dropped == 0
            },
        )
    }

    pub(in crate::mind) fn send(&mut self, agent: Address, event: G::Event) {
        if self.event_count() >= MAX_WAITING {
            return self.overflow(agent, "queue of events", &event);
        }
        self.open().events.push_back(StoredEvent(event));
    }

    pub(in crate::mind) fn mail(
        &mut self,
        from: Address,
        to: Address,
        delay: Nanos,
        event: G::Event,
    ) {
        if self.open().outbox.len() >= MAX_WAITING {
            return self.overflow(from, "outbox", &event);
        }
        self.notify(MindEvent::MailSent { to, delay, event: &event });
        self.open().outbox.push_back(Mail::new(from, to, delay, event));
    }
}

impl<G: Game> Default for Backlog<G> {
    fn default() -> Self {
        Self(None)
    }
}

// An empty backlog clones as none, so a mind saves the same whether or not it once had one.
impl<G: Game> Clone for Backlog<G> {
    fn clone(&self) -> Self {
        Self(self.get().filter(|_| !self.is_empty()).map(|pending| {
            Box::new(Pending {
                requests: pending.requests.clone(),
                events: pending.events.clone(),
                outbox: pending.outbox.clone(),
                despawned: pending.despawned,
                cooldowns: pending.cooldowns.clone(),
                dropped: pending.dropped,
                newly_dropped: 0,
                suspects: Vec::new(),
                observers: Observers::default(),
            })
        }))
    }
}
