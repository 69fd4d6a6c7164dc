//! What only a crowd does: threads, and sleep.

use npc_mind::{Crowd, Mind};

use crate::Fallible;
use crate::hosts::{Crowded, Workload};
use crate::measure::{self, WARM_UP};
use crate::sentry::minds::{Sentry, Sleep};
use crate::siege::minds::Siege;
use crate::table::{self, figure};
use crate::workload::{Body, Contender, FRAME};

const AGENTS: u64 = 100_000;

pub fn compare() -> Fallible {
    table::head(["A crowd of 100,000", "Frame", "Against"]);
    compare_threads::<Sentry>("Sentry")?;
    compare_threads::<Siege>("Siege")?;
    compare_sleep();
    Ok(())
}

fn compare_threads<G: Workload>(title: &str) -> Fallible {
    let contenders = [
        Contender::new("one thread", |agents| Box::new(Crowded::<G>::new(agents))),
        Contender::new("two threads", |agents| Box::new(Crowded::<G>::new(agents).on_threads(2))),
    ];
    let times: Vec<f64> = measure::race(&contenders, AGENTS)?.into_iter().flatten().collect();
    let frame = |time: f64| format!("{} ms", figure(time * AGENTS as f64 / 1e6));
    table::row(&format!("{title}, one thread"), [frame(times[0]), String::new()]);
    let gain = format!("{:.2}x as fast", times[0] / times[1]);
    table::row(&format!("{title}, two threads"), [frame(times[1]), gain]);
    Ok(())
}

/// There are no noises here, because rolling them for each agent would be most of the cost.
fn compare_sleep() {
    const FRAMES: u64 = 50;
    let update = |crowd: &mut Crowd<Sentry, Body>, frames: u64| {
        for _ in 0..frames {
            crowd.update(FRAME, |thinker, body, _| thinker.think(body));
        }
    };
    let mut crowds = [1, 100].map(|one_awake_in| {
        let mut crowd = Crowd::new();
        for agent in 0..AGENTS {
            let is_awake = agent % one_awake_in == 0;
            let mind = if is_awake { Sentry::mind(agent) } else { Mind::new(Sleep, agent) };
            crowd.spawn(mind, Body::new(agent));
        }
        update(&mut crowd, WARM_UP);
        crowd
    });
    let times = measure::medians(2, |which, _| {
        measure::seconds(|| update(&mut crowds[which], FRAMES)).1 * 1e3 / FRAMES as f64
    });
    let share = format!("{}% of all awake", figure(100.0 * times[1] / times[0]));
    table::row("Sentry, 99% asleep", [format!("{:.3} ms", times[1]), share]);
}
