//! A record in a save, or as a whole save inside some other binary format.

use std::any::Any;
use std::fmt;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::versions::Source;
use super::{CatalogOf, DynRecord, Kind, Origin, TypeInfo, UnknownName};
use crate::any_box::AnyBox;
use crate::save::bridge::{self, GAME, MARK, Purpose, Scope};
use crate::save::change::Change;
use crate::save::format1::read::{Reader, RecordReader, SavedType};
use crate::save::format1::write::Writer;
use crate::save::path::Step;
use crate::save::{Options, SaveError, SaveErrorKind};

pub(super) fn serialize<S: Serializer>(record: &dyn DynRecord, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_newtype_struct(MARK, &Marked(record))
}

struct Marked<'a>(&'a dyn DynRecord);

impl Serialize for Marked<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match bridge::ENCODER.take() {
            Some(encoder) => {
                write(self.0, encoder.writer())
                    .map_err(|error| bridge::pass_error(error, ser::Error::custom))?;
                // Only the serializer can make its `Ok`, and it writes nothing for this.
                to.serialize_unit_struct(MARK)
            }
            None => to.serialize_bytes(&save_alone(self.0).map_err(ser::Error::custom)?),
        }
    }
}

pub(super) fn write(record: &dyn DynRecord, writer: Writer<'_>) -> Result<(), SaveError> {
    let mut written = Ok(());
    record.visit(&mut |kind, game, contents| {
        // A key is static and has few addresses, so its address stands for it. `()` can be both a
        // game's memory and its event, so the kind is added; a key is larger than any such number.
        let handle = (std::ptr::from_ref(contents.key).addr() + kind as usize, game as usize);
        let describe = || Ok(game()?.by_key(kind, contents.key)?.row());
        let is_needless = kind == Kind::Task && Purpose::current() == Purpose::Parameters;
        let payload = if is_needless { &() } else { contents.payload };
        written = writer.write_record(handle, &describe, &|writer| payload.write(writer));
    });
    written
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(
    kind: Kind,
    game: CatalogOf,
    from: D,
) -> Result<(AnyBox, Origin), D::Error> {
    from.deserialize_newtype_struct(MARK, Wanted { kind, game })
}

/// The record that is to be read.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub(super) kind: Kind,
    pub(super) game: CatalogOf,
}

impl<'de> Visitor<'de> for Wanted {
    type Value = (AnyBox, Origin);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a saved {}", self.kind.name())
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        let Some(lent) = bridge::DECODER.take() else { return from.deserialize_byte_buf(self) };
        self.read(lent.reader()).map_err(|error| lent.fail(error))
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        self.load_alone(bytes).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, bytes: A) -> Result<Self::Value, A::Error> {
        self.visit_bytes(&Vec::<u8>::deserialize(de::value::SeqAccessDeserializer::new(bytes))?)
    }
}

impl Wanted {
    pub(super) fn read(self, at: RecordReader<'_>) -> Result<(AnyBox, Origin), SaveError> {
        let decoder = at.decoder;
        let (start, losses) = (decoder.progress(), self.losses(at));
        let (saved, end) = at.take_header()?;
        let known = saved.found.get().filter(|&(game, _)| game == self.game as usize);
        let known = known.and_then(|(_, info)| info.downcast_ref::<TypeInfo>());
        let info = match known.filter(|info| info.kind == self.kind) {
            Some(info) => info,
            None => match self.find(saved)? {
                Some(info) => info,
                None => return self.skip_unknown(at, saved, start, end),
            },
        };
        let load = |payload: Reader<'_>| info.versions.load(saved.version, Source::Save(payload));
        let value = at.read_payload((saved, end), info.rust_type, load)?;
        if let Some(unknown) = info.unknown_name(&value) {
            return self.with_unknown_name(at, saved, start, value, &unknown);
        }
        if self.kind == Kind::State
            && decoder.options.restarted_states.iter().any(|name| **name == *saved.name)
        {
            return Ok((value, Origin::Restarted));
        }
        Ok((value, if self.losses(at) == losses { Origin::Saved } else { Origin::LostChild }))
    }

    /// A count that rises for each lost child that a record of this kind could be asleep with.
    fn losses(self, at: RecordReader<'_>) -> u32 {
        match self.kind {
            Kind::Task => bridge::LOST_CHILDREN.get(),
            Kind::State => at.decoder.lost_states.get(),
            _ => 0,
        }
    }

    #[cold]
    fn with_unknown_name(
        self,
        at: RecordReader<'_>,
        saved: &SavedType,
        start: u64,
        value: AnyBox,
        unknown: &UnknownName,
    ) -> Result<(AnyBox, Origin), SaveError> {
        let options = &at.decoder.options;
        if !options.drop_unknown && !options.is_strict {
            return Ok((value, Origin::UnknownName));
        }
        let change = Change::dropped(unknown.kind.name(), &unknown.name);
        self.stand_in(at, saved, start, change, None, &unknown.cause)
    }

    #[cold]
    fn find(self, saved: &SavedType) -> Result<Option<&'static TypeInfo>, SaveError> {
        let kind = self.kind.name();
        if *saved.kind != *kind {
            let cause = format_args!("the save holds a {} where a {kind} belongs", saved.kind);
            return Err(SaveError::incompatible(cause));
        }
        let info = (self.game)()?.by_name(self.kind, &saved.name);
        saved.found.set(info.map(|info| (self.game as usize, info as &dyn Any)));
        Ok(info)
    }

    #[cold]
    fn skip_unknown(
        self,
        at: RecordReader<'_>,
        saved: &SavedType,
        start: u64,
        end: usize,
    ) -> Result<(AnyBox, Origin), SaveError> {
        let (catalog, options) = ((self.game)()?, &at.decoder.options);
        at.decoder.cursor.seek(end);
        let replacement = options.replacement(&saved.name, catalog.boxed(self.kind).id);
        // Looking for the nearest names is slow, and a crowd may drop one type many times.
        let cause = fmt::from_fn(|f| f.write_str(&catalog.explain_unknown(self.kind, &saved.name)));
        let change = Change::dropped(self.kind.name(), &saved.name);
        self.stand_in(at, saved, start, change, replacement, &cause)
    }

    /// What takes the place of a record, or else why it is refused.
    #[cold]
    fn stand_in(
        self,
        at: RecordReader<'_>,
        saved: &SavedType,
        start: u64,
        mut change: Change,
        replacement: Option<&dyn Any>,
        cause: &dyn fmt::Display,
    ) -> Result<(AnyBox, Origin), SaveError> {
        let catalog = (self.game)()?;
        let boxed = catalog.boxed(self.kind);
        let is_allowed = replacement.is_some() || at.decoder.options.drop_unknown;
        let Some(value) = is_allowed.then(|| (boxed.stand_in)(replacement)).flatten() else {
            return Err(SaveError::new(SaveErrorKind::UnknownName, cause)
                .within(Step::record(&saved.kind, &saved.name), None));
        };
        let mut key = None;
        if let Some(replacement) = replacement {
            (boxed.view)(replacement).visit(&mut |_, _, contents| key = Some(contents.key));
        }
        change.replaced_with =
            key.map(|key| catalog.by_key(self.kind, key)).transpose()?.map(|info| info.key.name);
        at.decoder
            .lost_states
            .update(|count| count.wrapping_add((self.kind == Kind::State).into()));
        at.decoder.note_change(start, change);
        Ok((value, Origin::StandIn))
    }

    fn load_alone(self, bytes: &[u8]) -> Result<(AnyBox, Origin), SaveError> {
        let _scope = Scope::enter(&GAME, Some((self.kind, self.game)));
        Ok((crate::save::from_bytes::<Alone>(bytes)?.0, Origin::Saved))
    }
}

/// A whole save whose root is `record`.
fn save_alone(record: &dyn DynRecord) -> Result<Vec<u8>, SaveError> {
    struct Root<'a>(&'a dyn DynRecord);

    impl Serialize for Root<'_> {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            serialize(self.0, to)
        }
    }
    let mut scope = None;
    record.visit(&mut |kind, game, _| scope = Some(Scope::enter(&GAME, Some((kind, game)))));
    Options::new().save_view::<Alone>(&Root(record))
}

/// The root of such a save, of the kind and game that the scope names.
struct Alone(AnyBox);

impl Serialize for Alone {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (kind, game) = bridge::current_game();
        serialize((game().map_err(ser::Error::custom)?.boxed(kind).view)(self.0.as_any()), to)
    }
}

impl<'de> Deserialize<'de> for Alone {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (kind, game) = bridge::current_game();
        Ok(Self(deserialize(kind, game, from)?.0))
    }
}
