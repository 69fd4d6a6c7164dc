//! A record in a text format: a map of one entry, from its name and version to its payload.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, Visitor};
use serde::ser::{self, SerializeMap};
use serde::{Deserializer, Serializer};

use super::versions::Source;
use super::{CatalogOf, DynRecord, Kind, Origin};
use crate::any_box::AnyBox;
use crate::save::bridge;
use crate::save::path::Step;

pub(super) fn serialize<S: Serializer>(record: &dyn DynRecord, to: S) -> Result<S::Ok, S::Error> {
    let (mut map, mut written) = (to.serialize_map(Some(1))?, Ok(()));
    record.visit(&mut |kind, game, contents| {
        written = match game().map_err(Into::into).and_then(|it| it.by_key(kind, contents.key)) {
            Ok(info) => map.serialize_entry(&info.text_key(), contents.payload.for_other_formats()),
            Err(error) => Err(ser::Error::custom(error)),
        };
    });
    written?;
    map.end()
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(
    kind: Kind,
    game: CatalogOf,
    from: D,
) -> Result<(AnyBox, Origin), D::Error> {
    bridge::EXPECTED.set(Some((kind, game)));
    let record = from.deserialize_map(Entry { kind, game, key: String::new() });
    bridge::EXPECTED.set(None);
    record
}

/// The map's one entry: first its key is read, and then its value as the payload.
struct Entry {
    kind: Kind,
    game: CatalogOf,
    key: String,
}

impl<'de> Visitor<'de> for Entry {
    type Value = (AnyBox, Origin);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a {}: a map of one entry, from its name to its fields", self.kind.name())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(AnyBox, Origin), A::Error> {
        bridge::EXPECTED.set(None);
        self.key = map.next_key()?.ok_or_else(|| de::Error::invalid_length(0, &self))?;
        let record = map.next_value_seed(&self)?;
        match map.next_key::<de::IgnoredAny>()? {
            None => Ok(record),
            Some(_) => Err(de::Error::invalid_length(2, &self)),
        }
    }
}

impl<'de> DeserializeSeed<'de> for &Entry {
    type Value = (AnyBox, Origin);

    fn deserialize<D: Deserializer<'de>>(self, payload: D) -> Result<(AnyBox, Origin), D::Error> {
        let (name, version) = self.name_and_version().map_err(de::Error::custom)?;
        build(self.kind, self.game, name, version, payload)
    }
}

impl Entry {
    /// A key is like `Walk@2`, or `Walk` for the current version. For a kind with no names it is
    /// `v2`, or empty. Data files pass `@Walk`, where the library's types need no prefix.
    fn name_and_version(&self) -> Result<(&str, Option<u32>), String> {
        let (key, is_nameless) = (&self.key, self.kind.is_nameless());
        let (name, version) = match key.split_once('@') {
            _ if is_nameless && key.is_empty() => return Ok(("", None)),
            _ if is_nameless => ("", key.strip_prefix('v').unwrap_or_default()),
            Some(("", name)) => {
                let catalog = (self.game)().map_err(|error| error.to_string())?;
                return Ok((catalog.as_written(self.kind, name)?.key.name, None));
            }
            Some(parts) => parts,
            None => return Ok((key, None)),
        };
        let example = if is_nameless { "v1" } else { "Name@1" };
        let fault = |_| format!("the {} key `{key}` is not like `{example}`", self.kind.name());
        Ok((name, Some(version.parse().map_err(fault)?)))
    }
}

/// Builds a value from any format, at the current version unless one is given.
pub(super) fn build<'de, D: Deserializer<'de>>(
    kind: Kind,
    game: CatalogOf,
    name: &str,
    version: Option<u32>,
    payload: D,
) -> Result<(AnyBox, Origin), D::Error> {
    let mut payload = <dyn erased_serde::Deserializer>::erase(payload);
    build_erased(kind, game, name, version, &mut payload).map_err(de::Error::custom)
}

fn build_erased(
    kind: Kind,
    game: CatalogOf,
    name: &str,
    version: Option<u32>,
    payload: &mut dyn erased_serde::Deserializer<'_>,
) -> Result<(AnyBox, Origin), String> {
    let catalog = game().map_err(|error| error.to_string())?;
    let info = catalog.by_name(kind, name).ok_or_else(|| catalog.explain_unknown(kind, name))?;
    let version = version.unwrap_or_else(|| info.versions.current());
    let lost_before = bridge::LOST_CHILDREN.get();
    let value = info.versions.load(version, Source::Foreign(payload)).map_err(|error| {
        error.within(Step::record(kind.name(), name), Some(info.rust_type)).to_string()
    })?;
    let origin = match info.unknown_name(&value) {
        Some(_) => Origin::UnknownName,
        None if kind == Kind::Task && bridge::LOST_CHILDREN.get() != lost_before => {
            Origin::LostChild
        }
        None => Origin::Saved,
    };
    Ok((value, origin))
}
