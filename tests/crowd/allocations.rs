//! Memory: none is allocated in steady state, and a mind is small.

use npc_mind::behaviour::Wait;
use npc_mind::crowd::{Budget, Group};
use npc_mind::prelude::*;
use npc_mind::{Address, Crowd};
use serde::{Deserialize, Serialize};

use crate::common::ms;

const SQUAD: Group = Group::new(0);

struct Camp;

impl Game for Camp {
    /// How many looks have ended.
    type Owner<'a> = u32;
    type Memory = ();
    type Event = ();
}

/// Counts down. Its second field decides whether it is stored inline.
#[derive(Clone, Serialize, Deserialize)]
struct Chore<T>(u8, T);
register_task!(Camp, Chore<()>, name = "Small");
register_task!(Camp, Chore<[u64; 16]>, name = "Large");

impl<T: Copy + Serialize + serde::de::DeserializeOwned + Send + Sync + 'static> Task<Camp>
    for Chore<T>
{
    fn perform(&mut self, _: &mut TaskContext<Camp>) -> Status {
        self.0 -= 1;
        if self.0 == 0 { Status::Done } else { Status::Running }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Patrol {
    is_elaborate: bool,
}
register_state!(Camp, Patrol);

impl State<Camp> for Patrol {
    fn init(&mut self, cx: &mut StateContext<Camp>) {
        cx.queue_task(Subsystem::MOVEMENT, Chore(4, ()));
        if self.is_elaborate {
            cx.queue_task(Subsystem::MOVEMENT, Chore(2, [0; 16]));
            cx.queue_task(Subsystem::MOVEMENT, Wait::new(ms(30)));
            cx.mail_after(cx.address(), ms(40), ());
        }
    }

    fn on_event(&mut self, cx: &mut StateContext<Camp>, (): &()) {
        cx.push_state(Look);
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<Camp>, _: &FinishedTask<Camp>) {
        if cx.is_idle(Subsystem::MOVEMENT) {
            self.init(cx);
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Look;
register_state!(Camp, Look);

impl State<Camp> for Look {
    fn init(&mut self, cx: &mut StateContext<Camp>) {
        cx.queue_task(Subsystem::SENSES, Chore(3, ()));
    }

    fn on_task_finished(&mut self, cx: &mut StateContext<Camp>, _: &FinishedTask<Camp>) {
        *cx.owner += 1;
        cx.end_state();
    }
}

fn allocations_once_warm(mut frame: impl FnMut(u64)) -> u64 {
    (0..2000).for_each(&mut frame);
    allocation_counter::measure(|| (2000..3000).for_each(frame)).count_total
}

#[test]
fn a_simple_mind_fits_in_312_bytes_and_never_touches_the_heap() {
    let mut looks = 0;
    let heap = allocation_counter::measure(|| {
        let mut mind = Mind::new(Patrol { is_elaborate: false }, 0);
        for frame in 0..1000 {
            if frame % 20 == 0 {
                mind.send(());
            }
            mind.think(&mut looks, ms(10));
        }
    });
    assert_eq!((heap.count_total, looks), (0, 50));
    assert!(size_of::<Mind<Camp>>() <= 312);
}

#[test]
fn large_tasks_deep_queues_sleep_and_mail_allocate_nothing_once_warm() {
    let (mut mind, mut looks) = (Mind::new(Patrol { is_elaborate: true }, 0), 0);
    let allocations = allocations_once_warm(|_| {
        mind.think(&mut looks, ms(10));
        for _ in 0..mind.take_mail().count() * 2 {
            mind.send(());
        }
    });
    assert_eq!(allocations, 0);
    assert!(looks > 100);
}

#[test]
fn a_crowd_allocates_nothing_once_warm() {
    for budget in [Budget::Unlimited, Budget::Thinks(60)] {
        let mut crowd = Crowd::<Camp, u32>::new();
        crowd.set_budget(budget);
        let mind = Mind::new(Patrol { is_elaborate: true }, 0);
        let ids: Vec<Address> = (0..100).map(|_| crowd.spawn(mind.clone(), 0)).collect();
        ids.iter().step_by(2).for_each(|&id| crowd.join(id, SQUAD).unwrap());
        crowd.set_intervals(|id, _| ms(id.id() % 3 * 10));

        let allocations = allocations_once_warm(|frame| {
            if frame % 50 == 0 {
                crowd.send(SQUAD, ());
                crowd.send_after(SQUAD, ms(100), ());
            }
            crowd.update(ms(10), |thinker, looks, _| thinker.think(looks));
        });
        assert_eq!(allocations, 0, "{budget:?}");
        assert!(crowd.iter().all(|(.., &looks)| looks > 30));
    }
}
