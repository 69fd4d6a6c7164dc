//! A task that registers itself from a second crate.
#![forbid(unsafe_code)]

use linking_base::Castle;
use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Count(pub u32);
register_task!(Castle, Count);

impl Task<Castle> for Count {
    fn perform(&mut self, cx: &mut TaskContext<Castle>) -> Status {
        self.0 += 1;
        *cx.owner = self.0;
        Status::Running
    }
}
