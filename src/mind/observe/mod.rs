//! Telling observers, such as a recorder or a test, what a mind does.

mod blame;
pub(super) mod event;
pub(super) mod observers;
mod outline;
mod recorded;
mod recording;
mod task_spans;
