//! The sentry as a behaviour tree, and a wide tree beside it.

pub mod minds;
mod wide;

use minds::{Duty, on_duty};

use crate::sentry::{bonsai, plain};
use crate::workload::Contender;

/// The enum comes first.
pub const CONTENDERS: &[Contender] = &[
    Contender::new("enum", |agents| Box::new(plain::Sentries::new(agents))),
    Contender::new("npc-mind, plain", |agents| Box::new(on_duty(agents, Duty::Plain))),
    Contender::new("npc-mind, plain, from a file", |agents| {
        Box::new(on_duty(agents, Duty::PlainFromFile))
    }),
    Contender::new("npc-mind, plain, unnamed", |agents| {
        Box::new(on_duty(agents, Duty::PlainUnnamed))
    }),
    Contender::new("bonsai-bt, plain", |agents| Box::new(bonsai::Sentries::new(agents))),
    Contender::new("npc-mind, reactive", |agents| Box::new(on_duty(agents, Duty::Reactive))),
    Contender::new("npc-mind, reactive, from a file", |agents| {
        Box::new(on_duty(agents, Duty::ReactiveFromFile))
    }),
    Contender::new("npc-mind, reactive, parameters from the file", |agents| {
        Box::new(on_duty(agents, Duty::WithArguments))
    }),
    Contender::new("npc-mind, reactive, parameters from the owner", |agents| {
        Box::new(on_duty(agents, Duty::WithBindings))
    }),
    Contender::new("bonsai-bt, reactive", |agents| Box::new(bonsai::Sentries::reactive(agents))),
    // It does other work than the sentry's, so the enum is only a yardstick for it.
    Contender {
        is_exact: false,
        ..Contender::new("npc-mind, wide", |agents| Box::new(on_duty(agents, Duty::Wide)))
    },
    Contender {
        is_exact: false,
        ..Contender::new("npc-mind, wide, unnamed", |agents| {
            Box::new(on_duty(agents, Duty::WideUnnamed))
        })
    },
];
