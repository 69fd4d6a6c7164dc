//! Events and mail.

use npc_mind::Address;

use crate::rig::*;

#[test]
fn each_event_goes_to_whichever_state_is_then_on_top() {
    let mut agent = agent_after(1, state("S").on(Hook::Event, Op::Push(state("T"))));
    ["a", "b", "c"].into_iter().for_each(|name| agent.mind.send(event(name)));
    assert_eq!(agent.think(), "S.event(a) S.suspend T.init T.event(b) T.event(c)");
}

#[test]
fn an_event_sent_within_a_think_arrives_in_the_next_and_before_later_ones() {
    let sender = endless("A").on(Hook::Perform, TaskOp::Send("task".into()));
    let mut agent = agent(state("S").on(Hook::Init, Op::Send("state".into())).with(ACTION, sender));
    assert_eq!(agent.think(), "S.init A.init A.perform");
    agent.mind.send(event("host"));
    assert_eq!(agent.think(), "S.event(state) S.event(task) S.event(host) A.perform");
}

#[test]
fn the_game_sees_an_event_first_and_may_pass_it_on_or_consume_it() {
    let mut agent = agent_after(1, state("S"));
    let stun = Event { for_game: vec![Op::Push(state("Stunned"))], ..event("stun") };
    agent.mind.send(stun);
    assert_eq!(agent.think(), "S.suspend Stunned.init Stunned.event(stun)");

    agent.mind.send(Event {
        for_game: vec![Op::Reset(state("Dead"))],
        consumed: true,
        ..event("die")
    });
    assert_eq!(agent.think(), "Stunned.finish S.finish Dead.init");
}

#[test]
fn mail_waits_in_order_across_a_save_and_a_shut_down() {
    let sender = endless("A")
        .on(Hook::Perform, TaskOp::Mail(2, "task".into()))
        .on(Hook::Finish, TaskOp::Mail(3, "farewell".into()));
    let mut agent =
        agent(state("S").on(Hook::Init, Op::Mail(1, "state".into())).with(ACTION, sender));
    agent.mind.set_address(Address::new(9));
    agent.think();
    agent.restore();
    agent.shut_down();

    let first = agent.mind.take_mail().next().unwrap();
    assert_eq!((first.sender(), first.receiver()), (Address::new(9), Address::from(1)));
    assert_eq!(first.event().name, "state");
    let rest: Vec<_> =
        agent.mind.take_mail().map(|it| (it.receiver().id(), it.into_event().name)).collect();
    assert_eq!(rest, [(2, "task".into()), (3, "farewell".into())]);
    assert_eq!(agent.mind.take_mail().count(), 0);
}
