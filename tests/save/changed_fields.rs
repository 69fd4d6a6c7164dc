//! Listing the fields that a restore drops or defaults, the strict mode, and the test helpers.

use std::collections::BTreeMap;

use npc_mind::save::{self, Options, SaveErrorKind};
use npc_mind::schedule::{Entities, Handle};
use npc_mind::testing::{check_old_save, check_old_schedule};
use npc_mind::{SaveError, Schedule};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::common::assert_mentions;
use crate::types;

types! {
    struct Shipped { hp: u32, ammo: u32 }
    struct Slip { #[serde(default)] health: u32, ammo: u32 }
}

const SHIPPED: Shipped = Shipped { hp: 100, ammo: 7 };

fn listed_by<New: DeserializeOwned>(
    options: Options,
    old: &(impl Serialize + DeserializeOwned),
) -> Result<Vec<String>, SaveError> {
    let restored = options.restore::<New>(&save::to_bytes(old).unwrap())?;
    assert_eq!(restored.changes, []);
    Ok(restored.fields.iter().map(ToString::to_string).collect())
}

#[track_caller]
fn listed<New: DeserializeOwned>(old: &(impl Serialize + DeserializeOwned)) -> Vec<String> {
    listed_by::<New>(Options::new().list_fields(), old).unwrap()
}

#[test]
fn each_field_is_listed_once_with_its_count_and_first_place() {
    types! { struct Camp<T> { unit: (), tents: BTreeMap<u8, Vec<T>>, last: u8 } }
    let old = Camp { unit: (), tents: [(1, vec![]), (2, vec![SHIPPED; 3])].into(), last: 1 };
    assert_eq!(
        listed::<Camp<Slip>>(&old),
        [
            "dropped `Slip.hp` at `tents[1][0]` and in 2 more",
            "defaulted `Slip.health` at `tents[1][0]` and in 2 more"
        ]
    );
    let fields = Options::new()
        .list_fields()
        .restore::<Camp<Slip>>(&save::to_bytes(&old).unwrap())
        .unwrap()
        .fields;
    assert_eq!((fields[0].name(), fields[0].is_dropped(), fields[0].count()), ("Slip.hp", true, 3));
    assert_eq!((fields[1].path(), fields[1].is_dropped()), ("tents[1][0]".to_owned(), false));
    assert_eq!(listed_by::<Camp<Slip>>(Options::new(), &old).unwrap(), [""; 0]);
    assert_eq!(listed::<Camp<Shipped>>(&old), [""; 0]);
}

#[test]
fn an_alias_is_no_change_however_many_there_are_and_hides_none() {
    types! {
        #[serde(deny_unknown_fields)]
        struct Renamed {
            #[serde(alias = "hp", alias = "vigour", alias = "blood")] health: u32,
            #[serde(alias = "ammo", alias = "shots")] quarrels: u32,
        }
        struct Grown {
            first: Option<u8>,
            #[serde(alias = "hp")] health: u32,
            #[serde(default, alias = "plate")] armour: u8,
            #[serde(alias = "shots")] ammo: u32,
            last: Option<u8>,
        }
    }
    assert_eq!(listed::<Renamed>(&SHIPPED), [""; 0]);
    assert_eq!(listed::<Renamed>(&Renamed { health: 1, quarrels: 2 }), [""; 0]);
    assert_eq!(
        listed::<Grown>(&SHIPPED),
        ["defaulted `Grown.first`", "defaulted `Grown.armour/plate`", "defaulted `Grown.last`"]
    );
}

#[test]
fn units_variants_and_skipped_fields_are_listed_only_where_something_changed() {
    types! {
        struct Unit;
        struct Grown { #[serde(default)] laps: u8 }
        enum Mood { Calm, Angry { at: u8, since: u8 }, Sly { plan: u8 }, Odd(u8) }
        enum Moods { Calm { #[serde(default)] time: u8 }, Angry { at: u8 }, Sly, #[serde(other)] Other }
        struct Sparse { #[serde(skip_serializing_if = "Option::is_none")] gone: Option<u8>, #[serde(default, skip_serializing_if = "Vec::is_empty")] kept: Vec<u8> }
        struct Sparser { #[serde(default)] kept: Vec<u8> }
    }
    assert_eq!(
        listed::<(Grown, Unit, Grown)>(&(Unit, SHIPPED, Grown { laps: 1 })),
        [
            "defaulted `Grown.laps` at `[0]`",
            "dropped `Unit.hp` at `[1]`",
            "dropped `Unit.ammo` at `[1]`"
        ]
    );
    assert_eq!(
        listed::<Vec<Moods>>(&vec![
            Mood::Calm,
            Mood::Angry { at: 1, since: 2 },
            Mood::Sly { plan: 1 },
            Mood::Odd(1)
        ]),
        [
            "defaulted `Moods::Calm.time` at `[0]::Calm`",
            "dropped `Moods::Angry.since` at `[1]::Angry`",
            "dropped `Moods::Sly.plan` at `[2]::Sly`",
            "dropped `Moods::Odd` at `[3]::Odd`",
        ]
    );
    assert_eq!(listed::<Sparser>(&Sparse { gone: None, kept: vec![] }), [""; 0]);
    assert_eq!(
        listed::<Sparser>(&Sparse { gone: Some(1), kept: vec![] }),
        ["dropped `Sparser.gone`"]
    );
}

#[test]
fn an_adjacently_tagged_enum_lists_only_the_fields_that_it_drops() {
    types! {
        #[serde(tag = "kind", content = "data")]
        enum Order { Halt, Go { to: u8, speed: u8 } }
        #[serde(tag = "kind", content = "data")]
        enum Slower { Halt, Go { to: u8 } }
    }
    let orders = vec![Order::Halt, Order::Go { to: 1, speed: 2 }];
    assert_eq!(listed::<Vec<Order>>(&orders), [""; 0]);
    assert_eq!(listed::<Vec<Slower>>(&orders), ["dropped `Slower.speed` at `[1].data`"]);
    types! {
    #[serde(tag = "kind", content = "data")]
    enum Vague { Halt, Go }
    }
    assert_eq!(listed::<Vec<Vague>>(&orders).len(), 2);
}

#[test]
fn strict_refuses_only_a_struct_that_both_lost_and_gained() {
    types! {
        struct Lost { hp: u32 }
        struct Gained { hp: u32, ammo: u32, foe: Option<u8> }
        struct RenamedAndLost { #[serde(alias = "hp", alias = "vigour", alias = "blood")] health: u32 }
    }
    let strict = || Options::new().strict();
    let error = listed_by::<Vec<Slip>>(strict(), &vec![SHIPPED]).unwrap_err();
    assert_eq!(error.kind(), SaveErrorKind::Incompatible);
    assert_mentions(error, &["[0]", "`Slip` has lost `hp` and gained `health`", "alias = \"hp\""]);
    assert_eq!(listed_by::<(Lost, Gained)>(strict(), &(SHIPPED, SHIPPED)).unwrap().len(), 2);
    assert_eq!(
        listed_by::<RenamedAndLost>(strict(), &SHIPPED).unwrap(),
        ["dropped `RenamedAndLost.ammo`"]
    );
}

#[test]
fn an_old_save_may_lose_only_what_the_test_names() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("1.0.save");
    save::to_file(&path, &vec![SHIPPED; 2]).unwrap();
    assert_eq!(check_old_save::<Vec<Shipped>>(&path, &[]).unwrap(), [SHIPPED; 2]);
    assert_eq!(check_old_save::<Vec<Slip>>(&path, &["Slip.hp"]).unwrap().len(), 2);
    assert_mentions(
        check_old_save::<Vec<Slip>>(&path, &["Slip.ammo"]).unwrap_err(),
        &["1.0.save", "dropped `Slip.hp`"],
    );
    assert_mentions(check_old_save::<u8>(&path, &[]).unwrap_err(), &["1.0.save", "a sequence"]);
}

#[test]
fn a_schedule_reports_the_fields_of_its_systems_even_when_it_must_read_them_again() {
    #[derive(Serialize, Deserialize)]
    struct Old {
        store: Entities<u8>,
        held: Handle<u8>,
        hp: u32,
        ammo: u32,
    }
    #[derive(Serialize, Deserialize)]
    struct New {
        store: Entities<u8>,
        held: Handle<u8>,
        #[serde(alias = "hp", alias = "vigour", alias = "blood")]
        health: u32,
    }

    let filled = |entity| {
        let mut store = Entities::new("store");
        let held = store.insert(entity);
        (store, held)
    };
    let (mut shipped, mut patched) = (Schedule::with_usual_stages(), Schedule::with_usual_stages());
    let (store, held) = filled(7);
    shipped.add_saved_system("player", Old { store, held, hp: 100, ammo: 1 }).unwrap();
    shipped.add_saved_system("weather", 1_u8).unwrap();
    let (store, held) = filled(0);
    patched.add_saved_system("player", New { store, held, health: 0 }).unwrap();

    let saved = shipped.save().unwrap();
    let error = check_old_schedule(&mut patched, &saved, &[]).unwrap_err();
    assert_mentions(error, &["dropped `New.ammo`", "dropped system `weather`"]);
    check_old_schedule(&mut patched, &saved, &["New.ammo", "weather"]).unwrap();
    let player = patched.system::<New>().unwrap();
    assert_eq!((player.health, player.store.get(&player.held)), (100, Some(&7)));
}
