//! The siege in npc-mind.

use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

use super::jobs::{self, Work, for_each_job};
use super::{LANES, STUN_FRAMES};
use crate::hosts::{Noise, Workload, done_if};
use crate::workload::Body;

const SUBSYSTEMS: [Subsystem; LANES] = [Subsystem::SENSES, Subsystem::MOVEMENT, Subsystem::ACTION];

pub struct Siege;

impl Game for Siege {
    type Owner<'a> = Body;
    type Memory = ();
    type Event = Noise;
}

impl Workload for Siege {
    fn mind(agent: u64) -> Mind<Self> {
        Mind::new(Fight, agent)
    }
}

macro_rules! job_tasks {
    ($($number:literal $job:ident),*) => {
        $(
            register_task!(Siege, jobs::$job);

            impl Task<Siege> for jobs::$job {
                fn perform(&mut self, cx: &mut TaskContext<Siege>) -> Status {
                    done_if(self.step(cx.owner))
                }
            }
        )*

        fn fill(cx: &mut StateContext<Siege>, lane: usize) {
            for (number, roll) in jobs::plan(lane, cx.owner) {
                match number {
                    $($number => cx.queue_task(SUBSYSTEMS[$number / 4], jobs::$job::new(roll)),)*
                    _ => unreachable!("there are twelve jobs"),
                }
            }
        }
    };
}
for_each_job!(job_tasks);

#[derive(Clone, Serialize, Deserialize)]
struct Fight;
register_state!(Siege, Fight);

impl State<Siege> for Fight {
    fn init(&mut self, cx: &mut StateContext<Siege>) {
        for (lane, subsystem) in SUBSYSTEMS.into_iter().enumerate() {
            if cx.is_idle(subsystem) {
                fill(cx, lane);
            }
        }
    }

    fn on_event(&mut self, cx: &mut StateContext<Siege>, _: &Noise) {
        cx.push_state(Stunned);
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<Siege>, _: &FinishedTask<Siege>) {
        self.init(cx);
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Reel(u8);
register_task!(Siege, Reel);

impl Task<Siege> for Reel {
    fn perform(&mut self, cx: &mut TaskContext<Siege>) -> Status {
        done_if(cx.owner.look(&mut self.0))
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Stunned;
register_state!(Siege, Stunned);

impl State<Siege> for Stunned {
    fn init(&mut self, cx: &mut StateContext<Siege>) {
        cx.switch_task(Subsystem::ACTION, Reel(STUN_FRAMES));
    }

    fn on_event(&mut self, cx: &mut StateContext<Siege>, _: &Noise) {
        self.init(cx);
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<Siege>, _: &FinishedTask<Siege>) {
        cx.end_state();
    }
}
