//! Awareness, its events, forgetting and hearsay.

use std::time::Duration;

use crate::camp::*;

fn watcher(host: &mut Host, seen: Perception<i32>) -> Address {
    let mut mind = Mind::new(Idle, 0);
    mind.memory_mut().seen = seen;
    host.add(mind)
}

fn see(host: &mut Host, id: Address, subjects: &[(u64, f32)]) {
    let found = subjects
        .iter()
        .map(|&(subject, strength)| Detection::new(subject, subject as i32 * 10, strength));
    host.mind(id, |mind| mind.sense("sight", found));
}

fn known(host: &mut Host, id: Address) -> Vec<Contact<i32>> {
    host.mind(id, |mind| mind.memory().seen.contacts(mind.now()).collect())
}

#[test]
fn gained_lost_and_forgotten_each_come_once_and_on_time() {
    each_way(|host| {
        let seen = Perception::default().with_times(ms(300), ms(600)).forget_after(ms(900));
        let id = watcher(host, seen);
        see(host, id, &[(9, 0.5)]);
        let mut after = |millis| (host.run(millis), host.log(id)).1;
        assert_eq!([after(450), after(60), after(300)], ["", "gained9@90", ""]);
        see(host, id, &[]);
        let mut after = |millis| (host.run(millis), host.log(id)).1;
        assert_eq!(
            [after(450), after(60), after(360), after(60), after(300)],
            ["", "lost9@90", "", "forgot9", ""]
        );
        assert_eq!(known(host, id), []);
    });
}

#[test]
fn a_sleeper_in_a_crowd_wakes_only_for_those() {
    in_crowds(|host| {
        let id = watcher(host, Perception::default().forget_after(ms(5000)));
        host.mind(id, |mind| mind.notice(Detection::new(9, 1, 1.0)));
        assert_eq!((host.run(6000), host.log(id)), (3, "gained9@1 lost9@1 forgot9".to_owned()));
    });
}

#[test]
fn awareness_is_the_same_at_any_think_rate() {
    let play = |frame: u64| {
        let mut host = Host::new(false);
        host.frame = ms(frame);
        let id = watcher(&mut host, Perception::default().with_times(ms(7000), ms(3100)));
        let mut levels = Vec::new();
        for strength in [0.7, 0.0, 2.3, 2.9, 0.0, 0.0, 0.0, 0.1] {
            for _ in 0..1200 / frame {
                see(&mut host, id, &[(9, strength)]);
                host.step();
            }
            levels.push(known(&mut host, id)[0].awareness);
        }
        (levels, host.log(id))
    };
    let (levels, log) = play(1200);
    assert_eq!((levels[0], &*log), (0.12, "gained9@90 lost9@90"));
    [1, 16, 400]
        .into_iter()
        .for_each(|frame| assert_eq!(play(frame), (levels.clone(), log.clone())));
}

#[test]
fn a_flickering_sight_between_the_thresholds_is_gained_once() {
    each_way(|host| {
        let id = watcher(host, Perception::default().with_times(ms(100), ms(200)));
        for _ in 0..6 {
            see(host, id, &[(9, 1.0)]);
            host.run(120);
            see(host, id, &[]);
            host.run(120);
        }
        assert_eq!(host.log(id), "gained9@90");
    });
}

#[test]
fn the_strongest_sense_counts_and_each_reports_for_itself() {
    let mut host = Host::new(false);
    let id = watcher(&mut host, Perception::default());
    see(&mut host, id, &[(9, 0.2), (8, f32::NAN), (7, -1.0), (9, 0.1)]);
    host.mind(id, |mind| mind.sense("smell", [Detection::new(9, 5, 0.5)]));
    host.run(1000);
    host.mind(id, |mind| mind.sense("smell", []));
    host.run(1000);
    let [contact] = &known(&mut host, id)[..] else { panic!() };
    assert_eq!(
        (contact.awareness, contact.strength, contact.place, contact.is_sensed),
        (0.7, 0.2, 5, true)
    );
    see(&mut host, id, &[]);
    host.run(500);
    let [contact] = &known(&mut host, id)[..] else { panic!() };
    assert_eq!(
        (contact.awareness, contact.age, contact.time, contact.is_sensed),
        (0.6, ms(500), ms(2000), false)
    );
}

#[test]
fn when_it_is_full_the_least_makes_way() {
    each_way(|host| {
        let id = watcher(
            host,
            Perception::default().with_times(Duration::ZERO, ms(5000)).with_capacity(2),
        );
        let mut after = |subjects: &[(u64, f32)]| {
            see(host, id, subjects);
            host.run(30);
            host.log(id)
        };
        assert_eq!(after(&[(1, 0.1), (2, 0.5), (3, 0.4)]), "gained2@20 gained3@30");
        assert_eq!(after(&[(1, 0.4), (2, 0.5), (3, 0.4)]), "");
        assert_eq!(after(&[(1, 0.6), (2, 0.5), (3, 0.4)]), "lost3@30 forgot3 gained1@10");
        assert_eq!(after(&[(2, 0.5), (4, 0.01)]), "lost1@10 forgot1 gained4@40");
        host.mind(id, |mind| mind.forget(2));
        host.run(30);
        assert_eq!(host.log(id), "lost2@20 forgot2");
    });
}

/// A ring of agents who each pass on what is news. The first has seen the subject 99.
fn raise_alarm(host: &mut Host, seen: Perception<i32>, delay: Duration) -> [Address; 4] {
    let ring = [(); 4].map(|()| watcher(host, seen.clone()));
    for (at, &id) in ring.iter().enumerate() {
        let friends = vec![ring[at % 3 + 1], ring[0]];
        host.mind(id, |mind| {
            (mind.memory_mut().friends, mind.memory_mut().delay) = (friends, delay)
        });
    }
    host.run(100);
    host.mind(ring[0], |mind| mind.notice(Detection::new(99, 5, 1.0)));
    let told = known(host, ring[0]).remove(0);
    host.mind(ring[1], |mind| mind.send(News::Alarm(told)));
    ring
}

#[test]
fn hearsay_keeps_its_source_and_time_and_goes_round_once() {
    each_way(|host| {
        let ring = raise_alarm(host, Perception::default(), Duration::ZERO);
        let [seen, heard] = [(0, 0), (3, 200)]
            .map(|(at, millis)| (host.run(millis), known(host, ring[at]).remove(0)).1);
        assert_eq!(
            (heard.source, heard.time, heard.place, heard.retold),
            (ring[0], seen.time, 5, 3)
        );
        let once = "news gained99@5";
        assert_eq!(
            host.logs(ring),
            ["gained99@5 stale stale stale", &format!("{once} stale"), once, once]
        );
    });
}

#[test]
fn an_echo_that_is_slower_than_forgetting_ends_too() {
    let mut host = Host::new(true);
    let ring = raise_alarm(&mut host, Perception::default().forget_after(ms(100)), ms(200));
    host.run(5000);
    assert_eq!((host.logs(ring).concat().matches("news").count(), host.run(5000)), (8, 0));
}

#[test]
fn older_hearsay_does_not_replace_a_later_place() {
    let mut host = Host::new(false);
    let [early, late] = [(); 2].map(|()| watcher(&mut host, Perception::default()));
    host.mind(early, |mind| mind.notice(Detection::new(99, 1, 1.0)));
    host.run(100);
    host.mind(late, |mind| mind.notice(Detection::new(99, 2, 0.1)));
    let told = known(&mut host, early).remove(0);
    assert!(!host.mind(late, |mind| mind.hear_of(&told)));
    let contact = known(&mut host, late).remove(0);
    assert_eq!((contact.place, contact.source, contact.is_aware), (2, late, true));
}

#[test]
fn awareness_holds_the_alertness_up_while_the_subject_is_sensed() {
    each_way(|host| {
        let id = watcher(host, Perception::default().with_times(ms(2000), ms(1000)));
        let level = |host: &mut Host| host.mind(id, |mind| mind.memory().alert.level(mind.now()));
        see(host, id, &[(9, 1.0)]);
        host.run(1020);
        assert!((49.0..51.0).contains(&level(host)));
        host.run(2000);
        assert!(level(host) > 97.0);
        see(host, id, &[]);
        host.run(1500);
        assert!((84.0..86.0).contains(&level(host)));
    });
}

#[test]
fn thresholds_that_cross_are_refused() {
    for (gain, lose) in [(0.5, 0.5), (1.5, 0.2), (0.5, -0.1), (f32::NAN, 0.0)] {
        let error = Perception::<i32>::default().with_thresholds(gain, lose).unwrap_err();
        assert_mentions(error, &["`gain` must be"]);
    }
}
