//! The roles of a squad.

use npc_mind::crowd::Group;

use crate::camp::*;

const LONG: u64 = 100_000;

fn roles() -> Roles<Camp> {
    Roles::new().role("leader", 1, act("lead", LONG)).otherwise(act("watch", LONG)).role(
        "searcher",
        2,
        act("search", LONG),
    )
}

fn recruit(host: &mut Host, squad: u32, roles: Roles<Camp>) -> Address {
    let id = host.spawn(roles);
    host.mind(id, |mind| mind.set_squad(Some(Group::new(squad).into())));
    host.run(30);
    id
}

#[test]
fn roles_fill_in_order_and_are_refilled_when_a_holder_dies() {
    each_way(|host| {
        let [a, b, c, d, e] = [(); 5].map(|()| recruit(host, 1, roles()));
        let (rival, loner) = (recruit(host, 2, roles()), host.start(roles()));
        assert_eq!(host.logs([a, b, c, d, e]), ["+lead", "+search", "+search", "+watch", "+watch"]);
        assert_eq!(host.logs([rival, loner]), ["+lead", "+lead"]);
        host.mind(a, |mind| mind.queue_task(Subsystem::SENSES, Mishap::Despawn));
        host.run(40);
        assert_eq!(host.logs([b, c, d, e]), ["!search +lead", "", "!watch +search", ""]);
    });
}

#[test]
fn one_who_leaves_the_group_gives_its_role_up_and_takes_one_in_its_new_squad() {
    in_crowds(|host| {
        let [a, b, c] = [1, 1, 2].map(|squad| {
            let id = host.spawn(roles());
            host.crowd().join_squad(id, Group::new(squad)).unwrap();
            host.run(30);
            id
        });
        assert_eq!(
            (host.logs([a, b, c]), host.run(500)),
            (["+lead", "+search", "+lead"].map(String::from), 0)
        );
        host.crowd().leave(a, Group::new(1)).unwrap();
        host.crowd().join_squad(a, Group::new(2)).unwrap();
        host.run(40);
        assert_eq!(host.logs([a, b, c]), ["!lead +search", "!search +lead", ""]);
    });
}

#[test]
fn a_higher_priority_takes_the_lead_and_the_old_leader_takes_what_is_left() {
    each_way(|host| {
        let [old, new] = [0, 1].map(|priority| recruit(host, 1, roles().with_priority(priority)));
        host.run(30);
        assert_eq!(host.logs([old, new]), ["+lead !lead +search", "+lead"]);
    });
}

#[test]
fn a_role_is_kept_through_a_suspension_unless_it_is_given_up() {
    each_way(|host| {
        let [keeper, second] = [(); 2].map(|()| recruit(host, 1, roles()));
        let [giver, heir] = [(); 2].map(|()| recruit(host, 2, roles().give_up_if_suspended()));
        let alone = recruit(host, 3, roles().give_up_if_suspended());
        for change in [Host::suspend, Host::resume] {
            [keeper, giver, alone].into_iter().for_each(|id| change(host, id));
            host.run(40);
        }
        assert_eq!(
            host.logs([keeper, second, alone]),
            ["+lead (lead )lead", "+search", "+lead (lead )lead"]
        );
        assert_eq!(
            host.logs([giver, heir]),
            ["+lead (lead !lead +search", "+search !search +lead"]
        );
    });
}

#[test]
fn it_ends_as_its_task_does_and_with_no_otherwise_it_waits() {
    each_way(|host| {
        let [a, b] =
            [(); 2].map(|()| recruit(host, 1, Roles::new().role("cook", 1, act("cook", 100))));
        assert_eq!(host.logs([a, b]), ["+cook", ""]);
        host.run(250);
        assert_eq!(host.logs([a, b]), ["-cook Done", "+cook -cook Done"]);
    });
}
