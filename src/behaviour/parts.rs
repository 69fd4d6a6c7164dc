//! What the ready-made types are made of.
//!
//! Their saved fields are also their parameters in data files. A name that starts with `_` is
//! progress, which data files cannot set.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{BoxedTask, Game, Status, TaskContext};

/// Declares a type that is generic over the game, and registers it under the reserved prefix.
/// Deriving `Clone` and `Debug` would ask them of the game too.
macro_rules! ready_made {
    (
        $(#[$attribute:meta])*
        $registered:ident $name:ident { $($(#[$serde:meta])* $field:ident: $type:ty,)* }
    ) => {
        $crate::behaviour::parts::generic_struct! {
            $(#[$attribute])*
            pub struct $name { $($(#[$serde])* $field: $type,)* }
        }

        impl<G: $crate::Game> $registered<G> for $name<G> {
            const NAME: &'static str = concat!("npc_mind::", stringify!($name));
        }
    };
}

/// Registers a type that is the same in every game.
macro_rules! plain_ready_made {
    ($registered:ident $name:ident $({ $($items:tt)* })?) => {
        impl<G: $crate::Game> $registered<G> for $name {
            $($($items)*)?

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

macro_rules! generic_struct {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident { $($(#[$serde:meta])* $field:ident: $type:ty,)* }
    ) => {
        $(#[$attribute])*
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(bound = "")]
        $visibility struct $name<G: $crate::Game> {
            $($(#[$serde])* pub(in crate::behaviour) $field: $type,)*
        }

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
pub(super) use {generic_struct, plain_ready_made, ready_made};

/// A part that never changes once built, so that copying a tree allocates nothing.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Shared<T>(Arc<T>);

impl<T> Shared<T> {
    pub(super) fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T: Clone> Shared<Vec<T>> {
    pub(super) fn push(&mut self, item: T) {
        Arc::make_mut(&mut self.0).push(item);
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

/// The copy of a child that is running, if one is.
pub(super) type Running<G> = Option<BoxedTask<G>>;

/// Gives a turn to the running copy of `written`, or to a new one.
pub(super) fn run_copy<G: Game>(
    running: &mut Running<G>,
    written: &BoxedTask<G>,
    cx: &mut TaskContext<G>,
) -> Status {
    let status = running.get_or_insert_with(|| written.clone()).perform_and_spend(cx);
    if status != Status::Running {
        *running = None;
    }
    status
}

pub(super) fn stop<G: Game>(running: &mut Running<G>, cx: &mut TaskContext<G>) {
    if let Some(mut child) = running.take() {
        child.interrupt(cx);
    }
}

/// Sleeps until the first of `children` wakes.
pub(super) fn sleep_with<G: Game>(children: &[BoxedTask<G>], cx: &mut TaskContext<G>) -> Status {
    cx.sleep(children.iter().map(|child| child.sleep_left(cx)).min().unwrap_or_default());
    Status::Running
}

/// Gives an only child its turn, and sleeps while it does.
pub(super) fn run_only<G: Game>(child: &mut BoxedTask<G>, cx: &mut TaskContext<G>) -> Status {
    let status = child.perform_and_spend(cx);
    cx.sleep(child.sleep_left(cx));
    status
}
