//! The schedule, through its public API.

#[path = "../common/mod.rs"]
mod common;
mod dispatch;
mod errors;
mod events;
mod growth;
mod handles;
mod overlap;
mod properties;
mod recurring;
mod saving;

use npc_mind::Schedule;
use npc_mind::schedule::{Args, JobContext};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
struct Log(Vec<String>);

impl Log {
    fn note(&mut self, Args(text): Args<String>) {
        self.0.push(text.clone());
    }

    /// Notes the frame's number, and the `dt` in milliseconds.
    fn tick(&mut self, cx: &JobContext) {
        self.0.push(format!("{}:{}", cx.frame(), cx.dt().as_millis()));
    }
}

fn with_log() -> Schedule {
    let mut schedule = Schedule::with_usual_stages();
    schedule.add_saved_system("log", Log::default()).unwrap();
    schedule
}

/// Runs frames of these milliseconds, and takes the log.
fn play(schedule: &mut Schedule, frames: &[u64]) -> String {
    frames.iter().for_each(|&dt| _ = schedule.update_parallel(common::ms(dt)).unwrap());
    std::mem::take(&mut schedule.system_mut::<Log>().unwrap().0).join(" ")
}

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}
