//! The sentry: walk to a waypoint, wait five frames, and look round for ten after a noise.

#[cfg(feature = "bevy-peers")]
pub mod behave;
pub mod bonsai;
#[cfg(feature = "bevy-peers")]
pub mod brain;
mod history;
pub mod minds;
pub mod plain;
#[cfg(feature = "bevy-peers")]
pub mod plugin;

use crate::hosts::{Bare, Crowded};
use crate::workload::Contender;

pub const WAIT_FRAMES: u8 = 5;
pub const LOOK_FRAMES: u8 = 10;

/// The checksum of 1,000 agents after 600 frames.
pub const REFERENCE: u64 = 0xcd9f_8899_14e6_7545;

/// The enum comes first.
pub const CONTENDERS: &[Contender] = &[
    Contender::new("enum", |agents| Box::new(plain::Sentries::new(agents))),
    Contender::new("enum, padded", |agents| {
        Box::new(plain::Sentries::padded(agents, plain::LIKE_A_MIND))
    }),
    Contender::new("npc-mind, bare", |agents| Box::new(Bare::<minds::Sentry>::new(agents))),
    Contender::new("npc-mind, bare, after a letter", |agents| {
        Box::new(Bare::of(agents, history::after_a_letter))
    }),
    Contender::new("npc-mind, bare, after a host request", |agents| {
        Box::new(Bare::of(agents, history::after_a_request))
    }),
    Contender::new("npc-mind, bare, after a cooldown", |agents| {
        Box::new(Bare::of(agents, history::after_a_cooldown))
    }),
    Contender::new("npc-mind, crowd", |agents| Box::new(Crowded::<minds::Sentry>::new(agents))),
    Contender::new("bonsai-bt", |agents| Box::new(bonsai::Sentries::new(agents))),
    #[cfg(feature = "bevy-peers")]
    Contender {
        is_exact: false,
        most_agents: 100_000,
        ..Contender::new("big-brain", brain::build)
    },
    #[cfg(feature = "bevy-peers")]
    Contender { most_agents: 100_000, ..Contender::new("bevy_behave", behave::build) },
];
