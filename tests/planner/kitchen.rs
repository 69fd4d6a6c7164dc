//! A game whose world is a row of numbers. Its saved names are in `fixtures/saves`.

use std::time::Duration;

pub use npc_mind::behaviour::*;
use npc_mind::data::Definitions;
pub use npc_mind::plan::*;
pub use npc_mind::prelude::*;
use npc_mind::reserve::Reservations;
use npc_mind::{
    RegisteredTask, register_condition, register_data, register_planner, register_reservations,
    register_scorer,
};
use serde::{Deserialize, Serialize};

pub use crate::common::{assert_mentions, ms};

pub struct Kitchen;
register_planner!(Kitchen);
register_reservations!(Kitchen);
register_data!(Kitchen, |owner| &owner.definitions);
npc_mind::register_value!(Kitchen, numbers, |owner| owner.numbers.clone());

impl Game for Kitchen {
    type Owner<'a> = World;
    type Memory = ();
    type Event = ();
}

pub const LOGS: usize = 0;
pub const FIRE: usize = 1;
pub const MEAL: usize = 2;
pub const COINS: usize = 3;
pub const HUNGER: usize = 4;

#[derive(Default)]
pub struct World {
    pub numbers: Vec<i32>,
    /// The tasks of these names fail, and those of the next do nothing.
    pub broken: Vec<&'static str>,
    pub futile: Vec<&'static str>,
    pub log: Vec<String>,
    pub definitions: Definitions<Kitchen>,
}

#[derive(Serialize, Deserialize)]
pub struct Read(pub usize);
register_condition!(Kitchen, Read);
register_scorer!(Kitchen, Read);

impl Condition<Kitchen> for Read {
    fn holds(&self, facts: &Facts<Kitchen>) -> bool {
        facts.owner.numbers[self.0] > 0
    }
}

impl Scorer<Kitchen> for Read {
    fn score(&self, facts: &Facts<Kitchen>) -> f32 {
        facts.owner.numbers[self.0] as f32
    }
}

/// Logs its name, takes its time, and then adds to some numbers. It logs a `!` if it is interrupted.
#[derive(Clone, Serialize, Deserialize)]
pub struct Work {
    name: String,
    time: Duration,
    adds: Vec<(usize, i32)>,
}
register_task!(Kitchen, Work);

pub fn work(name: &str, adds: &[(usize, i32)]) -> Work {
    Work { name: name.to_owned(), time: ms(100), adds: adds.to_vec() }
}

impl Task<Kitchen> for Work {
    fn init(&mut self, cx: &mut TaskContext<Kitchen>) {
        cx.owner.log.push(self.name.clone());
        cx.sleep(self.time);
    }

    fn perform(&mut self, cx: &mut TaskContext<Kitchen>) -> Status {
        if cx.owner.broken.contains(&&*self.name) {
            return Status::Failed;
        }
        if !cx.owner.futile.contains(&&*self.name) {
            self.adds.iter().for_each(|&(number, more)| cx.owner.numbers[number] += more);
        }
        Status::Done
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Kitchen>, outcome: Outcome) {
        cx.owner.log.extend((outcome == Outcome::Interrupted).then(|| "!".to_owned()));
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Idle;
register_state!(Kitchen, Idle);

impl State<Kitchen> for Idle {
    fn on_task_finished(&mut self, cx: &mut StateContext<Kitchen>, task: &FinishedTask<Kitchen>) {
        cx.owner.log.push(format!("{:?}", task.outcome()));
    }
}

pub struct Cook {
    pub mind: Mind<Kitchen>,
    pub world: World,
    pub reservations: Reservations,
    frame: Duration,
    restores: bool,
}

/// Plays `story` at two think rates, and with a restore before every frame.
pub fn each_way(story: impl Fn(&mut Cook)) {
    for (frame, restores) in [(10, false), (10, true), (4, false)] {
        story(&mut Cook { frame: ms(frame), restores, ..Cook::new() });
    }
}

impl Cook {
    pub fn new() -> Self {
        let world = World { numbers: vec![0; 5], ..World::default() };
        Self {
            mind: Mind::new(Idle, 0),
            world,
            reservations: Reservations::new(),
            frame: ms(10),
            restores: false,
        }
    }

    pub fn start(&mut self, task: impl RegisteredTask<Kitchen>) {
        self.mind.queue_task(Subsystem::ACTION, task);
    }

    pub fn planner(&self) -> &Planner<Kitchen> {
        self.mind.task(Subsystem::ACTION).unwrap()
    }

    /// Gives what was logged meanwhile.
    pub fn run(&mut self, millis: u64) -> String {
        for _ in 0..ms(millis).as_nanos().div_ceil(self.frame.as_nanos()) {
            if self.restores {
                self.mind = Mind::restore(&self.mind.save().unwrap()).unwrap();
            }
            self.mind.think(&mut self.world, self.frame);
            self.reservations.settle(self.frame, [&mut self.mind]).unwrap();
        }
        std::mem::take(&mut self.world.log).join(" ")
    }
}
