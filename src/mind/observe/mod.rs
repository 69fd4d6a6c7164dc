//! The observer that records a mind, and the outline that prints one.
//!
//! The think knows nothing of this folder. Only `view` is generic over the game.

mod causes;
mod endings;
#[cfg(feature = "live")]
mod inputs;
mod map;
mod mind_recorder;
mod outline;
mod senders;
mod task_spans;
mod view;
