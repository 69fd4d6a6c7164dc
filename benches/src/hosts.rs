//! Running a workload's minds: bare in a `Vec`, or in a crowd.

use npc_mind::prelude::*;
use npc_mind::{Address, Crowd};
use serde::{Deserialize, Serialize};

use crate::workload::{Body, FRAME, Run, checksum, hears_noise};

#[derive(Clone, Serialize, Deserialize)]
pub struct Noise;

pub trait Workload: for<'a> Game<Owner<'a> = Body, Event = Noise> {
    fn mind(agent: u64) -> Mind<Self>;
}

#[inline]
pub fn done_if(is_over: bool) -> Status {
    if is_over { Status::Done } else { Status::Running }
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Bare<G: Game>(Vec<(Body, Mind<G>)>);

impl<G: Workload> Bare<G> {
    pub fn new(agents: u64) -> Self {
        Self::of(agents, G::mind)
    }

    pub fn of(agents: u64, mind: impl Fn(u64) -> Mind<G>) -> Self {
        Self((0..agents).map(|agent| (Body::new(agent), mind(agent))).collect())
    }

    pub fn minds(&self) -> impl Iterator<Item = &Mind<G>> {
        self.0.iter().map(|(_, mind)| mind)
    }
}

impl<G: Workload> Run for Bare<G> {
    fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    fn frame(&mut self, frame: u64) {
        for (agent, (body, mind)) in (0..).zip(&mut self.0) {
            if hears_noise(agent, frame) {
                mind.send(Noise);
            }
            mind.think(body, FRAME);
        }
    }

    fn checksum(&mut self) -> u64 {
        checksum(self.0.iter().map(|(body, _)| body))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Crowded<G: Game> {
    pub crowd: Crowd<G, Body>,
    /// A game keeps these in its own entities, so they are no part of the measured save.
    #[serde(skip)]
    ids: Vec<Address>,
    #[serde(skip)]
    pool: Option<rayon::ThreadPool>,
}

impl<G: Workload> Crowded<G> {
    pub fn new(agents: u64) -> Self {
        let mut crowd = Crowd::new();
        let ids = (0..agents).map(|agent| crowd.spawn(G::mind(agent), Body::new(agent))).collect();
        Self { crowd, ids, pool: None }
    }

    pub fn on_threads(self, threads: usize) -> Self {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        Self { pool: Some(pool.expect("the machine can start threads")), ..self }
    }
}

impl<G: Workload> Run for Crowded<G> {
    fn frame(&mut self, frame: u64) {
        let Self { crowd, ids, pool } = self;
        let make_noise = |crowd: &mut Crowd<G, Body>| {
            for (_, &id) in (0..).zip(&*ids).filter(|&(agent, _)| hears_noise(agent, frame)) {
                crowd.send(id, Noise);
            }
        };
        match pool {
            Some(pool) => pool.install(|| {
                make_noise(crowd);
                crowd.update_parallel(FRAME, |thinker, body, _| thinker.think(body));
            }),
            None => {
                make_noise(crowd);
                crowd.update(FRAME, |thinker, body, _| thinker.think(body));
            }
        }
    }

    fn checksum(&mut self) -> u64 {
        checksum(self.crowd.iter().map(|(.., body)| body))
    }
}
