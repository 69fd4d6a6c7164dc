//! Wire structs: the saved forms of the library's generic types, which are the same in every game.
//!
//! serde's derived code is large, and would be compiled again for each game. So a type such as
//! `Sequence<G>` converts to and from a struct with the same serde names and no `G`. That struct's
//! code is compiled once, in this crate, and a game compiles only the two conversions.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::binary::Wanted;
use super::{CatalogOf, DynRecord, Kind};
use crate::any_box::AnyBox;
use crate::save::bridge;
use crate::save::format1::read::DirectReader;
use crate::save::format1::write::{DirectWriter, Payload};
use crate::save::path::FieldPath;
use crate::save::{SaveError, SaveErrorKind};

/// A type that is saved as a wire struct, or can be a field of one.
pub(crate) trait Wired: Sized + 'static {
    /// It borrows when it is saved, and owns when it is loaded.
    type Wire<'a>: Serialize + DeserializeOwned;

    fn to_wire(&self) -> Self::Wire<'_>;

    fn from_wire(wire: Self::Wire<'static>) -> Self;
}

impl<T: Wired> Wired for Option<T> {
    type Wire<'a> = Option<T::Wire<'a>>;

    fn to_wire(&self) -> Self::Wire<'_> {
        Some(self.as_ref()?.to_wire())
    }

    fn from_wire(wire: Self::Wire<'static>) -> Self {
        Some(T::from_wire(wire?))
    }
}

// Plain loops, because iterator adapters would add a dozen functions to each game for each list.
impl<T: Wired> Wired for Vec<T> {
    type Wire<'a> = Vec<T::Wire<'a>>;

    fn to_wire(&self) -> Self::Wire<'_> {
        list_to_wire(self)
    }

    fn from_wire(wire: Self::Wire<'static>) -> Self {
        let mut items = Self::with_capacity(wire.len());
        for item in wire {
            items.push(T::from_wire(item));
        }
        items
    }
}

pub(crate) fn list_to_wire<T: Wired>(items: &[T]) -> Vec<T::Wire<'_>> {
    let items = &items[..items.len().min(bridge::most_items())];
    let mut wire = Vec::with_capacity(items.len());
    for item in items {
        wire.push(item.to_wire());
    }
    wire
}

pub(crate) fn serialize_wire<S: Serializer>(wire: &dyn Payload, to: S) -> Result<S::Ok, S::Error> {
    struct Marked<'a>(&'a dyn Payload);

    impl Serialize for Marked<'_> {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let Some(encoder) = bridge::ENCODER.take() else {
                return erased_serde::serialize(self.0.for_other_formats(), to);
            };
            self.0
                .write(encoder.writer())
                .map_err(|error| bridge::pass_error(error, ser::Error::custom))?;
            to.serialize_unit_struct(bridge::MARK)
        }
    }
    if to.is_human_readable() {
        erased_serde::serialize(wire.for_other_formats(), to)
    } else {
        to.serialize_newtype_struct(bridge::WIRE, &Marked(wire))
    }
}

/// Implements `Serialize` and `Deserialize` for a [`Wired`] type whose wire struct is `$wire`, with
/// the lifetime `'_`, and whose records are in `$catalog`.
macro_rules! serde_as_wire {
    ($type:ident<G: $game:path>, $wire:ty, $catalog:expr) => {
        impl<G: $game> serde::Serialize for $type<G> {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                // Never inlined, so that the code behind the trait object is compiled in this crate.
                #[inline(never)]
                fn erase<'a>(wire: &'a $wire) -> &'a dyn $crate::save::Payload {
                    wire
                }
                $crate::save::record::serialize_wire(erase(&$crate::save::Wired::to_wire(self)), to)
            }
        }

        impl<'de, G: $game> serde::Deserialize<'de> for $type<G> {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let _game = $crate::save::bridge::enter_game($catalog);
                serde::Deserialize::deserialize(from).map($crate::save::Wired::from_wire)
            }
        }
    };
}

/// A function that loads the wire struct `$wire`. It is not generic and never inlined, which is
/// what keeps its code in this crate.
macro_rules! wire_loader {
    ($wire:ty) => {{
        #[inline(never)]
        fn load(
            game: $crate::save::CatalogOf,
            source: $crate::save::Source<'_, '_>,
        ) -> Result<$wire, $crate::save::SaveError> {
            let _game = $crate::save::bridge::enter_game(game);
            source.load()
        }
        load
    }};
}

/// The `versions()` of a [`Wired`] type that has only version 1.
macro_rules! wire_versions {
    ($wire:ty, $catalog:expr) => {
        $crate::save::Versions::only(|source| {
            Ok($crate::save::Wired::from_wire($crate::save::record::wire_loader!($wire)(
                $catalog, source,
            )?))
        })
    };
}

pub(crate) use {serde_as_wire, wire_loader, wire_versions};

/// A record of the [`Kind`] numbered `KIND`, as a field of a wire struct.
pub(crate) enum AnyRecord<'a, const KIND: usize> {
    Borrowed(&'a dyn DynRecord),
    Loaded(AnyBox, Origin),
}

/// How a loaded record relates to what was saved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Saved,
    /// A stand-in has replaced a started task or a state inside it, which it may be asleep with.
    LostChild,
    /// It holds a name that the game lacks, which is a fault only if it has started.
    UnknownName,
    /// Its type is gone, and this takes its place.
    StandIn,
    /// It is a state that the game has asked to start again.
    Restarted,
}

impl<const KIND: usize> AnyRecord<'_, KIND> {
    pub(crate) fn origin(&self) -> Origin {
        if let Self::Loaded(_, origin) = self { *origin } else { Origin::Saved }
    }

    /// The origin of a task that had started when it was saved. It must be called for each, as it
    /// also tells the task's parents of a loss.
    #[inline]
    pub(crate) fn origin_of_started(&self) -> Result<Origin, SaveError> {
        match self {
            Self::Loaded(_, Origin::StandIn) => bridge::wake_loaded_task(),
            Self::Loaded(value, Origin::UnknownName) => {
                return Err(refuse_unknown_name(Kind::ALL[KIND], value));
            }
            _ => {}
        }
        Ok(self.origin())
    }

    /// Writes it as the field of a payload that `path` leads to.
    #[inline]
    pub(crate) fn write_direct(
        &self,
        to: DirectWriter<'_>,
        path: FieldPath<'_>,
    ) -> Result<(), SaveError> {
        let Self::Borrowed(record) = self else {
            unreachable!("a loaded wire struct is never saved")
        };
        // Each list on the way is a level, and so is the struct in it. The payload and the record are two more.
        let levels = 2 * path.0.len() as u32 + 2;
        super::binary::write(*record, to.record(levels)).map_err(|error| error.along(path))
    }

    #[inline]
    pub(crate) fn read_direct(
        from: DirectReader<'_>,
        game: CatalogOf,
        path: FieldPath<'_>,
    ) -> Result<Self, SaveError> {
        let (value, origin) =
            from.record(path, |at| Wanted { kind: Kind::ALL[KIND], game }.read(at))?;
        Ok(Self::Loaded(value, origin))
    }

    #[inline]
    pub(crate) fn into_box(self) -> AnyBox {
        let Self::Loaded(value, _) = self else {
            unreachable!("only a loaded wire struct is converted")
        };
        value
    }
}

#[cold]
fn refuse_unknown_name(kind: Kind, value: &AnyBox) -> SaveError {
    let types = bridge::current_game().1().into_iter().flat_map(|catalog| catalog.types(kind));
    let cause = types.filter_map(|info| info.unknown_name(value)).map(|it| it.cause).next();
    SaveError::new(SaveErrorKind::UnknownName, cause.unwrap_or_default())
}

impl<const KIND: usize> Serialize for AnyRecord<'_, KIND> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self::Borrowed(record) = self else {
            unreachable!("a loaded wire struct is never saved")
        };
        super::serialize(*record, to)
    }
}

impl<'de, const KIND: usize> Deserialize<'de> for AnyRecord<'_, KIND> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (value, origin) = super::deserialize(Kind::ALL[KIND], bridge::current_game().1, from)?;
        Ok(Self::Loaded(value, origin))
    }
}

/// A game's event with no name or version, as a field of a wire struct.
pub(crate) enum BareEvent<'a> {
    Borrowed(&'a dyn Payload),
    /// In the box of its kind.
    Loaded(AnyBox),
}

impl BareEvent<'_> {
    pub(crate) fn into_box(self) -> AnyBox {
        let Self::Loaded(event) = self else {
            unreachable!("only a loaded wire struct is converted")
        };
        event
    }
}

impl Serialize for BareEvent<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self::Borrowed(event) = self else {
            unreachable!("a loaded wire struct is never saved")
        };
        serialize_wire(*event, to)
    }
}

impl<'de> Deserialize<'de> for BareEvent<'_> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        super::text::build(Kind::Event, bridge::current_game().1, "", None, from)
            .map(|(event, _)| Self::Loaded(event))
    }
}
