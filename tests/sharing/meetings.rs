//! Two agents who hold a conversation.

use crate::camp::*;

const LONG: u64 = 100_000;

fn chat() -> Meet<Camp> {
    Meet::new("chat", If::new(Leads, act("talk", 300)).otherwise(act("listen", LONG)))
}

fn pair(host: &mut Host, meet: fn() -> Meet<Camp>) -> [Address; 2] {
    let both = [(); 2].map(|()| host.start(meet()));
    assert_eq!(host.logs(both), ["+talk2", "+listen1"]);
    both
}

#[test]
fn those_who_ask_are_paired_and_both_are_done_when_one_is() {
    each_way(|host| {
        let [a, b] = pair(host, chat);
        let [c, d, odd] = [(); 3].map(|()| host.start(chat().waiting(ms(200))));
        host.run(400);
        assert_eq!(host.logs([a, b]), ["-talk2 Done", "!listen1 Done"]);
        assert_eq!(
            host.logs([c, d, odd]),
            ["+talk4 -talk4 Done", "+listen3 !listen3 Done", "Failed"]
        );
        assert_eq!(host.board().claim_count(), 0);
    });
}

#[test]
fn one_who_names_a_partner_meets_no_other() {
    each_way(|host| {
        let all = [chat().with_partner(3.into()), chat().with_partner(1.into()), chat()]
            .map(|meet| host.start(meet));
        assert_eq!(host.logs(all), ["+talk3", "", "+listen1"]);
    });
}

#[test]
fn it_pauses_while_either_is_suspended_and_goes_on_where_it_was() {
    for order in [[0, 1], [1, 0]] {
        each_way(|host| {
            let both = pair(host, chat);
            for change in [Host::suspend, Host::resume] {
                change(host, both[order[0]]);
                host.run(500);
                change(host, both[order[1]]);
                host.run(50);
            }
            let logs = host.logs(both);
            assert!(
                logs[0].ends_with("(talk2 )talk2") && logs[1].ends_with("(listen1 )listen1"),
                "{logs:?}"
            );
            host.run(300);
            assert_eq!(host.logs(both), ["-talk2 Done", "!listen1 Done"]);
        });
    }
}

#[test]
fn it_ends_for_the_other_however_one_leaves() {
    let endings: [fn(&mut Host, Address); 3] =
        [Host::interrupt, Host::remove, |host, _| host.board().remove("chat")];
    for end in endings {
        each_way(|host| {
            let [a, b] = pair(host, chat);
            end(host, a);
            host.run(40);
            assert_eq!(
                (host.log(b), host.board().claim_count()),
                ("!listen1 Failed".to_owned(), 0)
            );
        });
    }
}

#[test]
fn a_pause_ends_it_if_that_lasts_too_long_or_is_not_allowed() {
    type Make = fn() -> Meet<Camp>;
    let cases: [(Make, &str); 2] = [
        (|| chat().waiting(ms(200)), "(listen1 !listen1 Failed"),
        (|| chat().ending_if_suspended(), "!listen1 Failed"),
    ];
    for (meet, heard) in cases {
        each_way(|host| {
            let [a, b] = pair(host, meet);
            host.suspend(a);
            host.run(300);
            host.resume(a);
            host.run(30);
            assert_eq!(host.logs([a, b]), ["(talk2 )talk2 !talk2 Failed", heard]);
        });
    }
}

#[test]
fn a_locked_line_is_finished_before_the_pause() {
    each_way(|host| {
        let lines = Sequence::new().then(Locked::new(act("first", 100))).then(act("second", 100));
        let [speaker, listener] = [Meet::new("chat", lines), chat()].map(|meet| host.start(meet));
        host.suspend(listener);
        host.run(400);
        assert_eq!(host.log(speaker), "+first2 -first2");
        host.resume(listener);
        host.run(200);
        assert_eq!(host.log(speaker), "+second2 -second2 Done");
    });
}

#[test]
fn one_who_is_suspended_while_it_waits_is_not_paired_until_it_resumes() {
    each_way(|host| {
        let away = host.start(chat());
        host.suspend(away);
        let other = host.start(chat());
        assert_eq!(host.log(other), "");
        host.resume(away);
        host.run(40);
        assert_eq!(host.logs([away, other]), ["+talk2", "+listen1"]);
    });
}
