//! Frame budgets.

use std::time::Duration;

use npc_mind::crowd::Budget;

use crate::town::*;

#[test]
fn a_budget_is_shared_out_in_a_round_and_no_time_is_lost() {
    let (mut crowd, _) = crowd_of(200, Busy);
    crowd.set_budget(Budget::Thinks(70));
    let report = step(&mut crowd);
    assert_eq!((report.thinks, report.postponed), (70, 130));
    assert_eq!(run(&mut crowd, 19), [70; 19]);
    assert!(crowd.iter().all(|(.., body)| body.thinks == 7));

    crowd.set_budget(Budget::Thinks(1000));
    assert_eq!(step(&mut crowd).thinks, 200);
    assert!(crowd.iter().all(|(.., body)| body.lived == FRAME * 21));
}

#[test]
fn sleepers_use_none_of_it() {
    let (mut crowd, _) = crowd_of(300, Idle);
    let busy = spawn(&mut crowd, Busy);
    step(&mut crowd);
    crowd.set_budget(Budget::Thinks(1));
    run(&mut crowd, 10);
    assert_eq!(body(&crowd, busy).thinks, 11);
}

#[test]
fn an_urgent_agent_goes_first() {
    let (mut crowd, ids) = crowd_of(200, Busy);
    crowd.set_budget(Budget::Thinks(4));
    crowd.send(ids[150], Order::Alarm);
    assert_eq!(step(&mut crowd).thinks, 4);
    assert_eq!(body(&crowd, ids[150]).heard, [0]);
}

#[test]
fn nobody_starves_under_any_budget_however_many_are_urgent() {
    let budgets = [0, 1, 2, 7].map(Budget::Thinks);
    for budget in budgets.into_iter().chain([Budget::WallTime(Duration::ZERO)]) {
        let (mut crowd, ids) = crowd_of(100, Busy);
        crowd.set_budget(budget);
        for _ in 0..100 {
            ids[..50].iter().for_each(|&id| crowd.hurry(id).unwrap());
            assert!((1..=7).contains(&step(&mut crowd).thinks));
        }
        assert!(crowd.iter().all(|(.., body)| body.thinks > 0), "{budget:?}");
    }
}

#[test]
fn ample_wall_time_lets_everyone_think_once() {
    let (mut crowd, ids) = crowd_of(3000, Busy);
    crowd.set_budget(Budget::WallTime(Duration::MAX));
    ids.iter().step_by(3).for_each(|&id| crowd.hurry(id).unwrap());
    assert_eq!(run(&mut crowd, 2), [3000, 3000]);
    assert!(crowd.iter().all(|(.., body)| body.thinks == 2));
}

#[test]
fn wall_time_that_one_think_uses_up_ends_the_update() {
    let (mut crowd, _) = crowd_of(10, Busy);
    crowd.set_budget(Budget::WallTime(Duration::from_millis(1)));
    let report = crowd.update(FRAME, |thinker, body, commands| {
        std::thread::sleep(Duration::from_millis(2));
        lend(thinker, body, commands)
    });
    assert_eq!((report.thinks, report.postponed), (1, 9));
}

#[test]
fn a_crowd_that_grows_as_fast_as_its_budget_still_gets_back_to_its_first_agent() {
    let (mut crowd, ids) = crowd_of(1, Busy);
    crowd.set_budget(Budget::Thinks(4));
    for _ in 0..200 {
        (0..4).for_each(|_| _ = spawn(&mut crowd, Idle));
        step(&mut crowd);
    }
    assert!(body(&crowd, ids[0]).thinks > 10);
}

#[test]
fn mail_keeps_the_order_of_its_senders_whoever_went_first() {
    let (mut crowd, ids) = crowd_of(4, Busy);
    crowd.set_budget(Budget::Thinks(100));
    for note in 0..3 {
        crowd.send(ids[note as usize], Order::Tell { to: ids[3], after: Duration::ZERO, note });
    }
    crowd.hurry(ids[2]).unwrap();
    run(&mut crowd, 2);
    assert_eq!(body(&crowd, ids[3]).heard, [0, 1, 2]);
}
