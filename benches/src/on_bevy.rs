//! The sentry in the Bevy plugin, beside a plain crowd and Bevy's other AI crates.

use crate::hosts::Crowded;
use crate::sentry::minds::Sentry;
use crate::sentry::{behave, brain, plugin};
use crate::table::{self, figure};
use crate::workload::Contender;
use crate::{Fallible, measure, schedules};

const AGENTS: u64 = 100_000;

pub fn compare() -> Fallible {
    schedules::use_two_bevy_threads();
    let contenders = [
        Contender::new("A plain crowd", |agents| Box::new(Crowded::<Sentry>::new(agents))),
        Contender::new("bevy_npc_mind", plugin::on_one_thread),
        Contender { is_exact: false, ..Contender::new("big-brain", brain::build) },
        Contender::new("bevy_behave", behave::build),
        Contender::new("A plain crowd, two threads", |agents| {
            Box::new(Crowded::<Sentry>::new(agents).on_threads(2))
        }),
        Contender::new("bevy_npc_mind, two threads", plugin::on_all_threads),
    ];
    let times = Vec::from_iter(measure::race(&contenders, AGENTS)?.into_iter().flatten());
    table::head(["100,000 sentries", "Frame", "Against a plain crowd", "Bytes"]);
    for (contender, time) in contenders.iter().zip(&times) {
        let frame = format!("{} ms", figure(time * AGENTS as f64 / 1e6));
        let bytes = figure(measure::heap_bytes(contender));
        table::row(contender.name, [frame, format!("{:.2}x", time / times[0]), bytes]);
    }
    Ok(())
}
