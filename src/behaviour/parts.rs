//! What the ready-made types are made of.
//!
//! Their saved fields are also their parameters in data files. A name that starts with `_` is
//! progress, which data files cannot set.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Address;
use crate::kept_name::KeptName;
use crate::mind::{Claim, Resource};
use crate::save::Wired;
use crate::save::record::list_to_wire;

/// Declares a type that is generic over the game, and registers it under the reserved prefix.
macro_rules! ready_made {
    ($(#[$attribute:meta])* $registered:ident $name:ident { $($fields:tt)* }) => {
        $crate::behaviour::parts::wired_struct! {
            $(#[$attribute])*
            pub struct $name { $($fields)* }
        }

        $crate::save::serde_as_wire!(
            $name<G: $crate::Game>,
            <$name<$crate::mind::AnyGame> as $crate::save::Wired>::Wire<'_>,
            $crate::mind::catalog::<G>
        );

        impl<G: $crate::Game> $registered<G> for $name<G> {
            const NAME: &'static str = concat!("npc_mind::", stringify!($name));

            fn versions() -> $crate::save::Versions<Self> {
                type Wire = <$name<$crate::mind::AnyGame> as $crate::save::Wired>::Wire<'static>;
                $crate::save::wire_versions!(Wire, $crate::mind::catalog::<G>)
            }
        }
    };
}

/// Registers a type that is the same in every game.
macro_rules! plain_ready_made {
    ($registered:ident $name:ident) => {
        $crate::behaviour::parts::plain_ready_made!($registered $name for $crate::Game);
    };
    ($registered:ident $name:ident for $game:path) => {
        impl<G: $game> $registered<G> for $name {
            const NAME: &'static str = concat!("npc_mind::", stringify!($name));

            fn versions() -> $crate::save::Versions<Self> {
                // Not generic, so the code that loads it is compiled here and not in each game.
                #[inline(never)]
                fn versions() -> $crate::save::Versions<$name> {
                    $crate::save::Versions::new(1)
                }
                versions()
            }
        }
    };
}

/// Declares a struct that is generic over the game, with its wire struct and the conversions.
/// Deriving `Clone` and `Debug` would ask them of the game too.
macro_rules! wired_struct {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident { $($(#[$serde:meta])* $field:ident: $type:ty,)* }
    ) => {
        $(#[$attribute])*
        $visibility struct $name<G: $crate::Game> { $(pub(in crate::behaviour) $field: $type,)* }

        const _: () = {
            type Generic<G> = self::$name<G>;

            // A field's wire type is the same in every game, so any game will do to name it.
            type G = $crate::mind::AnyGame;

            #[derive(serde::Serialize, serde::Deserialize)]
            #[serde(bound = "")]
            pub(crate) struct $name<'a> { $($(#[$serde])* $field: <$type as $crate::save::Wired>::Wire<'a>,)* }

            impl<G: $crate::Game> $crate::save::Wired for Generic<G> {
                type Wire<'a> = $name<'a>;

                fn to_wire(&self) -> $name<'_> {
                    $name { $($field: $crate::save::Wired::to_wire(&self.$field)),* }
                }

                fn from_wire(wire: $name<'static>) -> Self {
                    Self { $($field: $crate::save::Wired::from_wire(wire.$field)),* }
                }
            }
        };

        impl<G: $crate::Game> Clone for $name<G> {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }
        }

        impl<G: $crate::Game> std::fmt::Debug for $name<G> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name))$(.field(stringify!($field), &self.$field))*.finish()
            }
        }
    };
}

/// Lets types that are the same in every game be their own wire form.
macro_rules! plain_wired {
    ($($type:ty),*) => {$(
        impl $crate::save::Wired for $type {
            type Wire<'a> = Self;

            fn to_wire(&self) -> Self {
                Clone::clone(self)
            }

            fn from_wire(wire: Self) -> Self {
                wire
            }
        }
    )*};
}

plain_wired!(bool, u32, usize, f32, Duration, Address, KeptName, Resource);
plain_wired!(Shared<String>, Shared<Address>, Shared<Claim>);

pub(super) use {plain_ready_made, plain_wired, ready_made, wired_struct};

/// A part that never changes once built, so that copying a tree allocates nothing.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Shared<T>(Arc<T>);

impl<T> Shared<T> {
    pub(super) fn new(value: T) -> Self {
        Self(Arc::new(value))
    }

    pub(super) fn to_arc(&self) -> Arc<T> {
        self.0.clone()
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: Serialize> Serialize for Shared<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::serialize(self, serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Shared<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self::new)
    }
}

impl<T: Wired> Wired for Shared<Vec<T>> {
    type Wire<'a> = Vec<T::Wire<'a>>;

    fn to_wire(&self) -> Self::Wire<'_> {
        list_to_wire(self)
    }

    fn from_wire(wire: Self::Wire<'static>) -> Self {
        Self::new(Vec::from_wire(wire))
    }
}
