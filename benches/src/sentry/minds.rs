//! The sentry in npc-mind, with nothing but the core API.

use std::time::Duration;

use npc_mind::prelude::*;
use npc_mind::{RegisteredState, RegisteredTask};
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

/// A game that has the sentry's tasks and states, whatever its owner is.
pub(super) trait SentryGame: Game<Event = Noise> {
    fn body<'a>(owner: &'a mut Self::Owner<'_>) -> &'a mut Body;
}

impl SentryGame for Sentry {
    #[inline]
    fn body<'a>(owner: &'a mut Self::Owner<'_>) -> &'a mut Body {
        owner
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Walk;
register_task!(Sentry, Walk);

impl<G: SentryGame> Task<G> for Walk {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        done_if(G::body(cx.owner).walk())
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Wait(u8);
register_task!(Sentry, Wait);

impl<G: SentryGame> Task<G> for Wait {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        done_if(G::body(cx.owner).wait(&mut self.0))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Scan(u8);
register_task!(Sentry, Scan);

impl<G: SentryGame> Task<G> for Scan {
    fn perform(&mut self, cx: &mut TaskContext<G>) -> Status {
        done_if(G::body(cx.owner).look(&mut self.0))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Patrol;
register_state!(Sentry, Patrol);

impl<G: SentryGame> State<G> for Patrol
where
    Walk: RegisteredTask<G>,
    Wait: RegisteredTask<G>,
    Look: RegisteredState<G>,
{
    fn init(&mut self, cx: &mut StateContext<G>) {
        cx.queue_task(Subsystem::MOVEMENT, Walk);
        cx.queue_task(Subsystem::MOVEMENT, Wait(WAIT_FRAMES));
    }

    fn on_event(&mut self, cx: &mut StateContext<G>, _: &Noise) {
        cx.clear_tasks(Subsystem::MOVEMENT);
        cx.push_state(Look);
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<G>, _: &FinishedTask<G>) {
        if cx.is_idle(Subsystem::MOVEMENT) {
            self.init(cx);
        }
    }

    fn on_resume(&mut self, cx: &mut StateContext<G>) {
        self.init(cx);
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Look;
register_state!(Sentry, Look);

impl<G: SentryGame> State<G> for Look
where
    Scan: RegisteredTask<G>,
{
    fn init(&mut self, cx: &mut StateContext<G>) {
        cx.switch_task(Subsystem::SENSES, Scan(LOOK_FRAMES));
    }

    fn on_event(&mut self, cx: &mut StateContext<G>, _: &Noise) {
        self.init(cx);
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<G>, _: &FinishedTask<G>) {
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
