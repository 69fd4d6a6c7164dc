//! What sets a schedule in play apart from one that the game has just built.
//!
//! Jobs and events that are added before the first frame are the **set-up**. They are code, so a
//! patch may change them. Those that are added later are part of the game's state, and are saved.

use std::collections::{BTreeMap, BTreeSet};

use super::jobs::Entry;
use super::pace::Pace;

#[derive(Default)]
pub(super) struct History {
    /// The set-up jobs that have been cancelled.
    pub(super) cancelled: BTreeSet<String>,
    /// Their functions by name, for a restore to an earlier moment.
    pub(super) dormant: BTreeMap<String, Entry>,
    pub(super) late_jobs: u64,
    pub(super) jobs_ever_added: u64,
    /// What has been added since the last update. A restore keeps it, as the game may have added it
    /// just for that restore.
    pub(super) recent_jobs: BTreeSet<u64>,
}

/// A job as it was added to this schedule, whatever has been restored into it since.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub(super) number: u64,
    pub(super) is_set_up: bool,
    pub(super) is_paused: bool,
    pub(super) pace: Option<Pace>,
}
