//! Doing nothing for a time.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Game, RegisteredTask, Status, Task, TaskContext};

/// Holds its subsystem for a time, then is done.
///
/// It counts on its mind's clock from its first turn, and stands still while suspended. It sleeps,
/// so it takes no turns from other subsystems.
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
        cx.sleep(self.time);
    }

    fn perform(&mut self, _: &mut TaskContext<G>) -> Status {
        Status::Done
    }
}

impl<G: Game> RegisteredTask<G> for Wait {
    const NAME: &'static str = "npc_mind::Wait";
}
