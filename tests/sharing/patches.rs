//! Claims and targets across a patch.

use npc_mind::save::{self, Options};

use crate::camp::*;
use crate::files::{FILE, pitch_camp};

/// Restores it in a game that has no type of this name.
fn without(name: &str, host: &mut Host) {
    let bytes =
        crate::forge::with_name(&save::to_bytes(&host.agents).unwrap(), name, &name.to_lowercase());
    host.agents = Options::new().drop_unknown().restore(&bytes).unwrap().value;
}

#[test]
fn what_a_dropped_task_or_state_held_is_released_though_it_is_suspended() {
    for (name, is_crowd) in [("Use", true), ("Use", false), ("Lodge", true), ("Lodge", false)] {
        let mut host = Host::new(is_crowd);
        host.make_beds(&[1.0; 2]);
        let holders = match name {
            "Use" => {
                [host.spawn(using(bed(1), 9000)), host.spawn(Repeat::forever(using(bed(2), 9000)))]
            }
            _ => [1, 2].map(|id| host.add(Mind::new(Lodge(bed(id).into(), String::new()), 0))),
        };
        host.run(30);
        holders.into_iter().for_each(|id| host.suspend(id));
        let waiter = host.start(Reserve::new(Claim::all([1, 2].map(bed)).waiting(ms(9000)), Go(1)));
        without(name, &mut host);
        host.run(30);
        assert_eq!(host.log(waiter), "go1 Done");
    }
}

#[test]
fn a_choice_whose_source_is_dropped_fails_and_releases_its_target() {
    let mut host = Host::new(true);
    host.make_beds(&[1.0]);
    let sleeper = host.start(Choose::new(BEDS, act("lie", 9000)).reserving("bed"));
    without("Beds", &mut host);
    host.run(30);
    assert_eq!(
        (host.log(sleeper), host.board().claim_count()),
        ("+lie1 !lie Failed".to_owned(), 0)
    );
}

#[test]
fn an_edit_within_a_choice_reaches_the_agent_and_keeps_its_bed() {
    each_way(|host| {
        let [a, b, ..] = pitch_camp(host);
        host.logs([a, b]);
        host.load(&FILE.replace("name = \"lie\"", "name = \"doze\""));
        host.run(1100);
        assert_eq!(host.logs([a, b]), ["!lie3 go3 +doze3", "!lie1 go1 +doze1"]);
        host.load(&FILE.replace("when = \"bed.is_dry\"", "when = \"bed.number == 9\""));
        host.run(1100);
        assert_eq!((host.log(a), host.board().claim_count()), ("!doze3 +work".to_owned(), 0));
    });
}
