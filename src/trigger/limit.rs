//! The limit that keeps triggers which multiply from filling all memory, or an update from taking
//! minutes. Each check reads only what is saved, so a restored game drops the same things.

use std::fmt;

use super::Triggers;

pub(super) const DEFAULT_LIMIT: u32 = 1 << 20;

/// The limit.
impl<A> Triggers<A> {
    /// Sets the limit on what can pile up, which is saved. It is 1,048,576 by default, and at
    /// least 1.
    ///
    /// | It bounds | The excess is |
    /// | --- | --- |
    /// | The names that wait | [Dropped](Self::dropped) |
    /// | The delayed firings that wait, though each trigger can always have one | Dropped |
    /// | How many triggers there can come to be through actions and load triggers | Dropped |
    /// | The timed firings of one update, and separately its named ones | [Postponed](super::Report::postponed) |
    #[must_use]
    pub fn with_limit(self, limit: u32) -> Self {
        Self { limit: limit.max(1), ..self }
    }

    /// How many names, delayed firings and new triggers have ever been dropped at
    /// [a limit](Self::with_limit). The count is saved. The first drop in each update logs a
    /// warning, and so does the first between two updates.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    pub(super) fn limit(&self) -> usize {
        self.limit as usize
    }

    /// Whether one more trigger can be armed. Only an update is limited, and it can always replace
    /// those that it removes, however many the host has added.
    pub(super) fn has_room(&self) -> bool {
        self.running.is_none_or(|running| self.len() < self.limit().max(running.armed_at_start))
    }

    #[cold]
    pub(super) fn count_dropped(&mut self, count: u64, what: fmt::Arguments<'_>) {
        self.dropped = self.dropped.saturating_add(count);
        if !std::mem::replace(&mut self.has_warned, true) {
            log::warn!("triggers dropped {what}. `Triggers::dropped` counts this and any more");
        }
    }
}
