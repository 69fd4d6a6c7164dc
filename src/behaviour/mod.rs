//! Ready-made behaviour: composites, utility choice, targets, perception, alertness, roles and barks.
//!
//! They work in any game, and save mid-run. Those for targets, perception and reservations come with a line of
//! registration, and the rest need none. A function builds a tree from them, and
//! [`Tree::named`] runs that:
//!
//! ```
//! use npc_mind::behaviour::{Repeat, Sequence, Timeout, Wait, WaitForEvent};
//! use npc_mind::{RegisteredTask, register_tree};
//! # use npc_mind::prelude::*;
//! # use std::time::Duration;
//! # #[derive(Clone, serde::Serialize, serde::Deserialize)]
//! # enum Stimulus { Knock }
//! # struct Castle;
//! # impl Game for Castle { type Owner<'a> = (); type Memory = (); type Event = Stimulus; }
//!
//! fn porter() -> impl RegisteredTask<Castle> {
//!     let second = Duration::from_secs(1);
//!     Repeat::forever(
//!         Sequence::new()
//!             .then(Timeout::new(second * 30, WaitForEvent::named("Knock")))
//!             .then(Wait::new(second)),
//!     )
//! }
//! register_tree!(Castle, porter);
//! ```
//!
//! A composite runs a fresh copy of a child each time that it starts it, so a child's fields
//! always begin as they were written. When a child ends, the next starts in the same turn.

mod alertness;
mod ask;
mod bark;
mod condition;
mod curve;
mod engine;
mod events;
mod holders;
mod nodes;
mod parts;
mod perception;
pub(crate) mod planner;
mod question;
mod scorer;
mod sharing;
mod targets;
pub(crate) mod tree;
mod wait;

pub use alertness::{Alertness, AlertnessError, Band};
pub use ask::Ask;
pub use bark::Bark;
pub use condition::{All, Any, BoxedCondition, Condition, Not, RegisteredCondition};
pub use curve::Curve;
pub(crate) use events::EventName;
pub use events::{SendEvent, WaitForEvent};
pub use nodes::{
    Check, ClearCooldown, Cooldown, CoolingDown, FailIfSuspended, Fallback, Finally, Force, If,
    Interruptible, Invert, Label, Locked, Once, Parallel, Priority, RandomChoice, Repeat,
    RestartIfSuspended, Retry, RoundRobin, Sequence, Switch, Timeout, Utility, While, WindDown,
};
pub use perception::{
    Aware, Awareness, Contact, Contacts, Detection, Forget, HearOf, PerceivingGame, Perception,
    PerceptionError, Remembers, Sensed, Staleness,
};
pub use question::Facts;
pub use scorer::{BoxedScorer, Combine, Constant, Curved, RegisteredScorer, Scorer};
pub use sharing::{Holds, Leads, Meet, Reserve, ReservingGame, Roles, StartUsing, TellSquad};
pub use targets::{BestTarget, Choose, RegisteredSource, Source};
pub use tree::Tree;
pub use wait::{RandomWait, Wait};
#[cfg(feature = "data")]
pub(crate) use {engine::as_written, question::Aside};
#[cfg(feature = "data")]
pub(crate) use {
    events::{EVENT_NAME, check_event_name},
    nodes::Ending,
    sharing::PARTNER,
    targets::USUAL_NAME,
};

use crate::{Game, Registry};

pub(crate) fn register<G: Game>(registry: &mut Registry<G>) {
    engine::register(registry);
    events::register_wait(registry);
    registry
        .add_task::<Wait>()
        .add_task::<RandomWait>()
        .add_task::<Bark>()
        .add_task::<Ask<G>>()
        .add_task::<SendEvent<G>>();
    registry.add_condition::<Not<G>>().add_condition::<All<G>>().add_condition::<Any<G>>();
    registry.add_condition::<CoolingDown>();
    registry.add_scorer::<Constant>().add_scorer::<Curved<G>>().add_scorer::<Combine<G>>();
}
