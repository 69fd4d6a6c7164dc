//! Asking an enum about the names of its variants, which serde tells only to a deserializer.

use serde::de::value::{Error, StrDeserializer};
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error as _, Visitor};

use crate::save::bridge::derived_number;

/// They include aliases. There are none if `T` is not an enum.
pub(super) fn variants_of<T: DeserializeOwned>() -> &'static [&'static str] {
    probe::<T>("").variants
}

/// Whether two names are of one variant of `T`, as a name and its alias are.
pub(crate) fn is_same_variant<T: DeserializeOwned>(a: &str, b: &str) -> bool {
    probe::<T>(a).number.is_some_and(|number| probe::<T>(b).number == Some(number))
}

fn probe<T: DeserializeOwned>(name: &str) -> Probe<'_> {
    let mut probe = Probe { name, variants: &[], number: None };
    let _ = T::deserialize(&mut probe);
    probe
}

/// Notes what an enum says of itself, and which variant it takes `name` for. It then fails.
struct Probe<'a> {
    name: &'a str,
    variants: &'static [&'static str],
    number: Option<u64>,
}

/// Empty, so that it allocates nothing.
fn stop() -> Error {
    Error::custom("")
}

impl<'de> Deserializer<'de> for &mut Probe<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(stop())
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.variants = variants;
        if variants.contains(&self.name) { visitor.visit_enum(self) } else { Err(stop()) }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct newtype_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

impl<'de> EnumAccess<'de> for &mut Probe<'_> {
    type Error = Error;
    /// Any will do, as none is ever made.
    type Variant = <StrDeserializer<'static, Error> as EnumAccess<'de>>::Variant;

    fn variant_seed<V: DeserializeSeed<'de>>(
        self,
        seed: V,
    ) -> Result<(V::Value, Self::Variant), Error> {
        self.number = derived_number(&seed.deserialize(StrDeserializer::<Error>::new(self.name))?);
        Err(stop())
    }
}
