//! Types with hand-written or validating serde impls.

use std::collections::{BTreeSet, BinaryHeap, VecDeque};
use std::fmt;
use std::net::SocketAddr;
use std::num::NonZeroU8;
use std::ops::{Bound, Range};
use std::time::Duration;

use serde::de::{self, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde::ser::{SerializeStruct, SerializeTuple};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::common::assert_mentions;
use crate::{patch, types};

#[track_caller]
fn round_trips<T: Serialize + de::DeserializeOwned + PartialEq + fmt::Debug>(value: T) {
    assert_eq!(patch::<T>(&value).unwrap(), value);
}

#[test]
fn the_standard_librarys_hand_written_impls_work() {
    round_trips((Duration::new(3, 4), "[::1]:80".parse::<SocketAddr>().unwrap(), NonZeroU8::MIN));
    round_trips((
        Range { start: 1, end: 5 },
        Bound::Excluded(2),
        vec![Ok(1), Err("no".to_owned())],
    ));
    round_trips((VecDeque::from([3, 1]), BTreeSet::from([2, 1]), std::path::PathBuf::from("a/b")));
    assert_eq!(
        patch::<BinaryHeap<u8>>(&BinaryHeap::from([1_u8, 3, 2])).unwrap().into_vec(),
        [3, 1, 2]
    );
}

#[test]
fn a_validating_type_sees_only_real_values_and_its_refusal_names_the_field() {
    types! {
        #[serde(try_from = "u8")]
        struct Odd(u8);
        struct Dice<T> { rolls: Vec<T>, best: Option<T> }
    }
    impl TryFrom<u8> for Odd {
        type Error = String;

        fn try_from(number: u8) -> Result<Self, String> {
            if number % 2 == 1 { Ok(Self(number)) } else { Err(format!("{number} is even")) }
        }
    }
    round_trips(Dice { rolls: vec![Odd(3)], best: None });
    let error = patch::<Dice<Odd>>(&Dice { rolls: vec![3_u8, 4], best: None }).unwrap_err();
    assert_mentions(error, &["field `rolls[1]`", "4 is even"]);
}

#[test]
fn an_impl_may_borrow_its_text() {
    #[derive(Debug, PartialEq)]
    struct Length(usize);
    impl<'de> Deserialize<'de> for Length {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            <&str>::deserialize(deserializer).map(|text| Self(text.len()))
        }
    }
    assert_eq!(patch::<Length>(&"halt".to_owned()).unwrap(), Length(4));
}

/// Writes a tag, and then a value whose type depends on it.
#[derive(Debug, PartialEq)]
enum Packed {
    Number(u32),
    Text(String),
}

impl Serialize for Packed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut pair = serializer.serialize_tuple(2)?;
        pair.serialize_element(&matches!(self, Self::Text(_)))?;
        match self {
            Self::Number(number) => pair.serialize_element(number)?,
            Self::Text(text) => pair.serialize_element(text)?,
        }
        pair.end()
    }
}

/// Implements `Deserialize` by one call, with a visitor of one method.
macro_rules! deserialize_by {
    ($type:ty, $call:ident($($argument:expr),*), $($method:tt)*) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Only;
                impl<'de> Visitor<'de> for Only {
                    type Value = $type;
                    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                        f.write_str(stringify!($type))
                    }
                    $($method)*
                }
                deserializer.$call($($argument,)* Only)
            }
        }
    };
}

deserialize_by!(
    Packed,
    deserialize_tuple(2),
    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<Packed, A::Error> {
        Ok(match pair.next_element()?.unwrap() {
            true => Packed::Text(pair.next_element()?.unwrap()),
            false => Packed::Number(pair.next_element()?.unwrap()),
        })
    }
);

#[test]
fn one_place_may_hold_values_of_several_shapes() {
    round_trips((vec![Packed::Number(1), Packed::Text("two".into()), Packed::Number(300)], 9_u8));
}

#[test]
fn a_struct_that_reads_only_by_position_or_only_by_name_works() {
    #[derive(Debug, PartialEq)]
    struct Point<const BY_NAME: bool>(u8);

    impl<const BY_NAME: bool> Serialize for Point<BY_NAME> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let mut point = serializer.serialize_struct("Point", 1)?;
            point.serialize_field(if BY_NAME { "y" } else { "x" }, &self.0)?;
            point.end()
        }
    }
    deserialize_by!(
        Point<false>,
        deserialize_struct("Point", &["x"]),
        fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
            Ok(Point(fields.next_element()?.unwrap()))
        }
    );
    deserialize_by!(
        Point<true>,
        deserialize_struct("Point", &["y"]),
        fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
            Ok(Point(fields.next_entry::<String, u8>()?.unwrap().1))
        }
    );
    round_trips(vec![(Point::<false>(1), Point::<true>(2)), (Point(3), Point(4))]);
}

#[test]
fn an_enum_that_reads_its_variant_as_a_number_gets_todays_number() {
    types! { enum Old { Left, Right } }
    #[derive(Debug, PartialEq)]
    struct Position(u32);
    deserialize_by!(
        Position,
        deserialize_enum("Side", &["Right", "Left"]),
        fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<Position, A::Error> {
            let (position, contents) = data.variant()?;
            contents.unit_variant().map(|()| Position(position))
        }
    );
    assert_eq!(
        patch::<[Position; 2]>(&[Old::Left, Old::Right]).unwrap(),
        [Position(1), Position(0)]
    );
}

#[test]
fn bytes_and_a_list_of_u8_are_interchangeable() {
    assert_eq!(patch::<Vec<u8>>(&c"ab".to_owned()).unwrap(), b"ab");
    assert_eq!(patch::<std::ffi::CString>(&b"ab".to_vec()).unwrap(), c"ab".to_owned());
}

#[test]
fn an_impl_that_ignores_its_value_or_swallows_an_error_shifts_nothing_after_it() {
    #[derive(Debug, PartialEq)]
    struct Ignores;
    impl<'de> Deserialize<'de> for Ignores {
        fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
            Ok(Self)
        }
    }
    #[derive(Debug, PartialEq)]
    struct Swallows(Option<Vec<u8>>);
    impl<'de> Deserialize<'de> for Swallows {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            Ok(Self(Vec::deserialize(deserializer).ok()))
        }
    }
    let saved = (vec![1_u16, 2], vec![3_u16, 999, 4], vec![5_u16], 6_u8);
    let loaded = patch::<(Ignores, Swallows, Swallows, u8)>(&saved).unwrap();
    assert_eq!(loaded, (Ignores, Swallows(None), Swallows(Some(vec![5])), 6));
}
