//! Only the first mind of each shape goes through serde. The rest must meet the same rules.

use std::collections::HashSet;
use std::time::Duration;

use npc_mind::prelude::*;
use npc_mind::save::{self, Limits, Options, SaveErrorKind};
use npc_mind::testing::Harness;
use serde::{Deserialize, Serialize};

use crate::common::assert_mentions;

struct Yard;

impl Game for Yard {
    type Owner<'a> = ();
    type Memory = ();
    type Event = HashSet<u32>;
}

#[derive(Clone, Serialize, Deserialize)]
struct Idle;
register_state!(Yard, Idle);
impl State<Yard> for Idle {}

#[derive(Clone, Serialize, Deserialize)]
enum Chore {
    Sweep,
    #[serde(skip)]
    Secret,
}
register_task!(Yard, Chore);

impl Task<Yard> for Chore {
    fn perform(&mut self, _: &mut TaskContext<Yard>) -> Status {
        Status::Running
    }
}

fn doing(chores: &[Chore]) -> Mind<Yard> {
    let mut mind = Mind::new(Idle, 1);
    for chore in chores {
        mind.queue_task(Subsystem::ACTION, chore.clone());
    }
    mind.think(&mut (), Duration::ZERO);
    mind
}

#[test]
fn a_later_minds_queue_is_held_to_the_limit_on_items() {
    let minds = [2, 3].map(|count| doing(&vec![Chore::Sweep; count]));
    let mut limits = Limits::default();
    limits.max_items = 2;
    let error = Options::new().with_limits(limits).digest(&minds).unwrap_err();
    assert_eq!(error.kind(), SaveErrorKind::Limit);
    assert_mentions(error, &["max_items", "subsystems[0].tasks"]);
}

#[test]
fn a_fault_in_a_later_mind_has_its_whole_path() {
    let minds = [Chore::Sweep, Chore::Secret].map(|last| doing(&[Chore::Sweep, last]));
    assert_mentions(save::digest(&minds).unwrap_err(), &["[1].subsystems[0].tasks[1].task"]);
}

#[test]
fn a_set_in_an_event_that_a_harness_has_heard_is_saved_in_a_fixed_order() {
    let digest = || {
        let mut harness = Harness::<Yard>::for_task(Subsystem::ACTION, Chore::Sweep);
        harness.mind_mut().send((0..50).collect());
        harness.think(&mut (), Duration::ZERO);
        assert_eq!(harness.events().len(), 1);
        let restored = Mind::<Yard>::restore(&harness.mind().save().unwrap()).unwrap();
        restored.digest().unwrap()
    };
    assert_eq!(digest(), digest());
}
