//! Versions and migrations of types that are not registered.

use std::collections::BTreeMap;

use npc_mind::save::{self, Options, SaveErrorKind};
use npc_mind::{Crowd, Mind, Schedule, versioned};

use crate::common::assert_mentions;
use crate::frozen::Frozen;
use crate::{patch, types};

types! {
    struct First { hp: u32 }
    #[serde(remote = "Self")]
    struct Second { percent: u8 }
    #[serde(remote = "Self")]
    struct Body { health: f32 }
    /// `Second`, as a build that has moved on keeps it.
    struct BodyV2 { percent: u8 }
}
versioned!(Second, name = "Flesh", version = 2, migrate = [1 => First]);
versioned!(Body, formerly = ["Flesh"], version = 3, migrate = [1 => First, 2 => BodyV2]);

impl TryFrom<First> for BodyV2 {
    type Error = &'static str;

    fn try_from(old: First) -> Result<Self, Self::Error> {
        Ok(Self { percent: (old.hp / 2).try_into().map_err(|_| "nobody was that strong")? })
    }
}

impl From<First> for Second {
    fn from(old: First) -> Self {
        Self { percent: (old.hp / 2) as u8 }
    }
}

impl From<BodyV2> for Body {
    fn from(old: BodyV2) -> Self {
        Self { health: f32::from(old.percent) / 100.0 }
    }
}

const HALF: Body = Body { health: 0.5 };

#[test]
fn each_older_version_migrates_and_what_had_none_is_the_first() {
    assert_eq!(patch::<(Body, u8)>(&(First { hp: 100 }, 7_u8)).unwrap(), (HALF, 7));
    assert_eq!(patch::<Vec<Body>>(&vec![Second { percent: 50 }; 2]).unwrap(), [HALF; 2]);
    assert_eq!(patch::<Option<Body>>(&Some(HALF)).unwrap(), Some(HALF));
    let listed = save::describe(&save::to_bytes(&[HALF; 3]).unwrap()).unwrap().types;
    assert_eq!(
        (&*listed[0].kind, &*listed[0].name, listed[0].version, listed[0].count),
        ("value", "Body", 3, 3)
    );
}

#[test]
fn a_crowds_bodies_and_a_schedules_systems_migrate() {
    let mut crowd = Crowd::<Frozen, First>::new();
    let mind: Mind<Frozen> = crate::frozen::World::busy().agents.remove(0).1;
    let id = crowd.spawn(mind, First { hp: 100 });
    assert_eq!(patch::<Crowd<Frozen, Body>>(&crowd).unwrap().body(id), Some(&HALF));

    let (mut shipped, mut patched) = (Schedule::with_usual_stages(), Schedule::with_usual_stages());
    shipped.add_saved_system("player", First { hp: 100 }).unwrap();
    patched.add_saved_system("player", Body { health: 1.0 }).unwrap();
    patched.restore(&shipped.save().unwrap()).unwrap();
    assert_eq!(patched.system::<Body>(), Some(&HALF));
}

#[test]
fn what_cannot_migrate_is_refused_by_name() {
    types! {
        struct Misspelt { hit_points: u32 }
        #[serde(remote = "Self")]
        struct Fresh { health: f32 }
    }
    versioned!(Fresh, version = 4);
    assert_mentions(
        patch::<Body>(&First { hp: 999 }).unwrap_err(),
        &["version 2 failed: nobody was that strong"],
    );
    assert_eq!(patch::<Body>(&Misspelt { hit_points: 1 }).unwrap_err().field().unwrap(), "hp");
    assert_mentions(patch::<Fresh>(&First { hp: 1 }).unwrap_err(), &["version 1", "no migration"]);
    assert_mentions(patch::<Fresh>(&HALF).unwrap_err(), &["formerly = [\"Body\"]"]);
    assert_mentions(patch::<Second>(&HALF).unwrap_err(), &["formerly = [\"Body\"]"]);
    assert_eq!(patch::<First>(&HALF).unwrap_err().kind(), SaveErrorKind::Newer);

    types! { #[serde(remote = "Self")] struct Older { percent: u8 } }
    versioned!(Older, name = "Body", version = 2);
    let error = patch::<Vec<Older>>(&vec![HALF]).unwrap_err();
    assert_eq!(error.kind(), SaveErrorKind::Newer);
    assert_mentions(
        error,
        &["value `Body`, at `[0]`", "version 3, newer than this build's version 2"],
    );
}

#[test]
fn a_newtype_does_not_take_the_version_of_what_it_wraps() {
    types! {
        struct RiderV1(Body);
        #[serde(remote = "Self")]
        struct Rider(Body, bool);
    }
    versioned!(Rider, version = 3, migrate = [1 => RiderV1]);
    impl From<RiderV1> for Rider {
        fn from(old: RiderV1) -> Self {
            Self(old.0, true)
        }
    }
    assert_eq!(patch::<Rider>(&RiderV1(HALF)).unwrap(), Rider(HALF, true));
    assert_eq!(patch::<Rider>(&Rider(HALF, false)).unwrap(), Rider(HALF, false));
}

#[test]
fn an_old_type_that_keeps_its_own_versions_is_migrated_once() {
    types! {
    #[serde(remote = "Self")]
    struct Centimetres(u32);
    #[serde(remote = "Self")]
    struct Rope { millimetres: u32 }
    }
    versioned!(Centimetres, name = "Rope", version = 2, migrate = [1 => u32]);
    versioned!(Rope, version = 3, migrate = [1 => u32, 2 => Centimetres]);
    impl From<u32> for Centimetres {
        fn from(metres: u32) -> Self {
            Self(metres * 100)
        }
    }
    impl From<Centimetres> for Rope {
        fn from(old: Centimetres) -> Self {
            Self { millimetres: old.0 * 10 }
        }
    }
    assert_eq!(patch::<Rope>(&Centimetres(700)).unwrap(), patch::<Rope>(&7_u32).unwrap());
}

#[test]
fn a_migration_that_merges_keys_is_refused() {
    types! {
        #[derive(Eq, PartialOrd, Ord)]
        #[serde(remote = "Self")]
        struct Metres(u32);
    }
    versioned!(Metres, version = 2, migrate = [1 => u32]);
    impl From<u32> for Metres {
        fn from(centimetres: u32) -> Self {
            Self(centimetres / 100)
        }
    }
    let marks = |second: u32| BTreeMap::from([(100_u32, 'a'), (second, 'b')]);
    assert_eq!(
        patch::<BTreeMap<Metres, char>>(&marks(200)).unwrap(),
        [(Metres(1), 'a'), (Metres(2), 'b')].into()
    );
    assert_mentions(
        patch::<BTreeMap<Metres, char>>(&marks(150)).unwrap_err(),
        &["one would be lost"],
    );
}

#[test]
fn fields_that_an_old_version_drops_are_listed() {
    types! { struct Armed { hp: u32, ammo: u8 } }
    let bytes = save::to_bytes(&Armed { hp: 100, ammo: 1 }).unwrap();
    let fields = Options::new().list_fields().restore::<Body>(&bytes).unwrap().fields;
    assert_eq!(Vec::from_iter(fields.iter().map(ToString::to_string)), ["dropped `First.ammo`"]);
}

#[test]
fn other_formats_see_no_version() {
    assert_eq!(serde_json::to_string(&HALF).unwrap(), r#"{"health":0.5}"#);
    assert_eq!(serde_json::from_str::<Body>(r#"{"health":0.5}"#).unwrap(), HALF);
    let config = bincode::config::standard();
    let bytes = bincode::serde::encode_to_vec(HALF, config).unwrap();
    assert_eq!(bytes, 0.5_f32.to_le_bytes());
    assert_eq!(bincode::serde::decode_from_slice::<Body, _>(&bytes, config).unwrap().0, HALF);
}
