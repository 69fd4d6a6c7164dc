//! Timing by medians of interleaved batches, so that the machine's moods fall on all alike.

use std::time::Instant;

use crate::workload::{Contender, Run};

pub const ROUNDS: u64 = 11;
/// Enough for agents to fall out of step, and for the heap to settle.
pub const WARM_UP: u64 = 60;

pub fn seconds<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (std::hint::black_box(work()), start.elapsed().as_secs_f64())
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The median of what `sample` gives for each of `count` things, which take turns.
pub fn medians(count: usize, mut sample: impl FnMut(usize, u64) -> f64) -> Vec<f64> {
    let mut samples = vec![Vec::new(); count];
    for round in 0..ROUNDS {
        samples.iter_mut().enumerate().for_each(|(which, all)| all.push(sample(which, round)));
    }
    samples.into_iter().map(median).collect()
}

pub fn warm_up<R: Run + ?Sized>(mut run: Box<R>) -> Box<R> {
    (0..WARM_UP).for_each(|frame| run.frame(frame));
    run
}

/// Nanoseconds for each agent and frame, for each contender that can run so many.
///
/// It fails unless every exact contender ends with the checksum of the first.
pub fn race(contenders: &[Contender], agents: u64) -> Result<Vec<Option<f64>>, String> {
    let can_run = |contender: &&Contender| agents <= contender.most_agents;
    let entered: Vec<&Contender> = contenders.iter().filter(can_run).collect();
    let mut runs: Vec<_> = entered.iter().map(|entry| warm_up((entry.build)(agents))).collect();

    let frames = (2_000_000 / agents).max(5);
    let times = medians(runs.len(), |which, round| {
        let first = WARM_UP + round * frames;
        let batch = || (first..first + frames).for_each(|frame| runs[which].frame(frame));
        seconds(batch).1 * 1e9 / (agents * frames) as f64
    });

    let expected = runs[0].checksum();
    for (contender, run) in entered.iter().zip(&mut runs).filter(|(entry, _)| entry.is_exact) {
        if run.checksum() != expected {
            return Err(format!("{} did other work than {}", contender.name, entered[0].name));
        }
    }
    let mut times = times.into_iter();
    Ok(contenders.iter().map(|entry| can_run(&entry).then(|| times.next()).flatten()).collect())
}

/// Heap bytes for each agent, once warm.
pub fn heap_bytes(contender: &Contender) -> f64 {
    const AGENTS: u64 = 1 << 14;
    heap_kept(|| warm_up((contender.build)(AGENTS))) / AGENTS as f64
}

/// The heap that `build`'s result holds. It runs on a new thread, because the library keeps spare cells
/// for each thread, and taking one of those would count as nothing.
pub fn heap_kept<T>(build: impl FnOnce() -> T + Send) -> f64 {
    let measure = || {
        let mut kept = None;
        allocation_counter::measure(|| kept = Some(build())).bytes_current as f64
    };
    std::thread::scope(|scope| scope.spawn(measure).join().expect("it builds"))
}
