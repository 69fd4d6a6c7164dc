//! The order of hooks, and what hooks may do.

use std::panic::{AssertUnwindSafe, catch_unwind};

use npc_mind::register_object;
use npc_mind::scene::{Blueprint, Object, ObjectContext, ObjectId, SceneError};
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, ms, warnings_of};
use crate::props::*;

#[test]
fn a_batch_goes_through_each_stage_together() {
    let mut set = Set::of([prop("a").with_child(prop("b")), prop("c")]);
    assert_eq!((set.told(), set.scene.has_begun("a/b")), (String::new(), Some(false)));
    let expected = "a.init b.init c.init a.inited b.inited c.inited a.gains(b) \
                    a.begin b.begin c.begin b.begun a.begun c.begun a.run(5) b.run(5) c.run(5)";
    assert_eq!(set.update(5), expected);
}

#[test]
fn a_deferred_object_holds_back_its_children_and_its_parents_after_begin_play() {
    let mut set = Set::of([prop("a").with_child(prop("b").deferred().with_child(prop("c")))]);
    assert_eq!(set.update(5), "a.init a.inited a.begin a.run(5)");
    set.scene.init("a/b").unwrap();
    let expected = "b.init c.init b.inited c.inited a.gains(b) b.gains(c) b.begin c.begin c.begun b.begun a.begun";
    assert_eq!(set.settle(), expected);
    assert_eq!(set.update(1), "a.run(1) b.run(1) c.run(1)");
}

#[test]
fn despawning_waits_for_a_safe_point_and_takes_the_children_along() {
    let mut set = Set::playing([
        prop("a").with_child(prop("b").with_child(prop("c")).with_child(prop("d").deferred()))
    ]);
    set.scene.despawn("a/b").unwrap();
    set.scene.despawn("a/b/c").unwrap();
    assert_eq!(set.scene.len(), 4);
    assert_eq!(
        set.scene.spawn_under("a/b", prop("e")),
        Err(SceneError::BeingDespawned("a/b".into()))
    );
    assert_eq!(set.update(1), "b.dying c.dying b.loses(c) c.dead a.loses(b) b.dead a.run(1)");
    assert_eq!(set.order(), ["a"]);
}

#[test]
fn an_object_despawned_before_its_init_gets_no_hook() {
    let mut set = Set::of([prop("a")]);
    set.scene.despawn("a").unwrap();
    assert_eq!((set.update(1), set.scene.is_empty()), (String::new(), true));
}

#[test]
fn a_hook_can_despawn_itself_or_a_later_object_and_spawn_another() {
    let doer =
        Prop::new("a").on("run", Deed::Despawn("a".into())).on("run", Deed::Despawn("b".into()));
    let doer = doer.on("dead", Deed::Spawn(prop("a").with_updates(false).into()));
    let mut set = Set::playing([doer.named(), prop("b"), prop("c")]);
    let expected =
        "a.run(1) c.run(1) a.dying a.dead b.dying b.dead a.init a.inited a.begin a.begun";
    assert_eq!((set.update(1), set.order()), (expected.into(), vec!["c", "a"]));
}

#[test]
fn a_panic_in_a_hook_loses_no_object_and_repeats_no_hook() {
    let mut set = Set::of([prop("a"), Prop::new("b").on("init", Deed::Panic).named(), prop("c")]);
    assert!(catch_unwind(AssertUnwindSafe(|| set.scene.settle(&mut set.diary))).is_err());
    assert!(set.settle().starts_with("a.init b.init c.init a.inited b.inited c.inited a.begin"));
}

/// Makes another of itself in `init`, and tries to update and to save its scene.
#[derive(Clone, Serialize, Deserialize)]
struct Meddler;
register_object!(Props, Meddler);

impl Object<Props> for Meddler {
    fn init(&mut self, cx: &mut ObjectContext<Props>) {
        cx.scene.spawn(Blueprint::new(Self)).unwrap();
        assert_eq!(cx.scene.update(cx.world, ms(5)).updates, 0);
        assert_mentions(npc_mind::save::digest(cx.scene).unwrap_err(), &["its own hooks"]);
    }
}

#[test]
fn hooks_that_lead_to_hooks_for_ever_cannot_hang_a_safe_point() {
    let mut set = Set::of([Blueprint::new(Meddler)]);
    let logged = warnings_of(|| _ = set.settle());
    assert_mentions(logged.last().unwrap(), &["16 times over", "Meddler#"]);
    assert_eq!((set.scene.len(), set.scene.now()), (17, ms(0)));
}

#[derive(Clone, Serialize, Deserialize)]
struct Spark {
    age: u32,
    lives: u32,
}
register_object!(Props, Spark);

impl Object<Props> for Spark {
    fn update(&mut self, _: &mut ObjectContext<Props>) {
        self.age += 1;
    }

    fn reset(&mut self, prototype: &Self) {
        *self = Self { lives: self.lives + 1, ..*prototype };
    }
}

#[test]
fn a_pool_resets_and_reuses_objects_up_to_its_capacity_under_new_ids() {
    let (mut set, spark) = (Set::default(), Blueprint::new(Spark { age: 0, lives: 0 }));
    set.scene.add_pool("sparks", spark.with_lifetime(ms(10)).with_child(prop("glow")), 2).unwrap();
    let take = |set: &mut Set| {
        [(); 3].map(|()| set.scene.spawn_from_pool("sparks", ObjectId::ROOT).unwrap())
    };
    let first = take(&mut set);
    set.update(10);
    assert_eq!((set.scene.len(), set.scene.spares("sparks")), (0, Some(2)));

    set.settle();
    let second = take(&mut set);
    let sparks = second.map(|id| set.scene.get::<Spark>(id).map(|spark| (spark.age, spark.lives)));
    assert_eq!(sparks, [Some((0, 1)), Some((0, 1)), Some((0, 0))]);
    assert!(first.iter().all(|&id| set.scene.find(id).is_none()));
    assert_eq!(set.settle().matches("glow.begin").count(), 3);
    assert_mentions(
        set.scene.spawn_from_pool("spark", ObjectId::ROOT).unwrap_err(),
        &["no pool `spark`"],
    );
}

#[test]
fn a_parent_is_warned_first_even_if_a_new_child_despawns_it() {
    let mut set = Set::playing([prop("p")]);
    set.scene
        .spawn_under("p", Prop::new("c").on("begin", Deed::Despawn("p".into())).named())
        .unwrap();
    assert!(set.settle().ends_with("c.begin p.dying c.dying p.loses(c) c.dead p.dead"));
}

#[test]
fn a_parent_hears_of_a_child_that_left_just_before_its_end() {
    let parent = Prop::new("p").on("begin", Deed::MoveUnder("p/c".into(), "q".into()));
    let parent = parent.on("begin", Deed::Despawn("p".into())).named().with_child(prop("c"));
    assert!(Set::of([prop("q"), parent]).settle().contains("p.loses(c) q.gains(c)"));
}

#[test]
fn a_panic_skips_neither_the_wait_for_assets_nor_the_end_of_a_lifetime() {
    let faulty = Prop::new("a").on("inited", Deed::Panic).on("expired", Deed::Panic).needing("x");
    let mut set = Set::of([faulty.named().with_lifetime(ms(1))]);
    let update =
        |set: &mut Set| catch_unwind(AssertUnwindSafe(|| set.scene.update(&mut set.diary, ms(1))));
    assert!(update(&mut set).is_err() && update(&mut set).unwrap().updates == 0);
    set.diary.assets.insert("x".into(), true);
    assert!(update(&mut set).is_err() && update(&mut set).is_ok() && set.scene.is_empty());
}

/// Puts a copy of the scene, with a prop where it stood itself, in the scene's place.
#[derive(Clone, Serialize, Deserialize)]
struct Portal;
register_object!(Props, Portal);

impl Object<Props> for Portal {
    fn update(&mut self, cx: &mut ObjectContext<Props>) {
        assert_eq!(cx.scene.clone().update(cx.world, ms(1)).updates, 1);
        *cx.scene = Set::of([prop("boss")]).scene;
    }
}

#[test]
fn a_hook_can_clone_its_scene_or_put_another_in_its_place() {
    let mut set = Set::of([Blueprint::new(Portal)]);
    assert_eq!(set.update(1), "boss.init boss.inited boss.begin boss.begun");
}

/// A prop whose `init` spawns the next, down to `n0`.
fn chain(length: u32) -> Blueprint<Props> {
    (1..length).fold(prop("n0"), |next, number| {
        Prop::new(&format!("n{number}")).on("init", Deed::Spawn(next.into())).named()
    })
}

#[test]
fn after_init_waits_for_the_init_of_objects_spawned_during_init() {
    let expected = "a.init n2.init n1.init n0.init a.inited n2.inited n1.inited n0.inited \
                    a.begin n2.begin n1.begin n0.begin a.begun n2.begun n1.begun n0.begun";
    assert_eq!(Set::of([prop("a"), chain(3)]).settle(), expected);
}

#[test]
fn after_init_does_not_wait_for_a_deferred_object_unless_an_init_releases_it() {
    let spawner = Prop::new("a").on("init", Deed::Spawn(prop("d").deferred().into()));
    assert_eq!(Set::of([spawner.clone().named()]).settle(), "a.init a.inited a.begin a.begun");

    let releaser = Blueprint::new(Link { left: 0, releases: Some("d".into()) });
    let told = Set::of([spawner.on("init", Deed::Spawn(releaser.into())).named()]).settle();
    assert!(told.starts_with("a.init init d.init a.inited d.inited"), "{told}");
}

/// Spawns `left` more of itself, each in the `init` of the last and as its child.
#[derive(Clone, Serialize, Deserialize)]
struct Link {
    left: u32,
    releases: Option<String>,
}
register_object!(Props, Link);

impl Object<Props> for Link {
    const UPDATES: bool = false;

    fn init(&mut self, cx: &mut ObjectContext<Props>) {
        cx.world.log.push("init".into());
        self.releases.iter().for_each(|name| cx.scene.init(name).unwrap());
        if let Some(left) = self.left.checked_sub(1) {
            cx.scene.spawn_under(cx.id(), Blueprint::new(Self { left, releases: None })).unwrap();
        }
    }

    fn after_init(&mut self, cx: &mut ObjectContext<Props>) {
        cx.world.log.push("inited".into());
    }
}

fn links(count: u32) -> Blueprint<Props> {
    Blueprint::new(Link { left: count - 1, releases: None }).with_name("top")
}

#[test]
fn after_init_waits_over_several_safe_points_for_a_chain_of_any_depth() {
    for count in [15, 16, 17, 32, 33, 100] {
        let mut set = Set::of([links(count)]);
        let told = Vec::from_iter((0..count.div_ceil(16)).map(|_| set.settle())).join(" ");
        let expected = ["init", "inited"].map(|hook| vec![hook; count as usize]).concat();
        assert_eq!(told, expected.join(" "), "{count}");
        let mut all = set.scene.descendants(ObjectId::ROOT);
        assert!(all.all(|id| set.scene.has_begun(id) == Some(true)), "{count}");
    }
}

#[test]
fn the_children_of_an_object_that_waits_for_a_long_chain_begin_when_it_does() {
    let mut set = Set::of([links(40).with_child(prop("c"))]);
    assert!(!(set.settle() + &set.settle()).contains("c.begin"));
    assert!(set.settle().ends_with("c.begin c.begun"));
}

#[test]
fn an_endless_chain_of_inits_holds_up_no_other_object_and_can_be_despawned() {
    let mut set = Set::of([links(u32::MAX), prop("a")]);
    assert_mentions(set.update(1), &["a.begun", "a.run(1)"]);
    set.scene.spawn(prop("b")).unwrap();
    assert_mentions(set.update(1), &["b.begun", "b.run(1)"]);
    set.scene.despawn("top").unwrap();
    assert_eq!((set.settle(), set.order()), (String::new(), vec!["a", "b"]));
}

#[test]
fn after_init_still_waits_when_a_spawned_objects_init_panics() {
    let faulty = Prop::new("b").on("init", Deed::Spawn(prop("c").into())).on("init", Deed::Panic);
    let mut set = Set::of([Prop::new("a").on("init", Deed::Spawn(faulty.named().into())).named()]);
    assert!(catch_unwind(AssertUnwindSafe(|| set.scene.settle(&mut set.diary))).is_err());
    assert!(set.settle().starts_with("a.init b.init c.init a.inited b.inited c.inited"));
}

#[derive(Clone, Serialize, Deserialize)]
struct Director;
register_object!(Props, Director);

impl Object<Props> for Director {
    const WAITS_FOR_CHILDREN: bool = true;

    fn after_begin_play(&mut self, cx: &mut ObjectContext<Props>) {
        cx.world.log.push("ready".into());
    }

    fn update(&mut self, cx: &mut ObjectContext<Props>) {
        cx.world.log.push(format!("directs({:?} of {:?})", cx.dt(), cx.now()));
    }
}

#[test]
fn an_object_that_waits_for_its_children_counts_its_interval_from_after_begin_play() {
    for step in [1, 5, 10] {
        let actor = Prop::new("c").needing("mask").named().with_updates(false);
        let mut set =
            Set::playing([Blueprint::new(Director).with_interval(ms(10)).with_child(actor)]);
        let play =
            |set: &mut Set, time| String::from_iter((0..time / step).map(|_| set.update(step)));
        assert_eq!(play(&mut set, 50), "");
        set.diary.assets.insert("mask".into(), true);
        assert_eq!(set.settle(), "c.begin c.begun ready");
        assert_eq!(play(&mut set, 20), "directs(10ms of 60ms)directs(10ms of 70ms)");
    }
}

#[test]
fn an_object_that_waits_for_its_children_can_expire_meanwhile_and_waits_only_once() {
    let director = |name| Blueprint::new(Director).with_name(name);
    let mut set = Set::playing([
        director("stuck").with_lifetime(ms(5)).with_child(prop("c").deferred()),
        director("free"),
    ]);
    set.scene.spawn_under("free", prop("late").deferred()).unwrap();
    assert_eq!((set.update(5), set.order()), ("directs(5ms of 5ms)".into(), vec!["free", "late"]));
}
