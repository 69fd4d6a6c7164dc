//! The sentry in npc-mind, with nothing but the core API.

use std::time::Duration;

use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

use super::{LOOK_FRAMES, WAIT_FRAMES};
use crate::hosts::{Noise, Workload, done_if};
use crate::workload::Body;

pub struct Sentry;

impl Game for Sentry {
    type Owner<'a> = Body;
    type Memory = ();
    type Event = Noise;
}

impl Workload for Sentry {
    fn mind(agent: u64) -> Mind<Self> {
        Mind::new(Patrol, agent)
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Walk;
register_task!(Sentry, Walk);

impl Task<Sentry> for Walk {
    fn perform(&mut self, cx: &mut TaskContext<Sentry>) -> Status {
        done_if(cx.owner.walk())
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Wait(u8);
register_task!(Sentry, Wait);

impl Task<Sentry> for Wait {
    fn perform(&mut self, cx: &mut TaskContext<Sentry>) -> Status {
        done_if(cx.owner.wait(&mut self.0))
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Scan(u8);
register_task!(Sentry, Scan);

impl Task<Sentry> for Scan {
    fn perform(&mut self, cx: &mut TaskContext<Sentry>) -> Status {
        done_if(cx.owner.look(&mut self.0))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Patrol;
register_state!(Sentry, Patrol);

impl State<Sentry> for Patrol {
    fn init(&mut self, cx: &mut StateContext<Sentry>) {
        cx.queue_task(Subsystem::MOVEMENT, Walk);
        cx.queue_task(Subsystem::MOVEMENT, Wait(WAIT_FRAMES));
    }

    fn on_event(&mut self, cx: &mut StateContext<Sentry>, _: &Noise) {
        cx.clear_tasks(Subsystem::MOVEMENT);
        cx.push_state(Look);
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<Sentry>, _: &FinishedTask<Sentry>) {
        if cx.is_idle(Subsystem::MOVEMENT) {
            self.init(cx);
        }
    }

    fn on_resume(&mut self, cx: &mut StateContext<Sentry>) {
        self.init(cx);
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Look;
register_state!(Sentry, Look);

impl State<Sentry> for Look {
    fn init(&mut self, cx: &mut StateContext<Sentry>) {
        cx.switch_task(Subsystem::SENSES, Scan(LOOK_FRAMES));
    }

    fn on_event(&mut self, cx: &mut StateContext<Sentry>, _: &Noise) {
        self.init(cx);
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<Sentry>, _: &FinishedTask<Sentry>) {
        cx.end_state();
    }
}

/// A sentry that is off duty.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sleep;
register_state!(Sentry, Sleep);

impl State<Sentry> for Sleep {
    fn init(&mut self, cx: &mut StateContext<Sentry>) {
        cx.queue_task(Subsystem::ACTION, npc_mind::behaviour::Wait::new(Duration::from_secs(3600)));
    }
}
