//! Claims, targets and contacts as a save holds them. The files and the story here never change.

use npc_mind::save;

use crate::camp::*;
use crate::files::{pitch_camp, show_foe};

const BINARY: &str = "fixtures/saves/camp-2.save";
const TEXT: &str = "fixtures/saves/camp-2.json";

fn busy_camp() -> (Host, [Address; 4]) {
    let mut host = Host::new(true);
    let [a, b, c, d] = pitch_camp(&mut host);
    [a, b].into_iter().for_each(|id| show_foe(&mut host, id));
    [c, d].into_iter().for_each(|id| host.mind(id, |mind| mind.send(News::Hello { from: id })));
    let questions =
        All::new().and(Aware).and(Sensed).and(Remembers).and(Holds::new("bed")).and(Leads);
    let choose = Choose::new(Contacts, StartUsing::new("bed"))
        .score(Awareness)
        .score(Staleness)
        .when(questions);
    let once = Claim::one("spot").with_capacity(1).once_in(ms(5000));
    let told = host.mind(a, |mind| mind.memory().seen.strongest(mind.now())).unwrap();
    let gossip = Sequence::new()
        .then(HearOf::new(told.clone()))
        .then(TellSquad::new(News::Alarm(told)))
        .then(Forget::new(99));
    let meet = Meet::new("chat", Roles::new().otherwise(gossip));
    host.spawn(
        Sequence::new()
            .then(using(once, 0))
            .then(Wait::new(ms(9000)))
            .then(Utility::new().option(choose.best_score(), choose))
            .then(Reserve::new("gate", meet)),
    );
    host.run(50);
    host.logs([a, b, c, d]);
    (host, [a, b, c, d])
}

#[test]
fn the_saves_load_and_go_on_as_the_crowd_that_was_saved() {
    let binary = save::from_bytes(&std::fs::read(BINARY).unwrap()).unwrap();
    let text = serde_json::from_slice(&std::fs::read(TEXT).unwrap()).unwrap();
    for agents in [busy_camp().0.agents, binary, text] {
        let (mut host, all) = busy_camp();
        host.agents = agents;
        host.mind(all[0], |mind| mind.sense("sight", []));
        host.run(2100);
        assert_eq!(
            host.logs(all),
            ["lost99@7 forgot99 !swing )lie3", "gained98@6 !swing go6 +swing", ")work", ")work"]
        );
        let late = host.start(using(Claim::one("spot").with_capacity(1), 0));
        assert_eq!(host.log(late), "Full Failed");
    }
}

#[test]
fn each_type_that_the_macros_add_is_in_the_save() {
    let saved = save::describe(&std::fs::read(BINARY).unwrap()).unwrap().types;
    let tasks =
        ["Choose", "Reserve", "StartUsing", "Roles", "Meet", "TellSquad", "HearOf", "Forget"];
    let questions =
        ["BestTarget", "Holds", "Leads", "Aware", "Sensed", "Remembers", "Awareness", "Staleness"];
    for name in tasks.iter().chain(&questions).chain(&["Contacts"]) {
        assert!(saved.iter().any(|it| it.name == format!("npc_mind::{name}")), "{name}");
    }
}

#[test]
#[ignore = "writes fixtures"]
fn write_missing_fixtures() {
    let agents = busy_camp().0.agents;
    for (path, bytes) in
        [(BINARY, save::to_bytes(&agents).unwrap()), (TEXT, serde_json::to_vec(&agents).unwrap())]
    {
        if !std::fs::exists(path).unwrap() {
            std::fs::write(path, bytes).unwrap();
        }
    }
}
