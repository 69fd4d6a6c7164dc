//! The sentry as a hand-written enum over a `Vec`.

use npc_mind::Mind;
use serde::{Deserialize, Serialize};

use super::minds::Sentry;
use super::{LOOK_FRAMES, WAIT_FRAMES};
use crate::workload::{Body, Run, checksum, hears_noise};

#[derive(Serialize, Deserialize)]
enum Mode {
    Walk,
    Wait(u8),
    Look(u8),
}

#[derive(Serialize, Deserialize)]
pub struct Sentries<Padding = ()>(Vec<(Body, Mode, Padding)>);

/// Padding that nothing reads, to show what an array as large as one of minds costs to walk.
pub const LIKE_A_MIND: [u32; size_of::<Mind<Sentry>>() / 4 - 1] = [0; _];

impl Sentries {
    pub fn new(agents: u64) -> Self {
        Self::padded(agents, ())
    }
}

impl<Padding: Copy> Sentries<Padding> {
    pub fn padded(agents: u64, padding: Padding) -> Self {
        Self((0..agents).map(|agent| (Body::new(agent), Mode::Walk, padding)).collect())
    }
}

impl<Padding> Run for Sentries<Padding> {
    fn shrink_to_fit(&mut self) {
        self.0.shrink_to_fit();
    }

    fn frame(&mut self, frame: u64) {
        for (agent, (body, mode, _)) in (0..).zip(&mut self.0) {
            if hears_noise(agent, frame) {
                *mode = Mode::Look(LOOK_FRAMES);
            }
            let (is_over, next) = match mode {
                Mode::Walk => (body.walk(), Mode::Wait(WAIT_FRAMES)),
                Mode::Wait(left) => (body.wait(left), Mode::Walk),
                Mode::Look(left) => (body.look(left), Mode::Walk),
            };
            if is_over {
                *mode = next;
            }
        }
    }

    fn checksum(&mut self) -> u64 {
        checksum(self.0.iter().map(|(body, ..)| body))
    }
}
