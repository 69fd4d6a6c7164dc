//! Where two features meet: suspensions with tokens, sets with roles, hearsay with sight.

use std::time::Duration;

use npc_mind::crowd::Group;

use crate::camp::*;

const LONG: u64 = 100_000;
const EVER: Duration = Duration::MAX;

fn contact(host: &mut Host, id: Address, subject: u64) -> Option<Contact<i32>> {
    host.mind(id, |mind| mind.memory().seen.contact(subject, mind.now()))
}

#[test]
fn an_alarm_dies_out_among_guards_who_see_the_thief() {
    let mut host = Host::new(true);
    let all = [(); 4].map(|()| host.add(Mind::new(Idle, 0)));
    for id in all {
        host.mind(id, |mind| {
            mind.memory_mut().friends = all.into_iter().filter(|&it| it != id).collect();
            mind.sense("sight", [Detection::new(900, 1, 1.0)]);
        });
    }
    host.run(1000);
    let told = contact(&mut host, all[0], 900).unwrap();
    host.mind(all[1], |mind| mind.send(News::Alarm(told)));
    host.run(60_000);
    host.logs(all);
    host.run(1000);
    assert_eq!(host.logs(all).join(" ").matches("news").count(), 0, "a minute later");
}

#[test]
fn hearsay_that_counts_its_delay_does_not_replace_a_later_sighting() {
    let mut host = Host::new(true);
    let [a, b] = [(); 2].map(|()| host.add(Mind::new(Idle, 0)));
    host.mind(a, |mind| mind.notice(Detection::new(900, 1, 1.0)));
    let mut told = contact(&mut host, a, 900).unwrap();
    told.age += ms(5000);
    host.run(3000);
    host.mind(b, |mind| mind.notice(Detection::new(900, 2, 1.0)));
    host.run(2000);
    host.mind(b, |mind| mind.hear_of(&told));
    let known = contact(&mut host, b, 900).unwrap();
    assert_eq!((known.place, known.age), (2, ms(2000)));
}

#[test]
fn a_wait_times_out_alike_at_any_think_rate() {
    let play = |interval| {
        let mut host = Host::new(true);
        host.make_beds(&[1.0]);
        let holder = host.start(using(bed(1), LONG));
        let waiter = host.start(using(Claim::one(bed(1)).waiting(ms(100)), 10));
        host.crowd().set_interval(waiter, ms(interval)).unwrap();
        host.run(300);
        host.remove(holder);
        host.run(20_000);
        host.log(waiter)
    };
    assert_eq!([play(1000), play(2000), play(5000)], [(); 3].map(|()| play(0)));
}

#[test]
fn a_set_does_not_starve_among_agents_with_no_role() {
    let play = |has_roles: bool| {
        let mut host = Host::new(true);
        host.make_beds(&[1.0, 1.0]);
        for id in [1, 2, 1, 2] {
            let job = Repeat::forever(using(Claim::one(bed(id)).waiting(EVER), 200));
            let agent = host.spawn(job);
            if has_roles {
                let roles =
                    Roles::new().role("leader", 1, act("lead", LONG)).otherwise(act("w", LONG));
                let boss = host.start(roles.clone());
                host.crowd().join_squad(boss, Group::new(1)).unwrap();
                host.run(30);
                host.crowd().join_squad(agent, Group::new(1)).unwrap();
                host.mind(agent, |mind| mind.queue_task(Subsystem::MOVEMENT, roles));
            }
            host.run(70);
        }
        let set = host.start(using(Claim::all([bed(1), bed(2)]).waiting(EVER), 10));
        host.run(60_000);
        host.log(set)
    };
    assert_eq!([play(false), play(true)], ["bed1 Done"; 2]);
}

#[test]
fn a_task_is_not_resumed_before_it_has_its_token_again() {
    let mut host = Host::new(true);
    let token = || Claim::one("token").with_capacity(1).waiting(EVER).give_up_if_suspended();
    let a = host.start(Reserve::new(token(), act("hit", 1000)));
    let b = host.start(Reserve::new(token(), act("hit", 5000)));
    host.suspend(a);
    host.run(100);
    host.resume(a);
    host.run(2000);
    assert_eq!(host.board().holders("token"), [b]);
    assert_eq!(host.log(a), "+hit (hit");
}

#[test]
fn a_task_does_not_count_the_wait_for_its_token() {
    let mut host = Host::new(true);
    let token = || Claim::one("token").with_capacity(1).waiting(EVER).give_up_if_suspended();
    let a = host.start(Reserve::new(token(), Wait::new(ms(1000))));
    let b = host.start(Reserve::new(token(), act("hit", LONG)));
    host.suspend(a);
    host.run(100);
    host.resume(a);
    host.run(2000);
    host.remove(b);
    host.run(100);
    assert_eq!(host.log(a), "", "it has held the token for 130 ms of 1000");
}

#[test]
fn nested_tokens_do_not_deadlock_when_all_take_them_in_one_order() {
    let mut host = Host::new(true);
    let token = |kind| Claim::one(kind).with_capacity(1).waiting(EVER).give_up_if_suspended();
    let job = |outer| {
        let inner = Reserve::new(token("inner"), act("job", 200));
        Reserve::new(token("outer"), Sequence::new().then(Wait::new(ms(outer))).then(inner))
    };
    let a = host.start(job(0));
    host.run(30);
    let b = host.start(job(300));
    host.suspend(a);
    host.run(50);
    host.resume(a);
    host.run(10_000);
    let holders = [host.board().holders("outer"), host.board().holders("inner")];
    assert_eq!(holders, [[], []], "{:?}", host.logs([a, b]));
}

#[test]
fn a_move_keeps_a_subject_that_is_listed() {
    const THIEF: u64 = 1000;
    let (mut old, mut new) = (Host::new(true), Host::new(true));
    let id = old.add(Mind::new(Idle, 0));
    old.mind(id, |mind| mind.notice(Detection::new(THIEF, 1, 1.0)));
    let movers = [old.crowd().remove(id).unwrap()];
    let moved = new.crowd().insert_together(&movers, &[(THIEF.into(), THIEF.into())]).unwrap();
    assert!(contact(&mut new, moved[0], THIEF).is_some());
}

#[test]
fn a_move_keeps_the_target_among_contacts() {
    let (mut old, mut new) = (Host::new(true), Host::new(true));
    (0..5).for_each(|_| _ = new.add(Mind::new(Idle, 0)));
    let master = old.add(Mind::new(Idle, 0));
    let hound = old.spawn(Choose::new(Contacts, act("follow", LONG)).rescore_every(ms(100)));
    old.mind(hound, |mind| mind.sense("sight", [Detection::new(master, 1, 0.01)]));
    old.run(50);
    old.log(hound);
    let movers = [master, hound].map(|id| old.crowd().remove(id).unwrap());
    let moved = new.crowd().insert_together(&movers, &[]).unwrap();
    new.run(300);
    assert_eq!(new.log(moved[1]), "");
}

#[test]
fn a_target_that_is_granted_after_a_wait_still_passes_the_filter() {
    let mut host = Host::new(true);
    host.make_beds(&[1.0]);
    let holder = host.start(using(bed(1), LONG));
    let claim = Claim::one("bed").waiting(EVER);
    let waiter = host.start(Choose::new(BEDS, act("lie", LONG)).when(IsDry).reserving(claim));
    host.world.beds[0].is_dry = false;
    host.run(1000);
    host.remove(holder);
    host.run(100);
    assert_eq!(host.log(waiter), "Failed");
}

#[test]
fn a_choice_that_is_to_reserve_two_kinds_fails() {
    let mut host = Host::new(false);
    host.make_beds(&[1.0]);
    let choose = Choose::new(BEDS, Go(1)).reserving(Claim::all(["bed".into(), "blanket".into()]));
    let warnings = crate::common::warnings_of(|| _ = host.start(choose));
    assert_mentions(&warnings[0], &["reserves one kind"]);
    assert_eq!(host.log(1.into()), "Failed");
}

#[test]
fn hearsay_as_a_step_is_done_only_if_it_is_news() {
    let mut host = Host::new(true);
    let witness = host.add(Mind::new(Idle, 0));
    host.mind(witness, |mind| mind.notice(Detection::new(900, 1, 1.0)));
    let step = HearOf::new(contact(&mut host, witness, 900).unwrap());
    let hearer = host.start(Sequence::new().then(step.clone()).then(Go(1)).then(step));
    assert_eq!(host.log(hearer), "go1 Failed gained900@1");
}

#[test]
fn a_bed_is_not_handed_on_while_its_locked_task_still_runs_after_a_rescoring() {
    let mut host = Host::new(true);
    host.make_beds(&[0.5, 0.1]);
    let lie = Choose::new(BEDS, Locked::new(act("lie", 1000))).score(Comfort);
    let a = host.start(lie.reserving("bed").rescore_every(ms(100)));
    let b = host.start(Reserve::new(Claim::one(bed(1)).waiting(EVER), act("nap", LONG)));
    host.world.beds[1].comfort = 1.0;
    host.run(300);
    assert_eq!(host.logs([a, b]), ["+lie1", ""]);
}

#[test]
fn asking_again_keeps_a_slot_in_use() {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Again(bool);
    register_task!(Camp, Again);
    impl Task<Camp> for Again {
        fn perform(&mut self, cx: &mut TaskContext<Camp>) -> Status {
            if !self.0 {
                self.0 = cx.start_using("bed");
            }
            cx.reserve(Claim::any([bed(1), bed(2)]));
            Status::Running
        }
    }
    let mut host = Host::new(true);
    host.make_beds(&[1.0, 1.0]);
    host.start(using(Claim::one(bed(1)).in_use(), LONG));
    let user = host.start(Again(false));
    host.start(using(Claim::one(bed(2)).with_priority(1), LONG));
    assert_eq!(host.board().holders(bed(2)), [user]);
}

#[test]
fn a_set_that_cannot_be_served_keeps_no_slot() {
    let mut host = Host::new(true);
    host.make_beds(&[1.0, 1.0]);
    host.start(using(Claim::one(bed(2)).once_in(EVER), 10));
    host.start(using(Claim::all([bed(1), bed(2)]).waiting(EVER), 10));
    let plain = host.start(using(Claim::one(bed(1)).waiting(EVER), 10));
    host.run(10_000);
    assert_eq!(host.log(plain), "bed1 Done");
}
