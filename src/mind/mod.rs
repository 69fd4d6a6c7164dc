//! An agent's mind: a stack of states over interleaved queues of tasks.
//!
//! The files at this level are the vocabulary that every folder may use. Each folder uses only those
//! before it: `store`, `context`, `run`, `persist`, `observe`.

mod boxed_task;
mod claim;
mod context;
mod erased;
mod event_names;
mod game;
mod host;
mod mail;
mod nesting;
mod observe;
mod observer;
mod panics;
mod persist;
mod request;
mod resource;
mod run;
mod state;
mod stop;
mod store;
mod subsystem;
mod task;
mod view;

use std::time::Duration;

pub use crate::address::Address;
pub use boxed_task::BoxedTask;
pub use claim::{Claim, Refusal, Reservation};
pub(crate) use claim::{ClaimRule, Terms, Wanted};
pub(crate) use context::clock::Clock;
pub use context::state::StateContext;
pub use context::task::TaskContext;
use erased::StoredMemory;
pub(crate) use erased::{Composed, ManyNamed, StoredEvent, StoredTask};
pub(crate) use event_names::is_same_variant;
pub use game::{Delivery, Game, Line, Turns};
pub use mail::Mail;
pub use nesting::Nesting;
pub(crate) use nesting::Source;
pub(crate) use observer::{MindEvent, Observer, Observers};
pub(crate) use panics::{Caught, Culprit, HeldPanic};
pub(crate) use persist::records::{AnyGame, catalog, stored_task};
pub use persist::registration::{RegisteredState, RegisteredTask};
pub(crate) use persist::wire::SavedChild;
pub use request::{Reply, Request, Ticket};
pub use resource::Resource;
pub(crate) use run::alarm::Inner;
pub use state::{BoxedState, FinishedTask, State};
pub use stop::{Meanwhile, StateChange, Stop, StopWhen, Suspension};
use store::backlog::Backlog;
pub(crate) use store::claims::{Claims, OpenClaim, Standing};
#[cfg(feature = "data")]
pub(crate) use store::family::MAX_DEPTH;
pub(crate) use store::ledger::Ledger;
pub(crate) use store::pool::PooledList;
use store::queues::Queues;
use store::stack::{Frame, Stack, Top};
pub(crate) use store::ties::{NamedTarget, Target};
pub(crate) use store::variables::{NO_SCOPE, ScopeId};
pub use subsystem::Subsystem;
use subsystem::SubsystemIndex;
pub use task::{Listening, Outcome, Status, Task};
pub use view::{StateView, TaskView};

use crate::generator::Generator;
use crate::save::{self, SaveError};
use crate::time::Moment;

/// One agent's mind: a stack of [`State`]s, a queue of [`Task`]s for each [`Subsystem`], its
/// memory, its clock and its random number generator.
///
/// It is a plain value. Keep it wherever the agent lives, and call [`think`](Self::think) as often
/// as the agent should act. It implements serde's traits, so it can be a field of a larger save.
// A plain think reads from the end of `backlog` to the first slot of `queues`, which this order
// keeps within 128 bytes.
#[repr(C)]
pub struct Mind<G: Game> {
    backlog: Backlog<G>,
    clock: Moment,
    queues: Queues<G>,
    stack: Stack<G>,
    rng: Generator,
    memory: StoredMemory<G>,
}

impl<G: Game> Mind<G> {
    /// A mind that will enter `first` at its first think, with default memory and a generator
    /// seeded from `seed`.
    #[expect(clippy::implied_bounds_in_impls, reason = "it lets a compile error name the game")]
    pub fn new(first: impl State<G> + RegisteredState<G>, seed: u64) -> Self {
        let mut mind = Self::empty(seed);
        mind.set_first_state(BoxedState::new(first));
        mind
    }

    /// A mind with no state, which does nothing until it is [given one](Self::push_state).
    pub fn empty(seed: u64) -> Self {
        Self::blank(Generator::new(seed), StoredMemory(G::Memory::default()))
    }

    fn blank(rng: Generator, memory: StoredMemory<G>) -> Self {
        Self {
            backlog: Backlog::new(),
            clock: Moment::START,
            queues: Queues::new(),
            stack: Stack::new(),
            rng,
            memory,
        }
    }

    fn set_first_state(&mut self, state: BoxedState<G>) {
        self.stack.push(state);
        self.backlog.top = Top::Unstarted;
    }

    /// The states that have been entered, bottom first.
    #[inline]
    fn frames(&self) -> &[Frame<G>] {
        if self.backlog.top == Top::Unstarted { &[] } else { &self.stack.frames }
    }

    /// Gives the mind the address that other agents mail it at.
    #[must_use]
    pub fn with_address(mut self, address: Address) -> Self {
        self.set_address(address);
        self
    }

    /// Changes the mind's address, as when the host's entity ids change.
    ///
    /// To change the addresses that it holds of others too, use [`Address::translate`].
    pub fn set_address(&mut self, address: Address) {
        self.backlog.address = address;
        self.backlog.notify(MindEvent::AddressChanged(address));
    }

    pub(crate) fn observers(&mut self) -> &mut Observers {
        self.backlog.observers()
    }

    /// The mind's address. It is 0 until the host sets one.
    pub fn address(&self) -> Address {
        self.backlog.address
    }

    /// The mind's clock: the sum of the `dt` of every think so far.
    pub fn now(&self) -> Duration {
        self.clock.0.into()
    }

    /// What the agent's states and tasks share.
    pub fn memory(&self) -> &G::Memory {
        &self.memory.0
    }

    /// What the agent's states and tasks share, to change between thinks.
    pub fn memory_mut(&mut self) -> &mut G::Memory {
        &mut self.memory.0
    }

    /// Saves everything in the mind. To save many at once, see [`save`](crate::save).
    pub fn save(&self) -> Result<Vec<u8>, SaveError> {
        save::to_bytes(self)
    }

    /// The mind that [`save`](Self::save) saved, ready to go on exactly. It calls no hook.
    pub fn restore(bytes: &[u8]) -> Result<Self, SaveError> {
        save::from_bytes(bytes)
    }

    /// A hash of everything in the mind, the same on every platform: see [`save::digest`].
    pub fn digest(&self) -> Result<u64, SaveError> {
        save::digest(self)
    }
}

impl<G: Game> Clone for Mind<G> {
    fn clone(&self) -> Self {
        Self {
            clock: self.clock,
            queues: self.queues.clone(),
            stack: self.stack.clone(),
            backlog: self.backlog.clone(),
            rng: self.rng.clone(),
            memory: self.memory.clone(),
        }
    }
}
