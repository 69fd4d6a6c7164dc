use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

struct Castle;
impl Game for Castle {
    type Owner<'a> = ();
    type Memory = ();
    type Event = ();
}

#[derive(Clone, Serialize, Deserialize)]
struct Walk;
register_task!(Castle, Walk);

impl Task<Castle> for Walk {
    fn perform(&mut self, cx: &mut TaskContext<Castle>) -> Status {
        cx.end_state();
        cx.clear_tasks(Subsystem::ACTION);
        Status::Done
    }
}

fn main() {}
