//! The sentry's two trees in npc-mind. As in bonsai-bt, a task that acts uses up the frame's `dt`, so
//! the next one waits for the next frame.

use std::sync::LazyLock;

use npc_mind::behaviour::{Check, Condition, Facts, Fallback, Repeat, Sequence, Tree};
use npc_mind::data::Definitions;
use npc_mind::prelude::*;
use npc_mind::{
    BoxedTask, Delivery, RegisteredTask, register_condition, register_data, register_tree,
    register_value,
};
use serde::{Deserialize, Serialize};

use super::wide::wide;
use crate::hosts::{Bare, Noise, Workload, done_if};
use crate::sentry::{LOOK_FRAMES, WAIT_FRAMES};
use crate::workload::Body;

pub struct Watch;

impl Game for Watch {
    type Owner<'a> = Body;
    type Memory = ();
    type Event = Noise;

    fn on_event(cx: &mut StateContext<Self>, _: &Noise) -> Delivery {
        cx.owner.is_alarmed = true;
        Delivery::Consume
    }
}

impl Workload for Watch {
    fn mind(agent: u64) -> Mind<Self> {
        Mind::new(Duty::Plain, agent)
    }
}

static DEFINITIONS: LazyLock<Definitions<Watch>> = LazyLock::new(|| {
    Definitions::from_text("trees.toml", include_str!("trees.toml")).expect("the file is right")
});
register_data!(Watch, |_| &DEFINITIONS);
register_value!(Watch, wait, |_| WAIT_FRAMES);
register_value!(Watch, look, |_| LOOK_FRAMES);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Walk;
register_task!(Watch, Walk);

impl Task<Watch> for Walk {
    fn perform(&mut self, cx: &mut TaskContext<Watch>) -> Status {
        if cx.owner.is_alarmed {
            Status::Failed
        } else {
            done_if(!cx.dt().is_zero() && cx.owner.walk())
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Stand(pub(super) u8);
register_task!(Watch, Stand);

impl Task<Watch> for Stand {
    fn perform(&mut self, cx: &mut TaskContext<Watch>) -> Status {
        if cx.owner.is_alarmed {
            Status::Failed
        } else {
            done_if(!cx.dt().is_zero() && cx.owner.wait(&mut self.0))
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Look(pub(super) u8);
register_task!(Watch, Look);

impl Task<Watch> for Look {
    fn perform(&mut self, cx: &mut TaskContext<Watch>) -> Status {
        if std::mem::take(&mut cx.owner.is_alarmed) {
            self.0 = LOOK_FRAMES;
        }
        done_if(!cx.dt().is_zero() && cx.owner.look(&mut self.0))
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Alarmed;
register_condition!(Watch, Alarmed);

impl Condition<Watch> for Alarmed {
    fn holds(&self, facts: &Facts<Watch>) -> bool {
        facts.owner.is_alarmed
    }
}

fn patrol() -> Sequence<Watch> {
    Sequence::new().then(Walk).then(Stand(WAIT_FRAMES))
}

fn plain() -> impl RegisteredTask<Watch> {
    Repeat::forever(Fallback::new().or(patrol()).or(Look(LOOK_FRAMES)))
}
register_tree!(Watch, plain);

fn reactive() -> impl RegisteredTask<Watch> {
    let look = Sequence::new().then(Check::new(Alarmed)).then(Look(LOOK_FRAMES));
    Repeat::forever(Fallback::reactive().or(look).or(patrol()))
}
register_tree!(Watch, reactive);

/// A state that runs one tree for ever.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Duty {
    Plain,
    PlainFromFile,
    PlainUnnamed,
    Reactive,
    ReactiveFromFile,
    WithArguments,
    WithBindings,
    Wide,
    WideUnnamed,
}
register_state!(Watch, Duty);

impl State<Watch> for Duty {
    fn init(&mut self, cx: &mut StateContext<Watch>) {
        // Built once, so that the agents share these as far as unnamed trees can be shared.
        static UNNAMED: LazyLock<[BoxedTask<Watch>; 2]> =
            LazyLock::new(|| [BoxedTask::new(plain()), BoxedTask::new(wide())]);
        let named = |name| BoxedTask::new(Tree::named(name));
        let tree = match self {
            Self::Plain => named("plain"),
            Self::PlainFromFile => named("PlainFromFile"),
            Self::PlainUnnamed => UNNAMED[0].clone(),
            Self::Reactive => named("reactive"),
            Self::ReactiveFromFile => named("ReactiveFromFile"),
            Self::WithArguments => named("WithArguments"),
            Self::WithBindings => named("WithBindings"),
            Self::Wide => named("wide"),
            Self::WideUnnamed => UNNAMED[1].clone(),
        };
        cx.queue_task(Subsystem::MOVEMENT, tree);
    }
}

pub fn on_duty(agents: u64, duty: Duty) -> Bare<Watch> {
    Bare::of(agents, |agent| Mind::new(duty, agent))
}
