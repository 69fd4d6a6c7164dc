//! The siege by hand: an enum of jobs, and a `VecDeque` for each subsystem.

use std::collections::VecDeque;

use super::jobs::{self, Work, for_each_job};
use super::{LANES, STUN_FRAMES};
use crate::workload::{Body, Run, checksum, hears_noise};

macro_rules! job_enum {
    ($($number:literal $job:ident),*) => {
        enum Job {
            $($job(jobs::$job)),*
        }

        impl Job {
            fn new((number, roll): (usize, u64)) -> Self {
                match number {
                    $($number => Self::$job(Work::new(roll)),)*
                    _ => unreachable!("there are twelve jobs"),
                }
            }

            fn step(&mut self, body: &mut Body) -> bool {
                match self {
                    $(Self::$job(job) => job.step(body)),*
                }
            }
        }
    };
}
for_each_job!(job_enum);

struct Soldier {
    body: Body,
    queues: [VecDeque<Job>; LANES],
    turn: usize,
    stun_left: u8,
}

pub struct Soldiers(Vec<Soldier>);

impl Soldiers {
    pub fn new(agents: u64) -> Self {
        let soldier = |body: Body| {
            let queues =
                std::array::from_fn(|lane| jobs::plan(lane, &body).map(Job::new).collect());
            Soldier { body, queues, turn: 0, stun_left: 0 }
        };
        Self((0..agents).map(Body::new).map(soldier).collect())
    }
}

impl Run for Soldiers {
    fn frame(&mut self, frame: u64) {
        for (agent, Soldier { body, queues, turn, stun_left }) in (0..).zip(&mut self.0) {
            if hears_noise(agent, frame) {
                (*stun_left, *turn) = (STUN_FRAMES, 0);
            }
            if *stun_left > 0 {
                body.look(stun_left);
                continue;
            }
            let queue = &mut queues[*turn];
            if queue[0].step(body) {
                queue.pop_front();
                if queue.is_empty() {
                    queue.extend(jobs::plan(*turn, body).map(Job::new));
                }
            }
            *turn = (*turn + 1) % LANES;
        }
    }

    fn checksum(&mut self) -> u64 {
        checksum(self.0.iter().map(|soldier| &soldier.body))
    }
}
