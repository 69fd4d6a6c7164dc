//! A watchman, with names and values that a viewer must not take for markup.

use std::collections::BTreeMap;

use npc_mind::behaviour::{Alertness, Parallel, Sequence, Wait};
use npc_mind::prelude::*;
use npc_mind::{BoxedTask, Delivery, Recorder, RegisteredState};
use serde::{Deserialize, Serialize};

use crate::common::ms;

pub const MARKUP: &str = "</script><img onerror=alert(1) src=x><!--\"";

pub struct Tower;

impl Game for Tower {
    type Owner<'a> = ();
    type Memory = Notes;
    type Event = News;

    fn on_event(cx: &mut StateContext<Self>, event: &News) -> Delivery {
        if let News::Stunned = event {
            cx.reset_state(Odd);
        }
        Delivery::Pass
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Notes {
    pub noises: Vec<u8>,
    pub motto: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub seen: BTreeMap<u32, u32>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub heard: BTreeMap<u32, u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<BoxedTask<Tower>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alert: Option<Alertness<Tower>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum News {
    Noise(u8),
    Stunned,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Step {
    pub turns: u8,
    pub trips: bool,
}
register_task!(Tower, Step);

impl Task<Tower> for Step {
    fn perform(&mut self, _: &mut TaskContext<Tower>) -> Status {
        self.turns -= 1;
        match (self.turns, self.trips) {
            (0, false) => Status::Done,
            (0, true) => Status::Failed,
            _ => Status::Running,
        }
    }
}

pub fn step(turns: u8) -> Step {
    Step { turns, trips: false }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Round;
register_state!(Tower, Round);

impl State<Tower> for Round {
    fn init(&mut self, cx: &mut StateContext<Tower>) {
        let both = Parallel::all().with(step(3)).with(Wait::new(ms(900)));
        cx.queue_task(Subsystem::MOVEMENT, Sequence::new().then(step(1)).then(both));
        cx.queue_task(Subsystem::MOVEMENT, step(9));
    }

    fn on_event(&mut self, cx: &mut StateContext<Tower>, event: &News) {
        if let &News::Noise(volume) = event {
            cx.memory.noises.push(volume);
            cx.mail_after(7, ms(5), event.clone());
            cx.push_state(Look { volume });
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Look {
    volume: u8,
}
register_state!(Tower, Look);

impl State<Tower> for Look {
    fn init(&mut self, cx: &mut StateContext<Tower>) {
        cx.queue_task(
            Subsystem::SENSES,
            Step { turns: cx.memory.noises.len() as u8 % 3 + 1, trips: true },
        );
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<Tower>, _: &FinishedTask<Tower>) {
        cx.end_state();
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Odd;
register_state!(Tower, Odd, name = MARKUP);
register_task!(Tower, Odd, name = MARKUP);

impl State<Tower> for Odd {
    fn init(&mut self, cx: &mut StateContext<Tower>) {
        cx.memory.motto = Some(format!("{MARKUP}/*SCRIPT*/"));
        cx.queue_task(Subsystem::ACTION, Odd);
    }
}

impl Task<Tower> for Odd {
    fn perform(&mut self, _: &mut TaskContext<Tower>) -> Status {
        Status::Running
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Idle;
register_state!(Tower, Idle);

impl State<Tower> for Idle {}

pub fn recorded(first: impl RegisteredState<Tower>) -> (Recorder, Mind<Tower>) {
    let (recorder, mut mind) = (Recorder::new(), Mind::new(first, 1));
    mind.record(&recorder, "Wat");
    (recorder, mind)
}

pub fn think(mind: &mut Mind<Tower>, recorder: &Recorder, frames: u32) {
    for _ in 0..frames {
        recorder.next_frame(ms(10));
        mind.think(&mut (), ms(10));
    }
}

/// Two frames of his round, a noise, and a stun in frame 7.
pub fn eventful(recorder: &Recorder, name: &str) -> Mind<Tower> {
    let mut mind = Mind::new(Round, 1);
    mind.record(recorder, name);
    think(&mut mind, recorder, 2);
    mind.send(News::Noise(4));
    think(&mut mind, recorder, 4);
    mind.send(News::Stunned);
    think(&mut mind, recorder, 2);
    mind
}
