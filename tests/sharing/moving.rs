//! Agents that move to another crowd together.

use crate::camp::*;

#[test]
fn they_keep_their_references_to_each_other_and_mail_no_stranger() {
    let file = r#"
        states.Wait.rules = [{ event = "Hello", switch.Answer.to = "$event.from" }]
        [states.Answer]
        needs = ["to"]
        tasks.action = [{ Wait = "100ms" }, { Greet = "$to" }]
        [archetypes.answerer]
        state = "Wait"
    "#;
    let (mut old, mut new) = (Host::new(true), Host::new(true));
    [&mut old, &mut new].into_iter().for_each(|host| host.load(file));
    let strangers = [(); 4].map(|()| new.add(Mind::new(Idle, 0)));
    let answerer = old.add(old.world.definitions.mind("answerer", 0).unwrap());
    let (left_behind, player) = (old.add(Mind::new(Idle, 0)), Address::new(500));
    let later =
        Sequence::new().then(Greet(answerer)).then(Wait::new(ms(100))).then(Greet(left_behind));
    let caller = old.start(later);
    old.mind(caller, |mind| mind.memory_mut().friends = vec![answerer, left_behind, player]);
    old.logs([answerer, caller]);

    let movers = [caller, answerer].map(|id| old.crowd().remove(id).unwrap());
    let moved = new.crowd().insert_together(&movers, &[(player, player)]).unwrap();
    new.run(200);
    assert_eq!(new.log(moved[0]), format!("Done hello{}", moved[1].id()));
    assert_eq!((new.logs(strangers).concat(), new.crowd().dropped_mail()), (String::new(), 1));
    let friends = new.mind(moved[0], |mind| mind.memory().friends.clone());
    assert_eq!(
        (friends[0], new.crowd().contains(friends[1]), friends[2]),
        (moved[1], false, player)
    );
}

#[test]
fn a_bare_mind_is_translated_whole_and_later_loads_are_not() {
    let mut mind = Mind::<Camp>::new(Idle, 0).with_address(1.into());
    mind.notice(Detection::new(2, 0, 1.0));
    let moved = Address::translate(&mind, |old| (old.id() * 10).into()).unwrap();
    let contact = moved.memory().seen.strongest(moved.now()).unwrap();
    assert_eq!([moved.address(), contact.subject, contact.source], [10, 20, 10].map(Address::new));
    assert_eq!(Mind::<Camp>::restore(&mind.save().unwrap()).unwrap().address(), 1.into());
}
