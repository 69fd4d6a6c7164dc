//! The generator that objects draw from.

use std::panic::{AssertUnwindSafe, catch_unwind};

use npc_mind::rand::RngExt;
use npc_mind::scene::{Blueprint, Object, ObjectContext, Scene};
use npc_mind::{Generator, register_object};
use serde::{Deserialize, Serialize};

use crate::common::ms;
use crate::props::*;

/// Each draws in `update` and in `after_despawn`.
#[derive(Clone, Serialize, Deserialize)]
enum Die {
    Fair,
    Panics,
    ReplacesScene,
}
register_object!(Props, Die);

impl Object<Props> for Die {
    fn update(&mut self, cx: &mut ObjectContext<Props>) {
        cx.world.log.push(cx.rng.random::<u32>().to_string());
        match self {
            Self::Fair => {}
            Self::Panics => {
                *self = Self::Fair;
                panic!("the game has a bug");
            }
            Self::ReplacesScene => *cx.scene = dice(9, [Self::Fair]).scene,
        }
    }

    fn after_despawn(&mut self, cx: &mut ObjectContext<Props>) {
        self.update(cx);
    }
}

fn dice<const N: usize>(seed: u64, dice: [Die; N]) -> Set {
    let set = Set::of(dice.map(Blueprint::new));
    Set { scene: set.scene.with_seed(seed), ..set }
}

fn draws(seed: u64, count: usize) -> String {
    let mut rng = Generator::new(seed);
    Vec::from_iter((0..count).map(|_| rng.random::<u32>().to_string())).join(" ")
}

#[test]
fn objects_draw_one_sequence_from_the_seed_through_restores_and_clones() {
    let mut set = dice(7, [Die::Fair, Die::Fair]);
    let first = set.update(1);
    let mut set = set.clone();
    set.scene.despawn("Die#3").unwrap();
    assert_eq!([first, set.update(1), set.update(1)].join(" "), draws(7, 5));
}

#[test]
fn the_seed_is_0_by_default_and_a_scene_that_never_draws_saves_no_generator() {
    let mut set = Set::playing([Blueprint::new(Die::Fair)]);
    let has_rng = |scene: &Scene<Props>| serde_json::to_string(scene).unwrap().contains("rng");
    assert!(!has_rng(&set.scene));
    assert_eq!([set.update(1), set.update(1)].join(" "), draws(0, 2));
    assert!(has_rng(&set.scene));
}

#[test]
fn a_draw_before_a_panic_is_not_repeated() {
    let mut set = dice(7, [Die::Panics]);
    assert!(catch_unwind(AssertUnwindSafe(|| set.scene.update(&mut set.diary, ms(1)))).is_err());
    assert_eq!(set.update(1), draws(7, 2));
}

#[test]
fn a_scene_that_a_hook_puts_in_place_keeps_its_own_generator() {
    let mut set = dice(7, [Die::ReplacesScene]);
    assert_eq!([set.update(1), set.update(1)], [draws(7, 1), draws(9, 1)]);
}
