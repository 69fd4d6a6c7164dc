//! The observer that records a mind, and the outline that prints one.
//!
//! The think knows nothing of this folder. Only `view` is generic over the game.

mod causes;
mod mind_recorder;
mod outline;
mod task_spans;
mod view;
