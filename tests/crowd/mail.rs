//! Mail between agents, and from the host.

use std::time::Duration;

use crate::common::ms;
use crate::town::*;

fn tell(to: impl Into<npc_mind::Address>, after: Duration, note: u32) -> Order {
    Order::Tell { to: to.into(), after, note }
}

#[test]
fn letters_arrive_at_the_next_think_in_the_order_of_their_senders() {
    let (mut crowd, ids) = crowd_of(200, Busy);
    for sender in [199, 0, 70, 130] {
        crowd.send(ids[sender], tell(ids[100], ms(0), sender as u32));
    }
    step(&mut crowd);
    assert_eq!(body(&crowd, ids[100]).heard, [0; 0]);
    crowd.send(ids[100], Order::Note(1000));
    step(&mut crowd);
    assert_eq!(body(&crowd, ids[100]).heard, [0, 70, 130, 199, 1000]);
}

#[test]
fn delayed_letters_arrive_by_their_time_and_then_in_the_order_sent() {
    let (mut crowd, ids) = crowd_of(1, Idle);
    crowd.join(ids[0], WATCH).unwrap();
    crowd.send_after(ids[0], ms(30), Order::Note(2));
    crowd.send_after(WATCH, ms(30), Order::Note(3));
    crowd.send_after(ids[0], ms(30), Order::Note(4));
    crowd.send_after(ids[0], ms(21), Order::Note(1));
    crowd.send(ids[0], tell(ids[0], ms(21), 5));
    run(&mut crowd, 2);
    assert_eq!(body(&crowd, ids[0]).heard, [0; 0]);
    step(&mut crowd);
    assert_eq!(body(&crowd, ids[0]).heard, [1, 2, 3, 4]);
    step(&mut crowd);
    assert_eq!(body(&crowd, ids[0]).heard, [1, 2, 3, 4, 5]);
}

#[test]
fn a_groups_letter_goes_to_whoever_is_in_it_on_arrival_except_its_sender() {
    let (mut crowd, ids) = crowd_of(4, Idle);
    ids[..3].iter().for_each(|&id| crowd.join(id, WATCH).unwrap());
    crowd.send(ids[0], tell(WATCH, ms(50), 1));
    run(&mut crowd, 2);
    crowd.leave(ids[1], WATCH).unwrap();
    crowd.join(ids[3], WATCH).unwrap();
    run(&mut crowd, 5);
    let heard: Vec<_> = crowd.iter().map(|(.., body)| body.heard.len()).collect();
    assert_eq!((heard, crowd.dropped_mail()), (vec![0, 0, 1, 1], 0));
}

#[test]
fn mail_to_the_dead_is_dropped_and_counted_and_never_reaches_an_heir() {
    let (mut crowd, ids) = crowd_of(2, Idle);
    crowd.join(ids[0], WATCH).unwrap();
    crowd.send_after(ids[0], ms(50), Order::Note(1));
    crowd.send_after(ids[1], ms(60), Order::Note(7));
    crowd.send(ids[0], Order::Die);
    crowd.send(ids[1], tell(ids[0], ms(0), 2));
    step(&mut crowd);
    assert_eq!((crowd.dropped_mail(), crowd.members(WATCH).count()), (2, 0));

    let heir = spawn(&mut crowd, Idle);
    crowd.send(ids[0], Order::Note(3));
    crowd.send_after(ids[0], ms(10), Order::Note(4));
    run(&mut crowd, 10);
    assert_eq!((crowd.dropped_mail(), body(&crowd, heir).heard.len()), (4, 0));
    assert_eq!(body(&crowd, ids[1]).heard, [7]);

    crowd.despawn(heir).unwrap();
    crowd.send(heir, Order::Note(5));
    assert_eq!(crowd.dropped_mail(), 5);
}

#[test]
fn mail_sent_before_spawning_is_from_the_agents_new_id() {
    let (mut crowd, mut mind) = (Folk::new(), npc_mind::Mind::new(Idle, 0));
    mind.mail(WATCH, Order::Note(1));
    let id = crowd.insert(npc_mind::crowd::Agent::new(mind, Body::default()).with_group(WATCH));
    step(&mut crowd);
    assert!(body(&crowd, id).heard.is_empty());
}
