//! Think rates, sleep, pause and time scale.

use std::time::Duration;

use npc_mind::crowd::{Group, ThinkRates};

use crate::common::{assert_mentions, ms};
use crate::town::*;

#[test]
fn slow_thinkers_are_spread_evenly_and_get_the_time_that_they_missed() {
    let (mut crowd, ids) = crowd_of(1000, Busy);
    crowd.set_intervals(|_, _| ms(100));
    let load = run(&mut crowd, 50);
    assert!(load.iter().all(|thinks| (97..=103).contains(thinks)), "{load:?}");
    assert!(crowd.iter().all(|(.., body)| body.thinks == 5));

    ids.iter().for_each(|&id| crowd.hurry(id).unwrap());
    step(&mut crowd);
    assert!(crowd.iter().all(|(.., body)| body.lived == ms(510)));
}

#[test]
fn a_rate_holds_on_average_when_frames_do_not_divide_it() {
    let (mut crowd, ids) = crowd_of(3, Busy);
    crowd.set_intervals(|_, _| ms(25));
    run(&mut crowd, 100);
    assert!(ids.iter().all(|&id| body(&crowd, id).thinks == 40));
}

#[test]
fn only_an_urgent_event_cuts_an_interval_short() {
    let (mut crowd, ids) = crowd_of(1, Busy);
    crowd.set_interval(ids[0], ms(1000)).unwrap();
    run(&mut crowd, 110);
    crowd.send(ids[0], Order::Note(1));
    assert_eq!(run(&mut crowd, 2), [0, 0]);
    crowd.send(ids[0], Order::Alarm);
    assert_eq!(run(&mut crowd, 2), [1, 0]);
    assert_eq!((&body(&crowd, ids[0]).heard, body(&crowd, ids[0]).lived), (&vec![1, 0], ms(1130)));
}

#[test]
fn mail_in_every_frame_neither_hastens_nor_starves_a_slow_thinker() {
    let (mut crowd, ids) = crowd_of(20, Idle);
    crowd.set_intervals(|_, _| ms(100));
    for _ in 0..100 {
        ids.iter().for_each(|&id| crowd.send(id, Order::Note(1)));
        step(&mut crowd);
    }
    assert!(crowd.iter().all(|(.., body)| body.thinks == 10));
}

#[test]
fn rates_follow_the_nearest_ring_that_holds_the_distance() {
    let rates = ThinkRates::new(ms(900)).within(50.0, ms(100)).within(10.0, ms(0));
    let rates = rates.within(f32::NAN, ms(1));
    let distances = [-1.0, 10.0, 10.1, 50.0, 51.0, f32::INFINITY, f32::NAN];
    assert_eq!(distances.map(|it| rates.interval_at(it)), [0, 0, 100, 100, 900, 900, 900].map(ms));
}

#[test]
fn a_sleeper_is_left_alone_until_its_time_and_its_next_task_gets_none_of_the_sleep() {
    let (mut crowd, ids) = crowd_of(1, Nap(ms(500)));
    let load = run(&mut crowd, 52);
    assert_eq!((load[0], load[1..50].iter().sum(), &load[50..]), (1, 0, &[1, 1][..]));
    // The frame in which it was queued, and the one in which it ran.
    assert_eq!(body(&crowd, ids[0]).walked, FRAME * 2);
}

#[test]
fn an_event_wakes_a_sleeper_and_the_task_that_it_starts_gets_one_frame() {
    let (mut crowd, ids) = crowd_of(1, Idle);
    assert_eq!(run(&mut crowd, 100).iter().sum::<usize>(), 1);
    crowd.send(ids[0], Order::Walk);
    step(&mut crowd);
    assert_eq!(body(&crowd, ids[0]).walked, FRAME);
    assert_eq!(crowd.mind(ids[0]).unwrap().now(), crowd.now());
}

#[test]
fn a_five_second_wait_paused_at_two_for_ten_minutes_has_three_left() {
    for through_group in [false, true] {
        let (mut crowd, ids) = crowd_of(1, Nap(ms(5000)));
        crowd.join(ids[0], WATCH).unwrap();
        let who = if through_group { WATCH.into() } else { ids[0] };
        crowd.update(Duration::ZERO, lend);
        run(&mut crowd, 200);

        crowd.pause(who).unwrap();
        crowd.send(ids[0], Order::Alarm);
        assert_eq!(crowd.update(Duration::from_secs(600), lend).thinks, 0);
        crowd.resume(who).unwrap();
        crowd.update(Duration::ZERO, lend);

        assert_eq!(body(&crowd, ids[0]).heard, [0]);
        assert_eq!(crowd.mind(ids[0]).unwrap().next_think(), Some(ms(3000)));
        assert_eq!(run(&mut crowd, 300).iter().position(|&thinks| thinks > 0), Some(299));
    }
}

#[test]
fn an_agent_runs_only_when_neither_it_nor_any_of_its_groups_is_paused() {
    let ((mut crowd, ids), other) = (crowd_of(1, Busy), Group::new(0));
    crowd.pause(other).unwrap();
    [WATCH, other, WATCH].into_iter().for_each(|group| crowd.join(ids[0], group).unwrap());
    assert_eq!(crowd.groups(ids[0]), Some(&[other, WATCH][..]));
    crowd.pause(ids[0]).unwrap();
    crowd.pause(WATCH).unwrap();

    crowd.resume(WATCH).unwrap();
    assert_eq!(step(&mut crowd).thinks, 0);
    crowd.resume(ids[0]).unwrap();
    assert_eq!((step(&mut crowd).thinks, crowd.is_paused(ids[0])), (0, Some(true)));
    crowd.leave(ids[0], other).unwrap();
    assert_eq!((step(&mut crowd).thinks, body(&crowd, ids[0]).lived), (1, FRAME));
}

#[test]
fn a_group_of_slow_thinkers_resumes_without_a_spike() {
    let (mut crowd, ids) = crowd_of(500, Busy);
    ids.iter().for_each(|&id| crowd.join(id, WATCH).unwrap());
    crowd.set_intervals(|_, _| ms(100));
    crowd.pause(WATCH).unwrap();
    run(&mut crowd, 33);
    crowd.resume(WATCH).unwrap();
    assert!(run(&mut crowd, 10).iter().all(|thinks| (47..=105).contains(thinks)));
}

#[test]
fn time_scales_multiply_and_count_from_when_they_are_set() {
    let (mut crowd, ids) = crowd_of(2, Busy);
    crowd.set_interval(ids[1], ms(700)).unwrap();
    run(&mut crowd, 10);
    crowd.set_time_scale(WATCH, 3.0).unwrap();
    for &id in &ids {
        crowd.join(id, WATCH).unwrap();
        crowd.set_time_scale(id, 0.1).unwrap();
    }
    run(&mut crowd, 99);
    crowd.hurry(ids[1]).unwrap();
    step(&mut crowd);
    assert_eq!(crowd.time_scale(ids[0]), Some(0.1));
    assert!(crowd.iter().all(|(.., body)| body.lived == ms(100 + 300)));
}

#[test]
fn a_scale_stretches_a_sleep_and_zero_stops_it() {
    for (scale, wakes) in [(0.25, Some(39)), (5.0, Some(1)), (0.0, None)] {
        let (mut crowd, ids) = crowd_of(1, Nap(ms(100)));
        crowd.update(Duration::ZERO, lend);
        crowd.set_time_scale(ids[0], scale).unwrap();
        assert_eq!(run(&mut crowd, 60).iter().position(|&thinks| thinks > 0), wakes);
    }
}

#[test]
fn a_bad_time_scale_is_refused_and_changes_nothing() {
    let (mut crowd, ids) = crowd_of(1, Busy);
    for scale in [-0.5, f32::NAN, f32::INFINITY, 4001.0] {
        let error = crowd.set_time_scale(ids[0], scale).unwrap_err();
        assert_mentions(error, &["from 0 to 4000", &scale.to_string()]);
    }
    assert_eq!(crowd.time_scale(ids[0]), Some(1.0));
}

#[test]
fn zero_and_huge_steps_are_legal() {
    let (mut crowd, ids) = crowd_of(4, Busy);
    crowd.set_interval(ids[1], Duration::MAX).unwrap();
    crowd.set_time_scale(ids[2], 4000.0).unwrap();
    crowd.pause(ids[3]).unwrap();
    crowd.send_after(ids[0], Duration::MAX, Order::Note(1));
    let steps = [Duration::ZERO, Duration::MAX, Duration::MAX];
    assert_eq!(steps.map(|dt| crowd.update(dt, lend).thinks), [2, 3, 3]);
    assert_eq!((&body(&crowd, ids[0]).heard, body(&crowd, ids[3]).thinks), (&vec![1], 0));
}

#[test]
fn a_pause_that_keeps_coming_back_starves_no_slow_thinker() {
    let (mut crowd, ids) = crowd_of(50, Busy);
    ids.iter().for_each(|&id| crowd.join(id, WATCH).unwrap());
    crowd.set_intervals(|_, _| ms(100));
    for _ in 0..20 {
        run(&mut crowd, 5);
        crowd.pause(WATCH).unwrap();
        run(&mut crowd, 5);
        crowd.resume(WATCH).unwrap();
    }
    assert!(crowd.iter().all(|(.., body)| (10..=20).contains(&body.thinks)));
}

#[test]
fn changing_intervals_makes_no_spike_and_starves_nobody() {
    for (old, new) in [(1000, 900), (500, 1000), (1000, 500)] {
        let (mut crowd, _) = crowd_of(1000, Busy);
        crowd.set_intervals(|_, _| ms(old));
        run(&mut crowd, 130);
        crowd.set_intervals(|_, _| ms(new));
        assert!(run(&mut crowd, 110).iter().all(|&thinks| thinks <= 35));
    }
    let (mut crowd, _) = crowd_of(50, Busy);
    for frame in 0..200 {
        crowd.set_intervals(|_, _| ms(100 + frame % 2 * 100));
        step(&mut crowd);
    }
    assert!(crowd.iter().all(|(.., body)| body.thinks >= 9));
}

#[test]
fn a_product_of_scales_is_not_capped_partway() {
    let (mut crowd, ids) = crowd_of(1, Busy);
    for (group, scale) in [(0, 100.0), (1, 100.0), (2, 0.01)] {
        crowd.set_time_scale(Group::new(group), scale).unwrap();
        crowd.join(ids[0], Group::new(group)).unwrap();
    }
    step(&mut crowd);
    assert_eq!(body(&crowd, ids[0]).lived, FRAME * 100);
}
