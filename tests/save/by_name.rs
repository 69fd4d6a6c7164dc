//! Collections that an enum indexes.

use enum_map::{Enum, EnumMap, enum_map};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::common::assert_mentions;
use crate::{patch, types};

types! {
    #[derive(Copy, Enum)]
    enum Need { Food, Rest }
    #[derive(Copy, Enum)]
    enum Reordered { Fun, Rest, Food }
    #[derive(Copy, Enum)]
    enum Merged { #[serde(alias = "Rest")] Food }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(bound = "K: Serialize + DeserializeOwned")]
struct Colonist<K: Enum> {
    #[serde(with = "npc_mind::save::map_by_name")]
    needs: EnumMap<K, u8>,
}

fn needs() -> EnumMap<Need, u8> {
    enum_map! { Need::Food => 1, Need::Rest => 2 }
}

#[test]
fn a_map_by_name_survives_reordered_and_added_variants() {
    let patched = patch::<Colonist<Reordered>>(&Colonist { needs: needs() }).unwrap();
    assert_eq!(
        patched.needs,
        enum_map! { Reordered::Food => 1, Reordered::Rest => 2, Reordered::Fun => 0 }
    );
    assert_mentions(
        patch::<Colonist<Merged>>(&Colonist { needs: needs() }).unwrap_err(),
        &["one would be lost"],
    );
}

#[test]
fn a_map_from_before_the_attribute_loads_and_text_keeps_its_form() {
    types! { struct Shipped { needs: EnumMap<Need, u8> } }
    assert_eq!(patch::<Colonist<Need>>(&Shipped { needs: needs() }).unwrap().needs, needs());
    let json = serde_json::to_string(&Colonist { needs: needs() }).unwrap();
    assert_eq!(json, serde_json::to_string(&Shipped { needs: needs() }).unwrap());
    assert_eq!(serde_json::from_str::<Colonist<Need>>(&json).unwrap().needs, needs());
}

/// A set that saves as a bit for each variant, as `EnumSet` does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Bits<K>(u8, #[serde(skip)] std::marker::PhantomData<K>);

impl<K: Enum> FromIterator<K> for Bits<K> {
    fn from_iter<I: IntoIterator<Item = K>>(items: I) -> Self {
        Self(items.into_iter().map(|item| 1 << item.into_usize()).sum(), std::marker::PhantomData)
    }
}

impl<K: Enum> IntoIterator for Bits<K> {
    type Item = K;
    type IntoIter = std::vec::IntoIter<K>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from_iter((0..8).filter(|bit| self.0 >> bit & 1 == 1).map(K::from_usize)).into_iter()
    }
}

#[test]
fn a_set_by_name_survives_reordered_variants_and_loads_from_before_the_attribute() {
    types! {
        struct Shipped { wants: Bits<Need> }
        struct Cured { #[serde(with = "npc_mind::save::set_by_name")] wants: Bits<Need> }
        struct Patched { #[serde(with = "npc_mind::save::set_by_name")] wants: Bits<Reordered> }
    }
    let cured = patch::<Cured>(&Shipped { wants: Bits::from_iter([Need::Food]) }).unwrap();
    assert_eq!(Vec::from_iter(patch::<Patched>(&cured).unwrap().wants), [Reordered::Food]);
}
