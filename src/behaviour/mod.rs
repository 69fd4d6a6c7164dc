//! Ready-made behaviour: composites, utility choice, alertness and barks.
//!
//! They work in any game, need no registration, and save mid-run. Trees are plain values:
//!
//! ```
//! use npc_mind::behaviour::{Repeat, Sequence, Timeout, Wait, WaitForEvent};
//! # use npc_mind::prelude::*;
//! # use std::time::Duration;
//! # #[derive(Clone, serde::Serialize, serde::Deserialize)]
//! # enum Stimulus { Knock }
//! # struct Castle;
//! # impl Game for Castle { type Owner<'a> = (); type Memory = (); type Event = Stimulus; }
//!
//! let second = Duration::from_secs(1);
//! let porter: Repeat<Castle> = Repeat::forever(
//!     Sequence::new()
//!         .then(Timeout::new(second * 30, WaitForEvent::named("Knock")))
//!         .then(Wait::new(second)),
//! );
//! ```
//!
//! A composite runs a fresh copy of a child each time that it starts it, so a child's fields
//! always begin as they were written. When a child ends, the next starts in the same turn.

mod alertness;
mod bark;
mod choice;
mod condition;
mod curve;
mod decorators;
mod dropped;
mod events;
mod loops;
mod parallel;
mod parts;
mod question;
mod scorer;
mod sequence;
mod wait;

pub use alertness::{Alertness, AlertnessError, Band};
pub use bark::Bark;
pub use choice::{If, RandomChoice, Utility};
pub use condition::{All, Any, BoxedCondition, Check, Condition, Not, RegisteredCondition};
pub use curve::Curve;
pub use decorators::{Cooldown, Force, Invert, Timeout};
pub use events::{SendEvent, WaitForEvent};
pub use loops::{Repeat, Retry, While};
pub use parallel::Parallel;
pub use question::Facts;
pub use scorer::{BoxedScorer, Combine, Constant, Curved, RegisteredScorer, Scorer};
pub use sequence::{Fallback, Sequence};
pub use wait::{RandomWait, Wait};

#[cfg(feature = "data")]
pub(crate) use {
    decorators::Ending,
    events::{EVENT_NAME, EventName, check_event_name},
};

use crate::{Game, Registry};

pub(crate) fn register<G: Game>(registry: &mut Registry<G>) {
    registry.add_task::<Wait>().add_task::<RandomWait>().add_task::<Bark>();
    events::register_wait(registry);
    registry.add_task::<SendEvent<G>>();
    registry.add_task::<Sequence<G>>().add_task::<Fallback<G>>().add_task::<Parallel<G>>();
    registry.add_task::<RandomChoice<G>>().add_task::<If<G>>().add_task::<Utility<G>>();
    registry.add_task::<Repeat<G>>().add_task::<Retry<G>>().add_task::<While<G>>();
    registry.add_task::<Timeout<G>>().add_task::<Cooldown<G>>();
    registry.add_task::<Check<G>>().add_task::<Invert<G>>().add_task::<Force<G>>();
    registry.add_condition::<Not<G>>().add_condition::<All<G>>().add_condition::<Any<G>>();
    registry.add_scorer::<Constant>().add_scorer::<Curved<G>>().add_scorer::<Combine<G>>();
}
