//! Where the objects of a level get the values that it leaves out.

use npc_mind::data::Level;
use npc_mind::register_object;
use npc_mind::scene::{Blueprint, Object};
use serde::{Deserialize, Serialize};

use crate::common::assert_mentions;
use crate::props::Props;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Torch {
    fuel: u8,
    glow: (u8, u8),
    flame: Flame,
    owner: Option<u8>,
}
register_object!(Props, Torch, formerly = ["Brand"]);
impl Object<Props> for Torch {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Flame {
    heat: u8,
    height: u8,
}

impl Default for Torch {
    fn default() -> Self {
        Self { fuel: 60, glow: (1, 2), flame: Flame { heat: 3, height: 4 }, owner: Some(5) }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Coins(u8);
register_object!(Props, Coins);
impl Object<Props> for Coins {}

/// It has no `Default`.
#[derive(Clone, Serialize, Deserialize)]
struct Chest {
    holds: Box<Blueprint<Props>>,
    lock: u8,
}
register_object!(Props, Chest);
impl Object<Props> for Chest {}

#[track_caller]
fn object<T: Object<Props>>(text: &str) -> T {
    let level = Level::<Props>::from_text("a.toml", &format!("[archetypes]\n{text}")).unwrap();
    level.blueprint("a").unwrap().get_mut::<T>().unwrap().clone()
}

#[test]
fn what_is_left_out_comes_from_default_at_any_depth() {
    let usual = Torch::default;
    assert_eq!(object::<Torch>("a.object = 'Torch'"), usual());
    assert_eq!(object::<Torch>("a.object.Torch = 9"), Torch { fuel: 9, ..usual() });
    assert_eq!(
        object::<Torch>(
            "a = { extends = 'b', object.Torch.flame.heat = 8 }\nb.object.Torch.fuel = 9"
        ),
        Torch { fuel: 9, flame: Flame { heat: 8, height: 4 }, ..usual() }
    );
    assert_eq!(object::<Coins>("a.object = 'Coins'"), Coins(0));

    let mut chest = object::<Chest>("a.object.Chest = { lock = 1, holds.object = 'Torch' }");
    assert_eq!(chest.holds.get_mut(), Some(&mut usual()));
}

#[test]
fn an_object_that_needs_no_default_is_read_without_it_unless_its_base_does() {
    let whole = "object.Torch = { fuel = 1, glow = [0, 0], flame = { heat = 0, height = 0 } }";
    assert_eq!(object::<Torch>(&format!("a.{whole}")).owner, None);
    let extending = format!("a.{whole}\na.extends = 'b'\nb.object = 'Torch'");
    assert_eq!(object::<Torch>(&extending).owner, Some(5));
}

#[test]
fn a_default_hides_no_mistake_and_a_type_without_one_needs_its_keys() {
    for (object, cause) in [
        ("Chest.holds.object = 'Folder'", "needs the key `lock`"),
        ("Torch.fule = 3", "no key `fule` (nearest: `fuel`"),
        ("Torch.fuel = 300", "from 0 to 255"),
    ] {
        let text = format!("objects = [{{ object.{object} }}]");
        let error = Level::<Props>::from_text("a.toml", &text).unwrap_err();
        assert_eq!(error.problems().len(), 1, "{error}");
        assert_mentions(error, &[cause]);
    }
}

#[test]
fn layers_merge_under_an_objects_old_and_new_names() {
    for (base, top) in [("Brand", "Torch"), ("Torch", "Brand")] {
        let text =
            format!("b.object.{base}.fuel = 9\na = {{ extends = 'b', object.{top}.owner = 1 }}");
        assert_eq!(object::<Torch>(&text), Torch { fuel: 9, owner: Some(1), ..Torch::default() });
    }
}
