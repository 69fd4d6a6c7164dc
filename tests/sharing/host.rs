//! One way to play a story in a crowd or with bare minds, straight or with a restore before every frame.

use std::collections::BTreeMap;
use std::time::Duration;

use npc_mind::crowd::OnPanic;
use npc_mind::data::Definitions;
use npc_mind::reserve::Reservations;
use npc_mind::{Crowd, save};
use serde::{Deserialize, Serialize};

use crate::camp::*;

pub type Campers = Crowd<Camp, Vec<String>>;

#[derive(Serialize, Deserialize)]
pub enum Agents {
    Crowd(Box<Campers>),
    Bare(Vec<(Mind<Camp>, Vec<String>)>, Box<Reservations>, u64),
}

pub struct Host {
    pub agents: Agents,
    pub world: World,
    pub frame: Duration,
    restores: bool,
}

/// Plays `story` with each kind of host, and at two think rates.
pub fn each_way(story: impl Fn(&mut Host)) {
    for (is_crowd, restores, frame) in [
        (true, false, 10),
        (true, true, 10),
        (false, false, 10),
        (false, true, 10),
        (true, false, 3),
    ] {
        println!("in a crowd: {is_crowd}, with restores: {restores}, frames of {frame} ms");
        story(&mut Host { restores, frame: ms(frame), ..Host::new(is_crowd) });
    }
}

/// The same, for what only a crowd does.
pub fn in_crowds(story: impl Fn(&mut Host)) {
    [false, true].into_iter().for_each(|restores| story(&mut Host { restores, ..Host::new(true) }));
}

impl Host {
    pub fn new(is_crowd: bool) -> Self {
        let mut crowd = Box::new(Campers::new());
        crowd.set_on_panic(OnPanic::SetAside);
        let agents = if is_crowd {
            Agents::Crowd(crowd)
        } else {
            Agents::Bare(Vec::new(), Box::default(), 0)
        };
        Self { agents, world: World::default(), frame: ms(10), restores: false }
    }

    pub fn crowd(&mut self) -> &mut Campers {
        let Agents::Crowd(crowd) = &mut self.agents else { panic!("this needs a crowd") };
        crowd
    }

    pub fn board(&mut self) -> &mut Reservations {
        match &mut self.agents {
            Agents::Crowd(crowd) => crowd.reservations_mut(),
            Agents::Bare(_, board, _) => board,
        }
    }

    /// Beds of these comforts, numbered from 1. A negative one is wet.
    pub fn make_beds(&mut self, comforts: &[f32]) {
        let made = (1..).zip(comforts).map(|(number, it)| Bed {
            number,
            comfort: it.abs(),
            is_dry: *it >= 0.0,
        });
        self.world.beds = made.collect();
        (1..=comforts.len()).for_each(|number| self.board().add(bed(number as u64), 1));
    }

    pub fn load(&mut self, text: &str) {
        self.world.definitions =
            Definitions::from_text("camp.toml", text).unwrap_or_else(|it| panic!("{it}"));
    }

    pub fn add(&mut self, mind: Mind<Camp>) -> Address {
        match &mut self.agents {
            Agents::Crowd(crowd) => crowd.spawn(mind, Vec::new()),
            Agents::Bare(minds, _, count) => {
                *count += 1;
                // At the front, since the order of bare minds must not matter.
                minds.insert(0, (mind.with_address((*count).into()), Vec::new()));
                (*count).into()
            }
        }
    }

    pub fn spawn(&mut self, task: impl RegisteredTask<Camp>) -> Address {
        let mut mind = Mind::new(Idle, 7);
        mind.queue_task(Subsystem::ACTION, task);
        self.add(mind)
    }

    /// Spawns an agent, and lets it get started.
    pub fn start(&mut self, task: impl RegisteredTask<Camp>) -> Address {
        let id = self.spawn(task);
        self.run(30);
        id
    }

    /// With no clean-up.
    pub fn remove(&mut self, id: Address) {
        match &mut self.agents {
            Agents::Crowd(crowd) => drop(crowd.remove(id)),
            Agents::Bare(minds, ..) => minds.retain(|(mind, _)| mind.address() != id),
        }
    }

    pub fn mind<T>(&mut self, id: Address, change: impl FnOnce(&mut Mind<Camp>) -> T) -> T {
        match &mut self.agents {
            Agents::Crowd(crowd) => change(&mut crowd.mind_mut(id).unwrap()),
            Agents::Bare(minds, ..) => {
                change(&mut minds.iter_mut().find(|it| it.0.address() == id).unwrap().0)
            }
        }
    }

    pub fn suspend(&mut self, id: Address) {
        self.mind(id, |mind| mind.push_state(Idle));
    }

    pub fn resume(&mut self, id: Address) {
        self.mind(id, Mind::end_state);
    }

    pub fn interrupt(&mut self, id: Address) {
        self.mind(id, |mind| mind.clear_tasks(Subsystem::ACTION));
    }

    /// What an agent has logged since the last call.
    pub fn log(&mut self, id: Address) -> String {
        let log = match &mut self.agents {
            Agents::Crowd(crowd) => crowd.body_mut(id).unwrap(),
            Agents::Bare(minds, ..) => {
                &mut minds.iter_mut().find(|it| it.0.address() == id).unwrap().1
            }
        };
        std::mem::take(log).join(" ")
    }

    pub fn logs<const N: usize>(&mut self, ids: [Address; N]) -> [String; N] {
        ids.map(|id| self.log(id))
    }

    /// What each mind believes that it holds.
    pub fn beliefs(&self) -> BTreeMap<Address, Vec<Resource>> {
        let belief = |mind: &Mind<Camp>| (mind.address(), mind.reserved().cloned().collect());
        match &self.agents {
            Agents::Crowd(crowd) => crowd.iter().map(|(_, mind, _)| belief(mind)).collect(),
            Agents::Bare(minds, ..) => minds.iter().map(|(mind, _)| belief(mind)).collect(),
        }
    }

    /// Gives how many thinks there were.
    pub fn run(&mut self, millis: u64) -> usize {
        (0..ms(millis).as_nanos().div_ceil(self.frame.as_nanos())).map(|_| self.step()).sum()
    }

    pub fn step(&mut self) -> usize {
        if self.restores {
            let digest = save::digest(&self.agents).unwrap();
            self.agents = match &self.agents {
                Agents::Crowd(_) => {
                    save::from_bytes(&save::to_bytes(&self.agents).unwrap()).unwrap()
                }
                Agents::Bare(..) => {
                    serde_json::from_str(&serde_json::to_string(&self.agents).unwrap()).unwrap()
                }
            };
            assert_eq!(save::digest(&self.agents).unwrap(), digest);
        }
        self.agents.step(&self.world, self.frame)
    }
}

impl Agents {
    pub fn step(&mut self, world: &World, dt: Duration) -> usize {
        match self {
            Self::Crowd(crowd) => {
                crowd
                    .update_parallel(dt, |thinker, log, _| thinker.think(&mut Lent { log, world }))
                    .thinks
            }
            Self::Bare(minds, board, _) => {
                let mut mail = Vec::new();
                for (mind, log) in minds.iter_mut() {
                    mind.think(&mut Lent { log, world }, dt);
                    mail.extend(mind.take_mail());
                }
                for letter in mail {
                    let receiver = minds.iter_mut().find(|it| it.0.address() == letter.receiver());
                    receiver.into_iter().for_each(|(mind, _)| mind.send(letter.event().clone()));
                }
                board.settle(dt, minds.iter_mut().map(|(mind, _)| mind)).unwrap();
                minds.len()
            }
        }
    }
}
