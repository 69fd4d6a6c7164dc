//! Where a mind keeps its tasks, states and events. Nothing here calls a hook.

pub(super) mod backlog;
pub(super) mod claims;
pub(super) mod extras;
pub(super) mod family;
pub(super) mod ledger;
pub(super) mod order;
pub(super) mod pool;
pub(super) mod queues;
pub(super) mod slots;
pub(super) mod stack;
pub(super) mod task_run;
pub(super) mod tickets;
pub(super) mod ties;
pub(super) mod variables;
pub(super) mod waiting;
