//! Events and mail that multiply.

use std::time::Duration;

use npc_mind::Address;
use npc_mind::crowd::Budget;
use npc_mind::testing::check_restore;

use crate::common::{assert_mentions, ms, warnings_of};
use crate::exactness::meddle;
use crate::town::*;

const OWN_ROOM: u64 = 64;

fn watch(count: usize, limit: u32) -> (Folk, Vec<Address>) {
    let (mut crowd, ids) = crowd_of(count, Idle);
    ids.iter().for_each(|&id| crowd.join(id, WATCH).unwrap());
    crowd.set_mail_limit(limit);
    (crowd, ids)
}

fn shout(to: impl Into<Address>, after: Duration, times: u32) -> Order {
    Order::Shout { to: to.into(), after, times }
}

/// How many echoes and shouts are heard in one update.
fn echoes(crowd: &mut Folk) -> u64 {
    let total = |crowd: &Folk| crowd.iter().map(|(.., body)| body.echoes).sum::<u64>();
    let before = total(crowd);
    step(crowd);
    total(crowd) - before
}

#[test]
fn thirty_agents_that_pass_on_a_shout_stay_in_bounded_memory_with_few_warnings() {
    let (mut crowd, ids) = watch(30, Folk::new().mail_limit());
    crowd.send(ids[0], shout(WATCH, ms(0), 1));
    let (mut heard, mut warnings) = (Vec::new(), Vec::new());
    let heap = allocation_counter::measure(|| {
        warnings = warnings_of(|| heard.extend((0..7).map(|_| echoes(&mut crowd))));
    });
    let most = (1 << 20) + 30 * OWN_ROOM;
    assert_eq!(heard, [1, 29, 841, 24_389, 707_281, most, most]);
    assert_eq!(crowd.mail_over_limit(), (707_281 + most * 2) * 29 - most * 3);
    assert_eq!((crowd.dropped_mail(), warnings.len()), (crowd.mail_over_limit(), 1));
    assert_mentions(&warnings[0], &["1048576", "set_mail_limit"]);
    assert!(heap.bytes_max < 400 << 20, "{} MB", heap.bytes_max >> 20);
}

#[test]
fn each_way_to_multiply_is_bounded_for_the_whole_crowd_and_alike_on_any_threads() {
    let orders: [fn(Address) -> Order; 5] = [
        |_| Order::Echo(5),
        |id| shout(id, ms(0), 5),
        |id| shout(id, FRAME * 2, 5),
        |_| shout(WATCH, ms(0), 2),
        |_| shout(WATCH, FRAME * 2, 2),
    ];
    for (order, budget) in orders.into_iter().zip([Budget::Thinks(40), Budget::Unlimited].repeat(3))
    {
        let (saved, heard) = alike_on_any_threads(|update| {
            let (mut crowd, ids) = watch(140, 1000);
            crowd.set_budget(budget);
            ids.iter().for_each(|&id| crowd.send(id, order(id)));
            (0..12).for_each(|_| _ = update(&mut crowd));
            assert!(crowd.mail_over_limit() > 0);
            let saved = serde_json::to_value(&crowd).unwrap();
            crowd.set_budget(Budget::Unlimited);
            (saved, echoes(&mut crowd))
        });
        let delayed = saved["V2"]["mail"].as_array().unwrap().len() as u64;
        assert!(delayed.max(heard) <= 1000 + 140 * OWN_ROOM);
    }
}

#[test]
fn what_is_dropped_is_the_same_after_a_restore() {
    let checked = check_restore(
        40,
        || watch(4, 30).0,
        |crowd, frame| {
            let orders = [Order::Echo(9), shout(WATCH, ms(0), 3), shout(WATCH, FRAME * 2, 3)];
            let (id, ..) = crowd.iter().nth(frame as usize % crowd.len()).unwrap();
            crowd.send(id, orders[frame as usize % 3].clone());
            meddle(crowd, frame);
            step(crowd);
            assert!(frame < 39 || crowd.mail_over_limit() > 0);
        },
    );
    assert_eq!(checked, Ok(()));
}

#[test]
fn a_runaway_does_not_silence_the_other_agents() {
    let (mut crowd, ids) = watch(5, 100);
    crowd.send(ids[0], Order::Echo(50));
    crowd.send(ids[1], shout(ids[1], ms(0), 50));
    crowd.send(ids[2], shout(ids[2], FRAME * 2, 50));
    run(&mut crowd, 6);
    crowd.send(ids[3], Order::Spam(ids[4], 70));
    crowd.send(ids[4], Order::Tell { to: ids[4], after: FRAME * 3, note: 99 });
    run(&mut crowd, 5);
    assert!(body(&crowd, ids[4]).heard.iter().copied().eq((0..64).chain([99])));
}

#[test]
fn heavy_use_that_does_not_multiply_loses_nothing() {
    let (mut crowd, ids) = watch(2, Folk::new().mail_limit());
    crowd.send(ids[0], Order::Spam(ids[1], 100_000));
    run(&mut crowd, 2);
    assert!(body(&crowd, ids[1]).heard.iter().copied().eq(0..100_000));

    // A large crowd needs none of the shared room for a few events each, and the host never does.
    let (mut crowd, ids) = watch(1000, 0);
    crowd.send(ids[0], Order::Spam(WATCH.into(), 64));
    run(&mut crowd, 2);
    for _ in 0..100 {
        crowd.send(ids[1], Order::Note(1));
        crowd.send_after(ids[1], FRAME, Order::Note(2));
    }
    step(&mut crowd);
    assert_eq!([1, 999].map(|at| body(&crowd, ids[at]).heard.len()), [264, 64]);
    assert_eq!(crowd.dropped_mail(), 0);
}

#[test]
fn what_a_mind_has_no_room_for_counts_for_its_crowd() {
    let (mut crowd, ids) = watch(1, u32::MAX);
    crowd.send(ids[0], Order::Echo((1 << 20) + 2));
    step(&mut crowd);
    crowd.send(ids[0], Order::Alarm);
    crowd.mind_mut(ids[0]).unwrap().send(Order::Alarm);
    assert_eq!((crowd.mail_over_limit(), crowd.mind(ids[0]).unwrap().dropped_events()), (4, 4));
}
