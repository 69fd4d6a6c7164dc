//! Telling observers, such as a recorder or a test, what a mind does.
//!
//! The think knows only `event` and `observers`. The rest is the recorder's side, of which only
//! `view` is generic over the game.

mod causes;
pub(super) mod event;
mod memory_fields;
mod mind_recorder;
pub(super) mod observers;
mod outline;
mod task_spans;
mod view;
