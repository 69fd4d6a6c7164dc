//! Writing a task: a struct, one line to register it, and `perform`.

use std::time::Duration;

use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

struct Forest;

impl Game for Forest {
    type Owner<'a> = Woodcutter;
    type Memory = ();
    type Event = ();
}

struct Woodcutter {
    logs: u32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Chop {
    swings_left: u32,
}
register_task!(Forest, Chop);

impl Task<Forest> for Chop {
    fn perform(&mut self, cx: &mut TaskContext<Forest>) -> Status {
        if self.swings_left == 0 {
            cx.owner.logs += 1;
            return Status::Done;
        }
        self.swings_left -= 1;
        cx.sleep(Duration::from_secs(1));
        Status::Running
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Work;
register_state!(Forest, Work);

impl State<Forest> for Work {
    fn init(&mut self, cx: &mut StateContext<Forest>) {
        cx.queue_task(Subsystem::ACTION, Chop { swings_left: 3 });
    }
}

fn main() {
    let (mut mind, mut woodcutter) = (Mind::new(Work, 0), Woodcutter { logs: 0 });
    while let Some(wait) = mind.next_think() {
        mind.think(&mut woodcutter, wait);
    }
    assert_eq!((woodcutter.logs, mind.now()), (1, Duration::from_secs(3)));
    println!("{} log after {:?}", woodcutter.logs, mind.now());
}
