//! Ids, spawning and despawning.

use npc_mind::crowd::{Commands, CrowdError, Despawned, Spawned};
use npc_mind::prelude::*;
use npc_mind::{Address, Crowd};

use crate::common::{assert_mentions, ms};
use crate::town::*;

#[test]
fn a_stale_id_reaches_nobody_even_when_its_slot_is_taken_again() {
    let (mut crowd, ids) = crowd_of(2, Busy);
    crowd.despawn(ids[0]).unwrap();
    step(&mut crowd);
    let heir = spawn(&mut crowd, Busy);
    assert_eq!(crowd.iter().map(|(id, ..)| id).collect::<Vec<_>>(), [heir, ids[1]]);

    for id in [ids[0], Address::default(), Address::new(u64::MAX >> 1), Address::new(900)] {
        let refused = Err(CrowdError::NoSuchAgent(id));
        assert!(!crowd.contains(id) && crowd.mind(id).is_none() && crowd.body(id).is_none());
        assert!(crowd.mind_mut(id).is_none() && crowd.remove(id).is_none());
        assert_eq!((crowd.interval(id), crowd.is_paused(id), crowd.groups(id)), (None, None, None));
        assert_eq!(
            [crowd.despawn(id), crowd.pause(id), crowd.hurry(id)],
            [(); 3].map(|()| refused.clone())
        );
        assert_eq!(
            [crowd.join(id, WATCH), crowd.set_interval(id, ms(5))],
            [refused.clone(), refused]
        );
    }
    assert_eq!((crowd.len(), crowd.members(WATCH).count()), (2, 0));
    assert_mentions(crowd.pause(ids[0]).unwrap_err(), &["no agent #1", "has left"]);
}

#[test]
fn an_agent_that_removes_itself_is_cleaned_up_and_nobody_misses_a_think() {
    let (mut crowd, ids) = crowd_of(130, Busy);
    crowd.send(ids[64], Order::Walk);
    step(&mut crowd);
    let mut mind = crowd.mind_mut(ids[64]).unwrap();
    mind.queue_task(Subsystem::SENSES, Walk);
    mind.send(Order::Die);
    mind.send(Order::Note(1));
    drop(mind);

    let report = step(&mut crowd);
    let [Despawned { address: id, body: last, .. }] = &report.despawned[..] else {
        panic!("{report:?}")
    };
    assert_eq!(last.log, ["walk starts", "walk ends: Interrupted", "cleaned up"]);
    assert_eq!((*id, last.thinks, last.heard.len()), (ids[64], 2, 0));
    assert_eq!((report.thinks, crowd.len()), (130, 129));
    assert!(crowd.iter().all(|(.., body)| body.thinks == 2));
}

#[test]
fn agents_that_despawn_each_other_both_think_and_are_each_cleaned_up_once() {
    let (mut crowd, ids) = crowd_of(3, Busy);
    for (killer, victim) in [(0, 2), (1, 2), (2, 0)] {
        crowd.send(ids[killer], Order::Kill(ids[victim]));
    }
    let report = step(&mut crowd);
    assert_eq!(report.despawned.iter().map(|it| it.address).collect::<Vec<_>>(), [ids[0], ids[2]]);
    for Despawned { body, .. } in report.despawned {
        assert_eq!((body.lived, body.log), (FRAME, vec!["cleaned up".to_owned()]));
    }
}

#[test]
fn an_agent_that_the_host_despawns_never_thinks_again_even_if_paused() {
    let (mut crowd, ids) = crowd_of(2, Busy);
    step(&mut crowd);
    crowd.pause(ids[1]).unwrap();
    ids.iter().for_each(|&id| crowd.despawn(id).unwrap());
    let report = step(&mut crowd);
    assert_eq!((report.thinks, report.despawned.len(), crowd.is_empty()), (0, 2, true));
    assert!(
        report.despawned.iter().all(|it| it.body.lived == FRAME && it.body.log == ["cleaned up"])
    );
}

#[test]
fn a_clean_up_can_despawn_spawn_and_mail() {
    let (mut crowd, ids) = crowd_of(2, Busy);
    crowd.join(ids[1], WATCH).unwrap();
    let second = spawn(&mut crowd, Bomb(ids[0]));
    let first = spawn(&mut crowd, Bomb(second));
    crowd.send(first, Order::Die);

    let report = step(&mut crowd);
    assert_eq!((report.despawned.len(), report.spawned.len(), crowd.len()), (3, 2, 3));
    step(&mut crowd);
    assert_eq!(body(&crowd, ids[1]).heard, [99, 99]);
}

#[test]
fn a_spawned_agent_is_reported_and_first_thinks_in_the_next_update() {
    let (mut crowd, ids) = crowd_of(1, Busy);
    run(&mut crowd, 5);
    crowd.send(ids[0], Order::Breed);
    let Spawned { address: child, parent, .. } = step(&mut crowd).spawned[0];
    assert_eq!(parent, ids[0]);
    assert_eq!((body(&crowd, child).thinks, crowd.mind(child).unwrap().address()), (0, child));
    step(&mut crowd);
    assert_eq!(body(&crowd, child).lived, FRAME);
}

#[test]
fn a_lent_mind_wakes_posts_its_mail_and_keeps_its_id() {
    let (mut crowd, ids) = crowd_of(2, Idle);
    run(&mut crowd, 50);
    let mut mind = crowd.mind_mut(ids[0]).unwrap();
    *mind = Mind::new(Busy, 0);
    mind.mail(ids[1], Order::Note(4));
    drop(mind);
    assert_eq!(step(&mut crowd).thinks, 2);
    assert_eq!((body(&crowd, ids[0]).lived, &body(&crowd, ids[1]).heard), (FRAME, &vec![4]));
}

#[test]
fn the_closure_can_tell_an_agent_something_for_the_same_think() {
    let (mut crowd, ids) = crowd_of(2, Busy);
    crowd.update(FRAME, |mut thinker, body, commands| {
        thinker.send(Order::Note(thinker.address().id() as u32));
        lend(thinker, body, commands)
    });
    assert_eq!((&body(&crowd, ids[0]).heard, &body(&crowd, ids[1]).heard), (&vec![1], &vec![2]));
}

#[test]
fn a_panic_in_a_think_loses_no_agent_and_no_command() {
    let (mut crowd, ids) = crowd_of(3, Busy);
    crowd.send(ids[0], Order::Breed);
    let update = std::panic::AssertUnwindSafe(|| {
        crowd.update(FRAME, |thinker, body, commands| {
            assert_ne!(thinker.address(), ids[1], "the game has a bug");
            lend(thinker, body, commands)
        })
    });
    assert!(std::panic::catch_unwind(update).is_err());
    let report = step(&mut crowd);
    assert_eq!((report.thinks, report.spawned.len()), (4, 1));
    assert_eq!(body(&crowd, ids[2]).lived, FRAME * 2);
}

#[test]
fn a_crowd_can_move_to_or_be_shared_with_another_thread() {
    let (crowd, _): (Crowd<Town, Body>, _) = crowd_of(3, Busy);
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| crowd.len()).join().unwrap()), 3);
    assert_eq!(std::thread::spawn(move || crowd.len()).join().unwrap(), 3);
}

#[test]
fn no_state_starts_or_resumes_after_a_despawn_on_the_way_to_it() {
    #[derive(Clone, serde::Serialize, serde::Deserialize)]
    struct Brittle;
    register_state!(Town, Brittle);

    impl State<Town> for Brittle {
        fn on_suspend(&mut self, cx: &mut StateContext<Town>) {
            cx.despawn();
        }

        fn on_finish(&mut self, cx: &mut StateContext<Town>) {
            cx.despawn();
        }
    }

    let (mut crowd, ids) = crowd_of(2, Brittle);
    crowd.mind_mut(ids[0]).unwrap().push_state(Busy);
    crowd.mind_mut(ids[1]).unwrap().switch_state(Busy);
    let despawned = step(&mut crowd).despawned;
    assert_eq!(despawned.iter().map(|it| it.body.log.len()).collect::<Vec<_>>(), [0, 0]);
}

#[test]
fn the_closure_can_tell_a_shut_down_from_a_think() {
    let ((mut crowd, ids), mut seen) = (crowd_of(2, Busy), Vec::new());
    crowd.despawn(ids[1]).unwrap();
    crowd.update(FRAME, |thinker, body, commands| {
        seen.push((thinker.address(), thinker.is_despawning()));
        lend(thinker, body, commands)
    });
    assert_eq!(seen, [(ids[1], true), (ids[0], false)]);
}

#[test]
fn an_agent_can_leave_its_groups_between_crowds() {
    let (mut crowd, ids) = crowd_of(1, Busy);
    crowd.join(ids[0], WATCH).unwrap();
    let agent = crowd.remove(ids[0]).unwrap();
    assert_eq!(agent.groups(), [WATCH]);
    crowd.insert(agent.without_groups());
    assert_eq!(crowd.members(WATCH).count(), 0);
}

#[test]
fn the_host_changes_a_body_in_a_crowd_and_outside_one() {
    let (mut crowd, ids) = crowd_of(1, Busy);
    crowd.body_mut(ids[0]).unwrap().log.push("inside".into());
    let mut agent = crowd.remove(ids[0]).unwrap();
    agent.body_mut().log.push("outside".into());
    assert_eq!(agent.into_parts().1.log, ["inside", "outside"]);
    assert!(crowd.body_mut(ids[0]).is_none());
}

#[test]
fn a_mind_whose_owner_needs_commands_can_think_outside_a_crowd() {
    let (mut mind, mut body, mut commands) = (Mind::new(Busy, 0), Body::default(), Commands::new());
    assert!(format!("{commands:?}").contains("spawns: 0"));
    mind.send(Order::Breed);
    mind.think(&mut Lent { body: &mut body, commands: &mut commands }, FRAME);
    assert!(format!("{commands:?}").contains("spawns: 1"));
}
