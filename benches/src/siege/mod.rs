//! The siege, a harder workload: twelve types of task, from 1 to 136 bytes, in three busy
//! subsystems whose queues are filled six deep. A noise parks them all for a four-frame stun.

mod jobs;
pub mod minds;
mod plain;

use crate::hosts::{Bare, Crowded};
use crate::workload::Contender;

const LANES: usize = 3;
const DEPTH: u64 = 6;
const STUN_FRAMES: u8 = 4;

/// The enum comes first.
pub const CONTENDERS: &[Contender] = &[
    Contender::new("enum", |agents| Box::new(plain::Soldiers::new(agents))),
    Contender::new("npc-mind, bare", |agents| Box::new(Bare::<minds::Siege>::new(agents))),
    Contender::new("npc-mind, crowd", |agents| Box::new(Crowded::<minds::Siege>::new(agents))),
];
