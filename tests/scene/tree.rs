//! Names, ids, and the shape of the tree.

use npc_mind::save::Restored;
use npc_mind::scene::{
    Blueprint, BoxedObject, Folder, Object, ObjectContext, ObjectId, Scene, SceneError,
};
use npc_mind::{Registry, register_object, save};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::common::{assert_mentions, ms};
use crate::props::*;

#[test]
fn objects_are_made_by_type_or_by_registered_name_and_found_by_name_or_id() {
    let by_name = BoxedObject::from_name("Prop", json!({ "tag": "x" })).unwrap();
    let mut set = Set::of([Blueprint::new(Folder).with_name("f"), by_name.into()]);
    assert_eq!(set.order(), ["f", "Prop#4"]);
    let id = set.scene.find("Prop#4").unwrap();
    set.scene.get_mut::<Prop>(id).unwrap().tag.push('y');
    assert_eq!(set.scene.get::<Prop>(&String::from("Prop#4")).unwrap().tag, "xy");
    assert!(set.scene.get::<Prop>("f").is_none() && set.scene.get::<Folder>("f").is_some());
    assert!(
        Registry::<BoxedObject<Props>>::objects()
            .unwrap()
            .object_names()
            .any(|name| name == "Prop")
    );
}

#[test]
fn a_bad_blueprint_spawns_nothing() {
    let mut set = Set::of([prop("a")]);
    let twins = || prop("b").with_child(prop("c")).with_child(prop("c"));
    for (blueprint, error) in [
        (prop("a"), SceneError::DuplicateName("a".into())),
        (twins(), SceneError::DuplicateName("b/c".into())),
        (prop("b").with_child(prop("x#1")), SceneError::BadName("x#1".into())),
        (prop("b").with_child(prop("c").with_time_scale(-1.0)), SceneError::BadTimeScale(-1.0)),
    ] {
        assert_eq!((set.scene.spawn(blueprint), set.scene.len()), (Err(error), 1));
    }
    assert_mentions(set.scene.spawn_under("z", prop("b")).unwrap_err(), &["no object `z`"]);
    assert_eq!(
        [set.scene.despawn(ObjectId::ROOT), set.scene.detach(ObjectId::ROOT)],
        [const { Err(SceneError::Root) }; 2]
    );
}

#[test]
fn a_stale_id_reaches_nobody_even_when_its_slot_and_name_are_taken_again() {
    let mut set = Set::playing([prop("a")]);
    let old = set.scene.find("a").unwrap();
    set.scene.despawn(old).unwrap();
    set.settle();
    set.scene.spawn(prop("a")).unwrap();
    assert!(set.scene.get::<Prop>(old).is_none() && set.scene.name(old).is_none());
    assert!(set.scene.pause(old).is_err() && set.scene.children(old).next().is_none());
}

#[test]
fn a_moved_branch_tells_both_parents_and_takes_its_new_place_and_speed() {
    let mut set = Set::playing([
        prop("a").with_child(prop("b").with_child(prop("c"))),
        prop("d").with_time_scale(2.0),
    ]);
    assert_eq!(set.scene.move_under("a", "a/b/c"), Err(SceneError::Cycle("a".into())));
    set.scene.move_under("a/b", "d").unwrap();
    assert_eq!(set.update(1), "a.loses(b) d.gains(b) a.run(1) d.run(2) b.run(2) c.run(2)");
    assert_eq!(set.scene.parent("a/b"), set.scene.find("d"));
}

#[test]
fn a_detached_branch_is_kept_paused_until_it_is_brought_back() {
    let mut set =
        Set::playing([prop("a").with_child(prop("b").with_child(prop("c").unpausable()))]);
    set.scene.detach("a/b").unwrap();
    assert_eq!(set.update(900), "a.loses(b) b.pause c.pause a.run(900)");
    assert_eq!(
        (set.scene.parent("a/b"), set.scene.detached().next()),
        (None, set.scene.find("a/b"))
    );
    set.scene.move_under("a/b", ObjectId::ROOT).unwrap();
    assert_eq!(set.update(1), "b.resume c.resume a.run(1) b.run(1) c.run(1)");
}

#[test]
fn a_chain_100000_deep_updates_saves_clones_pauses_and_drops_on_a_small_stack() {
    let test = || {
        let (mut set, mut deepest) = (Set::default(), ObjectId::ROOT);
        for _ in 0..100_000 {
            deepest =
                set.scene.spawn_under(deepest, Blueprint::new(Folder).with_updates(true)).unwrap();
        }
        set.scene.spawn_under(deepest, prop("leaf")).unwrap();
        assert!(set.update(7).ends_with("leaf.run(7)"));
        let mut copy = set.clone();
        copy.scene.pause(ObjectId::ROOT).unwrap();
        assert_eq!(copy.scene.update(&mut copy.diary, ms(1)).updates, 0);

        let top = set.scene.children(ObjectId::ROOT).next().unwrap();
        set.scene.despawn(top).unwrap();
        set.scene.settle(&mut set.diary);
        assert_eq!(
            (set.told(), set.scene.len(), copy.scene.len()),
            ("leaf.dying leaf.dead".into(), 0, 100_001)
        );
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_save_that_contradicts_itself_is_refused() {
    let saved =
        serde_json::to_value(Set::playing([prop("a").with_child(prop("b"))]).scene).unwrap();
    for (pointer, value, fault) in [
        ("/objects/1/id", json!(3), "cannot have the id #3"),
        ("/objects/1/id", json!(1), "cannot have the id #1"),
        ("/objects/0/parent", json!(4), "cannot have the parent #4"),
        ("/objects/1/name", json!("a"), "two objects are called `a`"),
        ("/free", json!([4]), "#4 is listed as free"),
        ("/slots", json!(u32::MAX), "slots for 2 objects"),
    ] {
        let mut saved = saved.clone();
        *saved["V1"].pointer_mut(pointer).unwrap() = value;
        assert_mentions(
            Scene::<Props>::deserialize(saved).unwrap_err(),
            &["no scene can be so", fault],
        );
    }
}

#[test]
fn an_object_whose_type_is_gone_can_become_a_folder_and_keep_its_children() {
    let bytes = save::to_bytes(&Set::playing([prop("a").with_child(prop("b"))]).scene).unwrap();
    assert_mentions(save::from_bytes::<Scene<()>>(&bytes).unwrap_err(), &["object `Prop`"]);
    let Restored { value: scene, changes, .. } =
        save::Options::new().drop_unknown().restore::<Scene<()>>(&bytes).unwrap();
    assert!(scene.get::<Folder>("a/b").is_some() && changes.len() == 2);
}

#[test]
fn an_empty_name_asks_for_a_generated_one() {
    let unnamed = || prop("x").with_name("");
    let loaded = json!({ "object": { "Prop": {} }, "name": "" });
    let mut set = Set::of([
        unnamed(),
        unnamed().with_child(unnamed()).with_child(unnamed()).with_child(prop("c")),
        Blueprint::deserialize(loaded).unwrap(),
    ]);
    set.scene.add_pool("pool", unnamed().with_child(unnamed()), 1).unwrap();
    set.scene.spawn_from_pool("pool", ObjectId::ROOT).unwrap();
    let expected = "Prop#3 Prop#4 Prop#5 Prop#6 Prop#4/c Prop#8 Prop#9 Prop#10";
    assert_eq!((set.order().join(" "), set.scene.find("")), (expected.into(), None));
}

#[cfg(feature = "data")]
#[test]
fn an_empty_name_in_a_level_file_undoes_an_archetypes() {
    let file = r#"
        archetypes.room = { object = "Folder", name = "hall" }
        objects = [{ extends = "room" }, { extends = "room", name = "" }, { extends = "room", name = "" }]
    "#;
    let (level, mut set) =
        (npc_mind::data::Level::<Props>::from_text("a.toml", file), Set::default());
    level.unwrap().populate(&mut set.scene, &mut npc_mind::Triggers::new()).unwrap();
    assert_eq!(set.order(), ["hall", "npc_mind::Folder#4", "npc_mind::Folder#5"]);
}

#[derive(Clone, Serialize, Deserialize)]
struct Mirror;
register_object!(Props, Mirror);

impl Object<Props> for Mirror {
    fn update(&mut self, cx: &mut ObjectContext<Props>) {
        let id = cx.id();
        assert!(cx.scene.get::<Self>(id).is_none() && cx.scene.get::<Folder>(id).is_none());
        assert!(cx.scene.get_mut::<Folder>(id).is_none());
        assert!(cx.scene.clone().get::<Folder>(id).is_some());
    }
}

#[test]
fn a_hook_finds_no_object_in_its_own_place_and_a_folder_in_a_clone() {
    let mut set = Set::default();
    let id = set.scene.spawn(Blueprint::new(Mirror)).unwrap();
    assert_eq!(set.scene.update(&mut set.diary, ms(1)).updates, 1);
    assert!(set.scene.get::<Mirror>(id).is_some());
}
