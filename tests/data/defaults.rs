//! What a file does not mention stays as the code's `Default` has it.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use npc_mind::data::Definitions;
use npc_mind::prelude::*;
use npc_mind::save::digest;
use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, seeded};

struct Attic;

impl Game for Attic {
    type Owner<'a> = ();
    type Memory = Trunk;
    type Event = ();
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
struct Trunk {
    odd: Oddments,
    cache: Cache,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Cache {
    #[serde(skip)]
    capacity: u8,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Badge;

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Shape {
    Point,
    Empty(()),
    Line(i8, char),
    Frame { badge: Option<Badge> },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Oddments {
    count: u128,
    ratio: f64,
    badge: Option<Badge>,
    answers: Vec<Option<Option<Option<()>>>>,
    route: IndexMap<String, u8>,
    extremes: (u128, i128),
    by_cell: BTreeMap<(i8, bool), u8>,
    by_owner: BTreeMap<Option<String>, u8>,
    by_id: BTreeMap<u128, u8>,
    floats: (f32, f64, f32),
    shapes: Vec<Shape>,
    label: std::ffi::CString,
}

impl Default for Trunk {
    fn default() -> Self {
        let odd = Oddments {
            count: 0,
            ratio: 0.0,
            badge: Some(Badge),
            answers: vec![None, Some(None), Some(Some(None)), Some(Some(Some(())))],
            route: [("well".into(), 1), ("gate".into(), 2)].into(),
            extremes: (u128::MAX, i128::MIN),
            by_cell: [((-1, true), 1), ((-1, false), 2)].into(),
            by_owner: [(None, 1), (Some("null".into()), 2)].into(),
            by_id: [(u128::MAX - 1, 1), (u128::MAX, 2)].into(),
            floats: (f32::from_bits(0x7f80_0001), -f64::NAN, -0.0),
            shapes: vec![
                Shape::Point,
                Shape::Empty(()),
                Shape::Line(-1, 'é'),
                Shape::Frame { badge: Some(Badge) },
            ],
            label: c"tin".into(),
        };
        Self { odd, cache: Cache { capacity: 8 } }
    }
}

fn with_toml(odd: &str) -> Trunk {
    let text = format!("[archetypes.a.memory.odd]\n{odd}");
    Definitions::<Attic>::from_text("a.toml", &text).unwrap().memory("a").unwrap()
}

fn with_json(odd: &str) -> Result<Trunk, npc_mind::data::DataError> {
    let text = format!(r#"{{"archetypes": {{"a": {{"memory": {{"odd": {{ {odd} }} }} }} }} }}"#);
    Definitions::<Attic>::from_text("a.json", &text)?.memory("a")
}

#[test]
fn every_value_beside_the_one_that_is_set_keeps_every_bit() {
    let (read, mut expected) = (with_toml("count = 1"), Trunk::default());
    expected.odd.count = 1;
    assert_eq!(format!("{read:?}"), format!("{expected:?}"));
    assert_eq!(digest(&read).unwrap(), digest(&expected).unwrap());
}

#[test]
fn serde_default_on_the_memory_keeps_even_what_serde_skips() {
    assert_eq!(with_toml("count = 1").cache, Cache { capacity: 8 });
}

#[test]
fn a_map_keeps_its_order_and_gains_keys_in_the_order_of_the_file() {
    let toml = with_toml("route = { yard = 3, gate = 4, barn = 5 }");
    let json = with_json(r#""route": { "yard": 3, "gate": 4, "barn": 5 }"#).unwrap();
    for route in [toml.odd.route, json.odd.route] {
        assert_eq!(format!("{route:?}"), r#"{"well": 1, "gate": 4, "yard": 3, "barn": 5}"#);
    }
}

#[test]
fn a_file_can_hold_any_u128_as_a_value_or_a_key() {
    let most = u128::MAX;
    let toml = with_toml(&format!("count = {most}\nby_id.{most} = 7"));
    let json = with_json(&format!(r#""count": {most}, "by_id": {{ "{most}": 7 }}"#)).unwrap();
    for odd in [toml.odd, json.odd] {
        assert_eq!((odd.count, odd.by_id), (most, [(most - 1, 1), (most, 7)].into()));
    }
    assert_mentions(with_json(r#""ratio": 1e999"#).unwrap_err(), &["out of range"]);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_float_is_read_exactly(ratio in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL) {
        prop_assert_eq!(with_json(&format!(r#""ratio": {ratio:e}"#)).unwrap().odd.ratio, ratio);
        prop_assert_eq!(with_toml(&format!("ratio = {ratio:e}")).odd.ratio, ratio);
    }
}
