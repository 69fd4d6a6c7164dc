//! Saving and restoring sentries that are well into their patrols.

use npc_mind::save;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Fallible;
use crate::hosts::{Bare, Crowded};
use crate::measure::{self, seconds};
use crate::sentry::minds::Sentry;
use crate::sentry::{bonsai, plain};
use crate::table::{self, figure};
use crate::trees::minds::{Duty, on_duty};
use crate::workload::Run;

const AGENTS: u64 = 100_000;

/// Seconds to save, seconds to restore, bytes saved, the most heap in use for both, and the heap
/// of what was restored, once it has run a frame.
type Sample = [f64; 5];

struct Entry {
    name: &'static str,
    agents: u64,
    round_trip: Box<dyn FnMut() -> Sample>,
}

fn entry<R: Run + 'static>(
    name: &'static str,
    agents: u64,
    build: fn(u64) -> R,
    (save, restore): Codec<R>,
) -> Entry {
    let (mut run, mut restored_heap) = (None, None);
    let round_trip = Box::new(move || {
        let run = run.get_or_insert_with(|| measure::warm_up(Box::new(build(agents))));
        let mut sample = Sample::default();
        let heap = allocation_counter::measure(|| {
            let (bytes, saving) = seconds(|| save(run));
            let (mut restored, restoring) = seconds(|| restore(&bytes));
            assert_eq!(restored.checksum(), run.checksum(), "{name} restored other bodies");
            sample = [saving, restoring, bytes.len() as f64, 0.0, 0.0];
        });
        sample[3] = heap.bytes_max as f64;
        sample[4] = *restored_heap.get_or_insert_with(|| {
            let bytes = save(run);
            measure::heap_kept(|| {
                let mut restored = restore(&bytes);
                restored.shrink_to_fit();
                restored.frame(measure::WARM_UP);
                restored
            })
        });
        sample
    });
    Entry { name, agents, round_trip }
}

type Codec<R> = (fn(&R) -> Vec<u8>, fn(&[u8]) -> R);

fn plain_bincode<R: Serialize + DeserializeOwned>() -> Codec<R> {
    use bincode::config::standard;
    (
        |run| bincode::serde::encode_to_vec(run, standard()).expect("it saves"),
        |bytes| bincode::serde::decode_from_slice(bytes, standard()).expect("it loads").0,
    )
}

fn npc_mind<R: Serialize + DeserializeOwned>() -> Codec<R> {
    (
        |run| save::to_bytes(run).expect("it saves"),
        |bytes| save::from_bytes(bytes).expect("it loads"),
    )
}

pub fn compare(only: &str) -> Fallible {
    let mut entries = vec![
        entry("enum, plain bincode", AGENTS, plain::Sentries::new, plain_bincode()),
        entry("bonsai-bt, plain bincode", AGENTS, bonsai::Sentries::new, plain_bincode()),
        entry("npc-mind, bare", AGENTS, Bare::<Sentry>::new, npc_mind()),
        entry("npc-mind, crowd", AGENTS, Crowded::<Sentry>::new, npc_mind()),
        entry("npc-mind, 1,000,000 in a crowd", 10 * AGENTS, Crowded::<Sentry>::new, npc_mind()),
        entry("npc-mind, plain tree", AGENTS, |agents| on_duty(agents, Duty::Plain), npc_mind()),
        entry(
            "npc-mind, reactive tree, from a file",
            AGENTS,
            |agents| on_duty(agents, Duty::ReactiveFromFile),
            npc_mind(),
        ),
        entry("npc-mind, wide tree", AGENTS, |agents| on_duty(agents, Duty::Wide), npc_mind()),
        entry(
            "npc-mind, plain tree, unnamed",
            AGENTS,
            |agents| on_duty(agents, Duty::PlainUnnamed),
            npc_mind(),
        ),
    ];
    entries.retain(|entry| entry.name.contains(only));

    let mut samples = vec![Vec::new(); entries.len()];
    for _ in 0..measure::ROUNDS {
        entries
            .iter_mut()
            .zip(&mut samples)
            .for_each(|(entry, all)| all.push((entry.round_trip)()));
    }

    table::head(["For each of 100,000", "Save", "Restore", "Bytes", "Peak heap", "Restored heap"]);
    for (entry, samples) in entries.iter().zip(samples) {
        let [saving, restoring, bytes, peak, heap] = [0, 1, 2, 3, 4].map(|part| {
            measure::median(samples.iter().map(|sample| sample[part]).collect())
                / entry.agents as f64
        });
        let nanos = |seconds: f64| format!("{} ns", figure(seconds * 1e9));
        table::row(
            entry.name,
            [nanos(saving), nanos(restoring), figure(bytes), figure(peak), figure(heap)],
        );
    }
    Ok(())
}
