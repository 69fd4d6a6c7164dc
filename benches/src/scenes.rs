//! That the cost of scenes and triggers follows the work done, and not what is waiting.

use std::time::Duration;

use npc_mind::scene::{Blueprint, Folder, Object, ObjectContext, ObjectId, SceneGame};
use npc_mind::trigger::{Trigger, When};
use npc_mind::{Scene, Triggers, register_object};
use serde::{Deserialize, Serialize};

use crate::Fallible;
use crate::measure::{medians, seconds};
use crate::table::{self, figure, thousands};
use crate::workload::FRAME;

const BUSY: u64 = 100;
const FRAMES: u64 = 100;
const DAY: Duration = Duration::from_secs(86_400);

/// Runs one frame, and says how many objects or triggers ran in it.
type Frame = Box<dyn FnMut() -> u64>;

struct Town;

impl SceneGame for Town {
    type World<'a> = u64;
}

#[derive(Clone, Serialize, Deserialize)]
struct Ticker;
register_object!(Town, Ticker);

impl Object<Town> for Ticker {
    fn update(&mut self, cx: &mut ObjectContext<Town>) {
        *cx.world += 1;
    }
}

/// Folders of a hundred. The busy objects are spread among the others, which are paused or not due.
fn scene(objects: u64, churns: bool) -> Result<Frame, Box<dyn std::error::Error>> {
    let (mut scene, mut folder) = (Scene::new(), ObjectId::ROOT);
    for number in 0..objects {
        if number.is_multiple_of(100) {
            folder = scene.spawn(Blueprint::new(Folder))?;
        }
        let blueprint = match Blueprint::new(Ticker) {
            busy if number.is_multiple_of(objects / BUSY) => busy,
            idle if number.is_multiple_of(2) => idle.paused(),
            idle => idle.with_interval(DAY),
        };
        scene.spawn_under(folder, blueprint)?;
    }
    scene.settle(&mut 0);
    Ok(Box::new(move || {
        if churns {
            let spark = Blueprint::new(Folder).with_lifetime(FRAME * 5);
            scene.spawn_under(folder, spark).expect("the folder is never despawned");
        }
        let mut ran = 0;
        scene.update(&mut ran, FRAME);
        ran
    }))
}

/// Half of the busy triggers repeat, and half answer a name. The others wait for a day or a name.
fn triggers(count: u64) -> Result<Frame, Box<dyn std::error::Error>> {
    let mut triggers = Triggers::new();
    for number in 0..count {
        let when = match (
            number.is_multiple_of(count / BUSY),
            (number / (count / BUSY)).is_multiple_of(2),
        ) {
            (true, true) => When::every(FRAME),
            (true, false) => When::named("tick").repeating(),
            (false, true) => When::at(DAY),
            (false, false) => When::named(number.to_string()),
        };
        triggers.add(Trigger::new(when, ()))?;
    }
    Ok(Box::new(move || {
        triggers.raise("tick");
        triggers.update(FRAME, |(), _| {}).firings as u64
    }))
}

pub fn compare() -> Fallible {
    table::head(["An update in which 100 run, among", "Time", "Against 100 alone"]);
    for (churns, title) in [(false, "objects"), (true, "objects, one spawned and one despawned")] {
        let sizes = [BUSY, 10_000, 100_000];
        race(
            title,
            sizes,
            sizes.into_iter().map(|it| scene(it, churns)).collect::<Result<_, _>>()?,
        );
    }
    let sizes = [BUSY, 10_000, 1_000_000];
    race("triggers", sizes, sizes.into_iter().map(triggers).collect::<Result<_, _>>()?);
    Ok(())
}

fn race(title: &str, sizes: [u64; 3], mut frames: Vec<Frame>) {
    let times = medians(frames.len(), |which, _| {
        let (ran, time) = seconds(|| (0..FRAMES).map(|_| frames[which]()).sum::<u64>());
        assert_eq!(ran, BUSY * FRAMES, "other {title} ran than should");
        time * 1e6 / FRAMES as f64
    });
    for (size, time) in sizes.into_iter().zip(&times).skip(1) {
        let cells = [format!("{} µs", figure(*time)), format!("{}x", figure(time / times[0]))];
        table::row(&format!("{} {title}", thousands(size)), cells);
    }
}
