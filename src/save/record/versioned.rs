//! Versions and migrations for a type that is not registered, such as a crowd's body.
//!
//! In a save it is a record of the kind [`VERSIONED_KIND`]. A value with no such record was saved before its
//! type had versions, and is version 1.

use std::any::{TypeId, type_name};
use std::fmt::{self, Display};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::marker::PhantomData;

use serde::de::{self, Visitor};
use serde::{Deserializer, Serialize, Serializer, ser};

use super::TypeKey;
use super::versions::{failed_migration, no_migration};
use crate::save::SaveError;
use crate::save::bridge::{self, MARK, PEEK};
use crate::save::format1::VERSIONED_KIND;
use crate::save::format1::read::{RecordReader, SavedType};
use crate::save::format1::write::TypeRow;

/// Gives any type a version and migrations: a crowd's body, a schedule's system, the game's world,
/// or a struct inside a task.
///
/// Add `#[serde(remote = "Self")]` to the type, which lets this macro wrap its derived code. A type
/// needs neither until its first migration, since whatever was saved without them is version 1.
///
/// ```
/// use npc_mind::{save, versioned};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Serialize, Deserialize)]
/// struct BodyV1 { hp: u8 }
/// let shipped = save::to_bytes(&BodyV1 { hp: 50 })?;
///
/// #[derive(Serialize, Deserialize)]
/// #[serde(remote = "Self")]
/// struct Body { health: f32 }
/// versioned!(Body, version = 2, migrate = [1 => BodyV1]);
///
/// impl From<BodyV1> for Body {
///     fn from(old: BodyV1) -> Self {
///         Self { health: f32::from(old.hp) / 100.0 }
///     }
/// }
/// assert_eq!(save::from_bytes::<Body>(&shipped)?.health, 0.5);
/// # Ok::<(), npc_mind::SaveError>(())
/// ```
///
/// It takes the options of [`register_task!`](crate::register_task), in the order `name`, `formerly`,
/// `version`, `migrate`. Saves hold the name, so keep it through a rename.
///
/// Versions apply in this library's saves. In data files and other formats the type reads and
/// writes as its derive says, with no version. So do direct calls of `body.serialize(..)` and
/// `Body::deserialize(..)`: in a hand-written impl, call them through their traits.
#[macro_export]
macro_rules! versioned {
    (
        $type:ty, $(name = $name:expr,)? $(formerly = [$($former:expr),* $(,)?],)?
        version = $version:expr
        $(, migrate = [$first:expr => $oldest:ty $(, $next:expr => $older:ty)* $(,)?])? $(,)?
    ) => {
        #[allow(non_local_definitions)]
        const _: () = {
            use $crate::__private::serde as __serde;

            impl $crate::__private::Versioned for $type {
                const NAME: &'static str =
                    [$($name,)? $crate::__private::default_name(::core::stringify!($type))][0];
                const FORMER_NAMES: &'static [&'static str] = &[$($($former),*)?];
                const VERSIONS: &'static [u32] = &[$($first, $($next,)*)? $version];

                fn save<S: __serde::Serializer>(&self, to: S) -> ::core::result::Result<S::Ok, S::Error> {
                    <$type>::serialize(self, to)
                }

                fn load<'de, D: __serde::Deserializer<'de>>(
                    saved: u32,
                    from: D,
                ) -> ::core::result::Result<Self, D::Error> {
                    $(if saved != $version {
                        return $crate::__private::Migration::<D, $oldest>::start(saved, $first, from)?
                            $(.then::<$older>(saved, $next)?)*
                            .finish($version);
                    })?
                    let _ = saved;
                    <$type>::deserialize(from)
                }
            }

            ::core::assert!(
                $crate::__private::versions_rise(<$type as $crate::__private::Versioned>::VERSIONS),
                "the versions in `versioned!` must rise",
            );

            impl __serde::Serialize for $type {
                fn serialize<S: __serde::Serializer>(&self, to: S) -> ::core::result::Result<S::Ok, S::Error> {
                    $crate::__private::save_versioned(self, to)
                }
            }

            impl<'de> __serde::Deserialize<'de> for $type {
                fn deserialize<D: __serde::Deserializer<'de>>(from: D) -> ::core::result::Result<Self, D::Error> {
                    $crate::__private::load_versioned(from)
                }
            }
        };
    };
}

/// What [`versioned!`](crate::versioned) implements.
#[doc(hidden)]
pub trait Versioned: Serialize + Sized + 'static {
    const NAME: &'static str;
    const FORMER_NAMES: &'static [&'static str];
    /// Oldest first, and never empty.
    const VERSIONS: &'static [u32];
    const VERSION: u32 = Self::VERSIONS[Self::VERSIONS.len() - 1];

    /// Writes the value with no version.
    fn save<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error>;

    /// Reads a value of the version `saved`, which is one of `VERSIONS`, and migrates it.
    fn load<'de, D: Deserializer<'de>>(saved: u32, from: D) -> Result<Self, D::Error>;
}

#[doc(hidden)]
pub const fn versions_rise(versions: &[u32]) -> bool {
    match versions {
        [first, rest @ ..] if !rest.is_empty() => *first < rest[0] && versions_rise(rest),
        _ => true,
    }
}

/// An old value on its way along the chain of versions, as far as the one of type `T`.
#[doc(hidden)]
#[derive(Debug)]
pub enum Migration<D, T> {
    /// It was saved at a later version than this.
    Unread(D),
    Read(T),
}

impl<'de, D: Deserializer<'de>, T: de::Deserialize<'de>> Migration<D, T> {
    pub fn start(saved: u32, version: u32, from: D) -> Result<Self, D::Error> {
        if saved == version { T::deserialize(from).map(Self::Read) } else { Ok(Self::Unread(from)) }
    }

    pub fn then<U>(self, saved: u32, version: u32) -> Result<Migration<D, U>, D::Error>
    where
        U: TryFrom<T, Error: Display> + de::Deserialize<'de>,
    {
        match self {
            Self::Unread(from) => Migration::start(saved, version, from),
            read => read.finish(version).map(Migration::Read),
        }
    }

    pub fn finish<U: TryFrom<T, Error: Display>>(self, version: u32) -> Result<U, D::Error> {
        match self {
            Self::Read(old) => U::try_from(old).map_err(|cause| failed_migration(version, &cause)),
            Self::Unread(_) => Err(failed_migration(version, &"it was saved at no known version")),
        }
    }
}

#[doc(hidden)]
pub fn save_versioned<T: Versioned, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
    if to.is_human_readable() {
        value.save(to)
    } else {
        to.serialize_newtype_struct(MARK, &Binary(value))
    }
}

struct Binary<'a, T>(&'a T);

impl<T: Versioned> Serialize for Binary<'_, T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Some(encoder) = bridge::ENCODER.take() else { return self.0.save(to) };
        let key: &TypeKey = &const { TypeKey::of::<T>(T::NAME) };
        let describe = || {
            let identity = BuildHasherDefault::<DefaultHasher>::new().hash_one(TypeId::of::<T>());
            Ok(TypeRow {
                kind: VERSIONED_KIND,
                name: T::NAME,
                version: T::VERSION,
                rust_type: type_name::<T>(),
                identity,
            })
        };
        encoder
            .writer()
            .write_record((std::ptr::from_ref(key).addr(), 0), &describe, &|writer| {
                self.0.save(writer)
            })
            .map_err(|error| bridge::pass_error(error, ser::Error::custom))?;
        to.serialize_unit_struct(MARK)
    }
}

#[doc(hidden)]
pub fn load_versioned<'de, T: Versioned, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    if from.is_human_readable() {
        T::load(T::VERSION, from)
    } else {
        from.deserialize_newtype_struct(PEEK, BinaryVisitor(PhantomData))
    }
}

struct BinaryVisitor<T>(PhantomData<T>);

impl<'de, T: Versioned> Visitor<'de> for BinaryVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::NAME)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<T, D::Error> {
        let Some(lent) = bridge::DECODER.take() else { return T::load(T::VERSION, from) };
        let fail = |error| lent.fail::<D::Error>(error);
        let decoder = &lent.decoder;
        let is_own =
            |saved: &&SavedType| *saved.name == *T::NAME || T::FORMER_NAMES.contains(&&*saved.name);
        let (saved, start) = (decoder.peek_versioned(lent.tag), decoder.start_key_edit());
        let value = match (saved.filter(is_own), saved) {
            (Some(_), _) => read_record(lent.reader()).map_err(fail)?,
            // An old type in a chain of migrations has kept its own `versioned!`. The chain has
            // read its record, and it must not take the bare payload for version 1.
            _ if decoder.last_version.take() == Some((T::VERSION, decoder.progress())) => {
                T::load(T::VERSION, from)?
            }
            // Version 1 may be a newtype round some other versioned type.
            _ if T::VERSIONS.contains(&1) => T::load(1, from)?,
            (None, Some(other)) => return Err(fail(other.unclaimed())),
            (None, None) => return Err(fail(no_migration(1, T::VERSION))),
        };
        // A migration can make two keys equal, which only the migrated values show.
        if decoder.keys.is_in_key() {
            decoder.edit_key(start, Some(decoder.options.digest(&value).map_err(fail)?));
        }
        Ok(value)
    }
}

fn read_record<T: Versioned>(at: RecordReader<'_>) -> Result<T, SaveError> {
    let (saved, end) = at.take_header()?;
    at.read_payload((saved, end), type_name::<T>(), |payload| match saved.version {
        version if T::VERSIONS.contains(&version) => {
            let start = (version != T::VERSION).then(|| (version, at.decoder.progress()));
            at.decoder.last_version.set(start);
            T::load(version, payload)
        }
        version => Err(no_migration(version, T::VERSION)),
    })
}
