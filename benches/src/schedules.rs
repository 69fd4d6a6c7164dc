//! The cost of a job, and the gain from a second thread, beside bevy_ecs's scheduler.

use std::hint::black_box;

#[cfg(feature = "bevy-peers")]
use bevy_ecs_0_20 as bevy_ecs;
use npc_mind::Schedule;
use npc_mind::schedule::{GAMEPLAY, Job};
use rayon::ThreadPoolBuilder;

use crate::Fallible;
use crate::measure::{ROUNDS, medians, seconds};
use crate::table::{self, figure};
use crate::workload::{FRAME, mix};

/// About a millisecond of work.
const HEAVY: u64 = 300_000;

#[derive(Default)]
#[cfg_attr(feature = "bevy-peers", derive(bevy_ecs::resource::Resource))]
struct Counter<const N: usize>(u64);

#[derive(Clone, Copy)]
struct Load {
    /// Each writes a counter, and they take the counters in turn.
    jobs: usize,
    counters: usize,
    rounds: u64,
    frames: u64,
}

/// Runs frames, and returns the first counter.
type Frames = Box<dyn FnMut(u64) -> u64>;
type Build = fn(Load, bool) -> Result<Frames, Box<dyn std::error::Error>>;

fn work(counter: &mut u64, rounds: u64) {
    *counter += 1;
    black_box((0..rounds).fold(*counter, |value, _| mix(value)));
}

/// One instance of a generic function for each counter.
macro_rules! for_each_counter {
    ($function:ident) => {
        [
            $function::<0>,
            $function::<1>,
            $function::<2>,
            $function::<3>,
            $function::<4>,
            $function::<5>,
            $function::<6>,
            $function::<7>,
            $function::<8>,
            $function::<9>,
        ]
    };
}

fn ours(load: Load, is_parallel: bool) -> Result<Frames, Box<dyn std::error::Error>> {
    fn add<const N: usize>(schedule: &mut Schedule, number: usize, rounds: u64) -> Fallible {
        if schedule.system::<Counter<N>>().is_none() {
            schedule.add_system(Counter::<N>::default())?;
        }
        let job = move |counter: &mut Counter<N>| work(&mut counter.0, rounds);
        Ok(schedule.add_job(Job::recurring(number.to_string(), GAMEPLAY, job))?)
    }

    let mut schedule = Schedule::with_usual_stages();
    for number in 0..load.jobs {
        for_each_counter!(add)[number % load.counters](&mut schedule, number, load.rounds)?;
    }
    let update = if is_parallel { Schedule::update_parallel } else { Schedule::update };
    Ok(Box::new(move |frames| {
        (0..frames).for_each(|_| _ = update(&mut schedule, FRAME).expect("no job fails"));
        schedule.system::<Counter<0>>().map_or(0, |counter| counter.0)
    }))
}

#[cfg(feature = "bevy-peers")]
fn bevy(load: Load, is_parallel: bool) -> Result<Frames, Box<dyn std::error::Error>> {
    use bevy_ecs::prelude::{ResMut, Schedule, World};
    use bevy_ecs::schedule::{MultiThreadedExecutor, SingleThreadedExecutor};

    fn add<const N: usize>(world: &mut World, schedule: &mut Schedule, rounds: u64) {
        world.init_resource::<Counter<N>>();
        schedule.add_systems(move |mut counter: ResMut<Counter<N>>| work(&mut counter.0, rounds));
    }

    let (mut world, mut schedule) = (World::new(), Schedule::default());
    if is_parallel {
        schedule.set_executor(MultiThreadedExecutor::new());
    } else {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    for number in 0..load.jobs {
        for_each_counter!(add)[number % load.counters](&mut world, &mut schedule, load.rounds);
    }
    schedule.initialize(&mut world)?;
    Ok(Box::new(move |frames| {
        (0..frames).for_each(|_| schedule.run(&mut world));
        world.resource::<Counter<0>>().0
    }))
}

const CONTENDERS: &[(&str, Build)] = &[
    ("npc-mind", ours),
    #[cfg(feature = "bevy-peers")]
    ("bevy_ecs", bevy),
];

pub fn compare() -> Fallible {
    ThreadPoolBuilder::new().num_threads(2).build_global()?;
    #[cfg(feature = "bevy-peers")]
    use_two_bevy_threads();

    table::head(["Jobs"].into_iter().chain(CONTENDERS.iter().map(|&(name, _)| name)));
    for (jobs, counters, title) in [
        (10, 10, "10 that do not conflict"),
        (100, 10, "100 over 10 systems"),
        (100, 1, "100 over 1 system"),
    ] {
        let times = race(Load { jobs, counters, rounds: 0, frames: 30_000 / jobs as u64 })?;
        for (column, threads) in ["one thread", "two threads"].into_iter().enumerate() {
            let each =
                times.iter().map(|it| format!("{} ns", figure(it[column] * 1e9 / jobs as f64)));
            table::row(&format!("{title}, each on {threads}"), each);
        }
    }
    let times = race(Load { jobs: 2, counters: 2, rounds: HEAVY, frames: 50 })?;
    let gains = times.iter().map(|[one, two]| format!("{:.2}x as fast", one / two));
    table::row("2 of about 1 ms, two threads against one", gains);
    Ok(())
}

/// For each contender, the seconds of a frame on one thread and on two.
fn race(load: Load) -> Result<Vec<[f64; 2]>, Box<dyn std::error::Error>> {
    let runs = CONTENDERS.iter().flat_map(|(_, build)| [build(load, false), build(load, true)]);
    let mut runs = runs.collect::<Result<Vec<_>, _>>()?;
    let times =
        medians(runs.len(), |which, _| seconds(|| runs[which](load.frames)).1 / load.frames as f64);
    let expected = ROUNDS * load.frames * (load.jobs / load.counters) as u64;
    if runs.iter_mut().any(|run| run(0) != expected) {
        return Err("a scheduler ran other jobs than it should".into());
    }
    Ok(times.as_chunks().0.to_vec())
}

/// Bevy has one pool for the whole process.
#[cfg(feature = "bevy-peers")]
pub fn use_two_bevy_threads() {
    bevy_tasks::ComputeTaskPool::get_or_init(|| {
        bevy_tasks::TaskPoolBuilder::new().num_threads(2).build()
    });
}
