//! Hashing, saving and restoring minds one at a time, as rollback does in every frame.

use std::hint::black_box;

use npc_mind::{Mind, SaveError};

use crate::Fallible;
use crate::hosts::{Bare, Workload};
use crate::measure::{self, seconds};
use crate::sentry::minds::Sentry;
use crate::siege::minds::Siege;
use crate::table::{self, figure};

/// Enough to be at every stage of their work, and few enough to stay in the cache.
const AGENTS: u64 = 1_000;

pub fn compare() -> Fallible {
    table::head(["One mind", "Digest", "Save", "Restore", "Clone", "Bytes"]);
    row::<Sentry>("Sentry")?;
    Ok(row::<Siege>("Siege")?)
}

fn row<G: Workload>(name: &str) -> Result<(), SaveError> {
    let run = measure::warm_up(Box::new(Bare::<G>::new(AGENTS)));
    let saves = run.minds().map(Mind::save).collect::<Result<Vec<_>, _>>()?;
    for (mind, bytes) in run.minds().zip(&saves) {
        assert_eq!(Mind::<G>::restore(bytes)?.digest()?, mind.digest()?);
    }

    let columns: [&dyn Fn(); 4] = [
        &|| run.minds().for_each(|mind| drop(black_box(mind.digest()))),
        &|| run.minds().for_each(|mind| drop(black_box(mind.save()))),
        &|| saves.iter().for_each(|bytes| drop(black_box(Mind::<G>::restore(bytes)))),
        &|| run.minds().for_each(|mind| drop(black_box(mind.clone()))),
    ];
    let times = measure::medians(columns.len(), |which, _| seconds(columns[which]).1);
    let each = |total: f64| figure(total / AGENTS as f64);
    let times = times.iter().map(|time| format!("{} ns", each(time * 1e9)));
    table::row(name, times.chain([each(saves.iter().map(Vec::len).sum::<usize>() as f64)]));
    Ok(())
}
