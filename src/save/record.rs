//! Records: values that are saved under a registered name and a version.
//!
//! A record takes one of three forms, by the format that it finds itself in:
//!
//! - in a save, an entry of the shared table and a length-prefixed payload;
//! - in a text format, a map of one entry, `{"Walk@1": {...}}`;
//! - in any other binary format, the bytes of a whole save, which carries its own shapes.
//!
//! serde gives a value no way to reach its serializer's state. So a record announces itself as
//! a newtype named [`MARK`], and a save's reader or writer answers by lending itself through a
//! thread-local for the length of that call.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, SerializeMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::error::{SaveError, SaveErrorKind};
use super::path::Step;
use super::read::Decoder;
use super::versions::{Source, Versions};
use super::write::{Encoder, Writer};
use crate::names::{RESERVED_PREFIX, nearest};
use crate::registry::{Catalog, Entry, LIBRARY_CURES, Registry, RegistryError};

pub(super) const MARK: &str = "$npc_mind::Record";

/// A save's reader lends itself to a newtype of this name too, and reads on as usual. So a value
/// can see in which form it was saved.
pub(super) const PEEK: &str = "$npc_mind::Peek";

/// A name that a loaded value holds and the game lacks, such as the event of a wait.
#[doc(hidden)]
#[derive(Debug)]
pub struct UnknownName {
    pub(crate) kind: &'static str,
    pub(crate) name: String,
    pub(crate) cause: String,
}

pub(crate) type CatalogOf<R> = Result<&'static Catalog<Versions<R>>, RegistryError>;

/// The library's wrapper for one kind of registered value.
pub(crate) trait Record: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// What saves and errors call this kind.
    const KIND: &'static str;

    fn catalog() -> CatalogOf<Self>;

    /// The registered type that this value holds, and its Rust name.
    fn held_type(&self) -> (TypeId, &'static str);

    fn with_payload<T>(&self, visit: impl FnOnce(&dyn Payload) -> T) -> T;

    /// What takes the place of a value whose type is gone, if this kind allows that.
    fn stand_in(_replacement: Option<&Self>) -> Option<Self> {
        None
    }

    fn unknown_name(&self) -> Option<UnknownName> {
        None
    }

    /// Finds this value's registration, which also proves that its name will load as its type.
    fn entry(&self) -> Result<&'static Entry<Versions<Self>>, SaveError> {
        let (type_id, rust_type) = self.held_type();
        Self::catalog()?.by_type(type_id).ok_or_else(|| {
            let cause = format_args!(
                "the {} `{rust_type}` is not in its game's registry. Where `inventory` cannot \
                 run, or no macro registers it, add it in `Game::register`. {LIBRARY_CURES}",
                Self::KIND,
            );
            SaveError::new(SaveErrorKind::Registry, cause)
        })
    }

    /// Builds a value that a data file names, where the library's types need no prefix.
    fn build_written<'de, D: Deserializer<'de>>(name: &str, payload: D) -> Result<Self, D::Error> {
        let catalog = Self::catalog().map_err(de::Error::custom)?;
        let entry =
            catalog.by_name(name).or_else(|| catalog.by_name(&format!("{RESERVED_PREFIX}{name}")));
        let entry = entry.ok_or_else(|| {
            let known = catalog.names().map(|known| known.trim_start_matches(RESERVED_PREFIX));
            de::Error::custom(format_args!(
                "there is no {} `{name}`{}",
                Self::KIND,
                nearest(name, known)
            ))
        })?;
        Self::build(entry.name, None, payload)
    }

    /// Builds a value from any format, at the current version unless one is given.
    fn build<'de, D: Deserializer<'de>>(
        name: &str,
        version: Option<u32>,
        payload: D,
    ) -> Result<Self, D::Error> {
        let catalog = Self::catalog().map_err(de::Error::custom)?;
        let entry = catalog.by_name(name);
        let entry = entry.ok_or_else(|| de::Error::custom(catalog.explain_unknown(name)))?;
        let mut payload = <dyn erased_serde::Deserializer>::erase(payload);
        let version = version.unwrap_or_else(|| entry.value.current());
        entry.value.load(version, Source::Foreign(&mut payload)).map_err(|error| {
            de::Error::custom(error.within(Step::record(Self::KIND, name), Some(entry.rust_type)))
        })
    }
}

impl<G: 'static> Registry<G> {
    #[track_caller]
    pub(crate) fn add_record<T: 'static, R: Record>(
        &mut self,
        name: &'static str,
        former_names: &'static [&'static str],
        versions: Versions<R>,
    ) -> &mut Self {
        let mut entry = Entry::new::<T>(name, versions);
        entry.former_names = former_names;
        entry.problem = entry.value.problem();
        self.add(R::KIND, entry);
        self
    }
}

/// The game's value inside a record.
pub(crate) trait Payload: erased_serde::Serialize {
    fn write(&self, writer: Writer<'_>) -> Result<(), SaveError>;
}

impl<T: Serialize> Payload for T {
    fn write(&self, writer: Writer<'_>) -> Result<(), SaveError> {
        self.serialize(writer)
    }
}

/// Implements `Serialize` and `Deserialize` for a [`Record`] that is generic over a game.
macro_rules! serde_as_record {
    ($record:ident<G: $game:path>) => {
        impl<G: $game> serde::Serialize for $record<G> {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $crate::save::Held::Lent(self).serialize(serializer)
            }
        }

        impl<'de, G: $game> serde::Deserialize<'de> for $record<G> {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                $crate::save::Held::deserialize(from).map($crate::save::Held::into_owned)
            }
        }
    };
}
pub(crate) use serde_as_record;

/// A record as a field of a derived struct that borrows when saved and owns when loaded.
pub(crate) enum Held<'a, R> {
    Lent(&'a R),
    Loaded(R),
    /// It was loaded with a stand-in somewhere inside it.
    Patched(R),
    /// What [`Record::stand_in`] gave for a type that is gone.
    StandIn(R),
}

impl<R: Clone> Held<'_, R> {
    #[inline]
    pub(crate) fn into_owned(self) -> R {
        match self {
            Self::Lent(record) => record.clone(),
            Self::Loaded(record) | Self::Patched(record) | Self::StandIn(record) => record,
        }
    }
}

impl<R: Record> Serialize for Held<'_, R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let record = match self {
            Self::Lent(record) => *record,
            Self::Loaded(record) | Self::Patched(record) | Self::StandIn(record) => record,
        };
        if !serializer.is_human_readable() {
            return serializer.serialize_newtype_struct(MARK, &Binary(record));
        }
        let entry = record.entry().map_err(ser::Error::custom)?;
        let key = match (entry.name, entry.value.current()) {
            ("", version) => format!("v{version}"),
            (name, version) => format!("{name}@{version}"),
        };
        let mut map = serializer.serialize_map(Some(1))?;
        record.with_payload(|payload| {
            map.serialize_entry(&key, payload as &dyn erased_serde::Serialize)
        })?;
        map.end()
    }
}

struct Binary<'a, R>(&'a R);

impl<R: Record> Serialize for Binary<'_, R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match Encoder::take_lent() {
            Some(encoder) => {
                encoder.write_record(self.0);
                serializer.serialize_unit_struct(MARK)
            }
            None => {
                serializer.serialize_bytes(&super::to_bytes(self.0).map_err(ser::Error::custom)?)
            }
        }
    }
}

impl<'de, R: Record> Deserialize<'de> for Held<'_, R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_map(TextVisitor(PhantomData)).map(Self::Loaded)
        } else {
            deserializer.deserialize_newtype_struct(MARK, BinaryVisitor(PhantomData))
        }
    }
}

struct BinaryVisitor<'a, R>(PhantomData<&'a R>);

impl<'a, 'de, R: Record> Visitor<'de> for BinaryVisitor<'a, R> {
    type Value = Held<'a, R>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a saved {}", R::KIND)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
        let decoder = Decoder::take_lent();
        let decoder = decoder.ok_or_else(|| E::invalid_type(de::Unexpected::Unit, &self))?;
        decoder.read_record().ok_or_else(|| E::custom(R::KIND))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_byte_buf(self)
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        super::from_bytes(bytes).map(Held::Loaded).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, bytes: A) -> Result<Self::Value, A::Error> {
        self.visit_bytes(&Vec::<u8>::deserialize(de::value::SeqAccessDeserializer::new(bytes))?)
    }
}

const TEXT_FORM: &str = ": a map of one entry, from its name to its fields";

/// The kind of record that a visitor is for, if it is for one. Type erasure hides all else of it.
#[cfg(feature = "data")]
pub(crate) fn record_kind(visitor: &dyn de::Expected) -> Option<String> {
    Some(visitor.to_string().strip_prefix("a ")?.strip_suffix(TEXT_FORM)?.to_owned())
}

/// Each name that a type of the visitor's kind had once, with its name today.
#[cfg(feature = "data")]
pub(crate) fn record_renames(visitor: &dyn de::Expected) -> Vec<(String, String)> {
    let text = format!("{visitor:#}");
    let names = Vec::from_iter(text.split('@').map(str::to_owned));
    names.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect()
}

struct TextVisitor<R>(PhantomData<R>);

impl<'de, R: Record> Visitor<'de> for TextVisitor<R> {
    type Value = R;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Only `record_renames` asks for the alternate form. No name holds an `@`.
        #[cfg(feature = "data")]
        if f.alternate() {
            let mut renames = R::catalog().into_iter().flat_map(Catalog::renames);
            return renames.try_for_each(|(old, new)| write!(f, "{old}@{new}@"));
        }
        write!(f, "a {}{TEXT_FORM}", R::KIND)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<R, A::Error> {
        let key: String = map.next_key()?.ok_or_else(|| de::Error::invalid_length(0, &self))?;
        let record = map.next_value_seed(Keyed(&key, PhantomData))?;
        match map.next_key::<de::IgnoredAny>()? {
            None => Ok(record),
            Some(_) => Err(de::Error::invalid_length(2, &self)),
        }
    }
}

/// The payload under a key such as `Walk@2`, `Walk` (the current version) and for a kind
/// with no names `v2` or nothing. Data files pass `@Walk`.
struct Keyed<'a, R>(&'a str, PhantomData<R>);

impl<'de, R: Record> DeserializeSeed<'de> for Keyed<'_, R> {
    type Value = R;

    fn deserialize<D: Deserializer<'de>>(self, payload: D) -> Result<R, D::Error> {
        let key = self.0;
        let nameless = R::catalog().map_err(de::Error::custom)?.by_name("").is_some();
        let (name, version) = match key.split_once('@') {
            _ if nameless && key.is_empty() => return R::build("", None, payload),
            _ if nameless => ("", key.strip_prefix('v').unwrap_or_default()),
            Some(("", name)) => return R::build_written(name, payload),
            Some(parts) => parts,
            None => return R::build(key, None, payload),
        };
        let version = version.parse().map_err(|_| {
            let example = if nameless { "v1" } else { "Name@1" };
            de::Error::custom(format_args!("the {} key `{key}` is not like `{example}`", R::KIND))
        })?;
        R::build(name, Some(version), payload)
    }
}
