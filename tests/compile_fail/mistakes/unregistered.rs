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

impl Task<Castle> for Walk {
    fn perform(&mut self, _: &mut TaskContext<Castle>) -> Status {
        Status::Done
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Patrol;

impl State<Castle> for Patrol {
    fn init(&mut self, cx: &mut StateContext<Castle>) {
        cx.queue_task(Subsystem::MOVEMENT, Walk);
    }
}

fn main() {
    let _ = Mind::new(Patrol, 0);
}
