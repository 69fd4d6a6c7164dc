//! All of it from a data file.

use std::path::Path;

use npc_mind::crowd::Group;
use npc_mind::data::Definitions;

use crate::camp::*;

pub const FILE: &str = include_str!("../../fixtures/data/camp.toml");

/// Four campers of one squad, and two beds that will do.
pub fn pitch_camp(host: &mut Host) -> [Address; 4] {
    host.load(FILE);
    host.make_beds(&[0.5, -1.0, 0.8, 0.1]);
    [0.9, 0.9, 0.1, 0.1].map(|tiredness| {
        let mut mind = host.world.definitions.mind("camper", 1).unwrap();
        mind.set_squad(Some(Group::new(1).into()));
        mind.memory_mut().tiredness = tiredness;
        let id = host.add(mind);
        host.run(30);
        id
    })
}

pub fn show_foe(host: &mut Host, id: Address) {
    host.mind(id, |mind| {
        mind.sense("sight", [Detection::new(99, 7, 1.0), Detection::new(98, 6, 0.1)])
    });
    host.run(200);
}

#[test]
fn campers_choose_beds_take_roles_share_tokens_and_go_back_when_they_forget() {
    each_way(|host| {
        let all = pitch_camp(host);
        assert_eq!(host.logs(all), ["go3 +lie3", "go1 +lie1", "+work", "+work"]);
        all.into_iter().for_each(|id| show_foe(host, id));
        let hunts = [
            "gained99@7 (lie3 go7 +swing",
            "gained99@7 (lie1 go7 +swing",
            "gained99@7 (work",
            "gained99@7 (work +watch",
        ];
        assert_eq!(host.logs(all), hunts);
        host.mind(all[0], |mind| [98, 99].map(|foe| mind.forget(foe)));
        host.run(60);
        assert_eq!(host.logs([all[0], all[2]]), ["lost99@7 forgot99 !swing )lie3", "go7 +swing"]);
    });
}

#[test]
fn two_hold_a_conversation() {
    each_way(|host| {
        let [.., a, b] = pitch_camp(host);
        for id in [a, b] {
            host.mind(id, |mind| mind.send(News::Hello { from: id }));
            host.run(30);
        }
        host.run(400);
        assert_eq!(host.logs([a, b]), ["+work hello3 (work go4 )work", "+work hello4 (work )work"]);
    });
}

#[test]
fn a_source_takes_bindings_and_targets_nest() {
    each_way(|host| {
        host.make_beds(&[0.5, 0.9, 0.8]);
        host.load(r#"
            [trees.Pair.task.Choose]
            from = "Beds"
            score = "target.comfort"
            task.Choose = { from.Beds = "= target.number + 1", as = "next", task.Sequence = [{ Go = "$target.number" }, { Go = "$next.number" }] }
        "#);
        let agent = host.start(Tree::named("Pair"));
        assert_eq!(host.log(agent), "go2 go3 Done");
    });
}

#[test]
fn the_manuals_alarm_reaches_the_squad() {
    let manual = include_str!("../../docs/perception.md").rsplit("```toml").next().unwrap();
    let states = manual.split("```").next().unwrap().replace("Spotted", "Gained");
    let mut host = Host::new(true);
    host.load(&format!("archetypes.guard.state = 'Patrol'\n{states}"));
    let [witness, friend] = [(); 2].map(|()| {
        let id = host.add(host.world.definitions.mind("guard", 0).unwrap());
        host.crowd().join_squad(id, Group::new(1)).unwrap();
        id
    });
    host.mind(witness, |mind| mind.notice(Detection::new(99, 7, 1.0)));
    host.run(200);
    host.mind(friend, |mind| mind.queue_task(Subsystem::ACTION, Forget::new(99)));
    host.run(50);
    assert_eq!(host.logs([witness, friend]), ["gained99@7", "news gained99@7 lost99@7 forgot99"]);
}

#[test]
fn each_mistake_is_named() {
    for (old, new, expected) in [
        ("from = \"Beds\"", "from = \"Bedz\"", "there is no source `Bedz` (nearest: `Beds`"),
        ("$bed.number", "$bed.numbr", "`bed` has no `numbr` (nearest: `number`"),
        ("bed.is_dry", "bed.comfort", "expected true or false"),
        ("$foe.place", "$fo.place", "no parameter or variable `fo`"),
        ("as = \"foe\"", "as = \"memory\"", "has a meaning already"),
        ("reserve.one = \"bed\"", "reserve.wait = \"1s\"", "exactly one of `one`, `any` and `all`"),
        ("at = \"chat\"", "at = { chat = 1, bed = 2 }", "one kind with its id"),
        ("at = \"chat\"", "at = 3", "a resource, such as"),
        ("capacity = 2, wait", "capacty = 2, wait", "nearest: `capacity`"),
        ("reserve.one = \"bed\"", "reserve.one.bed = 2", "reserves one kind"),
        ("reserve.one = \"bed\"", "reserve.all = [\"bed\"]", "reserves one kind"),
        ("ban = \"1m\"", "near_best = 10", "a share from 0 to 1"),
        ("name = \"second\"", "name = \"leader\"", "two roles are called `leader`"),
        ("$foe.subject", "$foe", "expected a number, but `$foe` is a table"),
        ("gain = 0.5", "gain = 0.1", "`gain` must be"),
        ("{ StartUsing = \"bed\" }", "{ Go = \"$partner\" }", "no parameter or variable `partner`"),
    ] {
        assert!(FILE.contains(old), "{old}");
        let error =
            Definitions::<Camp>::from_text("camp.toml", &FILE.replace(old, new)).unwrap_err();
        assert_mentions(error, &[expected, "camp.toml:"]);
    }
}

#[test]
fn the_schemas_of_the_fixtures_offer_sources_and_claims() {
    let definitions = Definitions::<Camp>::from_text("camp.toml", FILE).unwrap();
    assert_eq!(definitions.warnings().len(), 0);
    let schema = definitions.schema().unwrap();
    assert_mentions(
        &schema,
        &["\"Beds\"", "\"Contacts\"", "\"give_up_if_suspended\"", "\"Roles\""],
    );
    assert!(!schema.contains("NoTargets"));
    assert_mentions(definitions.to_mermaid(), &["Roles", "Meet"]);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("schemas");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("camp.schema.json"), schema).unwrap();
}
