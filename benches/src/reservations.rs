//! Agents that contend for resources, against the same agents with no reservations.

use std::time::Duration;

use npc_mind::Crowd;
use npc_mind::prelude::*;
use npc_mind::reserve::{Claim, Resource};
use serde::{Deserialize, Serialize};

use crate::measure;
use crate::table::{self, figure, thousands};
use crate::workload::FRAME;

/// A job takes from half a second to a second and a half.
const JOB_FRAMES: std::ops::Range<u32> = 30..90;

struct Workshop;

impl Game for Workshop {
    /// The work done.
    type Owner<'a> = u64;
    type Memory = ();
    type Event = ();
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Manner {
    Heedless,
    /// A loser does a job that needs no bench, so it thinks as often as a heedless agent.
    TriesElsewhere,
    Waits,
}

#[derive(Clone, Serialize, Deserialize)]
struct Labour(Manner, u32);
register_state!(Workshop, Labour);

impl Labour {
    fn start_job(&self, needs_bench: bool, cx: &mut StateContext<Workshop>) {
        let (bench, left) = (cx.rng.random_range(0..self.1), cx.rng.random_range(JOB_FRAMES));
        let manner = if needs_bench { self.0 } else { Manner::Heedless };
        cx.queue_task(Subsystem::ACTION, Job { manner, bench, left });
    }
}

impl State<Workshop> for Labour {
    fn init(&mut self, cx: &mut StateContext<Workshop>) {
        self.start_job(true, cx);
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<Workshop>, job: &FinishedTask<Workshop>) {
        self.start_job(job.outcome() == Outcome::Done, cx);
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Job {
    manner: Manner,
    bench: u32,
    left: u32,
}
register_task!(Workshop, Job);

impl Task<Workshop> for Job {
    fn init(&mut self, cx: &mut TaskContext<Workshop>) {
        let bench = Resource::new("bench", self.bench.into());
        match self.manner {
            Manner::Heedless => {}
            Manner::TriesElsewhere => cx.reserve(bench),
            Manner::Waits => cx.reserve(Claim::one(bench).waiting(Duration::from_secs(3600))),
        }
    }

    fn perform(&mut self, cx: &mut TaskContext<Workshop>) -> Status {
        (*cx.owner, self.left) = (*cx.owner + 1, self.left - 1);
        if self.left == 0 { Status::Done } else { Status::Running }
    }
}

fn run(crowd: &mut Crowd<Workshop, u64>, frames: u32) {
    for _ in 0..frames {
        crowd.update(FRAME, |thinker, work, _| thinker.think(work));
    }
}

fn workshop(agents: u32, manner: Manner, capacity: u32) -> Crowd<Workshop, u64> {
    let (mut crowd, benches) = (Crowd::new(), agents / 10);
    for bench in 0..benches {
        crowd.reservations_mut().add(Resource::new("bench", bench.into()), capacity);
    }
    (0..agents)
        .for_each(|seed| _ = crowd.spawn(Mind::new(Labour(manner, benches), seed.into()), 0));
    run(&mut crowd, 3 * JOB_FRAMES.end);
    crowd
}

pub fn compare() {
    const ROWS: [(&str, Manner, u32); 4] = [
        ("No reservations", Manner::Heedless, 1),
        ("Losers do another job", Manner::TriesElsewhere, 1),
        ("Losers wait", Manner::Waits, 1),
        ("All wait", Manner::Waits, 0),
    ];
    let sizes = [10_000, 100_000];
    let times = sizes.map(|agents| {
        let (mut crowds, frames) =
            (ROWS.map(|(_, manner, slots)| workshop(agents, manner, slots)), 6_000_000 / agents);
        measure::medians(ROWS.len(), |row, _| {
            measure::seconds(|| run(&mut crowds[row], frames)).1 * 1e9 / f64::from(agents * frames)
        })
    });
    let heads = sizes.map(|agents| format!("{} agents", thousands(agents.into())));
    table::head(["Ten agents to a resource".to_owned()].into_iter().chain(heads));
    for (row, (name, ..)) in ROWS.into_iter().enumerate() {
        table::row(
            name,
            times.iter().map(|it| format!("{} ns, {:.2}x", figure(it[row]), it[row] / it[0])),
        );
    }
}
