//! What a villager is, and the tasks, scorers and states that `villagers.toml` puts together.

use std::time::Duration;

use npc_mind::Line;
use npc_mind::behaviour::{Bark, Facts, Label, Repeat, Scorer, Tree};
use npc_mind::crowd::Group;
use npc_mind::data::Definitions;
use npc_mind::prelude::*;
use npc_mind::schedule::Handle;
use npc_mind::{RegisteredTask, register_data, register_scorer, register_tree};
use serde::{Deserialize, Serialize};

use crate::frame::Loaf;

pub const EVERYONE: Group = Group::new(0);

pub struct Village;
register_data!(Village, |owner| owner.kinds);

impl Game for Village {
    type Owner<'a> = Living<'a>;
    type Memory = Habits;
    type Event = News;

    fn on_bark_started(cx: &mut TaskContext<Self>, line: &Line) -> Duration {
        cx.owner.body.doings.push(format!("cries \"{}\"", line.text));
        Duration::from_secs(60)
    }
}

/// What a mind borrows for one think.
pub struct Living<'a> {
    pub body: &'a mut Body,
    pub kinds: &'a Definitions<Village>,
    pub hour: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Body {
    pub name: String,
    /// Minutes since the last meal.
    pub hunger: u32,
    pub is_at_counter: bool,
    pub loaf: Option<Handle<Loaf>>,
    /// For the story.
    pub doings: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Habits {
    bedtime: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum News {
    Smoke,
    Fire,
    AllClear,
}

#[derive(Serialize, Deserialize)]
struct Hunger;
register_scorer!(Village, Hunger);

impl Scorer<Village> for Hunger {
    fn score(&self, facts: &Facts<Village>) -> f32 {
        facts.owner.body.hunger as f32
    }
}

#[derive(Serialize, Deserialize)]
struct Drowsiness;
register_scorer!(Village, Drowsiness);

impl Scorer<Village> for Drowsiness {
    fn score(&self, facts: &Facts<Village>) -> f32 {
        if (6..facts.memory.bedtime).contains(&facts.owner.hour) { 0.0 } else { 2.0 }
    }
}

/// Spends a while on something.
#[derive(Clone, Serialize, Deserialize)]
struct Spend {
    on: String,
    hours: u64,
}
register_task!(Village, Spend);

impl Task<Village> for Spend {
    fn init(&mut self, cx: &mut TaskContext<Village>) {
        cx.sleep(Duration::from_secs(self.hours * 3600));
    }

    fn perform(&mut self, cx: &mut TaskContext<Village>) -> Status {
        cx.owner.body.doings.push(format!("has spent {} h on {}", self.hours, self.on));
        Status::Done
    }
}

/// Waits at the counter until the shop hands over a loaf, and eats it.
#[derive(Clone, Serialize, Deserialize)]
struct Buy;
register_task!(Village, Buy);

impl Task<Village> for Buy {
    fn perform(&mut self, cx: &mut TaskContext<Village>) -> Status {
        cx.owner.body.is_at_counter = true;
        // This drops the loaf's last handle, so the shop's store frees it.
        let Some(_) = cx.owner.body.loaf.take() else { return Status::Running };
        cx.owner.body.hunger = 0;
        Status::Done
    }

    fn on_suspend(&mut self, cx: &mut TaskContext<Village>) {
        cx.owner.body.is_at_counter = false;
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Village>, _: Outcome) {
        self.on_suspend(cx);
    }
}

fn bucket_chain() -> impl RegisteredTask<Village> {
    let carry = Spend { on: "carrying buckets".to_owned(), hours: 1 };
    Repeat::forever(Label::new("carry", carry))
}
register_tree!(Village, bucket_chain, name = "BucketChain");

/// Whoever smells the smoke first calls the others.
#[derive(Clone, Serialize, Deserialize)]
struct FightFire {
    is_first: bool,
}
register_state!(Village, FightFire);

impl State<Village> for FightFire {
    fn init(&mut self, cx: &mut StateContext<Village>) {
        if self.is_first {
            cx.owner.body.doings.push("rings the fire bell".to_owned());
            cx.mail(EVERYONE, News::Fire);
        }
        Bark::new("Water!").say(cx);
        cx.queue_task(Subsystem::ACTION, Tree::named("BucketChain"));
    }

    fn on_event(&mut self, cx: &mut StateContext<Village>, news: &News) {
        if let News::AllClear = news {
            cx.end_state();
        }
    }
}
