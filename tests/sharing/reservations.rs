//! Who gets what, and when it is released.

use npc_mind::reserve::Reservations;
use npc_mind::{Recorder, Reply};
use serde::{Deserialize, Serialize};

use crate::camp::*;

const LONG: u64 = 100_000;

fn patient(claim: impl Into<Claim>) -> Claim {
    claim.into().waiting(ms(LONG))
}

#[test]
fn of_those_who_ask_in_one_frame_only_as_many_as_fit_get_it() {
    each_way(|host| {
        host.board().add("attack", 2);
        let all = [(); 5].map(|()| host.spawn(using("attack", LONG)));
        host.run(50);
        let mut logs = host.logs(all);
        logs.sort();
        assert_eq!(logs, ["Full Failed", "Full Failed", "Full Failed", "attack0", "attack0"]);
        assert_eq!((host.board().holders("attack").len(), host.board().claim_count()), (2, 2));
    });
}

#[test]
fn a_resource_is_missing_unless_it_is_added_or_the_claim_gives_a_capacity() {
    each_way(|host| {
        let missing = host.start(using(patient("gate"), LONG));
        let nothing = host.start(using(Claim::all([]), LONG));
        let [first, second] =
            [(); 2].map(|()| host.start(using(Claim::one("gate").with_capacity(1), LONG)));
        host.board().add("well", 0);
        let overruled = host.start(using(Claim::one("well").with_capacity(1), LONG));
        assert_eq!(
            host.logs([missing, nothing, first, second, overruled]),
            ["Missing Failed", "Missing Failed", "gate0", "Full Failed", "Full Failed"]
        );
    });
}

#[test]
fn a_kind_that_was_never_added_gets_one_warning() {
    let mut host = Host::new(false);
    host.make_beds(&[1.0]);
    let warnings = crate::common::warnings_of(|| {
        _ = ["bedd".into(), "bedd".into(), bed(9)].map(|it| host.start(using(it, 0)))
    });
    assert_eq!(warnings.len(), 1);
    assert_mentions(&warnings[0], &["added no `bedd`", "nearest: `bed`"]);
}

#[test]
fn each_ending_releases_it_to_the_waiter() {
    let endings: [fn(&mut Host, Address); 6] = [
        |host, _| _ = host.run(300),
        |host, id| host.interrupt(id),
        |host, id| host.mind(id, |mind| mind.switch_state(Idle)),
        |host, id| host.mind(id, |mind| mind.queue_task(Subsystem::SENSES, Mishap::Despawn)),
        |host, id| host.remove(id),
        |host, id| host.mind(id, |mind| *mind = Mind::new(Idle, 1).with_address(id)),
    ];
    let holders: [fn() -> BoxedTask<Camp>; 3] = [
        || BoxedTask::new(using(bed(1), 250)),
        || BoxedTask::new(Reserve::new(bed(1), Force::failed(Wait::new(ms(250))))),
        || BoxedTask::new(Parallel::all().with(Timeout::new(ms(250), using(bed(1), LONG)))),
    ];
    for (end, holder) in endings.into_iter().flat_map(|end| holders.map(|holder| (end, holder))) {
        each_way(|host| {
            host.make_beds(&[1.0]);
            let (holder, waiter) = (host.start(holder()), host.start(using(patient(bed(1)), LONG)));
            assert_eq!(
                (host.board().holders(bed(1)), host.board().waiters(bed(1))),
                (vec![holder], vec![waiter])
            );
            end(host, holder);
            host.run(40);
            assert_eq!((host.log(waiter), host.board().claim_count()), ("bed1".to_owned(), 1));
        });
    }
}

#[test]
fn an_agent_that_is_despawned_set_aside_or_moved_loses_it() {
    in_crowds(|host| {
        host.make_beds(&[1.0; 3]);
        let [despawned, faulty, moved] = [1, 2, 3].map(|id| host.start(using(bed(id), LONG)));
        let waiter = host.start(using(patient(Claim::all([1, 2, 3].map(bed))), LONG));
        host.crowd().despawn(despawned).unwrap();
        host.mind(faulty, |mind| mind.queue_task(Subsystem::SENSES, Mishap::Panic));
        let moved = host.crowd().remove(moved).unwrap();
        assert_eq!(moved.mind().reserved().count(), 0);
        let moved = host.crowd().insert(moved);
        host.run(50);
        assert_eq!(host.logs([waiter, faulty, moved]), ["bed1", "bed2", "bed3 Left Failed"]);
        host.mind(faulty, |mind| mind.clear_tasks(Subsystem::SENSES));
        host.crowd().bring_back(faulty).unwrap();
        host.run(30);
        assert_eq!(host.log(faulty), "Left Failed");
    });
}

#[test]
fn waiters_are_served_by_priority_and_then_in_the_order_that_they_came() {
    each_way(|host| {
        host.make_beds(&[1.0]);
        let first = host.start(using(Claim::one(bed(1)).in_use(), LONG));
        let waiters =
            [0, 0, 5, 0].map(|it| host.start(using(patient(bed(1)).with_priority(it), 50)));
        let [a, b, urgent, c] = waiters;
        assert_eq!(host.board().waiters(bed(1)), [urgent, a, b, c]);
        host.interrupt(first);
        let mut served = Vec::new();
        for _ in 0..150 {
            host.step();
            served.extend(host.board().holders(bed(1)));
        }
        served.dedup();
        assert_eq!(served, [urgent, a, b, c]);
    });
}

#[test]
fn those_who_never_wait_each_get_a_fair_share() {
    let mut host = Host::new(true);
    host.make_beds(&[1.0]);
    let all = [(); 4].map(|()| host.spawn(Repeat::forever(Force::done(using(bed(1), 0)))));
    host.run(20_000);
    let shares = host.logs(all).map(|log| log.matches("bed1").count());
    assert!(shares.iter().all(|&share| share * 6 > shares.iter().sum::<usize>()), "{shares:?}");
}

#[test]
fn a_waiter_sleeps_until_its_time_runs_out_on_its_own_clock() {
    in_crowds(|host| {
        host.make_beds(&[1.0]);
        host.start(Reserve::until_stopped(bed(1)));
        let waiter = host.start(using(Claim::one(bed(1)).waiting(ms(500)), LONG));
        assert_eq!(host.run(400), 0);
        host.crowd().pause(waiter).unwrap();
        host.run(300);
        host.crowd().resume(waiter).unwrap();
        assert_eq!(
            (host.run(70), host.run(20), host.log(waiter)),
            (0, 1, "TimedOut Failed".to_owned())
        );
        assert_eq!(host.board().waiters(bed(1)), []);
    });
}

#[test]
fn a_higher_priority_takes_a_slot_that_is_reserved_and_not_one_in_use() {
    each_way(|host| {
        host.make_beds(&[1.0; 3]);
        let sleep = |id, steps: Sequence<Camp>| Reserve::new(bed(id), steps.then(act("lie", LONG)));
        let using_it = host.start(sleep(1, Sequence::new().then(StartUsing::new("bed"))));
        let on_the_way = host.start(sleep(2, Sequence::new()));
        let lord = || using(Claim::any([1, 2, 3].map(bed)).with_priority(1), LONG);
        let lords = [(); 3].map(|()| host.start(lord()));
        assert_eq!(host.logs(lords), ["bed3", "bed2", "Full Failed"]);
        assert_eq!(host.logs([using_it, on_the_way]), ["+lie", "+lie !lie Failed"]);
        let king = host.start(using(Claim::one(bed(3)).with_priority(2), LONG));
        assert_eq!(host.log(lords[0]), format!("TakenBy(({})) Failed", king.id()));
    });
}

#[test]
fn a_destroyed_resource_fails_its_holders_and_those_with_no_other_choice() {
    each_way(|host| {
        host.make_beds(&[1.0; 2]);
        let [holder, other] = [1, 2].map(|id| host.start(using(bed(id), LONG)));
        let claims = [Claim::one(bed(1)), Claim::all([1, 2].map(bed)), Claim::any([1, 2].map(bed))];
        let [one, all, any] = claims.map(|claim| host.start(using(patient(claim), LONG)));
        host.board().remove(bed(1));
        host.run(30);
        assert_eq!(
            host.logs([holder, one, all, any]),
            ["bed1 Destroyed Failed", "Destroyed Failed", "Destroyed Failed", ""]
        );
        host.interrupt(other);
        host.run(30);
        assert_eq!(host.log(any), "bed2");
    });
}

#[test]
fn a_change_of_capacity_serves_waiters_or_turns_out_the_weakest() {
    each_way(|host| {
        host.board().add("bench", 1);
        let claims =
            [patient("bench").in_use(), patient("bench").with_priority(-1), patient("bench")];
        let all = claims.map(|claim| host.start(using(claim, LONG)));
        host.board().add("bench", 3);
        host.run(30);
        host.board().add("bench", 2);
        host.run(30);
        assert_eq!(host.logs(all), ["bench0", "bench0 Destroyed Failed", "bench0"]);
    });
}

#[test]
fn a_holder_that_has_lost_it_is_stopped_politely() {
    each_way(|host| {
        host.make_beds(&[1.0]);
        let sleeper =
            host.start(Reserve::new(bed(1), WindDown::new(act("lie", LONG), act("rise", 100))));
        host.board().remove(bed(1));
        host.run(200);
        assert_eq!(host.log(sleeper), "+lie !lie +rise -rise Failed");
    });
}

#[test]
fn a_set_is_taken_whole_or_not_at_all_and_does_not_starve() {
    each_way(|host| {
        host.make_beds(&[1.0; 2]);
        // Between them, these never leave both free.
        for id in [1, 2, 1, 2] {
            host.start(Repeat::forever(using(patient(bed(id)), 100)));
        }
        let both = host.start(using(patient(Claim::all([2, 1].map(bed))), 50));
        for _ in 0..200 {
            host.step();
            assert!([0, 2].contains(&host.beliefs()[&both].len()));
        }
        assert_eq!(host.log(both), "bed2 Done");
    });
}

#[test]
fn sets_in_opposite_orders_and_a_holder_that_wants_more_do_not_deadlock() {
    each_way(|host| {
        host.make_beds(&[1.0; 2]);
        let nested = Sequence::new().then(Wait::new(ms(150))).then(using(patient(bed(2)), 50));
        let nested = host.start(Reserve::new(bed(1), nested));
        let [a, b] =
            [[1, 2], [2, 1]].map(|ids| host.start(using(patient(Claim::all(ids.map(bed))), 50)));
        host.run(500);
        assert_eq!(host.logs([nested, a, b]), ["bed2 Done", "bed1 Done", "bed2 Done"]);
    });
}

#[test]
fn asking_for_what_one_holds_succeeds_and_takes_no_further_slot() {
    each_way(|host| {
        host.board().add("bench", 2);
        let inner = Sequence::new().then(using("bench", 100)).then(act("rest", LONG));
        let twice = host.start(Reserve::new("bench", inner));
        let [second, third] = [(); 2].map(|()| host.start(using("bench", LONG)));
        host.run(200);
        assert_eq!(host.logs([twice, second, third]), ["bench0 +rest", "bench0", "Full Failed"]);
        assert_eq!(host.board().holders("bench"), [twice, second]);
    });
}

/// Asks for the next of its claims in each turn, with a request open all the while.
#[derive(Clone, Serialize, Deserialize)]
struct Fickle(Vec<Claim>);
register_task!(Camp, Fickle);

impl Task<Camp> for Fickle {
    fn init(&mut self, cx: &mut TaskContext<Camp>) {
        cx.request(News::Hello { from: cx.address() });
        cx.sleep(ms(50));
    }

    fn perform(&mut self, cx: &mut TaskContext<Camp>) -> Status {
        assert!(matches!(cx.take_reply(), Reply::Waiting));
        cx.owner.log.push(format!("{:?}", cx.reservation()));
        if self.0.is_empty() {
            cx.release();
        } else {
            cx.reserve(self.0.remove(0).optional());
        }
        cx.sleep(ms(if cx.reservation() == Reservation::None { LONG } else { 50 }));
        Status::Running
    }
}

#[test]
fn a_new_claim_keeps_the_last_ones_slot_from_a_waiter_until_it_is_settled() {
    each_way(|host| {
        host.make_beds(&[1.0; 2]);
        let one = Claim::one(bed(1));
        let fickle = host.spawn(Fickle(vec![
            one.clone(),
            one,
            Claim::all([1, 2].map(bed)),
            Claim::one(bed(2)),
        ]));
        host.run(70);
        let waiter = host.start(using(patient(bed(1)), LONG));
        host.run(300);
        assert_eq!(host.log(fickle), "None Held(bed 1) Held(bed 1) Held(bed 1) Held(bed 2)");
        assert_eq!((host.log(waiter), host.board().claim_count()), ("bed1".to_owned(), 1));
    });
}

#[test]
fn a_suspension_keeps_it_or_gives_it_up_as_the_claim_says() {
    each_way(|host| {
        host.make_beds(&[1.0; 3]);
        let keeper = host.start(Reserve::new(bed(1), act("lie", 300)));
        let any = patient(Claim::any([2, 3].map(bed))).give_up_if_suspended();
        let giver =
            host.start(Reserve::new(any, Sequence::new().then(Wait::new(ms(50))).then(Go(1))));
        [keeper, giver].into_iter().for_each(|id| host.suspend(id));
        let [refused, taker] = [1, 2].map(|id| host.start(using(bed(id), 300)));
        [keeper, giver].into_iter().for_each(|id| host.resume(id));
        host.run(150);
        // It waits for the bed that it had, though another is free.
        assert_eq!(host.logs([refused, taker, giver]), ["Full Failed", "bed2", ""]);
        host.run(250);
        assert_eq!(host.logs([keeper, giver]), ["+lie (lie )lie -lie Done", "go1 Done"]);
    });
}

#[test]
fn a_state_holds_it_until_it_leaves_and_wakes_for_each_change() {
    each_way(|host| {
        host.make_beds(&[1.0]);
        let lodge = |claim| Mind::new(Lodge(claim, String::new()), 0);
        let first = host.add(lodge(patient(bed(1)).give_up_if_suspended()));
        host.run(30);
        let second = host.add(lodge(patient(bed(1))));
        host.run(30);
        host.suspend(first);
        host.run(30);
        host.resume(first);
        host.run(30);
        assert_eq!(
            (host.board().holders(bed(1)), host.board().waiters(bed(1))),
            (vec![second], vec![first])
        );
        host.mind(second, |mind| mind.switch_state(Idle));
        host.run(30);
        assert_eq!(host.board().holders(bed(1)), [first]);
        host.board().remove(bed(1));
        host.run(30);
        assert_eq!(
            host.logs([first, second]),
            ["Waiting Held(bed 1) Refused(Destroyed)", "Waiting Held(bed 1)"]
        );
    });
}

#[test]
fn a_spot_is_handed_out_once_unless_its_holder_is_cut_short() {
    each_way(|host| {
        let spots = || {
            Claim::any([1, 2].map(|id| Resource::new("spot", id)))
                .with_capacity(1)
                .once_in(ms(1000))
        };
        let quitter = host.start(using(spots(), LONG));
        host.interrupt(quitter);
        let searcher = host.spawn(Repeat::forever(using(spots(), 50)));
        host.run(300);
        assert_eq!(host.logs([quitter, searcher]), ["spot1", "spot1 spot2 Full Failed"]);
        let later = host.start(using(patient(spots()), 0));
        host.run(600);
        assert_eq!(host.log(later), "");
        host.run(200);
        host.board().renew("spot");
        let last = host.start(using(spots(), 0));
        assert_eq!(host.logs([later, last]), ["spot1 Done", "spot1 Done"]);
    });
}

#[test]
fn bare_minds_with_one_address_are_refused_and_one_that_was_left_out_is_told() {
    let (mut board, world) = (Reservations::new(), World::default());
    let (mut log, claim) = (Vec::new(), Claim::one("gate").with_capacity(2));
    let mut minds = [(); 2].map(|()| Mind::new(Lodge(claim.clone(), String::new()), 0));
    let mut think = |minds: &mut [Mind<Camp>]| {
        minds
            .iter_mut()
            .for_each(|mind| mind.think(&mut Lent { log: &mut log, world: &world }, ms(10)));
    };
    think(&mut minds);
    assert_mentions(board.settle(ms(10), &mut minds).unwrap_err(), &["#0", "with_address"]);
    minds[1].set_address(1.into());
    for present in [2, 1, 2] {
        board.settle(ms(10), &mut minds[..present]).unwrap();
    }
    think(&mut minds);
    assert_eq!(log[2..], ["Held(gate 0)", "Refused(Left)"]);
}

#[test]
fn the_recorder_says_why() {
    let (mut host, recorder) = (Host::new(true), Recorder::new());
    host.make_beds(&[0.5, 1.0]);
    let guest = host.spawn(Choose::new(BEDS, act("lie", LONG)).score(Comfort).reserving("bed"));
    host.crowd().record(guest, &recorder, "guest").unwrap();
    host.run(30);
    host.start(using(Claim::one(bed(2)).with_priority(1), LONG));
    host.mind(guest, |mind| mind.notice(Detection::new(9, 4, 1.0)));
    host.run(30);
    assert_mentions(
        recorder.to_log(),
        &[
            "ranks 2 of Beds: 2 (1.00), 1 (0.50)",
            "asks for bed 2 or bed 1",
            "holds bed 2",
            "loses bed 2, because #2 has a higher priority",
            "gains #9",
        ],
    );
}
