//! A small game for ready-made behaviour and data files, whose agent writes down what it does.
#![allow(dead_code, reason = "each test program uses its own part")]

use std::collections::BTreeMap;
use std::time::Duration;

use npc_mind::Line;
use npc_mind::behaviour::{Alertness, Condition, Facts, Scorer};
use npc_mind::prelude::*;
use npc_mind::{BoxedTask, RegisteredTask, register_condition, register_scorer};
use serde::{Deserialize, Serialize};

pub const TURN: Duration = Duration::from_millis(10);

pub struct Stage;

impl Game for Stage {
    type Owner<'a> = Body;
    type Memory = Notes;
    type Event = Cue;

    fn on_event(cx: &mut StateContext<Self>, cue: &Cue) -> npc_mind::Delivery {
        let now = cx.now();
        match cue {
            Cue::Say(bark) => bark.say(cx),
            Cue::Scare(amount) => cx.memory.alert.raise(*amount, now),
            Cue::Knock | Cue::Bell { .. } => {}
        }
        npc_mind::Delivery::Pass
    }

    fn on_bark_started(cx: &mut TaskContext<Self>, line: &Line) -> Duration {
        cx.owner.log.push(format!("says:{}", line.text));
        cx.owner.priorities_said += i64::from(line.priority);
        TURN * 3
    }

    fn on_bark_cut_off(cx: &mut TaskContext<Self>, line: &Line) {
        cx.owner.log.push(format!("cut:{}", line.text));
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Body {
    pub log: Vec<String>,
    pub moved: Duration,
    pub priorities_said: i64,
    pub dials: [f32; 3],
    #[cfg(feature = "data")]
    #[serde(skip)]
    pub definitions: npc_mind::data::Definitions<Stage>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notes {
    pub alert: Alertness<Stage>,
    pub name: String,
    pub senses: Senses,
    pub skills: BTreeMap<u8, f32>,
    pub mood: Mood,
    pub habit: Option<BoxedTask<Stage>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Senses {
    pub sight: f32,
    pub hearing: u8,
    pub delay: Duration,
    pub cone: (i8, i8),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mood {
    Calm,
    Sour { at: u8, much: u8 },
    Merry(u8),
}

impl Default for Notes {
    fn default() -> Self {
        Self {
            alert: Alertness::default(),
            name: "nobody".into(),
            senses: Senses { sight: f32::INFINITY, hearing: 7, delay: TURN, cone: (-1, 1) },
            skills: [(1, 0.5)].into(),
            mood: Mood::Sour { at: 1, much: 2 },
            habit: Some(BoxedTask::new(act("habit", 9))),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Cue {
    #[serde(alias = "Rap")]
    Knock,
    #[serde(alias = "Gong")]
    Bell {
        times: u8,
    },
    Say(npc_mind::behaviour::Bark),
    Scare(f32),
}

/// Writes down its hooks, and ends in its last turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Act {
    pub name: String,
    #[serde(default)]
    pub turns: u32,
    #[serde(default)]
    pub fails: bool,
}
register_task!(Stage, Act);

pub fn act(name: &str, turns: u32) -> Act {
    Act { name: name.into(), turns, fails: false }
}

pub fn botch(name: &str, turns: u32) -> Act {
    Act { fails: true, ..act(name, turns) }
}

impl Task<Stage> for Act {
    fn init(&mut self, cx: &mut TaskContext<Stage>) {
        cx.owner.log.push(format!("+{}", self.name));
    }

    fn perform(&mut self, cx: &mut TaskContext<Stage>) -> Status {
        cx.owner.log.push(self.name.clone());
        cx.owner.moved += cx.dt();
        self.turns = self.turns.saturating_sub(1);
        match (self.turns, self.fails) {
            (0, false) => Status::Done,
            (0, true) => Status::Failed,
            _ => Status::Running,
        }
    }

    fn on_suspend(&mut self, cx: &mut TaskContext<Stage>) {
        cx.owner.log.push(format!("<{}", self.name));
    }

    fn on_resume(&mut self, cx: &mut TaskContext<Stage>) {
        cx.owner.log.push(format!(">{}", self.name));
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Stage>, outcome: Outcome) {
        let mark = if outcome == Outcome::Interrupted { '!' } else { '-' };
        cx.owner.log.push(format!("{mark}{}", self.name));
    }
}

/// One of the body's dials: as a score, or as whether it is above zero.
#[derive(Serialize, Deserialize)]
pub struct Dial(pub usize);
register_condition!(Stage, Dial);
register_scorer!(Stage, Dial);

impl Condition<Stage> for Dial {
    fn holds(&self, facts: &Facts<Stage>) -> bool {
        facts.owner.dials[self.0] > 0.0
    }
}

impl Scorer<Stage> for Dial {
    fn score(&self, facts: &Facts<Stage>) -> f32 {
        facts.owner.dials[self.0]
    }
}

/// Writes down how each task ends.
#[derive(Clone, Serialize, Deserialize)]
pub struct Audience;
register_state!(Stage, Audience);

impl State<Stage> for Audience {
    fn on_task_finished(&mut self, cx: &mut StateContext<Stage>, task: &FinishedTask<Stage>) {
        cx.owner.log.push(format!("{:?}", task.outcome()));
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Actor {
    pub mind: Mind<Stage>,
    pub body: Body,
}

impl Actor {
    pub fn new(mind: Mind<Stage>) -> Self {
        Self { mind, body: Body::default() }
    }

    pub fn doing(task: impl RegisteredTask<Stage>) -> Self {
        let mut actor = Self::new(Mind::new(Audience, 1));
        actor.mind.queue_task(Subsystem::ACTION, task);
        actor
    }

    pub fn with_dials(mut self, dials: [f32; 3]) -> Self {
        self.body.dials = dials;
        self
    }

    /// What happens in one think. The mind is saved and restored first, so every test checks that.
    pub fn think_for(&mut self, dt: Duration) -> String {
        self.mind = Mind::restore(&self.mind.save().unwrap()).unwrap();
        self.mind.think(&mut self.body, dt);
        std::mem::take(&mut self.body.log).join(" ")
    }

    pub fn think(&mut self) -> String {
        self.think_for(TURN)
    }

    /// What happens in each of so many thinks, with bars between.
    pub fn thinks(&mut self, count: usize) -> String {
        (0..count).map(|_| self.think()).collect::<Vec<_>>().join("|")
    }

    /// Pushes a state over its tasks for a time.
    pub fn suspend_for(&mut self, time: Duration) -> String {
        self.mind.push_state(Audience);
        let suspended = self.think_for(Duration::ZERO);
        self.think_for(time);
        self.mind.end_state();
        format!("{suspended}|{}", self.think_for(Duration::ZERO))
    }
}
