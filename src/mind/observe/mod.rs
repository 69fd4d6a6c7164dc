//! Telling a recorder or a test what a mind does.

pub(super) mod blame;
pub(super) mod outline;
pub(super) mod recorded;
pub(super) mod recording;
pub(super) mod task_spans;
pub(super) mod watcher;
