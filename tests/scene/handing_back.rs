//! Despawning that hands the object back.

use std::panic::{AssertUnwindSafe, catch_unwind};

use npc_mind::register_object;
use npc_mind::scene::{Blueprint, Object, ObjectContext, ObjectId, Scene, SceneError};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::common::assert_mentions;
use crate::props::*;

fn take_prop(set: &mut Set, id: ObjectId) -> Option<Prop> {
    set.scene.take_kept(id)?.get().cloned()
}

#[test]
fn an_object_comes_back_once_as_its_last_hook_left_it() {
    let sword = Prop::new("a").on("dead", Deed::Pause("nobody".into()));
    let mut set = Set::playing([sword.named().with_child(prop("b"))]);
    let id = set.scene.despawn_and_keep("a").unwrap();
    assert!(take_prop(&mut set, id).is_none() && set.scene.kept().next().is_none());
    assert_eq!(set.settle(), "a.dying b.dying a.loses(b) b.dead a.dead");

    assert_eq!((set.update(1), set.scene.len()), (String::new(), 0));
    assert_eq!(Vec::from_iter(set.scene.kept()), [id]);
    let sword = take_prop(&mut set, id).unwrap();
    assert_eq!((&*sword.tag, sword.deeds.len()), ("a", 0));
    assert!(take_prop(&mut set, id).is_none());
    assert!(serde_json::to_value(&set.scene).unwrap().get("V1").is_some());
}

#[test]
fn a_child_of_a_despawned_branch_and_an_object_with_no_init_come_back_too() {
    let mut set = Set::playing([prop("a").with_child(prop("b")), prop("c").deferred()]);
    set.scene.despawn("a").unwrap();
    let ids = ["a/b", "c"].map(|name| set.scene.despawn_and_keep(name).unwrap());
    set.settle();
    assert_eq!(ids.map(|id| take_prop(&mut set, id).unwrap().tag), ["b", "c"]);
    assert_eq!(set.scene.despawn_and_keep(ObjectId::ROOT), Err(SceneError::Root));
    assert_mentions(set.scene.despawn_and_keep(ids[0]).unwrap_err(), &["no object"]);
}

#[test]
fn a_kept_object_skips_its_pool_and_can_live_again_in_another_scene() {
    let mut set = Set::default();
    set.scene.add_pool("props", prop("a"), 4).unwrap();
    let id = set.scene.spawn_from_pool("props", ObjectId::ROOT).unwrap();
    set.settle();
    set.scene.get_mut::<Prop>(id).unwrap().tag = "worn".into();
    set.scene.despawn_and_keep(id).unwrap();
    set.settle();
    assert_eq!(set.scene.spares("props"), Some(0));
    let mut next = Set::of([set.scene.take_kept(id).unwrap().into()]);
    assert_eq!(next.settle(), "worn.init worn.inited worn.begin worn.begun");
}

#[test]
fn a_panic_in_either_last_hook_does_not_lose_the_object() {
    for hook in ["dying", "dead"] {
        let mut set = Set::playing([Prop::new("a").on(hook, Deed::Panic).named()]);
        let id = set.scene.despawn_and_keep("a").unwrap();
        assert!(catch_unwind(AssertUnwindSafe(|| set.scene.settle(&mut set.diary))).is_err());
        assert_eq!(set.settle(), "a.dying a.dead");
        assert_eq!(take_prop(&mut set, id).unwrap().tag, "a");
    }
}

/// Hands itself back, and checks that a clone made in its last hook can be saved and restored.
#[derive(Clone, Serialize, Deserialize)]
struct Coin;
register_object!(Props, Coin);

impl Object<Props> for Coin {
    fn update(&mut self, cx: &mut ObjectContext<Props>) {
        cx.scene.despawn_and_keep(cx.id()).unwrap();
    }

    fn after_despawn(&mut self, cx: &mut ObjectContext<Props>) {
        Set { scene: cx.scene.clone(), ..Set::default() }.settle();
    }
}

#[test]
fn a_hook_can_hand_back_its_own_object() {
    let mut set = Set::default();
    let id = set.scene.spawn(Blueprint::new(Coin)).unwrap();
    set.update(1);
    assert_eq!(set.scene.take_kept(id).unwrap().name(), "Coin");
}

#[test]
fn a_save_that_keeps_a_living_or_a_missing_object_is_refused() {
    let mut set = Set::playing([prop("a"), prop("b")]);
    set.scene.despawn_and_keep("a").unwrap();
    for id in ["4", "9"] {
        let mut saved = serde_json::to_value(&set.scene).unwrap();
        saved["V2"]["kept"] = json!({ id: null });
        assert_mentions(Scene::<Props>::deserialize(saved).unwrap_err(), &["that it keeps"]);
    }
}
