//! What a game's types expect to read, which serde tells only to a deserializer.
//!
//! A [`Type`] is a place within some Rust type. To learn its [`Head`], a probe leads the type's own
//! `Deserialize` down to that place, notes what it asks for there, and then fails. So no value is ever built,
//! and a type that holds itself is no trouble.

use std::cell::Cell;
use std::rc::Rc;

use serde::de::value::{Error, StrDeserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, Error as _, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use crate::save::Kind;
use crate::save::bridge::take_expected_record;
use crate::save::record::TypeInfo;

type Names = &'static [&'static str];

/// What a type asks for first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Head {
    /// Whatever is there, as an untagged enum does. A place that does not exist has this too.
    Any,
    Unit,
    Bool,
    Integer {
        min: i128,
        max: u128,
    },
    Float,
    Text,
    Duration,
    /// Its contents are at [`Step::Inside`], as are those of the next three.
    Option,
    /// With its name. The library marks the names of events, tasks and states by this.
    Newtype(&'static str),
    List,
    Map,
    Tuple(usize),
    /// Its fields include aliases. A struct variant has an empty name.
    Struct(&'static str, Names),
    /// Its variants include aliases. What one holds is at [`Step::Named`].
    Enum(&'static str, Names),
    /// A registered type of this kind, or one of the game's events.
    Record(Kind),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    Inside,
    /// A field or a variant.
    Named(&'static str),
    /// An item of a tuple.
    Item(usize),
}

#[derive(Clone)]
pub(super) struct Type {
    root: Root,
    path: Rc<[Step]>,
}

#[derive(Clone, Copy)]
enum Root {
    Plain(fn(&mut dyn erased_serde::Deserializer<'_>)),
    Registered(&'static TypeInfo),
}

impl Type {
    pub(super) fn of<T: DeserializeOwned>() -> Self {
        Self::read_by(|from| _ = erased_serde::deserialize::<T>(from))
    }

    pub(super) fn read_by(read: fn(&mut dyn erased_serde::Deserializer<'_>)) -> Self {
        Self { root: Root::Plain(read), path: Rc::default() }
    }

    /// The parameters of a registered type. For the game's event or memory, it is that type itself.
    pub(super) fn registered(info: &'static TypeInfo) -> Self {
        Self { root: Root::Registered(info), path: Rc::default() }
    }

    pub(super) fn at(&self, step: Step) -> Self {
        Self { root: self.root, path: self.path.iter().copied().chain([step]).collect() }
    }

    pub(super) fn head(&self) -> Head {
        let found = Cell::new(Head::Any);
        let probe = Probe { path: &self.path, found: &found };
        let from = &mut <dyn erased_serde::Deserializer>::erase(probe);
        match self.root {
            Root::Plain(read) => read(from),
            Root::Registered(info) => info.try_to_load(from),
        }
        found.get()
    }
}

/// With no path left, it notes what is asked for.
#[derive(Clone, Copy)]
struct Probe<'a> {
    path: &'a [Step],
    found: &'a Cell<Head>,
}

/// Empty, so that it allocates nothing.
fn stop() -> Error {
    Error::custom("")
}

impl<'a> Probe<'a> {
    /// Notes `head` if the path ends here, and otherwise gives its next step.
    fn pass(self, head: Head) -> Result<Passing<'a>, Error> {
        let Some((&step, path)) = self.path.split_first() else {
            self.found.set(head);
            return Err(stop());
        };
        Ok(Passing { step, within: Probe { path, ..self } })
    }
}

macro_rules! leaves {
    ($($method:ident => $head:expr),* $(,)?) => {$(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
            self.pass($head).and(Err(stop()))
        }
    )*};
}

macro_rules! whole {
    ($type:ty) => {
        Head::Integer { min: <$type>::MIN as i128, max: <$type>::MAX as u128 }
    };
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    leaves! {
        deserialize_any => Head::Any, deserialize_ignored_any => Head::Any,
        deserialize_bytes => Head::Any, deserialize_byte_buf => Head::Any,
        deserialize_unit => Head::Unit, deserialize_bool => Head::Bool,
        deserialize_u8 => whole!(u8), deserialize_u16 => whole!(u16), deserialize_u32 => whole!(u32),
        deserialize_u64 => whole!(u64), deserialize_u128 => whole!(u128),
        deserialize_i8 => whole!(i8), deserialize_i16 => whole!(i16), deserialize_i32 => whole!(i32),
        deserialize_i64 => whole!(i64), deserialize_i128 => whole!(i128),
        deserialize_f32 => Head::Float, deserialize_f64 => Head::Float,
        deserialize_char => Head::Text, deserialize_str => Head::Text, deserialize_string => Head::Text,
        deserialize_identifier => Head::Text,
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self.pass(Head::Option)?.within)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self.pass(Head::Newtype(name))?.within)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.pass(Head::List)?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.pass(Head::Tuple(len))?)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(len, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match take_expected_record() {
            Some((kind, _)) => self.pass(Head::Record(kind)).and(Err(stop())),
            None => visitor.visit_map(self.pass(Head::Map)?),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let head = match (name, fields) {
            ("Duration", ["secs", "nanos"]) => Head::Duration,
            ("BoxedTask", ["task", "progress"]) => Head::Record(Kind::Task),
            _ => Head::Struct(name, fields),
        };
        visitor.visit_map(self.pass(head)?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self.pass(Head::Enum(name, variants))?)
    }
}

/// A container, on the way to one of its parts.
struct Passing<'a> {
    step: Step,
    within: Probe<'a>,
}

impl Passing<'_> {
    fn key<'de, K: DeserializeSeed<'de>>(&self, seed: K) -> Result<K::Value, Error> {
        match self.step {
            Step::Named(name) => seed.deserialize(StrDeserializer::new(name)),
            _ => seed.deserialize(Filler::default()),
        }
    }
}

impl<'de> SeqAccess<'de> for Passing<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        let Step::Item(before @ 1..) = self.step else {
            return seed.deserialize(self.within).map(Some);
        };
        self.step = Step::Item(before - 1);
        seed.deserialize(Filler::default()).map(Some)
    }
}

impl<'de> MapAccess<'de> for Passing<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Error> {
        self.key(seed).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        // A type that ignores the value would ask for the same key for ever.
        seed.deserialize(self.within).and(Err(stop()))
    }
}

impl<'de, 'a> EnumAccess<'de> for Passing<'a> {
    type Error = Error;
    type Variant = Probe<'a>;

    fn variant_seed<V: DeserializeSeed<'de>>(
        self,
        seed: V,
    ) -> Result<(V::Value, Probe<'a>), Error> {
        Ok((self.key(seed)?, self.within))
    }
}

impl<'de> VariantAccess<'de> for Probe<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        self.pass(Head::Unit).and(Err(stop()))
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_struct("", fields, visitor)
    }
}

/// Gives any type some value, for the key of a map and the items of a tuple that lie before the place.
#[derive(Clone, Copy, Default)]
struct Filler {
    depth: u8,
    /// How many items it has left to give, as a list.
    left: usize,
}

impl Filler {
    fn deeper(self, left: usize) -> Result<Self, Error> {
        if self.depth < 16 { Ok(Self { depth: self.depth + 1, left }) } else { Err(stop()) }
    }
}

impl<'de> Deserializer<'de> for Filler {
    type Error = Error;

    serde::forward_to_deserialize_any!(i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 identifier ignored_any);

    /// As an identifier, it is an enum's first variant.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_u64(u64::from(self.left != usize::MAX))
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(false)
    }

    fn deserialize_char<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str("a")
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str("a")
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str("a")
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bytes(&[])
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bytes(&[])
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_none()
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self.deeper(0)?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(0, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.deeper(len)?)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(len, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(serde::de::value::MapDeserializer::new(std::iter::empty::<((), ())>()))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self.deeper(usize::MAX)?)
    }
}

impl<'de> SeqAccess<'de> for Filler {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(*self).map(Some)
    }
}

impl<'de> EnumAccess<'de> for Filler {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self), Error> {
        Ok((seed.deserialize(self)?, self.deeper(0)?))
    }
}

impl<'de> VariantAccess<'de> for Filler {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(fields.len(), visitor)
    }
}
