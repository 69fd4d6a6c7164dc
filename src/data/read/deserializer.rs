//! The serde deserializer of data files: what a type asks for, against what people write.

use std::str::FromStr;
use std::time::Duration;

use serde::de::value::{MapDeserializer, SeqDeserializer, StrDeserializer};
use serde::de::{Deserializer, Error, Unexpected, Visitor};

use super::access::{Items, Variant, is_lone_value, named};
use super::{Fault, Reader, Role};
use crate::behaviour::EVENT_NAME;
use crate::data::duration;
use crate::data::node::{Node, OUT_OF_RANGE, Value};
use crate::data::script::{STATE_NAME, TASK_NAME};
use crate::save::Kind;
use crate::save::bridge::take_expected_record;

type Visited<'de, V> = Result<<V as Visitor<'de>>::Value, Fault>;

impl Reader<'_> {
    fn unexpected(&self, expected: &str) -> Fault {
        let found = match self.top().value {
            Value::Null => Unexpected::Other("null"),
            Value::Bool(flag) => Unexpected::Bool(flag),
            Value::Integer(_)
            | Value::Address(_)
            | Value::Huge(_)
            | Value::Float(_)
            | Value::Single(_) => Unexpected::Other(&self.top().key()),
            Value::Bytes(ref bytes) => Unexpected::Bytes(bytes),
            Value::Some(_) => Unexpected::Option,
            Value::Text(ref text) => Unexpected::Str(text),
            Value::List(_) => Unexpected::Other("a list"),
            Value::Table(ref entries) if entries.is_empty() => Unexpected::Other("nothing"),
            Value::Table(_) => Unexpected::Other("a table"),
        };
        Fault::invalid_type(found, &expected)
    }

    /// `3.0` is 3.
    fn integer<T>(&self, range: impl Fn() -> String) -> Result<T, Fault>
    where
        T: TryFrom<i128> + TryFrom<u128> + FromStr,
    {
        const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        let from_float = |float: f64| {
            T::try_from((float.fract() == 0.0 && float.abs() < EXACT).then_some(float as i128)?)
                .ok()
        };
        let whole = match self.top().value {
            Value::Integer(whole) => whole.try_into().ok(),
            Value::Huge(whole) => whole.try_into().ok(),
            Value::Float(float) => from_float(float),
            Value::Single(float) => from_float(float.into()),
            Value::Text(ref text) if self.role == Role::Key => {
                text.parse::<i128>().map_or_else(|_| text.parse().ok(), |it| it.try_into().ok())
            }
            _ => None,
        };
        whole.ok_or_else(|| self.unexpected(&format!("a whole number from {}", range())))
    }

    fn float(&self, largest: f64) -> Result<f64, Fault> {
        let float = match self.top().value {
            Value::Integer(whole) => whole as f64,
            Value::Huge(whole) => whole as f64,
            Value::Float(float) => float,
            Value::Single(float) => float.into(),
            _ => return Err(self.unexpected("a number")),
        };
        let fits = float.abs() <= largest || !float.is_finite();
        if fits { Ok(float) } else { Err(Fault::custom(OUT_OF_RANGE)) }
    }

    fn duration(&self) -> Result<Duration, Fault> {
        const EXPECTED: &str = "a duration with its unit, in quotes, such as \"1.5s\" or \"200ms\"";
        let text = self.top().text().ok_or_else(|| self.unexpected(EXPECTED))?;
        duration::parse(text)
            .map_err(|cause| Fault::custom(format_args!("{text:?} is not a duration: {cause}")))
    }

    fn is_written(&self) -> bool {
        self.top().spot.is_some()
    }
}

macro_rules! integers {
    ($($method:ident $visit:ident $type:ty;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
            let whole = self.integer(|| format!("{} to {}", <$type>::MIN, <$type>::MAX));
            self.locate(whole.and_then(|whole| visitor.$visit(whole)))
        }
    )*};
}

impl<'de> Deserializer<'de> for &Reader<'_> {
    type Error = Fault;

    integers! {
        deserialize_u8 visit_u8 u8;
        deserialize_u16 visit_u16 u16;
        deserialize_u32 visit_u32 u32;
        deserialize_u64 visit_u64 u64;
        deserialize_u128 visit_u128 u128;
        deserialize_i8 visit_i8 i8;
        deserialize_i16 visit_i16 i16;
        deserialize_i32 visit_i32 i32;
        deserialize_i64 visit_i64 i64;
        deserialize_i128 visit_i128 i128;
    }

    serde::forward_to_deserialize_any!(bool char str string bytes byte_buf identifier ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.locate(match self.top().value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(flag),
            Value::Integer(whole) => match (u64::try_from(whole), i64::try_from(whole)) {
                (Ok(whole), _) => visitor.visit_u64(whole),
                (_, Ok(whole)) => visitor.visit_i64(whole),
                _ => visitor.visit_i128(whole),
            },
            // serde cannot buffer a `u128`, as it must for a flattened field that wants a float.
            Value::Huge(whole) if self.is_written() => visitor.visit_f64(whole as f64),
            Value::Huge(whole) => visitor.visit_u128(whole),
            Value::Address(id) => visitor.visit_u64(id),
            Value::Float(float) => visitor.visit_f64(float),
            Value::Single(float) => visitor.visit_f32(float),
            Value::Bytes(ref bytes) => visitor.visit_bytes(bytes),
            Value::Some(_) => self.deserialize_option(visitor),
            Value::Text(ref text) => visitor.visit_str(text),
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Table(_) => visitor.visit_map(self.map_entries()),
        })
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        let float = match self.top().value {
            Value::Single(float) => Ok(float),
            _ => self.float(f32::MAX.into()).map(|float| float as f32),
        };
        self.locate(float.and_then(|float| visitor.visit_f32(float)))
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.locate(self.float(f64::MAX).and_then(|float| visitor.visit_f64(float)))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        match &self.top().value {
            Value::Null => visitor.visit_none(),
            Value::Some(inner) => {
                visitor.visit_some(&self.part([&**inner]).ok_or(Fault::Reported)?)
            }
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        self.locate(match &self.top().value {
            Value::Null => visitor.visit_unit(),
            Value::Table(entries) if entries.is_empty() => visitor.visit_unit(),
            _ => Err(self.unexpected("no parameters")),
        })
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Visited<'de, V> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Visited<'de, V> {
        let event = self.top().text().filter(|_| name == EVENT_NAME);
        if let Some((event, check)) = event.zip(self.reading.names.check_event) {
            self.locate(check(event).map_err(Fault::Other))?;
        }
        if let Some(written) = self.top().text().filter(|_| name == TASK_NAME || name == STATE_NAME)
        {
            let names = self.reading.names;
            let (kind, defined) = if name == TASK_NAME {
                ("task", &names.trees)
            } else {
                ("state", &names.data_states)
            };
            let found = defined
                .get(written)
                .and_then(Node::text)
                .map_or_else(|| names.resolve(kind, written), Ok);
            return visitor.visit_newtype_struct(StrDeserializer::new(
                self.locate(found.map_err(Fault::Other))?,
            ));
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        let nodes = match &self.top().value {
            Value::List(nodes) => nodes,
            Value::Bytes(bytes) => {
                return self.locate(visitor.visit_seq(SeqDeserializer::new(bytes.iter().copied())));
            }
            _ => return self.locate(Err(self.unexpected("a list, in square brackets"))),
        };
        let mut items = Items(self, nodes.iter());
        self.locate(visitor.visit_seq(&mut items).and_then(|value| match items.1.len() {
            0 => Ok(value),
            extra => Err(Fault::invalid_length(nodes.len(), &&*format!("{}", nodes.len() - extra))),
        }))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Visited<'de, V> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: usize,
        visitor: V,
    ) -> Visited<'de, V> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Visited<'de, V> {
        let entries = match take_expected_record().filter(|_| self.is_written()) {
            Some((Kind::Event, _)) => Ok(self.under("")),
            Some((kind, game)) if !kind.is_nameless() => self.record(kind, game),
            _ if self.top().entries().is_some() => Ok(self.map_entries()),
            _ => Err(self.unexpected("a table")),
        };
        self.locate(entries.and_then(|entries| visitor.visit_map(entries)))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Visited<'de, V> {
        let is_table = self.top().entries().is_some();
        self.locate(match (name, fields) {
            ("Duration", ["secs", "nanos"]) if self.is_written() || !is_table => {
                self.duration().and_then(|time| {
                    let parts = [("secs", time.as_secs()), ("nanos", time.subsec_nanos().into())];
                    visitor.visit_map(MapDeserializer::new(parts.into_iter()))
                })
            }
            ("BoxedTask", ["task", "progress"]) if self.is_written() => {
                visitor.visit_map(self.under("task"))
            }
            ("Bark", ["line", ..]) => {
                Reader { role: Role::Parameters, ..self.clone() }.table(name, fields, visitor)
            }
            _ if is_table || self.role == Role::Parameters && is_lone_value(self.top(), fields) => {
                self.table(name, fields, visitor)
            }
            _ => Err(self.unexpected("a table")),
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Visited<'de, V> {
        let Some((name, _)) = named(self.top()) else {
            return self.locate(Err(self.unexpected("a name in quotes, or a table of one key")));
        };
        let contents = self.merging(|it| Some(named(it).filter(|it| it.0.key() == name.key())?.1));
        self.locate(match (self.part([name]), self.part(contents)) {
            (Some(name), Some(contents)) => visitor.visit_enum(Variant { name, contents }),
            _ => Err(Fault::Reported),
        })
    }
}
