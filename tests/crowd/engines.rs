//! What an engine needs that keeps the bodies itself.

use npc_mind::crowd::{Budget, Commands};
use npc_mind::{Address, Mind, Subsystem};

use crate::town::*;

#[test]
fn batches_list_the_places_of_those_who_then_think() {
    for budget in [Budget::Unlimited, Budget::Thinks(70), Budget::WallTime(FRAME * 1000)] {
        let (mut crowd, ids) = crowd_of(200, Busy);
        ids.iter().step_by(3).for_each(|&id| crowd.pause(id).unwrap());
        let slots = Vec::from_iter(ids.iter().map(|&id| crowd.slot_of(id).unwrap()));
        crowd.despawn(ids[130]).unwrap();
        crowd.set_budget(budget);
        let (mut listed, mut visited) = (Vec::new(), Vec::new());
        let report = crowd.update_in_batches(FRAME, |batches| {
            for batch in batches {
                listed.extend(batch.slots());
                batch.run(|thinker, body, commands| {
                    visited.push(slots[thinker.address().id() as usize - 1]);
                    lend(thinker, body, commands)
                });
            }
        });
        assert_eq!((listed[0], listed.len(), &listed), (130, report.thinks + 1, &visited));
        assert_eq!(crowd.slot_of(ids[130]), None);
    }
}

#[test]
fn an_agent_that_is_skipped_keeps_its_events_and_its_time() {
    let (mut crowd, ids) = crowd_of(1, Busy);
    step(&mut crowd);
    crowd.send(ids[0], Order::Note(1));
    crowd.update(FRAME, |thinker, _, _| thinker.skip());
    crowd.update_in_batches(FRAME, |_| ());
    crowd = restored(&crowd);
    step(&mut crowd);
    assert_eq!((body(&crowd, ids[0]).lived, &body(&crowd, ids[0]).heard), (FRAME * 4, &vec![1]));
}

#[test]
fn despawn_now_cleans_up_now_and_once() {
    let mut crowd = Folk::new();
    let (busy, bomb) = (spawn(&mut crowd, Busy), spawn(&mut crowd, Bomb(Address::outsider(1))));
    let watcher = spawn(&mut crowd, Idle);
    crowd.join(watcher, WATCH).unwrap();
    step(&mut crowd);
    let (mut last, commands) = (Body::default(), &mut Commands::new());
    for id in [busy, bomb, busy] {
        crowd.despawn_now(id, &mut Lent { body: &mut last, commands }).unwrap();
    }
    crowd = restored(&crowd);
    let report = step(&mut crowd);
    assert_eq!((last.log, report.despawned[0].body.log.len()), (vec!["cleaned up".to_owned()], 0));
    assert_eq!((crowd.len(), &body(&crowd, watcher).heard), (1, &vec![99]));
    assert!(crowd.despawn_now(busy, &mut Lent { body: &mut Body::default(), commands }).is_err());
}

#[test]
fn an_empty_mind_runs_the_tasks_and_the_state_that_it_is_given() {
    let mut crowd = Folk::new();
    let id = crowd.spawn(Mind::empty(1), Body::default());
    assert_eq!(run(&mut crowd, 2), [0, 0]);
    crowd.mind_mut(id).unwrap().queue_task(Subsystem::MOVEMENT, Walk);
    crowd = restored(&crowd);
    run(&mut crowd, 2);
    crowd.mind_mut(id).unwrap().push_state(Busy);
    run(&mut crowd, 3);
    assert_eq!((body(&crowd, id).walked, body(&crowd, id).lived), (FRAME * 2, FRAME * 3));
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct KnowThyself;
npc_mind::register_state!(Town, KnowThyself);

impl npc_mind::State<Town> for KnowThyself {
    fn init(&mut self, cx: &mut npc_mind::StateContext<Town>) {
        let own = cx.facts().address();
        cx.owner.body.heard.push(own.id() as u32);
    }
}

#[test]
fn facts_have_the_agents_address_and_no_agent_has_an_outsiders() {
    let (mut crowd, ids) = crowd_of(2, KnowThyself);
    crowd.join(ids[0], npc_mind::crowd::Group::new(0)).unwrap();
    [1, u32::MAX - 2].into_iter().for_each(|it| crowd.send(Address::outsider(it), Order::Alarm));
    step(&mut crowd);
    assert_eq!((&body(&crowd, ids[0]).heard, &body(&crowd, ids[1]).heard), (&vec![1], &vec![2]));
    assert_eq!(crowd.dropped_mail(), 2);
    assert!(std::panic::catch_unwind(|| Address::outsider(u32::MAX)).is_err());
}
