//! What serde allows and bincode cannot read: each either round-trips or fails when it is saved.

use std::collections::{HashMap, HashSet};
use std::fmt::Debug;

use npc_mind::prelude::*;
use npc_mind::save::{self, Options, SaveErrorKind};
use npc_mind::{RegisteredTask, SaveError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};

use crate::common::assert_mentions;
use crate::types;

trait Value: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static {}
impl<T: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static> Value
    for T
{
}

struct Holding;

impl Game for Holding {
    type Owner<'a> = ();
    type Memory = Vec<Fickle>;
    type Event = ();
}

types! {
    struct Fickle { kept: u8, #[serde(skip_deserializing)] lost: u8 }
    struct Idle;
}
register_state!(Holding, Idle);
impl State<Holding> for Idle {}

/// A task that holds the values under test. A game for each type would take long to compile.
#[derive(Clone, Serialize, Deserialize)]
struct List<T>(Vec<T>);

impl<T: Value> Task<Holding> for List<T> {
    fn perform(&mut self, _: &mut TaskContext<Holding>) -> Status {
        Status::Running
    }
}

trait Listed: Value {
    fn task(values: &[Self]) -> impl RegisteredTask<Holding>;
}

/// The name leaves the type out, so that an error cannot name it by accident.
macro_rules! listed {
    ($type:ty) => {
        register_task!(Holding, List<$type>, name = concat!("List", line!()));
        impl Listed for $type {
            fn task(values: &[Self]) -> impl RegisteredTask<Holding> {
                List(values.to_vec())
            }
        }
    };
}

fn mind_with<T: Listed>(values: &[T]) -> Mind<Holding> {
    let mut mind = Mind::new(Idle, 0);
    mind.queue_task(Subsystem::ACTION, T::task(values));
    mind.think(&mut (), Default::default());
    mind
}

#[track_caller]
fn round_trips<T: Listed>(values: &[T]) {
    let bytes = Options::new().always_verify().save(&mind_with(values)).unwrap();
    let restored = Mind::<Holding>::restore(&bytes).unwrap();
    assert_eq!(restored.task::<List<T>>(Subsystem::ACTION).unwrap().0, values);
}

#[track_caller]
fn refusal<T: Listed>(values: &[T]) -> SaveError {
    refusal_of(&mind_with(values))
}

/// The error from writing a file, which must leave none. Bytes must be refused too.
#[track_caller]
fn refusal_of(mind: &Mind<Holding>) -> SaveError {
    let folder = tempfile::tempdir().unwrap();
    let error = save::to_file(folder.path().join("game.save"), mind).unwrap_err();
    assert_eq!(error.kind(), SaveErrorKind::Unsaveable);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    assert!(mind.save().is_err());
    error
}

#[test]
fn skip_serializing_if_round_trips_when_it_has_a_default_and_fails_when_not() {
    types! {
        struct Sparse {
            #[serde(skip_serializing_if = "Option::is_none")]
            a: Option<u8>,
            #[serde(default, skip_serializing_if = "Vec::is_empty")]
            b: Vec<u8>,
            c: u8,
        }
        struct Lossy { #[serde(skip_serializing_if = "Vec::is_empty")] notes: Vec<u8> }
    }
    listed!(Sparse);
    listed!(Lossy);
    let all = [(None, vec![]), (Some(1), vec![]), (None, vec![2]), (Some(3), vec![4])];
    let all = all.map(|(a, b)| Sparse { a, b, c: 9 });
    round_trips(&all);
    all.chunks(1).for_each(round_trips);
    assert_mentions(
        refusal(&[Lossy { notes: vec![] }]),
        &["Lossy", "notes", "skip_serializing_if"],
    );
}

#[test]
fn skip_serializing_if_in_a_tuple_struct_or_variant_fails_and_is_never_misread() {
    types! {
        struct Pair(
            #[serde(default, skip_serializing_if = "Option::is_none")] Option<u8>,
            #[serde(default)] Option<u8>,
        );
        enum Either {
            Pair(
                #[serde(default, skip_serializing_if = "Option::is_none")] Option<u8>,
                #[serde(default)] Option<u8>,
            ),
        }
    }
    listed!(Pair);
    listed!(Either);
    round_trips(&[Pair(Some(4), Some(5))]);
    assert_mentions(refusal(&[Pair(None, Some(5))]), &["Pair`", "1 items", "skip_serializing_if"]);
    assert_mentions(refusal(&[Either::Pair(None, Some(5))]), &["Either`", "1 items"]);
}

#[test]
fn a_large_grid_of_mostly_absent_fields_is_within_the_limits() {
    types! {
        #[derive(Default)]
        struct Tile { height: u8, marks: [(); 12] }
    }
    let mut limits = save::Limits::default();
    limits.max_empty_values = 0;
    assert!(Options::new().with_limits(limits).save(&vec![Tile::default(); 1000]).is_ok());
    let error = Options::new().with_limits(limits).save(&vec![(); 1000]).unwrap_err();
    assert_mentions(error, &["Vec<()>`", "max_empty_values"]);
}

#[test]
fn a_set_whose_items_vary_in_shape_has_one_digest() {
    types! {
        #[derive(Eq, Hash)]
        struct Mark {
            #[serde(skip_serializing_if = "Option::is_none")]
            x: Option<u8>,
            #[serde(skip_serializing_if = "Option::is_none")]
            y: Option<u8>,
        }
    }
    listed!(HashSet<Mark>);
    let marks = || {
        let pair = |at| [Mark { x: Some(at), y: None }, Mark { x: None, y: Some(at) }];
        (0..8).flat_map(pair).collect::<HashSet<_>>()
    };
    round_trips(&[marks()]);
    let digests: HashSet<u64> = (0..20).map(|_| save::digest(&marks()).unwrap()).collect();
    assert_eq!(digests.len(), 1);
}

#[test]
fn flatten_untagged_and_tag_fail_and_name_the_type() {
    types! {
        struct Inner { a: u8 }
        struct Flat { #[serde(flatten)] inner: Inner }
        #[serde(untagged)]
        enum Untagged { First(u8), Second(u8) }
        #[serde(tag = "kind")]
        enum Tagged { A { x: u8 }, B { y: u8 } }
    }
    listed!(Flat);
    listed!(Untagged);
    listed!(Tagged);
    assert_mentions(refusal(&[Flat { inner: Inner { a: 1 } }]), &["Flat`", "flatten"]);
    assert_mentions(refusal(&[Untagged::Second(1)]), &["Untagged`", "untagged"]);
    assert_mentions(refusal(&[Tagged::A { x: 1 }]), &["Tagged`", "serde(tag)"]);
    assert_mentions(refusal(&[Tagged::A { x: 1 }, Tagged::B { y: 1 }]), &["Tagged`", "serde(tag)"]);
}

#[test]
fn an_adjacent_tag_round_trips_whichever_variants_a_save_holds() {
    types! {
        #[serde(tag = "kind", content = "data")]
        enum Adjacent {
            Unit,
            Number(u8),
            Pair(u8, String),
            Named { x: u8, inner: Option<Box<Adjacent>> },
            Other { y: u8, z: u8 },
            Guessed(Untagged),
        }
        #[serde(untagged)]
        enum Untagged { First { x: u8 }, Second { x: u8 } }
    }
    listed!(Adjacent);
    let named = Adjacent::Named { x: 1, inner: Some(Box::new(Adjacent::Other { y: 2, z: 3 })) };
    let all = [
        Adjacent::Unit,
        Adjacent::Number(1),
        Adjacent::Pair(1, "a".into()),
        named,
        Adjacent::Other { y: 4, z: 5 },
    ];
    for chosen in 1..1 << all.len() {
        let some = all.iter().enumerate().filter(|(at, _)| chosen >> at & 1 == 1);
        round_trips(&Vec::from_iter(some.map(|(_, it)| it.clone())));
    }
    assert_mentions(refusal(&[Adjacent::Guessed(Untagged::Second { x: 1 })]), &["untagged"]);
}

#[test]
fn the_variants_after_a_skipped_one_round_trip_and_the_skipped_one_fails() {
    types! {
        enum Gappy { A, #[serde(skip)] Skipped, B, #[serde(skip_deserializing)] WriteOnly, C, D }
    }
    listed!(Gappy);
    round_trips(&[Gappy::A, Gappy::B, Gappy::C, Gappy::D]);
    assert_mentions(refusal(&[Gappy::Skipped]), &["Gappy::Skipped"]);
    assert_mentions(refusal(&[Gappy::WriteOnly]), &["Gappy`", "`WriteOnly`"]);
}

#[test]
fn a_value_that_would_load_as_another_fails_and_names_the_field() {
    let mut mind = Mind::new(Idle, 0);
    mind.memory_mut().push(Fickle { kept: 1, lost: 2 });
    let error = refusal_of(&mind);
    assert_mentions(error, &["Fickle", "field `[0].lost`", "it is 2 but would load back as 0"]);
}

listed!(HashMap<String, HashSet<u32>>);

#[test]
fn hash_containers_are_no_false_alarm_and_save_as_the_same_bytes_in_any_order() {
    let build = || {
        let sets = (0..40_u32).map(|key| (key.to_string(), (0..key).collect::<HashSet<_>>()));
        [sets.collect::<HashMap<_, _>>()]
    };
    round_trips(&build());
    let (one, other) = (mind_with(&build()), mind_with(&build()));
    assert_eq!(one.save().unwrap(), other.save().unwrap());
    assert_eq!(one.digest().unwrap(), other.digest().unwrap());
}

#[test]
fn a_hash_map_written_as_pairs_by_hand_is_no_false_alarm() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(from = "Vec<(u8, u8)>", into = "Vec<(u8, u8)>")]
    struct Pairs(HashMap<u8, u8>);
    impl From<Vec<(u8, u8)>> for Pairs {
        fn from(pairs: Vec<(u8, u8)>) -> Self {
            Self(pairs.into_iter().collect())
        }
    }
    impl From<Pairs> for Vec<(u8, u8)> {
        fn from(pairs: Pairs) -> Self {
            pairs.0.into_iter().collect()
        }
    }
    listed!(Pairs);
    round_trips(&[Pairs((0..50).map(|key| (key, key)).collect())]);
}

#[test]
fn a_map_that_keeps_an_order_is_saved_in_it() {
    struct Ordered;
    impl Serialize for Ordered {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map([(9_u8, 90_u8), (1, 10)])
        }
    }
    let bytes = Options::new().save_view::<HashMap<u8, u8>>(&Ordered).unwrap();
    assert!(crate::forge::contents(&bytes).ends_with(&[2, 9, 90, 1, 10]));
}
