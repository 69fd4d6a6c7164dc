//! Changes to a type that load by name, and those that are refused by name.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use npc_mind::save::SaveErrorKind;
use proptest::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::common::{assert_mentions, seeded};
use crate::{patch, types};

types! {
    struct Guard { hp: u32, ammo: u32 }
    enum Mood { Calm, Wary(u8), Angry { at: u32, since: u32 } }
}

const GUARD: Guard = Guard { hp: 100, ammo: 7 };

#[test]
fn fields_may_be_reordered_removed_or_renamed_and_numbers_may_change_type() {
    types! {
        struct Reordered { ammo: u32, hp: u32 }
        #[serde(deny_unknown_fields)]
        struct Removed { ammo: u32 }
        struct Signed { hp: i32, ammo: f32 }
        struct Renamed { #[serde(alias = "ammo")] arrows: u32, #[serde(alias = "hp")] health: u32 }
    }
    assert_eq!(patch::<Reordered>(&GUARD).unwrap(), Reordered { ammo: 7, hp: 100 });
    assert_eq!(patch::<Removed>(&GUARD).unwrap(), Removed { ammo: 7 });
    assert_eq!(patch::<Signed>(&GUARD).unwrap(), Signed { hp: 100, ammo: 7.0 });
    let renamed = Renamed { arrows: 7, health: 100 };
    assert_eq!(patch::<Renamed>(&GUARD).unwrap(), renamed);
    assert_eq!(patch::<Renamed>(&renamed).unwrap(), renamed);
}

#[test]
fn a_new_field_needs_a_default_unless_it_is_an_option() {
    types! {
        struct Defaulted { #[serde(default)] armour: u8, hp: u32, ammo: u32, foe: Option<u8> }
        struct Bare { hp: u32, armour: u8, ammo: u32 }
    }
    let expected = Defaulted { armour: 0, hp: 100, ammo: 7, foe: None };
    assert_eq!(patch::<Defaulted>(&GUARD).unwrap(), expected);
    let error = patch::<Bare>(&GUARD).unwrap_err();
    assert_eq!((error.kind(), error.field()), (SaveErrorKind::Incompatible, Some("armour".into())));
    assert_mentions(error, &["Bare`", "#[serde(default)]"]);
}

#[test]
fn a_unit_may_gain_defaulted_fields_and_a_struct_may_lose_all_of_its_own() {
    types! {
        struct Unit;
        struct Grown { #[serde(default)] laps: u8 }
        enum Moods { Calm { #[serde(default)] for_frames: u8 }, Angry }
    }
    assert_eq!(patch::<Grown>(&Unit).unwrap(), Grown { laps: 0 });
    assert_eq!(patch::<(Unit, u8)>(&(GUARD, 5_u8)).unwrap(), (Unit, 5));
    let moods = patch::<[Moods; 2]>(&[Mood::Angry { at: 1, since: 2 }, Mood::Calm]);
    assert_eq!(moods.unwrap(), [Moods::Angry, Moods::Calm { for_frames: 0 }]);
}

#[test]
fn a_tuple_struct_cannot_grow_because_nothing_says_where() {
    types! {
        struct Pair(u8, u8);
        struct Triple(u8, u8, #[serde(default)] u8);
    }
    assert_mentions(patch::<Triple>(&Pair(1, 2)).unwrap_err(), &["Triple`", "2 items", "with 3"]);
}

#[test]
fn a_patch_that_would_merge_keys_or_items_is_refused_and_one_that_would_not_loads() {
    types! {
        #[derive(Eq, PartialOrd, Ord)]
        struct Room { floor: u8, door: u8 }
        #[derive(Eq, PartialOrd, Ord)]
        struct Door { door: u8 }
        #[derive(Eq, PartialOrd, Ord)]
        enum Metal { Gold, Iron, Tin }
        #[derive(Eq, PartialOrd, Ord)]
        enum Loot { Gold, #[serde(other)] Junk }
    }
    let rooms = |door| [Room { floor: 1, door: 7 }, Room { floor: 2, door }];
    let locks = |door| BTreeMap::from_iter(rooms(door).into_iter().zip([true, false]));
    let kept = patch::<BTreeMap<Door, bool>>(&locks(8)).unwrap();
    assert_eq!(kept, [(Door { door: 7 }, true), (Door { door: 8 }, false)].into());
    assert_eq!(patch::<HashSet<u8>>(&vec![2_u8, 1]).unwrap(), [1, 2].into());
    assert_eq!(patch::<BTreeSet<Loot>>(&vec![Metal::Gold, Metal::Tin]).unwrap().len(), 2);

    for error in [
        patch::<BTreeMap<Door, bool>>(&locks(7)).unwrap_err(),
        patch::<BTreeSet<Door>>(&BTreeSet::from(rooms(7))).unwrap_err(),
        patch::<BTreeSet<Loot>>(&BTreeSet::from([Metal::Iron, Metal::Tin])).unwrap_err(),
        patch::<HashSet<u8>>(&vec![1_u8, 2, 1]).unwrap_err(),
    ] {
        assert_mentions(error, &["one would be lost"]);
    }
}

#[test]
fn keys_that_merge_through_skipped_fields_or_aliases_are_refused_and_no_others_are() {
    types! {
        #[derive(Eq, PartialOrd, Ord)]
        struct Item {
            #[serde(skip_serializing_if = "Option::is_none")] a: Option<u8>,
            #[serde(skip_serializing_if = "Option::is_none")] b: Option<u8>,
            #[serde(skip_serializing_if = "Option::is_none")] c: Option<u8>,
        }
        #[derive(Eq, PartialOrd, Ord)]
        struct Plainer { a: Option<u8>, c: Option<u8> }
        #[derive(Eq, PartialOrd, Ord)]
        enum Metal { Gold(u8), Iron(u8), Tin(u8), Junk, Slag }
        #[derive(Eq, PartialOrd, Ord)]
        enum Alloy { Gold(u8), #[serde(alias = "Tin")] Iron(u8), #[serde(other)] Junk }
    }
    let values = [None, Some(0), Some(1)];
    let items = values.iter().flat_map(|&a| values.map(|b| values.map(|c| Item { a, b, c })));
    let items = Vec::from_iter(items.flatten());
    // With a third key, a place has shapes that the pair alone would not give it.
    for third in [None, Some(Item { a: Some(9), b: None, c: None })] {
        for (at, one) in items.iter().enumerate() {
            for other in &items[..at] {
                let keys = [one, other].into_iter().chain(&third).cloned();
                let bag = BTreeMap::from_iter(keys.zip(0_u8..));
                let loaded = patch::<BTreeMap<Plainer, u8>>(&bag).ok().map(|it| it.len());
                let merges = (one.a, one.c) == (other.a, other.c);
                assert_eq!(loaded, (!merges).then_some(bag.len()), "{one:?} and {other:?}");
            }
        }
    }

    let merges = |keys: [Metal; 2]| {
        patch::<BTreeMap<Alloy, ()>>(&BTreeMap::from(keys.map(|key| (key, ())))).is_err()
    };
    assert!(merges([Metal::Iron(1), Metal::Tin(1)]) && merges([Metal::Junk, Metal::Slag]));
    assert!(!merges([Metal::Iron(1), Metal::Tin(2)]) && !merges([Metal::Gold(1), Metal::Tin(1)]));
}

#[test]
fn variants_may_be_reordered_added_renamed_or_removed_if_unused() {
    types! {
        enum Patched {
            Asleep,
            Angry { since: u64, at: u32 },
            #[serde(alias = "Wary")]
            Alert(i16),
        }
        enum Lenient { Calm, #[serde(other)] Other }
    }
    let saved = vec![Mood::Wary(3), Mood::Angry { at: 1, since: 2 }];
    let expected = [Patched::Alert(3), Patched::Angry { at: 1, since: 2 }];
    assert_eq!(patch::<Vec<Patched>>(&saved).unwrap(), expected);
    assert_eq!(patch::<Vec<Lenient>>(&saved).unwrap(), [Lenient::Other, Lenient::Other]);
    assert_mentions(patch::<Patched>(&Mood::Calm).unwrap_err(), &["Patched`", "variant `Calm`"]);
}

#[test]
fn changes_deep_inside_load_too_and_an_error_gives_the_path() {
    types! {
        struct Old { wings: BTreeMap<u8, Vec<Option<Guard>>>, last: u8 }
        struct New<T> { last: u8, wings: BTreeMap<u16, Vec<Option<T>>> }
        struct Slim { ammo: u8 }
        struct Frail { hp: i8 }
    }
    let strong = Guard { hp: 300, ammo: 1 };
    let old = Old { wings: [(1, vec![Some(GUARD), None, Some(strong)])].into(), last: 9 };
    let wings = [(1, vec![Some(Slim { ammo: 7 }), None, Some(Slim { ammo: 1 })])].into();
    assert_eq!(patch::<New<Slim>>(&old).unwrap(), New { last: 9, wings });

    let error = patch::<New<Frail>>(&old).unwrap_err();
    assert_eq!(error.field().unwrap(), "wings[0][2].hp");
    assert_mentions(error, &["Frail>`", "`u32` 300 does not fit `i8`"]);
}

#[test]
fn any_other_change_is_refused_with_its_field() {
    types! {
        struct Field<T> { value: T }
        enum Payloads { Calm(u8), Wary }
        struct Aliased { #[serde(alias = "hp")] ammo: u32 }
    }
    #[track_caller]
    fn refused<New: DeserializeOwned + std::fmt::Debug>(value: impl Serialize + DeserializeOwned) {
        let error = patch::<Field<New>>(&Field { value }).unwrap_err();
        assert_eq!(error.kind(), SaveErrorKind::Incompatible, "{error}");
        assert!(error.field().unwrap().starts_with("value"), "{error}");
    }
    refused::<bool>(1_u8);
    refused::<u8>(true);
    refused::<u32>('a');
    refused::<String>(vec![65_u8]);
    refused::<Option<u8>>(1_u8);
    refused::<u8>(Some(1_u8));
    refused::<Vec<u8>>([1_u8, 2]);
    refused::<[u8; 3]>([1_u8, 2]);
    refused::<[u8; 1]>([1_u8, 2]);
    refused::<(u32, u32)>(GUARD);
    refused::<Guard>((100_u32, 7_u32));
    refused::<Mood>(0_u32);
    refused::<Payloads>(Mood::Calm);
    refused::<Payloads>(Mood::Wary(1));
    refused::<Aliased>(GUARD);
    refused::<u32>(-1_i32);
    refused::<i32>(1.5_f32);
    refused::<i32>(f32::NAN);
    refused::<u128>(f64::INFINITY);
    refused::<u128>(u128::MAX as f64);
    refused::<f32>(0.1_f64);
    refused::<f32>(16_777_217_u32);
    refused::<f64>(u64::MAX);
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn a_number_loads_exactly_or_not_at_all(bits in any::<i64>(), shift in 0..64_u32) {
        let value = bits >> shift;
        prop_assert_eq!(patch::<u8>(&value).ok(), value.try_into().ok());
        prop_assert_eq!(patch::<i16>(&value).ok(), value.try_into().ok());
        prop_assert_eq!(patch::<u64>(&value).ok(), value.try_into().ok());
        let single = Some(value as f32).filter(|&single| single as i128 == value.into());
        prop_assert_eq!(patch::<f32>(&value).ok(), single);
        prop_assert_eq!(patch::<i128>(&(value as f64)).ok(), Some(value as f64 as i128));
    }
}
