//! What an expression costs, and how loading grows with a file.

use std::time::Duration;

use npc_mind::behaviour::{Condition, Facts};
use npc_mind::data::{DataState, Definitions};
use npc_mind::prelude::*;
use npc_mind::{register_condition, register_data};
use serde::{Deserialize, Serialize};

use crate::measure::{medians, seconds};
use crate::{Fallible, table};

struct Gate;
register_data!(Gate, |post| &post.definitions);

impl Game for Gate {
    type Owner<'a> = Post;
    type Memory = Guard;
    type Event = ();
}

struct Post {
    definitions: Definitions<Gate>,
    is_alarmed: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Guard {
    home: (f32, f32),
    hunger: u8,
    gold: u32,
    health: f32,
}

#[derive(Serialize, Deserialize)]
struct Alarmed;
register_condition!(Gate, Alarmed);

impl Condition<Gate> for Alarmed {
    fn holds(&self, facts: &Facts<Gate>) -> bool {
        facts.owner.is_alarmed
    }
}

#[derive(Serialize, Deserialize)]
struct HurtAndAlarmed;
register_condition!(Gate, HurtAndAlarmed);

impl Condition<Gate> for HurtAndAlarmed {
    fn holds(&self, facts: &Facts<Gate>) -> bool {
        facts.memory.health < 0.3 && facts.owner.is_alarmed
    }
}

pub fn compare() -> Fallible {
    expressions()?;
    loading()
}

/// Each guard is hurt and none is alarmed, so both halves are asked in every think.
fn expressions() -> Fallible {
    const AGENTS: u64 = 1000;
    const FRAMES: u64 = 500;
    let conditions = ["HurtAndAlarmed", "memory.health < 0.3 and Alarmed"];
    let mut runs = Vec::new();
    for when in conditions {
        let file = format!("states.Watch.rules = [{{ when = '{when}', end = true }}]");
        let post =
            Post { definitions: Definitions::from_text("gate.toml", &file)?, is_alarmed: false };
        runs.push((
            post,
            Vec::from_iter(
                (0..AGENTS).map(|seed| Mind::<Gate>::new(DataState::named("Watch"), seed)),
            ),
        ));
    }
    let times = medians(runs.len(), |which, _| {
        let (post, minds) = &mut runs[which];
        let frame =
            |_| minds.iter_mut().for_each(|mind| mind.think(post, Duration::from_millis(16)));
        seconds(|| (0..FRAMES).for_each(frame)).1 * 1e9 / (AGENTS * FRAMES) as f64
    });
    table::head(["A think with one rule, `when`", "Time", "More than in Rust"]);
    for (when, time) in conditions.iter().zip(&times) {
        table::row(
            &format!("`{when}`"),
            [time, &(time - times[0])].map(|it| format!("{} ns", table::figure(*it))),
        );
    }
    Ok(())
}

fn loading() -> Fallible {
    let counts = [100, 1_000, 10_000];
    let state = |at: u64, count: u64| {
        format!(
            "[states.S{at}]\nparams.rest = '1s'\ntasks.action = [{{ Pause = '$rest' }}, {{ Pause = '2s' }}]\n\
             rules = [{{ when = 'memory.gold > {at} and Alarmed', switch.S{}.rest = '$rest' }}]\n",
            (at + 1) % count
        )
    };
    let tree =
        "trees.Pause = { needs = ['time'], task.Repeat = { times = 2, task.Wait = '$time' } }\n";
    let files = counts
        .map(|count| tree.to_owned() + &String::from_iter((0..count).map(|at| state(at, count))));
    Definitions::<Gate>::from_text("gate.toml", &files[0])?;
    let times = medians(files.len(), |which, _| {
        seconds(|| {
            Definitions::<Gate>::from_text("gate.toml", &files[which]).expect("the file is right")
        })
        .1
    });
    table::head(["Loading a file of", "Time", "For each state"]);
    for (count, time) in counts.into_iter().zip(times) {
        let cells = [
            format!("{} ms", table::figure(time * 1e3)),
            format!("{} µs", table::figure(time * 1e6 / count as f64)),
        ];
        table::row(&format!("{} states", table::thousands(count)), cells);
    }
    Ok(())
}
