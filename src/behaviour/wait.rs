//! Doing nothing for a time.

use std::time::Duration;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::parts::plain_ready_made;
use crate::time::Nanos;
use crate::{Game, RegisteredTask, Status, Task, TaskContext};

/// Holds its subsystem for a time, then is done.
///
/// It counts on its mind's clock from its first turn or, in a tree, from when the step before it was
/// due to end. It stands still while suspended. It sleeps, so it takes no turns from other subsystems.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wait {
    time: Duration,
}

impl Wait {
    /// Waits for `time`. A wait of zero is done in its first turn.
    pub fn new(time: Duration) -> Self {
        Self { time }
    }
}

impl<G: Game> Task<G> for Wait {
    fn init(&mut self, cx: &mut TaskContext<G>) {
        cx.sleep_until_elapsed(self.time);
    }

    fn perform(&mut self, _: &mut TaskContext<G>) -> Status {
        Status::Done
    }
}

plain_ready_made!(RegisteredTask Wait);

/// Like [`Wait`], for a time drawn from the agent's generator each time that it starts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RandomWait {
    from: Duration,
    to: Duration,
}

impl RandomWait {
    /// Waits for any time between the two, both included. They may be in either order.
    pub fn new(from: Duration, to: Duration) -> Self {
        Self { from, to }
    }
}

impl<G: Game> Task<G> for RandomWait {
    fn init(&mut self, cx: &mut TaskContext<G>) {
        let [from, to] = [self.from, self.to].map(|time| Nanos::from(time).count());
        let time = cx.rng.random_range(from.min(to)..=from.max(to));
        cx.sleep_until_elapsed(Duration::from_nanos(time));
    }

    fn perform(&mut self, _: &mut TaskContext<G>) -> Status {
        Status::Done
    }
}

plain_ready_made!(RegisteredTask RandomWait);
