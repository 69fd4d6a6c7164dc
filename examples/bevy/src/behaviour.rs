//! Pilgrims follow a guide, who counts them.

use bevy_ecs::prelude::Mut;
use npc_mind::Address;
use npc_mind::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Position, Snapshot};

/// The game.
pub struct Road;

impl Game for Road {
    type Owner<'a> = Pilgrim<'a>;
    /// Who follows this one.
    type Memory = Vec<Address>;
    type Event = Word;
}

/// What a mind borrows from the queries for one think. `Mut` marks only what it changes.
pub struct Pilgrim<'a> {
    /// Its own.
    pub position: Mut<'a, Position>,
    /// Everyone's.
    pub others: &'a Snapshot,
}

/// What a pilgrim tells the guide.
#[derive(Clone, Serialize, Deserialize)]
pub enum Word {
    /// It has started to follow.
    Hello(Address),
    /// It has stopped, for whatever reason.
    Farewell(Address),
}

/// Wanders, and keeps a list of followers.
#[derive(Clone, Serialize, Deserialize)]
pub struct Guide;
register_state!(Road, Guide);

impl State<Road> for Guide {
    fn think(&mut self, cx: &mut StateContext<Road>) {
        cx.owner.position.0 += cx.rng.random_range(0..3);
    }

    fn on_event(&mut self, cx: &mut StateContext<Road>, word: &Word) {
        match *word {
            Word::Hello(pilgrim) => cx.memory.push(pilgrim),
            Word::Farewell(pilgrim) => cx.memory.retain(|&other| other != pilgrim),
        }
    }
}

/// Follows another entity, and goes home once that is gone. It is both a state and its one task.
#[derive(Clone, Serialize, Deserialize)]
pub struct Follow(pub Address);
register_state!(Road, Follow);
register_task!(Road, Follow);

impl State<Road> for Follow {
    fn init(&mut self, cx: &mut StateContext<Road>) {
        cx.queue_task(Subsystem::MOVEMENT, self.clone());
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<Road>, _: &FinishedTask<Road>) {
        cx.despawn();
    }
}

impl Task<Road> for Follow {
    fn init(&mut self, cx: &mut TaskContext<Road>) {
        cx.mail(self.0, Word::Hello(cx.address()));
    }

    fn perform(&mut self, cx: &mut TaskContext<Road>) -> Status {
        let Some(&goal) = cx.owner.others.0.get(&self.0) else { return Status::Failed };
        cx.owner.position.0 += (goal - cx.owner.position.0).signum() * cx.rng.random_range(0..4);
        Status::Running
    }

    fn on_finish(&mut self, cx: &mut TaskContext<Road>, _: Outcome) {
        cx.mail(self.0, Word::Farewell(cx.address()));
    }
}
