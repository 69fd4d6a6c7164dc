//! What recording costs, counted in allocations and their bytes.

use npc_mind::behaviour::{Parallel, Sequence, Wait};
use npc_mind::prelude::*;
use npc_mind::{Recorder, Triggers};

use crate::common::ms;
use crate::game::{Idle, Tower, recorded, step, think};

fn allocated(work: impl FnOnce()) -> [u64; 2] {
    let heap = allocation_counter::measure(work);
    [heap.count_total, heap.bytes_total]
}

/// Builds a mind at two sizes, and compares ten thinks, in each of which a task ends.
#[track_caller]
fn assert_thinks_cost_the_same(sizes: [u64; 2], build: fn(&mut Mind<Tower>, &Recorder, u64)) {
    let [small, large] = sizes.map(|size| {
        let (recorder, mut mind) = recorded(Idle);
        build(&mut mind, &recorder, size);
        (0..30).for_each(|_| mind.queue_task(Subsystem::SENSES, step(1)));
        think(&mut mind, &recorder, 6);
        allocated(|| think(&mut mind, &recorder, 10))
    });
    let is_flat = small.iter().zip(large).all(|(&small, large)| large < small + small / 2);
    assert!(is_flat, "allocations and bytes: {small:?} and then {large:?}, at sizes {sizes:?}");
}

fn queue_steps(mind: &mut Mind<Tower>, tasks: u64) {
    (0..tasks).for_each(|_| mind.queue_task(Subsystem::ACTION, step(1)));
}

#[test]
fn a_recorded_think_does_not_cost_the_length_of_the_queue() {
    assert_thinks_cost_the_same([100, 5000], |mind, _, tasks| queue_steps(mind, tasks));
}

#[test]
fn a_recorded_think_does_not_cost_the_length_of_a_parked_queue() {
    assert_thinks_cost_the_same([100, 5000], |mind, _, tasks| {
        queue_steps(mind, tasks);
        mind.push_state(Idle);
    });
}

#[test]
fn a_recorded_think_does_not_cost_the_depth_of_the_stack() {
    assert_thinks_cost_the_same([40, 250], |mind, recorder, states| {
        for _ in 0..states {
            mind.push_state(Idle);
            mind.queue_task(Subsystem::ACTION, step(9));
            think(mind, recorder, 1);
        }
    });
}

#[test]
fn a_recorded_think_does_not_cost_the_length_of_a_sequence() {
    assert_thinks_cost_the_same([200, 5000], |mind, _, tasks| {
        let sequence = (0..tasks).fold(Sequence::new(), |all, _| all.then(step(2)));
        mind.queue_task(Subsystem::ACTION, sequence);
    });
}

#[test]
fn a_recorded_think_does_not_cost_the_width_of_a_sleeping_parallel() {
    assert_thinks_cost_the_same([200, 5000], |mind, _, tasks| {
        let parallel = (0..tasks).fold(Parallel::all(), |all, _| all.with(Wait::new(ms(9000))));
        mind.queue_task(Subsystem::ACTION, parallel);
    });
}

#[test]
fn opening_closing_and_reopening_a_track_costs_the_same_among_a_hundred_thousand() {
    let cost_each = |count: u64| {
        let recorder = Recorder::new();
        let open = |number: u64| {
            let mut triggers = Triggers::<()>::new();
            triggers.record(&recorder, number.to_string());
            triggers
        };
        // Twice, as for a restore. The second time goes on with the same tracks.
        let cost = allocated(|| (0..2).for_each(|_| drop(Vec::from_iter((0..count).map(open)))));
        assert!(format!("{recorder:?}").contains(&format!("tracks: {count},")));
        cost.map(|total| total / count)
    };
    let (few, many) = (cost_each(1000), cost_each(100_000));
    assert!(many[0] <= few[0] + 1 && many[1] < few[1] * 5 / 4, "{few:?} and {many:?} for each");
}
