//! Miners who dig for a random time, rest when they are told to, and tell each other of their finds.

use std::fmt::Display;
use std::time::Duration;

use npc_mind::behaviour::{Repeat, Sequence, Wait};
use npc_mind::live::{Agents, Host, HostError};
use npc_mind::prelude::*;
use npc_mind::{Address, Crowd, save};
use serde::{Deserialize, Serialize};

use crate::common::ms;

pub struct Mine;

impl Game for Mine {
    type Owner<'a> = Shift<'a>;
    type Memory = Sack;
    type Event = Shout;
}

pub struct Shift<'a> {
    miner: &'a mut Miner,
    richness: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sack {
    pub ore: u32,
    pub slips: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Shout {
    Rest,
    Found(u32),
}

#[derive(Serialize, Deserialize)]
pub struct Miner {
    pub name: String,
    depth: f32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Dig;
register_task!(Mine, Dig);

impl Task<Mine> for Dig {
    fn perform(&mut self, cx: &mut TaskContext<Mine>) -> Status {
        cx.owner.miner.depth += 1.0;
        match cx.rng.random_range(0..12) {
            0 => cx.fail("the rock is too hard"),
            1..3 => {
                cx.memory.ore += cx.owner.richness;
                cx.mail(1, Shout::Found(cx.memory.ore));
                Status::Done
            }
            _ => Status::Running,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Work;
register_state!(Mine, Work);

impl State<Mine> for Work {
    fn init(&mut self, cx: &mut StateContext<Mine>) {
        let round = Sequence::new().then(Dig).then(Wait::new(ms(30)));
        cx.queue_task(Subsystem::ACTION, Repeat::forever(round));
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<Mine>, _: &FinishedTask<Mine>) {
        cx.memory.slips += 1;
        self.init(cx);
    }

    fn on_event(&mut self, cx: &mut StateContext<Mine>, event: &Shout) {
        if let Shout::Rest = event {
            cx.push_state(Nap);
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Nap;
register_state!(Mine, Nap);

impl State<Mine> for Nap {
    fn init(&mut self, cx: &mut StateContext<Mine>) {
        cx.queue_task(Subsystem::ACTION, Wait::new(Duration::from_secs(60)));
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<Mine>, _: &FinishedTask<Mine>) {
        cx.end_state();
    }
}

pub struct World {
    pub frame: u64,
    pub crowd: Crowd<Mine, Miner>,
    /// These two stand for a data file: what it says, and what the game has read from it.
    pub file: Result<u32, &'static str>,
    richness: u32,
    /// Its `load` leaves the frame count as it is.
    pub loads_badly: bool,
    pub can_save: bool,
}

impl World {
    /// They think in every frame, or at one of two slower rates.
    pub fn new(miners: u64) -> Self {
        let mut crowd = Crowd::new();
        for number in 1..=miners {
            let id = crowd.spawn(
                Mind::new(Work, number),
                Miner { name: format!("miner {number}."), depth: 0.0 },
            );
            crowd.set_interval(id, ms([35, 0, 20][number as usize % 3])).unwrap();
        }
        Self { frame: 0, crowd, file: Ok(1), richness: 1, loads_badly: false, can_save: true }
    }

    /// Frames differ in length, so that playing one again needs its own.
    pub fn next_dt(&self) -> Duration {
        ms([10, 10, 10, 0, 17][self.frame as usize % 5])
    }

    pub fn digest(&self) -> u64 {
        save::digest(&(self.frame, &self.crowd)).unwrap()
    }

    pub fn mind(&self, number: u64) -> &Mind<Mine> {
        self.crowd.mind(Address::new(number)).unwrap()
    }

    /// The digest of each frame up to `last`, with no debugger.
    pub fn digests(mut self, last: u64) -> Vec<u64> {
        let mut digests = vec![self.digest()];
        while self.frame < last {
            self.step(self.next_dt()).unwrap();
            digests.push(self.digest());
        }
        digests
    }
}

impl Host for World {
    type Game = Mine;
    type Body = Miner;

    fn agents(&mut self) -> &mut impl Agents<Mine, Miner> {
        &mut self.crowd
    }

    fn name(miner: &Miner) -> impl Display {
        &miner.name
    }

    fn position(miner: &Miner) -> Option<[f32; 2]> {
        Some([0.0, miner.depth])
    }

    fn clock(&self) -> (u64, Duration) {
        (self.frame, self.crowd.now())
    }

    fn save(&self) -> Result<Vec<u8>, HostError> {
        self.can_save.then_some(()).ok_or("not now")?;
        Ok([&self.frame.to_le_bytes()[..], &save::to_bytes(&self.crowd)?].concat())
    }

    fn load(&mut self, bytes: &[u8]) -> Result<(), HostError> {
        let (frame, crowd) = bytes.split_first_chunk().ok_or("it is too short")?;
        let (frame, crowd) = (u64::from_le_bytes(*frame), save::from_bytes(crowd)?);
        (self.frame, self.crowd) = (if self.loads_badly { self.frame } else { frame }, crowd);
        Ok(())
    }

    fn step(&mut self, dt: Duration) -> Result<(), HostError> {
        let richness = self.richness;
        self.crowd.update(dt, |thinker, miner, _| thinker.think(&mut Shift { miner, richness }));
        self.frame += 1;
        Ok(())
    }

    fn reload(&mut self) -> Result<bool, HostError> {
        let richness = self.file?;
        Ok(std::mem::replace(&mut self.richness, richness) != richness)
    }
}
