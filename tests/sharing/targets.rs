//! Choosing among the candidates of a source.

use std::collections::BTreeSet;

use crate::camp::*;

const LONG: u64 = 100_000;

fn lie(millis: u64) -> Choose<Camp> {
    Choose::new(BEDS, act("lie", millis)).score(Comfort)
}

#[test]
fn the_best_that_passes_the_filters_is_the_target_in_each_hook() {
    each_way(|host| {
        host.make_beds(&[0.3, -0.9, 0.6, 0.6, f32::NAN.abs()]);
        host.world.beds.reverse();
        let sleeper = host.start(lie(LONG).when(IsDry).when(All::new()));
        host.suspend(sleeper);
        host.run(30);
        host.resume(sleeper);
        host.run(30);
        host.interrupt(sleeper);
        host.run(30);
        assert_eq!(host.log(sleeper), "+lie3 (lie3 )lie3 !lie3");
    });
}

#[test]
fn it_fails_with_no_candidate_and_a_target_goes_no_further_than_its_task() {
    each_way(|host| {
        host.make_beds(&[0.0, 0.5]);
        let none = host.start(lie(0).when(Not::new(IsDry)));
        let steps = Finally::new(act("lie", LONG), act("tidy", 0));
        let cut = Timeout::new(ms(50), Choose::new(BEDS, steps).score(Comfort));
        let cut = host.start(Fallback::new().or(cut).or(act("after", 0)));
        host.run(50);
        assert_eq!(
            host.logs([none, cut]),
            ["Failed", "+lie2 !lie2 +tidy2 -tidy2 +after -after Done"]
        );
    });
}

#[test]
fn a_draw_is_among_the_near_best_alone() {
    let mut host = Host::new(true);
    host.make_beds(&[0.95, 0.5, 1.0, 0.91, 0.89]);
    let sleeper = host.spawn(Repeat::forever(lie(10).near_best(0.1)));
    host.run(1000);
    let log = host.log(sleeper);
    let drawn = BTreeSet::from_iter(log.split(' ').filter(|word| word.starts_with('+')));
    assert_eq!(Vec::from_iter(drawn), ["+lie1", "+lie3", "+lie4"]);
}

#[test]
fn it_changes_target_only_for_one_that_leads_by_more_than_the_inertia() {
    for reserves in [false, true] {
        each_way(|host| {
            host.make_beds(&[0.5, 0.4, 0.3]);
            let choose = lie(LONG).rescore_every(ms(100)).with_inertia(0.2);
            let sleeper = host.start(if reserves { choose.reserving("bed") } else { choose });
            let mut after = |change: fn(&mut Vec<Bed>)| {
                change(&mut host.world.beds);
                host.run(150);
                host.log(sleeper)
            };
            assert_eq!(after(|beds| beds[1].comfort = 0.69), "+lie1");
            assert_eq!(after(|beds| beds[1].comfort = 0.71), "!lie1 +lie2");
            assert_eq!(after(|beds| _ = beds.remove(1)), "!lie2 +lie1");
            assert_eq!(after(Vec::clear), "!lie1 Failed");
            assert_eq!(host.board().claim_count(), 0);
        });
    }
}

#[test]
fn a_target_that_fails_is_banned_for_its_time() {
    each_way(|host| {
        host.make_beds(&[-0.9, -0.8, 0.1]);
        let rest = Sequence::new()
            .then(lie(20).with_ban(ms(500)).reserving("bed"))
            .then(Wait::new(ms(350)));
        let sleeper = host.spawn(Repeat::times(3, rest));
        host.run(1500);
        let all_three = "+lie1 !lie1 +lie2 !lie2 +lie3 -lie3";
        assert_eq!(host.log(sleeper), format!("{all_three} +lie3 -lie3 {all_three} Done"));
    });
}

#[test]
fn two_agents_never_both_set_out_for_the_last_bed() {
    each_way(|host| {
        host.make_beds(&[0.2, 0.9, 0.5]);
        let all = [(); 4].map(|()| host.spawn(lie(LONG).reserving("bed")));
        host.run(30);
        let mut logs = host.logs(all);
        logs.sort();
        assert_eq!(logs, ["+lie1", "+lie2", "+lie3", "Failed"]);
        let waiter = host.start(lie(LONG).reserving(Claim::one("bed").waiting(ms(LONG))));
        let leaver = host.board().holders(bed(3))[0];
        host.remove(leaver);
        host.run(30);
        assert_eq!(host.log(waiter), "+lie3");
    });
}

#[test]
fn it_keeps_its_own_until_a_better_one_is_free_and_never_leaves_one_in_use() {
    each_way(|host| {
        host.make_beds(&[0.9, 0.5, 0.2]);
        let first = host.start(using(bed(1), LONG));
        let settle = Sequence::new().then(StartUsing::new("bed")).then(act("lie", LONG));
        let choose = |it: Choose<Camp>| it.rescore_every(ms(50)).reserving("bed");
        let settled = host.start(choose(Choose::new(BEDS, settle).score(Comfort)));
        let restless = host.start(choose(lie(LONG)));
        host.run(200);
        assert_eq!(host.logs([settled, restless]), ["+lie2", "+lie3"]);
        host.interrupt(first);
        host.run(200);
        assert_eq!(host.logs([settled, restless]), ["", "!lie3 +lie1"]);
        assert_eq!(host.board().holders(bed(3)), []);
    });
}

#[test]
fn a_lost_reservation_fails_it_or_with_a_ban_turns_it_to_the_runner_up() {
    each_way(|host| {
        host.make_beds(&[0.9, 0.8, 0.7]);
        let [plain, hardy] =
            [0, 500].map(|ban| host.start(lie(LONG).with_ban(ms(ban)).reserving("bed")));
        host.start(using(Claim::all([1, 2].map(bed)).with_priority(1), LONG));
        host.run(30);
        assert_eq!(host.logs([plain, hardy]), ["+lie1 !lie1 Failed", "+lie2 !lie2 +lie3"]);
    });
}

#[test]
fn as_an_option_of_a_utility_it_scores_as_its_best_candidate() {
    each_way(|host| {
        host.make_beds(&[0.2, 0.3]);
        let agent = host.start(
            Utility::new()
                .option(lie(LONG).best_score(), lie(LONG))
                .option(Constant::new(0.5), act("work", LONG)),
        );
        host.world.beds[0].comfort = 0.8;
        host.run(30);
        assert_eq!(host.log(agent), "+work !work +lie1");
    });
}
