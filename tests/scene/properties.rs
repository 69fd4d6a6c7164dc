//! Random scenes, changed at random from outside and from within.

use std::collections::BTreeMap;

use npc_mind::Generator;
use npc_mind::rand::RngExt;
use npc_mind::scene::{Blueprint, ObjectId};
use npc_mind::testing::check_restore;

use crate::common::ms;
use crate::props::*;

const HOOKS: [&str; 12] = [
    "init", "inited", "begin", "begun", "run", "pause", "resume", "gains", "loses", "expired",
    "dying", "dead",
];

fn name(rng: &mut Generator) -> String {
    format!("n{}", rng.random_range(0..12))
}

fn deed(rng: &mut Generator, depth: u32) -> Deed {
    match rng.random_range(0..9) {
        0 => Deed::Despawn(name(rng)),
        1 => Deed::Pause(name(rng)),
        2 | 3 => Deed::Resume(name(rng)),
        4 | 5 => Deed::MoveUnder(name(rng), name(rng)),
        _ if depth == 0 => Deed::LiveOn(ms(30)),
        _ => Deed::Spawn(blueprint(rng, depth - 1).into()),
    }
}

fn blueprint(rng: &mut Generator, depth: u32) -> Blueprint<Props> {
    let mut prop = Prop::new(&format!("t{}", rng.random::<u32>()));
    for _ in 0..3 {
        prop = prop.on(HOOKS[rng.random_range(0..HOOKS.len())], deed(rng, depth));
    }
    prop.needs.extend(rng.random_bool(0.3).then(|| name(rng)));
    let blueprint =
        Blueprint::new(prop).with_name(name(rng)).with_interval(ms(rng.random_range(0..3) * 15));
    match rng.random_range(0..8) {
        0 => blueprint.deferred(),
        1 => blueprint.unpausable(),
        2 => blueprint.with_time_scale(0.7),
        3 if depth > 0 => blueprint.with_child(self::blueprint(rng, depth - 1)),
        _ => blueprint,
    }
}

fn frame(set: &mut Set, seed: u64, number: u64) {
    let rng = &mut Generator::new(seed << 32 | number);
    deed(rng, 2).apply(&mut set.scene, ObjectId::ROOT);
    let _ = set.scene.init(&name(rng));
    if rng.random_bool(0.1) {
        let _ = set.scene.detach(&name(rng));
    }
    if rng.random_bool(0.05) {
        let _ = set.scene.despawn_and_keep(&name(rng));
    }
    if rng.random_bool(0.3) {
        set.diary.assets.insert(name(rng), true);
    }
    set.scene.update(&mut set.diary, ms(10));
}

#[test]
fn every_object_has_its_hooks_in_order_and_each_at_most_once() {
    let mut whole_lives = 0;
    for seed in 0..200 {
        let mut set = Set::default();
        (0..80).for_each(|number| frame(&mut set, seed, number));
        while !set.scene.is_empty() {
            let tops =
                Vec::from_iter(set.scene.children(ObjectId::ROOT).chain(set.scene.detached()));
            tops.into_iter().for_each(|top| set.scene.despawn(top).unwrap());
            set.scene.settle(&mut set.diary);
        }

        let mut lives = BTreeMap::<&str, Vec<&str>>::new();
        for (tag, hook) in set.diary.log.iter().filter_map(|entry| entry.split_once('.')) {
            lives.entry(tag).or_default().extend(hook.split('(').next());
        }
        for life in lives.values() {
            let only = |hooks: &[&str]| {
                Vec::from_iter(life.iter().copied().filter(|it| hooks.contains(it)))
            };
            let count = |hook| only(&[hook]).len();
            assert!(HOOKS.starts_with(&only(&HOOKS[..4])), "seed {seed}: {life:?}");
            assert_eq!((life[0], life[life.len() - 1]), ("init", "dead"), "seed {seed}");
            assert_eq!(
                (count("dying"), count("dead"), count("gains")),
                (1, 1, count("loses")),
                "seed {seed}"
            );
            assert!(
                only(&["pause", "resume"])
                    .iter()
                    .zip(["pause", "resume"].iter().cycle())
                    .all(|(a, b)| a == b)
            );
            assert!(only(&["begin", "run"]).first().is_none_or(|&first| first == "begin"));
            whole_lives += usize::from(count("run") > 0);
        }
    }
    assert!(whole_lives > 1000, "{whole_lives}");
}

#[test]
fn a_restore_before_every_frame_changes_nothing() {
    for seed in 0..12 {
        let step = |set: &mut Set, number| {
            set.diary.log.clear();
            frame(set, seed, number);
        };
        assert_eq!(check_restore(50, Set::default, step), Ok(()), "seed {seed}");
    }
}

#[test]
fn updates_keep_to_preorder_however_the_tree_was_grown_and_moved() {
    let (mut set, mut rng, mut ids) = (Set::default(), Generator::new(3), vec![ObjectId::ROOT]);
    for number in 0..6000 {
        // Mostly under the newest few, which uses up the room between neighbours fastest.
        let reach = if number % 1000 < 900 { 2 } else { ids.len() };
        let parent = ids[ids.len().saturating_sub(rng.random_range(1..=reach))];
        ids.push(set.scene.spawn_under(parent, prop(&number.to_string())).unwrap());
        if number % 50 == 0 {
            let [moved, parent] = [(); 2].map(|()| ids[rng.random_range(0..ids.len())]);
            let _ = set.scene.move_under(moved, parent);
        }
    }
    set.scene.update(&mut set.diary, ms(1));
    let ran: Vec<_> =
        set.diary.log.iter().filter_map(|entry| entry.strip_suffix(".run(1)")).collect();
    assert!(ran.len() == 6000 && ran == set.order());
}
